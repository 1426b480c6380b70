"""Checks that a workflow's stop adds to `check`: table rows that would not be read, and tests that would not run."""

import re
from collections.abc import Iterator

from gatewright.documents.code import defines_test
from gatewright.documents.document import Document

_TABLE_ROW = re.compile(r"(?m)^ {0,3}\|.*\|.*\|")
# `tests/test_app.py::test_load`
_TEST_ID = re.compile(r"`([^`]+?)::([^`]+)`")
_DECORATOR = re.compile(r"\s*(?:@|#\[)")
_SKIP_MARK = re.compile(
    r"@(?:[\w.]+\.)?(?:skip|xfail|expectedFailure|Disabled|Ignore)\b"  # Python and Java
    r"|#\[ignore"  # Rust
    r"|\b(?:(?:it|test)\.(?:skip|todo)|xit)\(|\bskip: *true"  # JavaScript
)


def strict_problems(document: Document, kind: str) -> Iterator[tuple[int, str]]:
    """The line number and the message of each such problem."""
    if kind != "plan":
        yield from _stray_rows(document)
    if kind == "test-report":
        yield from _skipped_tests(document)


def _stray_rows(document: Document) -> Iterator[tuple[int, str]]:
    row_starts = {row.start for table in document.markdown.tables for row in table}
    for match in document.prose_matches(_TABLE_ROW):
        if match.start() not in row_starts and re.search(r"\w", match[0]):
            line, _ = document.source.position(match.start())
            reason = "This row is outside any table, so it is not read. Remove the blank line above it, or add a head."
            yield line, reason


def _skipped_tests(document: Document) -> Iterator[tuple[int, str]]:
    repository = document.project
    for row in document.table(document.section("Vector tests"), "test"):
        for file, name in _TEST_ID.findall(" ".join(row.cells.values())):
            path = repository.find(file)
            if path and _is_skipped(name, repository.lines(path) or []):
                line, _ = document.source.position(row.offset)
                yield line, f"`{name}` is marked as skipped, so it shows nothing. Make it run, or name another test."


def _is_skipped(qualified_name: str, lines: list[str]) -> bool:
    """Whether the test's first definition, or a decorator above it, marks it as skipped."""
    name = re.split(r"::| > ", qualified_name)[-1]
    if " " not in name:  # in a title, a dot is only punctuation
        name = name.rpartition(".")[2]
    for index, line in enumerate(lines):
        if defines_test(name, [line]):
            first = index
            while first > 0 and _DECORATOR.match(lines[first - 1]):
                first -= 1
            return any(_SKIP_MARK.search(each) for each in lines[first : index + 1])
    return False
