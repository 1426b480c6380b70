"""How Claude Code reads a permission rule, such as `Bash(git log *)`, in its settings or in a hook's `if`."""

import re
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from gatewright.hosts.claude import known
from gatewright.hosts.reading import HostFault
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.terminal import clipped

Use = Literal["allow", "ask", "deny", "if"]
"""Where a rule is written: in one of the three lists of permissions, or in a hook's `if`."""

PATHS_JUDGED_AS = {"Write": "Edit", "MultiEdit": "Edit", "NotebookEdit": "Edit", "Glob": "Read", "Grep": "Read"}
"""A path is looked up only under `Read` and `Edit`, whichever tool is called. A hook's `if` names the tool itself."""

# `Tool(content)`, where the closing bracket is not escaped.
_RULE_WITH_BRACKETS = lazy_pattern(r"(?P<tool>[^()]*)\((?P<content>.*(?<!\\)(?:\\\\)*)\)", re.DOTALL)
# The middle of `Read(a), Edit(b)`.
_JOIN_BETWEEN_RULES = lazy_pattern(r"\)[\s,|&]*[A-Z]\w+\(")
_QUOTE_OR_ASSIGNMENT = lazy_pattern(r"""["'=]""")
_NAMED_MCP_SERVER = lazy_pattern(r"mcp__[^*]+?__")
_MCP_TOOL = lazy_pattern(r"mcp__[\w*.:-]+")
# Everything in `domain:https://example.com/page` but `example.com`.
_AROUND_THE_DOMAIN = lazy_pattern(r"^(?:domain:)?(?:\w+://)?|/.*")

_ONE_RULE_TO_A_STRING = "Write one rule to a string."


class _Mistake(NamedTuple):
    """A common mistake between a rule's brackets, and the regular expression that finds it."""

    pattern: str
    why: str
    remedy: str


_PATH_MISTAKES = (
    _Mistake(
        pattern=r"\{[^{}]*,[^{}]*\}",  # *.{js,ts}
        why="braces are not expanded",
        remedy="Write a rule for each choice.",
    ),
    _Mistake(
        pattern=r"\$\{?[A-Z]\w*",  # $HOME/.ssh
        why="variables are not expanded",
        remedy="Begin with `/` for the project's root, or `~/` for the home.",
    ),
    _Mistake(
        pattern=r"\||, ",  # src, tests
        why="a rule takes one path",
        remedy="Write a rule for each path.",
    ),
    _Mistake(
        pattern=r"^(?:file_)?path:",
        why="a path takes no label",
        remedy="Write the path alone.",
    ),
    _Mistake(
        pattern=r"""^["'\s]|["'\s]$""",
        why="quotes and spaces count as part of the path",
        remedy="Remove them.",
    ),
    _Mistake(
        pattern=r"[\w:]\\\w",  # src\main.py
        why="a backslash does not separate folders",
        remedy="Write `/`, on Windows too.",
    ),
)
_COMMAND_MISTAKES = (
    _Mistake(
        pattern=r"^[\w.-]+(?: [\w.-]+)*:\*[ *]|^[\w.-]+:\*.| :\* ",  # git push:* --force
        why="`:*` works only at the end, and elsewhere stands for a colon",
        remedy="Write a space before the `*`.",
    ),
    _Mistake(
        pattern=r"^(?!rm |ls )[\w.-]+ \*:\*$| :\*$",  # git *:*
        why="what comes before `:*` is taken literally",
        remedy="End it with ` *` alone.",
    ),
    _Mistake(
        pattern=r"^(?!rm |ls |cp |mv )(?:.* )?\* .*:\*$",  # git -C * push:*
        why="a `*` is no wildcard in a rule that ends in `:*`",
        remedy="Write ` *` in place of the `:*`.",
    ),
    _Mistake(
        pattern=r"^\^",
        why="the pattern is not a regular expression",
        remedy="Write the command, with `*` for any text.",
    ),
    _Mistake(
        pattern=r"^command:(?!\*$)",  # `command:*` is for the shell's own `command`
        why="a command takes no label",
        remedy="Write the command alone.",
    ),
)


def split_rule(rule: str) -> tuple[str, str]:
    """A rule's tool, and the content of its brackets. `Tool(*)` is the same as `Tool`."""
    tool, content = _split(rule)
    if content == "*":
        return tool, ""
    return tool, content


def _split(rule: str) -> tuple[str, str]:
    found = _RULE_WITH_BRACKETS.fullmatch(rule)
    if not found:
        return rule, ""
    return found["tool"], found["content"]


def why_skipped(rule: str, use: Use) -> HostFault | None:
    """Why Claude Code leaves out this rule, if it does. The other rules still apply."""
    if not rule.strip():
        return HostFault("it is empty", "Remove it.")
    tool, content = _split(rule)
    has_brackets = tool != rule
    if "(" in tool or ")" in tool:
        remedy = f"Write `Tool` or `Tool(pattern)`. {_ONE_RULE_TO_A_STRING}"
        return HostFault("it does not end at a closing bracket", remedy)
    if has_brackets and tool and not content:
        return HostFault("its brackets are empty", f"Write `{tool}`.")
    if "*" in tool and use == "allow" and not _NAMED_MCP_SERVER.match(tool):
        return HostFault("an allow rule must name its tool or its MCP server", _naming_remedy(tool, content))
    if tool.startswith("mcp__") and has_brackets and (use == "allow" or ":" not in content):
        return HostFault("an MCP tool takes no pattern", f"Write `{tool}`.")
    if tool[:1].islower() and "_" not in tool and "*" not in tool:
        return HostFault("a tool's name begins with a capital", _naming_remedy(tool, content))
    return _invalid_content(tool, content)


def _invalid_content(tool: str, content: str) -> HostFault | None:
    if content in ("", "*"):
        return None
    if tool == "Bash" and content == ":*":
        return HostFault("no command comes before `:*`", "Write `Bash` for every command.")
    if tool in ("Read", "Edit", "Write", "Glob", "NotebookEdit") and ":*" in content:
        return HostFault("`:*` is only for commands", "Write `*` or `**` in a path.")
    if tool == "WebFetch" and (not content.startswith("domain:") or "://" in content):
        domain = _AROUND_THE_DOMAIN.sub("", content)
        return HostFault("WebFetch takes a domain", f"Write `WebFetch(domain:{domain})`.")
    if tool == "WebSearch" and ("*" in content or "?" in content):
        return HostFault("WebSearch takes no wildcard", "Write `WebSearch`.")
    return None


def why_unmatched(rule: str, use: Use) -> HostFault | None:
    """Why no tool call can ever match a rule that Claude Code accepts, if none can."""
    tool, content = split_rule(rule)
    if not _names_a_tool(tool, use):
        # New releases add tools, so a well-formed name that is near no known one is only doubtful.
        may_be_new = bool(re.fullmatch(r"\w+", tool)) and not near_miss(tool, known.TOOLS)
        why = f"no tool is called `{clipped(tool)}`"
        return HostFault(why, _naming_remedy(tool, content), is_doubtful=may_be_new)
    if _JOIN_BETWEEN_RULES.search(content) and not _QUOTE_OR_ASSIGNMENT.search(content):
        return HostFault("several rules are written as one", _ONE_RULE_TO_A_STRING)
    if content and tool in PATHS_JUDGED_AS and use != "if":
        right_tool = PATHS_JUDGED_AS[tool]
        why = f"paths are looked up under `{right_tool}`, never under `{tool}`"
        return HostFault(why, f"Write `{right_tool}({content})`.")
    if tool in ("Read", "Edit") or tool in PATHS_JUDGED_AS:
        return _first_mistake(content, _PATH_MISTAKES)
    if tool == "Bash":
        return _first_mistake(content, _COMMAND_MISTAKES)
    return None


def _first_mistake(content: str, mistakes: tuple[_Mistake, ...]) -> HostFault | None:
    for mistake in mistakes:
        if re.search(mistake.pattern, content):
            return HostFault(mistake.why, mistake.remedy)
    return None


def _names_a_tool(tool: str, use: Use) -> bool:
    if tool in known.TOOLS or tool in known.RETIRED_TOOLS or _MCP_TOOL.fullmatch(tool):
        return True
    if "*" not in tool or use == "if":
        return False
    may_match_mcp_tools = tool.startswith(("*", "m"))
    return may_match_mcp_tools or any(fnmatchcase(name, tool) for name in known.TOOLS)


def _naming_remedy(tool: str, content: str) -> str:
    """What to write instead of a rule whose tool is misnamed."""
    words = re.findall(r"[\w-]+", tool)
    meant = None
    if words:
        meant = near_miss(words[0], known.TOOLS)
    if meant:
        if any(word in known.TOOLS for word in words[1:]):
            return _ONE_RULE_TO_A_STRING
        pattern = content or tool.partition(":")[2]
        if pattern in ("", "*"):
            return f"Write `{meant}`."
        return f"Write `{meant}({pattern})`."
    looks_like_a_command = " " in tool.strip() and tool[0].islower() and "==" not in tool
    if looks_like_a_command:
        return f"For a command, write `Bash({clipped(tool)})`."
    return "Name a tool, as in `Read`, `Bash(git log *)` or `mcp__SERVER__TOOL`."
