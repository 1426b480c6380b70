"""Gatewright from Python. What is listed here stays compatible; the other modules may change."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from gatewright.atomic import write_atomically
from gatewright.documents.run import check_paths
from gatewright.errors import GatewrightError, UsageError
from gatewright.lint.change.run import lint_change
from gatewright.lint.preview import Preview, preview_file
from gatewright.lint.run import lint_paths
from gatewright.report.baseline import without_baseline
from gatewright.report.finding import Finding, Report
from gatewright.report.formats import render

__all__ = ["Finding", "GatewrightError", "Preview", "Report", "UsageError", "check", "lint", "preview", "render"]

StrPath = str | os.PathLike[str]


def lint(
    *paths: StrPath,
    hosts: Sequence[str] = (),
    fix: bool = False,
    baseline: StrPath | None = None,
    unsafe_fixes: bool = False,
    texts: Mapping[str, str | bytes] | None = None,
    isolated: bool = False,
    base: str | None = None,
    pedantic: bool = False,
) -> Report:
    """As `gatewright lint`. Raises UsageError where the command would exit with 2.

    `texts` stand in for the files at their paths, which need not exist. With no `paths`, they are what is linted.
    """
    if fix and texts:
        raise UsageError("Text from memory is not written to disk. Apply each finding's `edits` to it instead.")
    unsaved = {}
    for path, text in (texts or {}).items():
        if isinstance(text, str):
            text = text.encode("utf-8", "surrogateescape")
        unsaved[os.fspath(path)] = text
    targets = [os.fspath(path) for path in paths] or list(unsaved) or ["."]
    run = partial(lint_paths) if base is None else partial(lint_change, base)
    report, repaired = run(
        targets, hosts, repair=fix, unsafe_fixes=unsafe_fixes, isolated=isolated, pedantic=pedantic, texts=unsaved
    )
    for path, content in repaired.items():
        write_atomically(path, content)
    if baseline:
        return without_baseline(os.fspath(baseline), report)
    return report


def check(*documents: StrPath, root: StrPath | None = None, kind: str | None = None, fix: bool = False) -> Report:
    """As `gatewright check`."""
    return check_paths([os.fspath(path) for path in documents], Path(root) if root else None, kind, fix=fix)


def preview(path: StrPath, *arguments: str) -> Preview:
    """As `gatewright preview`."""
    return preview_file(os.fspath(path), arguments)
