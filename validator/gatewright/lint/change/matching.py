"""Tells a change's own findings from those that its base had too."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from typing import NamedTuple

from gatewright.lint.change.base import Base
from gatewright.lint.change.renames import renames
from gatewright.lint.files import Files
from gatewright.report.baseline import place_of_size_finding
from gatewright.report.finding import Finding
from gatewright.report.rules import LOADED

# A name in backticks says what a finding is about. Counts and quotations change with any edit nearby.
_NAME_OR_PARTICULAR = re.compile(r"(`[^`]*`)|“[^”]*”|\d[\d,]*")


class _Placed(NamedTuple):
    """A finding, with what identifies it when lines and files move."""

    finding: Finding
    path: str
    """The path that its file has now."""
    gist: str
    line: str
    rest_of_line: str
    neighbours: tuple[str, ...]


def new_findings(old: list[Finding], new: list[Finding], base: Base, files: Files) -> list[Finding]:
    """The findings in the working tree that answer to none in the base. Each old one excuses one at most."""
    old_paths = [base.in_tree(finding.path) for finding in old]
    renamed = renames(base, old_paths, [os.path.abspath(finding.path) for finding in new], files)

    @cache
    def lines_of(path: str) -> list[str]:
        return files.text(os.path.abspath(path)).split("\n")

    before = [
        _place(finding, renamed.get(path, path), lines_of(finding.path))
        for finding, path in zip(old, old_paths, strict=True)
    ]
    after = [_place(finding, os.path.abspath(finding.path), lines_of(finding.path)) for finding in new]
    for key in (_untouched, _on_the_same_line, _with_other_words, _on_an_edited_line, _about_size):
        before, after = _without_pairs(before, after, key)

    # Only a line that has left its file can have moved to another. A copy is new.
    left = [each for each in before if each.line not in map(str.strip, lines_of(each.path))]
    _, after = _without_pairs(left, after, _in_another_file)
    return [each.finding for each in after]


def _place(finding: Finding, path: str, lines: list[str]) -> _Placed:
    index = finding.line - 1
    line = "".join(lines[index : index + 1])
    gist = _NAME_OR_PARTICULAR.sub(r"\1", finding.message)
    neighbours = tuple(lines[max(index - 1, 0) : index + 2])
    return _Placed(finding, path, gist, line.strip(), line[finding.column - 1 :].strip(), neighbours)


def _untouched(each: _Placed) -> Hashable:
    return each.path, each.gist, each.rest_of_line, each.neighbours


def _on_the_same_line(each: _Placed) -> Hashable:
    return each.path, each.gist, each.line


def _with_other_words(each: _Placed) -> Hashable:
    """A message may name something that was renamed. A finding about a whole file has only its message to go by."""
    if (each.finding.line, each.finding.column) == (1, 1):
        return each.path, re.sub("`[^`]*`", "", each.gist)
    return each.path, each.line, each.rest_of_line


def _on_an_edited_line(each: _Placed) -> Hashable:
    return each.path, each.gist


def _about_size(each: _Placed) -> Hashable:
    if not LOADED[each.finding.rule].is_about_size:
        return None
    return place_of_size_finding(each.finding.rule, each.path.replace(os.sep, "/"))


def _in_another_file(each: _Placed) -> Hashable:
    if not any(map(str.isalnum, each.line)):
        return None
    return each.gist, each.line


def _without_pairs(
    before: list[_Placed], after: list[_Placed], key: Callable[[_Placed], Hashable]
) -> tuple[list[_Placed], list[_Placed]]:
    """What is left of both lists when findings of one rule with the same key are paired. None is no key."""
    waiting = defaultdict(list)
    for old in before:
        waiting[old.finding.rule, key(old)].append(old)

    unpaired = []
    for new in after:
        candidates = waiting[new.finding.rule, key(new)]
        # A warning that has become an error is the change's doing.
        fitting = (old for old in candidates if old.finding.severity in ("error", new.finding.severity))
        partner = next(fitting, None)
        if partner and key(new) is not None:
            candidates.remove(partner)
        else:
            unpaired.append(new)
    return [old for group in waiting.values() for old in group], unpaired
