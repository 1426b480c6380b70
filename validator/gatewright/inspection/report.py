"""An inspection, as one screen or as JSON. It gives facts, and no verdict."""

import json
import math
import textwrap
from collections.abc import Sequence
from typing import Any

from gatewright.hosts.claude import listing
from gatewright.inspection import wording
from gatewright.inspection.result import Inspection
from gatewright.inspection.unasked import Unasked
from gatewright.text.terminal import clipped, one_line

FORMAT_VERSION = 1

_BAR_WIDTH = 16
_SCREEN_WIDTH = 118
_MAX_NAMES = 20
_MAX_UNSEEN_TEXT = 500


def as_json(inspection: Inspection) -> str:
    costs = [row._asdict() for row in inspection.costs]
    report = {
        "version": FORMAT_VERSION,
        "summary": {
            "always": inspection.always,
            "listing": inspection.listing,
            "listing_room": listing.ROOM,
        },
        "costs": costs,
        "unasked": [_json_unasked(row) for row in inspection.unasked],
        "unseen": [row._asdict() | {"text": clipped(row.text, _MAX_UNSEEN_TEXT)} for row in inspection.unseen],
        "namesakes": [row._asdict() for row in inspection.namesakes],
        "unread": inspection.unread,
    }
    before = inspection.before
    if before:
        for row, cost in zip(costs, inspection.costs, strict=True):
            row["always_added"], row["later_added"] = inspection.growth(cost)
        report["base"] = {
            "ref": before.ref,
            "commit": before.commit,
            "always": before.always,
            "listing": before.listing,
            "always_added": inspection.always - before.always,
            "removed_costs": [row._asdict() for row in before.removed_costs],
            "removed_unasked": [_json_unasked(row) for row in before.removed_unasked],
        }
    return json.dumps(report, indent=2)


def _json_unasked(row: Unasked) -> dict[str, Any]:
    fields = row._asdict()
    del fields["scripts"]
    if not row.changed_scripts:
        del fields["changed_scripts"]
    return fields


def as_text(inspection: Inspection, max_rows: int | None) -> str:
    """The report with at most `max_rows` under each heading, or in full if that is None."""
    before = inspection.before
    headings = wording.headings(inspection)
    # The less important sections get fewer rows, so that all fit on one screen.
    fewer_rows = None if max_rows is None else max_rows - 2

    sections = []
    if before:
        sections.append([f"What has changed since {before.ref} ({before.commit[:7]})"])
    sections.append(_cost_section(headings.costs, inspection, max_rows))
    sections.append(_unasked_section(headings.unasked, inspection.unasked, max_rows))
    if before and before.removed_unasked:
        rows = [f"{row.kind} {row.when}: {' '.join(row.what.split())}" for row in before.removed_unasked]
        sections.append(_section(headings.no_longer_run, rows, fewer_rows))
    rows = [f"{row.path}:{row.line}  {row.kind}: {row.text}" for row in inspection.unseen]
    sections.append(_section(headings.unseen, rows, fewer_rows))
    rows = [f"{row.name} ({row.path}) is also {row.hides}" for row in inspection.namesakes]
    sections.append(_section(headings.namesakes, rows, fewer_rows))
    if inspection.unread:
        rows = [f"{path} {reason}" for path, reason in inspection.unread.items()]
        sections.append(_section(headings.unread, rows, max_rows))

    lines = []
    for section in sections:
        lines += [one_line(line) for line in section]
        lines.append("")
    lines.append(wording.DISCLAIMER)
    if max_rows is not None:
        lines = [clipped(line, _SCREEN_WIDTH) for line in lines]
    return "\n".join(lines)


def _section(heading: str, rows: Sequence[str], max_rows: int | None) -> list[str]:
    shown = rows[:max_rows]
    lines = [heading]
    lines += [f"  {row}" for row in shown]
    if len(shown) < len(rows):
        lines.append(f"  {wording.more_rows(len(rows) - len(shown))}")
    return lines


def _cost_section(heading: str, inspection: Inspection, max_rows: int | None) -> list[str]:
    rows = wording.cost_rows(inspection)
    largest = max((row.amount for row in rows), default=0)
    lines = _section(heading, [_cost_line(row, largest) for row in rows], max_rows)
    lines[:1] = textwrap.wrap(heading, _SCREEN_WIDTH)

    if inspection.before:
        lines += [f"  {was} is now {now}" for was, now in inspection.before.renames[:max_rows]]
    names = wording.name_only(inspection)
    if names:
        shown = names if max_rows is None else names[:_MAX_NAMES]
        lines.append(f"  {len(names)} fall off the listing, and keep only their names: {', '.join(shown)}")
    not_counted = wording.not_counted(inspection)
    if not_counted:
        lines.append(f"  {not_counted}")
    return lines


def _cost_line(row: wording.CostRow, largest: int) -> str:
    bar = ""
    if row.amount > 0:
        bar = "#" * math.ceil(_BAR_WIDTH * row.amount / largest)
    return f"{bar:<{_BAR_WIDTH}} {row.figure:>7}  {row.cost.name} ({row.details})"


def _unasked_section(heading: str, rows: list[Unasked], max_rows: int | None) -> list[str]:
    if not rows:
        return [heading]
    lines = [heading, f"  {wording.signs(rows)}"]
    shown = rows
    if max_rows is not None:
        shown = _first_of_each_file_first(rows)[:max_rows]
    for row in shown:
        lines += _unasked_lines(row, in_full=max_rows is None)
    if len(shown) < len(rows):
        lines.append(f"  {wording.more_rows(len(rows) - len(shown))}")
    return lines


def _first_of_each_file_first(rows: list[Unasked]) -> list[Unasked]:
    """Reorder the rows so that one screen shows as many different files as it can."""
    first: dict[str, Unasked] = {}
    others = []
    for row in rows:
        if row.path in first:
            others.append(row)
        else:
            first[row.path] = row
    return [*first.values(), *others]


def _unasked_lines(row: Unasked, *, in_full: bool) -> list[str]:
    mark = f"[{wording.mark(row)}] " if wording.mark(row) else ""
    what = " ".join(row.what.split())
    lines = [f"  {mark}{row.kind} {row.when}, in {row.path}", f"      {what}"]
    if row.changed_scripts:
        lines.append(f"      changed: {', '.join(row.changed_scripts)}")

    sign = row.downloads or row.network
    if (in_full or row.changed_scripts) and sign and sign not in row.what:
        lines.append(f"      {sign}")
    return lines
