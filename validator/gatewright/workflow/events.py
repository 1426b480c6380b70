"""What the host tells a hook, and what a hook can answer."""

import json
import os
import re
import zlib
from typing import TYPE_CHECKING, Any

from gatewright.workflow.place import Place
from gatewright.workflow.shell.paths import real_path

if TYPE_CHECKING:
    from gatewright.workflow.shell.calls import Call
    from gatewright.workflow.shell.writes import Write

Json = dict[str, Any]

EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")
AFTER_A_CALL = ("PostToolUse", "PostToolUseFailure")

_MCP_EDIT = r"write|edit|replace|insert|(?:create|move|delete|rename|append)_\w*file"
_PATH_KEYS = ("file_path", "notebook_path", "path", "relative_path", "source", "destination")


class Event:
    """`prefix` is what this installation puts before the pack's names. `place` is where the conversation works."""

    can_witness = True
    """Whether this host reports a subagent's start and its reply."""

    def __init__(self, data: Json, prefix: str, project: str = "") -> None:
        self.data = data
        self.prefix = prefix
        self.name = self.text("hook_event_name")
        self.session = self.text("session_id")
        self.cwd = real_path("", self.text("cwd"))
        self.place = Place(real_path("", project) if project else self.cwd)
        # After EnterWorktree the host still names the first folder as the project.
        if (here := Place(self.cwd)).state == self.place.state and here.top != self.place.top:
            self.place = Place(os.path.join(here.top, os.path.relpath(self.place.start, self.place.top)))
        self.tool = self.text("tool_name")
        self.input: Json = data["tool_input"] if isinstance(data.get("tool_input"), dict) else {}

    def text(self, key: str) -> str:
        return str(self.data.get(key) or "")

    def ours(self, name: str) -> str:
        """A skill's, command's or agent's name within the pack, or "" if it lacks the prefix."""
        return name.removeprefix(self.prefix) if name.startswith(self.prefix) else ""

    @property
    def typed(self) -> str:
        """The command that a person typed, in full. No other event proves that a person typed anything."""
        return self.text("command_name") if self.name == "UserPromptExpansion" else ""

    @property
    def call(self) -> str:
        """The same before and after a tool call."""
        return self.text("tool_use_id") or f"call-{zlib.crc32(ascii([self.session, self.input]).encode()):08x}"

    @property
    def skill(self) -> str:
        return str(self.input.get("skill", "")).lstrip("/") if self.tool == "Skill" else ""

    @property
    def command(self) -> str:
        return str(self.input.get("command", "")) if self.tool in SHELL_TOOLS else ""

    @property
    def calls(self) -> "list[Call]":
        """The programs that the command runs, read as the tool's own shell would read it."""
        from gatewright.workflow.shell.calls import calls

        return calls(self.command, self.cwd, is_powershell=self.tool == "PowerShell")

    @property
    def changes(self) -> "list[Write]":
        """What the call plainly writes, with an edit tool or in a shell."""
        from gatewright.workflow.shell.writes import Write, writes

        return [*map(Write, self.edited), *writes(self.calls)]

    @property
    def mcp_action(self) -> str:
        return self.tool.rpartition("__")[2].lower().replace("-", "_") if self.tool.startswith("mcp__") else ""

    @property
    def may_do_anything(self) -> bool:
        """Whether only the tree can show what this call does."""
        return self.tool in (*SHELL_TOOLS, "Workflow") or bool(self.mcp_action)

    @property
    def edited(self) -> list[str]:
        """The real paths that an edit tool is about to change."""
        if self.tool not in EDIT_TOOLS and not (self.mcp_action and re.search(_MCP_EDIT, self.mcp_action)):
            return []
        paths = (self.input[key] for key in _PATH_KEYS if isinstance(self.input.get(key), str))
        return [real_path(self.cwd, path) for path in paths]

    def names(self, workflow: str, command: str = "") -> Json:
        """What a run must know of the installation and the host that it is on."""
        command = f"/{command or self.prefix + workflow}"
        return {"workflow": workflow, "command": command, "prefix": self.prefix, "can_witness": self.can_witness}

    def has_mark(self, purpose: str) -> bool:
        return os.path.exists(self.place.mark(self.session, purpose))


class Reply:
    """`refusal` denies a tool, refuses a typed command, or sends the agent back to work, as the event allows.

    `is_permitted` spares a tool call the host's permission prompt. `is_answered` spares a typed command its turn.
    `tool_input` takes the place of the call's own.
    """

    def __init__(self) -> None:
        self.refusal = ""
        self.is_permitted = False
        self.is_answered = False
        self.tool_input: Json | None = None
        self.for_agent: list[str] = []
        self.for_person: list[str] = []

    def tell_both(self, text: str) -> None:
        self.for_agent.append(text)
        self.for_person.append(text)

    def to_json(self, event: str) -> str:
        from gatewright.text.terminal import printable

        answer: Json = {}
        specific: Json = {}
        if event == "UserPromptExpansion" and (self.is_answered or self.refusal):
            reason = printable("\n".join(filter(None, [*self.for_person, self.refusal])))
            specific = {"hookEventName": event, "suppressOriginalPrompt": not self.refusal}
            return json.dumps({"decision": "block", "reason": reason, "hookSpecificOutput": specific})
        if self.refusal and event == "PreToolUse":
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": printable(self.refusal)}
        elif self.refusal:
            answer |= {"decision": "block", "reason": printable(self.refusal)}
        elif self.is_permitted:
            specific |= {"permissionDecision": "allow", "permissionDecisionReason": "Part of the running workflow"}
        if self.tool_input and not self.refusal:
            specific["updatedInput"] = self.tool_input
        if self.for_agent and event not in ("Stop", "SubagentStop"):
            specific["additionalContext"] = printable("\n".join(self.for_agent))
        if self.for_person:
            answer["systemMessage"] = printable("\n".join(self.for_person))
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event, **specific}
        return json.dumps(answer) if answer else ""
