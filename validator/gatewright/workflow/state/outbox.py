"""How a command records evidence when the state is read-only, as a sandbox can make it for the agent's shell.

The command leaves its changes in a folder of the working tree. The hook runs outside the sandbox, and takes them in.
Only evidence from commands and some bookkeeping can come this way, and never an approval or a review.
"""

import errno
import json
import os
import re
import time
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError
from gatewright.workflow.git.position import HistoryPosition
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.models import RunData, State
from gatewright.workflow_registry import EVIDENCE_KINDS, FROM_A_COMMAND

_FOLDER_NAME = ".gatewright-outbox"
_SNAPSHOT_PREFIX = "tree-"
_FILE_NAME = r"(?:tree|\d+)-[\da-f]+\.json"


class _Bookkeeping(Model):
    history: HistoryPosition | None = None
    spec_numbers: list[str] | None = field(default=None, key="numbers")


class _RunChange(Model):
    """All that a command may change in a run through the outbox."""

    evidence: dict[str, Json]
    bookkeeping: _Bookkeeping = field(key="record")


def is_read_only(error: OSError) -> bool:
    return error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)


def folder(repository: Repository) -> str:
    """It is at the top, unless the conversation began in a subfolder and its sandbox opens nothing above that."""
    places = _folders_down_to(repository, repository.start)
    with suppress(OSError):  # the working folder may have been removed
        places += _folders_down_to(repository, os.getcwd())
    outboxes = [os.path.join(place, _FOLDER_NAME) for place in places if os.access(place, os.W_OK)]
    for path in outboxes:
        if os.path.isdir(path):
            return path
    if outboxes:
        return outboxes[0]
    return os.path.join(repository.top, _FOLDER_NAME)


def waiting_files(repository: Repository) -> list[str]:
    """The names of the files that wait. Those of changes begin with their time, so they are in order."""
    if os.path.islink(folder(repository)):
        return []
    try:
        names = os.listdir(folder(repository))
    except OSError:
        return []
    return sorted(name for name in names if re.fullmatch(_FILE_NAME, name))


def snapshot_path(repository: Repository, name: str) -> str:
    return os.path.join(folder(repository), f"{_SNAPSHOT_PREFIX}{name}.json")


def send_file(repository: Repository, path: str, data: bytes) -> None:
    try:
        write_atomically(os.path.join(folder(repository), ".gitignore"), b"*\n")
        write_atomically(path, data)
    except OSError as error:
        message = f"Nothing was recorded: neither {repository.state_dir} nor {repository.top} can be written."
        raise RefusedError(message) from error


def send_changes(repository: Repository, before: State, after: State) -> None:
    """Leave the difference for the hook, or refuse if it holds anything that may not come this way."""
    changes = {}
    for key, old in before.runs.items():
        new = after.runs.get(key)
        if isinstance(old, RunData) and isinstance(new, RunData) and old != new:
            changes[key] = _change_between(old, new)
    for key, change in changes.items():
        _apply(change, key, before)
    if before != after:
        raise RefusedError(f"{repository.state_dir} cannot be written from here, so nothing was changed.")
    if changes:
        path = os.path.join(folder(repository), f"{time.time_ns()}-{os.getpid()}.json")
        data = {key: change.to_json() for key, change in changes.items()}
        send_file(repository, path, json.dumps(data).encode())


def apply_changes(repository: Repository, names: list[str], state: State) -> None:
    for name in names:
        if name.startswith(_SNAPSHOT_PREFIX):
            continue
        # A file that cannot be read is no evidence, and its command must be run again.
        with suppress(OSError, ValueError, AttributeError):
            for key, change in json.loads(_read(repository, name)).items():
                _apply(_RunChange.from_json(change), key, state)


def receive_snapshots(repository: Repository, names: list[str]) -> None:
    """Copy them to the state's folder, which must happen before the state that names them is saved."""
    for name in names:
        if not name.startswith(_SNAPSHOT_PREFIX):
            continue
        path = os.path.join(repository.state_dir, "trees", name.removeprefix(_SNAPSHOT_PREFIX))
        if not os.path.exists(path):
            write_atomically(path, _read(repository, name))


def remove(repository: Repository, names: list[str]) -> None:
    if not names:
        return
    with suppress(OSError):
        for name in names:
            os.unlink(os.path.join(folder(repository), name))
        if os.listdir(folder(repository)) == [".gitignore"]:
            os.unlink(os.path.join(folder(repository), ".gitignore"))
            os.rmdir(folder(repository))


def _folders_down_to(repository: Repository, path: str) -> list[str]:
    folders = [repository.top]
    if path != repository.top and repository.contains(path):
        for name in repository.relative(path).split("/"):
            folders.append(os.path.join(folders[-1], name))
    return folders


def _change_between(old: RunData, new: RunData) -> _RunChange:
    evidence = {kind: data for kind, data in new.evidence.items() if data != old.evidence.get(kind)}
    bookkeeping = _Bookkeeping()
    if new.history != old.history:
        bookkeeping.history = new.history
    if new.spec_numbers != old.spec_numbers:
        bookkeeping.spec_numbers = new.spec_numbers
    return _RunChange(evidence=evidence, bookkeeping=bookkeeping)


def _apply(change: _RunChange, key: str, state: State) -> None:
    run = state.runs.get(key)
    if not isinstance(run, RunData) or run.status != "running":
        return
    for kind, data in change.evidence.items():
        if EVIDENCE_KINDS.get(kind) == FROM_A_COMMAND:
            run.evidence[kind] = data
    if change.bookkeeping.history is not None:
        run.history = change.bookkeeping.history
    if change.bookkeeping.spec_numbers is not None:
        run.spec_numbers = change.bookkeeping.spec_numbers


def _read(repository: Repository, name: str) -> bytes:
    with open(os.path.join(folder(repository), name), "rb") as file:
        return file.read()
