"""Which files a change renamed, judged as git judges it: by how much of their text they share."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable

from gatewright.lint.change.base import Base
from gatewright.lint.files import Files

_MIN_SIMILARITY = 0.5
# A line that many files have, such as `---`, points to none of them.
_MAX_FILES_WITH_A_LINE = 50


def renames(base: Base, old_paths: Iterable[str], new_paths: Iterable[str], files: Files) -> dict[str, str]:
    """The new path of each old one that was renamed. All are paths of the working tree."""
    gone = {path: _lines(files, base.in_copy(path)) for path in set(old_paths) if not files.exists(path)}
    added = {path: _lines(files, path) for path in set(new_paths) if not os.path.lexists(base.in_copy(path))}

    gone_by_line = defaultdict(list)
    for path, lines in gone.items():
        for line in lines:
            gone_by_line[line].append(path)
    gone_by_text = defaultdict(list)
    for path, lines in gone.items():
        gone_by_text[lines].append(path)

    pairs = []
    for new, lines in added.items():
        candidates = set(gone_by_text.get(lines, ()))
        for line in lines:
            if len(gone_by_line[line]) <= _MAX_FILES_WITH_A_LINE:
                candidates.update(gone_by_line[line])
        for old in candidates:
            similarity = _similarity(gone[old], lines)
            if similarity >= _MIN_SIMILARITY:
                pairs.append((similarity, _shared_parts(old, new), old, new))

    renamed: dict[str, str] = {}
    taken = set()
    for _, _, old, new in sorted(pairs, reverse=True):
        if old not in renamed and new not in taken:
            renamed[old] = new
            taken.add(new)
    return renamed


def _lines(files: Files, path: str) -> frozenset[str]:
    return frozenset(line.strip() for line in files.text(path).split("\n"))


def _similarity(one: frozenset[str], other: frozenset[str]) -> float:
    if one == other:
        return 1
    return _size(one & other) / max(_size(one), _size(other))


def _size(lines: frozenset[str]) -> int:
    return sum(map(len, lines))


def _shared_parts(one: str, other: str) -> int:
    """How many names two paths share, which tells copies of one file apart."""
    return (Counter(one.split(os.sep)) & Counter(other.split(os.sep))).total()
