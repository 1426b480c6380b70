"""Passes an event to the workflows that it concerns."""

import json
import os
from importlib import import_module

from gatewright.errors import GatewrightError
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.integrity import tampering
from gatewright.workflow.once import is_first_to_see
from gatewright.workflow.store import DamagedError
from gatewright.workflow.watch import WATCHED


def answer(raw: bytes, options: list[str]) -> str:
    settings = dict(option.removeprefix("--").partition("=")[::2] for option in options)
    if host := settings.get("host"):
        adapter = import_module(f"gatewright.workflow.adapters.{host}")
        return str(adapter.answer(json.loads(raw), settings.get("prefix", "")))
    if os.environ.get("CLAUDECODE") and not os.environ.get("CLAUDE_PROJECT_DIR"):
        return ""  # the agent's shell, which has the first and lacks the second, and not the host
    event = Event(json.loads(raw), settings.get("prefix", ""))
    if event.name == "SessionStart" and "add-to-path" in settings:
        _add_launcher_to_path()
    return respond(event).to_json(event.name)


def respond(event: Event) -> Reply:
    reply = Reply()
    if event.typed in ("feature", "orchestrate") and not is_first_to_see(event):
        return reply
    if event.name == "PreToolUse" and os.path.isdir(event.place.state):
        reply.refusal = tampering(event)
    concerned = {
        "feature.handlers": event.typed == "feature" or event.is_running("features") or event.text("source") == "clear",
        "orchestrate.handlers": event.typed == "orchestrate"
        or event.is_running("orchestration")
        or event.text("agent_type").endswith("gatewright-planner")
        or event.text("source") == "clear",
        "watch": event.typed in WATCHED or event.skill in WATCHED or event.is_running("watch"),
    }
    for module in (module for module, is_concerned in concerned.items() if is_concerned and not reply.refusal):
        try:
            import_module(f"gatewright.workflow.{module}").handle(event, reply)
        except DamagedError as error:
            reply.tell_both(f"Gatewright: {error} No stop is being held.")
        except GatewrightError as error:
            if not event.typed:
                raise
            reply.refusal = f"Gatewright: {error}"
    return reply


def _add_launcher_to_path() -> None:
    """Only a plugin's bin/ gets onto the agent's PATH by itself, and a project's installation is not a plugin."""
    from shlex import quote

    if script := os.environ.get("CLAUDE_ENV_FILE"):
        folder = os.path.join(os.environ["CLAUDE_PROJECT_DIR"], ".claude", "gatewright", "bin")
        with open(script, "a", encoding="utf-8") as file:
            file.write(f'export PATH="$PATH":{quote(folder)}\n')
