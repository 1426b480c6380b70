"""`approve until STOP`: on a person's word, the stops before that one pass on their evidence.

While the agent works, nothing here runs a command of the project's. The agent gathers the evidence with its own calls,
which the host's permission prompts and sandbox govern.
"""

import re

from gatewright.config import nearest_config
from gatewright.errors import RefusedError
from gatewright.text.terminal import clipped
from gatewright.workflow.actor import Actor
from gatewright.workflow.engine import approval, messages, new_commands, readiness, record_file, sending_back
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.evidence.base import Obstacle
from gatewright.workflow.evidence.documents import open_stop_document
from gatewright.workflow.evidence.kinds import review
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.models import ApprovedUntil
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import first_line, in_backticks

_TIMES_SENT_BACK = 2
_NO_QUESTIONS = r"(?i)\W*(?:none|no|nothing|n/?a)\b|\W*$"


def give(run: Run, actor: Actor, stop_name: str, remark: str = "") -> None:
    """Store the word of `actor`, whom the caller knows to be a person. It passes nothing, so a new run can have it."""
    target = _stop_to_wait_at(run, stop_name)
    word = ApprovedUntil(
        stop=target.name,
        by=actor.name,
        git_identity=record_file.git_identity(run.repository),
        is_unattended=actor.is_unattended,
        remark=remark,
    )
    known_commands = _commands_the_person_knows(run)
    with run.transaction():
        run.data.approved_until = word
        run.data.approved_commands = list(dict.fromkeys(run.data.approved_commands + known_commands))


def give_for_unattended_run(run: Run, actor: Actor) -> None:
    """Whoever started the plan has approved every stop but the last, and will have read none of their documents."""
    word = ApprovedUntil(
        stop=run.stops[-1].name,
        by=actor.name,
        git_identity=record_file.git_identity(run.repository),
        is_unattended=True,
        last_unseen_stop=run.stops[-2].name,
    )
    with run.transaction():
        run.data.approved_until = word
        run.data.approved_commands = list(dict.fromkeys(run.data.approved_commands + run.data.checks))


def approve(run: Run, actor: Actor, stop_name: str, remark: str, reply: Reply) -> None:
    """Carry out the verb: store the word, and pass what is ready now."""
    target = _stop_to_wait_at(run, stop_name)
    # A command that had to wait for the end of the turn was typed before the stop was shown.
    is_seen = not actor.queued_at
    if is_seen:
        approval.refuse_if_commands_are_new(run, f"approve until {target.name}")
        _gather_if_that_is_all(Work(run), reply)

    give(run, actor, stop_name, remark)
    reply.tell_both(_promise(run, target))
    if _pass_if_ready(run, reply, is_seen=is_seen):
        _pass_all_that_are_ready(run, reply)
        return
    lasting = [each for each in _obstacles(Work(run)) if not each.agent_can_mend]
    if lasting:
        _end_on_refusal(run, lasting, reply)


def after_tool(event: Event, run: Run, reply: Reply) -> None:
    if event.agent_id:
        return  # only the main agent can go on to the next stop, and it would not hear of this
    if _pass_all_that_are_ready(run, reply):
        reply.for_agent.append(readiness.briefing(run))
    elif any(call.program == "gatewright" for call in event.calls):
        found = _obstacles(Work(run))
        if found and all(each.runs_on_approval for each in found):
            reply.for_agent += ["Gatewright: only this keeps the stop from passing.", *(each.text for each in found)]


def end_turn(event: Event, run: Run, reply: Reply) -> None:
    """Send the agent on, or else end the word, so that it never outlasts a turn that has come back to the person."""
    if sending_back.gives_reason_to_stop(event.last_message):
        end(run, "the agent has a question, or cannot go on", reply)
        return
    if _pass_all_that_are_ready(run, reply):
        reply.refusal = f"Gatewright: the stop has passed on its evidence. Go on.\n{readiness.briefing(run)}"
        return
    found = _obstacles(Work(run))
    word = run.data.approved_until
    if not word or word.times_sent_back >= _TIMES_SENT_BACK or not all(each.agent_can_mend for each in found):
        _end_on_refusal(run, found, reply)
        return
    with run.transaction():
        if run.data.approved_until:
            run.data.approved_until.times_sent_back += 1
    lead = f"Gatewright: {messages.position(run)}, which passes by itself once this is mended. Go on."
    way_out = "If you need the person, end your turn with a question, or with a line that begins `Blocked:`."
    reply.refusal = "\n".join([lead, *(each.text for each in found), way_out])


def end(run: Run, reason: str, reply: Reply) -> None:
    """Withdraw the word, if there is one, and say so."""
    word = run.data.approved_until
    if not word:
        return
    with run.transaction():
        run.data.approved_until = None
    reply.tell_both(f"Gatewright: `approve until {word.stop}` has ended, as {reason}.")


def _stop_to_wait_at(run: Run, stop_name: str) -> Stop:
    later = [stop.name for stop in run.stops_after(run.current_stop)]
    advice = f"It is the last phase, so type `{run.command} approve`."
    if later:
        advice = f"After `{run.command} approve until`, name one of: {', '.join(later)}."
    target = run.data.definition.stop_named(stop_name)
    if target and target.name in later:
        return target
    if target:
        problem = f"{target.name} does not lie ahead"
    elif stop_name:
        problem = f"there is no phase “{clipped(stop_name)}”"
    else:
        problem = "no phase was named"
    raise RefusedError(f"nothing was approved, as {problem}. {messages.position(run)}. {advice}")


def _gather_if_that_is_all(work: Work, reply: Reply) -> None:
    """As a plain `approve` would."""
    found = readiness.obstacles(work)
    if found and all(each.runs_on_approval or each.reruns_on_approval for each in found):
        approval.gather(work, reply)


def _commands_the_person_knows(run: Run) -> list[str]:
    """The profile's checks, or those that an approval has fixed. A plan's count only if a person approved it."""
    checks = run.data.checks
    if not run.data.are_checks_frozen:
        checks = nearest_config(run.root).checks
    refused = new_commands.unapproved(run, run.data.checks)
    return [check for check in checks if check not in refused]


def _promise(run: Run, target: Stop) -> str:
    names = [stop.name for stop in run.stops[run.current_stop.index : target.index]]
    text = (
        f"Gatewright: these phases now pass on their evidence: {', '.join(names)}. You are next asked at {target.name}."
    )
    checks = _commands_the_person_knows(run)
    if checks and not run.data.are_checks_frozen:
        text += f" Once the agent may write code, {in_backticks(checks)} may be run with no prompt."
    return text


def _pass_all_that_are_ready(run: Run, reply: Reply) -> bool:
    """Returns whether any passed."""
    has_passed = False
    while run.is_approved_ahead and _pass_if_ready(run, reply, is_seen=False):
        has_passed = True
    return has_passed


def _pass_if_ready(run: Run, reply: Reply, *, is_seen: bool) -> bool:
    """`is_seen` says that the person had this stop before them when they gave their word."""
    stop = run.current_stop
    word = run.data.approved_until
    text = run.documents.read(stop)
    work = Work(run)
    found = readiness.obstacles(work) if is_seen else _obstacles(work)
    if found or not word:
        return False
    summary = readiness.evidence_summary(work)
    entry = approval.pass_on_word(work, text, word)
    with run.transaction():
        if run.data.approved_until:
            run.data.approved_until.remark = ""
            run.data.approved_until.times_sent_back = 0
            run.data.approved_until.last_unseen_stop = "" if is_seen else stop.name
    reply.tell_both(f"Gatewright: {stop} has passed on its evidence.")
    shown = [line.strip() for line in reply.for_person] if is_seen else []  # as what was just gathered has been
    reply.for_person += [line for line in summary if line not in shown]
    if entry.forbidden_changes:
        reply.tell_both(messages.kept_changes(entry))
    for passed in approval.pass_on_evidence(run):
        reply.tell_both(f"Gatewright: {passed} has passed on its evidence.")
    return True


def _obstacles(work: Work) -> list[Obstacle]:
    """All that would refuse a person's approval, and whatever a person would have had to look at and accept."""
    found = readiness.obstacles(work)
    if work.status.operation:
        return found
    return [Obstacle(text, agent_can_mend=False) for text in _for_a_person_to_judge(work)] + found


def _for_a_person_to_judge(work: Work) -> list[str]:
    run = work.run
    stop = run.current_stop
    word = run.data.approved_until
    reasons = readiness.forbidden_changes(work)
    if run.is_reopened(stop) and word and stop.name != word.last_unseen_stop:
        reasons.append(f"`{run.documents.name(stop)}` has changed since its phase passed.")
    if not stop.document and not stop.needs:
        reasons.append("It has no document and needs no evidence, so nothing shows that it is done.")
    if review.NAME in stop.needs and not run.data.can_witness:
        reasons.append("This coding agent does not report a subagent's reply, so there is no evidence of the review.")
    document = open_stop_document(run, stop)
    if document and not re.match(_NO_QUESTIONS, document.body(document.section("Open questions"))):
        reasons.append(f"`{run.documents.name(stop)}` has open questions.")
    return reasons


def _end_on_refusal(run: Run, found: list[Obstacle], reply: Reply) -> None:
    lasting = [each for each in found if not each.agent_can_mend] or found
    end(run, f"the phase {run.current_stop.name} cannot pass by itself", reply)
    for obstacle in lasting[:1]:
        reply.tell_both(clipped(first_line(obstacle.text), 300))
