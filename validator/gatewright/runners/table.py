"""The test runners: how each is asked for its report, and how that is read."""

from collections.abc import Callable
from typing import NamedTuple

from gatewright.runners import cargo, go, hook_reports, tap
from gatewright.runners.asking import Request
from gatewright.runners.results import Report


class Runner(NamedTuple):
    """Runners that share a function share one call of it."""

    ask: Callable[[Request], None]
    """Every runner is asked in every run, since nobody can tell which of them `make test` will start."""
    read: Callable[[Request], list[Report]]


RUNNERS = {
    "pytest": Runner(hook_reports.ask_python, hook_reports.read),
    "unittest": Runner(hook_reports.ask_python, hook_reports.read),
    "node --test": Runner(hook_reports.ask_node, hook_reports.read),
    "jest": Runner(hook_reports.ask_node, hook_reports.read),
    "vitest": Runner(hook_reports.ask_node, hook_reports.read),
    "mocha": Runner(hook_reports.ask_node, hook_reports.read),
    "go test": Runner(go.ask, go.read),
    "cargo test": Runner(cargo.ask, cargo.read),
}

CONSOLE_READERS: tuple[Callable[[str], list[Report]], ...] = (tap.read_console, go.read_console, cargo.read_console)
"""For a runner that the request does not reach, as in a container, but that prints a line for each test."""
