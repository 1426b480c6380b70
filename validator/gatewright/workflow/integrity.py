"""Keeps the agent from speaking for the person or the host."""

import os
import re
import sys

from gatewright.errors import RefusedError
from gatewright.text.shell import Command
from gatewright.workflow.events import Event
from gatewright.workflow.shell_writes import commands_in, writes

_AGENT_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE")
_PERSONS_VERBS = {"approve", "back", "abort"}
_TYPES_FOR_OTHERS = {
    "claude",
    "tmux",
    "screen",
    "expect",
    "script",
    "at",
    "crontab",
    "xdotool",
    "$CLAUDE_CODE_EXECPATH",
}
_SCHEDULERS = ("ScheduleWakeup", "CronCreate", "RemoteTrigger", "SendMessage", "Skill")
_TYPED_VERB = r"/[\w:-]*(?:feature|orchestrate) +(?:approve|back|abort|resume|finish|continue)\b"
_ONLY_THE_PERSON = "Gatewright: only the person can give that command. Ask them to type it, and end your turn."


def is_person() -> bool:
    """A terminal of their own: an agent's shell has no terminal, and its host marks its environment."""
    return sys.stdin.isatty() and not any(name in os.environ for name in _AGENT_VARIABLES)


def require_person(instead: str) -> str:
    """Who is at the terminal, for the log."""
    if not is_person():
        raise RefusedError(f"Only a person can do this: in a terminal of their own, or by typing `{instead}`.")
    return f"{user()}, in a terminal"


def user() -> str:
    return os.environ.get("USER") or os.environ.get("USERNAME") or "the person"


def own_arguments(command: Command) -> list[str]:
    """The arguments of a call of this tool, or none."""
    return [word for word in command.words[1:] if not word.startswith("-")] if command.program == "gatewright" else []


def tampering(event: Event) -> str:
    """Why this tool call must be denied in any conversation while one holds a workflow, or ""."""
    state, script = os.path.join(event.place.state, ""), event.command
    sessions = os.path.join(state, "sessions")
    if not os.path.isdir(sessions) or all(name.endswith(".watch") for name in os.listdir(sessions)):
        return ""
    changed = list(writes(script, event.cwd))
    paths = event.edited + [write.path for write in changed]
    removed = [os.path.join(write.path, "") for write in changed if write.path and write.program in ("rm", "mv")]
    if (
        any(os.path.join(path, "").startswith(state) for path in paths)
        or any(state.startswith(path) for path in removed)
        or ("" in paths and event.place.shown(event.place.state) in script)
    ):
        return "Gatewright: the stored state is closed to edits. `gatewright status` shows it."
    for command in commands_in(script):
        arguments = own_arguments(command)
        if arguments[:1] == ["hook"] or (
            arguments[:1] in (["feature"], ["artifact"]) and _PERSONS_VERBS & set(arguments[1:2])
        ):
            return _ONLY_THE_PERSON
        if command.program in _TYPES_FOR_OTHERS and re.search(rf"{_TYPED_VERB}|gatewright \w+ approve", script):
            return _ONLY_THE_PERSON
    if event.tool in _SCHEDULERS and any(
        re.match(rf"\s*(?:\w+ )?{_TYPED_VERB}", str(value)) for value in event.input.values()
    ):
        return _ONLY_THE_PERSON
    return ""
