"""What a change adds to a pack's cost, to what runs unasked and to unseen text."""

import os
import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from gatewright.errors import NothingToCheckError
from gatewright.inspection.result import Before, Inspection, inspect_path
from gatewright.inspection.unasked import Unasked, with_added_code, with_rules
from gatewright.lint.change.base import Base, base_of
from gatewright.lint.change.renames import renames
from gatewright.lint.files import Files

Row = TypeVar("Row")

_NOTHING = Inspection([], [], [], [], {}, always=0, listing=0)
# A comma between two permission rules, and not one inside a rule's brackets.
_BETWEEN_RULES = re.compile(r", (?![^()]*\))")
_NAME_IN_WHEN = re.compile(r"(?<=once |when )/\S+|(?<=while )\S+|(?<=, in )\S+")


def inspect_change(target: str, ref: str) -> Inspection:
    """The inspection of a target, with only the rows that are new or different since its merge base with `ref`."""
    with base_of([target], ref) as base:
        old = _inspect_base(base, target)
        try:
            new = inspect_path(target)
        except NothingToCheckError:
            if old is _NOTHING:
                raise
            new = _NOTHING
        renamed = _renamed_paths(base, target, old, new)

    def path_now(path: str) -> str:
        return renamed.get(path, path)

    old_costs = {path_now(cost.path): cost for cost in old.costs}
    new_paths = {cost.path for cost in new.costs}
    old_unasked = [row._replace(path=path_now(row.path)) for row in old.unasked]
    unasked, no_longer_run = _compare_unasked(old_unasked, new.unasked)

    old_unseen = [row._replace(path=path_now(row.path)) for row in old.unseen]
    gone, unseen = _unpaired(old_unseen, new.unseen, lambda row: (row.path, row.kind, row.text))
    _, unseen = _unpaired(gone, unseen, lambda row: (row.kind, row.text))
    _, namesakes = _unpaired(old.namesakes, new.namesakes, lambda row: (row.name, row.hides))

    removed_costs = [cost for path, cost in old_costs.items() if path not in new_paths]
    names = [(old_costs[cost.path].name, cost.name) for cost in new.costs if cost.path in old_costs]
    new_names = [(was, now) for was, now in names if was != now]
    before = Before(base.ref, base.commit, old.always, old.listing, old_costs, removed_costs, no_longer_run, new_names)
    # Whether a file that cannot be read has changed is not known, so `unread` stays whole.
    change = new._replace(unasked=unasked, unseen=unseen, namesakes=namesakes, before=before)
    costs = [cost for cost in new.costs if cost.path not in old_costs or any(change.growth(cost))]
    # What is paid in every conversation comes first, even if it has fallen.
    costs.sort(key=lambda cost: (change.growth(cost)[0] != 0, change.growth(cost)), reverse=True)
    return change._replace(costs=costs)


def _inspect_base(base: Base, target: str) -> Inspection:
    copy = base.in_copy(target)
    if not os.path.lexists(copy):
        return _NOTHING
    try:
        return inspect_path(copy)
    except NothingToCheckError:
        return _NOTHING


def _renamed_paths(base: Base, target: str, old: Inspection, new: Inspection) -> dict[str, str]:
    """The new path of each file that was renamed, both as the rows give them."""
    top = os.path.abspath(target if os.path.isdir(target) else os.path.dirname(target))

    def paths(inspection: Inspection) -> dict[str, str]:
        shown = [row.path for rows in (inspection.costs, inspection.unasked, inspection.unseen) for row in rows]
        return {os.path.normpath(os.path.join(top, path)): path for path in shown}

    old_paths, new_paths = paths(old), paths(new)
    return {old_paths[was]: new_paths[now] for was, now in renames(base, old_paths, new_paths, Files()).items()}


def _compare_unasked(old: list[Unasked], new: list[Unasked]) -> tuple[list[Unasked], list[Unasked]]:
    """What runs now and did not, with what runs a script that has changed; and what no longer runs."""
    old_scripts = {path: text for row in old for path, text in row.scripts}
    old_texts = set(old_scripts.values())

    def in_place(row: Unasked) -> Hashable:
        return row.kind, row.path, _NAME_IN_WHEN.sub("", row.when), row.what

    def anywhere(row: Unasked) -> Hashable:
        return row.kind, row.when, row.what

    rows = _one_rule_each(new)
    gone, added = _unpaired(_one_rule_each(old), rows, in_place)
    gone, added = _unpaired(gone, added, anywhere)

    changed = []
    for row in rows:
        edited = [(path, text) for path, text in row.scripts if text not in old_texts]
        if edited and row not in added:
            changed.append(with_added_code(row, edited, old_scripts))
    found = sorted([*_rules_together(added), *changed], key=lambda row: (not row.downloads, not row.network))
    return found, _rules_together(gone)


def _one_rule_each(rows: list[Unasked]) -> list[Unasked]:
    """The rows, with each grant split into its rules, so that a list that gains one shows that one."""
    split = []
    for row in rows:
        if row.kind == "grant":
            split += [row._replace(what=rule) for rule in dict.fromkeys(_BETWEEN_RULES.split(row.what))]
        else:
            split.append(row)
    return split


def _rules_together(rows: list[Unasked]) -> list[Unasked]:
    grants: dict[tuple[str, str], list[Unasked]] = {}
    for row in rows:
        if row.kind == "grant":
            grants.setdefault((row.path, row.when), []).append(row)
    joined = [with_rules(same[0], [row.what for row in same]) for same in grants.values()]
    return [row for row in rows if row.kind != "grant"] + joined


def _unpaired(old: Sequence[Row], new: Sequence[Row], key: Callable[[Row], Hashable]) -> tuple[list[Row], list[Row]]:
    """The rows on each side that have no partner with the same key on the other."""
    return _beyond(old, new, key), _beyond(new, old, key)


def _beyond(rows: Sequence[Row], others: Sequence[Row], key: Callable[[Row], Hashable]) -> list[Row]:
    partners = Counter(map(key, others))
    left = []
    for row in rows:
        if partners[key(row)]:
            partners[key(row)] -= 1
        else:
            left.append(row)
    return left
