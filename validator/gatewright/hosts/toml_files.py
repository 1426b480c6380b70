"""Reads the TOML files in which some hosts keep their agents or commands."""

import re
import tomllib
from typing import Any

from gatewright.hosts.reading import Reading, dropped
from gatewright.text.source import Source


def parse_toml(text: str) -> dict[str, Any] | Reading:
    """The file's keys, or a refusal if it is not valid TOML."""
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        return _invalid_toml(str(error), text)


def _invalid_toml(message: str, text: str) -> Reading:
    problem = message.partition(" (at ")[0]
    remedy = "Mend this line."
    if "\\" in problem:
        remedy = "Put the text between ''' marks, where a backslash is plain."

    # An error at the end of the document names no line.
    line = max(text.count("\n"), 1)
    named_line = re.search(r"at line (\d+)", message)
    if named_line:
        line = int(named_line[1])
    return dropped(f"it is not valid TOML ({problem})", remedy, line)


def line_of_toml_key(source: Source, key: str) -> int:
    """The first line that sets a top-level key, as `key =`, `"key" =`, `key.part =` or `[key]` does."""
    pattern = rf"""^[ \t\["]*{re.escape(key)}["\s]*[=\].]"""
    found = re.search(pattern, source.text, re.MULTILINE)
    if not found:
        return 1
    line, _ = source.position(found.start())
    return line
