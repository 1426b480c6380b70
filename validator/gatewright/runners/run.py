"""Runs a command with every runner asked for its report, and puts the reports together."""

import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gatewright.activity import doing
from gatewright.runners import go, junit
from gatewright.runners.asking import Request
from gatewright.runners.console import plain
from gatewright.runners.load_failures import build_failure_in, load_failure_in
from gatewright.runners.results import Report, TestResult, TestRun
from gatewright.runners.table import CONSOLE_READERS, RUNNERS
from gatewright.running import run_command


def run_tests(
    command: str,
    folder: str | os.PathLike[str],
    seconds: float,
    env: Mapping[str, str] | None = None,
    report_patterns: Sequence[str] = (),
) -> TestRun:
    """Run a command as `run_command` does. `report_patterns` match JUnit files that it may write, from `folder`."""
    deadline = time.monotonic() + seconds
    root = os.path.realpath(folder)
    junit_before = junit.stamps(root, report_patterns)
    with (
        doing(f"Running {command}"),
        tempfile.TemporaryDirectory(prefix="gatewright-tests-", ignore_cleanup_errors=True) as temporary,
    ):
        request = Request(Path(temporary).resolve(), root, os.environ if env is None else env)
        for ask in dict.fromkeys(runner.ask for runner in RUNNERS.values()):
            ask(request)
        status, output = run_command(request.keeping(command), folder, seconds, request.environment())
        if status and request.was_out_of_reach(output):
            shutil.rmtree(request.reports)
            status, output = run_command(command, folder, max(0, deadline - time.monotonic()), env)
        readers = dict.fromkeys(runner.read for runner in RUNNERS.values())
        reports = [report for read in readers for report in read(request)]
    output = go.without_json(output)

    for path, stamp in junit.stamps(root, report_patterns).items():
        if stamp != junit_before.get(path):
            try:
                reports.append(junit.read_file(path))
            except junit.UnreadableError as error:
                reports.append(Report())
                output += f"\nThe test report {os.path.relpath(path, root)} cannot be read: {error}.\n"

    if not reports:
        # Beside another report, the console would repeat its tests, or show those of a runner that a test started.
        reports = [report for read in CONSOLE_READERS for report in read(plain(output))]

    results = _results(reports, root)
    load_failure = _load_failure(reports, status, output)
    return TestRun(status, output, results if reports else None, load_failure)


def _load_failure(reports: list[Report], status: int | None, output: str) -> str:
    for report in reports:
        if report.load_failure:
            return report.load_failure
    if status == 0:
        return ""
    has_failed_test = any(result.is_failure for report in reports for result in report.results)
    if has_failed_test or any(report.lacks_a_test for report in reports):
        return build_failure_in(output)
    # No report explains the status, so a compiler may have stopped the command before or after the runner.
    return load_failure_in(output)


def _results(reports: list[Report], root: str) -> list[TestResult]:
    """All the results, under names that hold no path of the machine. A name that comes again is numbered."""
    results = []
    seen: Counter[str] = Counter()
    for report in reports:
        for result in report.results:
            name = result.name.replace(root + os.sep, "").replace(root, ".")
            seen[name] += 1
            if seen[name] > 1:
                name += f" #{seen[name]}"
            results.append(replace(result, name=name))
    return results
