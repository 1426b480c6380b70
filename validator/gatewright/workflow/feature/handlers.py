"""A feature's answer to each of the host's events."""

import re

from gatewright.workflow.events import Event, Reply
from gatewright.workflow.feature import notes
from gatewright.workflow.feature.guard import objection
from gatewright.workflow.feature.model import (
    CODE,
    FINALISE,
    SPEC,
    STEPS,
    TESTS,
    Feature,
    feature_store,
    features,
    held_by,
)
from gatewright.workflow.watch import findings_note, written_by

_ASSENT = (
    r"(?i)\W*(?:(?:that |this |it |all )?(?:looks?|sounds?) (?:good|great|fine|right)|lgtm|ok(?:ay)?|yes|yep|good|great"
    r"|(?:i )?approved?|go (?:ahead|on)|proceed|continue|carry on|next|ship it|do it)\b"
)


def handle(event: Event, reply: Reply) -> None:
    if event.typed == "feature":
        from gatewright.workflow.feature.typed import handle_typed

        handle_typed(event, reply)
        return
    state = feature_store(event.place).read()
    feature, command = held_by(event.place, state, event.session), f"/{event.prefix}feature"
    if not feature:
        running = [each for each in features(event.place, state) if each.is_running]
        if running and event.text("source") == "clear":
            reply.for_person.append(
                f"Gatewright: {running[-1].slug} is paused. `{command} resume {running[-1].slug}` carries on."
            )
    elif event.name == "PreToolUse":
        if reason := objection(event, feature):
            reply.refusal = f"Held: {reason}.\n{notes.next_step(feature, event.prefix)}"
    elif event.name == "PostToolUse":
        _check_written(event, feature, reply)
    elif event.name == "SessionStart":
        reply.for_agent.append(notes.next_step(feature, event.prefix))
    elif event.name == "UserPromptSubmit":
        if len(prompt := event.text("prompt")) < 80 and not prompt.startswith("/") and re.match(_ASSENT, prompt):
            reply.tell_both(f"Gatewright: {notes.standing(feature)}, and only `{command} approve` moves on.")
    elif event.name == "Stop":
        _at_stop(feature, reply, command)


def _check_written(event: Event, feature: Feature, reply: Reply) -> None:
    written = written_by(event)
    for step in (step for step in STEPS[:-1] if feature.document(step) in filter(None, written)):
        from gatewright.workflow.feature.evidence import document_faults

        if feature.is_reopened(step):
            reply.tell_both(f"Gatewright: {notes.reopening(feature)}")
        # An approved document that was only ticked describes code that has since changed.
        is_current = step is feature.step or (step is SPEC and feature.step is FINALISE)
        if is_current and (faults := document_faults(feature, step)):
            reply.refusal = findings_note(faults)


def _at_stop(feature: Feature, reply: Reply, command: str) -> None:
    from gatewright.workflow.feature import evidence

    reply.for_person.append(f"Gatewright: {notes.standing(feature)}. `{command} approve` moves on.")
    if feature.is_reopened(feature.step):
        reply.for_person.append(notes.reopening(feature))
    if strays := evidence.strays(feature):
        reply.for_person.append(notes.stray_warning(strays))
    if feature.step in (CODE, TESTS):
        reply.for_person.append(evidence.summary(feature))
