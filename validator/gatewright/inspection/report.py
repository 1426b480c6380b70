"""An inspection, as one screen or as JSON. It gives facts, and no verdict."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gatewright.hosts.claude import listing
from gatewright.inspection.costs import Cost, costs
from gatewright.inspection.parts import parts_of
from gatewright.inspection.unasked import Unasked, unasked
from gatewright.inspection.unseen import Namesake, Unseen, namesakes, unseen
from gatewright.text.terminal import clipped, counted, one_line

FORMAT_VERSION = 1

_BAR_WIDTH = 16
_SCREEN_WIDTH = 118
_CHARACTERS_PER_TOKEN = 4
_MAX_NAMES = 20
_DISCLAIMER = "This comes from reading the files. Code can do more than its text shows, so it is no sign of safety."


class Inspection(NamedTuple):
    costs: list[Cost]
    unasked: list[Unasked]
    unseen: list[Unseen]
    namesakes: list[Namesake]
    unread: dict[str, str]

    @property
    def always(self) -> int:
        """The characters that the pack adds to every conversation."""
        return sum(cost.always for cost in self.costs)

    @property
    def listing(self) -> int:
        """How many of those are in the listing of skills and commands."""
        return sum(cost.always for cost in self.costs if cost.kind in ("skill", "command"))


def inspect_path(target: str) -> Inspection:
    parts = parts_of(target)
    return Inspection(costs(parts), unasked(parts), unseen(parts), namesakes(parts), parts.unread)


def as_json(inspection: Inspection) -> str:
    report = {
        "version": FORMAT_VERSION,
        "summary": {
            "always": inspection.always,
            "listing": inspection.listing,
            "listing_room": listing.ROOM,
        },
        "costs": [row._asdict() for row in inspection.costs],
        "unasked": [row._asdict() for row in inspection.unasked],
        "unseen": [row._asdict() for row in inspection.unseen],
        "namesakes": [row._asdict() for row in inspection.namesakes],
        "unread": inspection.unread,
    }
    return json.dumps(report, indent=2)


def as_text(inspection: Inspection, max_rows: int | None) -> str:
    """The report with at most `max_rows` under each heading, or in full if that is None."""
    # The less important sections get fewer rows, so that all fit on one screen.
    fewer_rows = None if max_rows is None else max_rows - 2
    sections = [
        _cost_section(inspection, max_rows),
        _unasked_section(inspection.unasked, max_rows),
        _unseen_section(inspection.unseen, fewer_rows),
        _namesake_section(inspection.namesakes, fewer_rows),
    ]
    if inspection.unread:
        rows = [f"{path} {reason}" for path, reason in inspection.unread.items()]
        sections.append(_section(f"Could not be read: {len(rows)}", rows, max_rows))

    lines = []
    for section in sections:
        lines += [one_line(line) for line in section]
        lines.append("")
    lines.append(_DISCLAIMER)
    if max_rows is not None:
        lines = [clipped(line, _SCREEN_WIDTH) for line in lines]
    return "\n".join(lines)


def _section(heading: str, rows: Sequence[str], max_rows: int | None) -> list[str]:
    shown = rows[:max_rows]
    lines = [heading]
    lines += [f"  {row}" for row in shown]
    if len(shown) < len(rows):
        lines.append(_more_rows(len(rows) - len(shown)))
    return lines


def _more_rows(count: int) -> str:
    return f"  and {count} more, which --all shows"


def _cost_section(inspection: Inspection, max_rows: int | None) -> list[str]:
    tokens = inspection.always // _CHARACTERS_PER_TOKEN
    heading = (
        f"In every conversation: {inspection.always:,} characters, about {tokens:,} tokens. "
        f"The listing takes {inspection.listing:,} of its {listing.ROOM:,}."
    )
    largest = max((cost.always for cost in inspection.costs), default=0)
    rows = [_cost_row(cost, largest) for cost in inspection.costs]
    lines = _section(heading, rows, max_rows)

    names = sorted(cost.name for cost in inspection.costs if cost.is_name_only)
    if names:
        shown = names if max_rows is None else names[:_MAX_NAMES]
        lines.append(f"  {len(names)} fall off the listing, and keep only their names: {', '.join(shown)}")

    hooks = [row for row in inspection.unasked if row.when.startswith(("at SessionStart", "at UserPromptSubmit"))]
    if hooks:
        lines.append(f"  Not counted: what {counted(len(hooks), 'hook')} may add at the start or at each prompt.")
    return lines


def _cost_row(cost: Cost, largest: int) -> str:
    bar = ""
    if cost.always:
        bar = "#" * math.ceil(_BAR_WIDTH * cost.always / largest)
    details = cost.kind
    if cost.later:
        details += f"; {cost.later:,} more {cost.when}"
    return f"{bar:<{_BAR_WIDTH}} {cost.always:>7,}  {cost.name} ({details})"


def _unasked_section(rows: list[Unasked], max_rows: int | None) -> list[str]:
    if not rows:
        return ["Runs without asking: nothing found"]

    kinds = Counter(row.kind for row in rows)
    tally = ", ".join(counted(number, kind) for kind, number in kinds.items())
    downloading = [row for row in rows if row.downloads]
    networking = [row for row in rows if row.network]
    lines = [
        f"Runs without asking: {tally}",
        f"  Signs of downloading code to run: {len(downloading)}. Of reaching the network: {len(networking)}.",
    ]

    shown = rows
    if max_rows is not None:
        shown = _first_of_each_file_first(rows)[:max_rows]
    for row in shown:
        lines += _unasked_lines(row, in_full=max_rows is None)
    if len(shown) < len(rows):
        lines.append(_more_rows(len(rows) - len(shown)))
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
    if row.downloads:
        mark = "[downloads] "
    elif row.network:
        mark = "[network] "
    else:
        mark = ""
    what = " ".join(row.what.split())
    lines = [f"  {mark}{row.kind} {row.when}, in {row.path}", f"      {what}"]

    sign = row.downloads or row.network
    if in_full and sign and sign not in row.what:
        lines.append(f"      {sign}")
    return lines


def _unseen_section(found: list[Unseen], max_rows: int | None) -> list[str]:
    heading = f"Text that a reviewer would not see: {len(found) or 'none found'}"
    rows = [f"{row.path}:{row.line}  {row.kind}: {row.text}" for row in found]
    return _section(heading, rows, max_rows)


def _namesake_section(found: list[Namesake], max_rows: int | None) -> list[str]:
    heading = f"Names that are taken: {len(found) or 'none'}"
    rows = [f"{row.name} ({row.path}) is also {row.hides}" for row in found]
    return _section(heading, rows, max_rows)
