"""An approach: every invariant answered, and real options compared."""

import re
from collections.abc import Iterator

from gatewright.documents.document import Document, says_nothing
from gatewright.documents.rules.specimens import specimen
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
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


def check(document: Document) -> Iterator[Finding]:
    source = document.source
    if (security := document.section("Security")) and document.is_filled(security):
        rows = document.table(security, "invariant")
        answered = {
            squashed(word)
            for row in rows
            for word in [row.cell("invariant"), *re.findall(r"[\w-]+", row.cell("invariant"))]
        }
        for invariant in document.config.invariants:
            if squashed(invariant) not in answered:
                message = f"The profile's invariant `{invariant}` is not answered."
                yield UNANSWERED.at(source, security.heading.start, message, "Add a row for it, with YES or NO.")
        if not rows and not document.config.invariants:
            help = "Derive a short list from the trust boundaries, in a table of Invariant, Answer and Reason."
            yield UNANSWERED.at(source, security.heading.start, "No invariant is answered.", help)
        for row in rows:
            name, answer = clipped(row.cell("invariant")), re.match(r"(?i)(yes|no)\W*$", row.cell("answer"))
            if not answer:
                yield UNANSWERED.at(
                    source, row.offset, f"`{name}` is answered neither YES nor NO.", "If in doubt, say YES."
                )
            elif says_nothing(row.cell("mitigation", "reason")):
                needed = "mitigation" if answer[1].lower() == "yes" else "reason"
                yield UNMITIGATED.at(
                    source, row.offset, f"`{name}` is {answer[1].upper()} with no {needed}.", f"Give the {needed}."
                )
    if (options := document.section("Options")) and document.is_filled(options):
        count = len(document.table(options))
        if not 2 <= count <= 3:
            message = f"The table compares {counted(count, 'option')}."
            yield OPTION_COUNT.at(source, options.heading.start, message, "Compare two or three that are real.")
