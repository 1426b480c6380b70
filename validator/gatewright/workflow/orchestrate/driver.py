"""Answers each event of a conversation that an orchestration holds, except a typed command."""

from gatewright.workflow.events import AFTER_TOOL, BEFORE_TOOL, PROMPT, Event, Reply
from gatewright.workflow.orchestrate import guard, messages, recording
from gatewright.workflow.state.event_files import note_call_start
from gatewright.workflow.state.runs import Orchestration


def handle(event: Event, run: Orchestration, reply: Reply) -> None:
    if event.is_persons_prompt:
        # Any prompt may mean "carry on". A typed command is answered with a briefing of its own.
        if not event.prompt.startswith(run.command):
            reply.for_agent.append(messages.briefing(run))
    elif recording.belongs_in_trail(event):
        with run.transaction():
            recording.record_event(event, run, reply)
    elif event.name == BEFORE_TOOL:
        reply.refusal = guard.denial_reason(event, run)
    elif event.is_after_tool:
        guard.report_planners_code(event, run, reply)
    if event.name == PROMPT or (event.name == AFTER_TOOL and event.tool == "Agent"):
        recording.tell_of_unclear_verdict(run, reply)
    if event.name == BEFORE_TOOL and not reply.refusal:
        note_call_start(run.repository, event.call_id)
