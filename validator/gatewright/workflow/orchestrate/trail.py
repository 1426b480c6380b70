"""An orchestration's trail of events, and the delegations that it adds up to."""

from gatewright.workflow.state.models import TrailEntry
from gatewright.workflow.state.runs import Orchestration
from gatewright.workflow.wording import timestamp

ROLES = ("planner", "architect", "researcher", "coder", "debugger", "evaluator", "auditor", "builder")
REPAIR_ROUNDS = 3


class Delegation:
    """One task that was given to a subagent, as it stands now."""

    def __init__(self, entry: TrailEntry, agent: str) -> None:
        self.call = entry.call or ""
        self.agent = agent
        self.parent_agent = entry.by or ""
        """Empty if the main agent delegated it."""
        self.role = entry.role or ""
        self.reason = (entry.fields or {}).get("delegation_reason", entry.summary or "")
        self.fingerprint = entry.fingerprint
        self.state = "running"
        """Running, waiting (for an answer to its question), answered, done, failed or interrupted."""
        self.reply = ""


def add_entry(run: Orchestration, event: str) -> TrailEntry:
    """Within a transaction. The trail is only ever added to. The caller fills in the entry's details."""
    entry = TrailEntry(at=timestamp(), event=event)
    run.data.trail.append(entry)
    return entry


def delegations(run: Orchestration) -> list[Delegation]:
    # The host names a foreground agent only after it has finished, so the ids are paired before the replay.
    launches = [entry for entry in run.data.trail if entry.event == "launched"]
    agent_by_call = {entry.call: entry.agent for entry in launches}
    call_by_agent = {entry.agent: entry.call for entry in launches}

    by_call: dict[str | None, Delegation] = {}
    for entry in run.data.trail:
        if entry.event == "delegated":
            for earlier in by_call.values():
                if earlier.state == "waiting" and earlier.role == entry.role:
                    earlier.state = "answered"
            by_call[entry.call] = Delegation(entry, agent_by_call.get(entry.call) or "")
            continue
        delegation = by_call.get(entry.call or call_by_agent.get(entry.agent, ""))
        if delegation and entry.state is not None:
            delegation.state = entry.state
            if entry.reply is not None:
                delegation.reply = entry.reply
    return list(by_call.values())


def failed_rounds(run: Orchestration) -> int:
    """How many artifacts have failed since the last that was approved, or since the person allowed more."""
    failed: set[str | None] = set()
    for entry in run.data.trail:
        if entry.event in ("more rounds", "approved"):
            failed.clear()
        elif entry.event == "verdict" and entry.result == "fail":
            failed.add(entry.artifact)
    return len(failed)
