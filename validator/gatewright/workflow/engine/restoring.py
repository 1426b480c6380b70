"""Makes a run's state from its record and its branch, so that any clone can carry it on.

The record is someone else's file. Its approvals are believed as `attest` believes them. Its results are kept only for
the next record, and its commands are not run before the person has seen them.
"""

import os
import posixpath
import re

from gatewright.config import FILE_NAME, Config, load_config, nearest_config
from gatewright.errors import RefusedError, UsageError
from gatewright.git import git
from gatewright.workflow.engine.record_file import as_request, binding_hash
from gatewright.workflow.engine.starting import Installation, new_run_data
from gatewright.workflow.evidence.base import ANOTHER_VERSION
from gatewright.workflow.evidence.blueprint import validation_commands
from gatewright.workflow.evidence.kinds import checks, review
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.git.history import position_above
from gatewright.workflow.git.refs import default_branch, is_ancestor
from gatewright.workflow.git.snapshot import Snapshot, content_hash
from gatewright.workflow.plans.task_lists import find_task
from gatewright.workflow.records.branch import Branch
from gatewright.workflow.records.comparing import Comparison, recorded_base
from gatewright.workflow.records.identity import has_unknown_approvals, is_in_log
from gatewright.workflow.records.reading import RecordedRun
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.approved_text import cited_files
from gatewright.workflow.state.definition import NUMBER, Stop
from gatewright.workflow.state.definition_files import freeze, load_definition
from gatewright.workflow.state.models import Approval, LateChange, LogEntry, RunData, State, TakenUp
from gatewright.workflow.state.record import BY_EVIDENCE, Record, RecordedApproval, RecordedStop
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot, save_snapshot

_SLUG = r"\w[\w-]{0,99}"
_UNKNOWN_REQUEST = "what its documents describe, since the record does not keep the request"
_NO_LONGER_APPROVED = ""
"""As an approval's text, it differs from any document, and so opens the stop again."""


def base_of(branch: Branch, record: Record) -> str:
    """The recorded base, unless a rebase, a squash or a merge of the default branch has left it behind."""
    repository = branch.change.repository
    base = recorded_base(record)
    if base and is_ancestor(repository, base, "HEAD") and is_ancestor(repository, branch.change.base, base):
        return base
    return branch.change.base


class Restoration:
    """`local` is what this clone has stored of the same run, if anything."""

    def __init__(self, branch: Branch, recorded: RecordedRun, local: RunData | None) -> None:
        self._branch = branch
        self._recorded = recorded
        self._record = recorded.record
        self._local = local
        self._repository = branch.change.repository
        self._root = os.path.normpath(os.path.join(self._repository.top, self._record.root))
        self._comparison = branch.comparison
        if recorded not in branch.runs:
            self._comparison = Comparison(branch.change, [*branch.runs, recorded])
        self._base = base_of(branch, self._record)
        self._tree = Snapshot.take(self._repository, branch.change.status, self._base)
        self._start = self._work_of_others()

    def run_data(self, installation: Installation) -> RunData:
        record = self._record
        if not re.fullmatch(_SLUG, record.name):
            raise RefusedError(f"{self._recorded.path} gives its run a name that no run can have.")
        definition = load_definition(record.workflow, self._repository, record.variant)
        if [stop.name for stop in definition.stops] != [stop.name for stop in record.stops]:
            raise RefusedError(f"{self._recorded.path} has other phases than {installation.command} has now.")
        data = new_run_data(
            self._repository,
            installation,
            workflow=record.workflow,
            slug=record.name,
            root=self._root,
            definition=freeze(definition, record.name, nearest_config(self._root)),
            history=position_above(self._repository, self._branch.change.status, self._base),
            start_snapshot=save_snapshot(self._start),
        )
        data.id = record.id or data.id
        data.variant = record.variant
        data.task = record.task
        data.description = self._request()
        data.turn_snapshot = save_snapshot(self._tree)
        data.last_stop_snapshot = self._snapshot_as_seen(record.files)
        data.work_paths = sorted(record.files)

        # The rest is worked out with the help of a run, in a state of its own that is never saved.
        state = State.empty()
        state.runs["restored"] = data
        run = Run(self._repository, state, "restored")
        self._restore_log(run)
        self._place_documents(run)
        self._restore_approvals(run)
        self._restore_checks(run)
        self._restore_evidence(run)
        return data

    def added_files(self) -> list[str]:
        """Those that have changed since the run's base, and that no run has made."""
        known = {self._recorded.path, *self._record.documents, *self._start.files}
        known.update(file.name for file in self._comparison.files_of(self._recorded))
        folder = posixpath.join(posixpath.dirname(self._recorded.path), "")
        added = [name for name in self._tree.files if name not in known]
        return [name for name in added if not (name.startswith(folder) and name.endswith(".md"))]

    def _request(self) -> str:
        reference = self._record.task
        if not reference:
            return as_request(self._record.request) or _UNKNOWN_REQUEST
        found = find_task(self._repository, reference)
        if found:
            return found[1].text
        return as_request(f"{reference.title}. This clone lacks the rest of that task, from the plan {reference.plan}.")

    def _work_of_others(self) -> Snapshot:
        """What differs from the base and is no part of this run: the other runs, and the person's earlier edits."""
        names: set[str] = set()
        for other in self._branch.runs:
            if other is self._recorded:
                continue
            names.update([other.path, *other.record.documents])
            names.update(file.name for file in self._comparison.files_of(other) if self._comparison.is_as_left(file))
        if self._local and self._local.worktree == self._repository.worktree:
            earlier = load_snapshot(self._repository, self._local.start_snapshot)
            names.update(earlier.files.keys() - set(self._tree.changed_since(earlier, earlier.files)))
        names -= {file.name for file in self._comparison.files_of(self._recorded)}
        return Snapshot(
            self._repository, self._base, {name: self._tree.files[name] for name in names & set(self._tree.files)}
        )

    def _snapshot_as_seen(self, seen: dict[str, str]) -> str:
        """A saved snapshot that the work equals in just those files that are still as `seen` has them."""
        intact = {}
        changed = dict.fromkeys(seen, ANOTHER_VERSION)
        for file in self._comparison.files_of(self._recorded):
            if seen.get(file.recorded_name) != file.after or not self._comparison.is_as_left(file):
                continue
            del changed[file.recorded_name]
            if file.name in self._tree.files:  # if not, upstream has made the same change
                intact[file.name] = content_hash(self._repository, file.name)
        patches = {name: patch for name, patch in self._tree.patches.items() if name in intact}
        return save_snapshot(Snapshot(self._repository, self._base, intact | changed, patches))

    def _restore_log(self, run: Run) -> None:
        data = run.data
        if self._local:
            data.description = self._local.description
            data.log = list(self._local.log)
            data.last_sessions = self._local.last_sessions
            data.approved_commands = self._local.approved_commands or self._local.checks
        for stop, recorded in zip(run.stops, self._record.stops, strict=True):
            if recorded.by is None:
                continue
            unknown = [each for each in recorded.earlier if not is_in_log(data, stop.name, each)]
            data.log += [_log_entry(recorded, each) for each in unknown]
            last = run.last_passing(stop)
            if not last or last.at != recorded.at or not is_in_log(data, stop.name, recorded):
                entry = _log_entry(recorded, recorded)
                entry.content_hash = recorded.sha256 or ""
                entry.overruled = recorded.overruled
                if recorded.until:
                    entry.until = recorded.until
                    entry.on_word_of = entry.git_identity = recorded.on_word_of
                    entry.is_unattended = recorded.is_unattended
                data.log.append(entry)

    def _place_documents(self, run: Run) -> None:
        """A document is not in its usual place if it was given, or was copied from an ignored folder."""
        for stop, recorded in zip(run.stops, self._record.stops, strict=True):
            name = recorded.document or self._document_in_format_1(run, stop)
            if not stop.document or not name.endswith(".md"):
                continue
            from_root = run.documents.from_root(os.path.join(self._repository.top, name))
            before, has_number, after = posixpath.normpath(stop.document).partition(NUMBER)
            number = re.fullmatch(rf"{re.escape(before)}(\d+){re.escape(after)}", from_root)
            if has_number and number:
                run.data.spec_numbers = [number[1]]
            else:
                stop.document = from_root
        run.clear_cache()
        if run.repository.relative(run.documents.record_path) != self._recorded.path:
            folder = os.path.join(self._repository.top, posixpath.dirname(self._recorded.path))
            run.data.record_folder = run.documents.from_root(folder)
            run.clear_cache()

    def _document_in_format_1(self, run: Run, stop: Stop) -> str:
        """That format lists the documents without their stops."""
        names = list(self._record.documents)
        if (
            run.stops[0].may_be_given
            and len(names) == 1
            and len({each.document for each in run.stops[stop.index :]}) == 1
        ):
            return names[0]
        ending = posixpath.basename(stop.document).rpartition(NUMBER)[2]
        matching = [name for name in names if ending and name.endswith(ending)]
        return matching[0] if len(matching) == 1 else ""

    def _restore_approvals(self, run: Run) -> None:
        changed_documents = self._comparison.changed_documents(self._recorded)
        for stop, recorded in zip(run.stops, self._record.stops, strict=True):
            if recorded.by is None:
                continue
            text = run.documents.read(stop) or ""
            cited = recorded.cited_files
            if recorded.binding_hash:
                is_as_approved = binding_hash(run, stop, text, cited) == recorded.binding_hash
            else:
                name = run.documents.name(stop)
                is_as_approved = name in self._record.documents and name not in changed_documents
                cited = cited_files(self._repository, [run.root, self._repository.top], text)
            run.data.approvals[stop.name] = Approval(
                text=text if is_as_approved else _NO_LONGER_APPROVED,
                cited_files=cited,
                work_snapshot=run.data.last_stop_snapshot,
            )
        if self._record.is_finished:
            reviewed = self._recorded.evidence.get(review.NAME)
            run.data.late_change = LateChange(reviewed_entries=(reviewed.files or {}) if reviewed else {})
        run.clear_cache()

    def _restore_checks(self, run: Run) -> None:
        default = default_branch_config(self._repository, self._root)
        run.data.taken_up = TakenUp(default_checks=default.checks)
        run.data.rule_levels = default.rules
        commands = nearest_config(self._root).checks or default.checks
        reached = [stop for stop in run.stops[1:] if run.has_approval(run.stops[stop.index - 1])]
        run.data.are_checks_frozen |= any(stop.may_write or stop.needs for stop in reached)
        if run.data.are_checks_frozen and not commands:
            commands = validation_commands(run)
        run.data.checks = list(dict.fromkeys(commands + checks.recorded_commands(self._recorded.evidence)))

    def _restore_evidence(self, run: Run) -> None:
        if self._local and self._local.late_change and not has_unknown_approvals(self._local, self._record):
            run.data.evidence = self._local.evidence  # or giving a late change up would erase its failed review
            return
        for name, evidence in self._recorded.evidence.items():
            part = KINDS[name].restore(run, evidence, self._snapshot_as_seen(evidence.files or {}))
            if part is not None:
                run.data.evidence[name] = part


def _log_entry(stop: RecordedStop, approval: RecordedApproval) -> LogEntry:
    by = approval.by or "unknown"
    if by == BY_EVIDENCE:
        return LogEntry(at=approval.at or "", event="passed", by="the evidence", stop=stop.name)
    entry = LogEntry(at=approval.at or "", event="approved", by=by, stop=stop.name, git_identity=by)
    entry.is_unattended = approval.is_unattended
    return entry


def default_branch_config(repository: Repository, root: str) -> Config:
    """The profile that the team has agreed on, which the branch cannot have changed."""
    return config_on_branch(repository, default_branch(repository), root)


def config_on_branch(repository: Repository, branch: str, root: str) -> Config:
    folder = root
    while branch and repository.contains(folder):
        name = repository.relative(os.path.join(folder, FILE_NAME))
        content = git(repository.top, "cat-file", "blob", f"{branch}:{name}")
        if content is not None:
            try:
                return load_config(name, content)
            except UsageError:  # then it covers no command, and each is shown first
                break
        if folder == repository.top:
            break
        folder = os.path.dirname(folder)
    return Config()
