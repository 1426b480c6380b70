"""A settings file. One value of the wrong type voids all of it, and nothing says so."""

import os
from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude import known
from gatewright.hosts.claude.hooks import stray_guard
from gatewright.lint.rules.keys import MISSPELT_KEY, UNKNOWN_KEY
from gatewright.lint.rules.setup import hooks, permissions, styles
from gatewright.lint.rules.setup.examples import example
from gatewright.lint.rules.setup.hook_commands import NEVER_RUNS, check_status_line
from gatewright.lint.rules.setup.tree import Tree, duplicate_keys
from gatewright.lint.rules.tools import UNKNOWN_MODEL
from gatewright.lint.rules.values import INVALID_VALUE
from gatewright.lint.rules.variables import NOT_EXPANDED
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss, squashed
from gatewright.text.terminal import clipped
from gatewright.text.validation import violations_of_schema
from gatewright.text.yaml_values import KeyPath

_PATH = ".claude/settings.json"

VOIDED = Rule(
    "settings-voided",
    "error",
    "A value has the wrong type, or a guard stands outside `hooks`. Claude Code then ignores the whole file, with its "
    "hooks and deny rules.",
    bad=example(_PATH, {"includeCoAuthoredBy": "false"}),
    good=example(_PATH, {"includeCoAuthoredBy": False, "env": {"RETRIES": 3}}),
)
WRONG_FILE = Rule(
    "key-in-wrong-place",
    "error",
    "A setting is read only from another file, or under another key. It is a warning where the file may be meant for "
    "a user's or an administrator's folder.",
    bad=example(_PATH, {"mcpServers": {"notes": {"command": "notes-server"}}}),
    good=example(_PATH, {"enabledMcpjsonServers": ["notes"]}),
)

_VOIDS = "Claude Code ignores this whole file, with its hooks and deny rules"
_PROPER_PLACES = {
    "mcpServers": "`.mcp.json` at the project's root, or `~/.claude.json`",
    **dict.fromkeys(("allowedTools", "allowed-tools", "allowed_tools", "autoApprove"), "`permissions.allow`"),
    **dict.fromkeys(("disallowedTools", "disallowed-tools", "deniedTools"), "`permissions.deny`"),
    "ignorePatterns": "`permissions.deny`, as `Read(PATTERN)`",
    "permissionMode": "`permissions.defaultMode`",
    "customInstructions": "`CLAUDE.md`",
}
# Keys that nobody expects the host to act on, such as `$schema`, `//` and `_comment`.
_REMARK_KEY = lazy_pattern(r"(?i)[^a-z].*|x-.*|.*comment.*|description|name|version|notes?")
# Claude Code writes these itself, to remember an answer, though its schema does not list them.
_KEY_OF_THE_CLIENT = lazy_pattern(r"feedbackSurveyState|skip[A-Z]\w+(?:Warning|Prompt|Dialog)")
# `${NAME}`, `$NAME` as a whole value or a part of a path, or a leading `~/`. A password may hold a `$` too.
_VARIABLE_IN_VALUE = lazy_pattern(r"\$\{[A-Za-z_]\w*(?::?-[^}]*)?\}|(?<![^:= ])\$[A-Z][A-Z_\d]+(?![^/:])|^~(?=/)")
_MOVE_TO_USER_SETTINGS = "Move it to `~/.claude/settings.json`."


def check(tree: Tree) -> Iterator[Finding]:
    settings = tree.value
    shape = known.data("claude-settings")
    yield from duplicate_keys(tree)
    yield from _check_types(tree, shape)

    stray = stray_guard(settings)
    if stray:
        message = f"{_VOIDS}: a hook that may be a guard is not where hooks are read."
        yield tree.at(VOIDED, stray, message, 'Write `"hooks": {"PreToolUse": [...]}`, at the top of the file.')
    yield from _check_keys(tree, shape["properties"], is_nested=False, reported=stray)
    if tree.unit.pack.host:
        yield from _check_scope(tree)

    if isinstance(settings.get("hooks"), dict):
        yield from hooks.check_table(tree.below("hooks"), "this whole file")
    elif settings.get("hooks") and not stray:
        message = "`hooks` is not an object, so none of them runs."
        yield tree.at(NEVER_RUNS, ("hooks",), message, "Map each event to a list.")

    if isinstance(settings.get("permissions"), dict):
        permissions_tree = tree.below("permissions")
        yield from _check_keys(permissions_tree, shape["properties"]["permissions"]["properties"], is_nested=True)
        yield from permissions.check(permissions_tree)

    yield from styles.check_choice(tree)
    yield from check_status_line(tree)
    yield from _check_model(tree)
    yield from _check_environment(tree)


def _check_environment(tree: Tree) -> Iterator[Finding]:
    variables = tree.value.get("env")
    if not isinstance(variables, dict):
        return
    for name, value in variables.items():
        variable = _VARIABLE_IN_VALUE.search(str(value))
        if not variable:
            continue
        message = f"Claude Code expands nothing under `env`, so `{clipped(name)}` holds `{variable[0]}` as written."
        help = "Write the value in full, or have a SessionStart hook add an `export` line to `$CLAUDE_ENV_FILE`."
        # The program that reads any other variable may expand it.
        yield tree.at(NOT_EXPANDED, ("env", name), message, help, doubtful=name != "PATH")


def _check_types(tree: Tree, shape: dict[str, Any]) -> Iterator[Finding]:
    for violation in violations_of_schema(tree.value, shape):
        if violation.suggestion in ("true", "false"):
            help = f"Write `{violation.suggestion}`, without quotes."
        elif violation.suggestion:
            help = f"Write `{violation.suggestion}`."
        else:
            help = "Correct it, or remove it."
        yield tree.at(VOIDED, violation.path, f"{_VOIDS}: {violation.problem}.", help)


def _check_keys(
    tree: Tree, properties: dict[str, Any], *, is_nested: bool, reported: KeyPath | None = None
) -> Iterator[Finding]:
    """Check an object's keys against those of its schema. The key at `reported` has a finding already."""
    for key, value in tree.value.items():
        if key in properties:
            choices = properties[key].get("x-choices")
            if choices and value not in choices:
                message = f"Claude Code ignores `{clipped(key)}` in settings unless it is one of {', '.join(choices)}."
                yield tree.at(INVALID_VALUE, (key,), message, "Correct it, or remove it.", doubtful=True)
        elif (key,) != reported and not _is_harmless(tree, key, value):
            yield _ignored_key(tree, key, properties, is_nested=is_nested)


def _is_harmless(tree: Tree, key: str, value: Any) -> bool:
    if _REMARK_KEY.fullmatch(key) or key in tree.unit.config.allowed_keys:
        return True
    if _KEY_OF_THE_CLIENT.fullmatch(key) and not near_miss(key, known.data("claude-settings")["properties"]):
        return True
    return value in ([], {})


def _ignored_key(tree: Tree, key: str, properties: dict[str, Any], *, is_nested: bool) -> Finding:
    ignores = f"Claude Code ignores `{clipped(key)}`"
    place = _proper_place(key, is_nested=is_nested)
    if place:
        minor = key == "mcpServers" and _are_started_anyway(tree, tree.value[key])
        return tree.at(WRONG_FILE, (key,), f"{ignores} here.", f"Move it to {place}.", minor=minor)

    meant = near_miss(key, properties)
    is_list_of_them = key == f"{meant}s" and isinstance(tree.value[key], list | dict)
    if meant and not is_list_of_them:
        is_certain = squashed(key) == squashed(meant) or meant in ("hooks", "permissions", "allow", "deny")
        return tree.at(MISSPELT_KEY, (key,), f"{ignores}.", f"Did you mean `{meant}`?", doubtful=not is_certain)
    # A project keeps notes, or the settings of its own scripts, in an object of its own.
    is_own_section = isinstance(tree.value[key], dict) and not is_nested
    return tree.at(UNKNOWN_KEY, (key,), f"{ignores}: there is no such setting.", "Remove it.", minor=is_own_section)


def _are_started_anyway(tree: Tree, servers: Any) -> bool:
    """Whether the project's `.mcp.json` has each of these servers too."""
    project = tree.unit.pack.project
    if not project or not isinstance(servers, dict):
        return False
    started = tree.unit.files.json_object(os.path.join(project, ".mcp.json")).get("mcpServers")
    return isinstance(started, dict) and servers.keys() <= started.keys()


def _proper_place(key: str, *, is_nested: bool) -> str | None:
    """Where Claude Code would read a key that it ignores here."""
    top_level = known.data("claude-settings")["properties"]
    if key in known.HOOK_EVENTS:
        return f"`hooks.{key}`"
    if key in top_level["permissions"]["properties"]:
        return f"`permissions.{key}`"
    if is_nested and key in top_level:
        return "the top of the file"
    return _PROPER_PLACES.get(key)


def _check_scope(tree: Tree) -> Iterator[Finding]:
    """Report settings that only an administrator, or only the user, may choose."""
    is_in_project = bool(tree.unit.pack.project_unless_home) and not tree.unit.is_personal
    for key in tree.value:
        if key in known.SETTINGS_FOR_ADMINISTRATORS:
            message = f"Claude Code reads `{key}` only from managed settings."
            yield tree.at(WRONG_FILE, (key,), message, "Have an administrator set it.", doubtful=True)
        elif key in known.SETTINGS_FOR_THE_USER and is_in_project:
            message = f"Claude Code ignores `{key}` in a project's settings."
            yield tree.at(WRONG_FILE, (key,), message, _MOVE_TO_USER_SETTINGS, doubtful=True)

    if not is_in_project or not isinstance(tree.value.get("permissions"), dict):
        return
    mode = tree.value["permissions"].get("defaultMode")
    if mode in ("auto", "bypassPermissions"):
        message = f"Claude Code does not let a project's settings choose the mode `{mode}`."
        yield tree.at(WRONG_FILE, ("permissions", "defaultMode"), message, _MOVE_TO_USER_SETTINGS, doubtful=True)


def _check_model(tree: Tree) -> Iterator[Finding]:
    model = str(tree.value.get("model", "")).lower().removesuffix("[1m]")
    if known.is_model(model):
        return
    meant = near_miss(model, known.MODELS)
    if meant:
        message = f"Claude Code knows no model `{model}`, and sends the name as written."
        yield tree.at(UNKNOWN_MODEL, ("model",), message, f"Did you mean `{meant}`?")
