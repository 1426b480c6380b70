"""Shows whether the change's tests fail on the code from before it. This never blocks a stop.

The checks that run tests are repeated in a copy, with the tests as they are now and the code as it was.
"""

import re
import time

from gatewright.errors import GatewrightError
from gatewright.runners import BY_STATUS_ALONE, TestResult, TestRun
from gatewright.workflow.evidence.base import EvidenceKind, Obstacle, Printer, print_nothing, read_part, seconds_until
from gatewright.workflow.evidence.before_and_after import CopyOfWork, OldCode, copy_of_work, old_code
from gatewright.workflow.evidence.bug_test import NotShownError
from gatewright.workflow.evidence.kinds import checks
from gatewright.workflow.evidence.observation import Observation, TreeWatcher
from gatewright.workflow.model import Model, field
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work

NAME = "new-tests"

_NAMES_KEPT = 3
_SECONDS_AT_AN_APPROVAL = 120  # the person is waiting, and for something that cannot change the outcome
_LOOKS_LIKE_TESTS = r"(?i)test|spec"
# What a compiler would have refused, in the languages that find it only when the test runs.
_UNKNOWN_NAME = (
    r"TypeError: .*(?:is not a (?:function|constructor)|got an unexpected keyword argument)"
    r"|AttributeError: (?!'NoneType').* has no attribute|NoMethodError"
)


class Outcome(Model):
    failed_before: int = field(default=0, key="failed-before")
    """How many tests ran and failed on the old code, and pass on the new."""
    names: list[str] = field(factory=list)
    """The first few of them."""
    did_not_load: bool = field(default=False, key="did-not-load")
    """Some tests could not even be compiled or loaded with the old code."""
    by_status_alone: bool = field(default=False, key="exit-status-alone")
    """A check that gives no report failed on the old code."""
    not_tried: str = field(default="", key="not-tried")
    """Why nothing is known, as a sentence."""

    def __str__(self) -> str:
        if self.not_tried:
            return self.not_tried
        sentences = []
        if self.failed_before:
            names = ", ".join(self.names)
            if self.failed_before > len(self.names):
                names += f" and {self.failed_before - len(self.names)} more"
            sentences.append(f"Failed on the code from before, and passed now: {names}.")
        if self.by_status_alone:
            sentences.append(f"A check failed on the code from before and passed now, {BY_STATUS_ALONE}.")
        if self.did_not_load:
            which = "Other tests" if sentences else "The tests"
            sentences.append(f"{which} merely do not load on the code from before, as they use something new.")
        return " ".join(sentences) or "No test fails on the code from before, so none shows this change."


class NewTestsObservation(Observation):
    outcome: Outcome


class RecordedNewTests(RecordedEvidence):
    outcome: Outcome

    def summary_rows(self) -> list[SummaryRow]:
        return [SummaryRow("New tests", str(self.outcome))]


class NewTests(EvidenceKind):
    def instructions(self, run: Run) -> str:
        return ""

    def gather(self, work: Work, deadline: float) -> None:
        # A linter that has always failed is overruled now, and must not hide what the tests show.
        results = checks.settled_results(work) or checks.passing_test_results(work)
        _observe(work, results, print_nothing, min(deadline, time.monotonic() + _SECONDS_AT_AN_APPROVAL))

    def follow_checks(self, work: Work, say: Printer, deadline: float) -> None:
        _observe(work, checks.settled_results(work), say, deadline)
        seen = _seen_on_this_tree(work)
        if seen:
            say(f"New tests: {seen.outcome}")

    def obstacles(self, work: Work) -> list[Obstacle]:
        return []

    def summary(self, work: Work) -> list[str]:
        seen = _seen_on_this_tree(work)
        if seen:
            return [f"New tests: {seen.outcome}"]
        if work.paths and work.run.data.checks:
            return ["Approving first tries the new tests on the code from before, to see whether they fail there."]
        return []

    def to_record(self, work: Work) -> RecordedNewTests | None:
        seen = _seen_on_this_tree(work)
        if not seen:
            return None
        outcome = seen.outcome
        if seen.void_reason:  # it names paths of this machine at times, and tells the agent what to do
            outcome = Outcome(not_tried="They could not be tried on the code from before.")
        return RecordedNewTests(outcome=outcome)

    def from_record(self, data: object) -> RecordedNewTests:
        return RecordedNewTests.from_json(data)


def _observe(work: Work, results: list[checks.CheckResult], say: Printer, deadline: float) -> None:
    run = work.run
    earlier = _seen_on_this_tree(work)
    if not work.paths or not results or (earlier and not earlier.void_reason):
        return
    problem = ""
    outcome = Outcome()
    with TreeWatcher(run) as watcher:
        try:
            outcome = _outcome(watcher.work, _test_commands(results), say, deadline)
        except (NotShownError, GatewrightError) as error:
            problem = str(error)
    seen = NewTestsObservation(outcome=outcome)
    watcher.stamp(seen)
    seen.void_reason = seen.void_reason or problem
    if seen.void_reason:
        seen.outcome = Outcome(not_tried=f"They could not be tried on the code from before. {seen.void_reason}")
    with run.transaction():
        run.data.evidence[NAME] = seen.to_json()


def _test_commands(results: list[checks.CheckResult]) -> list[str]:
    """A linter or a type checker may well fail on old code with new tests, which would show nothing."""
    with_reports = [result.command for result in results if result.gave_report]
    return with_reports or [result.command for result in results if re.search(_LOOKS_LIKE_TESTS, result.command)]


def _outcome(work: Work, commands: list[str], say: Printer, deadline: float) -> Outcome:
    files = old_code(work)
    if not files:
        return Outcome(not_tried="Nothing but tests has changed.")
    if not _has_changed_a_test(work):
        return Outcome(not_tried="The change adds no test, and alters none.")
    if not commands:
        return Outcome(not_tried="No check runs the tests, so they were not tried on the code from before.")
    outcome = Outcome()
    with copy_of_work(work, say, seconds_until(deadline)) as copy:
        for command in commands:
            _compare(copy, files, command, outcome)
    return outcome


def _has_changed_a_test(work: Work) -> bool:
    run = work.run
    for name in work.paths:
        if run.is_test_file(name):
            return True
        # Rust keeps its tests beside the code.
        if name.endswith(".rs") and re.search(r"#\[(?:\w+::)*test\b", read_text(run.repository.absolute(name)) or ""):
            return True
    return False


def _compare(copy: CopyOfWork, files: OldCode, command: str, outcome: Outcome) -> None:
    """Add what one command shows. What fails on the new code too may only dislike the copy, and shows nothing."""
    before = _finished(copy.runs_with(files, command)[0])
    if before.status == 0 and not any(result.is_failure for result in before.results or []):
        return
    after = _finished(copy.run_on_new_code(command))
    passed = after.names("passed")
    if not passed and after.status != 0:
        raise NotShownError(f"`{command}` fails in a copy of the project even with the change.")

    failures = [result for result in before.results or [] if result.is_failure and result.name in passed]
    names = sorted(result.name for result in failures if not _uses_something_new(result))
    outcome.failed_before += len(names)
    outcome.names = [*outcome.names, *names][:_NAMES_KEPT]
    did_not_load = len(names) < len(failures) or (bool(before.load_failure) and not after.load_failure)
    outcome.did_not_load |= did_not_load
    if not failures and not did_not_load and after.status == 0:
        if before.results is None:
            outcome.by_status_alone = True
        else:  # what failed is no test that exists now, but a file that could not be run
            outcome.did_not_load = True


def _uses_something_new(result: TestResult) -> bool:
    return bool(result.load_failure or re.search(_UNKNOWN_NAME, result.message))


def _finished(test_run: TestRun) -> TestRun:
    if test_run.status is None:
        raise NotShownError("The time ran out.")
    return test_run


def _seen_on_this_tree(work: Work) -> NewTestsObservation | None:
    seen = read_part(NewTestsObservation, work.run.data.evidence.get(NAME))
    if seen and seen.is_about(work):
        return seen
    return None


KIND = NewTests()
