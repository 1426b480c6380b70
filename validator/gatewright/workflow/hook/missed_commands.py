"""The host runs a typed command even when the hook for it has timed out, and tells nobody. This notices."""

import os
from contextlib import suppress

from gatewright.errors import UsageError
from gatewright.workflow.commands import verbs
from gatewright.workflow.commands.declared import workflow_of
from gatewright.workflow.events import BEFORE_TOOL, END_OF_TURN, Event, Reply
from gatewright.workflow.hook.deduplication import was_seen_as_typed
from gatewright.workflow.state import store
from gatewright.workflow.state.files import make_state_dir


def expect(event: Event) -> None:
    """Leave a marker for a prompt that is one of our commands. The event for a typed command comes apart from it."""
    command, _, arguments = event.prompt.partition(" ")
    changes_nothing = not arguments.strip() or verbs.only_reads(arguments.strip())
    if not command.startswith("/") or changes_nothing or not event.prompt_id or was_seen_as_typed(event):
        return
    try:
        workflow = workflow_of(event, command[1:], store.read(event.repository))
    except UsageError:  # the command itself is refused, with the reason
        return
    if workflow:
        make_state_dir(event.repository)
        with open(_marker(event), "wb") as file:
            file.write(" ".join(event.prompt.split())[:60].encode("utf-8", "replace"))


def mark_answered(event: Event) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_marker(event))


def report(event: Event, reply: Reply) -> None:
    """If the marker is still there when the agent acts, the command was never answered."""
    if event.name not in (BEFORE_TOOL, END_OF_TURN):
        return
    try:
        with open(_marker(event), "rb") as file:
            command = file.read().decode()
    except FileNotFoundError:
        return
    message = f"Gatewright did not get to act on `{command}`, so it started and approved nothing."
    reply.tell_both(f"{message} If you typed it, its hook timed out: type it again.")
    if event.name == BEFORE_TOOL:
        reply.refusal = f"{message} Tell the person, and end your turn."
    mark_answered(event)


def _marker(event: Event) -> str:
    return event.repository.session_marker(event.session, "typed")
