"""What `lint` and `check` report."""

import os
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from gatewright.text.source import Edit

MAX_FINDINGS_PER_FILE = 1_000

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One place at which a file breaks a rule.

    `line` and `column` count from 1. `excerpt` is the source line, clipped, and `caret` is an index into it.
    `edits` are the repair that `--fix` makes. A `minor` warning does little harm, and is reported only on request.
    """

    path: str
    line: int
    column: int
    rule: str
    severity: Severity
    message: str
    help: str
    excerpt: str = ""
    caret: int = 0
    edits: tuple[Edit, ...] = ()
    minor: bool = False

    @property
    def fixable(self) -> bool:
        return bool(self.edits)


class Comparison(NamedTuple):
    """The base that a run was compared with. `left_out` counts the findings that the base had too."""

    ref: str
    commit: str
    left_out: int


@dataclass
class Report:
    """The findings of one run. `files` counts what was checked, and `kinds` splits that count by kind of file."""

    findings: list[Finding]
    files: int
    kinds: dict[str, int] = field(default_factory=dict)
    fixed: int = 0
    """The number of files that were repaired."""
    baselined: int = 0
    """The number of findings that a baseline left out."""
    citations: int = 0
    """The number of citations of lines that were looked up."""
    unshown: int = 0
    """The number of warnings that count, but are not among the findings."""
    comparison: Comparison | None = None
    minor: int = 0
    """The number of minor findings that were left out, because nobody asked for them."""

    @property
    def errors(self) -> int:
        return sum(1 for finding in self.findings if finding.severity == "error")

    @property
    def warnings(self) -> int:
        return len(self.findings) - self.errors + self.unshown

    def passed(self, *, strict: bool = False) -> bool:
        if strict and self.warnings:
            return False
        return not self.errors

    def errors_only(self) -> "Report":
        """The same report with its warnings counted, but not listed."""
        errors = [finding for finding in self.findings if finding.severity == "error"]
        return replace(self, findings=errors, unshown=self.warnings)


def in_order(findings: list[Finding]) -> list[Finding]:
    """Sort findings by place, and remove repeats, which arise when two skills link to one file."""
    unique = {}
    for finding in findings:
        key = (finding.path, finding.line, finding.column, finding.rule, finding.message)
        unique[key] = finding
    return [unique[key] for key in sorted(unique)]


def shown_path(path: str, cwd: str) -> str:
    """An absolute path as reports give it: from the working directory, if it lies below that."""
    prefix = cwd.rstrip(os.sep) + os.sep
    return path.removeprefix(prefix).replace(os.sep, "/")
