"""A feature's steps, and where it stands among them."""

import os
from functools import cached_property

from gatewright.workflow.feature.content import essence, read_document
from gatewright.workflow.place import Place
from gatewright.workflow.store import Json, Store, now


class Step:
    """`kind` is that of its document, if it has one."""

    def __init__(self, key: str, phase: int, title: str, skill: str, kind: str = "") -> None:
        self.key = key
        self.phase = phase
        self.title = title
        self.skill = skill
        self.kind = kind

    def __lt__(self, other: "Step") -> bool:
        return STEPS.index(self) < STEPS.index(other)

    def __str__(self) -> str:
        return f"phase {self.phase} of 6, {self.title}"


BRIEF = Step("brief", 1, "Brief", "feature-brief", "brief")
SPEC = Step("spec", 2, "Spec", "feature-spec", "adr")
PLAN = Step("plan", 3, "Implementation plan", "feature-implement", "blueprint")
CODE = Step("code", 3, "Code", "feature-implement")
TESTS = Step("tests", 4, "Test", "feature-test", "test-report")
AUDIT = Step("audit", 5, "Audit", "feature-audit", "audit")
FINALISE = Step("finalise", 6, "Finalise", "feature-finalise", "adr")
STEPS = (BRIEF, SPEC, PLAN, CODE, TESTS, AUDIT, FINALISE)

_FIELDS: dict[str, type] = {
    **dict.fromkeys(("description", "status", "session", "root", "folder", "spec", "tree"), str),
    "approvals": dict,
    "checks": list,
    "evidence": dict,
    "log": list,
}


def feature_store(place: Place) -> Store:
    return Store(place, "features", {"features": _FIELDS}, _holders)


def _holders(state: Json) -> set[str]:
    return {each["session"] for each in state["features"].values() if each["status"] == "running" and each["session"]}


class Feature:
    """A view of one record, made afresh for each event. schema/features.schema.json describes the record."""

    def __init__(self, place: Place, slug: str, record: Json) -> None:
        self.place = place
        self.slug = slug
        self.record = record
        self.approvals: Json = record["approvals"]

    @property
    def is_running(self) -> bool:
        return bool(self.record["status"] == "running")

    def path(self, relative: str) -> str:
        return os.path.realpath(os.path.join(self.place.top, relative))

    def document(self, step: Step) -> str:
        """The real path of a step's document, or "" if it has none yet."""
        if step.kind == "adr":
            return self.path(self.record["spec"]) if self.record["spec"] else ""
        return self.path(f"{self.record['folder']}/{step.key}.md") if step.kind else ""

    def owner_of(self, path: str) -> Step | None:
        """The step that a file is a document of."""
        if os.path.dirname(path) == self.path(f"{self.record['folder']}/backlogs") and path.endswith(".md"):
            return PLAN
        return next((step for step in STEPS if path and self.document(step) == path), None)

    def versions(self, step: Step) -> tuple[list[str], list[str]]:
        """What was approved of a step's document, and what it says now."""
        approved, current = self.approvals[step.key].get("text"), read_document(self.document(step))
        if approved == current:
            return [], []
        is_finalising = step is SPEC and any(
            entry.get("step") == AUDIT.key and entry["event"] == "approved" for entry in self.record["log"]
        )
        return essence(approved, is_finalising=is_finalising), essence(current, is_finalising=is_finalising)

    def is_reopened(self, step: Step) -> bool:
        if step.key not in self.approvals or not step.kind or not self.is_running:
            return False
        approved, current = self.versions(step)
        return approved != current

    @cached_property
    def step(self) -> Step:
        """The first stop that has no approval, or whose document has changed since."""
        return next((step for step in STEPS if step.key not in self.approvals or self.is_reopened(step)), FINALISE)

    def log(self, event: str, by: str, step: Step | None = None, **details: object) -> None:
        self.record["log"].append(
            {"at": now(), "event": event, "by": by, **({"step": step.key} if step else {}), **details}
        )

    def afresh(self) -> "Feature":
        return Feature(self.place, self.slug, self.record)


def features(place: Place, state: Json) -> list[Feature]:
    """The most recently touched last."""
    found = [Feature(place, slug, record) for slug, record in state["features"].items()]
    return sorted(found, key=lambda feature: feature.record["log"][-1]["at"] if feature.record["log"] else "")


def held_by(place: Place, state: Json, session: str) -> Feature | None:
    return next((f for f in features(place, state) if f.is_running and f.record["session"] == session), None)
