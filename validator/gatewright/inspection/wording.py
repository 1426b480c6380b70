"""The sentences that the text and the Markdown of an inspection share. None holds any of the pack's own text."""

from collections import Counter
from typing import NamedTuple

from gatewright.hosts.claude import listing
from gatewright.inspection.costs import Cost
from gatewright.inspection.result import Inspection
from gatewright.inspection.unasked import Unasked
from gatewright.text.terminal import counted

DISCLAIMER = "This comes from reading the files. Code can do more than its text shows, so it is no sign of safety."

_CHARACTERS_PER_TOKEN = 4


class Headings(NamedTuple):
    costs: str
    unasked: str
    no_longer_run: str
    unseen: str
    namesakes: str
    unread: str


class CostRow(NamedTuple):
    cost: Cost
    amount: int
    """What it costs in every conversation or, for a change, how much more."""
    figure: str
    details: str


def headings(inspection: Inspection) -> Headings:
    before = inspection.before
    added = ", added by this change" if before else ""
    return Headings(
        costs=_cost_heading(inspection),
        unasked=f"Runs without asking{', new or changed' if before else ''}: {_tally(inspection.unasked)}",
        no_longer_run=f"No longer runs: {_tally(before.removed_unasked if before else [])}",
        unseen=f"Text that a reviewer would not see{added}: {len(inspection.unseen) or 'none found'}",
        namesakes=f"Names that are taken{' by this change' if before else ''}: {len(inspection.namesakes) or 'none'}",
        unread=f"Could not be read: {len(inspection.unread)}",
    )


def _cost_heading(inspection: Inspection) -> str:
    always = inspection.always
    room = f"Skill descriptions use {inspection.listing:,} of the {listing.ROOM:,} characters that Claude Code allows."
    if not inspection.before:
        return f"In every conversation: {always:,} characters, about {always // _CHARACTERS_PER_TOKEN:,} tokens. {room}"
    growth = always - inspection.before.always
    if not growth:
        return f"In every conversation: still {always:,} characters. {room}"
    tokens = round(growth / _CHARACTERS_PER_TOKEN)
    return f"In every conversation: {growth:+,} characters, about {tokens:+,} tokens, to {always:,}. {room}"


def _tally(rows: list[Unasked]) -> str:
    kinds = Counter(row.kind for row in rows)
    return ", ".join(counted(number, kind) for kind, number in kinds.items()) or "nothing found"


def cost_rows(inspection: Inspection) -> list[CostRow]:
    before = inspection.before
    rows = []
    for cost in inspection.costs:
        always, later = inspection.growth(cost)
        is_changed = before is not None and cost.path in before.costs
        details = f"new {cost.kind}" if before and not is_changed else cost.kind
        if later:
            details += f"; {abs(later):,} {'more' if later > 0 else 'fewer'} {cost.when}"
        rows.append(CostRow(cost, always, f"{always:+,}" if before else f"{always:,}", details))
    for cost in before.removed_costs if before else ():
        rows.append(CostRow(cost, -cost.always, f"{-cost.always:+,}", f"removed {cost.kind}"))
    return rows


def name_only(inspection: Inspection) -> list[str]:
    """The skills and commands whose descriptions do not fit in the listing, and did before."""
    old = inspection.before.costs if inspection.before else {}
    had_fallen = {path for path, cost in old.items() if cost.is_name_only}
    return sorted(cost.name for cost in inspection.costs if cost.is_name_only and cost.path not in had_fallen)


def not_counted(inspection: Inspection) -> str:
    hooks = [row for row in inspection.unasked if row.when.startswith(("at SessionStart", "at UserPromptSubmit"))]
    if not hooks:
        return ""
    return f"Not counted: what {counted(len(hooks), 'hook')} may add at the start or at each prompt."


def signs(rows: list[Unasked]) -> str:
    downloading = [row for row in rows if row.downloads]
    networking = [row for row in rows if row.network]
    return f"Signs of downloading code to run: {len(downloading)}. Of reaching the network: {len(networking)}."


def mark(row: Unasked) -> str:
    if row.downloads:
        return "downloads"
    if row.network:
        return "network"
    return ""


def more_rows(count: int) -> str:
    return f"and {count} more, which --all shows"
