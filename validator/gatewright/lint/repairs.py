"""Finds the repairs that need --unsafe-fixes: those that would grant something, or make a file load worse."""

from collections.abc import Sequence
from dataclasses import replace

from gatewright.hosts.claude import known
from gatewright.hosts.claude.loader import Loaded
from gatewright.hosts.claude.tools import granted_tools, is_known, tool_list, tool_name
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.text.source import Edit, Source

_KEYS_THAT_RUN_OR_PERMIT = ("hooks", "mcpServers", "permissionMode")


def without_unsafe_repair(finding: Finding, unit: Unit) -> Finding:
    """The finding as it is if its repair is safe. Otherwise without the edits, and with help that says why."""
    if not finding.edits or finding.path != unit.source.path:
        return finding
    harm = harm_of(finding.edits, unit)
    if not harm:
        return finding
    return replace(finding, edits=(), help=f"{finding.help} That {harm}, so only --unsafe-fixes does it.")


def harm_of(edits: Sequence[Edit], unit: Unit) -> str:
    """What harm these edits would do, in words that complete "That ...". Empty if they are safe.

    The file is loaded as Claude Code would load it, before and after the edits, and the two are compared.
    """
    if unit.kind not in PROMPTS or not unit.place.is_markdown:
        return ""
    before = unit.claude
    if before.bounds and all(edit.start >= before.body_start for edit in edits):
        return ""  # only the header grants anything
    edited = Source(unit.source.path, unit.source.edited(edits))
    after = Loaded(edited, before.kind, before.placement)

    # Nothing is in effect in an agent that the host drops, so even an unchanged key may come alive.
    was_dropped = bool(before.agent_fault)
    for key in _KEYS_THAT_RUN_OR_PERMIT:
        if after.fields.get(key) and (was_dropped or _has_new_value(before, after, key)):
            return f"would put `{key}` into effect"
    if _has_new_value(before, after, "model") and not known.is_model(str(after.fields["model"])):
        return "would send a model's name that Claude Code does not know"

    if before.kind == "agent":
        return _harm_to_agent(before, after)
    return _harm_to_skill(before, after)


def _has_new_value(before: Loaded, after: Loaded, key: str) -> bool:
    return key in after.fields and after.fields[key] != before.fields.get(key)


def _harm_to_skill(before: Loaded, after: Loaded) -> str:
    was_approved = set(tool_list(before.fields.get("allowed-tools")))
    approved = set(tool_list(after.fields.get("allowed-tools")))
    gained = sorted(tool for tool in approved - was_approved if is_known(tool_name(tool)))
    if gained:
        return f"would let `{gained[0]}` run without asking"
    if after.model_may_call and not before.model_may_call:
        return "would let the model start it"
    if _can_be_started(before) and not _can_be_started(after):
        return "would leave nobody able to start it"
    return ""


def _can_be_started(skill: Loaded) -> bool:
    return skill.model_may_call or skill.person_may_call


def _harm_to_agent(before: Loaded, after: Loaded) -> str:
    if before.agent_fault:
        return ""
    if after.agent_fault or after.name != before.name:
        return "would change the name that it is started by, or drop it"

    # None stands for every tool.
    was_granted = granted_tools(before.fields)
    granted = granted_tools(after.fields)
    if was_granted is not None:
        if granted is None or set(granted) - set(was_granted):
            return "would give the agent a tool that it lacks"
    elif granted is not None:
        if not granted:
            return "would leave it with no tools"
        listed = tool_list(after.fields.get("tools"))
        if not all(is_known(tool_name(tool)) for tool in listed):
            return "would take from the agent tools that it means to have"
    return ""
