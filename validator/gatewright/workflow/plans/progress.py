"""How far each task of a plan has come. It is derived from records and runs, and is never stored."""

import re
from collections import defaultdict
from typing import Literal, NamedTuple

from gatewright.errors import RefusedError
from gatewright.workflow.git.refs import current_branch
from gatewright.workflow.git.staging import staged
from gatewright.workflow.plans.branch_records import BranchRecord, BranchRecords, covers
from gatewright.workflow.plans.task_lists import Plan, PlanTask, all_plans, task_among
from gatewright.workflow.records.reading import parse_if_sound, read_file
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.models import TaskReference
from gatewright.workflow.state.record import Record
from gatewright.workflow.state.runs import Run, all_runs
from gatewright.workflow.state.work import Work

TaskStatus = Literal["done", "review", "running", "ready", "blocked"]

_RUNNERS_PREFIX = "gatewright/"
_MEETS_A_DEPENDENCY = ("done", "review")


class TaskProgress(NamedTuple):
    task: PlanTask
    status: TaskStatus
    waits_for: list[int]
    """If it is blocked, the tasks that it depends on and that are neither done nor in review."""
    problems: list[str]
    """Sentences about a damaged record, or a dependency that can never be met."""
    branch: str = ""
    """Such as `topic`, or `origin/topic` for one that is only fetched."""
    is_local: bool = False
    record: Record | None = None
    """A run has none until its first stop is passed."""
    record_path: str = ""
    """From the top of the tree."""
    run_name: str = ""
    run: Run | None = None
    """The run as this clone's state has it, if it does."""
    is_committed: bool = False
    """Whether `record` was read from the branch, and not from a working tree."""
    merges_after: tuple[int, ...] = ()
    """If it is in review, the tasks that it depends on and that are not done."""


def runners_branch(plan: Plan, task: PlanTask) -> str:
    return f"{_RUNNERS_PREFIX}{plan.name}/{task.slug}"


def is_runners_branch(name: str) -> bool:
    return name.startswith(_RUNNERS_PREFIX)


def progress_of(repository: Repository, plan: Plan) -> list[TaskProgress]:
    others = [other for other in all_plans(repository) if other.name != plan.name]
    return Progress(repository, [plan, *others]).of(plan)


class Progress:
    """Reads the branches once for all of `plans`."""

    def __init__(self, repository: Repository, plans: list[Plan]) -> None:
        self._repository = repository
        self._plans = plans
        self._keys: dict[tuple[str, str, str], tuple[str, int] | None] = {}
        self._records = BranchRecords(repository, {title for plan in plans for title in plan.titles})
        self._committed: dict[tuple[str, int] | None, list[BranchRecord]] = defaultdict(list)
        for found in self._records.sound:
            self._committed[self._key(found.record.task)].append(found)
        self._runs: dict[tuple[str, int] | None, list[Run]] = defaultdict(list)
        for run in all_runs(repository, store.read(repository)):
            if isinstance(run, Run):
                self._runs[self._key(run.data.task)].append(run)

    def of(self, plan: Plan) -> list[TaskProgress]:
        chosen = {task.number: self._own_records(plan, task) for task in plan.tasks}
        complete = self._records.still_complete([found for records in chosen.values() for found in records])
        begun = {task.number: self._of_begun(plan, task, chosen[task.number], complete) for task in plan.tasks}
        met = {number for number, progress in begun.items() if progress and progress.status in _MEETS_A_DEPENDENCY}
        done = {number for number, progress in begun.items() if progress and progress.status == "done"}
        in_cycles = _tasks_in_cycles(plan)
        board = []
        for task in plan.tasks:
            progress = begun[task.number] or _of_unbegun(plan, task, met, in_cycles)
            if progress.status != "done":
                progress.problems.extend(self._damage_to(task))
            if progress.status == "review":
                progress = progress._replace(merges_after=tuple(each for each in task.depends_on if each not in done))
            board.append(progress)
        return board

    def _key(self, reference: TaskReference | None) -> tuple[str, int] | None:
        """The plan's name and the task's number."""
        if not reference:
            return None
        named = (reference.plan, reference.title, reference.digest)
        if named not in self._keys:
            found = task_among(self._plans, reference)
            self._keys[named] = (found[0].name, found[1].number) if found else None
        return self._keys[named]

    def _own_records(self, plan: Plan, task: PlanTask) -> list[BranchRecord]:
        """For each run of the task, its record on the branch that is most its own."""
        branches_of_runs = {run.data.history.branch for run in self._runs[plan.name, task.number]}

        def rank(found: BranchRecord) -> tuple[bool | int, ...]:
            name = found.tip.name_without_remote
            is_default = found.tip in self._records.branches.defaults
            return (
                is_default and found.record.is_finished,
                not is_default,
                name == runners_branch(plan, task),
                not name.startswith(_RUNNERS_PREFIX),
                -found.records_on_branch,
                found.record.is_finished,
                name in branches_of_runs,
                found.tip.is_local,
                -found.tip.committed_at,
            )

        best_last = sorted(self._committed[plan.name, task.number], key=rank)
        return list({found.record.id: found for found in best_last}.values())

    def _of_begun(
        self, plan: Plan, task: PlanTask, records: list[BranchRecord], complete: list[BranchRecord]
    ) -> TaskProgress | None:
        runs = {run.data.id: run for run in self._runs[plan.name, task.number]}
        by_id = {}
        for found in records:
            progress = self._from_branch(task, found, is_complete=found in complete)
            progress = progress._replace(run=runs.get(found.record.id))
            if progress.status == "done":
                return progress
            if found.record.status != "aborted":
                by_id[found.record.id] = progress
        for run_id, run in runs.items():
            in_this_clone = _with_local_run(task, run, by_id.pop(run_id, None))
            if in_this_clone:
                by_id[run_id] = in_this_clone
        return max(by_id.values(), key=lambda each: (each.status != "running", each.is_local), default=None)

    def _from_branch(self, task: PlanTask, found: BranchRecord, *, is_complete: bool) -> TaskProgress:
        status: TaskStatus = "running"
        if found.record.is_finished and found.tip in self._records.branches.defaults:
            status = "done"
        elif found.record.is_finished or is_complete:
            status = "review"
        return TaskProgress(
            task,
            status,
            waits_for=[],
            problems=[],
            branch=found.tip.name,
            is_local=found.tip.is_local,
            record=found.record,
            record_path=found.path,
            run_name=found.record.name,
            is_committed=True,
        )

    def _damage_to(self, task: PlanTask) -> list[str]:
        """A record that cannot be read is known by its folder, which is named after its task."""
        sentences: dict[str, str] = {}
        for damaged in self._records.damaged:
            if task.slug in (damaged.run_name, re.sub(r"-\d+$", "", damaged.run_name)):
                sentence = f"{damaged.path} on {damaged.tip.name} {damaged.problem}, so it counts for nothing."
                sentences.setdefault(damaged.path, sentence)
        return list(sentences.values())


def _with_local_run(task: PlanTask, run: Run, committed: TaskProgress | None) -> TaskProgress | None:
    """This clone's state and working trees may know more than what is committed."""
    if committed and committed.record and committed.record.is_finished:
        return committed
    if run.data.status == "aborted":
        return None
    record_path = run.repository.relative(run.documents.record_path)
    record = _record_in_tree(run, record_path)
    if not record and (committed or not run.is_running):
        return committed
    branch = current_branch(run.repository) if record else run.data.history.branch
    if committed and branch != run.data.history.branch:  # the tree has gone on to a branch above it
        return committed

    status: TaskStatus = "running"
    if record and record.is_finished and not run.repository.has_git:
        status = "done"  # there is nothing to merge it into
    elif record and (record.is_finished or _is_still_complete(run, record)):
        status = "review"
    return TaskProgress(
        task,
        status,
        waits_for=[],
        problems=[],
        branch=branch,
        is_local=True,
        record=record,
        record_path=record_path if record else "",
        run_name=run.slug,
        run=run,
    )


def _record_in_tree(run: Run, name: str) -> Record | None:
    if run.repository.worktree != run.data.worktree:  # its own tree has gone
        return None
    found = parse_if_sound(name, read_file(run.documents.record_path))
    if found and found.record.id == run.data.id:
        return found.record
    return None


def _is_still_complete(run: Run, record: Record) -> bool:
    if not record.is_complete or run.current_stop.index != run.stops[-1].index:
        return False
    try:
        work = Work(run)
        if not run.repository.has_git:
            return work.snapshot.files == record.files
        if not covers(record, work.paths):
            return False
        with staged(run.repository, work.status) as staging:
            return all(staging.entry(name) == entry for name, entry in record.files.items())
    except RefusedError:  # nothing is known of the tree
        return False


def _of_unbegun(plan: Plan, task: PlanTask, met: set[int], in_cycles: set[int]) -> TaskProgress:
    waits_for = [number for number in task.depends_on if number not in met]
    problems = [f"It depends on “{name}”, which is no task of the plan." for name in task.unknown_dependencies]
    if waits_for and task.number in in_cycles:
        problems.append("Its dependencies lead back to itself, so it can never start.")
    if plan.task_titled(task.title) is not task:
        problems.append("An earlier task has the same title, so their runs cannot be told apart.")
    return TaskProgress(task, "blocked" if waits_for or problems else "ready", waits_for, problems)


def _tasks_in_cycles(plan: Plan) -> set[int]:
    # Every cycle has a task that depends on itself or on a later one, and a checked plan has no such task.
    if all(number < task.number for task in plan.tasks for number in task.depends_on):
        return set()
    return {task.number for task in plan.tasks if task.number in tasks_below(plan, task)}


def tasks_below(plan: Plan, task: PlanTask) -> set[int]:
    """Those that the task depends on, directly or through others."""
    found: set[int] = set()
    waiting = list(task.depends_on)
    while waiting:
        number = waiting.pop()
        if number not in found:
            found.add(number)
            waiting += plan.tasks[number - 1].depends_on
    return found
