"""The contents of record.json, which is committed with the work. records/compacting.py shortens them for the file."""

from typing import NamedTuple

from gatewright.workflow.git.snapshot import ABSENT
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.state.models import RunStatus, TaskReference
from gatewright.workflow_registry import full_name

FILE_NAME = "record.json"
VERSION_KEY = "gatewright-record"
BY_EVIDENCE = "evidence"
FORMAT_VERSION = 3
FORMAT_WITHOUT_GIT = 1
"""Format 1 has a SHA-256 of each whole file, which is all that a folder with no git can give."""


class SummaryRow(NamedTuple):
    """One row of the table that `attest` shows for a run."""

    title: str
    text: str


class RecordedApproval(Model):
    by: str | None = None
    """A git identity, or BY_EVIDENCE. It is None until the stop has passed."""
    at: str | None = None
    is_unattended: bool = field(default=False, key="unattended")


class RecordedStop(RecordedApproval):
    name: str
    sha256: str | None = None
    overruled: list[str] = field(factory=list)
    earlier: list[RecordedApproval] = field(factory=list)
    """The approvals by other people that this one has replaced."""
    until: str = ""
    """If it passed under `approve until`, the stop that this named."""
    on_word_of: str = field(default="", key="on-word-of")
    """The git identity of whoever gave that `approve until`."""
    document: str = ""
    binding_hash: str = field(default="", key="binding")
    """While the run is unfinished, a hash of those lines of the document that the work may not change."""
    cited_files: list[str] = field(factory=list, key="cited")

    def to_json(self) -> Json:
        return {"name": self.name} | super().to_json()


class Patch(Model):
    """What leads from another version of a file to the one that was approved."""

    before: str = ABSENT
    hunks: list[str] = field(factory=list)
    """As git/hunks.py gives them. A file that is binary, or was made or removed, has none."""


class Edit(Patch):
    """What a run did to one file."""

    renamed_from: str = field(default="", key="from")
    with_earlier: Patch | None = field(default=None, key="with-earlier")
    """If the branch had changed the file before the run: those changes and the run's together."""
    continues: list[str] = field(factory=list)
    """The versions of the file that other runs approved, and that this run has taken further."""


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
    variant: str = ""
    name: str
    status: RunStatus
    id: str = ""
    """Tells it from another run of the same name."""
    root: str
    base: str = ""
    """The commit that its work sat on."""
    request: str = ""
    """What the person asked for, if the definition says to keep it."""
    task: TaskReference | None = None
    is_complete: bool = field(default=False, key="complete")
    """In a task's unfinished run: only the last approval was missing when this was written."""
    stops: list[RecordedStop]
    documents: dict[str, str]
    files: dict[str, str]
    """The entry of each file of the work, as git/staging.py gives it."""
    edits: dict[str, Edit] = field(factory=dict)
    evidence: dict[str, Json]
    """By kind. `evidence.registry.read_recorded` gives each part its type."""
    notes: list[str] | None = None

    @property
    def full_workflow(self) -> str:
        return full_name(self.workflow, self.variant)

    @property
    def last_approved_at(self) -> str:
        return max((stop.at or "" for stop in self.stops), default="")

    @property
    def is_finished(self) -> bool:
        return self.status == "finished" and bool(self.stops) and all(stop.by is not None for stop in self.stops)
