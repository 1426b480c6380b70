"""How Claude Code reads the JSON that a hook prints."""

from typing import Any

from gatewright.hosts.reading import HostFault
from gatewright.text.terminal import clipped

DECISIONS = ("approve", "block")
EVENTS_THAT_TAKE_ANY_OUTPUT = ("PreCompact",)
"""What their hooks print reaches the model as it is, even if it is JSON."""
_PERMISSION_DECISIONS = ("allow", "deny", "ask", "defer")
_NESTED_KEYS = ("additionalContext", "permissionDecision", "updatedInput")
# What people print for the model to read, under names that Claude Code does not have.
_INVENTED_KEYS = ("additional_context", "context", "feedback", "message")


def why_dropped(event: str, output: dict[str, Any]) -> HostFault | None:
    """Why this output of a hook, or the part of it that was meant to act, has no effect."""
    if output.get("decision", "block") not in DECISIONS:
        return unknown_decision(event, str(output["decision"]))
    specific = output.get("hookSpecificOutput")
    if isinstance(specific, dict):
        return _why_specific_part_is_dropped(event, specific)

    for key in _NESTED_KEYS:
        if key in output:
            return not_nested(event, key)
    if "decision" in output or "systemMessage" in output:
        return None
    if output.get("block") is True:
        return HostFault("there is no key `block`", 'Write `{"decision": "block", "reason": "..."}`.')
    for key in _INVENTED_KEYS:
        if output.get(key):
            return HostFault(f"there is no key `{key}`", not_nested(event, "additionalContext").remedy)
    return None


def _why_specific_part_is_dropped(event: str, specific: dict[str, Any]) -> HostFault | None:
    if specific.get("hookEventName") != event:
        return event_not_named(event)
    if specific.get("permissionDecision", "deny") not in _PERMISSION_DECISIONS:
        why = f"there is no `permissionDecision` called `{clipped(str(specific['permissionDecision']))}`"
        return HostFault(why, "Write `allow`, `deny` or `ask`.")
    if specific.get("decision") == "block":
        return HostFault("`decision` is read only at the top", "Move it, with `reason`, out of `hookSpecificOutput`.")
    return None


def not_nested(event: str, key: str) -> HostFault:
    remedy = f'Print `{{"hookSpecificOutput": {{"hookEventName": "{event}", "{key}": ...}}}}`.'
    return HostFault(f"`{key}` is read only inside `hookSpecificOutput`", remedy)


def event_not_named(event: str) -> HostFault:
    return HostFault("`hookSpecificOutput` does not name this event", f'Give it `"hookEventName": "{event}"`.')


def unknown_decision(event: str, decision: str) -> HostFault:
    remedy = "Write `block`, or leave `decision` out."
    if event == "PreToolUse":
        remedy = not_nested(event, "permissionDecision").remedy
    return HostFault(f"there is no `decision` called `{clipped(decision)}`", remedy)
