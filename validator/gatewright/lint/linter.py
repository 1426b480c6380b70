"""Runs the rules over one file and the Markdown that it links to."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from gatewright.config import Config, Configs
from gatewright.deadline import TimeLimit, TooSlowError
from gatewright.lint.index import Workspace
from gatewright.lint.packs import PackFile
from gatewright.lint.page import Page, linked_markdown
from gatewright.lint.repairs import without_unsafe_repair
from gatewright.lint.rules import check_page, check_unit
from gatewright.lint.rules.content import without_secrets
from gatewright.lint.rules.header import header_offset
from gatewright.lint.set_aside import minor_if_set_aside
from gatewright.lint.unit import Unit
from gatewright.report.finding import MAX_FINDINGS_PER_FILE, Finding, shown_path
from gatewright.report.policy import apply_levels, apply_policy
from gatewright.report.unreadable import require_text, unreadable
from gatewright.text.source import Source, UnreadableError
from gatewright.text.yaml_values import YamlLimitError


class Linter:
    def __init__(
        self,
        hosts: tuple[str, ...] = (),
        *,
        unsafe_fixes: bool = False,
        isolated: bool = False,
        texts: Mapping[str, bytes] | None = None,
    ) -> None:
        self.hosts = hosts
        self.unsafe_fixes = unsafe_fixes
        self.workspace = Workspace(texts)
        self.configs = Configs(self.workspace.files.has, isolated=isolated)
        self._cwd = os.getcwd()

    def real_path(self, path: str) -> str:
        """The path with its links resolved, in the form that a report shows."""
        files = self.workspace.files
        absolute = os.path.normpath(os.path.join(self._cwd, path))
        return shown_path(files.real(absolute), files.real(self._cwd))

    def read(self, path: str) -> Source:
        source = self.workspace.files.read(shown_path(path, self._cwd))
        require_text(source)
        return source

    def unit(self, place: PackFile) -> Unit:
        config = self.configs.at(os.path.dirname(place.path))
        return Unit(place, self.read(place.path), self.workspace, config, self.hosts)

    def lint(self, place: PackFile) -> list[Finding]:
        """The findings in this file and in every page that it leads to, nearest first."""
        findings: list[Finding] = []
        unit = None
        seen = {place.path}
        pending: deque[tuple[str, ...]] = deque([(place.path,)])
        while pending:
            chain = pending.popleft()
            path = chain[-1]
            config = self.configs.at(os.path.dirname(path))
            if config.excludes(path):
                continue

            try:
                with TimeLimit():
                    if unit is None:
                        unit = self.unit(place)
                        page = Page(unit, chain, unit.markdown)
                    else:
                        page = Page(unit, chain, linked_markdown(self.read(path)))
                    findings.extend(self._reported_findings(page, config))
            except (UnreadableError, TooSlowError) as problem:
                source = Source(shown_path(path, self._cwd), b"")
                findings += apply_levels([unreadable(source, str(problem))], config.rules)
                continue

            for linked in page.leads_to:
                if linked not in seen:
                    seen.add(linked)
                    pending.append((*chain, linked))
        return findings

    def _reported_findings(self, page: Page, config: Config) -> Iterator[Finding]:
        """A page's findings after suppressions and configured levels, without unsafe repairs or secrets."""
        found: Iterator[Finding] = islice(_run_rules(page), MAX_FINDINGS_PER_FILE)
        if page.unit.place.is_markdown:
            found = _once_on_each_line(found)
        if not self.configs.isolated:  # a stranger's pack must not be able to quieten lint
            found = minor_if_set_aside(found, page.unit)
        for finding in self._apply_policy(found, page, config):
            if not self.unsafe_fixes:
                finding = without_unsafe_repair(finding, page.unit)
            yield without_secrets(finding, page.source)

    def _apply_policy(self, findings: Iterator[Finding], page: Page, config: Config) -> list[Finding]:
        if self.configs.isolated:
            return apply_levels(findings, {})
        if config.pedantic:
            findings = (replace(found, minor=False) if found.rule in config.pedantic else found for found in findings)
        return apply_policy(findings, page.markdown, config.rules)


def _run_rules(page: Page) -> Iterator[Finding]:
    if page.is_main:
        oversized = _header_over_limit(page.unit)
        if oversized:
            yield oversized
        else:
            yield from check_unit(page.unit)
    yield from check_page(page)


def _once_on_each_line(findings: Iterator[Finding]) -> Iterator[Finding]:
    """Leave out a finding that repeats another on its line, unless it brings a repair of its own."""
    seen = set()
    for finding in findings:
        key = (finding.line, finding.message)
        if key not in seen or finding.edits:
            yield finding
        seen.add(key)


def _header_over_limit(unit: Unit) -> Finding | None:
    """A finding if the header's YAML is past the parser's limits, so that no rule can judge it."""
    if not unit.written_header:
        return None
    error = unit.claude.outcome.error
    if not isinstance(error, YamlLimitError):
        return None
    return unreadable(unit.source, f"has a header that {error}", header_offset(unit, *error.position))
