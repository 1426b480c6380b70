"""The verbs `approve` and `back`."""

from gatewright.errors import RefusedError
from gatewright.workflow.artifacts.verdicts import approve_request
from gatewright.workflow.commands.verbs import Request
from gatewright.workflow.engine import approval, holds, readiness
from gatewright.workflow.orchestrate import messages as orchestration_messages
from gatewright.workflow.orchestrate.trail import add_entry
from gatewright.workflow.state.runs import Orchestration, Run
from gatewright.workflow.wording import listed

ANYWAY = "anyway"


def approve(request: Request) -> None:
    if isinstance(request.run, Orchestration):
        _approve_install(request.run, request)
    else:
        _approve_stop(request.run, request)


def back(request: Request) -> None:
    run = request.run
    if isinstance(run, Orchestration):
        raise RefusedError("an orchestration has no stops to go back to. Tell the planner what should change.")
    approval.go_back(run, request.actor, request.argument, request.remark)
    request.reply.for_agent.append("The person went back. Repair any open serious finding, or ask what should change.")
    approval.tell_what_comes_next(run, request.reply)


def _approve_stop(run: Run, request: Request) -> None:
    reply = request.reply
    stop = run.current_stop
    try:
        entry = approval.approve(run, request.actor, anyway=request.argument == ANYWAY, remark=request.remark)
    except approval.NotApprovedError as error:
        if not request.actor.session:
            raise
        # In a conversation the command goes on to the agent, which may be able to mend what is in the way.
        task = "Mend this, then stop again." if error.agent_can_mend else "Say so in a line, and end your turn."
        reply.for_person.append(f"Gatewright: {error}")
        reply.for_agent += [f"Gatewright refused the approval. {error}\n{task}", readiness.briefing(run)]
        return
    reply.tell_both(f"Gatewright: approved {stop}.")
    if entry.forbidden_changes:
        reply.tell_both(f"Changed at that stop, outside its documents, and kept: {listed(entry.forbidden_changes)}.")
    for passed in approval.pass_on_evidence(run):
        reply.tell_both(f"Gatewright: {passed} has passed on its evidence.")
    approval.tell_what_comes_next(run, reply)


def _approve_install(run: Orchestration, request: Request) -> None:
    request_id = request.argument
    session = request.actor.session
    with run.transaction():
        artifact_id = approve_request(run.state, request_id, request.actor.name)
        trail_entry = add_entry(run, "approved")
        trail_entry.request = request_id
        trail_entry.artifact = artifact_id
        log_entry = run.log("approved", request.actor.name)
        log_entry.request = request_id
        log_entry.remark = request.remark
        if session and session not in run.data.sessions:
            holds.hold(run, session)
    request.reply.tell_both(f"Gatewright: approved {request_id}, to install {artifact_id}.")
    request.reply.for_agent.append(orchestration_messages.briefing(run))
