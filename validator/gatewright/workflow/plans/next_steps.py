"""What a person types to move a task on."""

import shlex
from collections.abc import Sequence

from gatewright.workflow.plans.progress import TaskProgress
from gatewright.workflow.plans.task_lists import Plan, plan_argument
from gatewright.workflow.repository import Repository


def numbered_tasks(numbers: Sequence[int]) -> str:
    """As in "task 1" and "tasks 1, 2"."""
    noun = "task" if len(numbers) == 1 else "tasks"
    return f"{noun} {', '.join(map(str, numbers))}"


class NextSteps:
    """`prefix` is the installation's, and `branch` the one that the working tree is on."""

    def __init__(self, repository: Repository, plan: Plan, prefix: str, branch: str) -> None:
        self._repository = repository
        self._plan_argument = plan_argument(repository, plan)
        self._prefix = prefix
        self._branch = branch

    def of(self, progress: TaskProgress) -> str:
        """It is empty for a task that is done or blocked."""
        if progress.status == "ready":
            return f"`/{self._prefix}implement task {progress.task.number} of {self._plan_argument}`"
        if progress.status in ("done", "blocked"):
            return ""
        if progress.record and progress.record.is_finished:
            if progress.is_committed and progress.merges_after:
                return f"merge {progress.branch}, after {numbered_tasks(progress.merges_after)}"
            if progress.is_committed:
                return f"merge {progress.branch}"
            return f"commit the work with {progress.record_path}{self._in_other_tree(progress)}"
        return ", then ".join(self._steps_to_carry_on(progress)) + self._in_other_tree(progress)

    def is_here(self, progress: TaskProgress) -> bool:
        """Whether the task's run is in this working tree, on the branch that this is on."""
        return progress.is_local and progress.branch == self._branch and not self._in_other_tree(progress)

    def _steps_to_carry_on(self, progress: TaskProgress) -> list[str]:
        run = progress.run
        command = f"/{self._prefix}{progress.record.workflow}" if progress.record else ""
        if run:
            command = run.command
        steps = []
        if progress.branch and not self.is_here(progress) and not self._in_other_tree(progress):
            steps.append(self._way_to_branch(progress))
        resuming = f"`{command} resume {progress.run_name}`"
        is_in_a_conversation = run and run.data.sessions and not steps
        if is_in_a_conversation and progress.status == "review":
            return [f"`{command} approve` in its conversation"]
        if is_in_a_conversation:
            return [f"carry on in its conversation, or {resuming} in another"]
        steps.append(resuming)
        if progress.status == "review":
            steps.append(f"`{command} approve`")
        return steps

    def _way_to_branch(self, progress: TaskProgress) -> str:
        name = progress.branch if progress.is_local else progress.branch.partition("/")[2]
        if name == self._branch:
            return "`git pull`"
        return f"`git switch {shlex.quote(name)}`"

    def _in_other_tree(self, progress: TaskProgress) -> str:
        if progress.run and progress.run.repository.top != self._repository.top:
            return f", in {progress.run.repository.top}"
        return ""
