"""Codex's events are nearly Claude Code's, but it has no commands and no event that proves that a person typed."""

import json
import re

from gatewright.workflow.adapters.event import AdaptedEvent
from gatewright.workflow.dispatch import respond
from gatewright.workflow.events import Json, Reply

_NO_RELAY = "Gatewright: only the person can send that to this conversation. Ask them to type it, and end your turn."


def answer(data: Json, prefix: str) -> str:
    event, command = AdaptedEvent(data, prefix), f"${prefix}feature"
    name = event.name
    typed = re.fullmatch(rf"{re.escape(command)}(\s.*)?", event.text("prompt"), re.DOTALL)
    if name == "UserPromptSubmit" and event.text("agent_id"):
        return ""  # a subagent's prompt, which the model wrote
    if name == "UserPromptSubmit" and typed:
        event.take_as_typed("codex", typed[1] or "", event.text("turn_id"))
    elif event.tool == "apply_patch":
        event.cwd = event.text("workspace_cwd") or event.cwd
        event.take_as_patch(event.input.get("command"))
    if name == "PreToolUse" and _is_relay(event, command):
        reply = Reply()
        reply.refusal = _NO_RELAY
    else:
        reply = respond(event)
    return re.sub(rf"`/{re.escape(prefix)}feature(?=[ `])", lambda _: f"`{command}", reply.to_json(name))


def _is_relay(event: AdaptedEvent, command: str) -> bool:
    """What the model sends to its own thread arrives exactly as a typed prompt does, so it must not be sent."""
    if event.tool in ("Bash", "Edit", "spawn_agent"):
        return False
    if event.input.get("target") == event.session and event.is_running("features"):
        return True
    return bool(re.search(rf'"{re.escape(command)}(?![\w-])', json.dumps(event.input)))
