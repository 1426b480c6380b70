"""What a person should know of the records on their branch, apart from the runs that this clone has under way."""

from typing import NamedTuple

from gatewright.text.terminal import one_line
from gatewright.workflow.engine.taking_up import is_a_run_under_way
from gatewright.workflow.records.branch import current_branch_of, may_have_records
from gatewright.workflow.records.identity import has_been_merged, is_record_of
from gatewright.workflow.records.reading import RecordedRun
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import Run, all_runs
from gatewright.workflow.wording import listed
from gatewright.workflow_registry import HELD


class Notice(NamedTuple):
    run: RecordedRun
    sentence: str
    is_late_change: bool = False

    @property
    def key(self) -> str:
        """It stays the same while the run stays in the same condition."""
        return f"{self.run.path} {self.run.record.last_approved_at} {self.is_late_change}"


class BranchReport(NamedTuple):
    notices: list[Notice]
    files: list[str]
    """Those in which a change would alter the notices."""


def report_on_branch(repository: Repository, prefix: str = "") -> BranchReport:
    report = BranchReport([], [])
    if not may_have_records(repository):
        return report
    stored = [run for run in all_runs(repository, store.read(repository)) if isinstance(run, Run)]
    with current_branch_of(repository) as branch:
        if branch.change.status.operation:  # the records may be those of any earlier commit
            return report
        is_busy = is_a_run_under_way(branch, stored)
        for run in branch.runs:
            record = run.record
            if record.status == "aborted" or any(
                each.is_running and is_record_of(each.data, record) for each in stored
            ):
                continue
            if has_been_merged(repository, run):
                continue
            report.files.append(run.path)
            command = f"/{prefix}{record.workflow}" if record.workflow in HELD else f"/{record.workflow}"
            if record.is_finished:
                report.files.extend([*record.documents, *(file.name for file in branch.comparison.files_of(run))])
            changed = branch.late_changes(run) if record.is_finished and not is_busy else []
            report.notices.append(Notice(run, one_line(_text(run, command, changed)), is_late_change=bool(changed)))
    return report


def _text(run: RecordedRun, command: str, changed: list[str]) -> str:
    name = run.record.name
    if changed:
        return (
            f"The run {name} is finished, and {listed(changed)} changed after its approval, so `attest` fails. "
            f"Once the change is complete, `{command} approve` gathers the evidence again and rewrites the record."
        )
    if run.record.is_finished:
        return f"This branch has the finished run {name}. After any change to its work, type `{command} approve`."
    return f"This branch has the unfinished run {name}. `{command} resume {name}` carries it on."
