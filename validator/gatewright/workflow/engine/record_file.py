"""Writes record.json, which takes a run's approvals and evidence to whoever reviews its commit."""

import json
import os

from gatewright.atomic import write_atomically
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.evidence.work_notes import work_notes
from gatewright.workflow.git.refs import git_line
from gatewright.workflow.git.snapshot import ABSENT, content_hash
from gatewright.workflow.model import Json
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.record import FORMAT_VERSION, Record, RecordedStop
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import first_line


def write(work: Work, document_hashes: dict[str, str]) -> None:
    run = work.run
    record = Record(
        version=FORMAT_VERSION,
        workflow=run.workflow,
        name=run.slug,
        status=run.data.status,
        root=run.data.root.replace(os.sep, "/"),
        stops=[_recorded_stop(run, stop) for stop in run.stops],
        documents=document_hashes,
        files=work.snapshot.files,
        evidence=_recorded_evidence(work),
        notes=[_without_machine_paths(run, line) for line in work_notes(work)],
    )
    if run.repository.contains(run.documents.record_path):
        text = json.dumps(record.to_json(), indent=2, ensure_ascii=False) + "\n"
        write_atomically(run.documents.record_path, text.encode(errors="replace"))


def refresh(run: Run) -> None:
    """Write the record again after the run has gone back, ended or moved. It has one only once a stop has passed."""
    if any(entry.passes_a_stop for entry in run.data.log):
        write(Work(run), approved_document_hashes(run))


def approved_document_hashes(run: Run) -> dict[str, str]:
    """The hash of each document that still says what was approved."""
    hashes = {}
    for stop in run.stops:
        if not stop.document or not run.is_passed(stop) or not run.repository.contains(run.documents.path(stop)):
            continue
        name = run.documents.name(stop)
        content = content_hash(run.repository, name)
        if content != ABSENT:
            hashes[name] = content
    return hashes


def git_identity(repository: Repository) -> str:
    """The name and address as they are configured. Git's own guess would hold the machine's name."""
    name = git_line(repository, "config", "user.name")
    email = git_line(repository, "config", "user.email")
    if email:
        return f"{name} <{email}>".strip()
    return name or "unknown"


def _recorded_stop(run: Run, stop: Stop) -> RecordedStop:
    entry = run.last_passing(stop)
    if not entry or not run.has_approval(stop):
        return RecordedStop(name=stop.name)
    by = "evidence"
    if entry.event == "approved":
        by = entry.git_identity or "unknown"
    # After an obstacle's first line comes a command's output, which the record must not hold.
    overruled = [_without_machine_paths(run, first_line(text)) for text in entry.overruled]
    return RecordedStop(name=stop.name, by=by, at=entry.at, sha256=entry.content_hash, overruled=overruled)


def _recorded_evidence(work: Work) -> dict[str, Json]:
    parts = {}
    for name, kind in KINDS.items():
        if not work.run.stops_needing(name):
            continue
        recorded = kind.to_record(work)
        if recorded:
            parts[name] = recorded.to_json()
    return parts


def _without_machine_paths(run: Run, text: str) -> str:
    top = run.repository.top
    return text.replace(os.path.join(top, ""), "").replace(top, ".")
