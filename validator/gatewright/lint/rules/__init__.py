"""The rules, one family to a file, and the order in which they see a file.

`setup` is imported only where it is used, so that a run on skills alone starts without loading it.
"""

import os
from collections.abc import Iterator
from dataclasses import replace

from gatewright.hosts import DEFAULT_HOST
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.page import Page
from gatewright.lint.rules import (
    arguments,
    attachments,
    authors_paths,
    budgets,
    bundled,
    calls,
    content,
    duplicates,
    header,
    keys,
    links,
    names,
    places,
    portability,
    shell,
    stale_mentions,
    tools,
    variables,
)
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.sections import require_sections


def check_unit(unit: Unit) -> Iterator[Finding]:
    """Run the rules for a main file.

    What is wrong only on Claude Code is a warning where that host is not selected.
    """
    if unit.kind in PROMPTS:
        return _check_prompt(unit)
    return _check_setup(unit)


def check_page(page: Page) -> Iterator[Finding]:
    """Run the rules for every file that the model reads, the main one included."""
    unit = page.unit
    yield from content.check(page.source, is_main=page.is_main)
    if not unit.place.is_markdown or unit.place.move_advice:
        return

    yield from require_sections(page.markdown, unit.config.required_sections(page.path))
    yield from links.check(page)
    if unit.kind in PROMPTS:
        yield from bundled.check(page)
        yield from attachments.check(page)
        yield from authors_paths.check(page)
        yield from stale_mentions.check_prompt(page)
        # A file that is never read calls nothing, and its neighbours are seldom read either.
        is_unread = unit.pack.host == DEFAULT_HOST and unit.place.why_unread
        if not unit.pack.is_unclaimed and not is_unread and not page.is_template_or_example:
            yield from calls.check(page)
    elif unit.kind != "output style":
        from gatewright.lint.rules import setup  # keeps start-up fast

        yield from setup.instructions.check_imports(page)
        yield from stale_mentions.check(page)


def _check_setup(unit: Unit) -> Iterator[Finding]:
    from gatewright.lint.rules import setup  # keeps start-up fast

    findings = setup.check(unit)
    is_for_any_host = unit.kind == "instruction file" and not unit.place.move_advice
    if DEFAULT_HOST not in unit.hosts and not is_for_any_host:
        findings = _as_warnings(findings)
    yield from findings


def _check_prompt(unit: Unit) -> Iterator[Finding]:
    if unit.is_for_claude and not _is_kept_from_claude(unit):
        findings = _check_for_claude(unit)
        if DEFAULT_HOST not in unit.hosts:
            findings = _as_warnings(findings)
        yield from findings
    if unit.place.is_markdown and not unit.pack.is_unclaimed:
        yield from duplicates.check_name(unit)
    yield from portability.check(unit)


def _is_kept_from_claude(unit: Unit) -> bool:
    """A skill in `.agents` may yet be linked for Claude Code, unless the project has given that a folder without it."""
    if not unit.is_for_others:
        return False
    return unit.kind != "skill" or unit.files.has(os.path.dirname(unit.pack.root), ".claude")


def _check_for_claude(unit: Unit) -> Iterator[Finding]:
    if unit.place.why_unread:
        yield from places.check(unit)
        return
    if places.is_blank_form(unit):
        return

    header_findings = list(header.check(unit))
    yield from header_findings
    faulty_lines = {finding.line for finding in header_findings if finding.rule != header.DUPLICATE_KEY.id}
    yield from keys.check(unit, faulty_lines)
    yield from calls.check_header(unit)
    yield from names.check(unit)
    yield from duplicates.check_description(unit)
    yield from tools.check(unit)
    yield from budgets.check(unit)
    yield from arguments.check(unit)
    yield from variables.check(unit)
    yield from shell.check(unit)
    if "hooks" in unit.claude.fields:
        from gatewright.lint.rules import setup  # keeps start-up fast

        yield from setup.hooks.check_header(unit)


def _as_warnings(findings: Iterator[Finding]) -> Iterator[Finding]:
    for finding in findings:
        yield replace(finding, severity="warning")
