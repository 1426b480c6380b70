"""The verbs `approve` and `back`."""

from gatewright.errors import RefusedError
from gatewright.workflow.artifacts import preview, promotion, verdicts
from gatewright.workflow.commands.phrases import stop_after_until
from gatewright.workflow.commands.verbs import Request
from gatewright.workflow.engine import approval, holds, messages, readiness, record_file, until
from gatewright.workflow.evidence.kinds import review
from gatewright.workflow.orchestrate import messages as orchestration_messages
from gatewright.workflow.orchestrate.trail import add_entry
from gatewright.workflow.state.runs import Orchestration, Run

ANYWAY = "anyway"


def approve(request: Request) -> None:
    stop_name = stop_after_until(request.argument)
    if stop_name is not None:
        _approve_until(request, stop_name)
    elif isinstance(request.run, Orchestration):
        _approve_install(request.run, request)
    else:
        _approve_stop(request.run, request)


def back(request: Request) -> None:
    run = request.run
    if isinstance(run, Orchestration):
        raise RefusedError("an orchestration has no phases to go back to. Tell the planner what should change.")
    approval.go_back(run, request.actor, request.argument, request.remark)
    until.end(run, "the run has gone back", request.reply)
    request.reply.for_agent.append("The person went back. Repair any open serious finding, or ask what should change.")
    approval.tell_what_comes_next(run, request.reply)


def _approve_until(request: Request, stop_name: str) -> None:
    run = request.run
    if isinstance(run, Orchestration):
        raise RefusedError(f"an orchestration has no phases. `{run.command} approve` grants one request to install.")
    if ANYWAY in stop_name.split():
        raise RefusedError(
            f"nothing was approved, as `until` never overrules. Type `{run.command} approve anyway` for this phase, "
            f"and then `{run.command} approve until PHASE`."
        )
    until.approve(run, request.actor, stop_name, request.remark, request.reply)
    approval.tell_what_comes_next(run, request.reply)


def _approve_stop(run: Run, request: Request) -> None:
    reply = request.reply
    stop = run.current_stop
    try:
        entry = approval.approve(run, request.actor, reply, anyway=request.argument == ANYWAY, remark=request.remark)
    except approval.AwaitsReviewError as waiting:
        reply.tell_both(f"Gatewright: {waiting}")
        reply.for_agent += ["Change nothing, or the approval lapses.", review.KIND.instructions(run)]
        return
    except approval.NotApprovedError as error:
        until.end(run, "an approval was refused", reply)
        if not request.actor.session:
            raise RefusedError("\n".join([str(error), *reply.for_person])) from None
        # In a conversation the command goes on to the agent, which may be able to mend what is in the way.
        task = "Mend this, then stop again." if error.agent_can_mend else "Say so in a line, and end your turn."
        reply.for_person.append(f"Gatewright: {error}")
        reply.for_agent += [f"Gatewright refused the approval. {error}\n{task}", readiness.briefing(run)]
        return
    reply.tell_both(f"Gatewright: approved {stop}.")
    if entry.forbidden_changes:
        reply.tell_both(messages.kept_changes(entry))
    for passed in approval.pass_on_evidence(run):
        reply.tell_both(f"Gatewright: {passed} has passed on its evidence.")
    approval.tell_what_comes_next(run, reply)


def _approve_install(run: Orchestration, request: Request) -> None:
    if request.actor.queued_at and not request.argument:
        # It had to wait for the end of the turn, which is when a request is shown.
        request_id, _ = verdicts.choose_request(run.state, "")
        raise RefusedError(
            f"you typed this while the agent was working. Read the request, then type "
            f"`{run.command} approve {request_id}`."
        )
    session = request.actor.session
    identity = record_file.git_identity(run.repository)
    with run.transaction():
        request_id, artifact_id = promotion.approve(
            run.repository, run.state, request.argument, request.actor, identity
        )
        trail_entry = add_entry(run, "approved")
        trail_entry.request = request_id
        trail_entry.artifact = artifact_id
        log_entry = run.log("approved", request.actor.name)
        log_entry.request = request_id
        log_entry.remark = request.remark
        if session and session not in run.data.sessions:
            holds.hold(run, session)
    lead, *facts = preview.approved_request(run.repository, run.state, request_id, artifact_id)
    request.reply.tell_both(f"Gatewright: approved {lead}")
    request.reply.for_person += facts
    request.reply.for_agent.append(orchestration_messages.briefing(run))
