"""Decides when `resume` or `approve` takes a run from a record on the branch, and not from this clone's state."""

import os
import posixpath

from gatewright.errors import RefusedError
from gatewright.workflow.engine import holds
from gatewright.workflow.engine.restoring import Restoration, base_of, default_branch_config
from gatewright.workflow.engine.starting import Installation
from gatewright.workflow.evidence.base import Printer
from gatewright.workflow.git.history import position_above
from gatewright.workflow.records.branch import Branch, current_branch_of, may_have_records, record_paths
from gatewright.workflow.records.identity import has_been_merged, has_unknown_approvals, is_record_of
from gatewright.workflow.records.reading import RecordedRun, parse_if_sound, read_file
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.models import TakenUp
from gatewright.workflow.state.runs import Run, all_runs
from gatewright.workflow.wording import listed


class RecordedRuns:
    """Those of one workflow. Each method returns a run that is stored and holds no new conversation, or None."""

    def __init__(self, repository: Repository, workflow: str, installation: Installation) -> None:
        self._repository = repository
        self._workflow = workflow
        self._installation = installation
        self._command = installation.command
        self._stored = [run for run in all_runs(repository, store.read(repository)) if isinstance(run, Run)]
        self._running = [run for run in self._stored if run.is_running and run.workflow == workflow]

    def run_to_resume(self, name: str) -> Run | None:
        """With no name, it is the one that is unfinished, or else the one that was finished last."""
        if not may_have_records(self._repository) and not record_paths(self._repository, name):
            return None
        with current_branch_of(self._repository) as branch:
            if not self._running:
                _require_git_at_rest(branch)
            elif branch.change.status.operation:
                return None
            recorded = self._named(branch, name) if name else self._only_unfinished_or_last(branch)
            if not recorded:
                return None
            self._refuse_if_merged(recorded)
            local = self._stored_as(recorded)
            if not local or _is_outdated(local, recorded):
                return self._store(Restoration(branch, recorded, local.data if local else None))
            if local.repository.top == self._repository.top:
                _count_all_commits_as_work(local, branch, recorded)
            return local

    def run_with_late_change(self, say: Printer, name: str = "") -> Run | None:
        """The finished run that has been changed since, or the one that was approved last if there are several.

        `say` is told what has changed, which the person must hear before what becomes of their approval.
        """
        if not may_have_records(self._repository):
            return None
        with current_branch_of(self._repository) as branch:
            finished = [run for run in self._own(branch) if run.record.is_finished and name in ("", run.record.name)]
            is_another_running = any(not run.data.late_change for run in self._running)
            if is_another_running and (branch.problems or branch.change.status.operation):
                return None  # the approval is likelier to be meant for that one
            _require_git_at_rest(branch)
            for path, problem in branch.problems.items():
                raise RefusedError(
                    f"{path} {problem}. Restore it, or keep either side of a conflict, and approve again."
                )
            if not finished or is_a_run_under_way(branch, self._stored):
                return None
            unmerged = [run for run in finished if not has_been_merged(self._repository, run)]
            changes = {run.path: branch.late_changes(run) for run in unmerged}
            changed = [run for run in unmerged if changes[run.path]]
            recorded = (changed or unmerged or finished)[-1]
            self._refuse_if_merged(recorded)
            local = self._stored_as(recorded)
            if local and local.is_running and not _is_outdated(local, recorded):
                return local
            restoration = Restoration(branch, recorded, local.data if local else None)
            names = changes[recorded.path] + restoration.added_files()
            if not names:
                name = recorded.record.name
                raise RefusedError(
                    f"{name} is finished, and nothing has changed since. `{self._command} resume {name}` reopens it."
                )
            run = self._store(restoration)
            say(f"{run.slug} was finished, and these have changed since: {listed(names)}.")
            return run

    def name_of_run_with(self, document: str) -> str:
        """That of the run on this branch whose first document lies at this path, or ""."""
        if not may_have_records(self._repository):
            return ""
        name = self._repository.relative(document)
        with current_branch_of(self._repository) as branch:
            for run in self._own(branch):
                if name in run.record.documents or any(stop.document == name for stop in run.record.stops):
                    return run.record.name
        return ""

    def _refuse_if_merged(self, recorded: RecordedRun) -> None:
        if has_been_merged(self._repository, recorded):
            raise RefusedError(merged_message(recorded.record.name, self._command))

    def _own(self, branch: Branch) -> list[RecordedRun]:
        return [run for run in branch.runs if run.record.workflow == self._workflow]

    def _named(self, branch: Branch, name: str) -> RecordedRun | None:
        for run in self._own(branch):
            if run.record.name == name:
                return run
        if any(run.slug == name for run in self._running):
            return None
        for path, problem in branch.problems.items():
            if posixpath.basename(posixpath.dirname(path)) == name:
                raise RefusedError(f"{path} {problem}, so {name} cannot be taken up from it.")
        return self._from_default_branch(name)

    def _from_default_branch(self, name: str) -> RecordedRun | None:
        """A team may merge a run's first documents before the work begins."""
        for path in record_paths(self._repository, name):
            run = parse_if_sound(path, read_file(os.path.join(self._repository.top, path)))
            if not run or (run.record.workflow, run.record.name) != (self._workflow, name):
                continue
            if run.record.is_finished:
                raise RefusedError(merged_message(name, self._command))
            return run
        return None

    def _only_unfinished_or_last(self, branch: Branch) -> RecordedRun | None:
        own = self._own(branch)
        unfinished = {run.slug for run in self._running}
        unfinished.update(run.record.name for run in own if run.record.status == "running")
        if len(unfinished) > 1:
            choices = ", ".join(f"`{self._command} resume {name}`" for name in sorted(unfinished))
            raise RefusedError(f"Say which: {choices}.")
        if unfinished:
            return self._named(branch, unfinished.pop())
        finished = [run for run in own if run.record.is_finished]
        return finished[-1] if finished else None

    def _stored_as(self, recorded: RecordedRun) -> Run | None:
        record = recorded.record
        for run in self._stored:
            if is_record_of(run.data, record):
                return run
            if run.is_running and (run.workflow, run.slug) == (record.workflow, record.name):
                raise RefusedError(
                    f"another run in this clone is called {run.slug} too. `{self._command} abort {run.slug}` ends that "
                    f"one, and this branch's can then be taken up."
                )
        return None

    def _store(self, restoration: Restoration) -> Run:
        data = restoration.run_data(self._installation)
        key = f"{data.workflow}/{data.slug}"
        with store.transaction(self._repository) as state:
            if key in state.runs:
                holds.release(Run(self._repository, state, key), "was taken up again from its record")
            state.runs[key] = data
        return Run(self._repository, state, key)


def is_a_run_under_way(branch: Branch, stored: list[Run]) -> bool:
    """Whether changes on the branch may be an unfinished run's work, and so are no late change to a finished one."""
    if any(run.record.status == "running" for run in branch.runs):
        return True
    for run in stored:
        is_here = run.repository.top == branch.change.repository.top
        is_on_this_branch = run.data.history.branch == branch.change.status.branch
        if run.is_running and not run.data.late_change and is_here and is_on_this_branch:
            has_been_finished_elsewhere = any(is_record_of(run.data, each.record) for each in branch.runs)
            if not has_been_finished_elsewhere:
                return True
    return False


def merged_message(name: str, command: str) -> str:
    return f"{name} has been merged, so it is over. `{command} new DESCRIPTION` starts another run."


def _require_git_at_rest(branch: Branch) -> None:
    """In the middle of a rebase, the record may be that of any earlier commit."""
    operation = branch.change.status.operation
    if operation:
        raise RefusedError(f"git has stopped in a {operation}. Finish that first, or run `git {operation} --abort`.")


def _is_outdated(local: Run, recorded: RecordedRun) -> bool:
    """Whether the record says more than the state does. A run that has ended keeps too little to go on from."""
    if has_unknown_approvals(local.data, recorded.record):
        return True
    return local.data.status == "finished" or (not local.is_running and recorded.record.is_finished)


def _count_all_commits_as_work(local: Run, branch: Branch, recorded: RecordedRun) -> None:
    """Once the record is committed, others can add to the work, and a pull must not be taken for upstream's."""
    change = branch.change
    if recorded.path in change.status.untracked:
        return
    position = position_above(change.repository, change.status, base_of(branch, recorded.record))
    has_commits_of_others = not set(position.own_commits) <= set(local.data.history.own_commits)
    with local.transaction():
        local.data.history = position
        if has_commits_of_others and not local.data.taken_up:  # they may have put a command in a document
            local.data.taken_up = TakenUp(default_checks=default_branch_config(change.repository, local.root).checks)
