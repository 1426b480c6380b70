"""Turns the host's events into entries of the trail."""

import re

from gatewright.errors import DamagedError
from gatewright.workflow.artifacts import provenance, verdicts
from gatewright.workflow.events import (
    AFTER_FAILED_TOOL,
    AFTER_TOOL,
    BEFORE_TOOL,
    END_OF_TURN,
    SESSION_START,
    SUBAGENT_END,
    Event,
    Reply,
)
from gatewright.workflow.orchestrate import guard, messages
from gatewright.workflow.orchestrate.trail import add_entry, delegations
from gatewright.workflow.shell.calls import Call
from gatewright.workflow.state.models import TrailEntry
from gatewright.workflow.state.runs import Orchestration

_REPLY_KEPT = 4_000
_ASKS_FOR_CLARIFICATION = r"(?im)^\W*(?:status\W+)?clarification_needed\b"


def belongs_in_trail(event: Event) -> bool:
    if event.name in (SESSION_START, SUBAGENT_END, END_OF_TURN):
        return True
    return event.tool in ("Agent", "SendMessage", "Skill") or bool(_install_calls(event))


def record_event(event: Event, run: Orchestration, reply: Reply) -> None:
    """Within a transaction."""
    if _is_recorded_already(event, run):
        return
    if event.name == BEFORE_TOOL:
        _before_tool(event, run, reply)
    elif event.name == AFTER_FAILED_TOOL and event.tool == "Agent":
        entry = _add_call_entry(event, run, "failed")
        entry.state = "failed"
        entry.reply = event.tool_error[:_REPLY_KEPT]
    elif event.name == AFTER_TOOL and event.tool in ("Agent", "Skill"):
        if event.tool == "Agent":
            _add_call_entry(event, run, "launched").agent = event.launched_agent_id
        verdicts.note_started(run.state, event.subagent_type or event.skill)
    elif event.name == SUBAGENT_END and event.agent_type:
        _subagent_ended(event, run, reply)
    elif event.name in (SESSION_START, END_OF_TURN):
        _between_turns(event, run, reply)
    elif _install_calls(event):
        verdicts.withdraw_permits(run.state)


def tell_of_unclear_verdict(run: Orchestration, reply: Reply) -> None:
    """For when a judge's reply reaches the planner, which cannot be told anything at the judge's own end."""
    for entry in reversed(run.data.trail):
        if entry.event in ("delegated", "resumed"):
            return
        if entry.event == "verdict" and entry.message:
            problem = _not_a_pass(entry.by or "", entry.artifact or "", entry.message)
            advice = "Have any condition met, and ask for a reply that ends with the verdict's line alone."
            reply.for_agent.append(f"Gatewright: {problem} {advice}")


def _not_a_pass(by: str, artifact_id: str, words: str) -> str:
    return f"the {by} verdict on {artifact_id} is no plain pass, so it does not count: \u201c{words}\u201d."


def _is_recorded_already(event: Event, run: Orchestration) -> bool:
    """With the pack installed twice, each event arrives twice."""
    if not event.tool_use_id:
        return False
    return any(entry.call == event.tool_use_id and entry.hook_event == event.name for entry in run.data.trail)


def _add_call_entry(event: Event, run: Orchestration, what: str) -> TrailEntry:
    entry = add_entry(run, what)
    entry.call = event.tool_use_id
    entry.hook_event = event.name
    return entry


def _install_calls(event: Event) -> list[Call]:
    """The shell's calls that install an artifact or roll one back."""
    commands = (["artifact", "install"], ["artifact", "rollback"])
    return [call for call in event.calls if call.program == "gatewright" and call.operands[:2] in commands]


def _before_tool(event: Event, run: Orchestration, reply: Reply) -> None:
    install_calls = _install_calls(event)
    if install_calls and guard.callers_role(event, run) != "builder":
        reply.refusal = "Denied by Gatewright: only the builder or the person installs or rolls back an artifact."
        return
    reason = guard.denial_reason(event, run)
    if reason:
        reply.refusal = reason
        return
    for call in install_calls:
        verdicts.grant_permits(run.state, call.operands[2:])
    if event.tool == "SendMessage":
        # This is recorded now, because a quick agent can finish again before the host reports the message as sent.
        entry = add_entry(run, "resumed")
        entry.agent = event.recipient
        entry.state = "running"
        entry.message = str(event.tool_input.get("message"))[:_REPLY_KEPT]
    elif event.tool == "Agent":
        agent_type = event.subagent_type or "general-purpose"
        entry = _add_call_entry(event, run, "delegated")
        entry.role = guard.role_of(event, agent_type) or agent_type
        entry.by = event.agent_id
        entry.summary = str(event.tool_input.get("description", ""))
        entry.fields = guard.delegation_fields(event.subagent_prompt)
        entry.fingerprint = guard.delegation_fingerprint(event)


def _subagent_ended(event: Event, run: Orchestration, reply: Reply) -> None:
    entry = add_entry(run, "finished")
    entry.agent = event.agent_id
    entry.reply = event.last_message[:_REPLY_KEPT]
    if re.search(_ASKS_FOR_CLARIFICATION, event.last_message):
        entry.state = "waiting"
        return
    entry.state = "done"

    role = guard.role_of(event, event.agent_type)
    for verdict in verdicts.verdicts_in(event.last_message, role):
        if verdict.words:
            reply.for_person.append(f"Gatewright: {_not_a_pass(verdict.by, verdict.artifact_id, verdict.words)}")
        problem = verdicts.store_verdict(run.state, verdict, event.agent_id)
        if problem:
            reply.for_person.append(f"Gatewright: {problem}")
            continue
        _update_provenance(run, verdict.artifact_id, reply)
        verdict_entry = add_entry(run, "verdict")
        verdict_entry.by = verdict.by
        verdict_entry.artifact = verdict.artifact_id
        verdict_entry.result = verdict.result
        verdict_entry.message = verdict.words or None
    if role == "planner" and not run.data.main_agent_is_planner:
        run.data.status = "finished"
        run.data.sessions = []


def _update_provenance(run: Orchestration, artifact_id: str, reply: Reply) -> None:
    try:
        provenance.update_verdicts(artifact_id, run.state.artifacts[artifact_id])
    except (DamagedError, OSError) as error:
        reply.for_person.append(f"Gatewright: the verdict on {artifact_id} is recorded in this clone only. {error}")


def _between_turns(event: Event, run: Orchestration, reply: Reply) -> None:
    if event.source != "compact":
        _note_interruptions(event, run)
    if event.name == SESSION_START:
        reply.for_agent.append(messages.briefing(run))
        return
    reply.for_person += messages.end_of_turn_report(run)


def _note_interruptions(event: Event, run: Orchestration) -> None:
    """A delegation that the host no longer runs, and that never reported, was declined or cut short."""
    still_running = {task.id for task in event.background_tasks if task.id}
    for delegation in delegations(run):
        if delegation.state == "running" and delegation.agent not in still_running:
            entry = add_entry(run, "interrupted")
            entry.call = delegation.call
            entry.state = "interrupted"
