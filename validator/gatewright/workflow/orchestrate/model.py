"""A run, and the delegations that its trail adds up to. schema/orchestration.schema.json describes the records."""

from gatewright.workflow.place import Place
from gatewright.workflow.store import Json, Store, now

ROLES = ("planner", "architect", "researcher", "coder", "debugger", "evaluator", "auditor", "builder")
REPAIR_ROUNDS = 3

_SHAPE: dict[str, dict[str, type]] = {
    "runs": {"goal": str, "status": str, "session": str, "trail": list},
    "artifacts": {"name": str, "kind": str, "status": str, "verdicts": list, "requests": dict, "installed": dict},
}


def orchestration_store(place: Place) -> Store:
    return Store(place, "orchestration", _SHAPE, _holders)


def _holders(state: Json) -> set[str]:
    return {run["session"] for run in state["runs"].values() if run["status"] == "running" and run["session"]}


def run_of(state: Json, session: str) -> Json | None:
    return next(
        (run for run in state["runs"].values() if run["status"] == "running" and run["session"] == session), None
    )


def start_run(state: Json, goal: str, session: str, *, leads: bool = True) -> Json:
    """`leads` is false where the planner is only a subagent, and the main agent is free."""
    if earlier := run_of(state, session):
        earlier["status"] = "finished"
    run = {"goal": goal[:2000], "status": "running", "session": session, "leads": leads, "trail": []}
    state["runs"][str(len(state["runs"]) + 1)] = run
    record(run, "started")
    return run


def record(run: Json, event: str, **details: object) -> None:
    """The only way in which a trail changes."""
    run["trail"].append({"at": now(), "event": event, **details})


def delegations(run: Json) -> list[Json]:
    """Each with its `agent`, its `state` (running, waiting, done, failed or interrupted) and its last `reply`."""
    agents = {entry["call"]: entry["agent"] for entry in run["trail"] if entry["event"] == "launched"}
    found: dict[str, Json] = {}
    # The host names a foreground agent only after it has finished, so both ids are known before the replay.
    calls = {agent: call for call, agent in agents.items()}
    for entry in run["trail"]:
        if entry["event"] == "delegated":
            for earlier in found.values():
                if earlier["state"] == "waiting" and earlier["role"] == entry["role"]:
                    earlier["state"] = "answered"
            found[entry["call"]] = entry | {"agent": agents.get(entry["call"], ""), "state": "running", "reply": ""}
        elif "state" in entry and (delegation := found.get(entry.get("call") or calls.get(entry.get("agent"), ""))):
            delegation |= {"state": entry["state"], "reply": entry.get("reply", delegation["reply"])}
    return list(found.values())


def failed_rounds(run: Json) -> int:
    """How many artifacts have failed since the last that was approved, or since the person allowed more."""
    failed: set[str] = set()
    for entry in run["trail"]:
        if entry["event"] in ("more rounds", "approved"):
            failed.clear()
        elif entry["event"] == "verdict" and entry["result"] == "fail":
            failed.add(entry["artifact"])
    return len(failed)
