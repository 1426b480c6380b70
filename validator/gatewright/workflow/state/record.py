"""The contents of record.json, which is committed with the work. schema/record.schema.json has the same format."""

from typing import NamedTuple

from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.state.models import RunStatus

FILE_NAME = "record.json"
VERSION_KEY = "gatewright-record"
FORMAT_VERSION = 1


class SummaryRow(NamedTuple):
    """One row of the table that `attest` shows for a run."""

    title: str
    text: str


class RecordedStop(Model):
    name: str
    by: str | None = None
    """A git identity, or "evidence". It is None until the stop has passed."""
    at: str | None = None
    sha256: str | None = None
    overruled: list[str] = field(factory=list)


class RecordedEvidence(Model):
    """What every kind of evidence has in the record. Each kind's subclass adds its `results`."""

    at: str = ""
    files: dict[str, str] | None = None
    """The hash of each file of the work, as the evidence saw it."""
    written_later: list[str] = field(factory=list, key="written-later")
    """Files that a later stop was allowed to change, which this evidence does not cover."""

    def summary_rows(self) -> list[SummaryRow]:
        raise NotImplementedError


class Record(Model):
    version: int = field(key=VERSION_KEY)
    workflow: str
    name: str
    status: RunStatus
    root: str
    stops: list[RecordedStop]
    documents: dict[str, str]
    files: dict[str, str]
    evidence: dict[str, Json]
    """By kind. `evidence.registry.read_recorded` gives each part its type."""
    notes: list[str] | None = None

    @property
    def is_finished(self) -> bool:
        return self.status == "finished" and all(stop.by is not None for stop in self.stops)
