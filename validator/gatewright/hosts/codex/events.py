"""Codex's events are nearly Claude Code's, but it has no commands, and no event proves that a person typed."""

import json
import re

from gatewright.hosts.events import Answer, Events, Translation, TypedCommand


def _read(event: Translation) -> None:
    if event.name == "UserPromptSubmit":
        event.is_ignored = bool(event.text("agent_id"))  # a subagent's prompt, which the model wrote
        event.typed = _typed_command(event)
    elif event.tool == "apply_patch":
        event.cwd = event.text("workspace_cwd") or event.cwd
        event.treat_as_patch(event.input.get("command"))
    elif event.tool == "Bash":
        event.treat_as_shell()
    elif event.name == "PreToolUse" and event.tool != "spawn_agent":
        # What the model sends to its own thread arrives exactly as a typed prompt does.
        event.prompts_itself = event.input.get("target") == event.text("session_id")
        event.relays_command = _holds_a_command(event)


def _typed_command(event: Translation) -> TypedCommand | None:
    """The skill that the prompt begins with, named bare, as `$feature`, or in a link, as `[$feature](path)`."""
    bare = rf"\$(?P<bare>{event.commands})"
    link = rf"\[\$(?P<linked>{event.commands})\]\([^)\n]*\)"
    found = re.fullmatch(rf"(?:{bare}|{link})(?P<arguments>\s.*)?", event.text("prompt"), re.DOTALL)
    if not found:
        return None
    return TypedCommand(
        command=found["bare"] or found["linked"],
        arguments=found["arguments"] or "",
        identity=event.text("turn_id"),
    )


def _holds_a_command(event: Translation) -> bool:
    """Whether a string in the tool's input begins with a workflow's command."""
    pattern = rf'"\[?\$(?:{event.commands})(?![\w-])'
    return bool(re.search(pattern, json.dumps(event.input)))


def _write(answer: Answer, event: Translation) -> str:
    """Reply in Claude Code's format, but with `$feature` wherever the text says `/feature`."""
    slash_before_command = rf"`/(?=(?:{event.commands})[ `])"
    return re.sub(slash_before_command, "`$", answer.for_claude_code)


EVENTS = Events(read=_read, write=_write)
