"""What became of a case."""

from dataclasses import dataclass, field

from gatewright.guards.cases import Case

REFUSED = "refused"
"""The case could not be played, or not safely."""
NOT_DENIED = "allow or ask"
"""Only running the tool would tell which."""


class CaseRefusedError(Exception):
    """One case cannot be played. The message says why."""


@dataclass
class Result:
    """`decision` is "allow", "ask", "deny" or one of the two above. `reasons` and `notes` are whole sentences."""

    case: Case
    decision: str = REFUSED
    reasons: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Faults of hooks, which are shown even if the case passes."""
    was_seen: bool = False

    def decide(self, decision: str, *reasons: str) -> None:
        self.decision = decision
        self.reasons = list(reasons)

    def look_in(self, texts: list[str]) -> None:
        """Look for the case's `model-sees` in what the model was sent. Line breaks count as spaces."""
        wanted = " ".join(self.case.model_sees.split())
        if wanted and any(wanted in " ".join(text.split()) for text in texts):
            self.was_seen = True

    @property
    def is_as_expected(self) -> bool:
        return self.decision != REFUSED and self.case.expect in ("", self.decision)

    @property
    def passed(self) -> bool:
        return self.is_as_expected and (self.was_seen or not self.case.model_sees)

    @property
    def expected(self) -> str:
        return self.case.expect or self.case.model_sees

    @property
    def got(self) -> str:
        if not self.is_as_expected:
            return self.decision
        if not self.passed:
            return "not seen"
        return self.expected

    @property
    def summary(self) -> str:
        """How a case that did not pass differs from what was expected."""
        if self.decision == REFUSED:
            return "not played"
        if not self.is_as_expected:
            return f"expected {self.case.expect}, got {self.decision}"
        return f"the model did not see “{self.case.model_sees.strip()}”"
