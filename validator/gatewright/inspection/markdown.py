"""An inspection as Markdown, for a pull request.

All of the pack's own text is in code spans, where it cannot become a link, a mention, an image or a tag. The rows are
lists, since a table's cell can be ended from inside a code span.
"""

import re

from gatewright.inspection import wording
from gatewright.inspection.result import Inspection
from gatewright.inspection.unasked import Unasked
from gatewright.text.terminal import clipped, one_line

_MAX_TEXT = 200


def as_markdown(inspection: Inspection, max_rows: int | None) -> str:
    """The report with at most `max_rows` under each heading, or in full if that is None."""
    return _Writer(max_rows).report(inspection)


class _Writer:
    def __init__(self, max_rows: int | None) -> None:
        self.max_rows = max_rows

    def report(self, inspection: Inspection) -> str:
        before = inspection.before
        headings = wording.headings(inspection)
        code = self.code
        blocks = ["## What this pack costs, runs and hides"]
        if before:
            blocks = [
                "## What this change adds to the pack",
                f"Compared with {code(before.ref)} ({before.commit[:7]}).",
            ]

        costs = [f"{row.figure} {code(row.cost.name)} ({row.details})" for row in wording.cost_rows(inspection)]
        blocks += self.section(headings.costs, costs)
        if before and before.renames:
            renames = [f"{code(was)} is now {code(now)}" for was, now in before.renames]
            blocks += self.section(f"Renamed: {len(renames)}", renames)
        names = [code(name) for name in wording.name_only(inspection)]
        if names:
            blocks += self.section(f"Fall off the listing, and keep only their names: {len(names)}", names)
        blocks.append(wording.not_counted(inspection))

        blocks += self.section(headings.unasked, [self.unasked(row) for row in inspection.unasked])
        if inspection.unasked:
            blocks.append(wording.signs(inspection.unasked))
        if before and before.removed_unasked:
            blocks += self.section(headings.no_longer_run, [self.action(row) for row in before.removed_unasked])

        unseen = [f"{row.kind} at {code(f'{row.path}:{row.line}')}: {code(row.text)}" for row in inspection.unseen]
        blocks += self.section(headings.unseen, unseen)
        taken = [f"{code(row.name)} ({code(row.path)}) is also {code(row.hides)}" for row in inspection.namesakes]
        blocks += self.section(headings.namesakes, taken)
        if inspection.unread:
            unread = [code(f"{path} {reason}") for path, reason in inspection.unread.items()]
            blocks += self.section(headings.unread, unread)
        blocks.append(wording.DISCLAIMER)
        return "\n\n".join(block for block in blocks if block)

    def section(self, heading: str, rows: list[str]) -> list[str]:
        label, _, summary = heading.partition(": ")
        shown = rows[: self.max_rows]
        if len(shown) < len(rows):
            shown.append(wording.more_rows(len(rows) - len(shown)))
        return [f"**{label}:** {summary}", "\n".join(f"- {row}" for row in shown)]

    def action(self, row: Unasked) -> str:
        return f"{row.kind} {self.code(row.when)}, in {self.code(row.path)}: {self.code(' '.join(row.what.split()))}"

    def unasked(self, row: Unasked) -> str:
        lines = [self.action(row)]
        if wording.mark(row):
            lines[0] = f"**{wording.mark(row)}:** {lines[0]}"
        if row.changed_scripts:
            lines.append(f"changed: {self.code(', '.join(row.changed_scripts))}")
        sign = row.downloads or row.network
        if sign and sign not in row.what:
            lines.append(self.code(sign))
        return "\n  - ".join(lines)

    def code(self, text: str) -> str:
        """A code span that no backtick or line end in the text can close."""
        text = one_line(text)
        if self.max_rows is not None:
            text = clipped(text, _MAX_TEXT)
        if text and "`" not in text:
            return f"`{text}`"
        fence = "`" + max(re.findall("`+", text), key=len, default="")
        return f"{fence} {text} {fence}"
