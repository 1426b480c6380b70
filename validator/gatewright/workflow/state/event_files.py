"""Short-lived files about single events, by which one call of the hook leaves word for a later one."""

import json
import os
import zlib
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.workflow.git.position import HeadMark
from gatewright.workflow.git.refs import activity_stamp
from gatewright.workflow.repository import Repository, safe_file_name
from gatewright.workflow.state.files import make_state_dir

Marks = dict[str, HeadMark]
"""By top folder: the working tree itself, and in a plain folder each repository within it."""


class CallStart:
    """What the hook noted just before a tool call."""

    def __init__(self, time_ns: int, marks: Marks) -> None:
        self.time_ns = time_ns
        """By the file system's own clock, so that it can be compared with the times of files."""
        self.second = time_ns // 10**9
        self.marks = marks


def events_dir(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "events")


def event_file(repository: Repository, identifier: str) -> str:
    """The path for an event's file, in a folder that exists."""
    folder = events_dir(repository)
    if not os.path.isdir(folder):
        make_state_dir(repository)
        os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, safe_file_name(identifier))


def note_call_start(repository: Repository, call_id: str, marks: Marks | None = None) -> None:
    with open(event_file(repository, f"call-{call_id}"), "wb") as file:
        file.write(_encoded(marks or {}))


def read_call_start(repository: Repository, call_id: str) -> CallStart | None:
    """None if the hook did not get to see the call beforehand."""
    try:
        with open(event_file(repository, f"call-{call_id}"), "rb") as file:
            return CallStart(os.fstat(file.fileno()).st_mtime_ns, _decoded(file.read()))
    except (OSError, ValueError, AttributeError):
        return None


def current_marks(repository: Repository, runs_mark: HeadMark) -> Marks:
    """Where HEAD stands now. Git is asked only if it has been at work since its last answer."""
    marks = last_marks(repository)
    if not marks and repository.has_git:
        marks = {repository.top: runs_mark}
    if marks and all(_is_current(top, mark) for top, mark in marks.items()):
        return marks
    return renew_marks(repository)


def renew_marks(repository: Repository) -> Marks:
    from gatewright.workflow.git.marks import child_repositories, take_mark  # most calls need not wait for this

    last = last_marks(repository)
    marks = {}
    for top in [repository.top, *child_repositories(repository)]:
        if top in last and _is_current(top, last[top]):
            marks[top] = last[top]
        else:
            marks[top] = take_mark(Repository(top))
    if marks != last:
        write_atomically(_marks_file(repository), _encoded(marks))
    return marks


def last_marks(repository: Repository) -> Marks:
    try:
        with open(_marks_file(repository), "rb") as file:
            return _decoded(file.read())
    except (OSError, ValueError, AttributeError):
        return {}


def _is_current(top: str, mark: HeadMark) -> bool:
    return mark.stamp == activity_stamp(Repository(top))


def _marks_file(repository: Repository) -> str:
    return event_file(repository, f"marks-{zlib.crc32(os.fsencode(repository.top)):08x}")


def _encoded(marks: Marks) -> bytes:
    return json.dumps({top: mark.to_json() for top, mark in marks.items()}).encode()


def _decoded(data: bytes) -> Marks:
    return {top: HeadMark.from_json(mark) for top, mark in json.loads(data).items()}


def remove_event_files(repository: Repository, older_than: float) -> None:
    with suppress(OSError):
        for entry in os.scandir(events_dir(repository)):
            if entry.stat().st_mtime < older_than:
                os.unlink(entry.path)
