"""Finds the task that a request such as `next` or `task 2 of export` means, and says why if it cannot start."""

import os
import re
import shlex
from typing import NamedTuple

from gatewright.errors import RefusedError
from gatewright.text.terminal import counted
from gatewright.workflow.git.refs import current_branch, trunk_names
from gatewright.workflow.plans.next_steps import NextSteps, numbered_tasks
from gatewright.workflow.plans.progress import TaskProgress, progress_of
from gatewright.workflow.plans.task_lists import Plan, PlanTask, all_plans, latest_plan, plan_argument, require_plan
from gatewright.workflow.records.reading import parse_if_sound, read_file
from gatewright.workflow.repository import Repository

_WHICH_TASK = r"(?:the )?next(?: ready)?(?: task)?|task ?#?(?P<number>\d{1,6})"
_WHICH_PLAN = r""" (?:of|in|from) (?:the )?(?:plan )?@?(?P<plan>"[^"]+"|'[^']+'|`[^`]+`|\S+?)(?: plan)?"""
_BEFORE_A_REMARK = r"[,:;.]\s|\n| [-\u2013\u2014] | (?=(?:and|but|with|please)\b)"
# A remark is one line. More is likelier a whole task that has been pasted from some other plan.
_ENDING = rf"[.!]?|(?:{_BEFORE_A_REMARK})(?P<remark>.+)"
_REQUEST = rf"(?i)(?:{_WHICH_TASK})(?:{_WHICH_PLAN})?(?P<anyway>,? anyway)?(?:{_ENDING})"
_ANOTHER_TASK = r"(?i)(?:and )?(?:task )?#?\d+\s*(?:$|,|and\b)"
_STATES_SHOWN = 8
_THE_LATEST = ("plan", "this", "that", "latest", "last")


class TaskRequest(NamedTuple):
    number: int | None
    """None for the next one that is ready."""
    plan: str = ""
    """Empty for the latest."""
    is_insisted_on: bool = False
    remark: str = ""


class Choice(NamedTuple):
    plan: Plan
    progress: TaskProgress
    remark: str

    @property
    def task(self) -> PlanTask:
        return self.progress.task

    def __str__(self) -> str:
        return f"task {self.task.number} of the plan {self.plan.name}, “{self.task.title}”"


def task_request(repository: Repository, text: str) -> TaskRequest | None:
    """None for any other request, such as "next page button" or "next, rename the module"."""
    found = re.fullmatch(_REQUEST, re.sub(r"[^\S\n]+", " ", text.strip()))
    if not found:
        return None
    number = int(found["number"]) if found["number"] else None
    plan = (found["plan"] or "").strip("\"'`")
    remark = (found["remark"] or "").strip()
    if remark and not plan and (number is None or not latest_plan(repository)):
        return None
    if plan.lower() in _THE_LATEST and all(other.name != plan for other in all_plans(repository)):
        plan = ""
    return TaskRequest(number, plan, bool(found["anyway"]), remark)


class Chooser:
    """`command` is what the person typed, such as `/implement`."""

    def __init__(self, repository: Repository, request: TaskRequest, command: str, prefix: str) -> None:
        self._repository = repository
        self._request = request
        self._command = command
        self._plan = require_plan(repository, request.plan)
        self._board = progress_of(repository, self._plan)
        self._next_steps = NextSteps(repository, self._plan, prefix, current_branch(repository))
        self._argument = plan_argument(repository, self._plan)

    def choose(self) -> Choice:
        number = self._request.number
        if re.match(_ANOTHER_TASK, self._request.remark):
            raise RefusedError("nothing was started, as a run takes one task. Name one.")
        if number is None:
            return Choice(self._plan, self._first_ready(), self._request.remark)
        if not 1 <= number <= len(self._board):
            size = counted(len(self._board), "task")
            raise RefusedError(f"nothing was started, as the plan {self._plan.name} has {size}, and no task {number}.")
        return Choice(self._plan, self._board[number - 1], self._request.remark)

    def is_running_here(self, choice: Choice) -> bool:
        return choice.progress.status == "running" and self._next_steps.is_here(choice.progress)

    def require_startable(self, choice: Choice) -> None:
        reason = self._reason_not_to_start(choice.progress)
        if reason and not self._request.is_insisted_on:
            insisting = f"`{self._command} task {choice.task.number} of {self._argument} anyway`"
            if choice.progress.status == "blocked" and any(each.status == "ready" for each in self._board):
                reason += f" `{self._command} next in {self._argument}` takes a task that is ready."
            raise RefusedError(f"nothing was started, as {choice}, {reason} {insisting} starts it regardless.")

    def _first_ready(self) -> TaskProgress:
        for progress in self._board:
            if progress.status == "ready":
                return progress
        if all(progress.status == "done" for progress in self._board):
            message = f"nothing was started, as every task of the plan {self._plan.name} is done."
        else:
            states = [f"{each.task.number} {_state(each)}" for each in self._board if each.status != "done"]
            shown = "; ".join(states[:_STATES_SHOWN])
            message = f"nothing was started, as no task of the plan {self._plan.name} is ready: {shown}."
            message += " `gatewright status` shows what can be done."
        if len(all_plans(self._repository)) > 1:
            message += f" `{self._command} next in PLAN` takes a task of another plan."
        raise RefusedError(message)

    def _reason_not_to_start(self, progress: TaskProgress) -> str:
        if progress.status == "ready":
            return self._missing_work(progress.task)
        sentences = [f"{_state(progress)}.", *progress.problems]
        step = self._next_steps.of(progress)
        if step:
            sentences.append(f"Next: {step}.")
        return " ".join(sentences)

    def _missing_work(self, task: PlanTask) -> str:
        """A task that is built on a tree without the work that it depends on would do that work again."""
        for number in task.depends_on:
            needed = self._board[number - 1]
            if self._is_in_this_tree(needed):
                continue
            lead = f"needs task {number}, which {_state(needed)}, and this tree lacks that work."
            if needed.status == "review" and not needed.is_committed:
                return f"{lead} Commit it there first."
            branch = shlex.quote(needed.branch)
            if needed.status == "done" or self._is_on_a_branch_to_merge_into(task):
                return f"{lead} `git merge {branch}` brings it here."
            return f"{lead} Wait for its merge, or build on it: `git switch --no-track -c {task.slug} {branch}`."
        return ""

    def _is_on_a_branch_to_merge_into(self, task: PlanTask) -> bool:
        """Work that is still in review does not belong on the default branch."""
        return len(task.depends_on) > 1 and current_branch(self._repository) not in trunk_names(self._repository)

    def _is_in_this_tree(self, needed: TaskProgress) -> bool:
        path = os.path.join(self._repository.top, needed.record_path)
        found = parse_if_sound(needed.record_path, read_file(path))
        return found is not None and (found.record.is_finished or found.record.is_complete)


def _state(progress: TaskProgress) -> str:
    where = f" on {progress.branch}" if progress.branch else ""
    if progress.status == "review":
        return f"is in review{where}"
    if progress.waits_for:
        return f"is blocked, and waits for {numbered_tasks(progress.waits_for)}"
    return f"is {progress.status}{where}"
