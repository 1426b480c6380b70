"""Runs a blueprint's VALIDATE commands."""

import re
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path

from gatewright.atomic import write_atomically
from gatewright.config import nearest_config
from gatewright.documents.blueprint import Step, steps, ticking
from gatewright.documents.document import Document
from gatewright.documents.rules.blueprint import validation
from gatewright.documents.run import open_document
from gatewright.errors import UsageError
from gatewright.runners import TestRun, run_tests

Say = Callable[[str], None]
Runner = Callable[[Document, Step, Say, float], str]

_COMMAND_NOT_FOUND = 127
_MAX_LINE_WIDTH = 500


class _Before(Enum):
    """What a task's commands do before the work."""

    FAILS = auto()
    PROVES_NOTHING = auto()
    HAS_NO_TEST_YET = auto()
    """This is no fault, since an honest task writes its own test. But nothing has been shown."""


def run_task(document: Document, step: Step, say: Say, seconds: float) -> str:
    """Run a task's commands. Return why it did not pass, in one line without any of its output, or "" if it did."""
    fault = _command_fault(document, step)
    if not fault:
        failure = _first_failure(document, step, say, seconds)
        if failure:
            lines = failure.output.rstrip().splitlines()
            _show_output(lines[-20:], say)
            fault = _failure_reason(failure, seconds)
    say(f"  {fault or 'passed'}")
    return fault


def verify(
    plan: str,
    root: Path | None,
    say: Say,
    *,
    before: bool,
    task: int | None,
    seconds: float,
    dry_run: bool = False,
    runner: Runner = run_task,
) -> bool:
    """Run the commands of one task or of all, and return whether they did as they should.

    They should pass, or fail if this is `before` the work. A single task that passes is ticked in the plan.
    """
    if not seconds > 0:  # this refuses NaN too
        raise UsageError("--timeout must be more than 0.")
    document = open_document(plan, root)
    chosen = _choose_steps(document, plan, task)
    faulty = []
    untested = []
    for step in chosen:
        say(f"Task {step.number}: {step.action} {step.target}")
        if before and step.is_done:
            say("  skipped: it is done")
        elif before and step.action == "REFACTOR":
            say("  skipped: a refactoring passes before and after")
        elif dry_run:
            _preview(document, step, say)
        elif before:
            found = _run_before_the_work(document, step, say, seconds)
            if found is _Before.PROVES_NOTHING:
                faulty.append(step)
            elif found is _Before.HAS_NO_TEST_YET:
                untested.append(step)
        elif runner(document, step, say, seconds):
            faulty.append(step)

    if dry_run:
        say("Nothing was run.")
        return True
    say(_summary(faulty, untested, before=before))
    if not faulty and not before and task is not None and document.path:
        # The plan is read again, as a command may have run for minutes, or changed it.
        _tick(open_document(plan, root), chosen, say)
    return not faulty


def _choose_steps(document: Document, plan: str, task: int | None) -> list[Step]:
    chosen = steps(document)
    if task is not None:
        chosen = [step for step in chosen if step.number == task]
        if not chosen:
            raise UsageError(f"{plan} has no task {task}.")
    if not chosen:
        raise UsageError(f"{plan} has no Step-by-Step Tasks. Give a plan that /blueprint wrote.")
    return chosen


def _summary(faulty: list[Step], untested: list[Step], *, before: bool) -> str:
    numbers = ", ".join(str(step.number) for step in faulty)
    if before and faulty:
        return f"These tasks prove nothing: {numbers}."
    if untested:
        return (
            f"No command passes, but these tasks have no test yet: {', '.join(str(step.number) for step in untested)}. "
            "Each must write its test first, and see it fail with `--before --task NUMBER`."
        )
    if before:
        return "Every command fails. Make sure that each fails for want of the work."
    if faulty:
        return f"These tasks failed: {numbers}."
    return "Every command passed."


def _tick(current: Document, passed: list[Step], say: Say) -> None:
    """Tick the tasks that passed, if the current plan still has them as they were run."""
    number = passed[0].number
    identities = [_identity(step) for step in passed]
    unchanged = [step for step in steps(current) if _identity(step) in identities]
    if not unchanged:
        say(f"Task {number} changed while it ran, so it is not ticked.")
        return
    edits = [ticking(current, step) for step in unchanged if not step.is_done]
    if edits and current.path:
        write_atomically(current.path, current.source.edited(edits))
        say(f"Ticked task {number}.")


def _identity(step: Step) -> tuple[int, str, list[str]]:
    """What makes a task the same one, wherever it now stands in the plan."""
    return step.number, step.target, [command.text for command in step.commands]


def _preview(document: Document, step: Step, say: Say) -> None:
    for command in step.commands:
        _show_command(command.text, say)
    fault = _command_fault(document, step)
    if fault:
        say(f"  {fault}")


def _run_before_the_work(document: Document, step: Step, say: Say, seconds: float) -> _Before:
    fault = _command_fault(document, step)
    if fault:
        say(f"  {fault}")
        return _Before.PROVES_NOTHING
    failure = _first_failure(document, step, say, seconds)
    if not failure:
        say("  passes already, so it proves nothing")
        return _Before.PROVES_NOTHING

    # Before the work, the error alone is enough to see whether it fails for the right reason.
    lines = failure.output.rstrip().splitlines()
    telling = [line for line in lines if re.search(r"(?i)error\b", line)] or lines
    _show_output(telling[-2:], say)

    if failure.status is None:
        say(f"  {_failure_reason(failure, seconds)}")
        return _Before.PROVES_NOTHING
    if failure.load_failure:
        say(f"  fails, as it should: {failure.load_failure}, so make sure that the task mends that")
    elif failure.ran_no_test:
        say("  the test does not exist yet, or is skipped, so nothing was shown")
        return _Before.HAS_NO_TEST_YET
    elif failure.status == _COMMAND_NOT_FOUND:
        say("  fails, as it should: a program was not found, so make sure that the task provides it")
    else:
        say("  fails, as it should")
    return _Before.FAILS


def _command_fault(document: Document, step: Step) -> str:
    """Why running the task's commands would show nothing, or "" if they are worth running."""
    if not step.commands:
        return "has no VALIDATE command"
    # The rule is asked directly, as a comment or a setting that silences it is no evidence.
    if any(validation(document, step)):
        return "has a VALIDATE command that cannot fail (task-not-validated)"
    return ""


def _first_failure(document: Document, step: Step, say: Say, seconds: float) -> TestRun | None:
    """Run the commands until one fails."""
    root = document.project.root
    for command in step.commands:
        _show_command(command.text, say)
        run = run_tests(command.text, root, seconds, report_patterns=nearest_config(root).test_report)
        if not _has_passed(command.text, run):
            return run
    return None


def _has_passed(command: str, run: TestRun) -> bool:
    """Most runners exit with 0 when they ran no test, so one that reports must report a test that passed."""
    if run.status != 0 or run.ran_no_test:
        return False
    expects_failure = command.startswith("! ")  # as in a task that only writes the test
    return run.results is None or bool(run.names("passed")) or expects_failure


def _failure_reason(failure: TestRun, seconds: float) -> str:
    if failure.status is None:
        return f"timed out after {seconds:g} seconds"
    if failure.ran_no_test and not failure.load_failure:
        return "ran no test: none was found, or all were skipped"
    if failure.status == 0:
        return "exited with 0, but no test passed"
    return f"failed with status {failure.status}"


def _show_command(command: str, say: Say) -> None:
    first, *rest = command.split("\n")
    say(f"  $ {first}")
    for line in rest:
        say(f"  > {line}")


def _show_output(lines: list[str], say: Say) -> None:
    for line in lines:
        say(f"  | {line[:_MAX_LINE_WIDTH]}")
