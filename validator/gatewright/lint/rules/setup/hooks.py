"""Hooks in settings, a plugin or a header that never start. The tool then runs, so a guard guards nothing."""

import re
from collections.abc import Iterator
from dataclasses import replace

from gatewright.hosts.claude import known, matchers, permissions
from gatewright.hosts.claude.hooks import GUARD_EVENTS, Hook, read_hooks
from gatewright.hosts.reading import HostFault
from gatewright.lint.rules.setup import hook_commands, hook_keys
from gatewright.lint.rules.setup.examples import settings_with
from gatewright.lint.rules.setup.hook_commands import NEVER_RUNS
from gatewright.lint.rules.setup.tree import Tree, header_tree
from gatewright.lint.rules.tools import own_server_fault
from gatewright.lint.rules.values import INVALID_VALUE
from gatewright.lint.unit import Unit
from gatewright.report.examples import skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.shell import split_commands
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath

MATCHES_EVERYTHING = Rule(
    "hook-matches-everything",
    "warning",
    "A matcher that was meant to narrow a hook does not. Stop and UserPromptSubmit ignore theirs, and `||` in a "
    "regular expression fits every name.",
    bad=settings_with(matcher='tool == "Edit" || tool == "Write"'),
    good=settings_with(event="Stop", matcher="*"),
)
LOST_ON_RESUME = Rule(
    "hook-lost-on-resume",
    "warning",
    "A guard in the header of a skill or command is gone after `--resume`. Hooks in settings or a plugin stay. "
    "It is minor if the hook only prints a reminder.",
    bad=skill_with("hooks:\n  PreToolUse:\n    - hooks: [{type: command, command: exit 2}]"),
    good=skill_with("hooks:\n  PostToolUse:\n    - hooks: [{type: command, command: date}]"),
)

# That program generates agents with these, and reads them itself.
_EVENTS_OF_CLAUDE_FLOW = {"pre", "post", "pre_execution", "post_execution", "on_error"}
_NEVER_RUN = "Claude Code never runs this hook"


def check_header(unit: Unit) -> Iterator[Finding]:
    hooks = unit.claude.fields.get("hooks")
    if not isinstance(hooks, dict):
        return
    if unit.claude.agent_fault or (unit.kind == "agent" and unit.pack.plugin):
        return  # other rules say that the agent is dropped, or that its hooks are ignored
    if hooks and unit.kind != "agent" and unit.claude.fields.get("context") == "fork":
        message = f"With `context: fork`, Claude Code runs none of this {unit.kind}'s hooks."
        help = "Move them to settings or a plugin, or remove `context`."
        yield NEVER_RUNS.at(unit.source, unit.key_offset("hooks"), message, help)
        return
    findings = list(check_table(header_tree(unit).below("hooks")))
    if hooks.keys() <= _EVENTS_OF_CLAUDE_FLOW:
        findings = [replace(finding, severity="warning", minor=True) for finding in findings]
    yield from findings
    is_broken_anyway = any(finding.message.startswith(_NEVER_RUN) for finding in findings)
    if unit.kind != "agent" and "PreToolUse" in hooks and not is_broken_anyway:
        message = "After `--resume`, Claude Code no longer runs these hooks, so they stop guarding."
        help = "Move them to settings or a plugin."
        minor = all(map(_only_prints, read_hooks({"PreToolUse": hooks["PreToolUse"]})))
        yield LOST_ON_RESUME.at(unit.source, unit.key_offset("hooks"), message, help, minor=minor)


def _only_prints(hook: Hook | HostFault) -> bool:
    """Whether a hook is an `echo` of plain words, which guards nothing and changes nothing."""
    if not isinstance(hook, Hook) or hook.fields.get("type") != "command":
        return False
    line = hook.fields["command"]
    return "{" not in line and all(command.program == "echo" and not command.writes for command in split_commands(line))


def check_table(tree: Tree, at_stake: str | None = None) -> Iterator[Finding]:
    """Check a mapping from events to hooks. `at_stake` is what a malformed guard takes down with it."""
    for hook in read_hooks(tree.value):
        if isinstance(hook, HostFault):
            yield _malformed_hook(tree, hook, at_stake)
            continue
        yield from _check_matcher_faults(tree, hook)
        yield from _check_matcher_narrows(tree, hook)
        fault = _condition_fault(hook)
        if fault:
            yield tree.failing(NEVER_RUNS, _NEVER_RUN, fault, (*hook.path, "if"))
        yield from _check_timeout(tree, hook)
        yield from hook_keys.check(tree, hook)
        if hook.fields["type"] == "command":
            yield from hook_commands.check(tree, hook)


def _malformed_hook(tree: Tree, fault: HostFault, at_stake: str | None) -> Finding:
    if at_stake and fault.path[0] in GUARD_EVENTS:
        consequence = f"Claude Code ignores {at_stake} because of this hook"
        return tree.failing(NEVER_RUNS, consequence, fault._replace(is_doubtful=False))
    return tree.failing(NEVER_RUNS, _NEVER_RUN, fault)


def _check_timeout(tree: Tree, hook: Hook) -> Iterator[Finding]:
    seconds = hook.fields.get("timeout", 0)
    looks_like_milliseconds = seconds >= 3000 and seconds % 1000 == 0
    is_waited_for = not hook.fields.get("async") and not (hook.event == "SessionEnd" and tree.unit.pack.plugin)
    if looks_like_milliseconds and is_waited_for:
        message = f"`timeout` counts seconds, so a hook that hangs holds the agent for {seconds // 60:,.0f} minutes."
        help = f"Write `{seconds // 1000:.0f}`."
        yield tree.at(INVALID_VALUE, (*hook.path, "timeout"), message, help, doubtful=True)


def _matcher_path(hook: Hook) -> KeyPath:
    """The matcher belongs to the hook's group, which the event and a number lead to."""
    return (*hook.path[:2], "matcher")


def _check_matcher_faults(tree: Tree, hook: Hook) -> Iterator[Finding]:
    faults = list(matchers.faults(hook.event, hook.matcher))
    for name in re.findall(r"mcp__[\w-]+", hook.matcher):
        fault = own_server_fault(tree.unit, name, hook.matcher)
        if fault:
            faults.append(fault)
    if not faults or _has_twin_for_successor(tree, hook):
        return

    consequence = _NEVER_RUN
    if _fits_some_tool(hook.matcher):
        consequence = "This hook misses calls"
    yield tree.failing(NEVER_RUNS, consequence, faults[0], _matcher_path(hook))


def _has_twin_for_successor(tree: Tree, hook: Hook) -> bool:
    """Whether a hook for a retired tool is only for old releases, as another covers the tool that replaced it."""
    successor = known.RETIRED_TOOLS.get(hook.matcher)
    if not successor:
        return False
    others = [other for other in read_hooks(tree.value) if isinstance(other, Hook) and other.event == hook.event]
    return any(matchers.fits(other.matcher, successor) for other in others)


def _fits_some_tool(matcher: str) -> bool:
    """Whether the matcher fits a built-in tool, or a tool of an MCP server that it names."""
    tools = list(known.TOOLS)
    for server in re.findall(r"mcp__[\w-]*", matcher):
        tools.append(f"{server.rstrip('_')}__tool")
    tools += re.findall(r"mcp__\w+__\w+", matcher)
    return any(matchers.fits(matcher, tool) for tool in tools)


def _check_matcher_narrows(tree: Tree, hook: Hook) -> Iterator[Finding]:
    if hook.event in matchers.WITHOUT_MATCHER and not matchers.fits_everything(hook.matcher):
        message = f"Claude Code ignores the matcher of a {hook.event} hook, and runs it every time."
        yield tree.at(MATCHES_EVERYTHING, _matcher_path(hook), message, "Remove it, and let the command decide.")
    elif "||" in hook.matcher and matchers.fits_everything(hook.matcher):
        message = "A matcher is a regular expression, in which `||` fits every name, so this hook runs every time."
        yield tree.at(MATCHES_EVERYTHING, _matcher_path(hook), message, "Join tools' names with one `|`.")


def _condition_fault(hook: Hook) -> HostFault | None:
    """Why the hook's `if`, which is written as a permission rule, is never met."""
    rule = hook.fields.get("if")
    if not rule:
        return None
    if hook.event not in matchers.TOOL_EVENTS:
        return HostFault(f"`if` is tried on a tool call, and {hook.event} has none", "Remove `if`.")

    fault = permissions.why_skipped(rule, "if") or permissions.why_unmatched(rule, "if")
    if fault:
        remedy = fault.remedy.replace("to a string", "to a hook").replace("a rule for", "a hook for")
        return fault._replace(why=f"its `if` fits no call, as {fault.why}", remedy=remedy)

    tool, _ = permissions.split_rule(rule)
    if tool in known.TOOLS and not matchers.fits(hook.matcher, known.TOOL_ALIASES.get(tool, tool)):
        return HostFault(f"its `if` is about {tool}, which `{clipped(hook.matcher)}` does not fit", "Make them agree.")
    return None
