"""A bug's test. The first stop that needs it must see it fail. Any later one must see that the fix makes it pass.

For that, the test as it now stands is run on the code from before the run and on the code as it is. So its text may
change in between, and a test that is hidden, deselected or flaky shows nothing.
"""

import re
import time
from typing import NamedTuple

from gatewright.config import nearest_config
from gatewright.documents.proofs import test_commands
from gatewright.errors import RefusedError
from gatewright.runners import TestRun, run_tests
from gatewright.text.terminal import clipped
from gatewright.workflow.evidence import bug_test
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
from gatewright.workflow.evidence.before_and_after import copy_of_work, old_code
from gatewright.workflow.evidence.bug_test import NotShownError
from gatewright.workflow.evidence.documents import open_stop_document, why_nothing_is_read
from gatewright.workflow.evidence.observation import Observation, TreeWatcher
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.tool_command import ToolCommand
from gatewright.workflow.wording import listed

NAME = "reproduction"

_NO_TEST = 'The document names no test. Under Reproduction, write "- TEST: `command`".'
_BY_STATUS_ALONE = "judged by exit status alone"
_RUNS_TO_SHOW_BUG = 2
_RUNS_ON_EACH_SIDE = 3  # a test that fails at random half of the time gets through once in 64 tries
_LINES_SHOWN = 20
_WIDTH_SHOWN = 200
_FAILURES_SHOWN = 5
_NAMES_KEPT = 20


class NamedTest(NamedTuple):
    """What the document says under Reproduction."""

    command: str = ""
    error: str = ""
    """The reported error, if the test fails with that and not on an assertion."""


class Attempt(Observation):
    command: str
    problem: str = field(key="fault")
    """Why it does not count, or ""."""
    test_names: list[str] = field(factory=list)
    """The tests that showed the bug or the fix. There are none if the runner gave no report."""


class Attempts(Model):
    bug: Attempt | None = field(default=None, key="before")
    fix: Attempt | None = field(default=None, key="before_and_after")


class RecordedTest(Model):
    test: str
    passed: bool
    names: list[str] = field(factory=list)
    exit_status_only: bool = field(default=False, key="exit-status-only")


class RecordedReproduction(RecordedEvidence):
    results: list[RecordedTest]

    def summary_rows(self) -> list[SummaryRow]:
        if not self.results:
            return []
        shown = [result for result in self.results if result.passed]
        text = f"{len(shown)} of {len(self.results)} failed before the fix and passed after it"
        names = [name for result in shown for name in result.names]
        if names:
            text += f": {listed(names)}"
        if any(result.exit_status_only for result in shown):
            text += f", {_BY_STATUS_ALONE}"
        return [SummaryRow("Reproduction", text)]


class Reproduction(EvidenceKind):
    def instructions(self, run: Run) -> str:
        must_see = f"`gatewright {run.workflow} reproduce` must see that test"
        if _is_before_fix(run):
            return f'Under Reproduction, name the test as "- TEST: `command`". {must_see} fail.'
        if _was_overruled(run):
            return ""
        return f"{must_see} pass with the fix, and still fail without it."

    def runs_only_what_is_approved(self, run: Run, command: ToolCommand) -> bool:
        if command.name != run.workflow or command.operands != ["reproduce"]:
            return False
        return command.options <= {"--timeout"} and is_approved_test_command(run, _named_test(run).command)

    def gather(self, work: Work, deadline: float) -> None:
        if self.obstacles(work) and _named_test(work.run).command:
            reproduce(work.run, print_nothing, seconds_until(deadline))

    def obstacles(self, work: Work) -> list[Obstacle]:
        run = work.run
        if _was_overruled(run):
            return []
        if not _named_test(run).command:
            return [Obstacle(_why_no_test(run))]
        again = f"`gatewright {run.workflow} reproduce`"
        attempt = _attempt_on_this_tree(work)
        if not attempt:
            wanted = "fail" if _is_before_fix(run) else "pass"
            text = f"The test has not been seen to {wanted} on these files. Run {again}."
            return [Obstacle(text, runs_on_approval=True)]
        if attempt.problem:
            return [Obstacle(f"{attempt.problem} Then run {again}.", reruns_on_approval=True)]
        return []

    def summary(self, work: Work) -> list[str]:
        run = work.run
        if _was_overruled(run):
            return ["No test was seen to fail before the fix, and you overruled that."]
        attempt = _attempt_on_this_tree(work)
        if not attempt and not _is_before_fix(run):
            return ["Approving first runs the test, which must pass with the fix and fail without it."]
        if not attempt or attempt.problem:
            return []
        subject = listed(attempt.test_names) or f"`{attempt.command}`"
        if _is_before_fix(run):
            text = f"{subject} failed, which shows the bug"
        else:
            text = f"{subject} failed before the fix, and passes now"
        if not attempt.test_names:
            text += f" ({_BY_STATUS_ALONE})"
        return [f"{text}."]

    def to_record(self, work: Work) -> RecordedReproduction | None:
        attempt = _attempts(work.run).fix
        if not attempt:
            return None
        result = RecordedTest(test=attempt.command, passed=not attempt.problem, names=attempt.test_names)
        result.exit_status_only = result.passed and not attempt.test_names
        recorded = RecordedReproduction(at=attempt.at, results=[result])
        note_files_covered(recorded, work, NAME, attempt.work_snapshot)
        return recorded

    def from_record(self, data: object) -> RecordedReproduction:
        return RecordedReproduction.from_json(data)

    def commands(self, run: Run) -> list[str]:
        command = _named_test(run).command
        return [command] if command else []

    def restore(self, run: Run, recorded: RecordedEvidence, work_snapshot: str) -> Json | None:
        assert isinstance(recorded, RecordedReproduction)
        if not recorded.results or not recorded.results[0].passed:
            return None
        result = recorded.results[0]
        fix = Attempt(
            at=recorded.at, work_snapshot=work_snapshot, command=result.test, problem="", test_names=result.names
        )
        return Attempts(fix=fix).to_json()


def reproduce(run: Run, say: Printer, seconds: float) -> str:
    """Try the named test as the current stop needs, and record the result. Returns why it does not count, or ""."""
    named = _named_test(run)
    if not named.command:
        return _why_no_test(run)
    is_before_fix = _is_before_fix(run)
    attempt = Attempt(command=named.command, problem="")
    say(f"$ {named.command}")
    with TreeWatcher(run) as watcher:
        try:
            if is_before_fix:
                names = _show_bug(watcher.work, named, say, seconds)
            else:
                names = _show_fix(watcher.work, named, say, seconds)
            attempt.test_names = sorted(names or ())[:_NAMES_KEPT]
        except (NotShownError, RefusedError) as problem:
            attempt.problem = str(problem)
    watcher.stamp(attempt)
    if attempt.void_reason:
        attempt.problem = f"That run does not count: {attempt.void_reason}"
        attempt.test_names = []

    with run.transaction():
        attempts = _attempts(run)
        if is_before_fix:
            attempts.bug = attempt
        else:
            attempts.fix = attempt
        run.data.evidence[NAME] = attempts.to_json()
    return attempt.problem


def _why_no_test(run: Run) -> str:
    return why_nothing_is_read(run) or _NO_TEST


def _show_bug(work: Work, named: NamedTest, say: Printer, seconds: float) -> set[str] | None:
    files = old_code(work)
    if files:  # after `back`, the fix is there already
        with copy_of_work(work, say, seconds) as copy:
            runs = copy.runs_with(files, named.command, _RUNS_TO_SHOW_BUG)
    else:
        runs = _runs_in_place(work.run, named.command, seconds)
    _show_output(runs[-1], say)
    names = bug_test.tests_showing_bug(runs, named.error)
    if names is None and not _involves_a_test_file(work, named.command):
        raise NotShownError("The command runs no test file that it names or that you wrote. Write a test, and name it.")
    return names


def _show_fix(work: Work, named: NamedTest, say: Printer, seconds: float) -> set[str] | None:
    files = old_code(work)
    if not files:
        raise NotShownError("Nothing but tests has changed, so there is no fix to show. Fix the cause in the code.")
    # The runs without the fix come between those with it, so that a test cannot pass by changing its mind once.
    with copy_of_work(work, say, seconds) as copy:
        with_fix = [copy.run_on_new_code(named.command)]
        say("With the fix, in a copy of the project:")
        _show_output(with_fix[0], say)
        bug_test.require_pass(with_fix[0])

        without_fix = copy.runs_with(files, named.command, _RUNS_ON_EACH_SIDE)
        say("Without it:")
        _show_output(without_fix[-1], say)
        failed_before = bug_test.tests_showing_bug(without_fix, named.error)

        while len(with_fix) < _RUNS_ON_EACH_SIDE:
            with_fix.append(copy.run_on_new_code(named.command))
    return bug_test.tests_showing_fix(failed_before, with_fix)


def _runs_in_place(run: Run, command: str, seconds: float) -> list[TestRun]:
    deadline = time.monotonic() + seconds
    report_patterns = nearest_config(run.root).test_report
    runs = []
    for _ in range(_RUNS_TO_SHOW_BUG):
        runs.append(run_tests(command, run.root, seconds_until(deadline), report_patterns=report_patterns))
        if not runs[-1].status:  # it passed or timed out, and another run could not make up for that
            break
    return runs


def _show_output(test_run: TestRun, say: Printer) -> None:
    for line in test_run.output.rstrip().splitlines()[-_LINES_SHOWN:]:
        say(f"  | {clipped(line.rstrip(), _WIDTH_SHOWN)}")
    # The end of the output may be all coverage table, so the report's own account of each failure follows it.
    failures = [result for result in test_run.results or () if result.outcome in ("failed", "errored")]
    for result in failures[:_FAILURES_SHOWN]:
        say(f"  {result.name} {result.outcome}: {clipped(' '.join(result.message.split()), _WIDTH_SHOWN)}")


def _involves_a_test_file(work: Work, command: str) -> bool:
    """With no report, this is all that tells a test from a command that merely fails."""
    words = re.findall(r"[\w./-]+", command)
    return any(work.run.is_test_file(name) for name in [*work.paths, *words])


def _is_before_fix(run: Run) -> bool:
    return not any(NAME in stop.needs for stop in run.stops_before(run.current_stop))


def _was_overruled(run: Run) -> bool:
    """Whether the person passed the first stop with `approve anyway`, although no test had failed."""
    if _is_before_fix(run):
        return False
    attempts = _attempts(run)
    if any(attempt and not attempt.problem for attempt in (attempts.bug, attempts.fix)):
        return False
    passing = run.last_passing(run.stops_needing(NAME)[0])
    return passing is not None and bool(passing.overruled)


def _attempts(run: Run) -> Attempts:
    return read_part(Attempts, run.data.evidence.get(NAME)) or Attempts()


def _attempt_on_this_tree(work: Work) -> Attempt | None:
    """The attempt that the current stop needs, if it was of the test that is named now, on the present tree."""
    attempts = _attempts(work.run)
    attempt = attempts.bug if _is_before_fix(work.run) else attempts.fix
    if attempt and attempt.is_about(work) and attempt.command == _named_test(work.run).command:
        return attempt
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


KIND = Reproduction()
