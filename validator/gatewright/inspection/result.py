"""All that an inspection finds."""

from typing import NamedTuple

from gatewright.inspection.costs import Cost, costs
from gatewright.inspection.parts import parts_of
from gatewright.inspection.unasked import Unasked, unasked
from gatewright.inspection.unseen import Namesake, Unseen, namesakes, unseen


class Before(NamedTuple):
    """The pack as it was at the base of a change."""

    ref: str
    commit: str
    always: int
    listing: int
    costs: dict[str, Cost]
    """By the path that each part has now."""
    removed_costs: list[Cost]
    removed_unasked: list[Unasked]
    renames: list[tuple[str, str]]
    """The old and the new name of each part that is now called something else."""


class Inspection(NamedTuple):
    costs: list[Cost]
    unasked: list[Unasked]
    unseen: list[Unseen]
    namesakes: list[Namesake]
    unread: dict[str, str]
    always: int
    """The characters that the pack adds to every conversation."""
    listing: int
    """How many of those are in the listing of skills and commands."""
    before: Before | None = None
    """If it is given, the lists hold only what is new or different since then."""

    def growth(self, cost: Cost) -> tuple[int, int]:
        """How much more a part costs than it did, in every conversation and later."""
        was = self.before.costs.get(cost.path) if self.before else None
        if not was:
            return cost.always, cost.later
        return cost.always - was.always, cost.later - was.later


def inspect_path(target: str) -> Inspection:
    parts = parts_of(target)
    found = costs(parts)
    always = sum(cost.always for cost in found)
    listing = sum(cost.always for cost in found if cost.kind in ("skill", "command"))
    return Inspection(found, unasked(parts), unseen(parts), namesakes(parts), parts.unread, always, listing)
