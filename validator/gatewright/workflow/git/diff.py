"""What was done to one file, as a unified diff."""

import os
from difflib import unified_diff

from gatewright.git import git
from gatewright.workflow.git.snapshot import Snapshot

_MAX_BYTES = 1_000_000


def file_diff(snapshot: Snapshot, name: str, older_blob: str = "") -> str:
    """To the file as it is now: from `older_blob` if this clone has that, or else from the snapshot's base."""
    path = os.path.join(snapshot.repository.top, name)
    old = None
    if older_blob:
        old = git(snapshot.repository.top, "cat-file", "blob", older_blob)
    if old is None:
        old = _content_at_base(snapshot, name)
    new = _content_now(path)
    if os.path.isdir(path) or not _is_showable(old) or not _is_showable(new):
        return f"--- {name}\n(Changed, and not shown: it is binary, very large or a submodule.)"
    new_name = name if os.path.lexists(path) else "(removed)"
    return "\n".join(unified_diff(_lines(old), _lines(new), name, new_name, lineterm=""))


def _content_at_base(snapshot: Snapshot, name: str) -> bytes:
    if not snapshot.base:
        return b""
    return git(snapshot.repository.top, "cat-file", "blob", f"{snapshot.base}:{name}") or b""


def _content_now(path: str) -> bytes:
    if os.path.islink(path):
        return os.fsencode(f"A link to {os.readlink(path)}")
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(_MAX_BYTES + 1)


def _is_showable(data: bytes) -> bool:
    return len(data) <= _MAX_BYTES and b"\0" not in data


def _lines(data: bytes) -> list[str]:
    return data.decode("utf-8", "replace").splitlines()
