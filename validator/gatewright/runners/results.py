"""What a run of tests showed."""

from dataclasses import dataclass, field
from typing import Literal

from gatewright.runners.load_failures import load_failure_in

TestOutcome = Literal["passed", "failed", "errored", "skipped"]

BY_STATUS_ALONE = "judged by exit status alone"


@dataclass(frozen=True)
class TestResult:
    __test__ = False  # pytest would take the class for a test

    name: str
    """Unique in its run, and the same in every run and in every copy of the project."""
    outcome: TestOutcome
    """A test has "errored" only if the runner tells that it was no assertion that failed."""
    message: str = ""
    """The failure's type and text."""
    load_failure: str = ""
    """Why this failure shows nothing, such as a name that is not defined, or ""."""

    @property
    def is_failure(self) -> bool:
        return self.outcome in ("failed", "errored")


@dataclass(frozen=True)
class TestRun:
    __test__ = False

    status: int | None
    """None if the time ran out."""
    output: str
    results: list[TestResult] | None
    """None if no runner gave a report, and empty if one did and no test ran."""
    load_failure: str = ""
    """Why the run as a whole failed to compile, collect or load, or ""."""

    def names(self, outcome: TestOutcome) -> set[str]:
        return {result.name for result in self.results or [] if result.outcome == outcome}

    @property
    def ran_no_test(self) -> bool:
        """Whether there is a report, and it holds no test or only skipped ones."""
        return self.results is not None and all(result.outcome == "skipped" for result in self.results)


@dataclass
class Report:
    """What one runner said of one of its runs."""

    results: list[TestResult] = field(default_factory=list)
    load_failure: str = ""
    lacks_a_test: bool = False
    """Whether it was told to run a test that does not exist, which unittest prints as a failure to import."""

    def add(self, name: str, outcome: TestOutcome, message: str = "") -> None:
        load_failure = ""
        if outcome in ("failed", "errored"):
            load_failure = load_failure_in(message)
        self.results.append(TestResult(name, outcome, message, load_failure))

    def add_load_failure(self, message: str) -> None:
        """Note that a file of tests could not be loaded."""
        self.load_failure = self.load_failure or load_failure_in(message) or "the code cannot be imported"
