"""The test runners: how each is asked for its report, and how that is read."""

from collections.abc import Callable
from typing import NamedTuple

from gatewright.runners import hook_reports
from gatewright.runners.asking import Request
from gatewright.runners.results import Report


class Runner(NamedTuple):
    ask: Callable[[Request], None]
    """Every runner is asked in every run, since nobody can tell which of them `make test` will start."""
    read: Callable[[Request, str], list[Report]]
    """It is also given what the command printed. Runners that share a function share one call of it."""


RUNNERS = {
    "pytest": Runner(hook_reports.ask_python, hook_reports.read),
    "unittest": Runner(hook_reports.ask_python, hook_reports.read),
}
