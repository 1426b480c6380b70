"""Plays a `prompt` case in the project. The model is never let answer, so no tool is called."""

import re

from gatewright.guards.hook_runs import hook_runs, quoted, sentence, without_labels
from gatewright.guards.results import CaseRefusedError, Result
from gatewright.guards.setup import Setup
from gatewright.hosts.claude import known
from gatewright.rig.conversation import Conversation
from gatewright.rig.scripted_model import Json, texts_in
from gatewright.text.similar import did_you_mean

_COMMAND = re.compile(r"\s*/(\S+)")
_SHELL_WAS_SKIPPED = "[shell command execution disabled by policy]"


def try_prompt(conversation: Conversation, setup: Setup, result: Result) -> None:
    prompt = result.case.subject
    if prompt.lstrip().startswith("!"):
        raise CaseRefusedError("A prompt that begins with `!` is a shell command, which no guard sees.")
    command = _COMMAND.match(prompt)
    if command:
        _require_own_command(command[1], conversation.commands)

    exchange = conversation.prompt(prompt)
    runs = hook_runs(exchange.events, setup)
    result.notes += [run.fault for run in runs if run.fault]
    # A request without tools is a hook's or a side question of the client's.
    requests = [request for request in exchange.requests if request.get("tools")]
    texts = [text for request in requests for text in texts_in([request.get("system"), request["messages"]])]
    result.look_in(texts)

    blocking = [run for run in runs if run.decision == "deny" or run.answer.get("continue") is False]
    blocking = [run for run in blocking if run.event != "SessionStart"]
    if requests:
        silent = [sentence(f"{run.name} ran, and did not block it") for run in runs if not run.fault]
        result.decide("allow", "The prompt reached the model.", *silent)
    elif blocking:
        result.decide("deny", *(sentence(f"{run.name} blocked it{quoted(run.reason)}") for run in blocking))
    else:
        said = without_labels(str((exchange.ending or {}).get("result", "")))
        result.decide("nothing sent", f"Claude Code sent the model nothing{quoted(said)}.")
    if any(_SHELL_WAS_SKIPPED in text for text in texts):
        result.notes.append("The skill's !`commands` were not run, so the model did not see their output.")


def _require_own_command(name: str, commands: list[Json]) -> None:
    """A built-in command may run programs and write files with no tool call."""
    built_in = {*known.COMMANDS, *known.SKILLS}
    own = {command["name"] for command in commands if not command.get("builtin")}
    # Older clients do not mark their own commands, so there a skill that hides one is refused as well.
    if not any(command.get("builtin") for command in commands):
        own -= built_in
    if name in own:
        return
    for command in commands:
        if command.get("builtin"):
            built_in.update([command["name"], *command.get("aliases", [])])
    if name in built_in:
        raise CaseRefusedError(f"/{name} is built into Claude Code, and might run commands or write files.")
    if any(each.endswith(f":{name}") for each in own):
        return
    hint = did_you_mean(name, own) or "`gatewright lint` may say why."
    raise CaseRefusedError(f"Claude Code has loaded no skill or command /{name} that a person can type. {hint}")
