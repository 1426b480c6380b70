"""The verbs `status` and `log`, and how any run is described."""

import textwrap

from gatewright.workflow.artifacts import preview
from gatewright.workflow.commands.verbs import Request
from gatewright.workflow.engine import messages, readiness
from gatewright.workflow.git.diff import file_diff
from gatewright.workflow.orchestrate import messages as orchestration_messages
from gatewright.workflow.state.runs import AnyRun, Orchestration
from gatewright.workflow.state.work import Work


def status(request: Request) -> None:
    request.reply.for_person += overview(request.run)


def show(request: Request) -> None:
    """All that a person needs in order to approve with no conversation."""
    run = request.run_with_stops
    lines = readiness.overview(run, everything=True)
    notes = run.data.unattended
    if notes:
        lines += ["", f"On {notes.branch}, in {run.repository.top}, for ${notes.cost:.2f}."]
        lines += [f"Denied: {call}" for call in notes.denied_calls]
        lines += ["The agent's last words, which are no evidence:", textwrap.indent(notes.reply, "  | ")]
    if run.is_running:
        work = Work(run)
        for name in work.paths:
            lines += ["", file_diff(work.snapshot, name)]
    else:
        lines.append("It has ended, so git has its diff, and `gatewright attest` its evidence.")
    request.reply.for_person += lines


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
