"""Passing a stop, and going back. The slow work is done before the state is locked, and is confirmed under the lock."""

import os
import time

from gatewright.errors import GitError, RefusedError
from gatewright.workflow.actor import Actor
from gatewright.workflow.engine import guard, holds, messages, new_commands, readiness, record_file
from gatewright.workflow.engine.numbering import assign_spec_number
from gatewright.workflow.events import Reply
from gatewright.workflow.evidence.base import Obstacle
from gatewright.workflow.evidence.documents import document_errors
from gatewright.workflow.evidence.kinds import review
from gatewright.workflow.evidence.kinds.checks import checks_frozen_by_approving
from gatewright.workflow.evidence.registry import kinds_needed_by
from gatewright.workflow.git.snapshot import content_hash, last_touched, sha256
from gatewright.workflow.state.approved_text import cited_files
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.models import Approval, ApprovedUntil, LogEntry, WaitingApproval
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import save_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed

_EVIDENCE = Actor("the evidence")
_SECONDS_TO_GATHER = 540  # the host gives the hook ten minutes
_MAX_PATHS_LOGGED = 100


class NotApprovedError(RefusedError):
    def __init__(self, stop: Stop, lines: list[str], *, agent_can_mend: bool = False) -> None:
        super().__init__("\n".join([f"Not approved: {stop}.", *lines]))
        self.agent_can_mend = agent_can_mend


class AwaitsReviewError(RefusedError):
    """The approval of a late change is kept, and takes effect when a reviewer has passed that change."""


def approve(run: Run, actor: Actor, reply: Reply, *, anyway: bool, remark: str) -> LogEntry:
    """Pass the current stop for a person, or raise NotApprovedError. Returns the entry that was logged."""
    stop = run.current_stop
    text = run.documents.read(stop)
    may_wait_for_review = bool(run.data.late_change and actor.session)
    try:
        work = Work(run)
        _refuse_if_typed_too_early(work, actor)
        found = [obstacle for obstacle in readiness.obstacles(work) if not obstacle.runs_on_approval]
        if all(obstacle.can_be_overruled for obstacle in found):
            refuse_if_commands_are_new(run)
        if may_wait_for_review:
            found = [obstacle for obstacle in found if not obstacle.awaits_review]
        if _is_worth_gathering(found, anyway):
            work = gather(work, reply)
            found = readiness.obstacles(work)
    except GitError as error:
        raise NotApprovedError(stop, [str(error), "Nothing is known of the tree until git works."]) from None

    if may_wait_for_review and not anyway and found and all(obstacle.awaits_review for obstacle in found):
        _keep_approval_for_review(work, actor, remark)
        raise AwaitsReviewError(f"approved {run.slug}, provided that a review of what has changed passes it.")

    reasons = [obstacle.text for obstacle in found]
    agent_can_mend = all(obstacle.agent_can_mend for obstacle in found)
    if not all(obstacle.can_be_overruled for obstacle in found):
        raise NotApprovedError(stop, reasons, agent_can_mend=agent_can_mend)
    if found and not anyway:
        advice = f"Have this fixed, or overrule it with `{run.command} approve anyway`."
        raise NotApprovedError(stop, [*reasons, advice], agent_can_mend=agent_can_mend)
    return _pass_stop(work, stop, text, actor, overruled=reasons, remark=remark)


def gather(work: Work, reply: Reply) -> Work:
    """Run what the current stop still needs, and show the person what came of it. Returns the work as it then is.

    Only a person's command may lead here, as nobody is asked first.
    """
    deadline = time.monotonic() + _SECONDS_TO_GATHER
    known = readiness.evidence_lines(work)
    for kind in kinds_needed_by(work.run.current_stop):
        kind.gather(work, deadline)
    work = Work(work.run)
    gathered = [f"  {line}" for line in readiness.evidence_lines(work) if line not in known]
    if gathered:
        reply.for_person += ["Gatewright: ran what had not been run yet.", *gathered]
    return work


def pass_on_word(work: Work, text: str | None, word: ApprovedUntil) -> LogEntry:
    """Pass the current stop under `approve until`. `text` is its document as it was read before it was checked."""
    return _pass_stop(work, work.run.current_stop, text, _EVIDENCE, overruled=[], remark=word.remark, word=word)


def approve_given_document(run: Run, actor: Actor, reply: Reply) -> None:
    """The person started the run by naming its first document, which approves that document as it stands."""
    stop = run.current_stop
    errors = document_errors(run)
    _pass_stop(Work(run), stop, run.documents.read(stop), actor, overruled=errors)
    lead = f"Gatewright: approved {run.documents.name(stop)} as it stands"
    if errors:
        reply.tell_both("\n".join([f"{lead}, though `check` finds:", *errors]))
    else:
        reply.tell_both(f"{lead}.")


def pass_on_evidence(run: Run) -> list[Stop]:
    """Pass each stop that needs no person, for as long as nothing is in the way. Returns those that passed."""
    passed = []
    while run.is_running and run.current_stop.passes_on_evidence:
        stop = run.current_stop
        text = run.documents.read(stop)
        work = Work(run)
        if readiness.obstacles(work):
            break
        _pass_stop(work, stop, text, _EVIDENCE, overruled=[])
        passed.append(stop)
    return passed


def pass_on_evidence_and_tell(run: Run, reply: Reply) -> None:
    passed = pass_on_evidence(run)
    if not passed:
        return
    reply.tell_both(f"Gatewright: {passed[-1]} has passed on its evidence.")
    if run.is_running:
        reply.for_agent.append(readiness.briefing(run))
    else:
        _tell_finished(run, reply)


def pass_after_review(run: Run, reply: Reply) -> None:
    """Carry out an approval that was waiting, if the review has passed and nothing else has happened since."""
    late = run.data.late_change
    if not late or not late.waiting_approval:
        return
    waiting = late.waiting_approval
    stop = run.current_stop
    text = run.documents.read(stop)
    work = Work(run)
    if work.whole_tree.tree_id() != waiting.tree_id:
        withdraw_waiting_approval(run)
        reply.tell_both(
            f"Gatewright: the tree has changed since the approval, so `{run.command} approve` is needed again."
        )
        return
    if readiness.obstacles(work):
        return
    actor = Actor(waiting.by, run.data.sessions[0])
    actor.is_unattended = waiting.is_unattended
    reply.for_person += review.KIND.summary(work)
    _pass_stop(work, stop, text, actor, overruled=[], remark=waiting.remark)
    _tell_finished(run, reply)


def refuse_if_commands_are_new(run: Run, verb: str = "approve") -> None:
    shown = new_commands.show_once(run)
    if shown:
        advice = f"They run with your rights. If you trust them, type `{run.command} {verb}` again."
        raise NotApprovedError(run.current_stop, [f"Nothing was run. {shown[0]}", *shown[1:], advice])
    new_commands.approve_shown(run)


def withdraw_waiting_approval(run: Run) -> None:
    if run.data.late_change and run.data.late_change.waiting_approval:
        with run.transaction():
            if run.data.late_change:
                run.data.late_change.waiting_approval = None


def tell_what_comes_next(run: Run, reply: Reply) -> None:
    """After a person's verb has moved the run."""
    if run.is_running:
        reply.for_person.append(f"Gatewright: {messages.position(run)}.")
        reply.for_agent.append(readiness.briefing(run))
    else:
        _tell_finished(run, reply)


def go_back(run: Run, actor: Actor, stop_name: str, remark: str) -> None:
    """Withdraw the approval of an earlier stop, and of all after it."""
    work = Work(run)
    target = _stop_to_go_back_to(work, stop_name)
    if run.current_stop.is_before(target) or not run.has_approval(target):
        raise RefusedError(f"{messages.position(run)}, which is not past {target.name}. Say what should change.")
    last_stop_snapshot = run.data.last_stop_snapshot
    if run.current_stop.may_write:  # what was written here was allowed, and is not held against the earlier stop
        last_stop_snapshot = save_snapshot(work.snapshot)
    turn_snapshot = save_snapshot(work.whole_tree)
    with run.transaction():
        run.data.late_change = None
        for stop in run.stops[target.index :]:
            run.data.approvals.pop(stop.name, None)
        run.data.last_stop_snapshot = last_stop_snapshot
        run.data.turn_snapshot = turn_snapshot
        entry = run.log("went back", actor.name)
        entry.stop = target.name
        entry.remark = remark
        review.mark_failures_answered(run)
    record_file.refresh(run)


def reopen_last_stop(run: Run) -> None:
    """For a finished run that is taken up again where no branch has its record, as in a folder without git."""
    with run.transaction():
        for stop in run.stops:
            approval = run.data.approvals.get(stop.name)
            if not approval or approval.text is not None:
                continue
            # The approved text was dropped when the run finished. The file has it still, unless that has changed.
            approval.text = ""
            if stop.document and approval.final_hash == content_hash(run.repository, run.documents.name(stop)):
                approval.text = run.documents.read(stop) or ""
            approval.final_hash = None
        run.data.approvals.pop(run.stops[-1].name, None)
    record_file.refresh(run)


def _is_worth_gathering(found: list[Obstacle], anyway: bool) -> bool:
    """Nothing slow is run for an approval that must fail whatever comes of it."""
    return all(obstacle.reruns_on_approval or (anyway and obstacle.can_be_overruled) for obstacle in found)


def _keep_approval_for_review(work: Work, actor: Actor, remark: str) -> None:
    run = work.run
    waiting = WaitingApproval(
        by=actor.name, is_unattended=actor.is_unattended, remark=remark, tree_id=work.whole_tree.tree_id()
    )
    with run.transaction():
        if run.data.late_change:
            run.data.late_change.waiting_approval = waiting


def _refuse_if_typed_too_early(work: Work, actor: Actor) -> None:
    """A command that is typed while the agent works has to wait, and would approve whatever the agent then wrote."""
    run = work.run
    if not actor.queued_at or actor.queued_at == run.data.refused_queued_at:
        return
    stop = run.current_stop
    names = work.changed_since(run.data.last_stop_snapshot)
    if os.path.exists(run.documents.path(stop)):
        names.insert(0, run.documents.name(stop))
    unseen = [name for name in names if last_touched(run.repository, name) > actor.queued_at * 1e9]
    if not unseen:
        return
    with run.transaction():
        run.data.refused_queued_at = actor.queued_at
    reason = f"You typed this while the agent was working, and it has since written {listed(unseen)}."
    raise NotApprovedError(stop, [reason, f"Read that, then type `{run.command} approve` again."])


def _pass_stop(
    work: Work,
    stop: Stop,
    text: str | None,
    actor: Actor,
    *,
    overruled: list[str],
    remark: str = "",
    word: ApprovedUntil | None = None,
) -> LogEntry:
    """Store the approval and write the record. `text` is the document as it was read before it was checked."""
    run = work.run
    folders = [run.root, run.repository.top, os.path.dirname(run.documents.path(stop))]
    approval = Approval(
        text=text or "",
        cited_files=cited_files(run.repository, folders, text or ""),
        work_snapshot=save_snapshot(work.snapshot),
    )
    turn_snapshot = save_snapshot(work.whole_tree)
    forbidden_changes = work.forbidden_changes()
    checks = checks_frozen_by_approving(run)
    commands = [] if actor is _EVIDENCE else new_commands.commands_of(run)

    with run.transaction():
        is_still_current = run.is_running and run.current_stop.index == stop.index
        if not is_still_current or run.documents.read(stop) != text:
            raise NotApprovedError(stop, ["It changed while it was being checked.", "Look at it again."])
        if word and not run.is_approved_ahead:
            raise NotApprovedError(stop, ["`approve until` was ended while the phase was being checked."])
        if run.data.late_change:
            for earlier in run.changed_documents():
                if earlier.is_before(stop):
                    _log_passing(run, earlier, actor, run.documents.read(earlier) or "")
        _store_approval(run, stop, approval, turn_snapshot)
        if checks is not None:
            run.data.checks = checks
            run.data.are_checks_frozen = True
        run.data.approved_commands = list(dict.fromkeys(run.data.approved_commands + commands))

        entry = _log_passing(run, stop, actor, text or approval.work_snapshot)
        entry.forbidden_changes = forbidden_changes[:_MAX_PATHS_LOGGED]
        entry.overruled = overruled
        entry.remark = remark
        if word:
            entry.until = word.stop
            entry.on_word_of = word.by
            entry.git_identity = word.git_identity
            entry.is_unattended = word.is_unattended

        run.clear_cache()
        if not run.is_approved_ahead:
            run.data.approved_until = None  # the run has come to the stop that it named
        assign_spec_number(run)
        record_file.choose_folder(run)
        if all(run.is_passed(each) for each in run.stops):
            _finish(work, actor)
        else:
            record_file.write(work)
    return entry


def _log_passing(run: Run, stop: Stop, actor: Actor, content: str) -> LogEntry:
    entry = run.log("passed" if actor is _EVIDENCE else "approved", actor.name)
    entry.stop = stop.name
    entry.git_identity = record_file.git_identity(run.repository)
    entry.is_unattended = actor.is_unattended
    entry.content_hash = sha256(content.encode(errors="replace"))
    return entry


def _store_approval(run: Run, stop: Stop, approval: Approval, turn_snapshot: str) -> None:
    data = run.data
    if not run.has_approval(stop):
        data.last_stop_snapshot = approval.work_snapshot
        data.turn_snapshot = turn_snapshot
        data.forbidden_edits = []
        data.undoable_edits = []
        data.early_commits = []
    elif not stop.needs:
        # This only approves a change to the document, which says nothing of the code that was written since.
        approval.work_snapshot = data.approvals[stop.name].work_snapshot
    data.approvals[stop.name] = approval


def _finish(work: Work, actor: Actor) -> None:
    run = work.run
    run.data.status = "finished"
    run.data.work_paths = work.paths
    record_file.write(work)
    run.data.late_change = None
    holds.release(run, "was finished", except_telling=actor.session)
    for stop in run.stops:
        approval = run.data.approvals[stop.name]
        approval.text = None
        approval.final_hash = content_hash(run.repository, run.documents.name(stop)) if stop.document else ""


def _stop_to_go_back_to(work: Work, stop_name: str) -> Stop:
    run = work.run
    if stop_name:
        named = run.data.definition.stop_named(stop_name)
        if not named:
            names = ", ".join(stop.name for stop in run.stops)
            raise RefusedError(f"there is no phase “{stop_name}”. The phases are {names}.")
        return named
    if run.first_writing_stop and _needs_repair(work):
        return run.first_writing_stop
    return run.stops[max(run.current_stop.index - 1, 0)]


def _needs_repair(work: Work) -> bool:
    """Whether only a change to the code can get the run past the current stop, as after a serious finding."""
    if work.status.operation:
        return False
    return not all(obstacle.can_be_overruled for obstacle in readiness.obstacles(work))


def _tell_finished(run: Run, reply: Reply) -> None:
    record = run.documents.record_path
    name = run.repository.relative(record)
    reply.tell_both(f"Gatewright: {run.slug} is finished. The agent is free to do other work.")
    if run.data.work_paths and not run.data.unattended:  # `gatewright run` has committed those
        reply.for_person.append(f"Its record covers {listed(run.data.work_paths)}. Commit them all with {name}.")
    if run.data.definition.finish:
        reply.for_agent.append(run.data.definition.finish)
    if guard.is_outside_the_project(run.repository, record):
        reply.tell_both(f"Git ignores `{name}` and the specs folder, so `attest` will not see this run.")
    elif not any(stop.document for stop in run.stops):
        reply.for_agent.append(f"Commit `{name}` with the work.")
    elif run.data.record_folder:
        reply.for_agent.append(
            f"Commit `{os.path.dirname(name)}`, which has the record and the documents, with the work."
        )
    else:
        reply.for_agent.append(f"Commit `{name}` and the documents with the work.")
