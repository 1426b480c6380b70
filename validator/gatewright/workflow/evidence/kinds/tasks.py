"""A blueprint's task counts when the tool has seen its approved commands pass, and not when it is ticked."""

from gatewright.documents import verify
from gatewright.documents.blueprint import Step, steps
from gatewright.documents.document import Document
from gatewright.workflow.evidence.base import (
    EvidenceKind,
    Obstacle,
    Printer,
    print_nothing,
    read_part,
    seconds_until,
)
from gatewright.workflow.evidence.blueprint import approved_blueprint, approved_tasks, blueprint_stop
from gatewright.workflow.evidence.documents import open_stop_document
from gatewright.workflow.evidence.observation import Observation, TreeWatcher
from gatewright.workflow.git.snapshot import sha256
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.tool_command import ToolCommand
from gatewright.workflow.wording import listed

NAME = "tasks"


class TaskObservation(Observation):
    """The last run of a task that has passed at least once."""

    failure: str = field(key="fault")


class RecordedTask(Model):
    task: int
    passed: bool


class RecordedTasks(RecordedEvidence):
    results: list[RecordedTask]

    def summary_rows(self) -> list[SummaryRow]:
        if not self.results:
            return []
        passed = [result for result in self.results if result.passed]
        return [SummaryRow("Tasks", f"{len(passed)} of {len(self.results)} passed")]


class Tasks(EvidenceKind):
    def instructions(self, run: Run) -> str:
        waiting = unproved_tasks(run)
        if not waiting:
            return ""
        command = _verify_command(run, "N")
        return f"Carry on at task {waiting[0]}, and prove each with {command}; a tick alone does not count."

    def runs_only_what_is_approved(self, run: Run, command: ToolCommand) -> bool:
        stop = blueprint_stop(run)
        if command.name != "verify" or not stop or command.paths != [run.documents.path(stop)]:
            return False
        if "--dry-run" in command.options:
            return True
        if not run.has_approval(stop) or not command.options <= {"--task", "--before", "--timeout"}:
            return False
        on_disk = open_stop_document(run, stop)
        if not on_disk:
            return False
        return [_key(task) for task in steps(on_disk)] == [_key(task) for task in approved_tasks(run)]

    def gather(self, work: Work, deadline: float) -> None:
        """A task that passed on an earlier tree must still pass on this one."""
        run = work.run
        document = approved_blueprint(run)
        if not document:
            return
        for task in steps(document):
            seen = _last_seen(run, task)
            if seen and (seen.failure or not seen.is_about(work)):
                run_task(run, document, task, print_nothing, seconds_until(deadline))

    def obstacles(self, work: Work) -> list[Obstacle]:
        run = work.run
        tasks = approved_tasks(run)
        if not tasks:
            text = "There is no blueprint with tasks, so nothing shows that the work is done."
            return [Obstacle(text, agent_can_mend=False)]
        found = []
        if not work.paths:
            text = "No file has changed but the documents. Do the plan's tasks, or bring stashed work back."
            found.append(Obstacle(text))
        unseen = [str(task.number) for task in tasks if not _last_seen(run, task)]
        if unseen:
            command = _verify_command(run, "N")
            found.append(
                Obstacle(
                    f"These tasks have not been seen to pass: {listed(unseen)}. Run {command}, with each number for N."
                )
            )
        for task in tasks:
            seen = _last_seen(run, task)
            command = _verify_command(run, str(task.number))
            if seen and not seen.is_about(work):
                text = f"Task {task.number} has not passed since the last change. Run {command}."
                found.append(Obstacle(text, runs_on_approval=True))
            elif seen and seen.failure:
                text = f"Task {task.number} no longer passes: {seen.failure} Mend it, and run {command}."
                found.append(Obstacle(text, reruns_on_approval=True))
        return found

    def summary(self, work: Work) -> list[str]:
        tasks = approved_tasks(work.run)
        observations = [_last_seen(work.run, task) for task in tasks]
        passed = [seen for seen in observations if seen and not seen.failure]
        text = f"{len(passed)} of {len(tasks)} tasks were seen to pass"
        if not all(seen.is_about(work) for seen in passed):
            text += ", and approving runs them again"
        return [f"{text}."]

    def to_record(self, work: Work) -> RecordedTasks | None:
        run = work.run
        tasks = approved_tasks(run)
        if not any(_last_seen(run, task) for task in tasks):
            return None
        return RecordedTasks(results=[RecordedTask(task=task.number, passed=_has_passed(run, task)) for task in tasks])

    def from_record(self, data: object) -> RecordedTasks:
        return RecordedTasks.from_json(data)

    def commands(self, run: Run) -> list[str]:
        return [command.text for task in approved_tasks(run) for command in task.commands]

    def restore(self, run: Run, recorded: RecordedEvidence, work_snapshot: str) -> Json:
        assert isinstance(recorded, RecordedTasks)
        passed = {result.task for result in recorded.results if result.passed}
        seen = TaskObservation(work_snapshot=work_snapshot, failure="")
        return {_key(task): seen.to_json() for task in approved_tasks(run) if task.number in passed}


def unproved_tasks(run: Run) -> list[str]:
    """The numbers of the tasks that have not been seen to pass, or have failed since."""
    return [str(task.number) for task in approved_tasks(run) if not _has_passed(run, task)]


def is_blueprint_of(run: Run, path: str) -> bool:
    """Whether `gatewright verify` on this document gives the run evidence."""
    if not run.stops_needing(NAME):
        return False
    stop = blueprint_stop(run)
    return stop is not None and run.documents.path(stop) == path


def run_task(run: Run, document: Document, task: Step, say: Printer, seconds: float) -> str:
    """Run a task as `verify` does, and record the result. Returns why it did not pass, or ""."""
    with TreeWatcher(run) as watcher:
        failure = verify.run_task(document, task, say, seconds)
    if not failure and watcher.void_reason:
        failure = watcher.void_reason
        say(f"  does not count: {failure}")

    seen = TaskObservation(failure="")
    if failure:
        seen.failure = f"{failure.rstrip('.')}."
    watcher.stamp(seen)
    with run.transaction():
        by_task = run.data.evidence.setdefault(NAME, {})
        # A task that has never passed is simply not done yet.
        if not failure or _key(task) in by_task:
            by_task[_key(task)] = seen.to_json()
    return failure


def _verify_command(run: Run, number: str) -> str:
    stop = blueprint_stop(run)
    assert stop, "there are tasks only where there is a blueprint"
    return f"`gatewright verify {run.documents.name(stop)} --task {number}`"


def _key(task: Step) -> str:
    """A task whose commands change is another task."""
    commands = [command.text for command in task.commands]
    return f"{task.number}-{sha256(ascii(commands).encode())[:12]}"


def _last_seen(run: Run, task: Step) -> TaskObservation | None:
    return read_part(TaskObservation, run.data.evidence.get(NAME, {}).get(_key(task)))


def _has_passed(run: Run, task: Step) -> bool:
    seen = _last_seen(run, task)
    return seen is not None and not seen.failure


KIND = Tasks()
