"""A workflow's definition, which is frozen into a run when it starts. schema/config.schema.json describes the keys."""

from typing import Self, cast

from gatewright.text.file_names import is_documentation, is_test
from gatewright.text.globs import matches
from gatewright.workflow.model import Model, field

NUMBER = "{number}"
"""In a document's path, the next free number in its folder. It stays in the frozen path, since it can change."""

EVERYTHING = "**"
PROSE = "{prose}"
TESTS = "{tests}"

DEFAULT_REVIEWERS = ("gatewright-reviewer", "gatewright-auditor")


class Stop(Model):
    """One gate of a workflow, with the work that leads up to it. Its paths start from the run's root."""

    name: str
    given_title: str = field(default="", key="title")
    given_phase: int = field(default=0, key="phase")
    skill: str = ""
    task: str = ""
    document: str = ""
    companions: list[str] = field(factory=list)
    document_kind: str = field(default="", key="kind")
    sections: list[str] = field(factory=list)
    completes: list[str] = field(factory=list)
    shows: list[str] = field(factory=list)
    status: str = ""
    may_be_given: bool = field(default=False, key="may-be-given")
    may_write: list[str] = field(factory=list, key="may-write")
    needs: list[str] = field(factory=list)
    optional: list[str] = field(factory=list)
    """Those of its needs that count only if the agent has written them."""
    reviewer: str = ""
    send_back: int = field(default=0, key="send-back")
    passed_by: str = field(default="person", key="passed-by")
    refuses_empty: bool = field(default=False, key="refuses-empty")
    """Whether it needs some change to have been made and, if it needs the checks, some check to be listed."""

    # These are not stored. The definition sets them when it is read.
    index = 0
    definition = cast("Definition", None)

    @property
    def title(self) -> str:
        return self.given_title or self.name.capitalize()

    @property
    def phase(self) -> int:
        return self.given_phase or self.index + 1

    @property
    def reviewers(self) -> tuple[str, ...]:
        if self.reviewer:
            return (self.reviewer,)
        return DEFAULT_REVIEWERS

    @property
    def passes_on_evidence(self) -> bool:
        """Whether it passes by itself once its needs are met, with no person."""
        return self.passed_by == "evidence"

    @property
    def allows_every_file(self) -> bool:
        return EVERYTHING in self.may_write

    def allows(self, name: str) -> bool:
        """Whether `may-write` matches a path from the run's root."""
        return any(self._matches(name, pattern) for pattern in self.may_write)

    def allows_tests_within(self, name: str) -> bool:
        """Whether this is a source file that may hold tests, which may be written although its code may not."""
        return TESTS in self.may_write and name.endswith(".rs")

    def _matches(self, name: str, pattern: str) -> bool:
        if pattern == PROSE:
            return is_documentation(name)
        if pattern == TESTS:
            return self.definition.is_test_file(name)
        return matches(name, pattern)

    def is_before(self, other: "Stop") -> bool:
        return self.index < other.index

    def __str__(self) -> str:
        return f"phase {self.phase} of {self.definition.stops[-1].phase}, {self.title}"


class Definition(Model):
    usage: str = ""
    finish: str = ""
    guide: str = ""
    instructions: str = ""
    records_request: bool = field(default=False, key="records-request")
    stops: list[Stop]
    test_patterns: list[str] = field(factory=list, key="tests")
    """The profile's `project.tests` when the run began, so that the agent cannot widen it."""
    reviewer_model: str = field(default="", key="reviewer-model")
    """The profile's `project.reviewer-model` when the run began."""

    @classmethod
    def from_json(cls, data: object) -> Self:
        definition = super().from_json(data)
        for index, stop in enumerate(definition.stops):
            stop.index = index
            stop.definition = definition
        return definition

    def is_test_file(self, name: str) -> bool:
        """Whether a path from the run's root is a test or a test's fixture."""
        return is_test(name) or any(matches(name, pattern) for pattern in self.test_patterns)

    def stop_for_late_change(self) -> Stop:
        """The last stop, widened so that it opens what any stop opens, and needs what any stop needs."""
        stop = Stop.from_json(self.stops[-1].to_json())
        stop.index = self.stops[-1].index
        stop.definition = self
        stop.needs = list(dict.fromkeys(need for each in self.stops for need in each.needs))
        stop.may_write = list(dict.fromkeys(pattern for each in self.stops for pattern in each.may_write))
        stop.reviewer = next((each.reviewer for each in self.stops if each.reviewer), "")
        stop.passed_by = "person"
        stop.task = "make any change that the person asks for"
        stop.skill = ""
        stop.send_back = 0
        return stop

    def stop_named(self, word: str) -> Stop | None:
        """The stop that a person means by its name, its title or the number of its phase."""
        if not word:
            return None
        for stop in self.stops:
            names = (stop.name.lower(), stop.title.lower(), str(stop.phase))
            if word in names or f"{word}s" in names:
                return stop
        return None
