"""The keys that OpenCode accepts in an agent."""

from typing import Any

from gatewright.hosts.fields import BOOLEAN, COUNT, MAPPING, NUMBER, TEXT, Field, invalid_field, is_mapping_of, matching
from gatewright.hosts.opencode.denials import lost_denials
from gatewright.hosts.reading import Reading, dropped
from gatewright.hosts.refusals import line_of
from gatewright.text.yaml_values import Parsed, as_text

_TOOLS_WITHOUT_PATTERNS = ("todowrite", "question", "webfetch", "websearch", "doom_loop")


def _is_action(value: Any) -> bool:
    return value in ("allow", "ask", "deny")


def _is_rule(tool: str, rule: Any) -> bool:
    """Whether a tool's rule is an action or, for a tool that takes patterns, a mapping of patterns to actions."""
    if _is_action(rule):
        return True
    return tool not in _TOOLS_WITHOUT_PATTERNS and is_mapping_of(rule, _is_action)


def _is_permission(value: Any) -> bool:
    if isinstance(value, dict):
        return all(_is_rule(tool, rule) for tool, rule in value.items())
    return _is_action(value)


_SCHEMA = {
    "description": TEXT,
    "model": TEXT,
    "variant": TEXT,
    "temperature": NUMBER,
    "top_p": NUMBER,
    "disable": BOOLEAN,
    "hidden": BOOLEAN,
    "steps": COUNT,
    "maxSteps": COUNT,
    "tools": Field(lambda value: is_mapping_of(value, BOOLEAN.accepts), "a mapping such as {write: false}"),
    "mode": matching("subagent|primary|all", "subagent, primary or all"),
    "color": matching(
        "#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info",
        'a quoted "#RRGGBB", or primary, secondary, accent, success, warning, error or info',
    ),
    "options": MAPPING,
    "permission": Field(_is_permission, "allow, ask or deny, or a mapping of tools to those"),
}


def check_agent(parsed: Parsed, name_from_path: str) -> Reading:
    """Unknown keys are accepted, but a known key with an invalid value makes the whole configuration invalid."""
    fields = parsed.value if isinstance(parsed.value, dict) else {}
    refusal = invalid_field(fields, _SCHEMA, parsed, effect=", and OpenCode then refuses to start")
    if refusal:
        return refusal
    if fields.get("disable"):
        return dropped("`disable` is true", "Remove the key to use the agent.", line_of(parsed, "disable"))
    losses = [(line_of(parsed, *fault.path), fault) for fault in lost_denials(fields)]
    return Reading(
        loaded=True,
        name=as_text(fields.get("name", name_from_path)),
        description=fields.get("description", ""),
        losses=tuple(losses),
    )
