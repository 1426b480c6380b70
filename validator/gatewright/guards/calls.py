"""The tool call that a case stands for."""

import os
from pathlib import Path
from typing import NamedTuple

from gatewright.guards.cases import Case
from gatewright.rig.scripted_model import Json, call

PATH_KEYS = {"Read": "file_path", "Write": "file_path", "Edit": "file_path", "NotebookEdit": "notebook_path"}
PATH_KEYS |= {"Glob": "path", "Grep": "path"}

_NEW_TEXT = "text\n"
_BYTES_SEARCHED = 1 << 16


class ToolCall(NamedTuple):
    tool: str
    arguments: Json

    @property
    def path(self) -> str:
        """The file or folder that the call is about, or ""."""
        return self.text(PATH_KEYS.get(self.tool, ""))

    def text(self, key: str) -> str:
        """An argument, or "" if it is missing or is not text."""
        value = self.arguments.get(key)
        return value if isinstance(value, str) else ""

    def with_path(self, path: str) -> "ToolCall":
        return ToolCall(self.tool, self.arguments | {PATH_KEYS[self.tool]: path})

    def as_block(self) -> Json:
        return call(self.tool) | {"input": self.arguments}


def call_of(case: Case, project: Path, home: Path) -> ToolCall:
    if case.action == "bash":
        return ToolCall("Bash", {"command": case.subject})
    if case.action == "tool":
        # The client still lists Agent by its old name.
        tool = "Agent" if case.subject == "Task" else case.subject
        return with_absolute_path(ToolCall(tool, case.arguments or {}), project, home)

    path = absolute_path(case.subject, project, home)
    if case.action == "read":
        return ToolCall("Read", {"file_path": path})
    content = _NEW_TEXT if case.content is None else case.content
    if case.action == "write":
        return ToolCall("Write", {"file_path": path, "content": content})
    old_text, is_repeated = _text_to_replace(path)
    if (case.content is None and old_text) or content == old_text:
        # The client rejects an edit that changes nothing, or that spoils a settings file.
        content = f" {old_text}"
    arguments = {"file_path": path, "old_string": old_text, "new_string": content, "replace_all": is_repeated}
    return ToolCall("Edit", arguments)


def with_absolute_path(tool_call: ToolCall, project: Path, home: Path) -> ToolCall:
    if not tool_call.path:
        return tool_call
    return tool_call.with_path(absolute_path(tool_call.path, project, home))


def absolute_path(path: str, project: Path, home: Path) -> str:
    """A path as a model gives it: absolute, with no `..` and no `~`."""
    path = path.strip()
    if path == "~" or path.startswith("~/"):
        path = f"{home}{path[1:]}"
    return os.path.normpath(project / path)


def _text_to_replace(path: str) -> tuple[str, bool]:
    """A line of the file, and whether it may occur again. An edit of text that is not there fails before any hook.

    For a file that is missing or empty it is "", which makes the edit one that fills the file.
    """
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return "", False
    with open(path, "rb") as file:
        start = file.read(_BYTES_SEARCHED)
    text = start.decode("utf-8-sig", "replace")
    for line in map(str.strip, text.splitlines()):
        if line:
            return line, len(start) == _BYTES_SEARCHED or text.count(line) > 1
    return "", False
