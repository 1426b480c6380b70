"""Reads the failing tests in a reviewer's reply, and tries them on the work that it saw and on the work as repaired."""

import os
import re
from pathlib import Path

from gatewright.documents.findings import review_findings
from gatewright.documents.proofs import test_commands
from gatewright.documents.run import open_document
from gatewright.errors import GatewrightError
from gatewright.runners import TestRun
from gatewright.workflow.evidence.base import Printer
from gatewright.workflow.evidence.before_and_after import OldCode, copy_of_work
from gatewright.workflow.evidence.bug_test import NotShownError
from gatewright.workflow.evidence.review_rounds import ReviewersTests
from gatewright.workflow.state.originals import kept_contents, original_contents
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed

_SECTION = "Failing tests"
_MAX_CHARACTERS = 30_000  # they are kept in the state, which the hook reads before every call
_RUNS_ON_EACH_SIDE = 2
_SHORTEST_NAME = 4


def read_tests(reply: str, run: Run) -> ReviewersTests | None:
    """None unless the worst findings are Medium, and the reply has a file of tests with one named for each."""
    findings = [finding for finding in review_findings(reply) if not finding.is_fixed]
    names = [finding.shown_by.strip("`*_ ") for finding in findings if finding.severity == "Medium"]
    if not names or not all(names) or any(finding.blocks for finding in findings):
        return None
    try:
        document = open_document("the reply", Path(run.root), reply)
    except GatewrightError:
        return None
    section = document.section(_SECTION)
    if not section:
        return None
    commands = test_commands(document, section)
    files = document.labelled("file", section)
    fences = list(document.markdown.fences_between(section.start, section.end))
    if len(commands) != 1 or len(files) != 1 or not fences or len(fences[-1].content) > _MAX_CHARACTERS:
        return None
    file = files[0].text.strip("`*_ ")
    return ReviewersTests(command=commands[0], file=file, content=fences[-1].content, names=names)


def test_file_name(run: Run, tests: ReviewersTests) -> str:
    """From the top of the tree. It is "" unless that is a test file of the project's, so that it replaces no code."""
    path = os.path.realpath(os.path.join(run.root, tests.file))
    if not run.repository.contains(path):
        return ""
    name = run.repository.relative(path)
    if run.is_test_file(name):
        return name
    return ""


def try_tests(work: Work, tests: ReviewersTests, reviewed_snapshot: str, say: Printer, seconds: float) -> None:
    """Raises NotShownError unless each finding's test fails on the reviewed work and passes now."""
    test_file: OldCode = {test_file_name(work.run, tests): tests.content.encode(errors="replace")}
    as_reviewed = _as_reviewed(work, reviewed_snapshot) | test_file
    with copy_of_work(work, say, seconds) as copy:
        after = copy.runs_with(test_file, tests.command)
        passed = _passed_in(after[0])
        before = [copy.runs_with(as_reviewed, tests.command)[0] for _ in range(_RUNS_ON_EACH_SIDE)]
        while len(after) < _RUNS_ON_EACH_SIDE:
            after += copy.runs_with(test_file, tests.command)
            passed &= _passed_in(after[-1])

    shown = set(passed)
    for each in before:
        shown &= {result.name for result in each.results or [] if result.is_failure}
    unmatched = [name for name in tests.names if not any(_is_named(test, name) for test in shown)]
    if unmatched:
        raise NotShownError(f"No test called {listed(unmatched)} fails on the reviewed work and passes now.")


def _as_reviewed(work: Work, snapshot_name: str) -> OldCode:
    run = work.run
    reviewed = load_snapshot(run.repository, snapshot_name)
    changed = work.changed_since(snapshot_name)
    files = kept_contents(run.repository, snapshot_name, changed)
    lost = [name for name in changed if name in reviewed.files and name not in files]
    if lost:
        raise NotShownError(f"What the reviewer saw of {listed(lost)} was not kept.")
    return files | original_contents(run, [name for name in changed if name not in reviewed.files])


def _passed_in(test_run: TestRun) -> set[str]:
    if test_run.status is None:
        raise NotShownError("The reviewer's tests ran out of time.")
    if test_run.load_failure:
        raise NotShownError(f"With the reviewer's tests, {test_run.load_failure}.")
    failures = [result for result in test_run.results or [] if result.is_failure]
    if failures:
        messages = [f"{result.name} ({' '.join(result.message.split())[:200]})" for result in failures]
        raise NotShownError(f"The reviewer's tests still fail: {listed(messages)}.")
    if test_run.status != 0 or not test_run.names("passed"):
        raise NotShownError("The runner did not report that the reviewer's tests passed.")
    return test_run.names("passed")


def _is_named(test: str, name: str) -> bool:
    """Runners put a file, a module or a suite before a test's own name, each in its own way."""
    own_name = name.rpartition("::")[2]
    if len(own_name) < _SHORTEST_NAME:
        return False
    return bool(re.search(rf"(?<!\w){re.escape(own_name)}(?!\w)", test))
