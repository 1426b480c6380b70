"""Reads the host's JSON as an event, has it dispatched, and gives the reply in the form that the host reads."""

import json
import os

from gatewright.hosts import host_running_claude_hook
from gatewright.workflow.events import SESSION_START, Event
from gatewright.workflow.hook.dispatch import respond


def answer(raw_event: bytes, options: list[str]) -> str:
    """`options` are those of `gatewright hook`: --host=NAME, --prefix=TEXT and --add-to-path."""
    settings = {}
    for option in options:
        name, _, value = option.removeprefix("--").partition("=")
        settings[name] = value
    prefix = settings.get("prefix", "")

    other_host = settings.get("host") or host_running_claude_hook()
    if other_host:
        from gatewright.workflow.hook import adapters  # Claude Code's own calls need not wait for this

        return adapters.answer(other_host, json.loads(raw_event), prefix)

    project = os.environ.get("CLAUDE_PROJECT_DIR", "")
    if os.environ.get("CLAUDECODE") and not project:
        return ""  # this is the agent's shell, and not the host, which gives its hooks both variables
    event = Event(json.loads(raw_event), prefix, project)
    if event.name == SESSION_START and "add-to-path" in settings:
        _add_launcher_to_path(project)
    return respond(event).to_claude_code(event.name)


def _add_launcher_to_path(project: str) -> None:
    """Only a plugin's bin/ gets onto the agent's PATH by itself, and a project's installation is not a plugin."""
    from pathlib import Path  # these two are needed only at the start of a session
    from shlex import quote

    script = os.environ.get("CLAUDE_ENV_FILE")
    if not script:
        return
    start = Path(project)  # which may be below the project's root
    candidates = [folder / ".claude/gatewright/bin" for folder in (start, *start.parents)]
    existing = [folder for folder in candidates if folder.is_dir()]
    folder = (existing or candidates)[0].as_posix()
    with open(script, "a", encoding="utf-8", newline="") as file:
        file.write(f'export PATH="$PATH:$(cd {quote(folder)} && pwd)"\n')  # Git Bash must respell C:\\
