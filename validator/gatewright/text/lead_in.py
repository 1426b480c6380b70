"""The line that introduces a list or a table, which often says what its items are."""

from gatewright.text.patterns import lazy_pattern

LIST_LINE = lazy_pattern(r"\s*(?:$|[-*+|]\s|\d+\.\s)")
"""A list item, a table row or a blank line."""


def line_above_list(text: str, offset: int, reach: int) -> str:
    """The nearest line within `reach` characters before `offset` that is no item, row or blank, or ""."""
    lines = text[max(0, offset - reach) : offset].split("\n")
    for line in reversed(lines):
        if not LIST_LINE.match(line):
            return line
    return ""
