"""`/feature` as a person types it."""

from gatewright.errors import RefusedError
from gatewright.text.similar import near_miss
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.feature import notes, verbs
from gatewright.workflow.feature.model import Feature, feature_store, features, held_by
from gatewright.workflow.integrity import user

_VERBS = ("approve", "approve anyway", "status", "back", "resume", "abort")


def handle_typed(event: Event, reply: Reply) -> None:
    place, command, by = event.place, f"/{event.prefix}feature", f"{user()}, typed"
    state, argument = feature_store(place).read(), event.text("command_args").strip()
    verb, stored = " ".join(argument.lower().split()), features(place, state)
    held = held_by(place, state, event.session)
    named = next((feature for feature in stored if verb == f"resume {feature.slug}"), None)
    if verb in ("", "status"):
        shown = [held] if held else [feature for feature in stored if feature.is_running]
        reply.tell_both(
            "\n".join(line for feature in shown for line in notes.overview(feature)) or "No feature is running."
        )
        reply.for_agent.append(notes.next_step(held, event.prefix) if held else "No feature holds this conversation.")
        reply.for_agent.append("The person asked only for the status: report it, and do nothing more.")
        return
    if named or verb == "resume":
        feature = verbs.resume(named or held or _only_one(stored, command), event.session, by)
    elif verb not in _VERBS:
        if held and len(verb.split()) <= 2 and (meant := near_miss(verb.rstrip(".!"), _VERBS)):
            raise RefusedError(f"Did you mean `{command} {meant}`? Anything else would start a new feature.")
        feature = verbs.start(place, argument, event.session, by)
        if held:
            reply.for_person.append(f"Gatewright: {held.slug} is paused. `{command} resume {held.slug}` returns to it.")
    elif not held:
        raise RefusedError(f"No feature holds this conversation. `{command} resume` takes up one that is stored.")
    elif verb == "abort":
        verbs.abort(held, by)
        reply.tell_both(
            f"Gatewright: {held.slug} is aborted. Its documents stay in {held.record['folder']}, and nothing is held."
        )
        return
    elif verb == "back":
        feature = verbs.back(held, by)
        reply.for_agent.append(
            "The person went back. Repair any open Critical or High finding; otherwise ask what should change."
        )
    else:
        feature = verbs.approve(held, by, anyway=verb != "approve", command=command)
        reply.tell_both(f"Gatewright: approved {held.step}.")
        if strays := feature.record["log"][-1]["strays"]:
            reply.tell_both(notes.stray_warning(strays))
    if feature.is_running:
        reply.for_person.append(f"Gatewright: {notes.standing(feature)}.")
        reply.for_agent.append(notes.next_step(feature, event.prefix))
    else:
        reply.for_agent.append(
            "The feature is finished and nothing is held. Make the prepared commit, and do not push."
        )


def _only_one(stored: list[Feature], command: str) -> Feature:
    running = [feature for feature in stored if feature.is_running]
    if len(running) == 1:
        return running[0]
    choices = ", ".join(f"`{command} resume {feature.slug}`" for feature in running)
    raise RefusedError(f"Say which: {choices}." if running else "There is no feature to resume.")
