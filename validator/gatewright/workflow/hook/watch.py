"""Checks what /approach, /plan and /blueprint produce. They have no stops, so this denies nothing.

It sees every tool call of such a conversation, so `check` is imported only when there is something to check.
"""

import json
import os
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.workflow.events import AFTER_TOOL, END_OF_TURN, Event, Reply
from gatewright.workflow.model import Model, field
from gatewright.workflow.state.files import make_state_dir
from gatewright.workflow.state.models import TaskReference
from gatewright.workflow_registry import WATCHED

FORMAT_VERSION = 1

# A workflow may ask questions before it writes, or say that the request is too small and never write.
_TURNS_WATCHED = 4


class _Watch(Model):
    version: int
    workflow: str
    turns_left: int = field(key="turns")
    task: TaskReference | None = None
    """The one that /blueprint was given."""
    has_kept_plan: bool = False
    """After that, it only looks out for a revision."""


def handle(event: Event, reply: Reply, task: TaskReference | None, *, is_held: bool) -> None:
    """`task` is the one that this event gives to /blueprint, if any."""
    invoked = event.without_prefix(event.invoked_command)
    if is_held:  # a run with stops checks its own documents
        _end(event)
    elif invoked in WATCHED:
        if event.typed_command and invoked == "plan":
            from gatewright.workflow.plans.kept import close_revisions

            close_revisions(event.repository, event.session)
        _save(event, _Watch(version=FORMAT_VERSION, workflow=invoked, turns_left=_TURNS_WATCHED, task=task))
    elif event.typed_command:  # the person has gone on to something else
        _end(event)
    elif event.name == AFTER_TOOL:
        for path in dict.fromkeys(write.path for write in event.writes):
            if path.endswith(".md") and os.path.isfile(path):
                _check_written_file(event, path, reply)
    elif event.name == END_OF_TURN:
        _end_turn(event, reply)


def _check_written_file(event: Event, path: str, reply: Reply) -> None:
    from gatewright.workflow import checking

    plans_folder = checking.profile_root(event.repository) / checking.load_profile(event.repository).plans
    kind, errors = checking.check_file(path)
    watch = _load(event)
    # "plan" is the kind of any Markdown that is of no other, which may be a README.
    if (kind == "plan" or watch.has_kept_plan) and os.path.dirname(path) != os.path.realpath(plans_folder):
        return
    if kind == "blueprint" and watch.task:
        from gatewright.workflow.plans.blueprints import note_blueprint

        note_blueprint(event.repository, path, watch.task)
    watch.turns_left = 1
    _save(event, watch)
    if errors:
        reply.refusal = checking.request_to_mend(errors)


def _end_turn(event: Event, reply: Reply) -> None:
    watch = _load(event)
    watch.turns_left -= 1
    if watch.workflow == "plan" and "#" in event.last_message:
        _check_plan_in_chat(event, watch, reply)
    if watch.turns_left > 0:
        _save(event, watch)
    else:
        _end(event)


def _check_plan_in_chat(event: Event, watch: _Watch, reply: Reply) -> None:
    from gatewright.workflow import checking
    from gatewright.workflow.plans.keeping import keep
    from gatewright.workflow.plans.task_lists import plan_from

    kind, errors = checking.check_reply(event.repository, event.last_message)
    if watch.has_kept_plan and (kind != "tasks" or len(plan_from(event.last_message).tasks) < 2):
        return  # a reply that quotes one task is no revision
    if errors and not event.was_sent_back:
        reply.refusal = checking.request_to_mend([*errors, "Then give the whole plan again."])
        watch.turns_left = 1  # so that the mended plan is kept
    elif errors:
        watch.turns_left = 0
    elif kind == "tasks":
        message = keep(event.repository, event.last_message, event.session, is_reply=True)
        reply.for_person.append(f"Gatewright: {message}")
        watch.has_kept_plan = True
        watch.turns_left = _TURNS_WATCHED


def _path(event: Event) -> str:
    return event.repository.session_marker(event.session, "watch")


def _load(event: Event) -> _Watch:
    try:
        with open(_path(event), "rb") as file:
            return _Watch.from_json(json.load(file))
    except (OSError, ValueError):  # a second installation's hook has just ended it
        return _Watch(version=FORMAT_VERSION, workflow="", turns_left=0)


def _save(event: Event, watch: _Watch) -> None:
    make_state_dir(event.repository)
    write_atomically(_path(event), json.dumps(watch.to_json()).encode())


def _end(event: Event) -> None:
    """With nothing else stored, the state's folder goes too, because these workflows must leave no trace."""
    state_dir = event.repository.state_dir
    with suppress(OSError):
        os.unlink(_path(event))
        if set(os.listdir(state_dir)) <= {"sessions", ".gitignore"}:
            os.rmdir(os.path.join(state_dir, "sessions"))
            for name in os.listdir(state_dir):
                os.unlink(os.path.join(state_dir, name))
            os.rmdir(state_dir)
