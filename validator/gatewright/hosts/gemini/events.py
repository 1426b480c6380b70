"""Gemini CLI's events.

It tells a hook of a command only once the command is expanded, so each installed command begins with a marker.
"""

import json
import re

from gatewright.hosts.events import Answer, Events, Json, Translation, TypedCommand

# Gemini CLI's names for events, and Claude Code's.
_EVENT_NAMES = {
    "BeforeAgent": "UserPromptSubmit",
    "BeforeTool": "PreToolUse",
    "AfterTool": "PostToolUse",
    "AfterAgent": "Stop",
}


def typed_marker(command: str, arguments: str) -> str:
    """The text by which the hook recognises an expanded command."""
    return f"<typed command=/{command}>{arguments}</typed>"


def _read(event: Translation) -> None:
    event.name = _EVENT_NAMES.get(event.name, event.name)
    typed = _typed_command(event)
    if event.name == "UserPromptSubmit" and typed:
        event.typed = typed
    elif event.name == "Stop":
        event.data["last_assistant_message"] = event.text("prompt_response")
    elif event.tool in ("write_file", "replace"):
        event.treat_as_edit(event.input.get("file_path"))
    elif event.tool == "run_shell_command":
        event.treat_as_shell(event.input.get("dir_path"))
    elif event.tool == "activate_skill":
        event.treat_as_skill(event.input.get("name"))
    elif event.tool.startswith("mcp_"):
        event.tool = "mcp__" + event.tool.removeprefix("mcp_")


def _typed_command(event: Translation) -> TypedCommand | None:
    pattern = typed_marker(f"(?P<command>{event.commands})", "(?P<arguments>.*?)")
    found = re.match(pattern, event.text("prompt"), re.DOTALL)
    if not found:
        return None
    identity = event.text("timestamp") + event.text("session_id")
    return TypedCommand(found["command"], found["arguments"], identity)


def _write(answer: Answer, event: Translation) -> str:
    output: Json = {}
    context = answer.for_agent
    if event.name == "SessionStart":
        # With --prompt, this context would go before the prompt, and a command would no longer be expanded.
        context = ""

    if event.name == "PostToolUse":
        # A denial here would tell the model that the write had failed.
        context = f"{context}\n{answer.refusal}".strip()
    elif answer.refusal:
        output["decision"] = "deny"
        output["reason"] = answer.refusal

    if context:
        output["hookSpecificOutput"] = {"hookEventName": event.original_name, "additionalContext": context}
    if answer.for_person:
        output["systemMessage"] = answer.for_person
    if not output:
        return ""
    return json.dumps(output)


EVENTS = Events(read=_read, write=_write)
