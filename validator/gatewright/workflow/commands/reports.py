"""The verbs `status` and `log`, and how any run is described."""

from gatewright.workflow.artifacts import preview
from gatewright.workflow.commands.verbs import Request
from gatewright.workflow.engine import messages, readiness
from gatewright.workflow.orchestrate import messages as orchestration_messages
from gatewright.workflow.state.runs import AnyRun, Orchestration


def status(request: Request) -> None:
    request.reply.for_person += overview(request.run)


def log(request: Request) -> None:
    for entry in request.run.data.log:
        line = f"{entry.at} {entry.event} {entry.stop or request.run.slug}"
        if entry.overruled:
            line += " anyway"
        line += f": {messages.who(entry)}"
        if entry.remark:
            line += f" “{entry.remark}”"
        request.reply.for_person.append(line)


def overview(run: AnyRun) -> list[str]:
    """For the person."""
    if isinstance(run, Orchestration):
        lines = orchestration_messages.overview(run, recent_only=True)
        if run.is_running:
            lines += preview.waiting_requests(run.repository, run.state, run.command, preview.ROOM_IN_STATUS)
        return lines
    return readiness.overview(run)


def briefing(run: AnyRun) -> str:
    """For the agent."""
    if isinstance(run, Orchestration):
        return orchestration_messages.briefing(run)
    return readiness.briefing(run)
