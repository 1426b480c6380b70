"""The files that are installed for Copilot CLI.

A person types its skills as commands. It reads every file in hooks/, so the hook gets a file of its own.
"""

import json

from gatewright.hosts.copilot.events import progress_message
from gatewright.hosts.forms import Event, Files, Forms, HookCall, Part, hook_groups, markdown, skill

# Copilot CLI's tools, each with Claude Code's equivalents.
_TOOLS = {
    "read": {"Read"},
    "search": {"Grep", "Glob"},
    "edit": {"Write", "Edit"},
    "execute": {"Bash"},
    "web": {"WebSearch", "WebFetch"},
}
# Each event's matcher, and its timeout in seconds. An approval may run the project's checks, which get nine minutes.
_EVENTS = {
    "SessionStart": ("", 60),
    "UserPromptSubmit": ("", 600),
    "PreToolUse": ("", 60),  # every tool, since any of them may relay a prompt
    "PostToolUse": ("", 60),
    "PostToolUseFailure": ("", 60),
    "Stop": ("", 60),
}


def _hidden_skill(part: Part) -> Files:
    return skill(part, **{"disable-model-invocation": True})


def _agent(part: Part, tools: set[str]) -> Files:
    copilot_tools = [name for name, equivalents in _TOOLS.items() if equivalents & tools]
    text = markdown(part.body, name=part.name, description=part.description, tools=copilot_tools)
    return {f"agents/{part.name}.agent.md": text}


def _hook_file(call: HookCall) -> str:
    document = {"version": 1, "hooks": hook_groups(call.command, _EVENTS)}
    return json.dumps(document, indent=2) + "\n"


def _trial(command: str) -> tuple[Event, Event]:
    typed = {"hook_event_name": "UserPromptSubmit", "prompt": f"/{command} a trial"}
    edit = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"path": "code.py"}}
    return typed, edit


FORMS = Forms(
    arguments="$ARGUMENTS",
    for_a_person=_hidden_skill,
    agent=_agent,
    hook_file="hooks/gatewright.json",
    allows_comments=False,
    hooks=_hook_file,
    runs_hook_at_root=True,
    warning=progress_message,
    trial=_trial,
    advice="A bare /plan is its own plan mode. Ask for the plan skill in words, or install with --prefix gw-.",
)
