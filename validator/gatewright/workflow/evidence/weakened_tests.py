"""Finds the existing tests that a change removed, skipped or weakened. It goes by their look, in any language."""

import re
from collections import Counter

from gatewright.text.terminal import clipped, counted
from gatewright.workflow.git.diff import file_diff
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed

_TEST_DEFINITION = (
    r"\b(?:def|func|function|void) +([Tt]est\w*)"  # Python, Go, PHP, Java
    r"""|\b(?:it|test)(?:\.\w+)?\( *["'`](.+?)["'`]"""  # JavaScript
    r"|(#\[(?:\w+::)?test\])"  # Rust
)
_SKIP = (
    r"@(?:[\w.]+\.)?(?:skip\w*|xfail|expectedFailure|Disabled|Ignore)\b|#\[ignore|\bskip: *true|\bx(?:it|describe)\("
    r"|\b(?:it|test|describe|pytest|t)\.(?:[Ss]kip\w*|todo|only|xfail)\(|\bskipTest\(|\bSkipTest\b|\bpytestmark\b.*skip"
)
_ASSERTION = (
    r"(?i)\bassert|\bexpect\(|\.should\b|\bt\.(?:is|not|deepEqual|throws\w*|true|false|ok|equal|error|fatal)|\.raises\("
)
_COMMENT = r"\s*(?:#(?!\[)|//)"
_IMPORT = r"(?:import|from|use|const .*require\()\b"
_STRING = r"""["](?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_MAX_FILES = 200
_MAX_LINE_LENGTH = 300


class _FileChange:
    """The lines that were removed from a file and added to it, without comments and indentation."""

    def __init__(self, name: str, diff: str) -> None:
        self.name = name
        self.removed: Counter[str] = Counter()
        self.added: Counter[str] = Counter()
        for line in diff.splitlines()[2:]:
            if re.match(_COMMENT, line[1:]):
                continue
            if line.startswith("-"):
                self.removed[line[1:_MAX_LINE_LENGTH].strip()] += 1
            elif line.startswith("+"):
                self.added[line[1:_MAX_LINE_LENGTH].strip()] += 1


def weakened_tests(work: Work) -> list[str]:
    """A line for each way in which tests were weakened. A test that has only moved to another file is not listed."""
    names = [name for name in work.paths if work.run.is_test_file(name) or name.endswith(".rs")][:_MAX_FILES]
    changes = [_FileChange(name, file_diff(work.snapshot, name)) for name in names]
    added_anywhere: Counter[str] = Counter()
    for change in changes:
        added_anywhere += change.added
    added_tests = _tests_defined(added_anywhere)

    removed = []
    skipped = []
    changed = []
    for change in changes:
        removed_tests = _tests_defined(change.removed) - added_tests
        removed += [f"{change.name}::{clipped(test)}" for test in removed_tests]
        if any(re.search(_SKIP, line) for line in change.added - change.removed):
            skipped.append(change.name)
        lost_lines = _lost_lines(change.removed, added_anywhere)
        lost_assertions = [line for line in lost_lines if re.search(_ASSERTION, line)]
        if lost_assertions:
            changed.append(f"{change.name} ({counted(len(lost_assertions), 'assertion')})")
        elif work.run.is_test_file(change.name) and not removed_tests and any(map(_does_something, lost_lines)):
            changed.append(f"{change.name} (other lines)")

    groups = {"Tests removed": removed, "Tests skipped in": skipped, "Existing tests changed in": changed}
    return [f"{title}: {listed(items)}." for title, items in groups.items() if items]


def _lost_lines(removed: Counter[str], added: Counter[str]) -> list[str]:
    """A line that a formatter has only spaced differently is not lost."""
    still_there = Counter(_without_layout(line) for line in added.elements())
    lost = []
    for line in removed.elements():
        if still_there[_without_layout(line)]:
            still_there[_without_layout(line)] -= 1
        else:
            lost.append(line)
    return lost


def _without_layout(line: str) -> str:
    return re.sub(rf"({_STRING})|\s+", r"\1", line).removesuffix(";")


def _tests_defined(lines: Counter[str]) -> Counter[str]:
    names: Counter[str] = Counter()
    for line in lines.elements():
        names.update("".join(groups) for groups in re.findall(_TEST_DEFINITION, line))
    return names


def _does_something(line: str) -> bool:
    return bool(re.search(r"\w", line)) and not re.match(_IMPORT, line)
