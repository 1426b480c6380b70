"""Opens and checks a stop's document, with no suppression and no rule level that the agent could have written."""

import os
from pathlib import Path

from gatewright.config import nearest_config
from gatewright.documents import specs
from gatewright.documents.document import Document
from gatewright.documents.findings import review_findings
from gatewright.documents.project import Project
from gatewright.errors import GatewrightError
from gatewright.report.unreadable import require_text, unreadable_message
from gatewright.text.source import Source, UnreadableError
from gatewright.workflow.checking import check_at_stop
from gatewright.workflow.evidence.base import Obstacle
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.runs import Run


def open_stop_document(run: Run, stop: Stop | None, text: str | None = None) -> Document | None:
    """The stop's document, or `text` in its place. None if it cannot be read, which its own stop reports."""
    if not stop or not run.documents.path(stop):
        return None
    try:
        return _read(run, stop, text)
    except GatewrightError:
        return None


def why_nothing_is_read(run: Run) -> str:
    """The obstacle of a document that is missing or unreadable, or "". To list what it lacks would mislead."""
    stop = run.current_stop
    if stop.document and not os.path.isfile(run.documents.path(stop)):
        return _absence(run, stop)
    return next(iter(_unreadable_documents(run)), "")


def _absence(run: Run, stop: Stop) -> str:
    return f"{run.documents.name(stop)} does not exist."


def _why_unreadable(run: Run, stop: Stop) -> str:
    """What is wrong with the stop's document if it is there and is no text that can be read, or ""."""
    path = run.documents.path(stop)
    if not os.path.isfile(path):
        return ""
    try:
        require_text(Source.read(path))
    except UnreadableError as error:
        error.name = run.documents.name(stop)
        return unreadable_message(error)
    return ""


def document_errors(run: Run) -> list[str]:
    """A line for each error that `check` finds in the current stop's document."""
    stop = run.current_stop
    unreadable = _unreadable_documents(run)
    if unreadable:
        return unreadable
    if stop.completes and not stop.document_kind and not stop.sections:
        return []  # the rest was checked when it was approved, and describes the code as it then was
    earlier = []
    for other in run.stops_before(stop):
        if other.document == stop.document:
            continue
        document = open_stop_document(run, other)
        if document:
            earlier.append(document)
    try:
        errors = check_at_stop(
            _read(run, stop), stop.document_kind or "plan", stop.sections, earlier, run.data.rule_levels
        )
    except GatewrightError as error:
        return [f"{run.documents.name(stop)} cannot be checked: {error}"]
    return [_with_renumbering_hint(run, line) for line in errors]


def document_obstacles(run: Run) -> list[Obstacle]:
    stop = run.current_stop
    if run.data.late_change:
        changed = run.changed_documents()
        missing = [each for each in changed if not os.path.isfile(run.documents.path(each))]
        if missing:
            return [Obstacle(_absence(run, each)) for each in missing]
        if not any(each.index == stop.index for each in changed):
            # It was checked when it was approved, and describes the code as it then was.
            return list(map(Obstacle, _unreadable_documents(run)))
    if not stop.document:
        return list(map(Obstacle, _unreadable_documents(run)))
    if not os.path.isfile(run.documents.path(stop)):
        return [Obstacle(_absence(run, stop))]
    return [*_serious_findings(run), *map(Obstacle, document_errors(run)), *_wrong_status(run)]


def _unreadable_documents(run: Run) -> list[str]:
    """An earlier stop's document counts too, as evidence is read from it."""
    stops = [*run.stops_before(run.current_stop), run.current_stop]
    problems = [_why_unreadable(run, stop) for stop in stops]
    return list(dict.fromkeys(filter(None, problems)))


def _read(run: Run, stop: Stop, text: str | None = None) -> Document:
    """It is read with the profile of the run's own root, even if another profile lies nearer to it."""
    path = run.documents.path(stop)
    data = Source.read(path).data if text is None else text.encode(errors="replace")
    source = Source(run.documents.name(stop), data)
    require_text(source)
    if not source.text.strip():
        raise GatewrightError("it is empty.")
    return Document(source, Path(path), Project(Path(run.root)), nearest_config(run.root), is_strict=True)


def _with_renumbering_hint(run: Run, error: str) -> str:
    if "has this number too" in error:
        return f"{error} `gatewright {run.workflow} renumber` does that, and loses no approval."
    return error


def _serious_findings(run: Run) -> list[Obstacle]:
    """Only a repair clears these. Whoever writes the audit cannot accept one for the person, or put it off."""
    stop = run.current_stop
    if stop.document_kind != "audit":
        return []
    serious = [str(finding) for finding in review_findings(run.documents.read(stop) or "") if finding.blocks]
    if not serious:
        return []
    lead = f"A Critical or High finding is not fixed. `{run.command} back` reopens the code."
    return [Obstacle("\n".join([lead, *serious]), can_be_overruled=False, agent_can_mend=False)]


def _wrong_status(run: Run) -> list[Obstacle]:
    stop = run.current_stop
    if not stop.status and stop.document_kind != "adr":
        return []
    name = run.documents.name(stop)
    status = _status_of(open_stop_document(run, stop))
    if stop.status and status != stop.status:
        return [Obstacle(f"The status of {name} is not {stop.status}.")]
    # With a status such as Implemented, `check` would take the spec's citations for history and not check them.
    if not stop.status and not run.data.are_checks_frozen and status in specs.PAST_STATUSES:
        return [Obstacle(f"The status of {name} is {status}, and nothing has been built. Make it Proposed.")]
    return []


def _status_of(document: Document | None) -> str:
    if not document:
        return ""
    status = specs.status(document)
    if not status:
        return ""
    return status.text
