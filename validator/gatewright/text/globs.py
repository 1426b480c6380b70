"""Path patterns, as people know them from .gitignore."""

import re
from functools import cache

_PIECES = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    anywhere = "" if "/" in pattern.rstrip("/") else _PIECES["**/"]
    pieces = re.split(r"(\*\*/|\*\*|\*|\?)", pattern.removeprefix("./").strip("/"))
    return re.compile(anywhere + "".join(_PIECES.get(piece) or re.escape(piece) for piece in pieces) + "(?:/.*)?")


def matches(path: str, pattern: str) -> bool:
    """`*` stays within a folder and `**` crosses them. A folder's pattern covers what is in it."""
    return bool(_compiled(pattern).fullmatch(path))
