"""Tells a conversation that its branch has a record, and when the work of a finished run is first changed.

Reading the branch takes a while, so between two readings only the times of the finished runs' files are watched.
"""

import json
import os
import time
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.workflow.events import END_OF_TURN, SESSION_START, Event, Reply
from gatewright.workflow.git.snapshot import last_touched
from gatewright.workflow.hook import BRANCH_SWITCHING_COMMANDS
from gatewright.workflow.hook.deduplication import is_first_to_see
from gatewright.workflow.model import Model
from gatewright.workflow.state.files import make_state_dir

MARKER = "records"
FORMAT_VERSION = 1

_SECONDS_TO_KEEP_A_MARKER = 30 * 24 * 3600


class _Watch(Model):
    version: int
    times: dict[str, int]
    """When each file was last touched, as the branch was read."""
    told: list[str]
    """What the conversation has heard, and is not told again for as long as it stays true."""


def has_anything_been_touched(event: Event) -> bool:
    if not event.is_after_tool and not event.is_persons_prompt:
        return False
    return any(last_touched(event.repository, name) != seen for name, seen in _load(event).times.items())


def look(event: Event, reply: Reply) -> None:
    """Read the branch, say what is new, and note what to watch."""
    from gatewright.workflow.engine.branch_report import report_on_branch  # slow to import, and seldom needed

    report = report_on_branch(event.repository, event.prefix)
    if not report.notices:
        with suppress(OSError):
            os.unlink(_path(event))
        return

    told = _load(event).told
    is_arrival = event.name == SESSION_START or may_have_switched_branch(event)
    new = [notice for notice in report.notices if notice.key not in told and (notice.is_late_change or is_arrival)]
    if new and (event.agent_id or event.name == END_OF_TURN):
        return  # the main agent would not hear it now
    if new and not is_first_to_see(event, event.repository):
        return
    for notice in new:
        reply.for_person.append(f"Gatewright: {notice.sentence}")
        if notice.is_late_change:
            reply.for_agent.append(f"Gatewright: {notice.sentence} Tell the person, since only they can type that.")

    times = {name: last_touched(event.repository, name) for name in report.files}
    _save(event, _Watch(version=FORMAT_VERSION, times=times, told=[notice.key for notice in report.notices]))


def may_have_switched_branch(event: Event) -> bool:
    if not event.is_after_tool:
        return False
    return any(command in event.shell_command for command in BRANCH_SWITCHING_COMMANDS)


def _path(event: Event) -> str:
    return event.repository.session_marker(event.session, MARKER)


def _load(event: Event) -> _Watch:
    try:
        with open(_path(event), "rb") as file:
            return _Watch.from_json(json.load(file))
    except (OSError, ValueError):
        return _Watch(version=FORMAT_VERSION, times={}, told=[])


def _save(event: Event, watch: _Watch) -> None:
    make_state_dir(event.repository)
    write_atomically(_path(event), json.dumps(watch.to_json()).encode())
    for entry in os.scandir(os.path.dirname(_path(event))):
        with suppress(OSError):
            if entry.name.endswith(f".{MARKER}") and entry.stat().st_mtime < time.time() - _SECONDS_TO_KEEP_A_MARKER:
                os.unlink(entry.path)
