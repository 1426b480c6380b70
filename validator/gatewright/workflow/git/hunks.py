"""An edit as the lines that it removes and adds, without their place or their context, so that it outlasts a merge.

Each line is given as a short hash. A run of lines is those hashes joined, and a hunk is "-REMOVED +ADDED".
"""

import hashlib
import re
from collections.abc import Sequence

from gatewright.workflow.git.staging import Staging, object_of

_WIDTH = 8
_FILE_HEADER = rb"(?m)^diff --git a/(\d+) .*$"
_HUNK_HEADER = rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"
_PLAIN_DIFF = ("diff-tree", "--no-ext-diff", "--no-textconv", "--no-color")

Pair = tuple[str, str]
"""The entries of a file before and after an edit."""


def hunks_between(staging: Staging, pairs: Sequence[Pair]) -> dict[Pair, list[str]]:
    """The hunks of each pair that git can compare as text."""
    staging.load(entry for pair in pairs for entry in pair)
    readable = [pair for pair in pairs if all(staging.content(entry) is not None for entry in pair)]
    if not readable:
        return {}
    old_tree = _numbered_tree(staging, [old for old, _ in readable], first=0)
    new_tree = _numbered_tree(staging, [new for _, new in readable], first=0)
    # Git merges by the histogram diff, so these are the hunks that a merge will carry over.
    patch = staging.git(
        *_PLAIN_DIFF, "--no-renames", "--histogram", "-U0", "--inter-hunk-context=0", old_tree, new_tree
    )

    found = {}
    _, *pieces = re.split(_FILE_HEADER, patch)
    for number, diff in zip(pieces[::2], pieces[1::2], strict=True):
        pair = readable[int(number)]
        old, new = (line_hashes(staging.content(entry) or b"") for entry in pair)
        headers = re.findall(_HUNK_HEADER, diff)
        if headers:
            found[pair] = [f"-{_lines(old, *header[:2])} +{_lines(new, *header[2:])}" for header in headers]
    return found


def renames(staging: Staging, removed: dict[str, str], added: dict[str, str]) -> dict[str, str]:
    """For each added file that git takes for a removed one, that one's name. Both give the entry of each name."""
    if not removed or not added:
        return {}
    staging.load([*removed.values(), *added.values()])
    old_names = [name for name, entry in removed.items() if staging.content(entry)]
    new_names = [name for name, entry in added.items() if staging.content(entry)]
    old_tree = _numbered_tree(staging, [removed[name] for name in old_names], first=0)
    new_tree = _numbered_tree(staging, [added[name] for name in new_names], first=len(old_names))
    listing = staging.git(*_PLAIN_DIFF, "--find-renames", "--diff-filter=R", "--name-status", old_tree, new_tree)

    names = old_names + new_names
    found = {}
    for line in listing.splitlines():
        _, old_number, new_number = line.split()
        found[names[int(new_number)]] = names[int(old_number)]
    return found


def line_hashes(content: bytes) -> str:
    """A line's end is part of it, and so is all of its whitespace."""
    lines = re.findall(rb"[^\n]*\n|[^\n]+", content)
    return "".join(hashlib.sha256(line).hexdigest()[:_WIDTH] for line in lines)


def applies(hunks: Sequence[str], old: bytes, new: bytes, first_made_on: bytes | None) -> bool:
    """Whether `new` is `old` with these hunks applied in their order, wherever they fit, and with nothing else.

    `first_made_on` is the content that the hunks were taken from, if it is known. It shows which of them someone else
    has made in `old` already, as when two branches add the same import.
    """
    old_lines = line_hashes(old)
    new_lines = line_hashes(new)
    first_lines = None if first_made_on is None else line_hashes(first_made_on)

    # A place is a position in each text, such that all before the two is accounted for. A hunk may fit at several.
    places = {(0, 0)}
    for hunk in hunks:
        removed, _, added = hunk.removeprefix("-").partition(" +")
        next_places = set()
        for in_old, in_new in _places_reached(old_lines, new_lines, places):
            if old_lines.startswith(removed, in_old) and new_lines.startswith(added, in_new):
                # Two hunks have a common line between them, or a line that was moved could be put back unnoticed.
                end_in_old = in_old + len(removed)
                end_in_new = in_new + len(added)
                if old_lines[end_in_old : end_in_old + _WIDTH] == new_lines[end_in_new : end_in_new + _WIDTH]:
                    next_places.add((end_in_old + _WIDTH, end_in_new + _WIDTH))
        if first_lines is not None and _was_made_already(removed, added, first_lines, old_lines):
            next_places |= places
        places = next_places
    return any(old_lines[in_old:] == new_lines[in_new:] for in_old, in_new in places)


def _places_reached(old: str, new: str, starts: set[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those that lie beyond the starts by common lines alone."""
    reached = set()
    for in_old, in_new in starts:
        while (in_old, in_new) not in reached and in_old <= len(old):
            reached.add((in_old, in_new))
            if old[in_old : in_old + _WIDTH] != new[in_new : in_new + _WIDTH]:
                break
            in_old += _WIDTH
            in_new += _WIDTH
    return reached


def _was_made_already(removed: str, added: str, before: str, now: str) -> bool:
    if added and now.count(added) <= before.count(added):
        return False
    return not removed or now.count(removed) < before.count(removed)


def _lines(hashes: str, first: bytes, count: bytes) -> str:
    """Those that one side of a hunk's header names. Git leaves out a count of 1."""
    start = (int(first) - 1) * _WIDTH
    return hashes[start : start + int(count or 1) * _WIDTH]


def _numbered_tree(staging: Staging, entries: list[str], first: int) -> str:
    """A tree whose files are named by number, so that git can compare any contents, all in one process."""
    lines = [f"100644 blob {object_of(entry)}\t{number}\n" for number, entry in enumerate(entries, first)]
    return staging.git("mktree", stdin="".join(lines).encode()).decode().strip()
