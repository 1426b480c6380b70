"""An artifact's verdicts, requests and permits. The hook uses this, so it reads none of the artifact's own files."""

import time
from typing import NamedTuple

from gatewright.errors import RefusedError
from gatewright.workflow.artifacts import provenance
from gatewright.workflow.state.models import ArtifactData, ArtifactVerdict, State
from gatewright.workflow.wording import timestamp

JUDGES = ("evaluator", "auditor")
SMOKE_TEST = "smoke"

_PERMIT_SECONDS = 1800  # the person may be slow to answer the host's own permission prompt
_STATUS_TEXTS = {"installed": "installed, and needs its smoke test", "failed": "failed its smoke test"}


class GivenVerdict(NamedTuple):
    by: str
    """One of JUDGES, or SMOKE_TEST."""
    artifact_id: str
    result: str
    """"pass", "fail" or "unclear"."""
    words: str
    """What an unclear verdict says."""


def verdicts_in(reply: str, role: str) -> list[GivenVerdict]:
    """The lines such as `verdict: pass art-12ab` that end a judge's own last message."""
    if role not in JUDGES:
        return []
    from gatewright.documents.verdict_lines import artifact_verdicts  # a tool call need not wait for this

    given = []
    for (label, artifact_id), verdict in artifact_verdicts(reply).items():
        if label != SMOKE_TEST:
            given.append(GivenVerdict(role, artifact_id, verdict.result, verdict.words))
        elif role == "evaluator":
            given.append(GivenVerdict(SMOKE_TEST, artifact_id, verdict.result, verdict.words))
    return given


def store_verdict(state: State, verdict: GivenVerdict, agent: str) -> str:
    """Returns why it was not stored, or ""."""
    data = state.artifacts.get(verdict.artifact_id)
    if data is None:
        return f"the verdict on {verdict.artifact_id} was not recorded: there is no such artifact."
    if verdict.by == SMOKE_TEST:
        has_passed = verdict.result == "pass"
        if not provenance.is_in_place(verdict.artifact_id, data) or (has_passed and not data.was_started):
            return f"the smoke test of {verdict.artifact_id} was not recorded: the installed {data.kind} never ran."
        if has_passed:
            data.status = "ready"
        elif verdict.result == "fail":
            data.status = "failed"
        elif data.status == "ready":
            data.status = "installed"
    data.verdicts.append(ArtifactVerdict(at=timestamp(), by=verdict.by, result=verdict.result, agent=agent))
    return ""


def latest_verdict(data: ArtifactData, by: str) -> str:
    for verdict in reversed(data.verdicts):
        if verdict.by == by:
            return verdict.result
    return "none"


def note_started(state: State, name: str) -> None:
    """The host has started the agent or skill of this name, so a smoke test of it can be believed."""
    for artifact_id, data in state.artifacts.items():
        if data.name == name and provenance.is_in_place(artifact_id, data):
            data.was_started = True


def pending_request(data: ArtifactData) -> str:
    for request_id, request in data.requests.items():
        if request.status == "pending":
            return request_id
    return ""


def pending_requests(state: State) -> dict[str, str]:
    """The id of each request that waits, with that of its artifact."""
    return {pending_request(data): key for key, data in state.artifacts.items() if pending_request(data)}


def choose_request(state: State, request_id: str) -> tuple[str, str]:
    """The request of this id, or with no id the only one that waits. Returns its id and its artifact's."""
    waiting = pending_requests(state)
    if not request_id and len(waiting) == 1:
        [request_id] = waiting
    if request_id in waiting:
        return request_id, waiting[request_id]
    names = ", ".join(f"{key} ({state.artifacts[artifact_id].name})" for key, artifact_id in waiting.items())
    if request_id:
        others = f"Waiting: {names}." if waiting else "None is waiting."
        raise RefusedError(f"There is no pending request `{request_id}`. {others}")
    raise RefusedError(f"Give the request's id. Waiting: {names}." if waiting else "No request is waiting.")


def grant_permits(state: State, artifact_ids: list[str]) -> None:
    """Only the hook sees which agent runs a command, so it leaves word for the tool that the builder is calling."""
    for artifact_id in artifact_ids:
        if artifact_id in state.artifacts:
            state.artifacts[artifact_id].permit_expires = time.time() + _PERMIT_SECONDS


def has_permit(data: ArtifactData) -> bool:
    return data.permit_expires > time.time()


def withdraw_permits(state: State) -> None:
    for data in state.artifacts.values():
        data.permit_expires = 0


def judges_verdicts(data: ArtifactData) -> str:
    return ", ".join(f"{judge} {latest_verdict(data, judge)}" for judge in JUDGES)


def status_line(artifact_id: str, data: ArtifactData, prefix: str = "") -> str:
    status = _STATUS_TEXTS.get(data.status, data.status)
    successor = provenance.successor(artifact_id, data)
    if successor:
        status = f"replaced by {successor}"
    line = f"{data.kind.capitalize()} {data.name} {artifact_id}: {status}; {judges_verdicts(data)}."
    for request_id, request in data.requests.items():
        if request.status == "pending":
            line += f" It waits for `/{prefix}orchestrate approve {request_id}`."
        elif request.status == "approved":
            line += f" {request_id} is approved."
    return line
