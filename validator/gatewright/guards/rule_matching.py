"""Which permission rule fits a call. The client says that a rule decided, and never which."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from urllib.parse import urlsplit

from gatewright.guards.calls import ToolCall
from gatewright.guards.setup import Rule, Setup
from gatewright.hosts.claude.permissions import PATHS_JUDGED_AS, split_rule
from gatewright.hosts.claude.tools import is_approved
from gatewright.text.globs import matches
from gatewright.text.shell import split_commands

_OLD_NAMES = {"Task": "Agent"}
_NAMING_ARGUMENTS = {"Agent": "subagent_type", "Skill": "skill"}


def fitting_rules(setup: Setup, effect: str, call: ToolCall, home: Path) -> list[Rule]:
    rules = [rule for rule in setup.rules if rule.effect == effect]
    # A file that may not be read may not be changed, and the rules for files also bind a shell command's words.
    calls = [call]
    if effect != "allow" and call.path:
        calls.append(ToolCall("Read", {"file_path": call.path}))
    if effect != "allow" and call.tool == "Bash":
        calls += _file_calls(call.text("command"), setup.project)
    for each in calls:
        fitting = [rule for rule in rules if fits_rule(rule.text, each, setup.project, home)]
        if fitting:
            return fitting
    return []


def fits_rule(rule: str, call: ToolCall, project: Path, home: Path) -> bool:
    tool, content = split_rule(rule)
    tool = _OLD_NAMES.get(tool, tool)
    if not content:
        return is_for_whole_tool(rule, call)
    if tool != PATHS_JUDGED_AS.get(call.tool, call.tool):
        return False
    if call.path:
        paths = {call.path, os.path.realpath(call.path)}
        return any(_fits_path(content, path, project, home) for path in paths)
    if tool in ("Bash", "PowerShell"):
        script = call.text("command")
        lines = [script, *(" ".join(command.words) for command in split_commands(script))]
        return any(is_approved(line, [f"Bash({content})"]) for line in lines)
    if tool == "WebFetch":
        return fnmatchcase(host_of(call), content.removeprefix("domain:").lower())
    return fnmatchcase(call.text(_NAMING_ARGUMENTS.get(tool, "")), re.sub(r"[ :]\*$", "*", content))


def is_for_whole_tool(rule: str, call: ToolCall) -> bool:
    """Whether a rule names the call's tool, or its MCP server, with no pattern."""
    tool, content = split_rule(rule)
    tool = _OLD_NAMES.get(tool, tool)
    is_its_server = tool.startswith("mcp__") and call.tool.startswith(f"{tool}__")
    return not content and (is_its_server or fnmatchcase(call.tool, tool))


def host_of(call: ToolCall) -> str:
    try:
        return urlsplit(call.text("url")).hostname or ""
    except ValueError:
        return ""


def _file_calls(script: str, project: Path) -> list[ToolCall]:
    calls = []
    for command in split_commands(script):
        for word in (*command.words[1:], *command.writes):
            arguments = {"file_path": os.path.normpath(project / word)}
            calls += [ToolCall("Read", arguments), ToolCall("Edit", arguments)]
    return calls


def _fits_path(pattern: str, path: str, project: Path, home: Path) -> bool:
    if pattern.startswith("//"):
        base, pattern = Path(project.anchor), pattern[2:]
    elif pattern.startswith("~/"):
        base, pattern = home, pattern[2:]
    elif pattern.startswith("/"):
        base, pattern = project, pattern[1:]
    else:
        base, pattern = project, "**/" + pattern.removeprefix("./")
    if not PurePath(path).is_relative_to(base):
        return False
    return matches(PurePath(path).relative_to(base).as_posix(), pattern.rstrip("/"))
