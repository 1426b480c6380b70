"""Hook definitions, in a settings file, a plugin or a header. A hook that cannot start lets the tool run."""

import os
import re
from collections.abc import Callable, Iterator
from json import dumps
from typing import Any

from gatewright.hosts.claude import known
from gatewright.lint.rules.header import header_offset
from gatewright.lint.unit import Unit
from gatewright.report.examples import skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.shell import split_commands
from gatewright.text.similar import near_miss
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath

Locate = Callable[[KeyPath], int]


def _settings(command: str = "true", event: str = "PreToolUse", matcher: str = "Edit|Write") -> dict[str, str]:
    hooks = {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": command}]}]}
    return {".claude/settings.json": dumps({"hooks": hooks}) + "\n"}


_GUARD = {".claude/guard.sh": "exit 2\n"}
_QUOTED = 'sh "$CLAUDE_PROJECT_DIR/.claude/guard.sh"'

NEVER_RUNS = Rule(
    "hook-never-runs",
    "error",
    "A hook has an unknown event, a wrong shape, a matcher that fits no tool, or a script that is not there. Claude "
    "Code carries on without it, so a guard guards nothing.",
    bad=_settings(matcher="edit|write"),
    good=_settings(matcher="Edit|mcp__files__.*"),
)
FRAGILE = Rule(
    "hook-command-fragile",
    "warning",
    "A hook's command works on some machines only. An unquoted path breaks in a home with a space, a relative one "
    "after `cd`, and `python3` on ordinary Windows.",
    bad=_settings("sh $CLAUDE_PROJECT_DIR/.claude/guard.sh") | _GUARD,
    good=_settings(_QUOTED) | _GUARD,
)
CANNOT_BLOCK = Rule(
    "hook-cannot-block",
    "warning",
    "A PreToolUse command exits with 1, which lets the tool run. Only exit 2 or a `deny` decision stops it.",
    bad=_settings("echo No edits >&2; exit 1"),
    good=_settings("echo No edits >&2; exit 2"),
)
LOST_ON_RESUME = Rule(
    "hook-lost-on-resume",
    "warning",
    "A guard in the header of a skill or command is gone after `--resume`. Hooks in settings or a plugin stay.",
    bad=skill_with("hooks:\n  PreToolUse:\n    - hooks: [{type: command, command: exit 2}]"),
    good=skill_with("hooks:\n  PostToolUse:\n    - hooks: [{type: command, command: date}]"),
)

_NEEDS = {"command": "command", "prompt": "prompt", "agent": "prompt", "http": "url", "mcp_tool": "tool"}
_ROOT = re.compile(r"\$\{?(CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_ROOT|HOME)\b\}?")
_SCRIPT = re.compile(r"[\w.-][\w./-]*\.(?:sh|py|[mc]?js|ts|rb)|\./[\w./-]+")
_INTERPRETERS = re.compile(r"python[\d.]*|(?:ba|z)?sh|node|bun|ruby|uv|deno|tsx")


def check(unit: Unit) -> Iterator[Finding]:
    hooks = unit.claude.fields.get("hooks")
    if not isinstance(hooks, dict) or unit.claude.agent_fault:
        return
    positions = unit.claude.outcome.parsed.keys | {
        path: place for path, place in unit.claude.outcome.parsed.values.items() if isinstance(path and path[-1], int)
    }
    yield from check_hooks(unit, hooks, lambda path: header_offset(unit, *positions.get(("hooks", *path), (1, 1))))
    if unit.kind != "agent" and "PreToolUse" in hooks:
        message = "After `--resume`, Claude Code no longer runs these hooks, so they stop guarding."
        yield LOST_ON_RESUME.at(unit.source, unit.key_offset("hooks"), message, "Move them to settings or a plugin.")


def check_hooks(unit: Unit, hooks: dict[str, Any], locate: Locate) -> Iterator[Finding]:
    def never(path: KeyPath, why: str, help: str, doubtful: bool = False) -> Finding:
        return NEVER_RUNS.at(
            unit.source, locate(path), f"Claude Code never runs this hook: {why}.", help, doubtful=doubtful
        )

    shape = 'Write `[{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]`.'
    for event, groups in hooks.items():
        if event not in known.HOOK_EVENTS:
            meant = near_miss(event, known.HOOK_EVENTS)
            help = f"Did you mean `{meant}`?" if meant else "Use an event such as `PreToolUse` or `Stop`."
            yield never((event,), f"it has no event `{clipped(event)}`", help, doubtful=not meant)
        elif not isinstance(groups, list):
            yield never((event,), "an event takes a list", shape)
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
                yield never((event, number), "it is not inside a `hooks` list", shape)
                continue
            if "ToolUse" in event and (fault := _matcher_fault(group.get("matcher", ""))):
                yield never((event, number, "matcher"), *fault)
            for position, hook in enumerate(group["hooks"]):
                path = (event, number, "hooks", position)
                kind = hook.get("type") if isinstance(hook, dict) else None
                if not isinstance(kind, str) or kind not in _NEEDS:
                    is_new = isinstance(kind, str) and not near_miss(kind, _NEEDS)
                    yield never(path, "it has no known `type`", shape, doubtful=is_new)
                elif not isinstance(hook.get(_NEEDS[kind]), str):
                    yield never(path, f"it has no `{_NEEDS[kind]}`", shape)
                elif kind == "command" and "args" not in hook:
                    yield from _command(unit, event, hook["command"], locate((*path, "command")))


def _matcher_fault(matcher: Any) -> tuple[str, str] | None:
    if not isinstance(matcher, str):
        return "its matcher is not text", "Write tool names joined by `|`."
    if re.fullmatch(r"\w+\(.*[ :*].*\)", matcher) and matcher.partition("(")[0] in known.TOOLS:
        return "a matcher sees only the tool's name", "Match the name, and put the pattern in the hook's `if`."
    for name in matcher.split("|") if re.fullmatch(r"[\w|]+", matcher) else ():
        if name not in known.TOOLS and name not in known.RETIRED_TOOLS and (meant := near_miss(name, known.TOOLS)):
            return f"no tool is called `{name}`", f"Did you mean `{meant}`?"
    return None


def _command(unit: Unit, event: str, line: str, offset: int) -> Iterator[Finding]:
    def fragile(problem: str, help: str) -> Finding:
        return FRAGILE.at(unit.source, offset, f"{problem}, and Claude Code then carries on without this hook.", help)

    commands = split_commands(line)
    if unquoted := _ROOT.search(re.sub(r""""[^"]*"|'[^']*'""", "", line)):
        yield fragile(f"Unquoted, `{unquoted[0]}` breaks on a path with a space", "Put the path in double quotes.")
    if any(command.words[:1] == ["python3"] for command in commands) and "||" not in line:
        yield fragile("Ordinary Windows has no `python3`", "Use a launcher that also tries `python` and `py`.")
    roots = {
        "CLAUDE_PLUGIN_ROOT": unit.pack.root if unit.pack.plugin else None,
        "CLAUDE_PROJECT_DIR": unit.pack.project,
    }
    for command in commands:
        if command.program == "cd":
            break
        operands = [word for word in command.words[1:] if word != "run" and not word.startswith("-")]
        script = "".join(operands[:1] if _INTERPRETERS.fullmatch(command.program) else command.words[:1])
        rooted = _ROOT.match(script)
        if _SCRIPT.fullmatch(script):
            variable = "CLAUDE_PLUGIN_ROOT" if unit.pack.plugin else "CLAUDE_PROJECT_DIR"
            yield fragile(
                f"`{script}` is not found once the agent has used `cd`",
                f'Write `"${{{variable}}}/{script.removeprefix("./")}"`.',
            )
        elif rooted and (root := roots.get(rooted[1])) and root != os.path.expanduser("~"):
            relative = script[rooted.end() :]
            if re.fullmatch(r"/[\w./ -]+", relative) and not os.path.exists(root + relative) and "||" not in line:
                message = f"`{relative[1:]}` does not exist, so Claude Code carries on without this hook."
                yield NEVER_RUNS.at(unit.source, offset, message, "Add the script, or correct its path.")
    if event == "PreToolUse" and re.search(r"\bexit 1\b", line) and not re.search(r"\bexit 2\b|deny", line):
        yield CANNOT_BLOCK.at(unit.source, offset, "After `exit 1`, Claude Code runs the tool anyway.", "Use `exit 2`.")
