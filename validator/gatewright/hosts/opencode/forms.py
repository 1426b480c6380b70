"""The files that are installed for OpenCode. Its settings have no hooks, so a plugin, plugin.js, calls the hook."""

import json
from importlib.resources import files

from gatewright.hosts.forms import Event, Files, Forms, HookCall, Part, markdown, system_message

# OpenCode's permissions, each with Claude Code's tools that need it.
_PERMISSIONS = {
    "edit": {"Write", "Edit"},
    "bash": {"Bash"},
    "webfetch": {"WebFetch"},
    "websearch": {"WebSearch"},
    "task": {"Agent"},
}


def _command(part: Part) -> Files:
    text = markdown(part.body, description=part.description)
    return {f"commands/{part.name}.md": text}


def _agent(part: Part, tools: set[str]) -> Files:
    denied = {}
    for permission, needed_by in _PERMISSIONS.items():
        if tools.isdisjoint(needed_by):
            denied[permission] = "deny"
    text = markdown(part.body, description=part.description, mode="subagent", permission=denied)
    return {f"agents/{part.name}.md": text}


def _plugin(call: HookCall) -> str:
    source = files("gatewright.hosts.opencode").joinpath("plugin.js").read_text(encoding="utf-8")
    source = source.replace("const WORKFLOWS = []", f"const WORKFLOWS = {json.dumps(call.workflows)}")
    return source.replace('const PREFIX = ""', f"const PREFIX = {json.dumps(call.prefix)}")


def _trial(command: str) -> tuple[Event, Event]:
    typed = {"hook_event_name": "UserPromptExpansion", "command_name": command, "command_args": "a trial"}
    edit = {"hook_event_name": "PreToolUse", "tool_name": "write", "tool_input": {"filePath": "code.py"}}
    return typed, edit


FORMS = Forms(
    arguments="$ARGUMENTS",
    for_a_person=_command,
    agent=_agent,
    hook_file="plugins/gatewright.js",
    allows_comments=False,
    hooks=_plugin,
    runs_hook_at_root=True,
    warning=system_message,
    trial=_trial,
    advice="",
)
