"""Reads a path out of a folder tree that is drawn in text, as `tree` prints one."""

import re

from gatewright.text.source import Source

# "│   ├── skills/", or in ASCII "|   |-- skills/"
_BRANCH = re.compile(r"(?P<lines>[ \u2502|]*(?:[\u251c\u2514]\u2500+|[|`+]--) ?)(?P<name>[\w./~-]+)")
_ONLY_LINES = re.compile(r"[ \u2502|]*")
_TOP = re.compile(r" *(?P<name>[\w./~-]+)(?: +#.*)? *")


def drawn_paths(source: Source, offset: int) -> list[str]:
    """The path of the entry at this offset, with and without the tree's top line, which may name the repository."""
    line_number, column = source.position(offset)
    entry = _BRANCH.match(source.lines[line_number - 1])
    if not entry or not entry.start("name") < column <= entry.end("name"):
        return []

    path = entry["name"]
    depth = len(entry["lines"])
    for line in reversed(source.lines[: line_number - 1]):
        branch = _BRANCH.match(line)
        if branch and len(branch["lines"]) < depth:
            path = f"{branch['name'].rstrip('/')}/{path}"
            depth = len(branch["lines"])
        elif not branch and not _ONLY_LINES.fullmatch(line):
            top = _TOP.fullmatch(line)
            if top:
                return [f"{top['name'].rstrip('/')}/{path}", path]
            break
    return [path]
