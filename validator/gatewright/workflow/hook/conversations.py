"""Finds which run holds a conversation, even one that was resumed elsewhere or forked, and tells it when none does."""

import os
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.repository import Repository, session_pointer, user_state_dir
from gatewright.workflow.state import store
from gatewright.workflow.state.models import State
from gatewright.workflow.state.runs import AnyRun, Run, all_runs

_UNFINISHED_RUNS_LISTED = 3
_SECONDS_TO_WAIT_FOR_TRANSCRIPT = 3
_UNDECIDED_FORK = "fork"
"""In a session's pointer, in place of a path: it is a fork, and what it is a fork of is not yet known."""


def holding_repository(event: Event) -> Repository:
    """The repository whose state holds this conversation, or else the one that the conversation is in."""
    if event.has_session_marker("held"):
        return event.repository
    pointed_to = _repository_pointed_to(event.session)
    if pointed_to and not pointed_to.is_same_repository(event.repository):
        return pointed_to
    return event.repository


def deliver_notice(event: Event, repository: Repository, state: State, reply: Reply) -> None:
    """Tell a conversation that it is no longer held."""
    if event.agent_id or state.holds(event.session):
        return
    if event.session in state.notices:
        with store.transaction(repository) as current:
            notice = current.notices.pop(event.session, "")
        if notice:
            reply.tell_both(f"Gatewright: {notice}")
        return
    was_held = os.path.exists(repository.session_marker(event.session, "held"))
    if was_held or os.path.isabs(_read_pointer(event.session)):
        store.remove_session_files(repository, event.session)
        reply.tell_both("Gatewright: this conversation's run is no longer stored, so no approval is being enforced.")


def mention_unfinished_runs(event: Event, reply: Reply) -> None:
    """To the person alone, because with no workflow running nothing is added to the agent's context."""
    unfinished = _unfinished_runs(event.repository)
    if unfinished:
        # This is slow to import, and most conversations start with no unfinished run.
        from gatewright.workflow.engine.finished_elsewhere import end_runs_finished_elsewhere

        reply.for_person += [f"Gatewright: {sentence}" for sentence in end_runs_finished_elsewhere(event.repository)]
        unfinished = _unfinished_runs(event.repository)
    for run in unfinished[-_UNFINISHED_RUNS_LISTED:]:
        where = f", at {run.current_stop}," if isinstance(run, Run) else ""
        reply.for_person.append(
            f"Gatewright: {run.slug} is unfinished{where} and is not part of this conversation. "
            f"`{run.command} resume {run.slug}` carries on, and `{run.command} abort {run.slug}` ends it."
        )


def signature(session: str) -> str:
    """A line for the agent's context. It is copied into any fork's transcript, and shows there whose fork that is."""
    return f"(Held conversation {session[:13]}.)"


def hold_fork(event: Event, reply: Reply, *, must_decide: bool) -> None:
    """Hold a fork of a held conversation too.

    Only its transcript says what it is a fork of, and the host writes that late. So the question is left open until
    the transcript is there, or until an event comes that `must_decide`.
    """
    if event.source == "fork" and any(_holding_runs(repository) for repository in _known_repositories(event)):
        try:
            write_atomically(session_pointer(event.session), _UNDECIDED_FORK.encode())
        except OSError:  # it cannot be left open
            must_decide = True
    elif _read_pointer(event.session) != _UNDECIDED_FORK:
        return
    from gatewright.workflow.transcript import forked_transcript  # only a fork pays for this import

    transcript = forked_transcript(event, _SECONDS_TO_WAIT_FOR_TRANSCRIPT if must_decide else 0)
    if transcript is None and not must_decide:
        return
    store.remove_session_files(event.repository, event.session)
    for run in _runs_holding_parent(event, transcript):
        with run.transaction():
            if event.session not in run.data.sessions:
                run.data.sessions.append(event.session)
        reply.tell_both(f"Gatewright: {run.slug} goes on in this fork too. For other work, type `{run.command} pause`.")
        reply.for_agent.append(signature(event.session))


def _runs_holding_parent(event: Event, transcript: bytes | None) -> list[AnyRun]:
    if transcript is None:
        # With nothing to go by, it is taken for a fork of what was last held in its tree.
        in_this_tree = [run for run in _holding_runs(event.repository) if run.repository.top == event.repository.top]
        return in_this_tree[-1:]
    found = []
    for repository in _known_repositories(event):
        for run in _holding_runs(repository):
            if any(_is_fork_of(session, transcript) for session in run.data.sessions):
                found.append(run)
    return found


def _is_fork_of(session: str, transcript: bytes) -> bool:
    hosts_own_note = f'"forkedFrom":{{"sessionId":"{session}"'
    return signature(session).encode() in transcript or hosts_own_note.encode() in transcript


def _unfinished_runs(repository: Repository) -> list[AnyRun]:
    return [run for run in all_runs(repository, store.read(repository)) if run.is_running]


def _holding_runs(repository: Repository) -> list[AnyRun]:
    return [run for run in all_runs(repository, store.read(repository)) if run.data.sessions]


def _known_repositories(event: Event) -> list[Repository]:
    """This conversation's repository, and each other in which the person has a conversation held."""
    by_state_dir = {event.repository.state_dir: event.repository}
    with suppress(OSError):
        for session in os.listdir(user_state_dir()):
            repository = _repository_pointed_to(session)
            if repository:
                by_state_dir.setdefault(repository.state_dir, repository)
    return list(by_state_dir.values())


def _repository_pointed_to(session: str) -> Repository | None:
    top = _read_pointer(session)
    if os.path.isabs(top) and os.path.isdir(top):
        return Repository(top)
    return None


def _read_pointer(session: str) -> str:
    try:
        with open(session_pointer(session), "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
