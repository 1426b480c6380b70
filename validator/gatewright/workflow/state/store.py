"""Reads and writes state.json, so that it survives a kill at any moment and any number of writers.

Only a hook moves stored state to a newer format. The installed hook is a private copy that may be older than this
package, and would lose its hold on state that a command had moved.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedWriter

from gatewright.atomic import write_atomically
from gatewright.errors import GatewrightError, RefusedError
from gatewright.workflow.repository import Repository, safe_file_name, session_pointer
from gatewright.workflow.state import outbox
from gatewright.workflow.state.files import is_moved_notice, make_state_dir, read_versioned, reporting_damage
from gatewright.workflow.state.models import FORMAT_VERSION, State

_VERSION_1_FILES = ("features.json", "orchestration.json")
_LOCK_SECONDS = 20  # well within the time that a host gives a hook, so that the person hears of it

OUTDATED = (
    "The stored state is in an earlier release's format, and only the hook may change that. Run `gatewright install` "
    "as you did before, for each coding agent and project. Then resume or start a run in a conversation."
)

_hook_session: str | None = None
"""The conversation that this process answers as its hook. It is None in a command."""


@contextmanager
def as_hook_of(session: str) -> Iterator[None]:
    global _hook_session
    _hook_session = session
    try:
        yield
    finally:
        _hook_session = None


def read(repository: Repository) -> State:
    """Reading needs no lock, because the file is only ever replaced whole."""
    state = _load(repository)
    old_files = _version_1_files(repository)
    is_older = _is_older(state, old_files)
    if is_older:
        _migrate(repository, old_files, state, on_disk=False)
        # A hook that merely looks at the runs of other conversations does not show that theirs is as new.
        must_save = _hook_session is not None and state.holds(_hook_session)
    else:
        has_outbox = bool(outbox.waiting_files(repository)) and os.path.isdir(repository.state_dir)
        must_save = has_outbox or any(_has_old_marker(path) for path in old_files)
    if must_save:
        with transaction(repository) as state:
            return state
    if is_older:
        outbox.apply_changes(repository, outbox.waiting_files(repository), state)
    return state


def is_outdated(repository: Repository) -> bool:
    """Whether the state on disk is in an older format."""
    return _is_older(_load(repository), _version_1_files(repository))


@contextmanager
def transaction(repository: Repository) -> Iterator[State]:
    """Lock the state and give it out to be changed in place. It is saved unless the block raises."""
    if _hook_session is None and is_outdated(repository):
        raise RefusedError(f"Nothing was recorded. {OUTDATED}")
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
        acquire(lock)
        state = _load(repository)
        waiting = outbox.waiting_files(repository)
        outbox.receive_snapshots(repository, waiting)
        outbox.apply_changes(repository, waiting, state)
        sessions_before = _sessions_needing_the_hook(state)
        old_files = _version_1_files(repository)
        if _is_older(state, old_files):
            _migrate(repository, old_files, state, on_disk=True)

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
            from gatewright.workflow.state import migration

            migration.set_aside(old_files, sessions_after - {_hook_session})


def _is_older(state: State, old_files: list[str]) -> bool:
    return state.version < FORMAT_VERSION or not all(map(is_moved_notice, old_files))


def _migrate(repository: Repository, old_files: list[str], state: State, *, on_disk: bool) -> None:
    from gatewright.workflow.state import migration  # slow to import, and seldom needed

    migration.add_version_1(repository, old_files, state, on_disk=on_disk)
    state.version = FORMAT_VERSION


def _has_old_marker(old_file: str) -> bool:
    """Whether this hook's conversation is one that a notice was left for, and so no longer needs it."""
    if _hook_session is None:
        return False
    folder, name = os.path.split(old_file.removesuffix(".json"))
    return os.path.exists(os.path.join(folder, "sessions", f"{safe_file_name(_hook_session)}.{name}"))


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


def acquire(lock: BufferedWriter, seconds: float = _LOCK_SECONDS) -> None:
    """The system drops this lock when its holder dies, so there is never a stale lock to clear."""
    deadline = time.monotonic() + seconds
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
    raise GatewrightError(f"Another process has kept the stored state locked for {seconds} seconds.")
