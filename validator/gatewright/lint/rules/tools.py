"""Tools and models named in a header."""

from collections.abc import Collection, Iterator

from gatewright.hosts.claude import known
from gatewright.hosts.claude.tools import granted_tools, is_known, tool_list, tool_name
from gatewright.hosts.reading import HostFault
from gatewright.lint.unit import Unit
from gatewright.report.examples import agent
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss, squashed
from gatewright.text.source import Edit
from gatewright.text.terminal import clipped

MISSPELT_TOOL = Rule(
    "misspelt-tool",
    "error",
    "A tool's name is a slip for a known one. Names are case-sensitive, and an unknown one is skipped in silence. "
    "A plugin's own server gives `mcp__plugin_PLUGIN_SERVER__TOOL`.",
    bad=agent("tools: Read, grep"),
    good=agent("tools: Read Grep, mcp__docs__search"),
)
UNKNOWN_TOOL = Rule(
    "unknown-tool",
    "warning",
    "Claude Code has no tool of this name, so it skips it. This is a warning because hosts add tools.",
    bad=agent("tools: Read, MultiEdit"),
    good=agent("tools: Read, Edit"),
)
PATTERN_IGNORED = Rule(
    "tool-pattern-ignored",
    "error",
    "A pattern in an agent's tool list does not narrow the tool. `Bash(git diff *)` grants all of Bash under "
    "`tools`, and withholds all of it under `disallowedTools`.",
    bad=agent("tools: Read, Bash(git diff *)"),
    good=agent("tools: Read, Bash"),
)
NO_TOOLS = Rule(
    "agent-without-tools",
    "warning",
    "An empty `tools` gives the agent none, while the model that starts it is told that it has all.",
    bad=agent("tools:"),
    good=agent("tools: []"),
)
UNKNOWN_MODEL = Rule(
    "unknown-model",
    "error",
    "Claude Code sends an unknown model name as written, and the request fails. A near miss of a known name is an "
    "error; anything else is a warning, because hosts add models.",
    bad=agent("model: sonet"),
    good=agent("model: claude-sonnet-4-5"),
)

_IF_SKIPPED = {
    "tools": "the agent does not get it",
    "allowed-tools": "nothing is approved by it",
    "disallowedTools": "nothing is withheld by it",
    "disallowed-tools": "nothing is withheld by it",
}
_HARMLESS_TO_APPROVE = ("LS", "NotebookRead", "SlashCommand", "TodoRead")
# Beside a retired tool's successor, these can do its work too.
_SUBSTITUTES = {"LS": "Bash", "TodoRead": "TodoWrite"}
_OTHER_NAMES_FOR_BASH = ("execute", "git", "shell", "terminal")
# Such as `Bash(git diff *)`. `Bash(*)` narrows nothing, and the list in `Agent(...)` is obeyed.
_TOOL_WITH_PATTERN = lazy_pattern(r"(?!Agent|Task)\w+\((?!\*\)).+\)")


def check(unit: Unit) -> Iterator[Finding]:
    fields = unit.claude.fields
    keys = ("allowed-tools", "disallowed-tools")
    if unit.kind == "agent":
        keys = ("tools", "disallowedTools")
    for key in keys:
        if key in fields:
            yield from _check_tool_list(unit, key)

    if unit.kind == "agent" and "tools" in fields and fields["tools"] in (None, "") and not granted_tools(fields):
        message = "Claude Code gives this agent no tools, and tells the model that starts it “All tools”."
        yield NO_TOOLS.at(unit.source, unit.key_offset("tools"), message, "List its tools, or remove the key for all.")

    model = fields.get("model")
    if isinstance(model, str):
        yield from _check_model(unit, model)


def _check_tool_list(unit: Unit, key: str) -> Iterator[Finding]:
    tools = tool_list(unit.claude.fields[key])
    if known.TOOLS.issuperset(tools):
        return
    yield from _check_names(unit, key, tools)
    for tool in tools:
        if "(" in tool and ")" not in tool:
            message = f"This bracket is never closed, so {_IF_SKIPPED[key]}."
            yield MISSPELT_TOOL.at(unit.source, unit.value_offset(key, tool), message, "Add `)`.")
    if unit.kind == "agent":
        yield from _check_patterns(unit, key, tools)


def _check_names(unit: Unit, key: str, tools: list[str]) -> Iterator[Finding]:
    effect = _IF_SKIPPED[key]
    if key == "tools" and granted_tools(unit.claude.fields) == []:
        effect = "the agent, left with no tools, will not start"

    # A remark in brackets, as in `Bash (for tests)`, names no tool.
    names = dict.fromkeys(tool_name(tool) for tool in tools if tool_name(tool))
    all_names = " ".join(names)
    unknown = []
    for name in names:
        fault = own_server_fault(unit, name, all_names)
        if fault:
            message = f"Here {fault.why}, so {effect}."
            yield MISSPELT_TOOL.at(unit.source, unit.value_offset(key, name), message, fault.remedy)
        if is_known(name) or _is_harmless(key, name, names):
            continue
        finding = _check_spelling(unit, key, name, effect)
        if finding:
            yield finding
        else:
            unknown.append(name)
    if unknown:
        minor = all(_is_made_up_for(key, name, names) for name in unknown)
        yield _unknown_tools(unit, key, unknown, effect, minor=minor)


def _is_made_up_for(key: str, name: str, names: Collection[str]) -> bool:
    """Whether little is lost with an unknown tool, as it only approves, is retired, or another can do its work."""
    if key == "allowed-tools":
        return True  # at worst, the person is asked
    if name == "MultiEdit":
        return key == "tools" and "Write" in names
    if key == "tools" and name.lower() in _OTHER_NAMES_FOR_BASH:
        return "Bash" in names
    return name in known.RETIRED_TOOLS


def _is_harmless(key: str, name: str, names: Collection[str]) -> bool:
    """A retired tool costs nothing if its approval changes nothing, and no name does beside one that does its work."""
    if near_miss(name, known.TOOLS) in names:
        return True  # another host's spelling
    if key == "allowed-tools" and name in _HARMLESS_TO_APPROVE:
        return True
    replacements = (known.RETIRED_TOOLS.get(name), _SUBSTITUTES.get(name))
    return any(replacement in names for replacement in replacements if replacement)


def _check_spelling(unit: Unit, key: str, name: str, effect: str) -> Finding | None:
    if name in known.RETIRED_TOOLS or "/" in name:
        return None
    meant = near_miss(name, known.TOOLS)
    if not meant:
        return None

    offset = unit.value_offset(key, name)
    edits = []
    if squashed(name) == squashed(meant) and unit.source.text.startswith(name, offset):
        edits.append(Edit(offset, offset + len(name), meant))
    message = f"Claude Code has no tool `{name}`, so {effect}."
    help = "Remove the quotes around it." if name.startswith(('"', "'")) else f"Did you mean `{meant}`?"
    return MISSPELT_TOOL.at(unit.source, offset, message, help, edits=edits)


def _unknown_tools(unit: Unit, key: str, names: list[str], effect: str, *, minor: bool) -> Finding:
    shown = " or ".join(f"`{name}`" for name in names)
    message = f"Claude Code has no tool {clipped(shown, 120)}, so {effect}."
    successors = [f"`{known.RETIRED_TOOLS[name]}` replaces `{name}`." for name in names if name in known.RETIRED_TOOLS]
    help = " ".join(successors) or "Remove it. An MCP tool is written `mcp__SERVER__TOOL`."
    return UNKNOWN_TOOL.at(unit.source, unit.value_offset(key, names[0]), message, help, minor=minor)


def _check_patterns(unit: Unit, key: str, tools: list[str]) -> Iterator[Finding]:
    first_patterns = {tool_name(tool): tool for tool in reversed(tools) if _TOOL_WITH_PATTERN.fullmatch(tool)}
    verb = "gets" if key == "tools" else "loses"
    for name, tool in first_patterns.items():
        if is_known(name) and name not in tools:
            message = f"Claude Code ignores the pattern, so the agent {verb} all of {name}."
            help = "Narrow the tool with a permission rule in the settings, or with a PreToolUse hook."
            yield PATTERN_IGNORED.at(unit.source, unit.value_offset(key, tool), message, help)


def own_server_fault(unit: Unit, tool: str, all_names: str) -> HostFault | None:
    """The fault in naming a tool of the plugin's own server without the prefix that it really gets.

    It is no fault if `all_names`, the list or matcher that holds the tool, also has the proper name.
    """
    plugin = unit.pack.plugin
    if not plugin or not tool.startswith("mcp__"):
        return None
    from gatewright.hosts.claude.mcp import tool_prefix  # keeps start-up fast: few files need it

    written_server, *rest = tool.removeprefix("mcp__").split("__", 1)
    for server in unit.index.servers:
        proper_prefix = tool_prefix(server, plugin)
        if f"mcp__{written_server}" == proper_prefix or proper_prefix in all_names:
            continue
        slips = (server, f"{plugin}_{server}", f"plugin_{server}", f"plugin_{plugin}_{server}")
        if any(squashed(written_server) == squashed(slip) for slip in slips):
            proper_name = "__".join([proper_prefix, *rest])
            return HostFault(f"the plugin's own server gives no tool called `{tool}`", f"Write `{proper_name}`.")
    return None


def _check_model(unit: Unit, model: str) -> Iterator[Finding]:
    name = model.strip().lower().removesuffix("[1m]")
    if not name or known.is_model(name):
        return
    message = f"Claude Code knows no model `{clipped(model)}`, and sends the name as written."
    help = "Use `sonnet`, `opus`, `haiku`, `inherit` or a full model id."
    meant = near_miss(name, known.MODELS)
    if meant:
        help = f"Did you mean `{meant}`?"
    yield UNKNOWN_MODEL.at(unit.source, unit.value_offset("model"), message, help, doubtful=not meant)
