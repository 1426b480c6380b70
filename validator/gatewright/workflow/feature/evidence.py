"""What stands in the way of an approval: the document, the audit, the project's checks and the tree."""

import os
import time
from collections.abc import Callable

from gatewright.running import run_command
from gatewright.workflow import tree
from gatewright.workflow.feature.model import AUDIT, BRIEF, CODE, FINALISE, TESTS, Feature, Step, feature_store
from gatewright.workflow.prose import is_prose
from gatewright.workflow.store import Json, now

CHECK_SECONDS = 540
"""For all the checks together, when an approval runs them: the host gives the hook ten minutes."""


def document_faults(feature: Feature, step: Step) -> list[str]:
    from gatewright.workflow.checking import check_file, spec_status

    path = feature.document(step)
    if not step.kind:
        return []
    if not os.path.isfile(path):
        return [f"{feature.place.shown(path)} does not exist."]
    faults = check_file(path, step.kind, feature.document(BRIEF))[1]
    if step is FINALISE and spec_status(path) != "Implemented":
        faults.append(f"The status of {feature.place.shown(path)} is not Implemented.")
    return faults


def open_findings(feature: Feature) -> list[str]:
    from gatewright.workflow.checking import open_findings

    return open_findings(feature.document(AUDIT))


def changes(feature: Feature, moment: str) -> list[str]:
    """What has changed since a moment, other than the feature's own documents."""
    return [path for path in tree.changed_since(feature.place, moment) if not feature.owner_of(feature.path(path))]


def strays(feature: Feature) -> list[str]:
    """What has changed since the last stop and should not have in this step."""
    if feature.step in (CODE, TESTS) or feature.step.key in feature.approvals:
        return []
    changed = changes(feature, feature.record["tree"])
    return [path for path in changed if not is_prose(path)] if feature.step is FINALISE else changed


def untested_changes(feature: Feature) -> list[str]:
    """Code that has changed since the tests were approved."""
    approval = feature.approvals.get(TESTS.key)
    return [path for path in changes(feature, approval["tree"]) if not is_prose(path)] if approval else []


def fresh_results(feature: Feature) -> list[Json] | None:
    """The recorded results of the checks, if the tree is still the one that they ran on."""
    evidence = feature.record["evidence"]
    return list(evidence["results"]) if evidence and not changes(feature, evidence["tree"]) else None


def run_checks(feature: Feature, seconds: float, say: Callable[[Json], None] = lambda _: None) -> list[Json]:
    """Run the profile's checks, and record the results against the tree."""
    results, deadline = [], time.monotonic() + seconds
    for command in feature.record["checks"]:
        outcome = run_command(command, feature.path(feature.record["root"]), max(deadline - time.monotonic(), 1))
        results.append({"command": command, "status": outcome.status, "output": outcome.output[-1500:]})
        say(results[-1])
    feature.record["evidence"] = {"at": now(), "tree": tree.remember(feature.place), "results": results}
    with feature_store(feature.place).changing() as state:
        state["features"][feature.slug]["evidence"] = feature.record["evidence"]
    return results


def failed_checks(feature: Feature) -> list[str]:
    results = fresh_results(feature)
    if results is None or any(result["status"] != 0 for result in results):
        results = run_checks(feature, CHECK_SECONDS)
    return [
        "\n".join([f"`{result['command']}` {verdict(result)}.", *result["output"].strip().splitlines()[-6:]])
        for result in results
        if result["status"] != 0
    ]


def verdict(result: Json) -> str:
    return {0: "passed", None: "ran out of time"}.get(result["status"], f"failed with status {result['status']}")


def summary(feature: Feature) -> str:
    if not feature.record["checks"]:
        return "No profile lists checks, so nothing was run: the agent must run the tests, and you have only its word."
    if (results := fresh_results(feature)) is None:
        return "The checks have not been run on this tree. Approving runs them."
    return "On this tree, " + "; ".join(f"`{result['command']}` {verdict(result)}" for result in results) + "."
