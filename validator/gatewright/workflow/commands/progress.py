"""What is under way in a repository, for `status`. schema/status.schema.json describes the JSON."""

import json
import os
import sys

from gatewright.errors import GitError, RefusedError, UsageError
from gatewright.text.terminal import counted, printable
from gatewright.workflow.artifacts import preview, verdicts
from gatewright.workflow.commands.board import Boards
from gatewright.workflow.engine import readiness
from gatewright.workflow.engine.branch_report import Notice, report_on_branch
from gatewright.workflow.engine.finished_elsewhere import end_runs_finished_elsewhere
from gatewright.workflow.model import Json
from gatewright.workflow.orchestrate import messages as orchestration_messages
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.models import State
from gatewright.workflow.state.runs import AnyRun, Orchestration, Run, all_runs
from gatewright.workflow.state.work import Work
from gatewright.workflow_registry import ORCHESTRATE

FORMAT_VERSION = 1
ALL = "--all"

_NO_BOARD = "The plans cannot be shown:"

# With one run in full, these make about a screen.
_OTHER_RUNS_SHOWN = 6


def as_text(repository: Repository, *, everything: bool) -> str:
    merged = end_runs_finished_elsewhere(repository)
    state = store.read(repository)
    runs = all_runs(repository, state)
    shown = [run for run in runs if everything or not _is_only_on_the_board(run, repository)]
    lines = _run_lines(repository, shown, everything=everything)
    if not lines and not any(run.is_running for run in runs):
        lines = [f"No workflow is running here.{_mention_of_ended(runs, 'gatewright')}"]
    lines += merged + [notice.sentence for notice in report_on_branch(repository).notices]
    lines += _board_lines(repository, everything=everything)
    return "\n".join(lines + _request_lines(repository, state, runs, everything=everything))


def of_workflow(repository: Repository, workflow: str, command: str, *, everything: bool) -> list[str]:
    """For the `status` that is typed after `command`."""
    state = store.read(repository)
    runs = all_runs(repository, state, workflow)
    lines = _run_lines(repository, runs, everything=everything)
    if runs and not lines:
        lines = [f"None is running here.{_mention_of_ended(runs, command)}"]
    if workflow == "implement" and not any(run.is_running and run.data.sessions for run in runs):
        lines += _board_lines(repository, everything=everything)
    if workflow == ORCHESTRATE:
        lines += _request_lines(repository, state, runs, everything=everything)
    return lines


def as_json(repository: Repository, *, everything: bool, plan: str = "") -> str:
    end_runs_finished_elsewhere(repository)
    runs = [_run_as_json(run) for run in all_runs(repository, store.read(repository)) if run.is_running or everything]
    notices = report_on_branch(repository).notices
    runs += [_recorded_run_as_json(notice) for notice in notices if not notice.run.record.is_finished]
    try:
        plans = Boards(repository, plan).as_json()
    except (UsageError, GitError) as error:
        if plan:
            raise
        plans = []
        print(printable(f"{_NO_BOARD} {error}"), file=sys.stderr)
    return json.dumps({"version": FORMAT_VERSION, "runs": runs, "plans": plans})


def _board_lines(repository: Repository, *, everything: bool) -> list[str]:
    """A profile that cannot be read, or a git that fails, must not hide the runs."""
    try:
        return Boards(repository).as_lines(everything=everything)
    except (UsageError, GitError) as error:
        return [f"{_NO_BOARD} {error}"]


def _is_only_on_the_board(run: AnyRun, repository: Repository) -> bool:
    """The board says all that matters of a task that `gatewright run` has in another worktree."""
    return isinstance(run, Run) and run.data.unattended is not None and run.data.worktree != repository.worktree


def _mention_of_ended(runs: list[AnyRun], command: str) -> str:
    return f" `{command} status --all` shows {counted(len(runs), 'ended run')}." if runs else ""


def _run_lines(repository: Repository, runs: list[AnyRun], *, everything: bool) -> list[str]:
    if everything:
        return [line for run in runs for line in _overview(run, everything=True)]
    running = [run for run in runs if run.is_running]
    if not running:
        return []
    latest_first = reversed(running)
    nearest, *others = sorted(latest_first, key=lambda run: _nearness(run, repository), reverse=True)
    lines = _overview(nearest, everything=False)
    if others:
        lines.append("Also under way, which `gatewright status --all` shows in full:")
        lines += _first_few([f"  {_in_one_line(run)}" for run in others], _OTHER_RUNS_SHOWN)
    return lines


def _nearness(run: AnyRun, repository: Repository) -> tuple[bool, bool, bool]:
    """Whether it is this conversation's, this working tree's, and not paused."""
    session = os.environ.get("CLAUDE_CODE_SESSION_ID")
    return session in run.data.sessions, run.data.worktree == repository.worktree, bool(run.data.sessions)


def _overview(run: AnyRun, *, everything: bool) -> list[str]:
    if isinstance(run, Orchestration):
        lines = orchestration_messages.overview(run, recent_only=not everything)
    else:
        lines = readiness.overview(run, everything=everything)
    return lines + [text[0].upper() + text[1:] for text in run.announcements]


def _in_one_line(run: AnyRun) -> str:
    line = f"{run.workflow.capitalize()} {run.slug} ({run.shown_status})"
    if isinstance(run, Run):
        line += f" [>] {run.current_stop.phase} {run.current_stop.title}"
    return line


def _first_few(lines: list[str], most: int) -> list[str]:
    if len(lines) <= most:
        return lines
    return [*lines[: most - 1], f"  and {len(lines) - most + 1} more, with --all"]


def _request_lines(repository: Repository, state: State, runs: list[AnyRun], *, everything: bool) -> list[str]:
    commands = [run.command for run in runs if run.workflow == ORCHESTRATE and run.is_running]
    command = commands[-1] if commands else "gatewright artifact"
    return preview.waiting_requests(repository, state, command, None if everything else preview.ROOM_IN_STATUS)


def _run_as_json(run: AnyRun) -> Json:
    stop = None
    is_ready = False
    missing = []
    if run.is_running and isinstance(run, Run):
        stop = run.current_stop.name
        missing = _missing(run)
        is_ready = not missing
    elif run.is_running:
        is_ready = bool(verdicts.pending_requests(run.state))
    return {
        "workflow": run.workflow,
        "name": run.slug,
        "status": run.shown_status,
        "stop": stop,
        "ready": is_ready,
        "missing": missing,
    }


def _recorded_run_as_json(notice: Notice) -> Json:
    """One that the branch has brought, and that has yet to be taken up here."""
    record = notice.run.record
    return {
        "workflow": record.workflow,
        "name": record.name,
        "status": "paused",
        "stop": next((stop.name for stop in record.stops if stop.by is None), None),
        "ready": False,
        "missing": [notice.sentence],
    }


def _missing(run: Run) -> list[str]:
    try:
        return [obstacle.text for obstacle in readiness.missing(Work(run))]
    except RefusedError as error:
        return [f"The tree cannot be compared: {error}"]
    except UsageError as error:
        return [str(error)]
