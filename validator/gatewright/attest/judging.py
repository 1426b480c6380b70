"""Compares a change with its records. Nothing from the repository is run here."""

import posixpath
from dataclasses import dataclass, field
from typing import NamedTuple

from gatewright.attest import rules
from gatewright.attest.change import Change
from gatewright.attest.records import BadRecordError, RecordedRun, read_record
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.state.record import FILE_NAME


@dataclass
class Attestation:
    change: Change
    runs: list[RecordedRun] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    """The changed files that no finished run covers, and that none has to."""
    was_rerun: bool = False

    def add_error(self, path: str, rule: Rule, message: str, help: str) -> None:
        self.errors.append(Finding(path, 1, 1, rule.id, "error", message, help))


class _Mismatch(NamedTuple):
    """A file that is not as a record has it."""

    rule: Rule
    what_was_done: str
    """Completes "This is not the file that was ..."."""


def attest(change: Change) -> Attestation:
    result = Attestation(change)
    _read_records(result)
    finished = []
    for run in result.runs:
        if run.record.is_finished:
            finished.append(run)
        else:
            _report_unfinished(result, run)

    mismatches = {run.path: _mismatches(change, run) for run in finished}
    covering_workflows: dict[str, set[str]] = {}
    for run in finished:
        for name in _files_of(change, run) - mismatches[run.path].keys():
            covering_workflows.setdefault(name, set()).add(run.record.workflow)

    # A file that one run left differently is no fault if another run of this change has taken it further.
    work = {name for run in result.runs for name in run.record.files}
    for run in finished:
        for name, mismatch in mismatches[run.path].items():
            if name not in work or name not in covering_workflows:
                _report_mismatch(result, run, name, mismatch)
    _report_missing_runs(result, covering_workflows)
    return result


def _read_records(result: Attestation) -> None:
    for name in result.change.files:
        if posixpath.basename(name) != FILE_NAME:
            continue
        try:
            run = read_record(result.change.repository.top, name)
        except BadRecordError as problem:
            result.add_error(
                name, rules.RECORD_UNREADABLE, f"This record {problem}.", "Restore it as the run wrote it."
            )
            continue
        if run:
            result.runs.append(run)


def _files_of(change: Change, run: RecordedRun) -> set[str]:
    """The record, the documents, any other Markdown in the record's folder, and the work."""
    folder = run.path.removesuffix(FILE_NAME)
    companions = [name for name in change.files if name.startswith(folder) and name.endswith(".md")]
    return {run.path, *companions, *run.record.documents, *run.record.files}


def _mismatches(change: Change, run: RecordedRun) -> dict[str, _Mismatch]:
    """For each file that differs from the record, the first way in which it does."""
    found: dict[str, _Mismatch] = {}
    for name, content in run.record.documents.items():
        if change.content_of(name) != content:
            found[name] = _Mismatch(rules.DOCUMENT_CHANGED, "approved")
    for kind, evidence in run.evidence.items():
        if evidence.files is None:
            continue
        for name in sorted({*run.record.files, *evidence.files} - set(evidence.written_later)):
            if change.content_of(name) != evidence.files.get(name):
                found.setdefault(name, _Mismatch(rules.WORK_CHANGED, KINDS[kind].covered_as))
    for name, content in run.record.files.items():
        if change.content_of(name) != content:
            found.setdefault(name, _Mismatch(rules.WORK_CHANGED, "approved"))
    return found


def _report_unfinished(result: Attestation, run: RecordedRun) -> None:
    record = run.record
    help = f"Finish it with `/{record.workflow} resume {record.name}`, or leave its record out of the change."
    result.add_error(run.path, rules.RUN_UNFINISHED, f"The run {record.name} is not finished.", help)


def _report_mismatch(result: Attestation, run: RecordedRun, name: str, mismatch: _Mismatch) -> None:
    record = run.record
    message = f"This is not the file that was {mismatch.what_was_done} in {record.name}."
    resume = f"`/{record.workflow} resume {record.name}`, in the clone that made it"
    help = f"If the edit is wanted, or came from upstream, pass the stops again with {resume}."
    result.add_error(name, mismatch.rule, message, help)


def _report_missing_runs(result: Attestation, covering_workflows: dict[str, set[str]]) -> None:
    reported = {finding.path for finding in result.errors}
    for name, required in result.change.required_workflows().items():
        if name in reported:
            continue
        for workflow in sorted(required - covering_workflows.get(name, set())):
            message = f"A change here needs a finished /{workflow}, and none covers this file as it is."
            help = f"Make the change with /{workflow}, and commit its record."
            result.add_error(name, rules.RUN_REQUIRED, message, help)
        if not required and name not in covering_workflows:
            result.uncovered.append(name)
