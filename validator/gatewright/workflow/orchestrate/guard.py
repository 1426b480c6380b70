"""What each agent may not do during a run."""

import os
import re
import zlib

from gatewright.workflow.events import Event
from gatewright.workflow.orchestrate.code_detection import why_code
from gatewright.workflow.orchestrate.model import REPAIR_ROUNDS, ROLES, delegations, failed_rounds
from gatewright.workflow.shell_writes import writes
from gatewright.workflow.store import Json

FIELDS = ("delegated_role", "delegation_reason", "expected_outputs", "parent_goal", "reply_to_agent_id")

_LOADED_BY_HOST = re.compile(r"/\.claude/(?:agents|skills|commands|agent-files)(?:/|$)")


def role_of(event: Event, agent_type: str) -> str:
    """A specialist's role, or "" for any other agent."""
    role = event.ours(agent_type).removeprefix("gatewright-")
    return role if role in ROLES and event.ours(agent_type) != role else ""


def caller(event: Event, run: Json) -> str:
    if role := role_of(event, event.text("agent_type")):
        return role
    return "planner" if run["leads"] and (not event.text("agent_id") or event.text("agent_type") == "fork") else ""


def metadata(prompt: str) -> dict[str, str]:
    """The fields that have a value, as lines, bullets or JSON. A value may also be a list on the lines below."""
    found = {}
    for field in FIELDS:
        pattern = rf"""(?i)\b{field}["'`*]*[ \t]*[:=]\**[ \t]*(?:\n[ \t]*[-*] +|\n[ \t]+)?(.*)"""
        value = line[1] if (line := re.search(pattern, prompt)) else ""
        value = re.split(rf"""(?i)\W*\b(?:{"|".join(FIELDS)})["'`*]*[ \t]*[:=]""", value)[0].strip(" \"'`,}")
        if re.search(r"\w", value) and not re.fullmatch(r"<.*>", value):
            found[field] = value[:300]
    return found


def fingerprint(event: Event) -> str:
    text = " ".join(f"{event.input.get('subagent_type')} {event.input.get('prompt')}".split())
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def objection(event: Event, run: Json, state: Json) -> str:
    """Why this tool call must not run, or ""."""
    role = caller(event, run)
    if event.tool in ("Agent", "Skill") and (reason := _unready(event, state, role)):
        return reason
    if event.tool == "Agent" and role == "planner":
        return _bad_delegation(event, run)
    if event.tool == "SendMessage" and role == "planner":
        coders = {each["agent"] for each in delegations(run) if each["role"] == "coder"}
        return _over_the_cap(event, run) if event.input.get("to") in coders else ""
    changes = [(path, _written_text(event)) for path in event.edited]
    changes += [(write.path, write.text) for write in writes(event.command, event.cwd) if write.program != "mkdir"]
    for path, text in changes:
        shown = f"`{event.place.shown(path)}`"
        if _LOADED_BY_HOST.search(path.replace(os.sep, "/")) and (role or run["leads"]):
            return f"{shown} would be loaded unreviewed. Build an artifact, and have the builder install it."
        if role == "planner" and (sign := why_code(path, text)):
            what = f"{shown} is code by {sign}" if path else "this command changes files that it does not name"
            return f"The planner writes no code, and {what}. Delegate it to the coder."
    return ""


def _written_text(event: Event) -> str:
    edits = event.input.get("edits")
    parts = [event.input, *(edits if isinstance(edits, list) else ())]
    return "\n".join(
        str(part.get(key, "")) for part in parts if isinstance(part, dict) for key in ("content", "new_string")
    )


def _unready(event: Event, state: Json, role: str) -> str:
    name = event.input.get("subagent_type") or event.input.get("skill")
    waiting = any(
        each["name"] == name and each["status"] in ("installed", "failed") for each in state["artifacts"].values()
    )
    return (
        f"`{name}` has not passed its smoke test. Only the evaluator may start it."
        if waiting and role != "evaluator"
        else ""
    )


def _bad_delegation(event: Event, run: Json) -> str:
    fields = metadata(str(event.input.get("prompt", "")))
    if missing := [field for field in FIELDS if field not in fields]:
        return (
            f"This delegation lacks {', '.join(missing)}. Put each on a line of the prompt, as `field: value`, and "
            "send it again."
        )
    role = role_of(event, str(event.input.get("subagent_type", "")))
    if role and role not in fields["delegated_role"].lower():
        return f"delegated_role says {fields['delegated_role']}, but this goes to the {role}."
    for earlier in delegations(run):
        if earlier["fingerprint"] == fingerprint(event) and earlier["state"] not in ("failed", "interrupted"):
            return (
                f"This very delegation is {earlier['state']} already. If something has changed, say what. "
                f"{earlier['reply']}"
            )
    return _over_the_cap(event, run) if role == "coder" else ""


def _over_the_cap(event: Event, run: Json) -> str:
    if failed_rounds(run) < REPAIR_ROUNDS:
        return ""
    more = f"`/{event.prefix}orchestrate continue` allows {REPAIR_ROUNDS} more"
    return f"{REPAIR_ROUNDS} rounds have failed. Show the person the findings and ask how to go on; {more}."
