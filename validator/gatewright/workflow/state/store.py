"""Reads and writes state.json, so that it survives a kill at any moment and any number of writers."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter

from gatewright.atomic import write_atomically
from gatewright.errors import GatewrightError
from gatewright.workflow.repository import Repository, session_pointer
from gatewright.workflow.state import outbox
from gatewright.workflow.state.files import make_state_dir, read_versioned, reporting_damage
from gatewright.workflow.state.models import FORMAT_VERSION, State

_VERSION_1_FILES = ("features.json", "orchestration.json")
_LOCK_SECONDS = 20  # well within the time that a host gives a hook, so that the person hears of it


def read(repository: Repository) -> State:
    """Reading needs no lock, because the file is only ever replaced whole."""
    has_outbox = outbox.waiting_files(repository) and os.path.isdir(repository.state_dir)
    if has_outbox or _version_1_files(repository):
        with transaction(repository) as state:
            return state
    return _load(repository)


@contextmanager
def transaction(repository: Repository) -> Iterator[State]:
    """Lock the state and give it out to be changed in place. It is saved unless the block raises."""
    try:
        make_state_dir(repository)
        lock = open(os.path.join(repository.state_dir, "state.lock"), "wb")  # noqa: SIM115
    except OSError as error:
        if not outbox.is_read_only(error):
            raise
        chosen = _transaction_through_outbox(repository)
    else:
        chosen = _locked_transaction(repository, lock)
    with chosen as state:
        yield state


def remove_session_files(repository: Repository, session: str) -> None:
    """After this the hook takes the conversation for idle."""
    for path in (repository.session_marker(session, "held"), session_pointer(session)):
        with suppress(OSError):
            os.unlink(path)


@contextmanager
def _transaction_through_outbox(repository: Repository) -> Iterator[State]:
    waiting = outbox.waiting_files(repository)
    state = _load(repository)
    outbox.apply_changes(repository, waiting, state)
    before = State.from_json(state.to_json())
    yield state
    outbox.send_changes(repository, before, state)


@contextmanager
def _locked_transaction(repository: Repository, lock: BufferedWriter) -> Iterator[State]:
    with lock:
        _acquire(lock)
        state = _load(repository)
        waiting = outbox.waiting_files(repository)
        outbox.receive_snapshots(repository, waiting)
        outbox.apply_changes(repository, waiting, state)
        sessions_before = _sessions_needing_the_hook(state)
        old_files = _version_1_files(repository)
        if old_files:
            from gatewright.workflow.state import migration  # slow to import, and needed only once

            migration.add_version_1(repository, old_files, state)

        yield state

        # The hook skips a conversation that has no marker, so a marker is made before the state needs it, and is
        # removed only after the state no longer does.
        sessions_after = _sessions_needing_the_hook(state)
        for session in sessions_after:
            if session not in sessions_before or not os.path.exists(repository.session_marker(session, "held")):
                _write_session_files(repository, session)
        write_atomically(_state_file(repository), json.dumps(state.to_json(), indent=1).encode())
        outbox.remove(repository, waiting)
        for session in sessions_before - sessions_after:
            remove_session_files(repository, session)
        if old_files:
            migration.set_aside(old_files)


def _write_session_files(repository: Repository, session: str) -> None:
    open(repository.session_marker(session, "held"), "ab").close()
    with suppress(OSError):  # with no home to write in, the hold is still found from within the project
        write_atomically(session_pointer(session), os.fsencode(repository.top))


def _state_file(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "state.json")


def _load(repository: Repository) -> State:
    path = _state_file(repository)
    data = read_versioned(path, FORMAT_VERSION)
    if data is None:
        return State.empty()
    with reporting_damage(path):
        return State.from_json(data)


def _version_1_files(repository: Repository) -> list[str]:
    folders = [repository.state_dir]
    if repository.worktree:
        folders.append(os.path.join(repository.git_dir, "gatewright"))
    paths = [os.path.join(folder, name) for folder in folders for name in _VERSION_1_FILES]
    return [path for path in paths if os.path.exists(path)]


def _sessions_needing_the_hook(state: State) -> set[str]:
    """The conversations that are held, or have yet to be told that they no longer are."""
    sessions = set(state.notices)
    for run in state.runs.values():
        sessions.update(run.sessions)
    return sessions


def _acquire(lock: BufferedWriter) -> None:
    """The system drops this lock when its holder dies, so there is never a stale lock to clear."""
    deadline = time.monotonic() + _LOCK_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError, PermissionError):
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(lock.fileno(), fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        time.sleep(0.005)
    raise GatewrightError(f"Another process has kept the stored state locked for {_LOCK_SECONDS} seconds.")
