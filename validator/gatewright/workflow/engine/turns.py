"""The two ends of a turn: what the person has done in between, and what they are told when the agent stops."""

from gatewright.workflow.actor import IN_A_TERMINAL
from gatewright.workflow.assent import sounds_like_assent
from gatewright.workflow.engine import approval, messages, new_commands, readiness, record_file, sending_back, until
from gatewright.workflow.engine.finished_elsewhere import end_runs_finished_elsewhere
from gatewright.workflow.events import END_OF_TURN, SESSION_START, Event, Reply
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot, save_snapshot
from gatewright.workflow.state.work import Work


def handle(event: Event, run: Run, reply: Reply) -> None:
    if event.name == SESSION_START:
        is_about_to_be_briefed = run.is_unattended and event.source == "startup"  # by the `resume` that comes first
        if not is_about_to_be_briefed:
            reply.for_agent.append(readiness.briefing(run))
    elif event.is_persons_prompt:
        _begin_turn(event, run, reply)
    elif event.name == END_OF_TURN:
        approval.pass_on_evidence_and_tell(run, reply)
        if run.is_running:
            _end_turn(event, run, reply)
            record_file.refresh_for_board(run)


def note_persons_edits(work: Work) -> None:
    """Whatever has changed since the last turn is the person's doing, and is not held against the agent."""
    run = work.run
    if work.status.operation:
        return
    if run.data.work_paths and not work.paths and not run.announcements:
        message = f"the work of {run.slug} is no longer in this tree. If it is stashed, bring it back to go on."
        run.announcements.append(message)
    snapshot = save_snapshot(work.whole_tree)
    if snapshot != run.data.turn_snapshot:
        # The agent may no longer undo its own edit of a file once the person has edited that file too.
        last_turn = load_snapshot(run.repository, run.data.turn_snapshot)
        edited = work.whole_tree.changed_since(last_turn, run.data.undoable_edits)
        with run.transaction():
            run.data.turn_snapshot = snapshot
            run.data.undoable_edits = [name for name in run.data.undoable_edits if name not in edited]
    _remember_work_paths(work)


def _begin_turn(event: Event, run: Run, reply: Reply) -> None:
    for sentence in end_runs_finished_elsewhere(run.opened_in, event.session):
        reply.tell_both(f"Gatewright: {sentence}")
        run.state = store.read(run.opened_in)
    if not run.is_running:
        return
    is_typed_verb = event.prompt.startswith(run.command)  # which is answered with a briefing of its own
    if not is_typed_verb:
        approval.withdraw_waiting_approval(run)  # the person may have changed their mind
        if _may_have_moved_unheard(run):
            reply.for_agent.append(readiness.briefing(run))
        else:
            reply.for_agent.append(messages.reminder(run))
    note_persons_edits(Work(run))
    sending_back.begin_turn(event, run, reply)
    if sounds_like_assent(event.prompt) and not run.needs_no_person:
        advice = f"To approve, type `{run.command} approve`."
        reply.tell_both(f"Gatewright: {messages.position(run)}, and a reply does not approve it. {advice}")


def _may_have_moved_unheard(run: Run) -> bool:
    """The agent hears nothing of a verb that is given in a terminal."""
    last = run.data.log[-1]
    return run.is_approved_ahead or (last.on_word_of or last.by).endswith(IN_A_TERMINAL)


def _end_turn(event: Event, run: Run, reply: Reply) -> None:
    if not all(task.is_shell for task in event.background_tasks):
        return  # the agent is only waiting for a subagent
    if run.is_approved_ahead:
        until.end_turn(event, run, reply)
        work = Work(run)
    else:
        work = Work(run)
        sending_back.end_turn(event, work, reply)
    if reply.refusal:
        return
    reply.for_person += readiness.end_of_turn_report(work)
    if work.status.operation:
        return
    if not run.data.taken_up:  # a stranger's commands are never covered by the first approval
        _show_unseen_commands(work, reply)
    _remember_work_paths(work)
    if run.data.undoable_edits:  # so that the next turn can tell whether the person has edited those files too
        snapshot = save_snapshot(work.whole_tree)
        with run.transaction():
            run.data.turn_snapshot = snapshot


def _show_unseen_commands(work: Work, reply: Reply) -> None:
    """Shown with the stop, they do not cost the person a refused approval."""
    if not new_commands.may_have_unseen_commands(work.run) or readiness.missing(work):
        return
    shown = new_commands.show_once(work.run)
    if shown:
        reply.for_person += [*shown, "Approving lets them run with your rights, and with no prompt."]


def _remember_work_paths(work: Work) -> None:
    run = work.run
    paths = work.paths if run.has_reached_the_code else []
    if paths != run.data.work_paths:
        with run.transaction():
            run.data.work_paths = paths
