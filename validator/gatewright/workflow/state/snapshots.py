"""Saved snapshots of the tree. Each is a file named after its content, so that the state need only hold the name."""

import json
import os
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.errors import DamagedError
from gatewright.workflow.git.snapshot import Snapshot, sha256
from gatewright.workflow.model import Model
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import outbox
from gatewright.workflow.state.models import FORMAT_VERSION, State


class _SnapshotFile(Model):
    version: int
    base: str
    files: dict[str, str]
    patches: dict[str, str]


_in_memory: dict[str, Snapshot] = {}


def keep_in_memory(snapshot: Snapshot) -> str:
    """Like `save_snapshot`, for state that is migrated only to be read."""
    name, _ = _name_and_content(snapshot)
    _in_memory[name] = snapshot
    return name


def save_snapshot(snapshot: Snapshot) -> str:
    """Returns the name to load it by."""
    repository = snapshot.repository
    name, data = _name_and_content(snapshot)
    path = _path(repository, name)
    try:
        if os.path.exists(path):
            os.utime(path)  # or it might be removed as unused before the state names it
        else:
            write_atomically(path, data)
    except OSError as error:
        if not outbox.is_read_only(error):
            raise
        outbox.send_file(repository, outbox.snapshot_path(repository, name), data)
    return name


def load_snapshot(repository: Repository, name: str) -> Snapshot:
    path = outbox.snapshot_path(repository, name)
    if not os.path.exists(path):
        path = _path(repository, name)
    if name in _in_memory and not os.path.exists(path):
        kept = _in_memory[name]
        return Snapshot(repository, kept.base, kept.files, kept.patches)
    try:
        with open(path, "rb") as file:
            stored = _SnapshotFile.from_json(json.load(file))
    except (OSError, ValueError):
        message = f"{_path(repository, name)} is missing or damaged. Abort the run, and start again."
        raise DamagedError(message) from None
    return Snapshot(repository, stored.base, stored.files, stored.patches)


def remove_unused_snapshots(repository: Repository, state: State, older_than: float) -> None:
    # Any kind of evidence may name a snapshot, so the whole state is searched as text.
    state_text = json.dumps(state.to_json())
    with suppress(OSError):
        for entry in os.scandir(os.path.join(repository.state_dir, "trees")):
            is_used = entry.name.removesuffix(".json") in state_text
            if not is_used and entry.stat().st_mtime < older_than:
                os.unlink(entry.path)


def _name_and_content(snapshot: Snapshot) -> tuple[str, bytes]:
    stored = _SnapshotFile(version=FORMAT_VERSION, base=snapshot.base, files=snapshot.files, patches=snapshot.patches)
    data = json.dumps(stored.to_json(), sort_keys=True).encode()
    return sha256(data)[:16], data


def _path(repository: Repository, name: str) -> str:
    return os.path.join(repository.state_dir, "trees", f"{name}.json")
