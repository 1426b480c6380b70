"""What the host tells the hook, and what the hook can reply."""

import json
import os
import re
import zlib
from functools import cached_property

from gatewright.hosts import DEFAULT_HOST, HOSTS
from gatewright.text.terminal import printable
from gatewright.workflow.model import Json
from gatewright.workflow.repository import Repository
from gatewright.workflow.shell.calls import Call, calls
from gatewright.workflow.shell.paths import real_path
from gatewright.workflow.shell.writes import Write, writes

# The host's names for its events.
SESSION_START = "SessionStart"
PROMPT = "UserPromptSubmit"
TYPED_COMMAND = "UserPromptExpansion"
BEFORE_TOOL = "PreToolUse"
AFTER_TOOL = "PostToolUse"
AFTER_FAILED_TOOL = "PostToolUseFailure"
SUBAGENT_START = "SubagentStart"
SUBAGENT_END = "SubagentStop"
END_OF_TURN = "Stop"

EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
SHELL_TOOLS = ("Bash", "PowerShell", "Monitor")

_MCP_EDIT_ACTION = r"write|edit|replace|insert|(?:create|move|delete|rename|append)_\w*file"
_PATH_KEYS = ("file_path", "notebook_path", "path", "relative_path", "source", "destination")


class BackgroundTask:
    """A subagent or a shell command that is still running when a turn ends."""

    def __init__(self, data: Json) -> None:
        self.id = _text(data, "id")
        self.is_shell = data.get("type") == "shell"
        self.is_teammate = data.get("type") == "teammate"


class Event:
    """One event of a conversation. A field that this kind of event lacks is empty."""

    host = HOSTS[DEFAULT_HOST]
    can_witness = True
    """Whether this host reports a subagent's start and its reply."""

    def __init__(self, data: Json, prefix: str, project: str = "") -> None:
        self.raw = data
        self.prefix = prefix
        """What this installation puts before the pack's names, such as "gatewright:" in the plugin."""
        self.name = _text(data, "hook_event_name")
        self.session = _text(data, "session_id")
        self.cwd = real_path("", _text(data, "cwd"))
        self.repository = _working_tree(self.cwd, project)
        self.transcript_path = _text(data, "transcript_path")
        self.permission_mode = _text(data, "permission_mode")
        self.source = _text(data, "source")
        """How a session started: "startup", "resume", "clear", "compact" or "fork"."""

        self.agent_id = _text(data, "agent_id")
        """Set only for the events of a subagent."""
        self.agent_type = _text(data, "agent_type")
        self.is_from_teammate = self.agent_id.startswith(f"a{self.agent_type}-")
        """The host then gives the agent's name as its type, and within its id. hook/teammates.py finds its type."""

        self.prompt = _text(data, "prompt")
        self.prompt_id = _text(data, "prompt_id")
        self.typed_command = ""
        """The name of the slash command that a person typed. No other event proves that a person typed anything."""
        if self.name == TYPED_COMMAND:
            self.typed_command = _text(data, "command_name")
        self.typed_arguments = _text(data, "command_args")

        self.tool = _text(data, "tool_name")
        self.tool_use_id = _text(data, "tool_use_id")
        self.tool_input = _object(data, "tool_input")
        self.tool_error = _text(data, "error")
        response = _object(data, "tool_response")
        self.launched_agent_id = _text(response, "agentId")
        self.launched_teammate = ""
        """The name that the host has given to the teammate that an Agent call started."""
        if response.get("status") == "teammate_spawned":
            self.launched_teammate = _text(response, "name")
        self.recipient = ""
        """The agent that a SendMessage call goes to."""
        if self.tool == "SendMessage":
            self.recipient = _text(self.tool_input, "to")

        self.last_message = _text(data, "last_assistant_message")
        self.was_sent_back = bool(data.get("stop_hook_active"))
        self.background_tasks = [BackgroundTask(task) for task in data.get("background_tasks") or ()]

    def without_prefix(self, name: str) -> str:
        """The pack's own name for a skill, command or agent, or "" if the name lacks this installation's prefix."""
        if name.startswith(self.prefix):
            return name.removeprefix(self.prefix)
        return ""

    def has_session_marker(self, purpose: str) -> bool:
        return os.path.exists(self.repository.session_marker(self.session, purpose))

    @property
    def is_after_tool(self) -> bool:
        return self.name in (AFTER_TOOL, AFTER_FAILED_TOOL)

    @property
    def is_persons_prompt(self) -> bool:
        """The host also reports a subagent's result as a prompt."""
        return self.name == PROMPT and not self.prompt.startswith("<task-notification")

    @property
    def call_id(self) -> str:
        """Names a tool call, the same way before it and after it."""
        if self.tool_use_id:
            return self.tool_use_id
        checksum = zlib.crc32(ascii([self.session, self.tool_input]).encode())
        return f"call-{checksum:08x}"

    @property
    def skill(self) -> str:
        """The skill that the agent's Skill call loads."""
        if self.tool != "Skill":
            return ""
        return _text(self.tool_input, "skill").lstrip("/")

    @property
    def invoked_command(self) -> str:
        """The command that the person has typed, or the skill that the agent is about to load."""
        if self.name == BEFORE_TOOL:
            return self.skill
        return self.typed_command

    @property
    def subagent_type(self) -> str:
        """The agent that an Agent call starts."""
        return _text(self.tool_input, "subagent_type")

    @property
    def subagent_name(self) -> str:
        """The name that an Agent call gives its agent, which it can do when agent teams are on."""
        if self.tool != "Agent":
            return ""
        return _text(self.tool_input, "name")

    @property
    def may_concern_named_agent(self) -> bool:
        if self.is_from_teammate or self.subagent_name or self.recipient:
            return True
        return any(task.is_teammate for task in self.background_tasks)

    @property
    def subagent_prompt(self) -> str:
        return _text(self.tool_input, "prompt")

    @property
    def shell_command(self) -> str:
        if self.tool not in SHELL_TOOLS:
            return ""
        return _text(self.tool_input, "command")

    @cached_property
    def calls(self) -> list[Call]:
        """The programs that the shell command runs."""
        if not self.shell_command:
            return []
        return calls(self.shell_command, self.cwd, is_powershell=self.tool == "PowerShell")

    @cached_property
    def writes(self) -> list[Write]:
        """What the call plainly writes, with an edit tool or in a shell."""
        return [Write(path) for path in self.edited_paths] + writes(self.calls)

    @property
    def mcp_action(self) -> str:
        """For the tool of an MCP server, its name without the server's."""
        if not self.tool.startswith("mcp__"):
            return ""
        return self.tool.rpartition("__")[2].lower().replace("-", "_")

    @property
    def has_unknown_effects(self) -> bool:
        """Whether only a look at the tree afterwards can show all that this call does."""
        return self.tool in SHELL_TOOLS or self.tool == "Workflow" or bool(self.mcp_action)

    @property
    def edited_paths(self) -> list[str]:
        """The real paths that an edit tool is about to change."""
        is_mcp_edit = self.mcp_action and re.search(_MCP_EDIT_ACTION, self.mcp_action)
        if self.tool not in EDIT_TOOLS and not is_mcp_edit:
            return []
        values = [self.tool_input.get(key) for key in _PATH_KEYS]
        return [real_path(self.cwd, value) for value in values if isinstance(value, str)]


class Reply:
    """The hook's answer to one event. Each layer adds to it."""

    def __init__(self) -> None:
        self.refusal = ""
        """Denies a tool call, refuses a typed command, or sends the agent back to work, as the event allows."""
        self.question = ""
        """Has the host ask the person about a tool call, even one that their rules allow."""
        self.skips_permission_prompt = False
        self.skips_model_turn = False
        """The hook has answered a typed command in full, so the model need not be asked."""
        self.new_tool_input: Json | None = None
        self.for_agent: list[str] = []
        self.for_person: list[str] = []

    def tell_both(self, text: str) -> None:
        self.for_agent.append(text)
        self.for_person.append(text)

    def to_claude_code(self, event_name: str) -> str:
        """The JSON that Claude Code reads from the hook, or "" if there is nothing to say."""
        if event_name == TYPED_COMMAND and (self.skips_model_turn or self.refusal):
            return json.dumps(self._blocked_command())
        answer: Json = {}
        if self.refusal and event_name != BEFORE_TOOL:
            answer["decision"] = "block"
            answer["reason"] = printable(self.refusal)
        if self.for_person:
            answer["systemMessage"] = printable("\n".join(self.for_person))
        specific = self._event_specific_output(event_name)
        if specific:
            answer["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
        if not answer:
            return ""
        return json.dumps(answer)

    def _blocked_command(self) -> Json:
        lines = [line for line in [*self.for_person, self.refusal] if line]
        return {
            "decision": "block",
            "reason": printable("\n".join(lines)),
            "hookSpecificOutput": {"hookEventName": TYPED_COMMAND, "suppressOriginalPrompt": not self.refusal},
        }

    def _event_specific_output(self, event_name: str) -> Json:
        output: Json = {}
        if self.refusal and event_name == BEFORE_TOOL:
            output["permissionDecision"] = "deny"
            output["permissionDecisionReason"] = printable(self.refusal)
        elif self.question:
            output["permissionDecision"] = "ask"
            output["permissionDecisionReason"] = printable(self.question)
        elif self.skips_permission_prompt and not self.refusal:
            output["permissionDecision"] = "allow"
            output["permissionDecisionReason"] = "Part of the running workflow"
        if self.new_tool_input and not self.refusal:
            output["updatedInput"] = self.new_tool_input
        if self.for_agent and event_name not in (END_OF_TURN, SUBAGENT_END):
            output["additionalContext"] = printable("\n".join(self.for_agent))
        return output


def _working_tree(cwd: str, project: str) -> Repository:
    """The tree that the conversation works in."""
    here = Repository(cwd)
    if not project:
        return here
    named = Repository(real_path("", project))
    if here.is_same_repository(named) and here.top != named.top:
        # After EnterWorktree the host still names the first folder as the project.
        subfolder = os.path.relpath(named.start, named.top)
        return Repository(os.path.join(here.top, subfolder))
    return named


def _text(data: Json, key: str) -> str:
    return str(data.get(key) or "")


def _object(data: Json, key: str) -> Json:
    value = data.get(key)
    if isinstance(value, dict):
        return value
    return {}
