"""Short-lived files about single events, by which one call of the hook leaves word for a later one."""

import os
from contextlib import suppress

from gatewright.workflow.repository import Repository, safe_file_name
from gatewright.workflow.state.files import make_state_dir


class CallStart:
    """What the hook noted just before a tool call."""

    def __init__(self, time_ns: int, reflog_size: int) -> None:
        self.time_ns = time_ns
        """By the file system's own clock, so that it can be compared with the times of files."""
        self.reflog_size = reflog_size


def events_dir(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "events")


def event_file(repository: Repository, identifier: str) -> str:
    """The path for an event's file, in a folder that exists."""
    folder = events_dir(repository)
    if not os.path.isdir(folder):
        make_state_dir(repository)
        os.makedirs(folder, exist_ok=True)
    return os.path.join(folder, safe_file_name(identifier))


def note_call_start(repository: Repository, call_id: str, reflog_size: int = 0) -> None:
    with open(event_file(repository, call_id), "wb") as file:
        file.write(b"%d" % reflog_size)


def read_call_start(repository: Repository, call_id: str) -> CallStart | None:
    """None if the hook did not get to see the call beforehand."""
    try:
        with open(event_file(repository, call_id), "rb") as file:
            return CallStart(os.fstat(file.fileno()).st_mtime_ns, int(file.read()))
    except (OSError, ValueError):
        return None


def remove_event_files(repository: Repository, older_than: float) -> None:
    with suppress(OSError):
        for entry in os.scandir(events_dir(repository)):
            if entry.stat().st_mtime < older_than:
                os.unlink(entry.path)
