"""A run is over in every clone once its finished record is on the default branch."""

from gatewright.git import git
from gatewright.workflow.engine import holds
from gatewright.workflow.git.refs import default_branch
from gatewright.workflow.records.identity import is_record_of
from gatewright.workflow.records.reading import BadRecordError, parse_record
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import Run, all_runs

_BY_THE_MERGE = "its merge"


def end_merged_runs(repository: Repository, session: str = "") -> list[str]:
    """Returns a sentence for each that it ended. Any conversation but `session` is left a notice."""
    ended = []
    for run in all_runs(repository, store.read(repository)):
        if not isinstance(run, Run) or not run.is_running or not is_merged(run) or store.is_outdated(repository):
            continue
        with run.transaction():
            run.data.status = "finished"
            run.data.late_change = None
            run.log("finished", _BY_THE_MERGE)
            holds.release(run, "has been merged", except_telling=session)
            for approval in run.data.approvals.values():
                approval.text = None
        ended.append(f"The run {run.slug} has been finished and merged, so it is over here too.")
    return ended


def is_merged(run: Run) -> bool:
    repository = run.repository
    if not repository.has_git or not any(entry.passes_a_stop for entry in run.data.log):
        return False
    branch = default_branch(repository)
    name = repository.relative(run.documents.record_path)
    content = git(repository.top, "cat-file", "blob", f"{branch}:{name}") if branch else None
    if content is None:
        return False
    try:
        record = parse_record(name, content).record
    except BadRecordError:
        return False
    return record.is_finished and is_record_of(run.data, record)
