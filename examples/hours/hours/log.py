"""The log: one `day,project,minutes` row for each entry, only ever appended to."""

import re
from datetime import date
from typing import NamedTuple


class LogError(Exception):
    """A problem that the user can mend."""


class Entry(NamedTuple):
    day: date
    project: str
    minutes: int


def parse(fields):
    if len(fields) != 3:
        raise LogError("expected day,project,minutes")
    day, project, minutes = fields
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,39}", project):
        raise LogError("a project is a letter and up to 39 more of a-z, 0-9 and -")
    if not re.fullmatch(r"[0-9]{1,4}", minutes) or not 1 <= int(minutes) <= 1440:
        raise LogError("minutes run from 1 to 1440")
    try:
        return Entry(date.fromisoformat(day), project, int(minutes))
    except ValueError:
        raise LogError("a day is written 2025-03-31") from None


def parse_rows(data):
    entries = []
    for number, row in enumerate(data.splitlines(), 1):
        try:
            entries.append(parse(row.decode("ascii", "replace").split(",")))
        except LogError as problem:
            raise LogError(f"row {number}: {problem}") from None
    return entries


def read(path):
    return parse_rows(path.read_bytes()) if path.exists() else []


def append(path, entries):
    with path.open("a", encoding="ascii") as file:
        file.write("".join(f"{entry.day},{entry.project},{entry.minutes}\n" for entry in entries))
