"""The project's checks must pass on the tree as it is."""

import time

from gatewright.config import nearest_config
from gatewright.runners import run_tests
from gatewright.workflow.evidence.base import (
    EvidenceKind,
    Obstacle,
    Printer,
    note_files_covered,
    print_nothing,
    read_part,
    seconds_until,
)
from gatewright.workflow.evidence.blueprint import validation_commands
from gatewright.workflow.evidence.observation import Observation, TreeWatcher
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.tool_command import ToolCommand

NAME = "checks"

_OUTPUT_KEPT = 1500
_LINES_SHOWN = 6
_COMMAND_NOT_FOUND = 127


class CheckResult(Model):
    command: str
    status: int | None
    """None if the time ran out."""
    output: str
    ran_no_test: bool = field(key="is_empty")
    gave_report: bool = False
    """Whether a test runner said what became of each test."""

    @property
    def passed(self) -> bool:
        return self.status == 0

    def __str__(self) -> str:
        if self.passed:
            text = f"`{self.command}` passed"
        elif self.status is None:
            text = f"`{self.command}` ran out of time"
        else:
            text = f"`{self.command}` failed with status {self.status}"
        if self.ran_no_test:
            text += ", but ran no test"
        return text


class ChecksObservation(Observation):
    results: list[CheckResult]
    failed_before: list[str]
    """The commands that failed before there was any work, which the agent is not asked to mend."""


class RecordedCheck(Model):
    command: str
    passed: bool
    ran_no_test: bool = field(default=False, key="ran-no-test")

    def __str__(self) -> str:
        text = f"{self.command} passed" if self.passed else f"{self.command} FAILED"
        if self.ran_no_test:
            text += ", but ran no test"
        return text


class RecordedChecks(RecordedEvidence):
    results: list[RecordedCheck]

    def summary_rows(self) -> list[SummaryRow]:
        return [SummaryRow("Checks", "; ".join(map(str, self.results)) or "none was run")]


class Checks(EvidenceKind):
    def instructions(self, run: Run) -> str:
        if not run.data.checks:
            return ""
        how = f"with `gatewright {run.workflow} checks`, which records them."
        if run.current_stop.allows_every_file:
            return f"Run the project's checks {how}"
        return f"If the tree changes, rerun the checks {how}"

    def runs_only_what_is_approved(self, run: Run, command: ToolCommand) -> bool:
        if command.name != run.workflow or command.operands != ["checks"]:
            return False
        return command.options <= {"--timeout"} and run.data.are_checks_frozen

    def gather(self, work: Work, deadline: float) -> None:
        if self.obstacles(work):
            run_checks(work.run, print_nothing, seconds_until(deadline))

    def obstacles(self, work: Work) -> list[Obstacle]:
        run = work.run
        if not run.data.checks:
            return []
        seen = _seen_on_this_tree(work)
        if not seen:
            text = f"The checks have not passed on these files. Run `gatewright {run.workflow} checks`."
            return [Obstacle(text, runs_on_approval=True)]
        if seen.void_reason:
            return [Obstacle(f"The run of the checks does not count: {seen.void_reason}", reruns_on_approval=True)]
        return [_failure(run, result, seen) for result in seen.results if not result.passed]

    def summary(self, work: Work) -> list[str]:
        if not work.run.data.checks:
            return ["No checks are listed, so none was run, and you have only the agent's word for the tests."]
        seen = _seen_on_this_tree(work)
        if not seen:
            return ["Approving first runs the project's checks, which must pass."]
        if seen.void_reason:
            return [f"The run of the checks does not count: {seen.void_reason}"]
        return [f"Checks: {'; '.join(map(str, seen.results))}."]

    def to_record(self, work: Work) -> RecordedChecks | None:
        seen = _last_seen(work.run)
        if not seen or not seen.results:
            return None
        recorded = RecordedChecks(at=seen.at, results=[])
        for result in seen.results:
            passed = result.passed and not seen.void_reason
            recorded.results.append(
                RecordedCheck(command=result.command, passed=passed, ran_no_test=result.ran_no_test)
            )
        note_files_covered(recorded, work, NAME, seen.work_snapshot)
        return recorded

    def from_record(self, data: object) -> RecordedChecks:
        return RecordedChecks.from_json(data)

    def commands(self, run: Run) -> list[str]:
        return run.data.checks

    def restore(self, run: Run, recorded: RecordedEvidence, work_snapshot: str) -> Json:
        assert isinstance(recorded, RecordedChecks)
        seen = ChecksObservation(at=recorded.at, work_snapshot=work_snapshot, results=[], failed_before=[])
        for each in recorded.results:
            status = 0 if each.passed else 1
            seen.results.append(
                CheckResult(command=each.command, status=status, output="", ran_no_test=each.ran_no_test)
            )
        return seen.to_json()


def checks_frozen_by_approving(run: Run) -> list[str] | None:
    """The list of checks that approving the current stop would fix for the rest of the run, or None if it fixes none.

    That is the last approval before the agent can write code, and so before it can edit the profile.
    """
    later_stops = run.stops_after(run.current_stop)
    if run.data.are_checks_frozen or not later_stops:
        return None
    if not later_stops[0].may_write and not later_stops[0].needs:
        return None
    return nearest_config(run.root).checks or validation_commands(run)


def recorded_commands(evidence: dict[str, RecordedEvidence]) -> list[str]:
    recorded = evidence.get(NAME)
    if not isinstance(recorded, RecordedChecks):
        return []
    return [result.command for result in recorded.results]


def run_checks(run: Run, say: Printer, seconds: float) -> None:
    """Run them all within one time limit, and record the results."""
    deadline = time.monotonic() + seconds
    report_patterns = nearest_config(run.root).test_report
    results = []
    with TreeWatcher(run) as watcher:
        for command in run.data.checks:
            outcome = run_tests(command, run.root, seconds_until(deadline), report_patterns=report_patterns)
            output = outcome.output[-_OUTPUT_KEPT:]
            ran_no_test = outcome.ran_no_test and outcome.status is not None
            result = CheckResult(command=command, status=outcome.status, output=output, ran_no_test=ran_no_test)
            result.gave_report = bool(outcome.results)
            results.append(result)
            say(f"$ {command}\n{output.rstrip()}")

    seen = ChecksObservation(results=results, failed_before=[])
    watcher.stamp(seen)
    with run.transaction():
        earlier = _last_seen(run)
        if not watcher.work.paths:
            seen.failed_before = [result.command for result in results if not result.passed]
        elif earlier:
            seen.failed_before = earlier.failed_before
        run.data.evidence[NAME] = seen.to_json()


def settled_results(work: Work) -> list[CheckResult]:
    """The results on this tree, if the work has made no check fail. Otherwise there are none."""
    seen = _seen_on_this_tree(work)
    if not seen or seen.void_reason:
        return []
    if all(result.passed or result.command in seen.failed_before for result in seen.results):
        return seen.results
    return []


def passing_test_results(work: Work) -> list[CheckResult]:
    """The results on this tree of the checks that report tests, if all of those pass. Otherwise there are none."""
    seen = _seen_on_this_tree(work)
    if not seen or seen.void_reason:
        return []
    results = [result for result in seen.results if result.gave_report]
    if all(result.passed for result in results):
        return results
    return []


def _last_seen(run: Run) -> ChecksObservation | None:
    return read_part(ChecksObservation, run.data.evidence.get(NAME))


def _seen_on_this_tree(work: Work) -> ChecksObservation | None:
    """The last run of the checks, if it was of the present commands on the present tree."""
    seen = _last_seen(work.run)
    if not seen or not seen.is_about(work):
        return None
    if [result.command for result in seen.results] != work.run.data.checks:
        return None
    return seen


def _failure(run: Run, result: CheckResult, seen: ChecksObservation) -> Obstacle:
    failed_before = result.command in seen.failed_before
    lines = [f"{result}, as it did before any work." if failed_before else f"{result}."]
    lines += result.output.strip().splitlines()[-_LINES_SHOWN:]
    if run.first_writing_stop and not run.current_stop.allows_every_file:
        lines.append(f"`{run.command} back {run.first_writing_stop.name}` opens the code.")
    is_not_installed = result.status == _COMMAND_NOT_FOUND
    if is_not_installed or result.command not in _checks_listed_now(run):
        lines.append(
            "This run's checks were settled before any code, so editing gatewright.yaml does not change them. "
            f"To run with other checks, type `{run.command} abort` and start again."
        )
    return Obstacle("\n".join(lines), reruns_on_approval=True, agent_can_mend=not (failed_before or is_not_installed))


def _checks_listed_now(run: Run) -> list[str]:
    return nearest_config(run.root).checks or validation_commands(run)


KIND = Checks()
