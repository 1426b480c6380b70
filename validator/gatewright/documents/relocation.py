"""Where cited lines have gone. It answers only when sure, since a wrong answer would look like a right one."""

import re
from typing import Literal

from gatewright.documents.citations import Lines

_DEFINITION = re.compile(
    r"\s*(?:(?:pub|export|async|static|default)\S* )*(?:def|class|fn|func|function|struct|impl|type)\b"
)
_NEIGHBOURS = 3


def relocate(cited: Lines, old: list[str], new: list[str]) -> Lines | Literal["gone", "ambiguous"]:
    if old[: cited.last] == new[: cited.last]:
        return cited
    text = cited.of(old)
    places = _occurrences(text, new)
    if not places:
        return "gone"
    if cited in places and all(_same_neighbours(cited, old, cited, new, _NEIGHBOURS)):
        return cited
    if len(places) > 1:
        return "ambiguous"
    same_above, same_below = _same_neighbours(cited, old, places[0], new, 1)
    if len(_occurrences(text, old)) > 1:
        # One of several copies is left, and it may not be ours.
        return places[0] if all(_same_neighbours(cited, old, places[0], new, _NEIGHBOURS)) else "ambiguous"
    # A short line such as `return result` is easily deleted here and written afresh elsewhere.
    is_distinctive = sum(len(line.strip()) for line in text) >= 60 or any(map(_DEFINITION.match, text))
    return places[0] if is_distinctive or same_above or same_below else "ambiguous"


def _occurrences(text: list[str], lines: list[str]) -> list[Lines]:
    starts = (index for index, line in enumerate(lines) if line == text[0] and lines[index : index + len(text)] == text)
    return [Lines(start + 1, start + len(text)) for start in starts]


def _same_neighbours(was: Lines, old: list[str], now: Lines, new: list[str], count: int) -> tuple[bool, bool]:
    def around(place: Lines, lines: list[str]) -> tuple[list[str], list[str]]:
        above, below = lines[max(0, place.first - 21) : place.first - 1], lines[place.last : place.last + 20]
        return [line for line in above if line][-count:], [line for line in below if line][:count]

    (old_above, old_below), (new_above, new_below) = around(was, old), around(now, new)
    return old_above == new_above, old_below == new_below
