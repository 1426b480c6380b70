"""An artifact's verdicts, requests and permits. Hooks use this, so it touches no file but the state."""

import re
import time

from gatewright.errors import RefusedError
from gatewright.workflow.store import Json, now

JUDGES = ("evaluator", "auditor")
_PERMIT_SECONDS = 1800  # the person may be slow to answer the host's own permission prompt
_VERDICT = re.compile(r"(?im)^[\s*`_-]*(verdict|smoke)[*`_]*:[\s*`_]*(pass|fail)(?:ed)?\b\W+(?:for\W+)?(art-[0-9a-f]+)")


def verdicts_in(reply: str, role: str) -> list[Json]:
    """The verdict lines in a judge's own last message. Of two that conflict, the failure stands."""
    found: dict[tuple[str, str], str] = {}
    for line in _VERDICT.finditer(reply) if role in JUDGES else ():
        kind, result, artifact = (part.lower() for part in line.groups())
        if (kind == "verdict" or role == "evaluator") and found.get((kind, artifact)) != "fail":
            found[kind, artifact] = result
    return [
        {"by": role if kind == "verdict" else "smoke", "artifact": key, "result": result}
        for (kind, key), result in found.items()
    ]


def record_verdict(state: Json, verdict: Json, agent: str) -> str:
    """Why it was not recorded, or ""."""
    artifact = state["artifacts"].get(verdict["artifact"])
    if artifact is None:
        return f"the verdict on {verdict['artifact']} was not recorded: there is no such artifact."
    if verdict["by"] == "smoke":
        if not artifact["installed"] or (verdict["result"] == "pass" and not artifact.get("was_started")):
            return (
                f"the smoke test of {verdict['artifact']} was not recorded: the installed {artifact['kind']} never ran."
            )
        artifact["status"] = "ready" if verdict["result"] == "pass" else "failed"
    artifact["verdicts"].append({"at": now(), "by": verdict["by"], "result": verdict["result"], "agent": agent})
    return ""


def latest_verdict(artifact: Json, by: str) -> str:
    return str(next((each["result"] for each in reversed(artifact["verdicts"]) if each["by"] == by), "none"))


def note_started(state: Json, name: str) -> None:
    for artifact in state["artifacts"].values():
        if artifact["name"] == name and artifact["installed"]:
            artifact["was_started"] = True


def pending_request(artifact: Json) -> str:
    return str(next((key for key, request in artifact["requests"].items() if request["status"] == "pending"), ""))


def approve_request(state: Json, request: str, by: str) -> str:
    """The id of the artifact that the request is for."""
    pending = {key: artifact for artifact, each in state["artifacts"].items() if (key := pending_request(each))}
    if request not in pending:
        waiting = f"Waiting: {', '.join(pending)}." if pending else "None is waiting."
        raise RefusedError(
            f"There is no pending request `{request}`. {waiting}" if request else f"Give the request's id. {waiting}"
        )
    state["artifacts"][pending[request]]["requests"][request] |= {"status": "approved", "by": by, "at": now()}
    return str(pending[request])


def permit(state: Json, artifacts: list[str]) -> None:
    """Only the hook sees which agent runs a command, so it leaves word for the tool that the builder is calling."""
    for key in state["artifacts"].keys() & artifacts:
        state["artifacts"][key]["permit"] = time.time() + _PERMIT_SECONDS


def has_permit(artifact: Json) -> bool:
    return bool(artifact.get("permit", 0) > time.time())


def withdraw_permits(state: Json) -> None:
    for artifact in state["artifacts"].values():
        artifact.pop("permit", None)


def standing(key: str, artifact: Json, prefix: str = "") -> str:
    verdicts = ", ".join(f"{by} {latest_verdict(artifact, by)}" for by in JUDGES)
    status = {"installed": "installed, and needs its smoke test", "failed": "failed its smoke test"}.get(
        artifact["status"], artifact["status"]
    )
    line = f"{artifact['kind'].capitalize()} {artifact['name']} {key}: {status}; {verdicts}."
    for request, each in artifact["requests"].items():
        if each["status"] == "pending":
            line += f" It waits for `/{prefix}orchestrate approve {request}`."
        elif each["status"] == "approved":
            line += f" {request} is approved."
    return line
