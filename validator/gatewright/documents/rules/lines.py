"""Rules for cited lines: they exist, hold what the document says, and are still where they were."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gatewright.documents.citations import Citation, Lines, format_ranges, parse_ranges, pins, symbol_beside
from gatewright.documents.code import has_symbol, last_name, lines_with
from gatewright.documents.document import Document
from gatewright.documents.feature_work import FeatureWork
from gatewright.documents.relocation import relocate
from gatewright.documents.rules import excerpts
from gatewright.documents.rules.examples import STORE, plan
from gatewright.report.finding import Finding
from gatewright.report.rules import BASE, Rule
from gatewright.text.source import Edit

_AT_BASE = plan(f"Base commit: {BASE}\n\nFollow `store.py:4-5`.") | {f"{BASE}/store.py": STORE["store.py"]}

OUT_OF_RANGE = Rule(
    "cited-lines-missing",
    "error",
    "A citation gives lines that the file does not have.",
    bad=plan("Follow `store.py:4-9`."),
    good=plan("Follow `store.py:4-5`, and serve it on `localhost:8000`."),
    command="check",
)
WRONG_SYMBOL = Rule(
    "cited-symbol-elsewhere",
    "error",
    "A symbol named beside a citation is not in those lines and does not enclose them.",
    bad=plan("Follow `load` (`store.py:1`)."),
    good=plan("Follow `load` (`store.py:5`)."),
    command="check",
)
MOVED = Rule(
    "citation-moved",
    "error",
    "The lines cited at the base commit have moved. `--fix` corrects the numbers, and records in a comment what "
    "they point at.",
    bad=_AT_BASE | {"store.py": "import os\n" + STORE["store.py"]},
    good=_AT_BASE | {"store.py": STORE["store.py"] + "# The end.\n"},
    command="check",
)
STALE = Rule(
    "citation-stale",
    "error",
    "The lines cited at the base commit have changed, or now stand in several places. Someone must look again.",
    bad=_AT_BASE | {"store.py": STORE["store.py"].replace("loads", "load")},
    good=_AT_BASE | {"store.py": STORE["store.py"].replace("import json", "import ujson as json")},
    command="check",
)
UNKNOWN_BASE = Rule(
    "base-commit-unknown",
    "warning",
    "The repository does not have the base commit, so citations are compared with the working tree alone.",
    bad=plan("Base commit: 0123abc"),
    good=_AT_BASE,
    command="check",
)


class _Origin(NamedTuple):
    """The commit at which a citation was made, or "" if that is unknown, and the lines that it gave then."""

    commit: str
    ranges: tuple[Lines, ...]


def check_base(document: Document) -> Iterator[Finding]:
    base = document.base_commit
    if base and not document.project.has_commit(base[1]):
        message = "The repository has no such commit, so lines that have moved since cannot be found."
        yield UNKNOWN_BASE.at(document.source, base.start(1), message, "Fetch it, or correct the hash.")


def check(document: Document, citation: Citation, path: Path, *, own_format: bool) -> Iterator[Finding]:
    """Check one citation of lines. `own_format` says that the document is in one of this pack's formats."""
    repository = document.project
    now = repository.lines(path)
    if now is None:
        return
    origin = _origin(document, citation)
    then = None
    if origin.commit and repository.has_commit(origin.commit):
        then = repository.lines(path, origin.commit)

    faults_now = _faults(document, citation, citation.ranges, now, own_format)
    if then is None or (then == now and origin.ranges == citation.ranges):
        yield from faults_now
        return
    faults_then = _faults(document, citation, origin.ranges, then, own_format)
    if not faults_then:
        yield from _check_drift(document, citation, origin, then, now)
    elif faults_now:
        # It must be wrong today too. Otherwise it was written against work that was not yet committed.
        yield from faults_then


def check_changed_by_own_work(
    document: Document, citation: Citation, path: Path, work: FeatureWork, *, own_format: bool
) -> Iterator[Finding]:
    """Check a citation of a file that the document's own feature has changed. Only one that never was right counts."""
    if work.is_as_checked:
        return
    project = document.project
    origin = _origin(document, citation)
    versions = [(citation.ranges, project.lines(path))]
    if work.base:
        versions.append((citation.ranges, project.lines(path, work.base)))
    if origin.commit:
        versions.append((origin.ranges, project.lines(path, origin.commit)))
    faults: list[Finding] = []
    for ranges, lines in versions:
        if lines is None:
            continue
        faults = _faults(document, citation, ranges, lines, own_format)
        if not faults:
            return
    yield from faults


def _origin(document: Document, citation: Citation) -> _Origin:
    recorded = list(pins(document, citation))
    for pin in recorded:
        pinned_ranges, commit, ranges_then = pin[1], pin[2], pin[3]
        if pinned_ranges == format_ranges(citation.ranges):
            ranges = parse_ranges(ranges_then)
            if len(ranges) == len(citation.ranges):
                return _Origin(commit, ranges)
    # A pin that does not fit means that a person has renumbered the citation since the base commit.
    if recorded or not document.base_commit:
        return _Origin("", citation.ranges)
    return _Origin(document.base_commit[1], citation.ranges)


def _faults(
    document: Document, citation: Citation, ranges: tuple[Lines, ...], lines: list[str], own_format: bool
) -> list[Finding]:
    """What is wrong with a citation, taken as these ranges of one version of the file."""
    outside = [each for each in ranges if not 1 <= each.first <= each.last <= len(lines)]
    if outside:
        message = f"{_shown(citation)} is not a range within the file, which has {len(lines)} lines."
        help = "Open the file, and cite what you see."
        # Some viewers number the empty line after the last.
        is_one_over = all(1 <= each.first < each.last == len(lines) + 1 for each in outside)
        doubtful = is_one_over and not own_format
        return [OUT_OF_RANGE.at(document.source, citation.offset, message, help, doubtful=doubtful)]
    return [
        *_check_symbol(document, citation, ranges, lines, own_format),
        *excerpts.check(document, citation, ranges, lines, own_format),
    ]


def _check_symbol(
    document: Document, citation: Citation, ranges: tuple[Lines, ...], lines: list[str], own_format: bool
) -> Iterator[Finding]:
    symbol = symbol_beside(document, citation)
    if not symbol or any(has_symbol(symbol.name, each, lines) for each in ranges):
        return
    message = f"`{symbol.name}` is not at {_shown(citation)}."
    elsewhere = lines_with(last_name(symbol.name), lines)
    if elsewhere:
        numbers = ", ".join(str(number) for number in elsewhere[:3])
        yield WRONG_SYMBOL.at(document.source, citation.offset, message, f"It appears at line {numbers}.")
        return
    # Side by side, a name that the file lacks is more likely what the lines are to become.
    if symbol.tie == "side by side":
        return
    before, _ = document.source.line_around(citation.start)
    may_be_new = symbol.tie != "brackets" or excerpts.speaks_of_change(before)
    help = "The file does not have that name."
    yield WRONG_SYMBOL.at(document.source, citation.offset, message, help, doubtful=may_be_new and not own_format)


def _check_drift(
    document: Document, citation: Citation, origin: _Origin, then: list[str], now: list[str]
) -> Iterator[Finding]:
    """Report a citation that was right when it was made, if its lines have moved or changed since."""
    relocated = [relocate(each, then, now) for each in origin.ranges]
    new_ranges = tuple(each for each in relocated if isinstance(each, Lines))
    if len(new_ranges) < len(relocated):
        if "gone" in relocated:
            message = f"The text that was cited as {_shown(citation)} has changed or is gone."
        else:
            message = f"The text that was cited as {_shown(citation)} cannot be told from other lines like it."
        help = (
            f"Compare with `git show {origin.commit[:12]}:{citation.path}`, "
            "renumber it, and put `<!-- cited v1 now -->` straight after it."
        )
        yield STALE.at(document.source, citation.offset, message, help)
    elif new_ranges != citation.ranges:
        edits = [
            _renumber(document, citation, new_ranges),
            _replace_pins(document, citation, origin, new_ranges),
        ]
        message = f"The text that was cited as {_shown(citation)} is now at {format_ranges(new_ranges)}."
        yield MOVED.at(document.source, citation.offset, message, "Run `gatewright check --fix`.", edits=edits)


def _renumber(document: Document, citation: Citation, new_ranges: tuple[Lines, ...]) -> Edit:
    """The edit that changes only a citation's digits, so that `#L3-L9` and `lines 3-9` keep their form."""
    start, end = citation.numbers
    parts = document.text[start:end].split(",")
    renumbered = [_with_numbers(part, lines) for part, lines in zip(parts, new_ranges, strict=True)]
    return Edit(start, end, ",".join(renumbered))


def _with_numbers(text: str, lines: Lines) -> str:
    numbers = iter((lines.first, lines.last))
    return re.sub(r"\d+", lambda _: str(next(numbers)), text)


def _replace_pins(document: Document, citation: Citation, origin: _Origin, new_ranges: tuple[Lines, ...]) -> Edit:
    """The edit that records, after a citation, which lines of which commit its new numbers stand for."""
    pin = f"<!-- cited v1 {format_ranges(new_ranges)} = {origin.commit[:12]}:{format_ranges(origin.ranges)} -->"
    end = citation.end
    for old_pin in pins(document, citation):
        end = old_pin.end()
    return Edit(citation.end, end, pin)


def _shown(citation: Citation) -> str:
    return f"`{citation.path}:{format_ranges(citation.ranges)}`"
