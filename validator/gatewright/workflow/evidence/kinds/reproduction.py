"""A bug's test. The first stop that needs it must see it fail, and any later one must see it pass unchanged."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gatewright.atomic import write_atomically
from gatewright.documents.proofs import test_commands
from gatewright.documents.proving.loading import failed_to_load
from gatewright.documents.proving.scratch import scratch_copy
from gatewright.documents.runner_output import nothing_ran
from gatewright.errors import RefusedError
from gatewright.git import git
from gatewright.running import Outcome, run_command
from gatewright.text.file_names import is_test
from gatewright.workflow.evidence.approved_commands import is_approved_test_command
from gatewright.workflow.evidence.base import (
    EvidenceKind,
    Obstacle,
    Printer,
    note_files_covered,
    print_nothing,
    read_part,
    seconds_until,
)
from gatewright.workflow.evidence.documents import open_stop_document
from gatewright.workflow.evidence.observation import Observation, TreeWatcher
from gatewright.workflow.evidence.weakened_tests import line_hashes, only_gained_tests
from gatewright.workflow.model import Model, field
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.tool_command import ToolCommand
from gatewright.workflow.wording import listed

NAME = "reproduction"

_NO_TEST = 'The document names no test. Under Reproduction, write "- TEST: `command`".'
_ASSERTION = (
    r"(?im)\bassertion(?:failed)?error\b|\bassertion\b.*\bfailed|ERR_ASSERTION|^E +(?:assert |Failed: )|^ *--- FAIL: "
    r"|\bexpect\(.*\)\.|^\W*expected\b|Failure/Error:|Failed asserting|\bAssert\.\w+\(\) Failure|did not panic"
)


class NamedTest(NamedTuple):
    """What the document says under Reproduction."""

    command: str = ""
    error: str = ""
    """The reported error, if the test fails with that and not on an assertion."""


class Attempt(Observation):
    command: str
    problem: str = field(key="fault")
    """Why this run of the test does not count, or ""."""
    test_files: dict[str, list[int]] = field(factory=dict, key="tests")
    """A hash of each line of each test file, from when the test failed."""


class Attempts(Model):
    before: Attempt | None = None
    after: Attempt | None = None


class RecordedTest(Model):
    test: str
    passed: bool


class RecordedReproduction(RecordedEvidence):
    results: list[RecordedTest]

    def summary_rows(self) -> list[SummaryRow]:
        if not self.results:
            return []
        shown = [result for result in self.results if result.passed]
        text = f"{len(shown)} of {len(self.results)} failed before the fix and passed after it"
        return [SummaryRow("Reproduction", text)]


class Reproduction(EvidenceKind):
    def instructions(self, run: Run) -> str:
        must_see = f"`gatewright {run.workflow} reproduce` must see that test"
        if _is_before_fix(run):
            return f'Under Reproduction, name the test as "- TEST: `command`". {must_see} fail.'
        if not _failing_attempt(run):
            return ""
        return f"{must_see} pass, unchanged."

    def runs_only_what_is_approved(self, run: Run, command: ToolCommand) -> bool:
        if command.name != run.workflow or command.operands != ["reproduce"]:
            return False
        return command.options <= {"--timeout"} and is_approved_test_command(run, _named_test(run).command)

    def gather(self, work: Work, deadline: float) -> None:
        if self.obstacles(work) and _named_test(work.run).command:
            reproduce(work.run, print_nothing, seconds_until(deadline))

    def obstacles(self, work: Work) -> list[Obstacle]:
        run = work.run
        is_before_fix = _is_before_fix(run)
        if not is_before_fix and not _failing_attempt(run):
            return []  # the person passed the first stop with `approve anyway`, which is recorded
        command = _named_test(run).command
        if not command:
            return [Obstacle(_NO_TEST)]
        if is_before_fix:
            attempt, wanted = _attempts(run).before, "fail"
        else:
            attempt, wanted = _attempts(run).after, "pass"
            change = _change_since_it_failed(run, command)
            if change:
                return [Obstacle(change)]
        again = f"`gatewright {run.workflow} reproduce`"
        if not attempt or not attempt.is_about(work) or attempt.command != command:
            text = f"The test has not been seen to {wanted} on this tree. Run {again}."
            return [Obstacle(text, is_only_not_run=True)]
        if attempt.problem:
            return [Obstacle(f"{attempt.problem} Then run {again}.", is_retried=True)]
        return []

    def summary(self, work: Work) -> list[str]:
        if _is_before_fix(work.run):
            return []
        failing = _failing_attempt(work.run)
        if not failing:
            return ["No test was seen to fail before the fix, and you overruled that."]
        if self.obstacles(work):
            return [f"`{failing.command}` failed before the fix, and has yet to be seen to pass."]
        return [f"`{failing.command}` failed before the fix, and passes now."]

    def to_record(self, work: Work) -> RecordedReproduction | None:
        run = work.run
        after = _attempts(run).after
        if not after:
            return None
        passed = bool(_failing_attempt(run)) and not after.problem and not _change_since_it_failed(run, after.command)
        recorded = RecordedReproduction(at=after.at, results=[RecordedTest(test=after.command, passed=passed)])
        note_files_covered(recorded, work, NAME, after.work_snapshot)
        return recorded

    def from_record(self, data: object) -> RecordedReproduction:
        return RecordedReproduction.from_json(data)


def reproduce(run: Run, say: Printer, seconds: float) -> str:
    """Run the named test and record the result. Returns why it does not count, or ""."""
    named = _named_test(run)
    if not named.command:
        return _NO_TEST
    is_before_fix = _is_before_fix(run)
    say(f"$ {named.command}")
    with TreeWatcher(run) as watcher:
        if is_before_fix:
            outcome = _run_without_fix(watcher.work, named.command, seconds)
        else:
            outcome = run_command(named.command, run.root, seconds)
    say("\n".join(outcome.output.splitlines()[-30:]))

    attempt = Attempt(command=named.command, problem="")
    watcher.stamp(attempt)
    if is_before_fix:
        for name in _test_files(watcher.work, named.command):
            attempt.test_files[name] = line_hashes(read_text(run.repository.absolute(name)) or "")
        attempt.problem = _why_bug_not_shown(named, outcome, list(attempt.test_files))
    else:
        attempt.problem = _why_fix_not_shown(outcome)
    if attempt.void_reason:
        attempt.problem = f"That run does not count: {attempt.void_reason}"

    with run.transaction():
        attempts = _attempts(run)
        if is_before_fix:
            attempts.before = attempt
        else:
            attempts.after = attempt
        run.data.evidence[NAME] = attempts.to_json()
    if attempt.problem:
        return attempt.problem
    return " ".join(obstacle.text for obstacle in KIND.obstacles(Work(run)))


def _is_before_fix(run: Run) -> bool:
    return not any(NAME in stop.needs for stop in run.stops_before(run.current_stop))


def _attempts(run: Run) -> Attempts:
    return read_part(Attempts, run.data.evidence.get(NAME)) or Attempts()


def _failing_attempt(run: Run) -> Attempt | None:
    """The run of the test that showed the bug."""
    before = _attempts(run).before
    if before and not before.problem:
        return before
    return None


def _named_test(run: Run) -> NamedTest:
    needing = run.stops_needing(NAME)
    if not needing:
        return NamedTest()
    with_documents = [stop for stop in run.stops_up_to(needing[0]) if stop.document]
    if not with_documents:
        return NamedTest()
    document = open_stop_document(run, with_documents[-1])
    if not document or not document.sections:
        return NamedTest()
    section = document.section("Reproduction") or document.sections[0]
    commands = test_commands(document, section)
    errors = document.labelled("error", section)
    if not commands:
        return NamedTest()
    if not errors:
        return NamedTest(commands[0])
    return NamedTest(commands[0], errors[0].text.strip('`"\u201c\u201d '))


def _test_files(work: Work, command: str) -> list[str]:
    """The test files that were written in this run, and any that the command names as a path or a Python module."""
    run = work.run
    candidates = []
    for word in re.findall(r"[\w./-]+", command):
        parts = word.split(".")
        candidates += [word, *("/".join(parts[:end]) + ".py" for end in range(1, len(parts) + 1))]
    names = set(work.paths)
    for candidate in candidates:
        path = os.path.join(run.root, candidate)
        if os.path.isfile(path):
            names.add(os.path.normpath(run.repository.relative(path)))
    return sorted(filter(is_test, names))


def _run_without_fix(work: Work, command: str, seconds: float) -> Outcome:
    """After `back` the fix is there already, so the test runs in a copy that has those files as they were."""
    run = work.run
    fixed = [name for name in work.paths if not is_test(name) and not run.may_write(run.repository.absolute(name))]
    if not fixed:
        return run_command(command, run.root, seconds)
    base = work.snapshot.base
    if not base:
        raise RefusedError(f"The test must fail on the code as it was. Restore {listed(fixed)}, or commit first.")
    with scratch_copy(Path(run.root), None) as scratch:
        scratch.reset()
        for name in fixed:
            content = git(run.repository.top, "cat-file", "blob", f"{base}:{name}")
            _replace(scratch.copy.of(Path(run.repository.top, name)), content)
        return run_command(scratch.copy.remap(command), scratch.root, seconds, scratch.environment)


def _replace(path: Path, content: bytes | None) -> None:
    if path.parent.resolve() != path.parent or path.is_dir():
        return  # a link may lead back to the person's own files
    mode = None
    if path.is_file():
        mode = path.stat().st_mode & 0o777
    path.unlink(missing_ok=True)
    if content is not None:
        write_atomically(path, content, mode)


def _why_bug_not_shown(named: NamedTest, outcome: Outcome, test_files: list[str]) -> str:
    if not test_files:
        return "The command runs no test file that it names or that you wrote. Write a test, and name it."
    if outcome.status in (None, 126, 127) or nothing_ran(outcome.output):
        return "No test ran to its end. Mend the command."
    if outcome.status == 0:
        return "The test passes, so it does not show the bug. Make it fail as the report says."
    if len(named.error) > 3 and named.error in outcome.output:
        return ""
    load_failure = failed_to_load("", outcome.output, ())
    if load_failure:
        return f"The test fails because {load_failure}, which is not the bug. Mend the test."
    if not re.search(_ASSERTION, re.sub(r"\x1b\[[\d;]*m", "", outcome.output)):
        return 'The test fails, but on no assertion. If that is the reported error, add "- ERROR: `its text`".'
    return ""


def _why_fix_not_shown(outcome: Outcome) -> str:
    if outcome.status != 0:
        return "The test still fails. Fix the cause."
    if nothing_ran(outcome.output):
        return "The test did not run, or was skipped. Make it run."
    return ""


def _change_since_it_failed(run: Run, command: str) -> str:
    """Why the test is no longer the one that showed the bug, or ""."""
    failing = _failing_attempt(run)
    if not failing:
        return ""
    back = f"`{run.command} back` starts from a new one"
    if failing.command != command:
        return f"The test that failed was `{failing.command}`. Name that one again; or {back}."
    edited = []
    for name, hashes in failing.test_files.items():
        if not only_gained_tests(hashes, read_text(run.repository.absolute(name)) or ""):
            edited.append(name)
    if edited:
        return f"The test has changed since it failed: {listed(edited)}. Restore it; or {back}."
    return ""


KIND = Reproduction()
