"""What a person can do to a feature. Slow work is done before the lock is taken, and confirmed under it."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from gatewright.errors import RefusedError
from gatewright.workflow import tree
from gatewright.workflow.checking import profile
from gatewright.workflow.feature import evidence
from gatewright.workflow.feature.content import read_document
from gatewright.workflow.feature.model import (
    AUDIT,
    BRIEF,
    CODE,
    FINALISE,
    PLAN,
    STEPS,
    TESTS,
    Feature,
    Step,
    feature_store,
    held_by,
)
from gatewright.workflow.feature.numbering import next_number
from gatewright.workflow.place import Place
from gatewright.workflow.store import Json

_FILLER = {"a", "an", "the", "their", "its", "let", "add", "please"}
_LINKS = {"to", "of", "for", "and", "as", "in", "into", "on", "with", "from", "against", "that", "so", "when", "by"}


def start(place: Place, description: str, session: str, by: str) -> Feature:
    root, config = profile(place)
    specs = os.path.relpath(root / config.specs, place.top)
    moment = tree.remember(place)
    with feature_store(place).changing() as state:
        _release(place, state, session)
        stem = slug = _slug(description)
        for number in range(2, 10_000):
            if slug not in state["features"] and not os.path.lexists(os.path.join(place.top, specs, "features", slug)):
                break
            slug = f"{stem}-{number}"
        state["features"][slug] = {
            "description": description[:2000],
            "status": "running",
            "session": session,
            "root": os.path.relpath(root, place.top),
            "folder": f"{specs}/features/{slug}",
            "spec": "",
            "tree": moment,
            "checks": config.checks,
            "approvals": {},
            "evidence": {},
            "log": [],
        }
        feature = Feature(place, slug, state["features"][slug])
        feature.log("started", by)
    return feature


def approve(feature: Feature, by: str, *, anyway: bool, command: str) -> Feature:
    """`command` is how this person gives the verbs, such as `/feature`."""
    step, place = feature.step, feature.place
    text = read_document(feature.document(step))
    if step is AUDIT and (findings := evidence.open_findings(feature)):
        advice = f"`{command} back` returns the work to phase 3."
        raise RefusedError("\n".join(["Not approved: a Critical or High finding is open.", *findings, advice]))
    faults = evidence.document_faults(feature, step)
    if step in (CODE, TESTS):
        faults += evidence.failed_checks(feature)
    if step > TESTS and (untested := evidence.untested_changes(feature)):
        faults.append(
            f"Code has changed since the tests were approved: {', '.join(untested[:10])}. Go back to test it."
        )
    if faults and not anyway:
        advice = f"Ask the agent to mend this, or overrule it with `{command} approve anyway`."
        raise RefusedError("\n".join([f"Not approved: {step}.", *faults, advice]))
    strays, moment = evidence.strays(feature), tree.remember(place)
    # Until code can be written, only the person can have changed the profile. After that the checks stay as they are.
    has_coded = any(entry["event"] == "approved" and entry["step"] == PLAN.key for entry in feature.record["log"])
    checks = feature.record["checks"] if has_coded else profile(place)[1].checks
    with _changing(feature) as current:
        if current.step is not step or read_document(current.document(step)) != text:
            raise RefusedError(f"Not approved: {step} changed while it was being checked. Look at it again.")
        current.approvals[step.key] = {"text": text, "tree": moment}
        current.record["tree"] = moment
        current.record["checks"] = checks
        digest = hashlib.sha256((text or moment).encode()).hexdigest()
        current.log("approved", by, step, content=digest, overruled=faults, strays=strays[:100])
        if step is BRIEF and not current.record["spec"]:
            specs = os.path.dirname(os.path.dirname(current.record["folder"]))
            current.record["spec"] = f"{specs}/{next_number(place, specs)}-{current.slug}.md"
        if step is FINALISE:
            current.record["status"] = "finished"
            for approval in current.approvals.values():
                del approval["text"]
    return current.afresh()


def back(feature: Feature, by: str) -> Feature:
    if feature.step is BRIEF:
        raise RefusedError("This is the first phase. Say what should change in the brief, or abort.")
    has_failed = feature.step is AUDIT and evidence.open_findings(feature)
    target: Step = CODE if has_failed else STEPS[STEPS.index(feature.step) - 1]
    moment = tree.remember(feature.place)
    with _changing(feature) as current:
        for step in STEPS[STEPS.index(target) :]:
            current.approvals.pop(step.key, None)
        current.record["tree"] = moment if feature.step in (CODE, TESTS, FINALISE) else current.record["tree"]
        current.log("went back", by, target)
    return current.afresh()


def abort(feature: Feature, by: str) -> Feature:
    with _changing(feature) as current:
        current.record["status"] = "aborted"
        current.log("aborted", by, feature.step)
    return current.afresh()


def resume(feature: Feature, session: str, by: str) -> Feature:
    if feature.record["status"] == "finished":
        raise RefusedError(f"{feature.slug} is finished.")
    with feature_store(feature.place).changing() as state:
        _release(feature.place, state, session)
        current = Feature(feature.place, feature.slug, state["features"][feature.slug])
        current.record |= {"status": "running", "session": session}
        current.log("resumed", by)
    return current


@contextmanager
def _changing(feature: Feature) -> Iterator[Feature]:
    with feature_store(feature.place).changing() as state:
        current = Feature(feature.place, feature.slug, state["features"][feature.slug])
        if not current.is_running:
            raise RefusedError(f"{feature.slug} is {current.record['status']}.")
        yield current


def _release(place: Place, state: Json, session: str) -> None:
    if held := held_by(place, state, session):
        held.record["session"] = ""


def _slug(description: str) -> str:
    """The description's first phrase: "mark options as secret so that ..." gives mark-options-secret."""
    words: list[str] = []
    for word in re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", description[:200]).lower()):
        if word in _LINKS and len(words) > 2:
            break
        words += [word] * (word not in _FILLER | _LINKS)
    return "-".join(words[:4])[:48].strip("-") or "feature"
