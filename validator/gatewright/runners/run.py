"""Runs a command with every runner asked for its report, and puts the reports together."""

import os
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gatewright.runners import junit
from gatewright.runners.asking import Request
from gatewright.runners.console import plain
from gatewright.runners.load_failures import load_failure_in
from gatewright.runners.results import Report, TestResult, TestRun
from gatewright.runners.table import RUNNERS
from gatewright.running import run_command


def run_tests(
    command: str,
    folder: str | os.PathLike[str],
    seconds: float,
    env: Mapping[str, str] | None = None,
    report_patterns: Sequence[str] = (),
) -> TestRun:
    """Run a command as `run_command` does. `report_patterns` match JUnit files that it may write, from `folder`."""
    root = os.path.realpath(folder)
    junit_before = junit.stamps(root, report_patterns)
    with tempfile.TemporaryDirectory(prefix="gatewright-tests-", ignore_cleanup_errors=True) as temporary:
        request = Request(Path(temporary).absolute(), root, os.environ if env is None else env)
        for ask in dict.fromkeys(runner.ask for runner in RUNNERS.values()):
            ask(request)
        status, output = run_command(command, folder, seconds, request.environment())
        console = plain(output)
        readers = dict.fromkeys(runner.read for runner in RUNNERS.values())
        reports = [report for read in readers for report in read(request, console)]

    for path, stamp in junit.stamps(root, report_patterns).items():
        if stamp != junit_before.get(path):
            try:
                reports.append(junit.read_file(path))
            except junit.UnreadableError as error:
                reports.append(Report())
                output += f"\nThe test report {os.path.relpath(path, root)} cannot be read: {error}.\n"

    results = _results(reports, root)
    load_failure = next((report.load_failure for report in reports if report.load_failure), "")
    if not load_failure and status != 0 and not any(result.is_failure for result in results):
        load_failure = load_failure_in(output)
    return TestRun(status, output, results if reports else None, load_failure)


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
