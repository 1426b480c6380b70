"""Does for one task whatever its state calls for: begins it, goes on with it, rebases it, or leaves it alone."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from gatewright.config import Config
from gatewright.errors import RefusedError
from gatewright.running import run_command
from gatewright.unattended import limits, task_branch
from gatewright.unattended.client import Client
from gatewright.unattended.limits import Limits
from gatewright.unattended.stacking import Stack, why_not_built_on
from gatewright.unattended.tries import Tries, grant_fresh_tries
from gatewright.unattended.worktree import Worktree, commit
from gatewright.workflow.actor import Actor
from gatewright.workflow.engine import holds, record_file
from gatewright.workflow.engine.starting import Installation, start_task
from gatewright.workflow.git.status import Status
from gatewright.workflow.plans.progress import TaskProgress, progress_of, runners_branch
from gatewright.workflow.plans.task_lists import Plan, PlanTask, reference_to
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.models import Unattended
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work


class Outcome(NamedTuple):
    text: str
    was_taken: bool
    is_complete: bool


@dataclass
class Night:
    """What the tasks of one `gatewright run` share."""

    repository: Repository
    plan: Plan
    profile: Config
    """As the default branch has it, so that no task's agent can have changed it."""
    root: str
    """The profile's folder, from the top of the tree."""
    client: Client
    limits: Limits
    actor: Actor
    named_tasks: list[int]
    """Those that the person asked for by number, which are tried again even if they were stuck."""
    _installation: Installation | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def installation(self, folder: str) -> Installation:
        """The client is asked once, in the first worktree that needs it."""
        with self._lock:
            if not self._installation:
                log_path = os.path.join(self.repository.state_dir, "logs", f"{self.plan.name}.jsonl")
                self._installation = self.client.find_pack(folder, log_path)
            return self._installation


def is_runners(progress: TaskProgress) -> bool:
    """Whether `run` began the task's run, in this clone."""
    return bool(progress.run and progress.run.data.unattended)


class TaskJob:
    def __init__(self, night: Night, task: PlanTask, say: Callable[[str], None]) -> None:
        self._night = night
        self._task = task
        self._say = say
        self._worktree = Worktree(night.repository, runners_branch(night.plan, task))

    def do(self) -> Outcome:
        """Raises RefusedError if the task was taken and git or its set-up stands in the way."""
        night = self._night
        board = progress_of(night.repository, night.plan)
        progress = board[self._task.number - 1]
        below = [board[number - 1] for number in self._task.depends_on]
        if progress.run and progress.run.data.unattended:  # its plan or its title may have been renamed since
            self._worktree = Worktree(night.repository, progress.run.data.unattended.branch)

        if progress.status == "done":
            if self._worktree.exists:
                self._worktree.remove()
            return Outcome("Merged.", was_taken=False, is_complete=True)
        if progress.run and is_runners(progress):
            if self._worktree.tip or not progress.run.is_running:
                return self._go_on(progress.run, progress, below)
            self._abort(progress.run)  # the person has deleted its branch
            return self.do()
        if progress.status in ("review", "running"):
            how = "It is in review" if progress.status == "review" else "It is being worked on"
            return Outcome(f"{how} on {progress.branch}.", was_taken=False, is_complete=progress.status == "review")

        reasons = progress.problems + [why_not_built_on(night.repository, each) for each in below]
        if any(reasons):
            return Outcome(" ".join(filter(None, reasons)), was_taken=False, is_complete=False)
        if night.limits.is_reached():
            return Outcome(f"Not begun, as {night.limits.stop_reason}.", was_taken=True, is_complete=False)
        return self._try(self._begin(Stack(night.repository, self._worktree, below)))

    def _begin(self, stack: Stack) -> Run:
        night = self._night
        worktree = self._worktree
        base = stack.base()
        self._keep_earlier_work(base)
        worktree.create(base)
        self._say(f"Begun on {worktree.branch}, above {' and '.join(stack.branches)}.")
        installation = night.installation(worktree.path)
        root = os.path.normpath(os.path.join(worktree.path, night.root))
        task_branch.set_up(night.profile.setup, root, night.limits.seconds_left)
        notes = Unattended(branch=worktree.branch, last_review_allowed=limits.REVIEWS)
        run = start_task(Repository(root), installation, night.actor, night.plan, self._task, unattended=notes)
        with run.transaction():
            run.data.checks = night.profile.checks
            run.data.are_checks_frozen = True
            record_file.choose_folder(run)
        return run

    def _keep_earlier_work(self, base: str) -> None:
        """An aborted run's branch is renamed, with whatever it had not committed."""
        worktree = self._worktree
        if not worktree.tip or not worktree.has_commits_of_its_own(base):
            return
        if worktree.exists:
            worktree.require_own_branch()
            dirty = Status(worktree.repository).dirty
            if dirty:
                commit(worktree.repository, dirty, task_branch.UNFINISHED + self._task.title)
        self._say(f"Earlier work on it is kept as {worktree.set_branch_aside()}.")

    def _go_on(self, run: Run, progress: TaskProgress, below: list[TaskProgress]) -> Outcome:
        night = self._night
        notes = run.data.unattended
        assert notes, "the caller has seen that `run` began it"
        is_named = self._task.number in night.named_tasks
        if not self._worktree.tip:
            return Outcome(f"It is in review on {progress.branch}.", was_taken=False, is_complete=True)
        if set(run.data.sessions) - {notes.session} and not is_named:
            text = f"It is under way in a conversation. `--task {self._task.number}` takes it from there."
            return Outcome(text, was_taken=False, is_complete=progress.status == "review")

        has_new_text = run.is_running and progress.status != "review" and run.data.description != self._task.text
        if has_new_text:
            with run.transaction():
                run.data.description = self._task.text
                run.data.task = reference_to(night.repository, night.plan, self._task)
        if run.is_running and (has_new_text or is_named or progress.status == "review"):
            grant_fresh_tries(run)
        elif run.is_running and notes.stuck_reason:
            return Outcome(notes.stuck_reason, was_taken=True, is_complete=False)

        reopen(run, self._worktree, night.profile, night.limits.seconds_left)
        was_rebased = bring_up_to_date(run, self._worktree, below, self._say)
        if run.is_running:
            return self._try(run)
        if was_rebased:
            self._repeat_checks(run)
        return Outcome("Approved, and waiting to be merged.", was_taken=was_rebased, is_complete=True)

    def _try(self, run: Run) -> Outcome:
        night = self._night
        if Tries(run, night.actor, night.client, night.limits, self._say).until_complete():
            return Outcome("Complete, and waiting for your approval.", was_taken=True, is_complete=True)
        assert run.data.unattended, "`run` began it"
        text = run.data.unattended.stuck_reason or f"Put down, as {night.limits.stop_reason}."
        return Outcome(text, was_taken=True, is_complete=False)

    def _repeat_checks(self, run: Run) -> None:
        """An approved run's record covers its own lines and stays as it is, but they now stand on other code."""
        for command in self._night.profile.checks:
            if run_command(command, run.root, max(self._night.limits.seconds_left, 1)).status != 0:
                raise RefusedError(f"It is approved, but `{command}` fails since its rebase, in {run.root}")

    def _abort(self, run: Run) -> None:
        with run.transaction():
            run.data.status = "aborted"
            run.log("aborted", self._night.actor.name)
            holds.release(run, "was aborted")


def reopen(run: Run, worktree: Worktree, profile: Config, seconds: float) -> None:
    """Make its worktree ready for more work, and make it again if it has been removed."""
    if not worktree.exists:
        worktree.restore()
        with run.transaction():
            run.data.worktree = worktree.repository.worktree
            run.data.top = worktree.path
        task_branch.restore_ignored_documents(run)
        task_branch.set_up(profile.setup, run.root, seconds)
    worktree.undo_interrupted_rebase()
    worktree.require_own_branch()


def bring_up_to_date(run: Run, worktree: Worktree, below: list[TaskProgress], say: Callable[[str], None]) -> bool:
    """Rebase the branch if a task below it has changed or been merged. Returns whether it did."""
    repository = run.repository
    if any(why_not_built_on(repository, each) for each in below):
        return False
    stack = Stack(repository, worktree, below)
    if not stack.is_out_of_date():
        return False
    if run.is_running and task_branch.uncommitted_files(Work(run)):
        task_branch.commit_work(run, worktree.branch, task_branch.UNFINISHED + run.slug, "Saved before a rebase.")
    stack.rebase(run)
    say(f"Rebased on {' and '.join(stack.branches)}. If it was pushed, it needs `git push --force-with-lease`.")
    return True
