"""Reads attack vectors, and the tables that refer to them."""

import re
from typing import NamedTuple

from gatewright.documents.document import Document, TableRow
from gatewright.text.markdown import plain_title

ORDINARY_USES = "Ordinary uses"
"""A brief's section. Briefs from before it existed lack it, so it is not required."""

SEVERITIES = ("Critical", "High", "Medium", "Low")
FINDING_SEVERITIES = (*SEVERITIES, "Note")

# The numbers that a cell begins with: "Vectors 1, 3-4 and V7".
_LEADING_NUMBERS = re.compile(r"(?i)(?:vectors?|[v#\d\s,&\u2013-]|and)+")
_NUMBER_RANGE = re.compile(r"(\d{1,3})(?:\s*[-\u2013]\s*(\d{1,3}))?")


class Vector(NamedTuple):
    """One row of the Attack vectors table."""

    number: int
    name: str
    row: TableRow

    @property
    def words(self) -> set[str]:
        """The longer words of its name and description."""
        text = f"{self.name} {self.row.cell('description')}"
        return set(re.findall(r"\w{4,}", text.lower()))


def vectors(document: Document) -> list[Vector]:
    """The document's attack vectors. One without a number is numbered by its position."""
    rows = document.table(document.section("Attack vectors"), "vector")
    found = []
    for position, row in enumerate(rows, 1):
        # A column headed "#" has the title "", as punctuation is dropped.
        digits = re.search(r"\d{1,6}", row.cell("", "id", "no", "number"))
        number = int(digits[0]) if digits else position
        found.append(Vector(number, row.cell("vector"), row))
    return found


def referred_to(row: TableRow, known: list[Vector]) -> list[int]:
    """The numbers of the vectors that a row's Vector cell names, by name or by number."""
    cell = row.cell("vector")
    name = plain_title(cell)
    if name:
        by_name = [vector.number for vector in known if plain_title(vector.name) == name]
        if by_name:
            return by_name
    leading = _LEADING_NUMBERS.match(cell)
    if not leading:
        return []
    numbers: list[int] = []
    for first, last in _NUMBER_RANGE.findall(leading[0]):
        numbers.extend(range(int(first), int(last or first) + 1))
    return numbers


def severity(row: TableRow) -> str:
    return row.cell("severity").capitalize()


def audit_rows(document: Document) -> list[TableRow]:
    return document.table(document.section("Findings"), "severity")


def resolution(row: TableRow) -> str:
    """What became of a finding: Open, Fixed, Accepted, or "" for anything else."""
    match = re.match(r"(?i)(open|fixed|resolved|accepted)\b", row.cell("resolution"))
    if not match:
        return ""
    word = match[1].capitalize()
    if word == "Resolved":
        return "Fixed"
    return word
