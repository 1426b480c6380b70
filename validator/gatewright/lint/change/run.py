"""A run of the linter that reports only what a change brought."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gatewright.errors import NothingToCheckError, UsageError
from gatewright.lint.change.base import Base, base_of
from gatewright.lint.change.matching import new_findings
from gatewright.lint.change.mentions import mentions
from gatewright.lint.change.removed import removed_by_change
from gatewright.lint.linter import Linter
from gatewright.lint.run import Progress, lint_paths
from gatewright.report.finding import Comparison, Finding, Report, in_order

_RULES_FOR_UNKNOWN_NAMES = ("unknown-agent", "unknown-command", "unknown-skill")


def lint_change(
    ref: str,
    paths: Sequence[str],
    hosts: Sequence[str] = (),
    *,
    repair: bool = False,
    unsafe_fixes: bool = False,
    isolated: bool = False,
    pedantic: bool = False,
    progress: Progress | None = None,
    texts: Mapping[str, bytes] | None = None,
) -> tuple[Report, dict[str, bytes]]:
    """As `lint_paths`, for what is new since the last commit that `ref` shares with HEAD. Only that is repaired."""
    with base_of(paths, ref) as base:
        change = _Change(base, paths, hosts, isolated=isolated, unsafe_fixes=unsafe_fixes, pedantic=pedantic)
        report = change.report(texts or {}, progress)
        if not repair or not any(finding.edits for finding in report.findings):
            return report, {}

        new = {_identity(finding) for finding in report.findings}
        _, repaired = lint_paths(
            paths,
            hosts,
            repair=True,
            may_repair=lambda finding: _identity(finding) in new,
            unsafe_fixes=unsafe_fixes,
            isolated=isolated,
            pedantic=pedantic,
            texts=texts,
        )
        report = change.report({**(texts or {}), **repaired}, progress)
        return replace(report, fixed=len(repaired)), repaired


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.path, finding.rule, finding.message


class _Change:
    def __init__(
        self,
        base: Base,
        paths: Sequence[str],
        hosts: Sequence[str],
        *,
        isolated: bool,
        unsafe_fixes: bool,
        pedantic: bool,
    ) -> None:
        self.base = base
        self.paths = paths
        self.targets = [os.path.abspath(path) for path in paths]
        self.hosts = hosts
        self.isolated = isolated
        self.unsafe_fixes = unsafe_fixes
        self.pedantic = pedantic

    def report(self, texts: Mapping[str, bytes], progress: Progress | None) -> Report:
        linter = Linter(isolated=self.isolated, texts=texts)
        removed = removed_by_change(self.base, self.paths, linter.workspace, linter.configs)
        try:
            report, _ = lint_paths(
                self.paths,
                self.hosts,
                unsafe_fixes=self.unsafe_fixes,
                isolated=self.isolated,
                pedantic=self.pedantic,
                progress=progress,
                texts=texts,
            )
        except NothingToCheckError:
            if not removed:
                raise
            report = Report([], 0)  # the change removed the last one, and its mentions may remain

        new = []
        if report.findings:
            new = new_findings(self._old_findings(), report.findings, self.base, linter.workspace.files)
        comparison = Comparison(self.base.ref, self.base.commit, len(report.findings) - len(new))
        if removed:
            new = _merged(new, mentions(removed, self.base, self.targets, linter))
        # The minor findings that were left out were not compared, so their number says nothing of the change.
        return replace(report, findings=in_order(new), comparison=comparison, minor=0)

    def _old_findings(self) -> list[Finding]:
        # A file may have come from anywhere in the repository, and a target may be one that discovery skips.
        targets = [self.base.copy, *filter(os.path.lexists, map(self.base.in_copy, self.targets))]
        try:
            report, _ = lint_paths(targets, self.hosts, isolated=self.isolated, pedantic=self.pedantic)
        except NothingToCheckError:
            return []
        except UsageError:  # the base's configuration is bad, which this change may be mending
            report, _ = lint_paths(targets, self.hosts, isolated=True, pedantic=self.pedantic)
        return report.findings


def _merged(findings: list[Finding], stale: list[Finding]) -> list[Finding]:
    """Both lists. Where another rule reports a mention too, the more severe of the two findings stays."""
    kept = list(findings)
    for mention in stale:
        name = re.split("[/:]", mention.message.split("`")[1])[-1].removesuffix(".md")
        same = [
            finding
            for finding in findings
            if (finding.path, finding.line) == (mention.path, mention.line) and name in finding.message
        ]
        is_reported = any(finding.severity in ("error", mention.severity) for finding in same)
        # A rule for unknown names cannot tell what the name has become.
        says_more = mention.severity == "error" and all(finding.rule in _RULES_FOR_UNKNOWN_NAMES for finding in same)
        if says_more or not is_reported:
            kept = [finding for finding in kept if finding not in same]
            kept.append(mention)
    return kept
