"""Gatewright from Python. What is listed here stays compatible; the other modules may change."""

import os
from collections.abc import Sequence

from gatewright.atomic import write_atomically
from gatewright.errors import GatewrightError, UsageError
from gatewright.lint.preview import Preview, preview_file
from gatewright.lint.run import lint_paths
from gatewright.report.baseline import without_baseline
from gatewright.report.finding import Finding, Report
from gatewright.report.formats import render

__all__ = ["Finding", "GatewrightError", "Preview", "Report", "UsageError", "lint", "preview", "render"]

StrPath = str | os.PathLike[str]


def lint(*paths: StrPath, hosts: Sequence[str] = (), fix: bool = False, baseline: StrPath | None = None) -> Report:
    """As `gatewright lint`. Raises UsageError where the command would exit with 2."""
    report, repaired = lint_paths([os.fspath(path) for path in paths] or ["."], hosts, repair=fix)
    for path, content in repaired.items():
        write_atomically(path, content)
    return without_baseline(os.fspath(baseline), report) if baseline else report


def preview(path: StrPath, *arguments: str) -> Preview:
    """As `gatewright preview`."""
    return preview_file(os.fspath(path), arguments)
