"""Judges whether runs of a bug's test show the bug, and whether they show its fix. This runs nothing."""

from gatewright.runners import TestResult, TestRun
from gatewright.workflow.wording import listed

_COMMAND_NOT_RUN = (126, 127)
_SHORTEST_ERROR = 4


class NotShownError(Exception):
    """The runs are no evidence. The message says why, and what to do."""


def tests_showing_bug(runs: list[TestRun], error: str) -> set[str] | None:
    """The tests that failed properly in every run on the code without the fix, or None if there was no report.

    `error` is a piece of the reported error, for a test that fails with that and not on an assertion.
    """
    if len(error) < _SHORTEST_ERROR:
        error = ""
    names = _failing_tests(runs[0], error)
    for run in runs[1:]:
        try:
            names = _in_both(names, _failing_tests(run, error))
        except NotShownError:
            names = set()
        if names == set():
            raise NotShownError(
                "The test does not fail every time without the fix, so it shows nothing. Make it repeatable."
            )
    return names


def require_pass(run: TestRun) -> None:
    """For the first run on the code with the fix."""
    _require_finished(run)
    if run.load_failure:
        raise NotShownError(f"With the fix, {run.load_failure}. Mend that.")
    if run.status != 0:
        failing = sorted(run.names("failed") | run.names("errored"))
        if failing:
            raise NotShownError(f"The test still fails: {listed(failing)}. Fix the cause.")
        raise NotShownError("The test still fails. Fix the cause.")
    if run.results is not None and not run.names("passed"):
        raise NotShownError("The test did not run, or was skipped. Make it run.")


def tests_showing_fix(failed_before: set[str] | None, runs: list[TestRun]) -> set[str] | None:
    """Those of the tests that then passed in every run on the code with the fix, or None if there was no report."""
    for run in runs:
        _require_finished(run)
        if run.status != 0:
            raise NotShownError(
                "The test does not pass every time with the fix, so it shows nothing. Make it repeatable."
            )
    if failed_before is None and all(run.results is None for run in runs):
        return None
    names = set(failed_before or ())
    for run in runs:
        names &= run.names("passed")
    if not names:
        failed = listed(sorted(failed_before or ())) or "the command"
        raise NotShownError(
            f"Without the fix {failed} fails, but with it that test is not seen to pass. It is skipped, deselected "
            "or gone. Make it run."
        )
    return names


def _failing_tests(run: TestRun, error: str) -> set[str] | None:
    _require_finished(run)
    results = run.results or []
    names = {result.name for result in results if _shows_bug(result, error, run.output)}
    if names:
        return names

    load_failures = [run.load_failure, *(result.load_failure for result in results)]
    for load_failure in filter(None, load_failures):
        raise NotShownError(
            f"Without the fix the test fails because {load_failure}, which is not the bug. Mend the test, and let it "
            "use only what the code had before."
        )
    if run.results is not None and all(result.outcome == "skipped" for result in results):
        raise NotShownError("No test ran. Mend the command, and skip nothing.")
    if run.names("errored"):
        raise NotShownError(
            'The test fails, but on no assertion. If that is the reported error, add "- ERROR: `its text`".'
        )
    if run.status == 0 or run.results is not None:
        raise NotShownError(
            "The test passes without the fix, so it does not show the bug. Make it fail as the report says."
        )
    if error and error not in run.output:
        raise NotShownError(f"The command fails, but not with `{error}`. Correct ERROR, or the test.")
    return None


def _shows_bug(result: TestResult, error: str, output: str) -> bool:
    if result.outcome not in ("failed", "errored"):
        return False
    if result.load_failure:  # unless that is the very error which was reported
        return bool(error) and error in result.message
    if result.outcome == "failed":
        return True
    return bool(error) and (error in result.message or error in output)


def _require_finished(run: TestRun) -> None:
    if run.status is None:
        raise NotShownError("The test ran out of time. Name a quicker one, or raise --timeout.")
    if run.status in _COMMAND_NOT_RUN and not run.results:
        raise NotShownError("The command names a program that could not be run. Correct it, or install that.")


def _in_both(one: set[str] | None, other: set[str] | None) -> set[str] | None:
    if one is None and other is None:
        return None
    return (one or set()) & (other or set())
