"""What the state keeps of a run's reviews."""

from gatewright.workflow.evidence.base import read_part
from gatewright.workflow.model import Model, field
from gatewright.workflow.state.runs import Run

NAME = "review"


class ReviewersTests(Model):
    """A file of tests from a reviewer's reply, which fail because of its Medium findings."""

    command: str
    file: str
    """From the run's root. It is only ever written in a copy of the project."""
    content: str
    names: list[str]
    """For each finding, the test that the reviewer gave for it."""


class Round(Model):
    """One reply of a reviewer."""

    at: str
    agent: str
    work_snapshot: str = field(key="work")
    verdict: str
    """"pass", "fail", or "" if the reply gave neither."""
    unclear_verdict: str = ""
    """The words of a verdict that was neither, such as a pass with a condition."""
    is_void: bool
    """The reviewer was not seen to start, worked in another tree, or the work changed under it."""
    severity_counts: dict[str, int] = field(key="counts")
    lesser_findings: list[str] = field(key="lesser")
    serious_findings: list[str] = field(key="open")
    is_answered: bool = False
    """The person has read it and gone back."""
    was_on_same_work: bool | None = None
    """For a round from a record, which no longer has a snapshot of its own: whether the one before saw the same."""
    tests: ReviewersTests | None = None

    @property
    def outcome(self) -> str:
        if self.unclear_verdict:
            return f"no plain verdict (\u201c{self.unclear_verdict}\u201d)"
        return self.verdict or "no verdict"

    @property
    def failed(self) -> bool:
        return self.verdict == "fail" or bool(self.serious_findings)

    @property
    def passed(self) -> bool:
        return self.verdict == "pass" and not self.failed


class Reviews(Model):
    started: dict[str, str]
    """For each reviewer that is at work, a snapshot of the work that it started on."""
    rounds: list[Round]


def reviews_of(run: Run) -> Reviews:
    return read_part(Reviews, run.data.evidence.get(NAME)) or Reviews(started={}, rounds=[])


def valid_rounds(run: Run) -> list[Round]:
    return [each for each in reviews_of(run).rounds if not each.is_void]


def standing_failures(rounds: list[Round]) -> list[Round]:
    """Each reviewer's last word counts, so asking another reviewer does not clear what the first one found."""
    last_word = {each.agent: each for each in rounds if each.verdict or each.serious_findings}
    return [each for each in last_word.values() if each.failed and not each.is_answered]
