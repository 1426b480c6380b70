"""Rules for an approach: it answers every invariant, and compares real options."""

import re
from collections.abc import Iterator

from gatewright.documents.document import Document, TableRow, says_nothing
from gatewright.documents.rules.examples import specimen
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import squashed
from gatewright.text.terminal import clipped, counted

UNANSWERED = Rule(
    "invariant-not-answered",
    "error",
    "An invariant of the profile has no row under Security, or its answer is not YES or NO.",
    bad=specimen("approach", "YES", "Maybe"),
    good=specimen("approach", "stays-inside | YES", "`stays-inside` | **Yes**"),
    command="check",
)
UNMITIGATED = Rule(
    "invariant-not-mitigated",
    "error",
    "An invariant is answered YES with no mitigation, or NO with no reason.",
    bad=specimen("approach", "Names hold letters only.", "None"),
    good=specimen("approach", "Names hold letters only.", "None of a title's slashes is kept."),
    command="check",
)
OPTION_COUNT = Rule(
    "option-count",
    "error",
    "An approach does not compare two or three options. One is no comparison, and four are a survey.",
    bad=specimen("approach", "| Archive | One zip file |\n", ""),
    good=specimen("approach", "| Archive |", "| Mail | One message |\n| Archive |"),
    command="check",
)

_YES_OR_NO = lazy_pattern(r"(?i)(yes|no)\W*$")


def check(document: Document) -> Iterator[Finding]:
    yield from _check_invariants(document)
    yield from _check_options(document)


def _check_invariants(document: Document) -> Iterator[Finding]:
    security = document.section("Security")
    if not security or not document.is_filled(security):
        return
    source = document.source
    rows = document.table(security, "invariant")
    answered = _invariants_named_in(rows)
    for invariant in document.config.invariants:
        if squashed(invariant) not in answered:
            message = f"The profile's invariant `{invariant}` is not answered."
            yield UNANSWERED.at(source, security.heading.start, message, "Add a row for it, with YES or NO.")
    if not rows and not document.config.invariants:
        help = "Derive a short list from the trust boundaries, in a table of Invariant, Answer and Reason."
        yield UNANSWERED.at(source, security.heading.start, "No invariant is answered.", help)
    for row in rows:
        yield from _check_answer(document, row)


def _invariants_named_in(rows: list[TableRow]) -> set[str]:
    """The ids that the rows may stand for. An id is either the whole Invariant cell or one word of it."""
    names = []
    for row in rows:
        cell = row.cell("invariant")
        names.append(cell)
        names.extend(re.findall(r"[\w-]+", cell))
    return {squashed(name) for name in names}


def _check_answer(document: Document, row: TableRow) -> Iterator[Finding]:
    name = clipped(row.cell("invariant"))
    answer = _YES_OR_NO.match(row.cell("answer"))
    if not answer:
        message = f"`{name}` is answered neither YES nor NO."
        yield UNANSWERED.at(document.source, row.offset, message, "If in doubt, say YES.")
    elif says_nothing(row.cell("mitigation", "reason")):
        needed = "mitigation" if answer[1].lower() == "yes" else "reason"
        message = f"`{name}` is {answer[1].upper()} with no {needed}."
        yield UNMITIGATED.at(document.source, row.offset, message, f"Give the {needed}.")


def _check_options(document: Document) -> Iterator[Finding]:
    options = document.section("Options")
    if not options or not document.is_filled(options):
        return
    count = len(document.table(options))
    if not 2 <= count <= 3:
        message = f"The table compares {counted(count, 'option')}."
        yield OPTION_COUNT.at(document.source, options.heading.start, message, "Compare two or three that are real.")
