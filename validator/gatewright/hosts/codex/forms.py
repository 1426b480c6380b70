"""The files that are installed for Codex. It has no commands, so every workflow is a skill."""

from gatewright.hosts.forms import Event, Files, Forms, HookCall, Hooks, Part, hook_groups, skill, system_message, toml

# Each event's matcher, and its timeout in seconds. An approval may run the project's checks, which get nine minutes.
_EVENTS = {
    "SessionStart": ("", 60),
    "UserPromptSubmit": ("", 600),
    "PreToolUse": ("", 60),  # every tool, since any of them may relay a prompt
    "PostToolUse": ("^(Bash|apply_patch|mcp__.*)$", 60),
    "Stop": ("", 60),
}
_TOOLS_THAT_WRITE = {"Write", "Edit", "Bash"}


def _hidden_skill(part: Part) -> Files:
    files = skill(part)
    files[f"skills/{part.name}/agents/openai.yaml"] = "policy:\n  allow_implicit_invocation: false\n"
    return files


def _agent(part: Part, tools: set[str]) -> Files:
    keys = {"name": part.name, "description": part.description}
    if tools.isdisjoint(_TOOLS_THAT_WRITE):
        keys["sandbox_mode"] = "read-only"
    keys["developer_instructions"] = part.body
    return {f"agents/{part.name}.toml": toml(**keys)}


def _hooks(call: HookCall) -> Hooks:
    return hook_groups(call.command, _EVENTS)


def _trial(command: str) -> tuple[Event, Event]:
    typed = {"hook_event_name": "UserPromptSubmit", "prompt": f"${command} a trial"}
    patch = {"command": "*** Add File: code.py"}
    edit = {"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": patch}
    return typed, edit


FORMS = Forms(
    arguments="(whatever follows {command} in their message)",
    for_a_person=_hidden_skill,
    agent=_agent,
    hook_file="hooks.json",
    allows_comments=False,
    hooks=_hooks,
    runs_hook_at_root=False,
    warning=system_message,
    trial=_trial,
    advice="",
)
