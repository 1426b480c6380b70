"""Whether a record is that of a run in this clone's state, and which of the two knows more."""

from gatewright.workflow.records.reading import BadRecordError, parse_record, read_file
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


def is_behind_its_record(run: Run) -> bool:
    """Whether the run has been taken further in another clone, whose record a pull has brought."""
    content = read_file(run.documents.record_path)
    if content is None:
        return False
    try:
        record = parse_record("", content).record
    except BadRecordError:  # the next stop writes it anew
        return False
    return is_record_of(run.data, record) and has_unknown_approvals(run.data, record)


def is_in_log(data: RunData, stop_name: str, approval: RecordedApproval) -> bool:
    for entry in data.log:
        if not entry.passes_a_stop or (entry.stop, entry.at) != (stop_name, approval.at):
            continue
        if approval.by in (BY_EVIDENCE, entry.git_identity or "unknown"):
            return True
    return False
