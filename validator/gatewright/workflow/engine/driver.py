"""Answers each event of a conversation that a run with stops holds, except a typed command.

Every tool call comes through here, so what only other events need is imported when such an event arrives.
"""

from gatewright.workflow.engine import guard, messages
from gatewright.workflow.events import (
    BEFORE_TOOL,
    END_OF_TURN,
    PROMPT,
    SESSION_START,
    SUBAGENT_END,
    SUBAGENT_START,
    Event,
    Reply,
)
from gatewright.workflow.state.event_files import current_marks, note_call_start, renew_marks
from gatewright.workflow.state.runs import Run


def handle(event: Event, run: Run, reply: Reply) -> None:
    follow_conversation(event, run)
    if event.name in (SUBAGENT_START, SUBAGENT_END) or (event.name == BEFORE_TOOL and event.tool == "Agent"):
        from gatewright.workflow.evidence.kinds import review

        review.witness(event, run, reply)
    if event.name == SUBAGENT_END and run.data.task:
        from gatewright.workflow.engine.record_file import refresh_for_board

        refresh_for_board(run)

    if run.data.late_change and _may_follow_a_review(event):
        from gatewright.workflow.engine.approval import pass_after_review

        pass_after_review(run, reply)
        if not run.is_running:
            return

    if event.name == BEFORE_TOOL and event.tool == "AskUserQuestion" and run.data.approved_until:
        from gatewright.workflow.engine import until

        until.end(run, "the agent has a question", reply)

    if event.name == BEFORE_TOOL:
        _before_tool(event, run, reply)
    elif event.is_after_tool:
        from gatewright.workflow.engine import effects

        effects.after_tool(event, run, reply)
    else:
        from gatewright.workflow.engine import turns

        turns.handle(event, run, reply)
        if event.is_persons_prompt:
            renew_marks(run.repository)  # so that the turn's first call need not wait for git


def follow_conversation(event: Event, run: Run) -> None:
    """Move the run if its conversation has gone to another working tree, or its own tree has gone."""
    if run.repository.worktree != run.data.worktree or _has_conversation_moved(event, run):
        from gatewright.workflow.engine import worktrees

        worktrees.follow(event, run)


def _may_follow_a_review(event: Event) -> bool:
    """A subagent's own end reaches neither the agent nor the person, so these are the first events that do."""
    if event.agent_id:
        return False
    is_subagents_report = event.name == PROMPT and not event.is_persons_prompt
    return event.is_after_tool or is_subagents_report or event.name == END_OF_TURN


def _before_tool(event: Event, run: Run, reply: Reply) -> None:
    reason = guard.denial_reason(event, run)
    if reason:
        reply.refusal = reason
        reply.for_agent.append(f"{messages.reminder(run)} Scratch files outside the project are free.")
        return
    reply.question = guard.question(event, run)
    marks = current_marks(run.repository, run.data.history.last_mark())
    note_call_start(run.repository, event.call_id, marks)


def _has_conversation_moved(event: Event, run: Run) -> bool:
    if event.agent_id:
        return False  # a subagent may have a worktree of its own
    if event.name == SESSION_START and event.repository.is_same_repository(run.repository):
        return False  # a resumed conversation starts in the project's folder, and only then goes back to its worktree
    # Each conversation is compared with where it was itself, or two forks would pull the run to and fro.
    last_seen_in = run.data.session_worktrees.get(event.session, run.repository.top)
    return last_seen_in != event.repository.top
