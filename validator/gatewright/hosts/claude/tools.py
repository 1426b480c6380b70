"""How Claude Code reads lists of tools: those that an agent is given, and those that a skill approves."""

import re
from fnmatch import fnmatchcase
from typing import Any

from gatewright.hosts.claude import known
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import Command

# One tool in a list, such as `Read` or `Bash(git log *)`.
_TOOL = lazy_pattern(r"(?:[^\s,(]++|\([^)]*\)?)+")
_FIND_ACTIONS_THAT_WRITE = ("-delete", "-exec", "-execdir")


def tool_list(value: Any) -> list[str]:
    """The tools in a header's value. Commas and spaces separate them, except inside brackets. Only text counts."""
    if not isinstance(value, list):
        value = [value]
    tools = []
    for item in value:
        if isinstance(item, str):
            tools.extend(_TOOL.findall(item))
    return tools


def tool_name(tool: str) -> str:
    """A tool without its pattern, such as `Bash` for `Bash(git log *)`."""
    return tool.partition("(")[0]


def is_known(name: str) -> bool:
    return name in known.TOOLS or name == "*" or name.startswith("mcp__")


def granted_tools(fields: dict[str, Any]) -> list[str] | None:
    """The tools that an agent really gets. None stands for every tool but those that it disallows."""
    if "tools" not in fields:
        return None
    names = [tool_name(tool) for tool in tool_list(fields["tools"])]
    if "*" in names:
        return None
    denied = {_resolve_alias(tool_name(tool)) for tool in tool_list(fields.get("disallowedTools"))}
    requested = [_resolve_alias(name) for name in names if is_known(name)]
    requested += tools_for_memory(fields)
    granted = [name for name in dict.fromkeys(requested) if name not in denied]
    if "Bash" in granted:
        # An agent that has a shell is made to search with that.
        return [name for name in granted if name not in ("Glob", "Grep")]
    return granted


def tools_for_memory(fields: dict[str, Any]) -> list[str]:
    """What `memory` adds to an agent's `tools`. They are for its notes, though they work on any file."""
    if "tools" in fields and fields.get("memory") in ("user", "project", "local"):
        return ["Write", "Edit", "Read"]
    return []


def _resolve_alias(name: str) -> str:
    return known.TOOL_ALIASES.get(name, name)


def is_approved(line: str, allowed_tools: list[str]) -> bool:
    """Whether a skill's `allowed-tools` lets this shell command run without asking."""
    for tool in allowed_tools:
        name, _, pattern = tool.removesuffix(")").partition("(")
        if name == "Bash" and _matches_command(pattern, line):
            return True
    return False


def _matches_command(pattern: str, line: str) -> bool:
    if not pattern:
        return True
    # `git:*` is the same as `git *`, and `*` is the only wildcard.
    glob = re.sub(r":\*$", " *", pattern)
    glob = glob.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(line, glob) or line == glob.removesuffix(" *")


def is_read_only(command: Command) -> bool:
    """Whether Claude Code takes a shell command to be read-only, and so runs it without approval."""
    if any(target != "/dev/null" for target in command.writes):
        return False
    words = command.words
    if not words:
        return True
    if words[0] == "sed" and any(word.startswith(("-i", "--in-place")) for word in words):
        return False
    if words[0] == "find" and any(word in _FIND_ACTIONS_THAT_WRITE for word in words):
        return False
    if words[:2] == ["git", "remote"] and any(not word.startswith("-") for word in words[2:]):
        return False  # only the list of remotes is, and not even `get-url`
    # The known commands have up to three words.
    return any(" ".join(words[:count]) in known.READ_ONLY_COMMANDS for count in (1, 2, 3))
