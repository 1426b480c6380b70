"""Keeps any agent from speaking for the person or the host while a conversation is held."""

import os
import re

from gatewright.hosts import HOSTS
from gatewright.workflow.commands.verbs import persons_words
from gatewright.workflow.events import Event
from gatewright.workflow.repository import Repository, user_state_dir
from gatewright.workflow.shell.writes import Write
from gatewright.workflow.state import outbox
from gatewright.workflow.state.models import State
from gatewright.workflow_registry import HELD

_PROGRAMS_THAT_TYPE = {
    "claude",
    "$CLAUDE_CODE_EXECPATH",
    "tmux",
    "screen",
    "expect",
    "script",
    "at",
    "crontab",
    "xdotool",
}
_TOOLS_THAT_SEND_PROMPTS = ("ScheduleWakeup", "CronCreate", "RemoteTrigger", "SendMessage", "Skill")


def denial_reason(event: Event, repository: Repository, state: State) -> str:
    """Why this tool call is denied, in whichever conversation it is made, or ""."""
    holding_workflows = {run.workflow for run in state.runs.values() if run.sessions}
    if not holding_workflows:
        return ""
    if any(_changes_state(write, repository) or _changes_hook(write) for write in event.writes):
        return "Gatewright: its hook and stored state are closed to edits. `gatewright status` shows the state."
    if _gives_persons_verb(event, {*HELD, *holding_workflows}):
        return "Gatewright: only the person can give that command. Ask them to type it, and end your turn."
    return ""


def _changes_state(write: Write, repository: Repository) -> bool:
    if write.removes and _is_within(repository.state_dir, write.path):
        return True
    folders = (repository.state_dir, outbox.folder(repository), user_state_dir())
    return any(_is_within(write.path, folder) for folder in folders)


def _changes_hook(write: Write) -> bool:
    path = os.path.join(write.path, "").replace(os.sep, "/")
    if "gatewright" not in path:
        return False
    if "/gatewright-hooks/" in path:  # Claude Code's is in skills/, which may be a link to anywhere
        return True
    folders = [os.path.realpath(host.user_folder()).replace(os.sep, "/") for host in HOSTS.values()]
    folders += [f"/{host.project_folder}" for host in HOSTS.values()]
    any_folder = "|".join(map(re.escape, folders))
    return bool(re.search(rf"(?:{any_folder})/(?:(?:hooks|plugins)/)?gatewright(?:\.js|\.json)?/", path))


def _gives_persons_verb(event: Event, workflows: set[str]) -> bool:
    words = persons_words()
    any_verb = "|".join(map(re.escape, words))
    any_workflow = "|".join(map(re.escape, workflows))
    slash_command = rf"/[\w:-]*(?:{any_workflow}) +(?:{any_verb})\b"
    terminal_command = rf"gatewright \S+ (?:{any_verb})\b"

    for call in event.calls:
        if call.program == "gatewright" and call.verb == "hook":
            return True
        takes_verbs = call.program == "gatewright" and call.verb in (*workflows, "artifact")
        if takes_verbs and words.intersection(call.operands[1:2]):
            return True
        if call.program in _PROGRAMS_THAT_TYPE and re.search(
            f"{slash_command}|{terminal_command}", event.shell_command
        ):
            return True
    if event.tool in _TOOLS_THAT_SEND_PROMPTS:
        return any(re.match(rf"\s*(?:\w+ )?{slash_command}", str(value)) for value in event.tool_input.values())
    return False


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
