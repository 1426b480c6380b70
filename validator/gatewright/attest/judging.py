"""Compares a change with its records. Nothing from the repository is run here."""

import posixpath
from dataclasses import dataclass, field

from gatewright.attest import rules
from gatewright.attest.requirements import Requirement, requirements
from gatewright.errors import GitError, UsageError
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.workflow.git.refs import commit_of, default_branch, git_line
from gatewright.workflow.git.snapshot import ABSENT
from gatewright.workflow.records.change import Change, change_since
from gatewright.workflow.records.comparing import Comparison
from gatewright.workflow.records.reading import RecordedRun, read_records
from gatewright.workflow.repository import Repository

_HOW_TO_MEND_A_RECORD = "Restore it as the run wrote it. After a conflict, keep either side and approve again."


@dataclass
class Attestation:
    repository: Repository
    base_ref: str
    base: str
    """The merge base of HEAD and `base_ref`."""
    changed_files: list[str]
    runs: list[RecordedRun] = field(default_factory=list)
    errors: list[Finding] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    """The changed files that no finished run covers, and that none has to."""
    moved_bases: dict[str, list[str]] = field(default_factory=dict)
    """For each run whose base has moved, by its record's path: those of its files that upstream changed too."""
    uncommitted: list[str] = field(default_factory=list)
    """The runs' files that count here, and that another clone would not have."""
    was_rerun: bool = False
    is_strict: bool = False
    """Whether a warning fails it too."""

    def add_error(self, path: str, rule: Rule, message: str, help: str) -> None:
        self.errors.append(Finding(path, 1, 1, rule.id, "error", message, help))


def attest(folder: str, base_ref: str | None) -> Attestation:
    """The change is the working tree against its merge base with `base_ref`, or else with the default branch."""
    repository = Repository(folder)
    if not repository.has_git:
        raise UsageError("attest needs a git repository.")
    base_ref = base_ref or default_branch(repository)
    try:
        with change_since(repository, _merge_base(repository, base_ref)) as change:
            return _judge(change, base_ref)
    except GitError as error:
        raise UsageError(str(error)) from None


def _merge_base(repository: Repository, base_ref: str) -> str:
    if not base_ref:
        raise UsageError("No default branch was found. Give --base REF.")
    tip = commit_of(repository, base_ref)
    if not tip:
        raise UsageError(f"There is no commit {base_ref}. Fetch it, or give another --base.")
    base = git_line(repository, "merge-base", tip, "HEAD")
    if not base:
        raise UsageError(f"HEAD shares no commit with {base_ref}. In a shallow clone, fetch the history.")
    return base


def _judge(change: Change, base_ref: str) -> Attestation:
    records = read_records(change)
    result = Attestation(change.repository, base_ref, change.base, change.files, records.runs)
    for path, problem in records.problems.items():
        result.add_error(path, rules.RECORD_UNREADABLE, f"This record {problem}.", _HOW_TO_MEND_A_RECORD)

    comparison = Comparison(change, records.runs)
    for run in records.runs:
        if not run.record.is_finished:
            _report_unfinished(result, run)
            continue
        for name in comparison.changed_documents(run):
            _report_mismatch(result, run, name, rules.DOCUMENT_CHANGED, "approved")
        for name, what_was_done in comparison.changed_work(run).items():
            if change.entry_now(name) == ABSENT:
                _report_missing_file(result, run, name)
            else:
                _report_mismatch(result, run, name, rules.WORK_CHANGED, what_was_done)
        if comparison.has_base_moved(run):
            result.moved_bases[run.path] = comparison.changed_upstream(run)
    _report_missing_runs(result, comparison)
    of_runs = {name for run in records.runs for name in (run.path, *run.record.documents, *run.record.files)}
    result.uncommitted = sorted(of_runs.intersection(change.status.dirty))
    return result


def _report_unfinished(result: Attestation, run: RecordedRun) -> None:
    record = run.record
    help = f"Finish it with `/{record.workflow} resume {record.name}` and commit its record, or leave that out."
    result.add_error(run.path, rules.RUN_UNFINISHED, f"The run {record.name} is not finished.", help)


def _report_mismatch(result: Attestation, run: RecordedRun, name: str, rule: Rule, what_was_done: str) -> None:
    record = run.record
    message = f"This is not the file that was {what_was_done} in {record.name}."
    help = f"If the edit is wanted, type `/{record.workflow} approve` on this branch, in any clone, and commit."
    result.add_error(name, rule, message, help)


def _report_missing_file(result: Attestation, run: RecordedRun, name: str) -> None:
    record = run.record
    message = f"This file was part of {record.name}, and is missing."
    help = f"Commit it. If it does not belong, type `/{record.workflow} approve` in a clone that lacks it, and commit."
    result.add_error(name, rules.WORK_CHANGED, message, help)


def _report_missing_runs(result: Attestation, comparison: Comparison) -> None:
    reported = {finding.path for finding in result.errors}
    finished = [run for run in result.runs if run.record.is_finished]
    by_document = {name: run for run in finished for name in (run.path, *run.record.documents)}
    by_folder = {posixpath.dirname(run.path): run for run in finished}

    for name, required in requirements(comparison.change, result.base_ref).items():
        if name in reported:
            continue
        owner = by_document.get(name) or _run_with_companion(name, by_folder)
        covering = comparison.covering_runs(name)
        if owner and not covering:
            covering = [owner]
        if not required and not covering:
            result.uncovered.append(name)
        for requirement in _unmet(required, {run.record.full_workflow for run in covering}):
            _report_missing_run(result, name, requirement, finished)


def _report_missing_run(result: Attestation, name: str, requirement: Requirement, finished: list[RecordedRun]) -> None:
    workflows = " or ".join(f"/{workflow}" for workflow in requirement)
    message = f"A change here needs a finished {workflows}, and none covers all that has changed in this file."
    help = f"Make the change with {workflows}, and commit its record."
    fitting = [run.record for run in finished if run.record.full_workflow in requirement]
    if fitting:
        help += f" If it is a late change to {fitting[-1].name}, type `/{fitting[-1].workflow} approve`."
    result.add_error(name, rules.RUN_REQUIRED, message, help)


def _run_with_companion(name: str, by_folder: dict[str, RecordedRun]) -> RecordedRun | None:
    """Markdown in or below a record's folder, such as a backlog, belongs to its run."""
    folder = posixpath.dirname(name)
    while folder and name.endswith(".md"):
        if folder in by_folder:
            return by_folder[folder]
        folder = posixpath.dirname(folder)
    return None


def _unmet(required: set[Requirement], covering_workflows: set[str]) -> list[Requirement]:
    """Lines by a workflow that no requirement names meet none, even beside lines by one that is named."""
    named = {workflow for requirement in required for workflow in requirement}
    if not covering_workflows <= named:
        return sorted(required)
    return sorted(requirement for requirement in required if covering_workflows.isdisjoint(requirement))
