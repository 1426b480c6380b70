"""Whether the current stop could be passed, and what the person and the agent are told about it."""

import os

from gatewright.errors import RefusedError, UsageError
from gatewright.text.terminal import clipped
from gatewright.workflow.checking import request_to_mend
from gatewright.workflow.engine import messages, unattended
from gatewright.workflow.events import Reply
from gatewright.workflow.evidence.base import Obstacle
from gatewright.workflow.evidence.documents import document_errors, document_obstacles
from gatewright.workflow.evidence.kinds.checks import checks_frozen_by_approving
from gatewright.workflow.evidence.registry import kinds_needed_by
from gatewright.workflow.evidence.work_notes import work_notes
from gatewright.workflow.records.identity import newer_record
from gatewright.workflow.state.definition import PROSE, TESTS, Stop
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import first_line, listed

_OBSTACLES_SHOWN = 4
_PATTERNS_IN_WORDS = {TESTS: "tests", PROSE: "documentation, such as a README or a changelog"}
_GO_STRAIGHT_ON = (
    "The person has approved this stop ahead, so do not stop at it, whatever its skill says. It passes by itself once "
    "its document and evidence are in order, and a note then gives you the next step. If you need the person, ask "
    "before you write the document, and end your turn."
)


def obstacles(work: Work) -> list[Obstacle]:
    """All that stands in the way of the current stop. This runs none of the project's commands."""
    conflict = work.conflict_message()
    if conflict:
        return [Obstacle(conflict, can_be_overruled=False)]
    if newer_record(work.run):
        text = f"The record has approvals from another clone. `{work.run.command} resume` takes the run up from it."
        return [Obstacle(text, can_be_overruled=False, agent_can_mend=False)]
    found = document_obstacles(work.run) + unattended.unseen_commands(work.run)
    for kind in kinds_needed_by(work.run.current_stop):
        found += kind.obstacles(work)
    found += _changed_since_earlier_evidence(work) + (_nothing_to_go_by(work) or _emptiness(work))
    return list(dict.fromkeys(found))  # a document and the evidence that is read from it may have one obstacle


def missing(work: Work) -> list[Obstacle]:
    """Why the stop is not ready. Where the person approves, that leaves out what approving would itself run."""
    found = obstacles(work)
    if work.run.needs_no_person:
        return found
    return [obstacle for obstacle in found if not obstacle.runs_on_approval]


def check_written_document(run: Run, reply: Reply) -> None:
    """The agent has just written the current stop's document, and hears at once what is wrong with it."""
    if run.is_reopened(run.current_stop):
        reply.tell_both(f"Gatewright: {messages.reopened_document(run)}")
    if os.path.exists(run.documents.path(run.current_stop)):
        errors = document_errors(run) + [obstacle.text for obstacle in unattended.unseen_commands(run)]
        if errors:
            reply.refusal = request_to_mend(errors)


def briefing(run: Run) -> str:
    """All that the agent needs to carry on, even if it remembers nothing."""
    stop = run.current_stop
    lines = [f"Gatewright holds the stops of `{run.command}`: {messages.position(run)}. It is: {run.summary}"]
    if run.data.definition.guide:
        guide = messages.skill_name(run, run.data.definition.guide)
        lines.append(f"Load the `{guide}` skill, unless its text is in this conversation.")
    if run.data.definition.instructions:
        lines.append(run.data.definition.instructions)
    lines.append(messages.next_step(run))
    lines += filter(None, [kind.instructions(run) for kind in kinds_needed_by(stop)])
    if stop.may_write and not stop.allows_every_file:
        patterns = ", ".join(_PATTERNS_IN_WORDS.get(pattern, pattern) for pattern in stop.may_write)
        lines.append(f"Besides the documents, you may write: {patterns}.")
    approved = [f"`{run.documents.name(earlier)}`" for earlier in run.stops_before(stop) if earlier.document]
    if approved:
        lines.append(f"Passed so far: {', '.join(dict.fromkeys(approved))}.")
    if stop.passes_on_evidence:
        ending = "It passes by itself on that evidence."
    elif run.is_approved_ahead:
        ending = _GO_STRAIGHT_ON
    else:
        ending = f"Then stop: only the person's `{run.command} approve` moves on."
    lines.append(f"Paths start from {run.repository.top}. {ending}")
    if run.is_unattended:
        lines.append(unattended.briefing(run))
    if run.data.task:  # last, since a host may cut a long note short
        lines.append(f"The request is the whole task, and no other task of its plan:\n\n{run.data.description}")
    return "\n".join(lines)


def end_of_turn_report(work: Work) -> list[str]:
    """For the person: whether approving could succeed, and what they should know first."""
    run = work.run
    found = missing(work)
    if not found:
        return [f"Gatewright: {messages.position(run)}. Type `{run.command} approve` to go on.", *_details(work)]

    first, *others = [clipped(first_line(obstacle.text), 300) for obstacle in found]
    lines = [f"Gatewright: {messages.position(run)}, and is not ready: {first}"]
    lines += [f"Also: {text}" for text in others[: _OBSTACLES_SHOWN - 1]]
    if len(found) > _OBSTACLES_SHOWN:
        lines.append(f"`gatewright status --all` shows all {len(found)} things that are missing.")
    if all(obstacle.agent_can_mend for obstacle in found):
        lines.append("That is the agent's work: answer it, or tell it to go on.")
    if run.is_reopened(run.current_stop):
        lines.append(messages.reopened_document(run))
    return lines + forbidden_changes(work) + work_notes(work)


def evidence_summary(work: Work) -> list[str]:
    return evidence_lines(work) + work_notes(work)


def evidence_lines(work: Work) -> list[str]:
    lines = []
    for kind in kinds_needed_by(work.run.current_stop):
        lines += kind.summary(work)
    return lines


def overview(run: Run, *, everything: bool = False) -> list[str]:
    """For `status`: the table of stops, and all about the current one."""
    status = run.shown_status
    if run.repository.top != run.opened_in.top:
        status += f", in {run.repository.top}"
    lines = [f"{run.workflow.capitalize()} {run.slug} ({status}): {run.summary[:100]}"]
    if run.data.status != "finished":
        lines += [_table_row(run, stop) for stop in run.stops]
    if run.is_approved_ahead and run.data.approved_until:
        word = run.data.approved_until
        lines.append(f"The phases before {word.stop} pass on their evidence, on the word of {word.by}.")
    if run.is_running:
        try:
            lines += _details(Work(run), in_full=True, every_obstacle=everything)
        except RefusedError as error:
            lines.append(f"The tree cannot be compared: {error}")
        except UsageError as error:  # a profile that cannot be read must not hide where the run stands
            lines.append(f"Not ready: {error}")
    return lines


def _table_row(run: Run, stop: Stop) -> str:
    mark = " "
    detail = ""
    entry = run.last_passing(stop)
    if stop.index == run.current_stop.index:
        mark = ">"
        detail = run.documents.name(stop)
    elif entry and run.has_approval(stop):
        mark = "x"
        how = f"{entry.event} anyway" if entry.overruled else entry.event
        detail = f"{how} {entry.at} by {messages.who(entry)}"
    return f"  [{mark}] {stop.phase} {stop.title:<20} {detail}".rstrip()


def _details(work: Work, *, in_full: bool = False, every_obstacle: bool = False) -> list[str]:
    run = work.run
    lines = []
    if run.is_reopened(run.current_stop):
        lines.append(messages.reopened_document(run, in_full=in_full))
    if run.data.late_change:
        names = [run.documents.name(stop) for stop in run.changed_documents()]
        if names:
            lines.append(f"Approving also approves the changes to {listed(names)}.")
    lines += forbidden_changes(work)
    lines += evidence_summary(work)
    if in_full:
        reasons = [f"Not ready: {obstacle.text}" for obstacle in obstacles(work) if not obstacle.runs_on_approval]
        if len(reasons) > _OBSTACLES_SHOWN and not every_obstacle:
            reasons = [*reasons[:_OBSTACLES_SHOWN], "More is missing, which `gatewright status --all` shows."]
        lines += reasons
    checks = checks_frozen_by_approving(run)
    if checks and not run.is_approved_ahead:
        lines.append(f"Once this is approved, {messages.commands_without_prompt(checks, run.current_stop)}")
    return lines


def forbidden_changes(work: Work) -> list[str]:
    data = work.run.data
    lines = []
    if not work.status.operation:
        changed = work.forbidden_changes()
        if changed:
            lines.append(
                f"Changed since this phase began, by anyone, against its rules, and not reverted: {listed(changed)}."
            )
    commits = [shown for key, shown in data.history.present_commits.items() if key in data.early_commits]
    if commits:
        lines.append(f"Committed too early: {listed(commits)}.")
    return lines


def _changed_since_earlier_evidence(work: Work) -> list[Obstacle]:
    """An earlier stop's evidence is about the work as it then was, so only what later stops allow may differ."""
    run = work.run
    stop = run.current_stop
    earlier_stops = run.stops_before(stop)
    if run.has_approval(stop) or not any(earlier.needs for earlier in earlier_stops):
        return []
    previous = earlier_stops[-1]
    later_stops = [later for later in run.stops_after(previous) if run.has_ever_reached(later)]
    changed = work.changed_since(run.data.approvals[previous.name].work_snapshot)
    changed = [name for name in changed if not run.any_stop_allows(later_stops, name)]
    if not changed:
        return []
    back = f"`{run.command} back {(run.first_writing_stop or previous).name}`"
    text = (
        f"The work has changed since {previous} was approved: {listed(changed)}. Restore it (is it stashed, "
        f"or on another branch?), or take it through the phases again with {back}. `attest` fails on it otherwise."
    )
    return [Obstacle(text, agent_can_mend=False)]


def _emptiness(work: Work) -> list[Obstacle]:
    run = work.run
    stop = run.current_stop
    if not stop.refuses_empty:
        return []
    if "checks" in stop.needs and not run.data.checks:
        return [Obstacle("It rests on the checks, and gatewright.yaml listed none.", agent_can_mend=False)]
    if not work.paths:
        return [Obstacle("Nothing has changed yet. Edits from before the run began are no part of it.")]
    return []


def _nothing_to_go_by(work: Work) -> list[Obstacle]:
    """With no person to look, checks that passed before any work, or a list of none, would pass the stop at once."""
    run = work.run
    stop = run.current_stop
    if not run.needs_no_person or "reproduction" in stop.needs or run.has_approval(stop):
        return []
    if "checks" in stop.needs and not run.data.checks:
        return [Obstacle("It passes on the checks, and gatewright.yaml listed none.", agent_can_mend=False)]
    has_own_document = bool(stop.document) and not stop.completes and not stop.passes_on_evidence
    if stop.may_write and not has_own_document and not work.changed_since(run.data.last_stop_snapshot):
        where = "the project" if stop.allows_every_file else ", ".join(stop.may_write)
        return [Obstacle(f"Nothing has changed yet in {where}.")]
    return []
