"""Which held workflow a command belongs to: one of the pack's, or one that the project declares."""

import os
import re

from gatewright.errors import UsageError
from gatewright.workflow.events import Event
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.models import State
from gatewright.workflow_registry import HELD

_MAX_BYTES = 2_000_000


def workflow_of(event: Event, command: str, state: State) -> str:
    """The workflow's name, or "" if the command has no stops. A plugin's may be declared without its prefix."""
    if event.without_prefix(command) in HELD:
        return event.without_prefix(command)
    # A run outlives its declaration, which the agent or a switch of branch may have taken away.
    running = {run.workflow for run in state.runs.values() if run.status == "running"}
    for name in (command, command.rpartition(":")[2]):
        if not name or name in HELD:
            continue
        if name in running or is_declared(event.repository, name):
            return name
    return ""


def is_declared(repository: Repository, name: str) -> bool:
    path = _nearest_config_file(repository)
    if not path or not _may_declare(path, name):
        return False
    from gatewright.config import load_config  # every slash command comes through here, and YAML is slow to import

    try:
        return name in load_config(path).workflows
    except UsageError as error:
        raise UsageError(f"/{name} was not started, as its definition cannot be read. {error}") from None


def _nearest_config_file(repository: Repository) -> str:
    folder = repository.start
    while True:
        path = os.path.join(folder, "gatewright.yaml")
        if os.path.isfile(path):
            return path
        if folder == repository.top or not repository.contains(folder):
            return ""
        folder = os.path.dirname(folder)


def _may_declare(path: str, name: str) -> bool:
    """Whether the name stands in the file as a key. It errs towards yes, so that a broken file is reported."""
    with open(path, "rb") as file:
        text = file.read(_MAX_BYTES).replace(b"\0", b"").decode("utf-8", "replace")
    key = rf"""[\s"'{{,/]{re.escape(name)}["']?\s*:"""
    return bool(re.search(rf"(?is)workflows.*{key}|{key}.*stops", text))  # one of those two words may be misspelt
