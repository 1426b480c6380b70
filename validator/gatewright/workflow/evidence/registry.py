"""Every kind of evidence, loaded from its file."""

from importlib import import_module

from gatewright.workflow.evidence.base import EvidenceKind
from gatewright.workflow.model import ShapeError
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.record import Record, RecordedEvidence
from gatewright.workflow_registry import EVIDENCE_KINDS


def _load(name: str) -> EvidenceKind:
    kind: EvidenceKind = import_module(f"gatewright.workflow.evidence.kinds.{name.replace('-', '_')}").KIND
    return kind


KINDS = {name: _load(name) for name in EVIDENCE_KINDS}


def kinds_needed_by(stop: Stop) -> list[EvidenceKind]:
    return [kind for name, kind in KINDS.items() if name in stop.needs]


def read_recorded(record: Record) -> dict[str, RecordedEvidence]:
    """Each part of a record's evidence, with its own type. Raises ShapeError."""
    for name in record.evidence:
        if name not in KINDS:
            raise ShapeError(f"`{name}` is not a kind of evidence that this gatewright knows")
    return {name: kind.from_record(record.evidence[name]) for name, kind in KINDS.items() if name in record.evidence}
