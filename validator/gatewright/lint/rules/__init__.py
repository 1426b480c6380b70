"""The rules, one family to a file, and the order in which they see a file."""

from collections.abc import Iterator
from dataclasses import replace

from gatewright.hosts import DEFAULT_HOST
from gatewright.lint.page import Page
from gatewright.lint.rules import (
    arguments,
    budgets,
    bundled,
    calls,
    content,
    header,
    hooks,
    keys,
    links,
    manifests,
    names,
    portability,
    shell,
    tools,
)
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.sections import require_sections


def check_unit(unit: Unit) -> Iterator[Finding]:
    """The rules for a main file. What is wrong only on Claude Code is a warning where that host is not selected."""
    if unit.is_for_claude:
        is_selected = DEFAULT_HOST in unit.hosts
        yield from (found if is_selected else replace(found, severity="warning") for found in _for_claude(unit))
    if unit.kind not in ("hook file", "manifest"):
        yield from names.check_duplicates(unit)
        yield from portability.check(unit)


def check_page(page: Page) -> Iterator[Finding]:
    """The rules for every file that the model reads, the main one included."""
    yield from content.check(page.source)
    if not page.path.endswith(".json"):
        yield from require_sections(page.markdown, page.unit.config.required_sections(page.path))
        for family in (links, bundled, calls):
            yield from family.check(page)


def _for_claude(unit: Unit) -> Iterator[Finding]:
    if unit.kind in ("hook file", "manifest"):
        yield from manifests.check(unit)
        return
    parsing = list(header.check(unit))
    yield from parsing
    yield from keys.check(unit, {finding.line for finding in parsing if finding.rule != header.DUPLICATE_KEY.id})
    yield from calls.check_header(unit)
    for family in (names, tools, hooks, budgets, arguments, shell):
        yield from family.check(unit)
