"""Whether a record is that of a run in this clone's state, and which of the two knows more."""

from gatewright.git import git
from gatewright.workflow.git.refs import default_branch
from gatewright.workflow.records.reading import RecordedRun, parse_if_sound, read_file
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.models import RunData
from gatewright.workflow.state.record import BY_EVIDENCE, Record, RecordedApproval
from gatewright.workflow.state.runs import Run


def is_record_of(data: RunData, record: Record) -> bool:
    """A run that an earlier release began has no id, and is known by an approval that both have."""
    if (data.workflow, data.slug) != (record.workflow, record.name):
        return False
    if data.id and record.id:
        return data.id == record.id
    return any(is_in_log(data, stop.name, approval) for stop in record.stops for approval in (stop, *stop.earlier))


def has_unknown_approvals(data: RunData, record: Record) -> bool:
    return any(stop.by is not None and not is_in_log(data, stop.name, stop) for stop in record.stops)


def newer_record(run: Run) -> Record | None:
    """The run's record, if another clone has taken it further and a pull has brought that here."""
    path = run.documents.record_path
    found = parse_if_sound(run.repository.relative(path), read_file(path))
    if found and is_record_of(run.data, found.record) and has_unknown_approvals(run.data, found.record):
        return found.record
    return None


def merged_record(repository: Repository, name: str) -> Record | None:
    """The finished record that the default branch has under this name."""
    branch = default_branch(repository) if repository.has_git else ""
    if not branch:
        return None
    found = parse_if_sound(name, git(repository.top, "cat-file", "blob", f"{branch}:{name}"))
    if found and found.record.is_finished:
        return found.record
    return None


def has_been_merged(repository: Repository, run: RecordedRun) -> bool:
    """After a squash, the old branch still differs from its merge base, so only the record can tell."""
    merged = merged_record(repository, run.path)
    if not merged or not run.record.stops:
        return False
    if merged.id and run.record.id:
        return merged.id == run.record.id
    return merged.stops[0].at == run.record.stops[0].at


def is_in_log(data: RunData, stop_name: str, approval: RecordedApproval) -> bool:
    for entry in data.log:
        if not entry.passes_a_stop or (entry.stop, entry.at) != (stop_name, approval.at):
            continue
        if approval.by in (BY_EVIDENCE, entry.git_identity or "unknown"):
            return True
    return False
