"""The files that are installed for Gemini CLI. Its commands are TOML, and its agents use its own names for tools."""

from gatewright.hosts.forms import (
    Event,
    Files,
    Forms,
    HookCall,
    Hooks,
    Part,
    hook_groups,
    markdown,
    system_message,
    toml,
)
from gatewright.hosts.gemini.events import typed_marker

# Claude Code's tools, each with Gemini CLI's equivalents.
_TOOLS = {
    "Read": ("read_file", "list_directory"),
    "Grep": ("grep_search",),
    "Glob": ("glob",),
    "Write": ("write_file",),
    "Edit": ("replace",),
    "Bash": ("run_shell_command",),
    "WebSearch": ("google_web_search",),
    "WebFetch": ("web_fetch",),
}
# Each event's matcher, and its timeout in milliseconds.
_EVENTS = {
    "SessionStart": ("", 60_000),
    "BeforeAgent": ("", 600_000),  # an approval may run the project's checks, which get nine minutes
    "BeforeTool": ("^(write_file|replace|run_shell_command|activate_skill|mcp_.*)$", 60_000),
    "AfterTool": ("^(write_file|replace|run_shell_command|mcp_.*)$", 60_000),
    "AfterAgent": ("", 60_000),
}


def _command(part: Part) -> Files:
    prompt = part.body
    if part.is_held:
        marker = typed_marker(part.name, "{{args}}")
        prompt = f"{marker}\n\n{prompt}"
    text = toml(description=part.description, prompt=prompt)
    return {f"commands/{part.name}.toml": text}


def _agent(part: Part, tools: set[str]) -> Files:
    gemini_tools: list[str] = []
    for tool, equivalents in _TOOLS.items():
        if tool in tools:
            gemini_tools.extend(equivalents)
    text = markdown(part.body, name=part.name, description=part.description, tools=gemini_tools)
    return {f"agents/{part.name}.md": text}


def _hooks(call: HookCall) -> Hooks:
    return hook_groups(call.command, _EVENTS)


def _trial(command: str) -> tuple[Event, Event]:
    typed = {"hook_event_name": "BeforeAgent", "prompt": typed_marker(command, "a trial")}
    edit = {"hook_event_name": "BeforeTool", "tool_name": "write_file", "tool_input": {"file_path": "code.py"}}
    return typed, edit


FORMS = Forms(
    arguments="{{{{args}}}}",
    for_a_person=_command,
    agent=_agent,
    hook_file="settings.json",
    allows_comments=True,
    hooks=_hooks,
    runs_hook_at_root=True,
    warning=system_message,
    trial=_trial,
    advice="If it is installed for both you and a project, /{feature} becomes /workspace.{feature}.",
)
