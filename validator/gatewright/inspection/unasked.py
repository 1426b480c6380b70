"""What runs, or may run, without a question to the person, and whether it appears to reach the network."""

import os
import re
from collections.abc import Iterator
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


class Unasked(NamedTuple):
    kind: str
    path: str
    when: str
    what: str
    downloads: str = ""
    """The first sign that it downloads code to run, in the command or in a script that the command names."""
    network: str = ""
    """The first sign that it reaches the network, likewise."""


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
    if action.kind == "grant":
        reach = reach_of_tools(_SHELL_RULE_SYNTAX.sub(" ", action.what))
    else:
        reach = _reach_with_scripts(action.what, unit, parts)
    return Unasked(
        kind=action.kind,
        path=parts.shown(path),
        when=action.when,
        what=masked(action.what),
        downloads=masked(reach.downloads),
        network=masked(reach.network),
    )


def _reach_with_scripts(command: str, unit: Unit, parts: Parts) -> Reach:
    downloads, network = reach_of_code(command)
    for path, text in scripts_run_by(command, unit):
        script = reach_of_code(text)
        if script.downloads and not downloads:
            downloads = f"{parts.shown(path)}: {script.downloads}"
        if script.network and not network:
            network = f"{parts.shown(path)}: {script.network}"
    return Reach(downloads, network)
