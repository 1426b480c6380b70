"""Gives a plan's tasks to a few threads, each once the tasks below it have been dealt with."""

import queue
import threading
from collections.abc import Callable

from gatewright.errors import GatewrightError, RefusedError
from gatewright.unattended.task import Night, Outcome, TaskJob
from gatewright.workflow.evidence.review_rounds import reviews_of
from gatewright.workflow.plans.progress import tasks_below
from gatewright.workflow.plans.task_lists import PlanTask
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import Run, all_runs

_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_OF_SILENCE = 300

_Say = Callable[[PlanTask, str], None]


class Schedule:
    def __init__(self, night: Night, tasks: list[PlanTask], jobs: int, say: _Say) -> None:
        self._night = night
        self._waiting = list(tasks)
        self._jobs = jobs
        self._say = say
        self._at_work: dict[int, PlanTask] = {}
        self._finished: queue.Queue[tuple[PlanTask, Outcome | BaseException]] = queue.Queue()
        self._last_said: dict[int, tuple[str, float]] = {}
        self.outcomes: dict[int, Outcome] = {}

    def carry_out(self) -> None:
        """The threads end with this process, and their clients then end too, so an interruption needs no handling."""
        while self._waiting or self._at_work:
            self._start_what_can_start()
            try:
                task, outcome = self._finished.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except queue.Empty:
                self._say_how_far()
                continue
            del self._at_work[task.number]
            if isinstance(outcome, BaseException):
                raise outcome
            self.outcomes[task.number] = outcome
            if outcome.was_taken:
                self._say(task, outcome.text)

    def _start_what_can_start(self) -> None:
        for task in list(self._waiting):
            if len(self._at_work) >= self._jobs:
                return
            unsettled = {each.number for each in self._waiting} | self._at_work.keys()
            below = tasks_below(self._night.plan, task)
            is_in_a_cycle = task.number in below  # its job will say so
            if is_in_a_cycle or below.isdisjoint(unsettled):
                self._waiting.remove(task)
                self._at_work[task.number] = task
                threading.Thread(target=self._do, args=(task,), daemon=True).start()

    def _do(self, task: PlanTask) -> None:
        outcome: Outcome | BaseException
        try:
            outcome = TaskJob(self._night, task, lambda text: self._say(task, text)).do()
        except RefusedError as error:
            outcome = Outcome(str(error), was_taken=True, is_complete=False)
        except BaseException as error:  # it is raised again in the main thread
            outcome = error
        self._finished.put((task, outcome))

    def _say_how_far(self) -> None:
        night = self._night
        try:
            runs = all_runs(night.repository, store.read(night.repository))
        except GatewrightError:  # the task's own thread reports that
            return
        for task in self._at_work.values():
            stage = next((_stage(run) for run in runs if isinstance(run, Run) and _is_at_work_on(run, night, task)), "")
            earlier_stage, said_at = self._last_said.get(task.number, ("", 0))
            now = night.limits.seconds_used
            if stage and (stage != earlier_stage or now - said_at > _SECONDS_OF_SILENCE):
                self._last_said[task.number] = (stage, now)
                self._say(task, stage)


def _is_at_work_on(run: Run, night: Night, task: PlanTask) -> bool:
    reference = run.data.task
    return bool(reference and run.is_unattended and (reference.plan, reference.title) == (night.plan.name, task.title))


def _stage(run: Run) -> str:
    reviews = reviews_of(run)
    if not run.has_reached_the_code:
        stage = "Writing the blueprint"
    elif reviews.started:
        stage = "Being reviewed"
    elif reviews.rounds and reviews.rounds[-1].failed:
        stage = "Repairing what the review found"
    elif reviews.rounds:
        stage = "Finishing"
    else:
        stage = "Building"
    assert run.data.unattended, "it is at work unattended"
    if run.data.unattended.tries:
        return f"{stage}, in try {run.data.unattended.tries + 1}."
    return f"{stage}."
