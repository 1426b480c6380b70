"""Path patterns, as people know them from .gitignore."""

import re
from functools import cache

_PIECES = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    anywhere = "" if "/" in pattern.rstrip("/") else _PIECES["**/"]
    return re.compile(anywhere + _translated(pattern.removeprefix("./").strip("/")) + "(?:/.*)?")


def _translated(pattern: str) -> str:
    pieces = re.split(r"(\*\*/|\*\*|\*|\?|\[!?(?:a-z|A-Z|0-9|\w)+\]|\{[^{}]*,[^{}]*\})", pattern)
    for index, piece in enumerate(pieces):
        if index % 2 == 0:
            pieces[index] = re.escape(piece)
        elif piece[0] == "{":
            pieces[index] = f"(?:{'|'.join(map(_translated, piece[1:-1].split(',')))})"
        else:
            pieces[index] = _PIECES.get(piece) or piece.replace("!", "^")
    return "".join(pieces)


def matches(path: str, pattern: str) -> bool:
    """`*` stays within a folder and `**` crosses them. A folder's pattern covers what is in it."""
    return bool(_compiled(pattern).fullmatch(path))
