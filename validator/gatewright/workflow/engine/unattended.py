"""What differs for a run that `gatewright run` began: what its agent is told and denied, and what the person reads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from gatewright.errors import GatewrightError, RefusedError
from gatewright.text.terminal import counted
from gatewright.workflow.evidence.approved_commands import is_covered_by
from gatewright.workflow.evidence.base import Obstacle
from gatewright.workflow.evidence.kinds import tasks
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.files import make_state_dir
from gatewright.workflow.state.runs import Run
from gatewright.workflow.wording import first_line, in_backticks

_END_OF_REPLY_SHOWN = 600


def briefing(run: Run) -> str:
    return (
        "No person is present, and none will answer until the morning. So plan even a small task, and take your own "
        "recommended answer to a question, noting it in the blueprint. Only if a wrong guess would waste the work, end "
        "your turn with the question, or with a line that begins `Blocked:`. "
        f"Each VALIDATE must be one of the checks ({in_backticks(run.data.checks)}), or only select tests for the "
        "runner of one; for prose, give a check. A call that would ask for permission is denied, so write with the "
        "Edit and Write tools, and do not retry or work round a denial. You may always run those test commands. "
        "Gatewright makes the commits."
    )


def unseen_commands(run: Run) -> list[Obstacle]:
    """A blueprint that no person saw may only select tests for the profile's runners."""
    if not run.is_unattended or run.current_stop.document_kind != "blueprint":
        return []
    refused = [command for command in tasks.KIND.commands(run) if not is_covered_by(run.data.checks, command)]
    if not refused:
        return []
    return [
        Obstacle(
            f"No person will see this blueprint, so it cannot have {in_backticks(refused)} as a VALIDATE. Give one of "
            f"the checks ({in_backticks(run.data.checks)}), or only select tests for its runner, with no `cd` or `&&`."
        )
    ]


def account(run: Run, *, is_complete: bool) -> list[str]:
    """For the person, in the morning: why it is stuck, and what the agent asked or was denied."""
    notes = run.data.unattended
    if not notes or not run.is_running:
        return []
    lines = []
    if notes.stuck_reason and not is_complete:
        words = " ".join(notes.reply.split())
        if len(words) > _END_OF_REPLY_SHOWN:  # a question comes at the end
            words = f"...{words[-_END_OF_REPLY_SHOWN:]}"
        lines += [f"Stuck. {first_line(notes.stuck_reason)}", f"Its last words: {words}"]
    if is_complete and notes.denied_calls:
        return [f"It was denied {counted(len(notes.denied_calls), 'call')} on the way, such as {notes.denied_calls[0]}"]
    return lines + [f"Denied: {call}" for call in notes.denied_calls]


def next_steps(run: Run, rerun: str, *, is_complete: bool) -> str:
    """`rerun` is the command that tries this one task again. It is "" where nothing differs from any other run."""
    notes = run.data.unattended
    if not notes or not run.is_running:
        return ""
    if is_complete:
        tool = f"gatewright {run.workflow}"
        return f"read `{tool} show --name {run.slug}`, then `{tool} approve --name {run.slug}`"
    if notes.stuck_reason:
        return (
            f"answer in the task's text or allow what was denied, then `{rerun}`. Or start Claude Code in "
            f"{run.repository.top} and type `{run.command} resume {run.slug}`"
        )
    if run.data.task and is_being_carried_out(run.repository, run.data.task.plan):
        return "nothing, as `gatewright run` is at work"
    return f"`{rerun}` goes on with it"


@contextmanager
def carrying_out(repository: Repository, plan_name: str, seconds_to_wait: float = 1) -> Iterator[None]:
    """Hold the lock that lets one `gatewright run` at a time have a plan. Raises RefusedError if another has it."""
    make_state_dir(repository)
    with open(os.path.join(repository.state_dir, f"run-{plan_name}.lock"), "wb") as lock:
        try:
            store.acquire(lock, seconds_to_wait)
        except GatewrightError:
            raise RefusedError(f"Another `gatewright run` is carrying out {plan_name} in this clone.") from None
        yield


def is_being_carried_out(repository: Repository, plan_name: str) -> bool:
    try:
        with carrying_out(repository, plan_name, seconds_to_wait=0.01):
            return False
    except RefusedError:
        return True
    except OSError:  # a sandbox, where the state cannot be written
        return False
