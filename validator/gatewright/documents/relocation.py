"""Finds where cited lines have moved. It answers only when sure, since a wrong answer would look like a right one."""

import re
from typing import Literal

from gatewright.documents.citations import Lines

_DEFINITION = re.compile(
    r"\s*(?:(?:pub|export|async|static|default)\S* )*(?:def|class|fn|func|function|struct|impl|type)\b"
)
_NEIGHBOURS = 3  # how many filled lines on each side must match, to tell one copy from another
_REACH = 20  # how many lines away they are looked for
_DISTINCTIVE_LENGTH = 60


def relocate(cited: Lines, old: list[str], new: list[str]) -> Lines | Literal["gone", "ambiguous"]:
    """Where the cited lines of the old version of a file are in the new version."""
    if old[: cited.last] == new[: cited.last]:
        return cited
    text = cited.of(old)
    places = _occurrences(text, new)
    if not places:
        return "gone"
    if cited in places and _neighbours(cited, old) == _neighbours(cited, new):
        return cited
    if len(places) > 1:
        return "ambiguous"

    place = places[0]
    if len(_occurrences(text, old)) > 1:
        # One of several copies is left, and it may not be ours.
        if _neighbours(cited, old) == _neighbours(place, new):
            return place
        return "ambiguous"
    if _is_distinctive(text):
        return place
    # A short line such as `return result` is easily deleted here and written afresh elsewhere.
    old_above, old_below = _neighbours(cited, old, count=1)
    new_above, new_below = _neighbours(place, new, count=1)
    if old_above == new_above or old_below == new_below:
        return place
    return "ambiguous"


def _is_distinctive(text: list[str]) -> bool:
    length = sum(len(line.strip()) for line in text)
    return length >= _DISTINCTIVE_LENGTH or any(_DEFINITION.match(line) for line in text)


def _occurrences(text: list[str], lines: list[str]) -> list[Lines]:
    places = []
    for index, line in enumerate(lines):
        if line == text[0] and lines[index : index + len(text)] == text:
            places.append(Lines(index + 1, index + len(text)))
    return places


def _neighbours(place: Lines, lines: list[str], count: int = _NEIGHBOURS) -> tuple[list[str], list[str]]:
    """The nearest filled lines above a place, and those below it."""
    start = place.first - 1
    above = [line for line in lines[max(0, start - _REACH) : start] if line]
    below = [line for line in lines[place.last : place.last + _REACH] if line]
    return above[-count:], below[:count]
