"""Finds the files of a pack that Claude Code would read. The pack's own configuration and .gitignore have no say."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from gatewright.config import Config, Configs
from gatewright.errors import NothingToCheckError
from gatewright.hosts import DEFAULT_HOST, HOSTS
from gatewright.lint.discovery import discover
from gatewright.lint.index import Workspace
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.packs import SHARED, PackFile, plugin_entries
from gatewright.lint.unit import Unit
from gatewright.report.finding import shown_path
from gatewright.text.source import UnreadableError
from gatewright.text.terminal import counted


class Parts(NamedTuple):
    """The files under inspection."""

    top: str
    """The inspected folder, from which paths are shown."""
    workspace: Workspace
    units: list[Unit]
    unread: dict[str, str]
    """The files that the host would read and that could not be inspected, each with the reason."""

    def shown(self, path: str) -> str:
        return shown_path(path, self.top)

    def of_kind(self, *kinds: str) -> list[Unit]:
        return [unit for unit in self.units if unit.kind in kinds]

    def json_of(self, unit: Unit) -> dict[str, Any]:
        return self.workspace.files.json_object(unit.place.path)


def user_folder() -> str:
    """The person's own Claude Code folder, usually `~/.claude`."""
    return os.path.abspath(HOSTS[DEFAULT_HOST].user_folder())


def parts_of(target: str) -> Parts:
    path = os.path.abspath(target)
    top = path if os.path.isdir(path) else os.path.dirname(path)
    workspace = Workspace()
    parts = Parts(top, workspace, units=[], unread={})

    for place in _find_places(target, workspace):
        if not _is_read_by_claude(place):
            continue
        try:
            source = workspace.files.read(place.path)
        except UnreadableError as problem:
            parts.unread[parts.shown(place.path)] = str(problem)
        else:
            parts.units.append(Unit(place, source, workspace, Config(), hosts=()))

    for unit in parts.of_kind("manifest"):
        entries = plugin_entries(parts.json_of(unit))
        remote = [entry for entry in entries if isinstance(entry.get("source"), dict)]
        if remote:
            reason = f"names {counted(len(remote), 'plugin')} from elsewhere. Clone each to inspect it."
            parts.unread[parts.shown(unit.place.path)] = reason

    if not parts.units and not parts.unread:
        raise NothingToCheckError(f"Found nothing that Claude Code would read in {path}")
    return parts


def _find_places(target: str, workspace: Workspace) -> list[PackFile]:
    targets = [target, *_enabled_plugins(os.path.abspath(target), workspace)]
    discovered = discover(targets, workspace.layout, Configs(isolated=True))
    places = {place.path: place for place in discovered}

    # A manifest can name files in a folder that discovery skips, such as tests/ or node_modules/.
    plugins = {place.pack for place in discovered if place.pack.plugin}
    for plugin in plugins:
        members = workspace.index(plugin).places
        declared = [workspace.layout.place(path) for path in plugin.declared]
        for place in [*members, *declared]:
            if place and workspace.files.exists(place.path):
                places[place.path] = place
    return [places[path] for path in sorted(places)]


def _is_read_by_claude(place: PackFile) -> bool:
    if place.kind not in PROMPTS:
        return not place.move_advice
    if place.pack.is_unclaimed or place.pack.host not in (DEFAULT_HOST, SHARED, ""):
        return False
    return not place.why_unread


def _enabled_plugins(folder: str, workspace: Workspace) -> Iterator[str]:
    """The folders of the plugins that are installed and enabled in a `.claude` folder."""
    files = workspace.files
    enabled = files.json_object(os.path.join(folder, "settings.json")).get("enabledPlugins")
    installed = files.json_object(os.path.join(folder, "plugins", "installed_plugins.json")).get("plugins")
    if not isinstance(enabled, dict) or not isinstance(installed, dict):
        return

    for name, copies in installed.items():
        if not enabled.get(name) or not isinstance(copies, list) or not copies:
            continue
        latest = copies[-1]
        if not isinstance(latest, dict):
            continue
        path = latest.get("installPath")
        if isinstance(path, str) and os.path.isdir(path):
            yield path
