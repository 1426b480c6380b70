"""How Claude Code reads a hook's matcher.

A plain matcher, such as `Edit|Write`, is a list of exact names. Any other is a regular expression, which may match
anywhere in a name.
"""

import re
import warnings
from collections.abc import Iterator

from gatewright.hosts.claude import known
from gatewright.hosts.reading import HostFault
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.terminal import clipped

TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")
WITHOUT_MATCHER = ("Stop", "UserPromptSubmit")

# For these events, the matcher is compared with the event's cause.
_CAUSES = {
    "SessionStart": ("startup", "resume", "clear", "compact", "fork"),
    "PreCompact": ("manual", "auto"),
    "PostCompact": ("manual", "auto"),
}
_PLAIN_MATCHER = lazy_pattern(r"[\w|, -]+", re.ASCII)
_LIKE_A_PERMISSION_RULE = lazy_pattern(r"\w+\(|\*\.")  # as in `Bash(git *` or `*.py`
_LIKE_A_TOOL_NAME = lazy_pattern(r"[A-Z]\w+")
_MCP_TOOL_NAME = lazy_pattern(r"mcp__\S+__\S+")
_NEVER_IN_A_TOOL_NAME = lazy_pattern(r"""[\s:="'/]|\\[.(]""")

# Pieces of a regular expression.
_FIRST_WORD = lazy_pattern(r"[(^]*(\w+)")
_GROUP_OPENING_OR_CLASS = lazy_pattern(r"\(\?\w*[:=!]|\[.*?\]")
_ESCAPE_CLASS_OR_OPERATOR = lazy_pattern(r"\\.|\[.*?\]|[()|]")
_INLINE_FLAGS = lazy_pattern(r"\(\?[a-z]+\)")
_JAVASCRIPT_NAMED_GROUP = lazy_pattern(r"\(\?<\w+>")

_MATCH_THE_NAME_ONLY = "Match the tool's name, and put the pattern in the hook's `if`."


def fits(matcher: str, name: str) -> bool:
    """Whether a matcher selects this tool or cause, by its own name or by an alias."""
    if matcher in ("", "*"):
        return True
    aliases = [alias for alias, tool in known.TOOL_ALIASES.items() if tool == name]
    names = [name, *aliases]
    if _PLAIN_MATCHER.fullmatch(matcher):
        return any(listed in names for listed in _listed_names(matcher))
    pattern = _compile(matcher)
    if not pattern:
        return False
    return any(pattern.search(each) for each in names)


def fits_everything(matcher: str) -> bool:
    return fits(matcher, "\0")  # no matcher selects this name on purpose


def faults(event: str, matcher: str) -> Iterator[HostFault]:
    """A fault for each part of the matcher that can never match."""
    if fits_everything(matcher):
        return
    if event not in TOOL_EVENTS and event not in _CAUSES:
        return
    if not _PLAIN_MATCHER.fullmatch(matcher) and not _compile(matcher):
        yield _syntax_fault(matcher)
    elif event in _CAUSES:
        causes = _CAUSES[event]
        if not any(fits(matcher, cause) for cause in causes):
            remedy = f"Match {', '.join(causes)}, or nothing for all."
            yield HostFault(f"no {event} is `{clipped(matcher)}`", remedy)
    elif _PLAIN_MATCHER.fullmatch(matcher):
        yield from _name_faults(matcher)
    else:
        for alternative in _alternatives(matcher):
            fault = _pattern_fault(alternative)
            if fault:
                yield fault


def _listed_names(plain_matcher: str) -> list[str]:
    return [name.strip() for name in re.split("[|,]", plain_matcher)]


def _syntax_fault(matcher: str) -> HostFault:
    why = "its matcher is not a regular expression"
    if _LIKE_A_PERMISSION_RULE.match(matcher):
        return HostFault(why, _MATCH_THE_NAME_ONLY)
    return HostFault(why, "Write `.*` for any text.")


def _name_faults(plain_matcher: str) -> Iterator[HostFault]:
    names = [name for name in _listed_names(plain_matcher) if name]
    lists_a_real_tool = any(name in known.TOOLS or name.startswith("mcp__") for name in names)
    for name in names:
        if name not in known.TOOLS and near_miss(name, known.TOOLS) in names:
            continue  # as in `Write|write`, where one spelling is for another host
        fault = _name_fault(name, lists_a_real_tool)
        if fault:
            yield fault


def _name_fault(name: str, lists_a_real_tool: bool) -> HostFault | None:
    """Beside a name that works, a retired or strange one is taken to be there for another release or host."""
    if name in known.TOOLS or _MCP_TOOL_NAME.fullmatch(name):
        return None
    why = f"no tool is called `{clipped(name)}`"
    if name.startswith("mcp_"):
        server = name.removeprefix("mcp_").strip("_")
        return HostFault(why, f"A plain name must fit whole. For all of a server's tools, write `mcp__{server}__.*`.")
    if name in known.RETIRED_TOOLS:
        if lists_a_real_tool:
            return None
        return HostFault(why, f"`{known.RETIRED_TOOLS[name]}` replaces it.")
    meant = near_miss(name, known.TOOLS)
    if meant:
        return HostFault(why, f"Did you mean `{meant}`?")
    if lists_a_real_tool:
        return None
    may_be_new = bool(_LIKE_A_TOOL_NAME.fullmatch(name))
    return HostFault(why, "Join tools' names with `|`, or leave it empty for all.", is_doubtful=may_be_new)


def _pattern_fault(pattern: str) -> HostFault | None:
    if not _compile(pattern):
        return None
    grouped = f"(?:{pattern})"  # so that it is not taken for a plain matcher
    if any(fits(grouped, tool) for tool in known.TOOLS):
        return None

    found = _FIRST_WORD.match(pattern)
    first_word = found[1] if found else ""
    literal_text = _GROUP_OPENING_OR_CLASS.sub("", pattern)
    if first_word in known.TOOLS or _NEVER_IN_A_TOOL_NAME.search(literal_text):
        why = f"a matcher sees only the tool's name, which never fits `{clipped(pattern)}`"
        return HostFault(why, _MATCH_THE_NAME_ONLY)
    if first_word in known.RETIRED_TOOLS or pattern.startswith("("):
        return None
    meant = near_miss(first_word, known.TOOLS)
    if meant:
        return HostFault(f"no tool is called `{first_word}`", f"Did you mean `{meant}`?")
    return None


def _alternatives(pattern: str) -> Iterator[str]:
    """Split a regular expression at each `|` that is outside every group."""
    depth = 0
    start = 0
    for token in _ESCAPE_CLASS_OR_OPERATOR.finditer(pattern):
        if token[0] == "(":
            depth += 1
        elif token[0] == ")":
            depth -= 1
        elif token[0] == "|" and depth == 0:
            yield pattern[start : token.start()]
            start = token.end()
    yield pattern[start:]


def _compile(matcher: str) -> re.Pattern[str] | None:
    """Compile a JavaScript regular expression, or return None if it is invalid."""
    if _INLINE_FLAGS.match(matcher):  # Python has these, but JavaScript does not
        return None
    source = _JAVASCRIPT_NAMED_GROUP.sub("(", matcher)
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(source)
    except (re.error, RecursionError, OverflowError):
        return None
