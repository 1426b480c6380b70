"""Translates a host's hook events into Claude Code's, so that one workflow engine serves every host."""

import os
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]

_DEFAULT_SHELL = "PowerShell" if sys.platform == "win32" else "Bash"
# The path in a line of an apply_patch call, such as `*** Update File: src/main.py`.
_PATH_IN_PATCH = re.compile(r"^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)", re.MULTILINE)


class TypedCommand(NamedTuple):
    """A workflow's command that a person typed."""

    command: str
    arguments: str
    identity: str
    """Identifies the prompt. Every installation whose hook is told of the prompt gets the same value."""


class Translation:
    """A host's event, which that host's `Events.read` rewrites in place into Claude Code's terms.

    `commands` is a regular expression for the command of any workflow that the hook enforces.
    """

    def __init__(self, data: Json, commands: str) -> None:
        self.data = data
        self.commands = commands
        self.original_name = self.text("hook_event_name")
        self.name = self.original_name
        self.tool = self.text("tool_name")
        self.cwd = self.text("cwd") or os.getcwd()
        self.input: Json = {}
        if isinstance(data.get("tool_input"), dict):
            self.input = data["tool_input"]
        self.typed: TypedCommand | None = None
        self.patched: list[str] = []
        """The paths that a patch changes."""
        self.parent = ""
        """The session that started this one, if the event comes from a subagent with a session of its own."""
        self.is_ignored = False
        self.relays_command = False
        """Whether the call sends text that would come back as a command, as if the person had typed it."""
        self.prompts_itself = False
        """Whether the call sends any text that would come back as if the person had typed it."""

    def text(self, key: str) -> str:
        """A field of the host's event as a string, or "" if it is missing."""
        return str(self.data.get(key) or "")

    def treat_as_patch(self, patch: object) -> None:
        self.tool = "Edit"
        self.patched = _PATH_IN_PATCH.findall(str(patch))

    def treat_as_edit(self, path: object) -> None:
        self.tool = "Edit"
        self.input = {"file_path": path}

    def treat_as_shell(self, folder: object = "", tool: str = _DEFAULT_SHELL) -> None:
        self.tool = tool
        self.cwd = os.path.join(self.cwd, str(folder or "."))

    def treat_as_skill(self, name: object) -> None:
        """Only the skill of a workflow's phase counts. The lighter workflows are not watched on these hosts."""
        if re.match(f"(?:{self.commands})-", str(name)):
            self.tool = "Skill"
            self.input = {"skill": name}


class Answer(NamedTuple):
    """The hook's reply. The first three fields are its parts, each safe to print."""

    refusal: str
    for_agent: str
    for_person: str
    for_claude_code: str
    """The whole reply, as the JSON that Claude Code would be given."""


class Events(NamedTuple):
    """How to read a host's events, and how to write the hook's reply in that host's format."""

    read: Callable[[Translation], None]
    write: Callable[[Answer, Translation], str]
