"""The code as it was before a run. Git has most of it. What the person had not committed is kept in the state."""

import json
import os
import shutil
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError
from gatewright.git import git
from gatewright.workflow.git.refs import git_line
from gatewright.workflow.git.snapshot import ABSENT, Snapshot
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.models import State
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot

_MAX_FILE_BYTES = 2_000_000
_MAX_TOTAL_BYTES = 50_000_000


def keep_uncommitted_files(snapshot: Snapshot, snapshot_name: str) -> None:
    """Copy the files of a snapshot that has just been taken, since the run may change one of them further."""
    room = _MAX_TOTAL_BYTES
    for name, content_hash in snapshot.files.items():
        path = os.path.join(snapshot.repository.top, name)
        if not os.path.isfile(path) or os.path.islink(path) or os.path.getsize(path) > min(_MAX_FILE_BYTES, room):
            continue
        with open(path, "rb") as file:
            data = file.read()
        room -= len(data)
        write_atomically(os.path.join(_folder(snapshot.repository), snapshot_name, content_hash), data, 0o600)


def remove_unused_originals(repository: Repository, state: State, older_than: float) -> None:
    # Any kind of evidence may name a snapshot, so the runs are searched as text.
    in_use = json.dumps([run.to_json() for run in state.runs.values() if run.status == "running"])
    with suppress(OSError):
        for entry in os.scandir(_folder(repository)):
            if entry.name not in in_use and entry.stat().st_mtime < older_than:
                shutil.rmtree(entry.path)


def original_contents(run: Run, names: list[str]) -> dict[str, bytes | None]:
    """What these files held before the run, or None for one that did not exist. A submodule gives its changed files."""
    repository = run.repository
    start = load_snapshot(repository, run.data.start_snapshot)
    contents = uncommitted_originals(run, names)
    for name in [name for name in names if name not in contents]:
        contents.update(_committed_contents(repository, run.data.history.base, name))
        if name in start.files and name in contents and contents[name] is None:
            raise RefusedError(f"What {name} held before the run is not known, as it was never committed.")
    return contents


def uncommitted_originals(run: Run, names: list[str]) -> dict[str, bytes | None]:
    """The same, for only those of the files that the person had changed before the run, and that were kept."""
    return kept_contents(run.repository, run.data.start_snapshot, names)


def kept_contents(repository: Repository, snapshot_name: str, names: list[str]) -> dict[str, bytes | None]:
    """Those of the files that `keep_uncommitted_files` kept for this snapshot."""
    snapshot = load_snapshot(repository, snapshot_name)
    contents: dict[str, bytes | None] = {}
    for name in names:
        if name not in snapshot.files:
            continue
        kept = os.path.join(_folder(repository), snapshot_name, snapshot.files[name])
        if snapshot.files[name] == ABSENT:
            contents[name] = None
        elif os.path.isfile(kept):
            with open(kept, "rb") as file:
                contents[name] = file.read()
    return contents


def _committed_contents(repository: Repository, commit: str, name: str) -> dict[str, bytes | None]:
    path = os.path.join(repository.top, name)
    if os.path.islink(path):
        return {}
    if not os.path.exists(os.path.join(path, ".git")):
        if not commit:
            return {name: None}
        return {name: git(repository.top, "cat-file", "--filters", f"{commit}:{name}")}

    submodule = Repository(path)
    inner_commit = git_line(repository, "rev-parse", "--verify", "--quiet", f"{commit}:{name}")
    contents = {}
    for inner_name in Snapshot.take(submodule, Status(submodule), inner_commit).files:
        for changed_name, content in _committed_contents(submodule, inner_commit, inner_name).items():
            contents[f"{name}/{changed_name}"] = content
    return contents


def _folder(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "originals")
