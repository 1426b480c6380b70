"""MCP servers that never start."""

import os
from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude.mcp import why_skipped
from gatewright.hosts.reading import HostFault
from gatewright.lint.private_paths import why_private
from gatewright.lint.rules.keys import KEY_WITHOUT_EFFECT
from gatewright.lint.rules.setup.examples import example
from gatewright.lint.rules.setup.tree import Tree, duplicate_keys
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath

NEVER_STARTS = Rule(
    "server-never-starts",
    "error",
    "An MCP server is skipped or cannot start. It has a wrong shape or no `type`, its arguments are inside `command`, "
    "or its path needs a variable that is not set.",
    bad=example(".mcp.json", {"mcpServers": {"docs": {"url": "https://example.com/mcp"}}}),
    good=example(".mcp.json", {"mcpServers": {"docs": {"type": "http", "url": "https://example.com/mcp"}}}),
)

# VS Code's variables, and those that Claude Code sets only for a plugin's servers.
_UNSET_VARIABLE = lazy_pattern(
    r"\$\{(?P<name>workspaceFolder|workspaceRoot|(?:env|input):\w[\w-]*|CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_ROOT)\}"
)
# `$API_KEY` or `${env:API_KEY}`, where Claude Code expands only `${API_KEY}`.
_UNEXPANDED_VARIABLE = lazy_pattern(
    r"(?:Bearer )?(?P<written>\$(?P<bare_name>[A-Z][A-Z\d]*_[A-Z_\d]+)|\$\{env:(?P<env_name>\w+)\})"
)
_PROGRAM_WITH_ARGUMENTS = lazy_pattern(r"[\w.-]+ ")
_PROJECT_SCRIPT = lazy_pattern(r"\./[\w./-]*\.(?:[cm]?[jt]s|py|sh)")
_PLUGIN_SCRIPT = lazy_pattern(r"(?:\$\{CLAUDE_PLUGIN_ROOT\}/)?[\w.][\w./-]*\.(?:[cm]?[jt]s|py|sh)")
_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}/"
_OPTIONS_FOR_A_FOLDER = ("--cwd", "--directory", "--dir", "--prefix", "--chdir", "-C")
_PARTS_OF_A_PLUGIN = {"skills", "commands", "agents", "hooks", "plugin.json", ".codex-plugin", ".cursor-plugin"}


def check_file(tree: Tree) -> Iterator[Finding]:
    yield from duplicate_keys(tree)
    keys = list(tree.value)
    if isinstance(tree.value.get("mcpServers"), dict):
        yield from check_table(tree.below("mcpServers"))
    elif _may_be_in_plugin(tree.unit) and "servers" not in keys and "mcpServers" not in keys:
        # A plugin may list its servers at the top of the file.
        yield from check_table(tree)
    elif keys:
        message = "Claude Code starts no server from this file: it reads them from an object called `mcpServers`."
        yield tree.at(NEVER_STARTS, (keys[0],), message, 'Write `{"mcpServers": {"NAME": {...}}}`.')


def check_table(tree: Tree) -> Iterator[Finding]:
    """Check a mapping from names to servers."""
    for name, server in tree.value.items():
        is_remark = not name or name.startswith(("_", "$", "/"))
        if is_remark and not isinstance(server, dict):
            continue
        fault = why_skipped(server) or _variable_fault(server) or _command_fault(tree.unit, server)
        if fault and fault.is_doubtful:
            yield tree.failing(NEVER_STARTS, f"`{clipped(name)}` may fail", fault, (name,))
        elif fault:
            yield tree.failing(NEVER_STARTS, f"Claude Code does not start `{clipped(name)}`", fault, (name,))
        elif server.get("disabled") is True or server.get("enabled") is False:
            key = "disabled" if "disabled" in server else "enabled"
            message = f"Claude Code ignores `{key}`, and starts this server."
            help = "List it under `disabledMcpjsonServers` in the settings."
            yield tree.at(KEY_WITHOUT_EFFECT, (name, key), message, help, doubtful=True)


def _may_be_in_plugin(unit: Unit) -> bool:
    """A plugin needs no manifest, so its other parts may be all that shows it."""
    if unit.pack.plugin:
        return True
    beside = unit.files.listing(unit.folder)
    if ".git" in beside or ".claude" in beside:
        return False
    return any(name in beside for name in _PARTS_OF_A_PLUGIN)


def _variable_fault(server: dict[str, Any]) -> HostFault | None:
    for key in ("env", "headers"):
        if not isinstance(server.get(key), dict):
            continue
        for name, value in server[key].items():
            match = _UNEXPANDED_VARIABLE.fullmatch(str(value))
            if match:
                variable = match["bare_name"] or match["env_name"]
                why = f"it is given `{match['written']}` as written"
                return HostFault(why, f"Write `${{{variable}}}`.", is_doubtful=True, path=(key, name))
    return None


def _command_fault(unit: Unit, server: dict[str, Any]) -> HostFault | None:
    if server.get("type", "stdio") != "stdio":
        return None
    command = server["command"]
    if _PROGRAM_WITH_ARGUMENTS.match(command):
        return HostFault("no shell splits its `command`", "Move all but the first word into `args`.", path=("command",))

    words: dict[KeyPath, str] = {("command",): command}
    for number, argument in enumerate(server.get("args", ())):
        words["args", number] = argument
    may_start_elsewhere = _may_change_folder(server)
    for path, word in words.items():
        fault = _word_fault(unit, word, may_start_elsewhere=may_start_elsewhere)
        if fault and "cwd" in server:
            return fault._replace(path=path, remedy=f"{fault.remedy} Claude Code ignores `cwd`.")
        if fault:
            return fault._replace(path=path)
    return None


def _may_change_folder(server: dict[str, Any]) -> bool:
    """Whether the runner is told where to work, as in `bun --cwd FOLDER server.ts`."""
    return any(argument.partition("=")[0] in _OPTIONS_FOR_A_FOLDER for argument in server.get("args", ()))


def _word_fault(unit: Unit, word: str, *, may_start_elsewhere: bool) -> HostFault | None:
    """What is wrong with the server's command, or with one of its arguments."""
    variable = _UNSET_VARIABLE.search(word)
    if variable and not _is_set_for_a_plugin(unit, variable["name"]):
        remedy = "Write `${NAME}` for a variable of the environment, and a path from the project's root."
        is_doubtful = ":" in variable["name"] or word == variable[0]
        return HostFault(f"`{variable[0]}` is not set here", remedy, is_doubtful=is_doubtful)
    fault = why_private(unit, word)
    if fault:
        return fault
    if may_start_elsewhere and not word.startswith(_PLUGIN_ROOT):
        return None
    if unit.pack.plugin:
        return _plugin_script_fault(unit, word)
    return _project_script_fault(unit, word)


def _is_set_for_a_plugin(unit: Unit, variable: str) -> bool:
    """Below a repository's top, the use of the plugin's own variable is sign enough that this is a plugin."""
    is_in_a_part = unit.repository not in (None, unit.folder) and not unit.files.has(unit.folder, ".claude")
    if variable == "CLAUDE_PLUGIN_ROOT" and is_in_a_part:
        return True
    return variable.startswith("CLAUDE") and _may_be_in_plugin(unit)


def _project_script_fault(unit: Unit, word: str) -> HostFault | None:
    if unit.repository != unit.folder or not _PROJECT_SCRIPT.fullmatch(word):
        return None
    if not _is_missing(unit, os.path.join(unit.folder, word)):
        return None
    return HostFault(f"`{word}` does not exist", "Correct the path.")


def _plugin_script_fault(unit: Unit, word: str) -> HostFault | None:
    if not _PLUGIN_SCRIPT.fullmatch(word):
        return None
    relative = word.removeprefix(_PLUGIN_ROOT)
    path = os.path.join(unit.pack.root, relative)
    if word.startswith(_PLUGIN_ROOT):
        if _is_missing(unit, path):
            return HostFault(f"`{relative}` does not exist", "Add the file, or correct its path.")
    elif unit.files.exists(path) and unit.repository != unit.pack.root:
        remedy = f"Write `{_PLUGIN_ROOT}{word.removeprefix('./')}`."
        return HostFault(f"`{word}` is looked up in the user's project, not in the plugin", remedy)
    return None


def _is_missing(unit: Unit, path: str) -> bool:
    return not unit.files.exists(path) and not unit.files.is_absent_by_design(path)
