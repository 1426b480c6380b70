"""A run's answer to each of the host's events, and the trail that they leave."""

import re

from gatewright.workflow.artifacts import records
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.integrity import own_arguments
from gatewright.workflow.orchestrate import guard, notes
from gatewright.workflow.orchestrate.model import delegations, orchestration_store, record, run_of, start_run
from gatewright.workflow.shell_writes import commands_in
from gatewright.workflow.store import Json

_REPLY_KEPT = 4_000
_GO_ON = r"(?i)\W*(?:continue|done|go on|carry on|resume|proceed)\W*$"
_RECORDED_TOOLS = ("Agent", "SendMessage", "Skill")


def handle(event: Event, reply: Reply) -> None:
    if event.typed == "orchestrate":
        from gatewright.workflow.orchestrate.typed import handle_typed

        handle_typed(event, reply)
        return
    store = orchestration_store(event.place)
    state = store.read()
    is_planner = guard.role_of(event, event.text("agent_type")) == "planner"
    if is_planner and event.name in ("UserPromptSubmit", "PreToolUse") and not run_of(state, event.session):
        with store.changing() as state:
            if not run_of(state, event.session):
                run = start_run(
                    state, event.text("prompt") or "The planner's goal", event.session, leads=not event.text("agent_id")
                )
                reply.for_agent.append(notes.briefing(run, state, event.prefix))
    if not (held := run_of(state, event.session)):
        if event.text("source") == "clear" and any(run["status"] == "running" for run in state["runs"].values()):
            reply.for_person.append(
                f"Gatewright: the orchestration is paused. `/{event.prefix}orchestrate continue` carries on."
            )
    elif event.name == "UserPromptSubmit":
        if re.match(_GO_ON, event.text("prompt")):
            reply.for_agent.append(notes.briefing(held, state, event.prefix))
    elif event.name == "PreToolUse" and not _is_recorded(event):
        reply.refusal = _held(guard.objection(event, held, state))
    elif _is_recorded(event) or event.name in ("SessionStart", "SubagentStop", "Stop"):
        with store.changing() as state:
            if current := run_of(state, event.session):
                _record_event(event, current, state, reply)


def _held(reason: str) -> str:
    return reason and f"Held by Gatewright. {reason}"


def _promotions(event: Event) -> list[list[str]]:
    calls = map(own_arguments, commands_in(event.command))
    return [words for words in calls if words[:2] in (["artifact", "install"], ["artifact", "rollback"])]


def _is_recorded(event: Event) -> bool:
    return event.tool in _RECORDED_TOOLS or bool(_promotions(event))


def _record_event(event: Event, run: Json, state: Json, reply: Reply) -> None:
    call, response = event.text("tool_use_id"), event.data.get("tool_response")
    response = response if isinstance(response, dict) else {}
    # With the pack installed twice, each event arrives twice.
    if call and any(entry.get("call") == call and entry.get("hook") == event.name for entry in run["trail"]):
        return
    if event.name == "PreToolUse":
        _before_tool(event, run, state, reply)
    elif event.name == "PostToolUseFailure" and event.tool == "Agent":
        record(run, "failed", call=call, hook=event.name, state="failed", reply=event.text("error")[:_REPLY_KEPT])
    elif event.name == "PostToolUse" and event.tool in ("Agent", "Skill"):
        if event.tool == "Agent":
            record(run, "launched", call=call, hook=event.name, agent=str(response.get("agentId", "")))
        records.note_started(state, str(event.input.get("subagent_type") or event.input.get("skill")))
    elif event.name == "SubagentStop" and event.text("agent_type"):
        _finished(event, run, state, reply)
    elif event.name in ("SessionStart", "Stop"):
        _between_turns(event, run, state, reply)
    elif _promotions(event):
        records.withdraw_permits(state)


def _before_tool(event: Event, run: Json, state: Json, reply: Reply) -> None:
    promotions = _promotions(event)
    if promotions and guard.caller(event, run) != "builder":
        reply.refusal = _held("Only the builder or the person installs or rolls back an artifact.")
    elif reason := guard.objection(event, run, state):
        reply.refusal = _held(reason)
    elif promotions:
        records.permit(state, [word for words in promotions for word in words[2:]])
    elif event.tool == "SendMessage":
        # Recorded now: a quick agent can finish again before the host reports that the message was sent.
        message = str(event.input.get("message"))[:_REPLY_KEPT]
        record(run, "resumed", agent=str(event.input.get("to")), state="running", message=message)
    elif event.tool == "Agent":
        agent = str(event.input.get("subagent_type") or "general-purpose")
        record(
            run,
            "delegated",
            call=event.text("tool_use_id"),
            hook=event.name,
            role=guard.role_of(event, agent) or agent,
            by=event.text("agent_id"),
            summary=str(event.input.get("description", "")),
            fields=guard.metadata(str(event.input.get("prompt", ""))),
            fingerprint=guard.fingerprint(event),
        )


def _finished(event: Event, run: Json, state: Json, reply: Reply) -> None:
    text, agent, role = (
        event.text("last_assistant_message"),
        event.text("agent_id"),
        guard.role_of(event, event.text("agent_type")),
    )
    is_asking = bool(re.search(r"(?im)^\W*(?:status\W+)?clarification_needed\b", text))
    record(run, "finished", agent=agent, state="waiting" if is_asking else "done", reply=text[:_REPLY_KEPT])
    for verdict in () if is_asking else records.verdicts_in(text, role):
        if problem := records.record_verdict(state, verdict, agent):
            reply.for_person.append(f"Gatewright: {problem}")
        else:
            record(run, "verdict", **verdict)
    if role == "planner" and not run["leads"] and not is_asking:
        run["status"] = "finished"


def _between_turns(event: Event, run: Json, state: Json, reply: Reply) -> None:
    """A delegation that the host no longer runs, and that never reported, was declined or cut short."""
    alive = {task.get("id") for task in event.data.get("background_tasks") or ()}
    if event.text("source") != "compact":
        for each in delegations(run):
            if each["state"] == "running" and each["agent"] not in alive:
                record(run, "interrupted", call=each["call"], state="interrupted")
    if event.name == "SessionStart":
        reply.for_agent.append(notes.briefing(run, state, event.prefix))
    else:
        pending = [(key, each) for key, each in state["artifacts"].items() if records.pending_request(each)]
        reply.for_person += (f"Gatewright: {records.standing(key, each, event.prefix)}" for key, each in pending)
