"""Copilot CLI sends Claude Code's events to hooks that are registered under those names, but none for a command."""

import json
import re

from gatewright.hosts.events import Answer, Events, Json, Translation, TypedCommand

_START_OF_EXPANDED_COMMAND = "The user explicitly invoked "
_TOOLS_THAT_SEND_NO_PROMPT = ("Read", "Grep", "Glob", "Write", "Edit", "Agent")


def _read(event: Translation) -> None:
    event.parent = event.text("parent_agent_id")
    if event.name == "SessionStart" and event.text("source") == "new":
        event.data["source"] = "startup"
    elif event.name in ("UserPromptSubmit", "Stop") and event.parent:
        event.is_ignored = True  # it comes from a subagent, whose prompt the model wrote
    elif event.name == "UserPromptSubmit":
        event.typed = _typed_command(event)
    else:
        _read_tool_call(event)


def _typed_command(event: Translation) -> TypedCommand | None:
    command = f"(?P<command>{event.commands})"
    # In a terminal, the hook gets the text of the command's skill, with the arguments filled in.
    expanded = (
        rf'{_START_OF_EXPANDED_COMMAND}[^<]*<skill-context name="{command}">\n'
        r".*?^The person typed: ?(?P<arguments>.*?)\n\nLoad "
    )
    # With -p, it gets the line as it was typed.
    unexpanded = rf"/{command}(?P<arguments>\s.*|)"

    prompt = event.text("prompt")
    found = re.match(expanded, prompt, re.DOTALL | re.MULTILINE) or re.fullmatch(unexpanded, prompt, re.DOTALL)
    if not found:
        return None
    identity = event.text("timestamp") + event.text("session_id")
    return TypedCommand(found["command"], found["arguments"], identity)


def _read_tool_call(event: Translation) -> None:
    tool_input = event.data.get("tool_input")
    if isinstance(tool_input, str):
        event.treat_as_patch(tool_input)
    elif event.tool in ("Bash", "powershell"):
        event.treat_as_shell()
    elif event.tool == "skill":
        event.treat_as_skill(event.input.get("skill"))
    elif event.name == "PreToolUse" and event.tool not in _TOOLS_THAT_SEND_NO_PROMPT:
        # A prompt that the model schedules arrives as a typed one does.
        event.relays_command = _holds_a_command(event)
    if "-" in event.tool:  # an MCP tool is called SERVER-TOOL
        event.tool = f"mcp__{event.tool}"


def _holds_a_command(event: Translation) -> bool:
    """Whether a string in the tool's input begins with a workflow's command, as typed or as expanded."""
    as_typed = rf"/(?:{event.commands})(?![\w/.-])"
    pattern = f'"(?:{as_typed}|{_START_OF_EXPANDED_COMMAND})'
    return bool(re.search(pattern, json.dumps(event.input)))


def _write(answer: Answer, event: Translation) -> str:
    output: Json = {}
    context = answer.for_agent
    if event.name.startswith("PostToolUse"):
        # A block here would tell the model that the write had failed.
        context = f"{context}\n{answer.refusal}".strip()
    elif answer.refusal and event.name == "PreToolUse":
        output = {"permissionDecision": "deny", "permissionDecisionReason": answer.refusal}
    elif answer.refusal:
        output = {"decision": "block", "reason": answer.refusal}
    if context:
        output["additionalContext"] = context

    messages = []
    if answer.for_person:
        messages.append(progress_message(answer.for_person))
    if output:
        messages.append(output)
    return "".join(f"{json.dumps(message)}\n" for message in messages)


def progress_message(text: str) -> Json:
    """A message for the person. Copilot CLI does not show a `systemMessage`."""
    return {"type": "progress", "message": text}


EVENTS = Events(read=_read, write=_write)
