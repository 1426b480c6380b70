"""What each kind of evidence must provide, and the types that they share."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from gatewright.workflow.model import Json, Model, ShapeError
from gatewright.workflow.state.record import RecordedEvidence
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.tool_command import ToolCommand

ANOTHER_VERSION = "another version"
"""Stands for the hash of a file that has changed since it was seen."""

Printer = Callable[[str], None]

_Part = TypeVar("_Part", bound=Model)


class Obstacle(NamedTuple):
    """A reason why a stop cannot be passed now. Its text also says what to do about it."""

    text: str
    can_be_overruled: bool = True
    """Whether `approve anyway` sets it aside."""
    runs_on_approval: bool = False
    """Nothing is wrong, but something has not been run yet, and approving runs it."""
    reruns_on_approval: bool = False
    """A command failed. Approving runs it once more, since the cause may lie outside the tree."""
    agent_can_mend: bool = True
    awaits_review: bool = False
    """Nothing is wrong, but no reviewer has seen the work as it is."""


class EvidenceKind(ABC):
    """A subclass that lacks one of the abstract methods fails when its file is imported."""

    covered_as = "tested"
    """Completes `attest`'s sentence "This is not the file that was ..."."""

    @abstractmethod
    def instructions(self, run: Run) -> str:
        """Tell the agent how to get this evidence. It may be empty."""

    @abstractmethod
    def gather(self, work: Work, deadline: float) -> None:
        """Run whatever is missing, because the person is approving. `deadline` is by `time.monotonic`."""

    @abstractmethod
    def obstacles(self, work: Work) -> list[Obstacle]:
        """What is missing or has failed. This runs nothing."""

    @abstractmethod
    def summary(self, work: Work) -> list[str]:
        """Lines for the person at the stop."""

    @abstractmethod
    def to_record(self, work: Work) -> RecordedEvidence | None:
        """This kind's part of record.json, or None to leave it out. It is asked at every stop of the run."""

    @abstractmethod
    def from_record(self, data: object) -> RecordedEvidence:
        """Read that part back, for `attest`."""

    def follow_checks(self, work: Work, say: Printer, deadline: float) -> None:  # noqa: B027
        """The agent has just run the checks. What is gathered now saves it another command."""

    def commands(self, run: Run) -> list[str]:
        """Every command of the project's that gathering this evidence could run."""
        return []

    def restore(self, run: Run, recorded: RecordedEvidence, work_snapshot: str) -> Json | None:
        """This kind's part of the state, for a run that is taken from its record. None leaves it to be gathered anew.

        `work_snapshot` is the work as the evidence saw it. A command's result is only kept for the next record, and
        must not count for the present tree.
        """
        return None

    def runs_only_what_is_approved(self, run: Run, command: ToolCommand) -> bool:
        """Whether this command gathers the evidence and runs nothing else, so that it needs no permission prompt."""
        return False


def read_part(model: type[_Part], data: object) -> _Part | None:
    """Evidence from the state. What is missing or cannot be read is no evidence."""
    try:
        return model.from_json(data)
    except ShapeError:
        return None


def note_files_covered(recorded: RecordedEvidence, work: Work, kind: str, snapshot_name: str) -> None:
    """Put into the record which content of each file the evidence saw, so that `attest` can compare."""
    run = work.run
    seen = load_snapshot(run.repository, snapshot_name)
    later_stops = run.stops_after(run.stops_needing(kind)[-1])
    # A file that holds the same edit on a newer base has not changed, and is given as it is now.
    files = dict(work.snapshot.files)
    for name in work.snapshot.changed_since(seen):
        if run.any_stop_allows(later_stops, name):
            recorded.written_later.append(name)
            files.pop(name, None)
        else:
            files[name] = ANOTHER_VERSION
    recorded.files = dict(sorted(files.items()))


def seconds_until(deadline: float) -> float:
    """At least a second, so that a command is tried and reported as out of time."""
    return max(deadline - time.monotonic(), 1)


def print_nothing(line: str) -> None:
    """The printer for evidence that is gathered inside the hook, whose output belongs to the host."""
