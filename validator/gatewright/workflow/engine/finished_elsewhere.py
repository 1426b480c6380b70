"""A run that another clone has finished is over here too, once its record is on the branch or has been merged."""

from gatewright.workflow.engine import holds
from gatewright.workflow.records.identity import is_record_of, merged_record, newer_record
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import Run, all_runs

_ELSEWHERE = "another clone"


def end_runs_finished_elsewhere(repository: Repository, session: str = "") -> list[str]:
    """Returns a sentence for each that it ended. Any conversation but `session` is left a notice."""
    ended = []
    for run in all_runs(repository, store.read(repository)):
        if not isinstance(run, Run) or not run.is_running:
            continue
        how = _how_it_ended(run)
        if not how or store.is_outdated(repository):
            continue
        with run.transaction():
            run.data.status = "finished"
            run.data.late_change = None
            run.log("finished", _ELSEWHERE)
            holds.release(run, how, except_telling=session)
            for approval in run.data.approvals.values():
                approval.text = None
        ended.append(f"The run {run.slug} {how}, so it is over here too.")
    return ended


def is_merged(run: Run) -> bool:
    if not run.has_record:
        return False
    record = merged_record(run.repository, run.repository.relative(run.documents.record_path))
    return record is not None and is_record_of(run.data, record)


def _how_it_ended(run: Run) -> str:
    if is_merged(run):
        return "has been finished and merged"
    record = newer_record(run)
    if record and record.is_finished:
        return "was finished in another clone"
    return ""
