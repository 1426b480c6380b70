"""How a hook talks with Claude Code: reading the event, and refusing a tool call.

These checks search text and do not use `split_commands`. A hook's scripts may be in any language, and its command
line often keeps its code in the quotes of `bash -c` or `python -c`.
"""

import re
from collections.abc import Iterator

from gatewright.hosts.claude.hooks import Hook
from gatewright.hosts.claude.matchers import TOOL_EVENTS
from gatewright.lint.rules.setup.examples import settings_with
from gatewright.lint.rules.setup.tree import Tree
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell.lexer import all_tokens, shared_tokens

CANNOT_BLOCK = Rule(
    "hook-cannot-block",
    "warning",
    "A PreToolUse hook refuses in a way that lets the tool run: with exit 1, in the background, or with JSON that "
    "Claude Code does not read. Exit 2 stops it, as does a `deny` inside `hookSpecificOutput`.",
    bad=settings_with("echo No edits >&2; exit 1"),
    good=settings_with("echo No edits >&2; exit 2"),
)
VARIABLE_UNSET = Rule(
    "hook-variable-unset",
    "error",
    "A hook reads a variable that Claude Code does not set, and gets nothing. The event comes as JSON on standard "
    "input.",
    bad=settings_with('prettier --write "$CLAUDE_FILE_PATH"', "PostToolUse"),
    good=settings_with('FILE_PATH=$(jq -r .tool_input.file_path); prettier --write "$FILE_PATH"', "PostToolUse"),
)

# The variables that people expect a hook to get, such as `$TOOL_INPUT` or `${CLAUDE_FILE_PATH:-}`.
_EXPECTED_VARIABLE = lazy_pattern(
    r"\$\{?(?P<name>"
    r"(?:CLAUDE_)?(?:TOOL_(?:INPUT|OUTPUT|NAME|RESULT|RESPONSE|ARGS|PARAMS|FILE|USE)\w*|FILE_?PATHS?|USER_PROMPT)"
    r"|CLAUDE_(?:FILES?|PROMPT|COMMAND|BASH_COMMAND|NOTIFICATION|SESSION_ID|HOOK_(?:INPUT|EVENT)\w*|SKILL_DIR"
    r"|PLUGIN_(?:ROOT|DATA|DIR|PATH)|ENV_FILE|PROJECT_(?:ROOT|PATH)|CWD|WORK(?:ING_DIR|SPACE)\w*|TRANSCRIPT\w*"
    r"|(?:CHANGED|EDITED|MODIFIED|CURRENT|TARGET|WRITTEN|LAST|USER|EVENT|NOTIFICATION|SUBAGENT)_[A-Z_]+"
    r"|FILE_?NAME|MESSAGE|RESPONSE|INPUT|OUTPUT|TOOL)"
    r"|ARGUMENTS|(?:CHANGED|EDITED|MODIFIED)_FILES?"
    r")\b(?P<default>:?[-+=])?"
)
_NAMES_EVENT_DATA = lazy_pattern("TOOL|(?<!ENV_)FILE|PROMPT|COMMAND")
_PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")
_EVENTS_WITH_ENV_FILE = ("SessionStart", "Setup", "CwdChanged", "FileChanged")
# The environment's names are in capitals, so one of these must be set by the command itself.
_PLACEHOLDER_NAME = lazy_pattern(r"(?i:file|path|tool|command|prompt|message|session|event|input|output)[a-z_A-Z]*")
_COMMENT_LINE = lazy_pattern(r"(?m)^\s*#.*")
_READS_STDIN = lazy_pattern(r"\$\(cat\b|\bjq\b|\bread\b|stdin|\$\(<")
_JQ_ON_A_VARIABLE = lazy_pattern(r'echo "\$\{?\w+\}?" *\| *jq\b')
_READS_THE_EVENT = lazy_pattern(r"""\$\(cat *(?:\)|-|2>)|stdin|[."']tool_(?:input|name|response)\b""")
_FILE_TEST_WITH_FALLBACK = lazy_pattern(r"-[efxd] .*\|\|")
# `jq -r .command`, which looks at the top of the event for a field of its `tool_input`.
_JQ_AT_TOP_LEVEL = lazy_pattern(r"""\bjq (?:-\w+ )*['"]?\.(?P<field>command|file_path)\b""")
# A word in a variable's name, and the field of the event that was probably wanted. The first that fits wins.
_EVENT_FIELDS = {
    "TRANSCRIPT": "transcript_path",
    "FILE": "tool_input.file_path",
    "COMMAND": "tool_input.command",
    "SESSION": "session_id",
    "PROMPT": "prompt",
    "NAME": "tool_name",
    "INPUT": "tool_input",
    "TOOL": "tool_response",
}

_EXIT_1 = lazy_pattern(r"\bexit 1\b")
_EXIT_2 = lazy_pattern(r"exit[ (]+2\b")
_DENY = lazy_pattern(r"\bdeny\b")
_MAY_REFUSE_PROPERLY = lazy_pattern(r"return 2\b|=\s*2\b|\bdeny\b|\bblock['\"\\]")
# Claude Code reads none of these unless it comes with `hookEventName`.
_JSON_REFUSAL = lazy_pattern(
    r"permissionDecision\W+deny"
    r"""|decision[\\"']+: *[\\"']+deny"""  # "decision": "deny"
    r"""|[\\"']block[\\"']+: *[Tt]rue"""  # "block": true
)
_SAYS_BLOCKED_AND_EXITS_1 = lazy_pattern(r"(?i)\bblock(?:ed|ing)\b.*\n?.*\bexit[ (]+1\b")
_REPORTS_MISSING_PROGRAM = lazy_pattern(r"(?i)not (?:found|installed)|missing")


def check(tree: Tree, hook: Hook, scripts: dict[str, str]) -> Iterator[Finding]:
    """Check a hook's command line, and the text of the scripts that it runs, which are given by name."""
    script_text = "\n".join(scripts.values())
    finding = _check_variables(tree, hook, scripts)
    if not finding and hook.event in TOOL_EVENTS:
        finding = _check_jq_field(tree, hook, script_text)
    if finding:
        yield finding
    if hook.event == "PreToolUse":
        yield from _check_refusal(tree, hook, script_text)


def _check_variables(tree: Tree, hook: Hook, scripts: dict[str, str]) -> Finding | None:
    line = hook.fields["command"]
    variable = _first_unset_variable(tree.unit, hook, line, in_script=False) or _first_placeholder(line)
    if variable and not _is_read_from_the_event(variable, scripts):
        return _unset_variable(tree, hook, variable, "this hook")
    for name, text in scripts.items():
        # A script that reads the event has variables of its own, or tries these only as a fallback.
        if not name.endswith(".sh") or _READS_STDIN.search(_JQ_ON_A_VARIABLE.sub("", text)):
            continue
        variable = _first_unset_variable(tree.unit, hook, text, in_script=True)
        if variable:
            return _unset_variable(tree, hook, variable, f"`{name}`")
    return None


def _is_read_from_the_event(variable: str, scripts: dict[str, str]) -> bool:
    """Whether a script takes from standard input what the empty variable was to give it, so that the hook works."""
    if not _NAMES_EVENT_DATA.search(variable.upper()):
        return False
    return any(_READS_THE_EVENT.search(_COMMENT_LINE.sub("", text)) for text in scripts.values())


def _first_unset_variable(unit: Unit, hook: Hook, text: str, *, in_script: bool) -> str | None:
    for match in _EXPECTED_VARIABLE.finditer(_COMMENT_LINE.sub("", text)):
        name = match["name"]
        if name in _PLUGIN_VARIABLES and (unit.kind != "settings file" or in_script):
            continue
        if name == "CLAUDE_ENV_FILE" and (hook.event in _EVENTS_WITH_ENV_FILE or in_script):
            continue
        if in_script and not name.startswith(("CLAUDE", "TOOL")):
            continue  # a name such as FILE_PATH may be the script's own
        if not _is_assigned(name, unit.source.text + text) and not _has_fallback(match, text):
            return name
    return None


def _first_placeholder(line: str) -> str | None:
    """A name such as `${file}` or `${tool_input.command}`, which other programs fill in and Claude Code does not."""
    if "eval " in line:
        return None
    for token in all_tokens(shared_tokens(line)):
        for parameter in token.parameters:
            name = parameter.name
            if _PLACEHOLDER_NAME.fullmatch(name) and not name.isupper() and not _is_assigned(name, line):
                return name
    return None


def _is_assigned(name: str, text: str) -> bool:
    """Whether the variable is set by `NAME=`, by a key of `env`, or by `read` or `for`."""
    return bool(re.search(rf'\b{name}(?:=|"\s*:)|\b(?:read|for)\b[^;\n]*\s{name}\b', text))


def _has_fallback(variable: re.Match[str], text: str) -> bool:
    if _NAMES_EVENT_DATA.search(variable["name"]):
        # A default cannot stand in for the event's data, so the hook must also read that.
        return bool(variable["default"] and _READS_STDIN.search(text))
    return bool(variable["default"] or _FILE_TEST_WITH_FALLBACK.search(text))


def _unset_variable(tree: Tree, hook: Hook, variable: str, reader: str) -> Finding:
    message = f"Claude Code does not set `${variable}`, so {reader} gets nothing."
    if variable == "CLAUDE_ENV_FILE":
        message = f"Claude Code does not set `${variable}` for {hook.event}, so {reader} gets nothing."
        help = "Write to it from a SessionStart hook."
    elif variable.endswith(("_ROOT", "_DIR", "PLUGIN_DATA", "PLUGIN_PATH", "PROJECT_PATH", "CWD", "WORKSPACE")):
        help = "Write `$CLAUDE_PROJECT_DIR`, or in a plugin or a skill `$CLAUDE_PLUGIN_ROOT`."
    else:
        help = f"Read the event from standard input, as with `jq -r .{_event_field(variable)}`."
    return tree.at(VARIABLE_UNSET, (*hook.path, "command"), message, help)


def _event_field(variable: str) -> str:
    for word, field in _EVENT_FIELDS.items():
        if word in variable.upper():
            return field
    return ""


def _check_jq_field(tree: Tree, hook: Hook, script_text: str) -> Finding | None:
    text = f"{hook.fields['command']}\n{script_text}"
    match = _JQ_AT_TOP_LEVEL.search(text)
    if not match or "tool_input" in text:
        return None
    field = match["field"]
    message = f"The event has no `.{field}`, so this hook gets null."
    return tree.at(VARIABLE_UNSET, (*hook.path, "command"), message, f"Write `.tool_input.{field}`.")


def _check_refusal(tree: Tree, hook: Hook, script_text: str) -> Iterator[Finding]:
    line = hook.fields["command"]
    text = f"{line}\n{script_text}"
    if hook.fields.get("async") and (_EXIT_2.search(text) or _DENY.search(text)):
        message = "Claude Code does not wait for an `async` hook, so it runs the tool anyway."
        help = "Remove `async`."
    elif _EXIT_2.search(text) or hook.fields.get("onFailure") == "block":
        return
    elif _JSON_REFUSAL.search(text) and "hookEventName" not in text:
        message = "Claude Code does not read this refusal, and runs the tool anyway."
        help = (
            "Use `exit 2`, or print "
            '`{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}`.'
        )
    elif _refuses_with_exit_1(line, script_text) and not _MAY_REFUSE_PROPERLY.search(text):
        message = "After `exit 1`, Claude Code runs the tool anyway."
        help = "Use `exit 2`."
    else:
        return
    yield tree.at(CANNOT_BLOCK, (*hook.path, "command"), message, help)


def _refuses_with_exit_1(line: str, script_text: str) -> bool:
    """Whether an `exit 1` is meant to stop the tool, and not to report that the hook itself failed."""
    if _REPORTS_MISSING_PROGRAM.search(line):
        return False
    return bool(_EXIT_1.search(line) or _SAYS_BLOCKED_AND_EXITS_1.search(script_text))
