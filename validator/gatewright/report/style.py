"""The one look of every command. Colour only decorates: without it the text is the same, to the letter."""

import os
import re
from typing import Literal, TextIO

Role = Literal["error", "warning", "good", "strong", "quiet"]

_COLOURS = {"error": "1;31", "warning": "1;33", "good": "1;32", "strong": "1", "quiet": "2"}

# The marks with which a line of ours begins. What is quoted behind the margin `|` gets none.
_MARKS: dict[Role, str] = {
    "good": r"ok(?= )|holds:|passed$|fails, as it should|\[x\]|Every command passed\.|That counts\.|[Aa]pproved"
    r"|Installed|Already up to date|Removed|Created|Wrote|Saved",
    "error": r"FAILED|REFUSED|does not hold:|failed(?= with)|timed out|ran no test|passes already|These tasks [a-z ]+:"
    r"|Not approved:|Cannot be installed\.",
    "warning": r"warning:|Not ready:|Also:|no proof:|skipped:|kept(?= )|Unproved:|Overruled:|Unattended:",
    "strong": r"\[>\]|Task \d+:",
    "quiet": r"[$>#](?= )|\[ \]|help:",
}
_MARGIN = r"\s*\|(?= |$)"
_TO_TYPE = r"`[^`]+`"


def is_capable_terminal(stream: TextIO) -> bool:
    """Whether the stream leads to a terminal that knows escape sequences."""
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO) -> bool:
    return is_capable_terminal(stream) and not os.environ.get("NO_COLOR")


def paint(text: str, role: Role) -> str:
    return f"\x1b[{_COLOURS[role]}m{text}\x1b[0m"


def highlighted(line: str) -> str:
    """A line with colour on its opening mark, and on what it tells the reader to type. It must be printable."""
    margin = re.match(_MARGIN, line)
    if margin:
        return paint(margin[0], "quiet") + line[margin.end() :]
    opening = ""
    rest = line
    for role, marks in _MARKS.items():
        found = re.match(rf"(\s*)({marks})", line)
        if found:
            opening = found[1] + paint(found[2], role)
            rest = line[found.end() :]
            break
    return opening + re.sub(_TO_TYPE, lambda quoted: paint(quoted[0], "strong"), rest)
