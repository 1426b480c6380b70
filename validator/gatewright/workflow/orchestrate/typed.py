"""`/orchestrate` as a person types it."""

import re

from gatewright.errors import RefusedError
from gatewright.workflow.artifacts.records import approve_request
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.integrity import user
from gatewright.workflow.orchestrate import notes
from gatewright.workflow.orchestrate.model import orchestration_store, record, run_of, start_run
from gatewright.workflow.store import Json


def handle_typed(event: Event, reply: Reply) -> None:
    argument = event.text("command_args").strip()
    verb = " ".join(argument.lower().split())
    approval = re.fullmatch(r"approve(?: (\S+))?", verb)
    with orchestration_store(event.place).changing() as state:
        run = run_of(state, event.session)
        if verb in ("", "status"):
            shown = run or next(reversed(state["runs"].values()), None)
            reply.tell_both(
                "\n".join(notes.overview(shown, state, event.prefix)) if shown else "No orchestration is running."
            )
            return
        if verb in ("abort", "finish"):
            run = run or _take_up(event, state)
            run["status"] = "aborted" if verb == "abort" else "finished"
            record(run, run["status"])
            reply.tell_both(f"Gatewright: the orchestration is {run['status']}, and nothing is held.")
            return
        if approval:
            artifact = approve_request(state, approval[1] or "", f"{user()}, typed")
            run = run or _take_up(event, state)
            record(run, "approved", request=approval[1], artifact=artifact)
            reply.tell_both(f"Gatewright: approved {approval[1]}, to install {artifact}.")
        elif verb in ("continue", "resume", "done"):
            run = run or _take_up(event, state)
            record(run, "more rounds")
        else:
            run = start_run(state, argument, event.session)
        reply.for_agent.append(notes.briefing(run, state, event.prefix))


def _take_up(event: Event, state: Json) -> Json:
    """Move the latest run to this conversation, as after /clear."""
    running: list[Json] = [run for run in state["runs"].values() if run["status"] == "running"]
    if not running:
        raise RefusedError("No orchestration is running. Give a goal to start one.")
    running[-1] |= {"session": event.session, "leads": True}
    return running[-1]
