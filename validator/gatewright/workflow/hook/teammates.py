"""Ties a named subagent to the call that started it.

With agent teams on, such an agent is a teammate. Its events give its name where its type belongs, and the host lists it
as running even while it is idle. The notes kept here put both right, before anything else reads the event.
"""

import os
import zlib
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.workflow.events import (
    AFTER_TOOL,
    BEFORE_TOOL,
    END_OF_TURN,
    SUBAGENT_END,
    SUBAGENT_START,
    BackgroundTask,
    Event,
)
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.event_files import events_dir

_UNKNOWN_TYPE = "teammate"
_DEFAULT_TYPE = "general-purpose"

# The kinds of note.
_TYPE_BY_NAME, _TYPE_BY_ID, _ID_BY_NAME, _AT_WORK = "asked", "type", "id", "busy"


class _Notes:
    """One file for each fact, because the hooks of the main agent and of its teammates run at the same time."""

    def __init__(self, repository: Repository, session: str) -> None:
        self._repository = repository
        self._folder = events_dir(repository)
        self._prefix = f"team-{_checksum(session)}"

    def write(self, kind: str, key: str, value: str) -> None:
        if os.path.isdir(self._repository.state_dir):  # a project that has run no workflow is left as it is
            write_atomically(self._path(kind, key), value.encode("utf-8", "replace"))

    def read(self, kind: str, key: str) -> str:
        return _read(self._path(kind, key))

    def remove(self, kind: str, key: str) -> None:
        with suppress(OSError):
            os.unlink(self._path(kind, key))

    def values(self, kind: str) -> list[str]:
        try:
            names = os.listdir(self._folder)
        except OSError:
            return []
        own_names = [name for name in names if name.startswith(f"{self._prefix}-{kind}-")]
        return [_read(os.path.join(self._folder, name)) for name in own_names]

    def _path(self, kind: str, key: str) -> str:
        return os.path.join(self._folder, f"{self._prefix}-{kind}-{_checksum(key)}")


def identify(event: Event, repository: Repository) -> None:
    """Note what the event tells of a named agent, and correct its `agent_type`, `recipient` and `background_tasks`."""
    notes = _Notes(repository, event.session)
    if event.is_from_teammate:
        _identify_sender(event, notes)
    if event.subagent_name:
        _note_call(event, notes)
    elif event.recipient:
        _identify_recipient(event, notes)
    elif event.name == END_OF_TURN:
        others = [task for task in event.background_tasks if not task.is_teammate]
        at_work = [BackgroundTask({"id": agent_id, "type": "teammate"}) for agent_id in notes.values(_AT_WORK)]
        event.background_tasks = others + at_work


def _identify_sender(event: Event, notes: _Notes) -> None:
    # A teammate's first events can arrive before the call that started it has returned its id.
    name = event.agent_type
    event.agent_type = notes.read(_TYPE_BY_ID, event.agent_id) or notes.read(_TYPE_BY_NAME, name) or _UNKNOWN_TYPE
    if event.name == SUBAGENT_START:
        notes.write(_AT_WORK, event.agent_id, event.agent_id)
    elif event.name == SUBAGENT_END:
        notes.remove(_AT_WORK, event.agent_id)


def _note_call(event: Event, notes: _Notes) -> None:
    agent_type = event.subagent_type or _DEFAULT_TYPE
    if event.name == BEFORE_TOOL:
        # The host gives a name that is taken a suffix, so the call says nothing of the agent that has it already.
        if not notes.read(_ID_BY_NAME, event.subagent_name):
            notes.write(_TYPE_BY_NAME, event.subagent_name, agent_type)
        return
    agent_id = event.launched_agent_id
    if event.name == AFTER_TOOL and agent_id:
        notes.write(_ID_BY_NAME, event.launched_teammate or event.subagent_name, agent_id)
        if event.launched_teammate:
            notes.write(_TYPE_BY_ID, agent_id, agent_type)
            notes.write(_AT_WORK, agent_id, agent_id)


def _identify_recipient(event: Event, notes: _Notes) -> None:
    event.recipient = notes.read(_ID_BY_NAME, event.recipient) or event.recipient
    if notes.read(_TYPE_BY_ID, event.recipient):  # the sender's turn can end before the teammate has woken
        notes.write(_AT_WORK, event.recipient, event.recipient)


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode("utf-8", "replace")
    except OSError:
        return ""
