"""The verbs that take up, put down and end a run: `pause`, `resume`, `abort` and `finish`."""

from contextlib import suppress
from typing import Literal

from gatewright.errors import DamagedError, RefusedError
from gatewright.workflow.commands.verbs import Request
from gatewright.workflow.engine import approval, holds, record_file, turns, until, worktrees
from gatewright.workflow.engine.finished_elsewhere import is_merged
from gatewright.workflow.engine.starting import take_conversation
from gatewright.workflow.engine.taking_up import merged_message
from gatewright.workflow.orchestrate import messages as orchestration_messages
from gatewright.workflow.orchestrate.trail import add_entry
from gatewright.workflow.state.runs import AnyRun, Orchestration, Run
from gatewright.workflow.state.work import Work


def pause(request: Request) -> None:
    run = request.run
    session = request.actor.session
    work_paths = _work_paths_if_known(run)
    if isinstance(run, Run):
        approval.withdraw_waiting_approval(run)
        until.end(run, "the run is paused", request.reply)
    with run.transaction():
        if isinstance(run, Run) and work_paths is not None:
            run.data.work_paths = work_paths
        run.log("paused", request.actor.name)
        if session:
            run.data.sessions = [other for other in run.data.sessions if other != session]
        else:
            holds.release(run, "was paused in a terminal")
    request.reply.tell_both(
        f"Gatewright: {run.slug} is paused, so the agent is free to do other work. `{run.command} resume` carries on."
    )


def resume(request: Request) -> None:
    run = request.run
    was_finished = run.data.status == "finished"
    if isinstance(run, Orchestration):
        if was_finished:
            raise RefusedError(f"{run.slug} is finished.")
        _hold_again(request)
        with run.transaction():
            add_entry(run, "more rounds")
            run.data.main_agent_is_planner = True
        request.reply.for_agent.append(orchestration_messages.briefing(run))
        return

    if is_merged(run):
        raise RefusedError(merged_message(run.slug, run.command))
    approval.withdraw_waiting_approval(run)
    if request.actor.session not in run.data.sessions:
        until.end(run, "the run was put down in between", request.reply)
    _work_paths_if_known(run)  # this follows HEAD first, so that commits made during the pause are judged as such
    _hold_again(request)
    if was_finished:
        approval.reopen_last_stop(run)
    if run.opened_in.top != run.repository.top:
        worktrees.move_if_work_is_there(run, run.opened_in)
    turns.note_persons_edits(Work(run))
    approval.tell_what_comes_next(run, request.reply)


def abort(request: Request) -> None:
    run = request.run
    if isinstance(run, Run):
        until.end(run, "the run is aborted", request.reply)
    _end(request, "aborted")
    message = f"Gatewright: {run.slug} is aborted, so the agent is free to do other work."
    if isinstance(run, Run) and run.data.late_change:
        message = f"Gatewright: the late change to {run.slug} is given up. Its record stays."
    elif isinstance(run, Run):
        with suppress(RefusedError, DamagedError):  # nothing must stand between a person and an abort
            record_file.refresh(run)
        message += " Its documents stay."
    request.reply.tell_both(message)


def finish(request: Request) -> None:
    _end(request, "finished")
    request.reply.tell_both("Gatewright: the orchestration is finished. The agent is free to do other work.")


def _end(request: Request, status: Literal["finished", "aborted"]) -> None:
    run = request.run
    with run.transaction():
        run.data.status = status
        run.log(status, request.actor.name)
        holds.release(run, f"was {status}", except_telling=request.actor.session)


def _hold_again(request: Request) -> None:
    run = request.run
    session = request.actor.session
    with run.transaction():
        run.data.status = "running"
        if session not in run.data.sessions:
            run.log("resumed", request.actor.name)
        if not session and run.data.last_sessions:  # from a terminal, it goes back to its last conversation
            session = run.data.last_sessions[0]
        take_conversation(run, session, request.actor, request.reply)
    if not request.actor.session:
        outcome = "goes on in its last conversation" if session else "is running"
        request.say(f"{run.slug} {outcome}. To go on in another, type `{run.command} resume` there.")


def _work_paths_if_known(run: AnyRun) -> list[str] | None:
    """A git that fails must not stand between a person and a pause."""
    if not isinstance(run, Run):
        return None
    try:
        return Work(run).paths
    except (RefusedError, DamagedError):
        return None
