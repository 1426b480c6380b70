"""Looks up a path as a case-sensitive file system would, on any file system."""

import os
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.lint.layout import Layout

MAX_FILES_SEARCHED = 2_000


class Located(NamedTuple):
    path: str
    """The full path."""
    spelling: str
    """The relative path that was asked for, in the letter case that it has on disk."""


def locate(layout: Layout, folder: str, relative: str) -> Located | None:
    """Find a path below a folder, ignoring letter case. None if nothing is there."""
    path = folder
    spelling = []
    for part in relative.split("/"):
        if part == "..":
            path = os.path.dirname(path)
        elif part not in ("", "."):
            listing = layout.listing(path)
            if part not in listing:
                part = layout.files.by_folded_name(path).get(part.casefold(), "")
                if not part:
                    return None
            entry = listing[part]
            if entry.is_symlink() and not layout.files.exists(entry.path):
                return None
            path = entry.path
        spelling.append(part)
    return Located(path, "/".join(spelling))


def files_below(layout: Layout, top: str) -> Iterator[str]:
    """The paths of the files below `top`, relative to it and nearest first, up to a limit."""
    pending = deque([(top, "")])
    count = 0
    while pending:
        folder, prefix = pending.popleft()
        for name, entry in layout.listing(folder).items():
            if count == MAX_FILES_SEARCHED:
                return
            if not entry.is_dir(follow_symlinks=False):
                count += 1
                yield prefix + name
            elif name not in (".git", "node_modules"):
                pending.append((entry.path, f"{prefix}{name}/"))
