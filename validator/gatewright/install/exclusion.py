"""Keeps a personal settings file out of a project's commits, by listing it in .git/info/exclude."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gatewright.atomic import write_atomically
from gatewright.git import git
from gatewright.workflow.repository import Repository

_GLOB_CHARACTER = re.compile(r"[\\*?\[]")


class _Exclusion(NamedTuple):
    """A clone's exclude file, and the lines in it that exclude one path."""

    file: Path
    lines: bytes


def is_personal(name: str) -> bool:
    """Whether the settings file with this name is not meant to be committed."""
    return name.endswith(".local.json")


def exclude(path: Path) -> None:
    """Have git ignore this file.

    The host does that only for a file that it made itself, yet it will later put private things in ours.
    """
    is_ignored = git(path.parent, "check-ignore", "--quiet", "--no-index", path.name) is not None
    if is_ignored:
        return
    exclusion = _exclusion_for(path)
    if exclusion is None:
        return
    content = b""
    if exclusion.file.exists():
        content = exclusion.file.read_bytes()
    if exclusion.lines not in content:
        write_atomically(exclusion.file, content + exclusion.lines)


def forget(path: Path) -> None:
    """Undo `exclude` for a file that has gone. A file that is still there is the user's, and stays excluded."""
    if path.exists():
        return
    exclusion = _exclusion_for(path)
    if exclusion is None or not exclusion.file.exists():
        return
    content = exclusion.file.read_bytes()
    if exclusion.lines in content:
        write_atomically(exclusion.file, content.replace(exclusion.lines, b""))


def _exclusion_for(path: Path) -> _Exclusion | None:
    """How to exclude this path, or None if it is not in a git repository."""
    repository = Repository(str(path.parent))
    if not repository.has_git:
        return None
    relative_path = repository.relative(os.path.join(repository.start, path.name))
    pattern = _GLOB_CHARACTER.sub(r"\\\g<0>", relative_path)
    # A pattern cannot hold a line break, so a wildcard stands in for it.
    pattern = pattern.replace("\n", "?")
    lines = f"\n# Added by gatewright install\n/{pattern}\n"
    return _Exclusion(Path(repository.common_dir, "info", "exclude"), os.fsencode(lines))
