"""The sentences that say where a run stands. A denial uses these, so they need only the standard library."""

import os

from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.models import LogEntry
from gatewright.workflow.state.runs import Run
from gatewright.workflow.wording import in_backticks, listed
from gatewright.workflow_registry import HELD

_DIFF_LINES_SHOWN = 20


def position(run: Run) -> str:
    if run.data.late_change:
        return f"{run.slug} is open again for a late change"
    return f"{run.slug} is at {run.current_stop}"


def who(entry: LogEntry) -> str:
    if entry.until:
        return f"{entry.by}, on the word of {entry.on_word_of} (approve until {entry.until})"
    return entry.by


def reminder(run: Run) -> str:
    """It goes with every prompt, since a rewind takes the agent's memory back and leaves the approvals."""
    return f"Gatewright: {position(run)}. {next_step(run)}"


def next_step(run: Run) -> str:
    stop = run.current_stop
    if run.is_reopened(stop):
        return f"{reopened_document(run)}\nSay why it changed, or restore it."
    step = _task(run, stop)
    if stop.skill:
        step = f"load the `{skill_name(run, stop.skill)}` skill and {step}"
    text = f"Next: {step}, unless that is done."
    if stop.sections:
        text += f" It needs the sections {', '.join(stop.sections)}."
    return text


def reopened_document(run: Run, *, in_full: bool = False) -> str:
    """Say how the current stop's document differs from what was approved."""
    from gatewright.workflow.engine.document_diff import document_diff  # difflib would slow every held tool call

    stop = run.current_stop
    name = run.documents.name(stop)
    if not os.path.exists(run.documents.path(stop)):
        return (
            f"`{name}` was approved and is missing. If it is stashed or on another branch, bring it "
            "back and its approval returns."
        )
    lines = document_diff(*run.document_versions(stop))
    hidden = len(lines) - _DIFF_LINES_SHOWN
    if hidden > 0 and not in_full:
        lines = [*lines[:_DIFF_LINES_SHOWN], f"and {hidden} more lines, which `{run.command} status` shows"]
    return "\n".join([f"`{name}` has changed since it was approved, so it needs approval again:", *lines])


def kept_changes(entry: LogEntry) -> str:
    return f"Changed in that phase, outside its documents, and kept: {listed(entry.forbidden_changes)}."


def commands_without_prompt(checks: list[str], stop: Stop) -> str:
    commands = in_backticks(checks)
    if stop.document_kind == "blueprint":
        commands += " and the plan's VALIDATE commands"
    return f"{commands} may be run with no prompt."


def skill_name(run: Run, name: str) -> str:
    """As the agent must call it. A project's own workflow names its own skills, which have no prefix."""
    if run.workflow in HELD:
        return run.data.prefix + name
    return name


def _task(run: Run, stop: Stop) -> str:
    if not stop.document or run.data.late_change:
        return stop.task or "do this stop's work"
    document = run.documents.name(stop)
    if stop.task:
        return f"{stop.task} (`{document}`)"
    if stop.completes:
        return f"complete {' and '.join(stop.completes)} in `{document}`"
    return f"write `{document}`"
