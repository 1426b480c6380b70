"""What the host tells a hook, and what a hook can answer."""

import json
import os
from typing import Any

from gatewright.workflow.place import Place

Json = dict[str, Any]

_EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")
_MCP_EDITS = ("write", "edit", "create_file", "move_file", "delete_file", "replace", "insert")
_PATH_KEYS = ("file_path", "notebook_path", "path", "relative_path", "source", "destination")


class Event:
    """`prefix` is what this installation puts before the pack's names."""

    def __init__(self, data: Json, prefix: str) -> None:
        self.data = data
        self.prefix = prefix
        self.name = self.text("hook_event_name")
        self.session = self.text("session_id")
        self.cwd = self.text("cwd") or os.getcwd()
        self.place = Place(os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd)
        self.tool = self.text("tool_name")
        self.input: Json = data["tool_input"] if isinstance(data.get("tool_input"), dict) else {}

    def text(self, key: str) -> str:
        return str(self.data.get(key) or "")

    def ours(self, name: str) -> str:
        """A skill's, command's or agent's name within the pack, or "" if it lacks the prefix."""
        return name.removeprefix(self.prefix) if name.startswith(self.prefix) else ""

    @property
    def typed(self) -> str:
        """The command that a person typed. No other event proves that a person typed anything."""
        return self.ours(self.text("command_name")) if self.name == "UserPromptExpansion" else ""

    @property
    def skill(self) -> str:
        return self.ours(str(self.input.get("skill", "")).lstrip("/")) if self.tool == "Skill" else ""

    @property
    def command(self) -> str:
        return str(self.input.get("command", "")) if self.tool in _SHELL_TOOLS else ""

    @property
    def edited(self) -> list[str]:
        """The real paths that an edit tool is about to change."""
        action = self.tool.rpartition("__")[2].lower() if self.tool.startswith("mcp__") else ""
        if self.tool not in _EDIT_TOOLS and not any(word in action for word in _MCP_EDITS):
            return []
        paths = (self.input[key] for key in _PATH_KEYS if isinstance(self.input.get(key), str))
        return [os.path.realpath(os.path.join(self.cwd, os.path.expanduser(path))) for path in paths]

    def is_running(self, purpose: str) -> bool:
        return os.path.exists(self.place.session_file(self.session, purpose))


class Reply:
    """`refusal` denies a tool, refuses a typed command, or sends the agent back to work, as the event allows."""

    def __init__(self) -> None:
        self.refusal = ""
        self.for_agent: list[str] = []
        self.for_person: list[str] = []

    def tell_both(self, text: str) -> None:
        self.for_agent.append(text)
        self.for_person.append(text)

    def to_json(self, event: str) -> str:
        from gatewright.text.terminal import printable

        answer: Json = {}
        specific: Json = {}
        if self.refusal and event == "PreToolUse":
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": printable(self.refusal)}
        elif self.refusal:
            answer |= {"decision": "block", "reason": printable(self.refusal)}
        if self.for_agent and event not in ("Stop", "SubagentStop"):
            specific["additionalContext"] = printable("\n".join(self.for_agent))
        if self.for_person:
            answer["systemMessage"] = printable("\n".join(self.for_person))
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event, **specific}
        return json.dumps(answer) if answer else ""
