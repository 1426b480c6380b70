"""What runs, or may run, without a question to the person, and whether it appears to reach the network."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatewright.inspection.actions import Action, actions_of, servers
from gatewright.inspection.parts import Parts, user_folder
from gatewright.inspection.scripts import scripts_run_by
from gatewright.inspection.signs import Reach, reach_of_code, reach_of_tools
from gatewright.lint.rules.content import masked
from gatewright.lint.unit import Unit

_STARTED_BY_PLUGIN_FILE = {".lsp.json": "language server", "monitors/monitors.json": "monitor"}
_JSON_COMMAND = re.compile(r'"command"\s*:\s*"((?:[^"\\]|\\.)*)"')
# All of `Bash(npm install:*)` but the command.
_SHELL_RULE_SYNTAX = re.compile(r"(?:Bash|PowerShell)\(|:\*\)|\)")

Script = tuple[str, str]
"""A script's path and its text."""


class Unasked(NamedTuple):
    kind: str
    path: str
    when: str
    what: str
    downloads: str = ""
    """The first sign that it downloads code to run, in the command or in a script that the command names."""
    network: str = ""
    """The first sign that it reaches the network, likewise."""
    scripts: tuple[Script, ...] = ()
    changed_scripts: tuple[str, ...] = ()
    """The scripts that a change edited, if it left the command as it was."""


def unasked(parts: Parts) -> list[Unasked]:
    """Everything that runs unasked. What downloads code comes first, and then what reaches the network."""
    found = []
    for unit in parts.units:
        for action in actions_of(unit, parts):
            found.append(_assess(action, unit.place.path, unit, parts))
    found += _plugin_processes(parts)
    found += _personal_servers(parts)
    return sorted(found, key=lambda row: (not row.downloads, not row.network, row.kind == "grant"))


def _plugin_processes(parts: Parts) -> Iterator[Unasked]:
    """The language servers and monitors that plugins declare in files that lint does not read."""
    unit_by_plugin = {unit.pack: unit for unit in parts.units if unit.pack.plugin}
    for plugin, unit in unit_by_plugin.items():
        for name, kind in _STARTED_BY_PLUGIN_FILE.items():
            path = os.path.join(plugin.root, name)
            for command in _JSON_COMMAND.findall(unit.files.text(path)):
                yield _assess(Action(kind, "at the start", command), path, unit, parts)


def _personal_servers(parts: Parts) -> Iterator[Unasked]:
    """The MCP servers in `.claude.json`, if it is the person's own folder that is inspected."""
    if parts.top != user_folder() or not parts.units:
        return
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        path = os.path.join(parts.top, ".claude.json")
    else:
        path = os.path.join(os.path.dirname(parts.top), ".claude.json")
    table = parts.workspace.files.json_object(path).get("mcpServers")
    for action in servers(table):
        yield _assess(action, path, parts.units[0], parts)


def _assess(action: Action, path: str, unit: Unit, parts: Parts) -> Unasked:
    """The row for an action that is declared in `path`. Its scripts are looked for around `unit`."""
    row = Unasked(action.kind, parts.shown(path), action.when, masked(action.what))
    if action.kind == "grant":
        return with_rules(row, [action.what])
    scripts = tuple((parts.shown(script), text) for script, text in scripts_run_by(action.what, unit))
    return _with_signs(row._replace(scripts=scripts), reach_of_code(action.what), scripts)


def with_rules(grant: Unasked, rules: list[str]) -> Unasked:
    """The grant of these rules, with their signs."""
    what = ", ".join(rules)
    return _with_signs(grant._replace(what=masked(what)), reach_of_tools(_SHELL_RULE_SYNTAX.sub(" ", what)), ())


def with_added_code(row: Unasked, changed: Sequence[Script], old_texts: dict[str, str]) -> Unasked:
    """The row of a command whose scripts have changed, with the signs in their new lines only."""
    added = []
    for path, text in changed:
        old_lines = set(old_texts.get(path, "").split("\n"))
        added.append((path, "\n".join(line for line in text.split("\n") if line not in old_lines)))
    paths = tuple(dict.fromkeys(path for path, _ in changed))
    return _with_signs(row._replace(changed_scripts=paths), Reach("", ""), added)


def _with_signs(row: Unasked, own: Reach, scripts: Sequence[Script]) -> Unasked:
    downloads, network = own
    for path, text in scripts:
        script = reach_of_code(text)
        if script.downloads and not downloads:
            downloads = f"{path}: {script.downloads}"
        if script.network and not network:
            network = f"{path}: {script.network}"
    return row._replace(downloads=masked(downloads), network=masked(network))
