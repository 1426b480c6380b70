"""Writes record.json, which takes a run's approvals and evidence to whoever reviews it or carries it on."""

import os

from gatewright.atomic import write_atomically
from gatewright.config import nearest_config
from gatewright.text.terminal import clipped, printable
from gatewright.workflow.engine import readiness
from gatewright.workflow.engine.guard import is_outside_the_project
from gatewright.workflow.evidence.base import ANOTHER_VERSION
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.evidence.work_notes import work_notes
from gatewright.workflow.git.refs import git_line
from gatewright.workflow.git.snapshot import ABSENT, content_hash, sha256
from gatewright.workflow.model import Json
from gatewright.workflow.records import layout
from gatewright.workflow.records.change import branch_point, change_since
from gatewright.workflow.records.compacting import FIRST_COMPACT_FORMAT, compacted
from gatewright.workflow.records.comparing import document_hash
from gatewright.workflow.records.describing import Description
from gatewright.workflow.records.identity import newer_record
from gatewright.workflow.records.reading import parse_if_sound, read_file
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.documents import shared_record_folder
from gatewright.workflow.state.models import LogEntry
from gatewright.workflow.state.record import (
    BY_EVIDENCE,
    FORMAT_VERSION,
    FORMAT_WITHOUT_GIT,
    Record,
    RecordedApproval,
    RecordedStop,
)
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import first_line, without_machine_paths

_MAX_REQUEST = 1000


def write(work: Work) -> None:
    run = work.run
    if not run.repository.contains(run.documents.record_path):
        return
    _copy_ignored_documents(run)
    record = Record(
        version=FORMAT_WITHOUT_GIT,
        workflow=run.workflow,
        variant=run.data.variant,
        name=run.slug,
        status=run.data.status,
        id=run.data.id,
        root=run.data.root.replace(os.sep, "/"),
        request=_recorded_request(run),
        task=run.data.task,
        is_complete=_is_complete(work),
        stops=[_recorded_stop(run, stop) for stop in run.stops],
        documents={},
        files=work.snapshot.files,
        evidence={},
        notes=[_without_machine_paths(run, line) for line in work_notes(work)],
    )
    if run.repository.has_git:
        _name_as_git_does(record, work)
    else:
        record.documents = {name: content_hash(run.repository, name) for name in _approved_documents(run)}
    record.evidence = _recorded_evidence(work, record)
    data = record.to_json()
    if record.version >= FIRST_COMPACT_FORMAT:
        data = compacted(data)
    write_atomically(run.documents.record_path, layout.as_text(data).encode(errors="replace"))


def refresh(run: Run) -> None:
    """Write the record again between two stops.

    The record of a finished run stays as it is until a late change is approved, and so does one that someone else has
    taken further.
    """
    if run.has_record and not run.data.late_change and not newer_record(run):
        work = Work(run)
        if not work.status.operation:  # a changed file would keep git from going on
            write(work)


def refresh_for_board(run: Run) -> None:
    """The board reads from a task's record whether its work is complete, so the record must follow the evidence."""
    if not run.data.task or not run.is_running:
        return
    written = parse_if_sound("", read_file(run.documents.record_path))
    if written and written.record.id == run.data.id and (written.record.is_complete or _is_complete(Work(run))):
        refresh(run)


def choose_folder(run: Run) -> None:
    """Within a transaction: move the record under the specs folder, if git ignores its usual place and not that."""
    if run.data.record_folder or not is_outside_the_project(run.repository, run.documents.record_path):
        return
    folder = shared_record_folder(nearest_config(run.root).specs, run.workflow, run.slug)
    path = os.path.join(run.root, folder, os.path.basename(run.documents.record_path))
    if not is_outside_the_project(run.repository, path):
        run.data.record_folder = folder
        run.clear_cache()


def binding_hash(run: Run, stop: Stop, text: str, cited_files: list[str]) -> str:
    return sha256("\n".join(run.binding_lines(stop, text, cited_files)).encode(errors="replace"))


def as_request(text: str) -> str:
    """One line of plain text, which is short even if a log was pasted into it."""
    return clipped(printable(" ".join(text.split())), _MAX_REQUEST)


def git_identity(repository: Repository) -> str:
    """The name and address as they are configured. Git's own guess would hold the machine's name."""
    name = git_line(repository, "config", "user.name")
    email = git_line(repository, "config", "user.email")
    if email:
        return f"{name} <{email}>".strip()
    return name or "unknown"


def _is_complete(work: Work) -> bool:
    run = work.run
    if not run.data.task or not run.is_running or run.current_stop.index != run.stops[-1].index:
        return False
    return not readiness.obstacles(work)


def _name_as_git_does(record: Record, work: Work) -> None:
    run = work.run
    base = run.data.history.base
    # The status is taken anew, since the copies of the documents have only just been written.
    with change_since(run.repository, branch_point(run.repository) or base) as change:
        description = Description(work, change)
        record.version = FORMAT_VERSION
        record.base = base
        record.files = description.files
        record.edits = description.edits()
        record.documents = {name: document_hash(change, name) for name in _approved_documents(run)}


def _approved_documents(run: Run) -> list[str]:
    """Those that still say what was approved."""
    names = []
    for stop in run.stops:
        name = _shared_name(run, stop)
        if name and run.is_passed(stop) and content_hash(run.repository, name) != ABSENT:
            names.append(name)
    return list(dict.fromkeys(names))


def _shared_name(run: Run, stop: Stop) -> str:
    """The name under which another clone finds the stop's document, or "" if there is none."""
    path = run.documents.path(stop)
    if not path or not run.repository.contains(path):
        return ""
    if run.data.record_folder and is_outside_the_project(run.repository, path):
        path = run.documents.copy_path(stop)
    return run.repository.relative(path)


def _copy_ignored_documents(run: Run) -> None:
    """The record alone is not enough to carry a run on."""
    for stop in run.stops:
        path = run.documents.path(stop)
        if os.path.isfile(path) and _shared_name(run, stop) not in ("", run.documents.name(stop)):
            with open(path, "rb") as file:
                write_atomically(run.documents.copy_path(stop), file.read())


def _recorded_request(run: Run) -> str:
    if not run.data.definition.records_request or run.data.task:
        return ""
    return as_request(_without_machine_paths(run, run.data.description))


def _recorded_stop(run: Run, stop: Stop) -> RecordedStop:
    recorded = RecordedStop(name=stop.name, document=_shared_name(run, stop))
    entry = run.last_passing(stop)
    if not entry or not run.has_approval(stop):
        return recorded
    recorded.by = _approver(entry)
    recorded.at = entry.at
    recorded.is_unattended = entry.is_unattended
    recorded.sha256 = entry.content_hash
    if entry.until:
        recorded.until = entry.until
        recorded.on_word_of = entry.git_identity
    # After an obstacle's first line comes a command's output, which the record must not hold.
    recorded.overruled = [_without_machine_paths(run, first_line(text)) for text in entry.overruled]

    last_by_each = {_approver(each): each for each in run.data.log if each.passes_a_stop and each.stop == stop.name}
    for by, each in last_by_each.items():
        if by not in (recorded.by, BY_EVIDENCE):
            recorded.earlier.append(RecordedApproval(by=by, at=each.at, is_unattended=each.is_unattended))

    approval = run.data.approvals[stop.name]
    if stop.document and approval.text and run.data.status != "finished":
        recorded.binding_hash = binding_hash(run, stop, approval.text, approval.cited_files)
        recorded.cited_files = approval.cited_files
    return recorded


def _approver(entry: LogEntry) -> str:
    if entry.event == "approved":
        return entry.git_identity or "unknown"
    return BY_EVIDENCE


def _recorded_evidence(work: Work, record: Record) -> dict[str, Json]:
    parts = {}
    for name, kind in KINDS.items():
        if not work.run.stops_needing(name):
            continue
        recorded = kind.to_record(work)
        if not recorded:
            continue
        if recorded.files is not None:
            recorded.files = _named_as_in(record, work, recorded.files)
        parts[name] = recorded.to_json()
    return parts


def _named_as_in(record: Record, work: Work, files: dict[str, str]) -> dict[str, str]:
    """A kind of evidence says which files it saw as they are now. The record has its own names for those contents."""
    named = {}
    for name, content in files.items():
        belongs_to_another_run = name in work.snapshot.files and name not in record.files
        if belongs_to_another_run:
            continue
        if content == work.snapshot.files.get(name):
            named[name] = record.files[name]
        else:
            named[name] = ANOTHER_VERSION
    return named


def _without_machine_paths(run: Run, text: str) -> str:
    return without_machine_paths(text, run.repository.top)
