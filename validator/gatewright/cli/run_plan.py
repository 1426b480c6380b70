"""`gatewright run`: its arguments, what it says at its start, and its account at the end."""

import argparse
import math
import os

from gatewright.cli import console
from gatewright.cli.interruption import clearing_up_on_signals
from gatewright.errors import RefusedError, UsageError
from gatewright.git import git
from gatewright.text.terminal import counted
from gatewright.unattended import limits
from gatewright.unattended.client import Client
from gatewright.unattended.limits import Limits
from gatewright.unattended.schedule import Schedule
from gatewright.unattended.stacking import trunk_of
from gatewright.unattended.task import Night
from gatewright.unattended.worktree import worktrees_folder
from gatewright.workflow.actor import Actor, user_name
from gatewright.workflow.checking import profile_root
from gatewright.workflow.commands.board import Boards
from gatewright.workflow.engine.finished_elsewhere import end_runs_finished_elsewhere
from gatewright.workflow.engine.restoring import config_on_branch
from gatewright.workflow.engine.unattended import carrying_out
from gatewright.workflow.origin import is_in_agents_shell
from gatewright.workflow.plans.progress import progress_of, runners_branch
from gatewright.workflow.plans.task_lists import PlanTask, find_plan
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.wording import first_line, in_backticks

_WARNING = "This runs code that an agent writes, with your rights and with no person watching."
_WITHOUT_SANDBOX = """\
The agent and its reviewer may run only the checks and what your permission rules allow, but a test can do anything.
--sandbox turns on Claude Code's sandbox, which confines their commands and lets them try the code freely."""
_WITH_SANDBOX = """\
The agent's commands are confined by Claude Code's sandbox. The set-up, your commit hooks and the checks that
Gatewright repeats run outside it. To confine those too, use a container."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", help="its name, as `gatewright status` shows it, or its file")
    parser.add_argument(
        "--task", type=int, action="append", default=[], metavar="N", help="only this task, even if it was stuck"
    )
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="how many tasks at once; default: 1")
    parser.add_argument("--max-cost", type=float, metavar="USD", help="for all tasks together; default: no limit")
    parser.add_argument(
        "--max-minutes",
        type=float,
        default=limits.DEFAULT_MINUTES,
        metavar="N",
        help=f"for all tasks together; default: {limits.DEFAULT_MINUTES}",
    )
    parser.add_argument("--sandbox", action="store_true", help="let the agent run any command, in Claude's sandbox")
    parser.add_argument("--dry-run", action="store_true", help="say what it would do, and change nothing")
    parser.set_defaults(passed_on=[])


def run(args: argparse.Namespace) -> int:
    night = _prepare(args)
    tasks = [task for task in night.plan.tasks if not args.task or task.number in args.task]
    console.say(_introduction(night, args))
    if args.dry_run:
        console.say("\n".join(_dry_run(night, tasks)))
        return 0

    schedule = Schedule(night, tasks, args.jobs, lambda task, text: _print_progress(night, task, text))
    with carrying_out(night.repository, night.plan.name), clearing_up_on_signals():
        end_runs_finished_elsewhere(night.repository)
        try:
            schedule.carry_out()
        except KeyboardInterrupt:
            console.say("Stopped. Nothing is lost, and the same command goes on from here.")
            raise
    console.say("\n".join(_account(night, tasks, schedule)))
    wanted = [outcome for number, outcome in schedule.outcomes.items() if outcome.was_taken or number in args.task]
    return int(not all(outcome.is_complete for outcome in wanted))


def _prepare(args: argparse.Namespace) -> Night:
    """All that can be refused before anything is changed."""
    for option, value in (("--jobs", args.jobs), ("--max-cost", args.max_cost), ("--max-minutes", args.max_minutes)):
        if value is not None and not 0 < value < math.inf:
            raise UsageError(f"{option} must be a number above 0.")
    repository = Repository(os.getcwd())
    if not repository.has_git:
        raise UsageError("`run` needs a git repository, as it makes a branch for each task.")
    plan = find_plan(repository, args.plan)
    for number in args.task:
        if not 1 <= number <= len(plan.tasks):
            raise UsageError(f"{plan.name} has {counted(len(plan.tasks), 'task')}, and no task {number}.")
    if not args.dry_run and is_in_agents_shell(repository):
        raise RefusedError(
            "Nothing was started. Starting a plan approves its tasks, so only a person can do it, and this is an "
            "agent's shell. Run the command in a terminal of your own."
        )

    trunk = trunk_of(repository)
    root = str(profile_root(repository))
    profile = config_on_branch(repository, trunk, root)
    if not profile.checks:
        raise UsageError(
            f"`run` knows that a task is complete from the project's checks, and {trunk} has no gatewright.yaml that "
            f"lists any. `gatewright init` drafts one. Commit it on {trunk}."
        )
    if git(repository.top, "var", "GIT_COMMITTER_IDENT") is None:
        raise UsageError("Git cannot commit, as it does not know who you are. Set its user.name and user.email.")
    if store.is_outdated(repository):
        raise UsageError(store.OUTDATED)
    actor = Actor(f"{user_name()}, unattended")
    actor.is_unattended = True
    return Night(
        repository=repository,
        plan=plan,
        profile=profile,
        root=os.path.relpath(root, repository.top),
        client=Client(args.passed_on, in_sandbox=args.sandbox),
        limits=Limits(args.max_minutes, args.max_cost, args.jobs),
        actor=actor,
        named_tasks=args.task,
    )


def _introduction(night: Night, args: argparse.Namespace) -> str:
    cost = "no limit on cost" if args.max_cost is None else f"at most ${args.max_cost:g}"
    lines = [
        f"The plan {night.plan.name}, {args.jobs} at a time, for at most {args.max_minutes:g} minutes, with {cost}.",
        f"Each task gets {limits.TRIES} tries, and a worktree in {worktrees_folder(night.repository)}",
        f"Set-up: {in_backticks(night.profile.setup) or 'none'}. Checks: {in_backticks(night.profile.checks)}.",
    ]
    return "\n".join([*lines, "", _WARNING, _WITH_SANDBOX if args.sandbox else _WITHOUT_SANDBOX, ""])


def _dry_run(night: Night, tasks: list[PlanTask]) -> list[str]:
    board = progress_of(night.repository, night.plan)
    lines = []
    for task in tasks:
        progress = board[task.number - 1]
        if progress.status == "ready":
            what = f"would begin on {runners_branch(night.plan, task)}"
        elif progress.status == "blocked" and not progress.problems:
            after = ", ".join(map(str, progress.waits_for))
            what = f"would begin on {runners_branch(night.plan, task)}, once these are complete: {after}"
        elif progress.run and progress.run.data.unattended and progress.status == "running":
            is_left = progress.run.data.unattended.stuck_reason and task.number not in night.named_tasks
            what = "is stuck, and would be left" if is_left else f"would go on, on {progress.branch}"
        else:
            what = f"is {progress.status.replace('review', 'in review')}. {' '.join(progress.problems)}".rstrip(". ")
        lines.append(f"{task.number}. {task.title}: {what}")
    return [*lines, "", "Nothing was started."]


def _account(night: Night, tasks: list[PlanTask], schedule: Schedule) -> list[str]:
    """The board, after whatever it cannot know."""
    lines = ["", f"Finished after {_clock(night)}, for ${night.limits.spent:.2f}."]
    for task in tasks:
        outcome = schedule.outcomes[task.number]
        if not outcome.is_complete:
            lines.append(f"Task {task.number} is not complete. {first_line(outcome.text)}")
    boards = Boards(night.repository, night.plan.path or night.plan.name)
    return [*lines, "", *boards.as_lines(everything=True)]


def _print_progress(night: Night, task: PlanTask, text: str) -> None:
    console.say(f"[{_clock(night)} ${night.limits.spent:.2f}] Task {task.number}: {text}")


def _clock(night: Night) -> str:
    minutes, seconds = divmod(int(night.limits.seconds_used), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
