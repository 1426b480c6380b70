"""The hooks, permission rules and plugins that a project declares."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gatewright.hosts.claude.hooks import Hook, read_hooks
from gatewright.hosts.claude.matchers import fits
from gatewright.rig.scripted_model import Json

SETTINGS_FILES = {"projectSettings": ".claude/settings.json", "localSettings": ".claude/settings.local.json"}
MANAGED = "the managed settings"

_MANIFEST = ".claude-plugin/plugin.json"


class Rule(NamedTuple):
    """A permission rule. `effect` is "deny", "ask" or "allow"."""

    effect: str
    text: str
    file: str

    def __str__(self) -> str:
        return f"the {self.effect} rule `{self.text}` in {self.file}"


class DeclaredHook(NamedTuple):
    event: str
    matcher: str
    fields: Json
    file: str
    plugin: Path | None

    @property
    def text(self) -> str:
        """Its command, address or prompt."""
        words = [self.fields[key] for key in ("command", "url", "prompt", "tool") if key in self.fields][:1]
        return " ".join(map(str, [*words, *self.fields.get("args", [])]))


@dataclass
class Setup:
    """`settings` has the content of each settings file, by the name that reports give it."""

    project: Path
    settings: dict[str, Json]
    plugins: list[Path]

    @cached_property
    def rules(self) -> list[Rule]:
        rules = []
        for effect in ("deny", "ask", "allow"):
            for file, settings in self.settings.items():
                texts = as_list(as_object(settings.get("permissions")).get(effect))
                rules += [Rule(effect, text, file) for text in texts if isinstance(text, str)]
        return rules

    @cached_property
    def hooks(self) -> list[DeclaredHook]:
        hooks: list[DeclaredHook] = []
        for file, settings in self.settings.items():
            hooks += _declared(settings.get("hooks"), file, None)
        for plugin in self.plugins:
            for file, table in self._plugin_tables(plugin):
                hooks += _declared(table, file, plugin)
        return hooks

    def hooks_for(self, event: str, tool: str) -> list[DeclaredHook]:
        return [hook for hook in self.hooks if hook.event == event and fits(hook.matcher, tool)]

    def last_value(self, key: str) -> Any:
        """A setting, as the file that outranks the others gives it."""
        values = [settings[key] for settings in self.settings.values() if key in settings]
        return values[-1] if values else None

    def name_of(self, path: Path) -> str:
        if path.is_relative_to(self.project):
            return path.relative_to(self.project).as_posix()
        return str(path)

    def _plugin_tables(self, plugin: Path) -> Iterator[tuple[str, Any]]:
        entries = read_object(plugin / _MANIFEST).get("hooks")
        files = [plugin / "hooks/hooks.json"]
        for entry in as_list(entries) or [entries]:
            if isinstance(entry, str):
                files.append(plugin / entry)
            elif isinstance(entry, dict):
                yield self.name_of(plugin / _MANIFEST), entry
        for file in dict.fromkeys(files):
            yield self.name_of(file), read_object(file).get("hooks")


def find_project(start: Path) -> Path | None:
    """The nearest folder at or above `start` that holds a set-up or a repository. A home's .claude is no project's."""
    home = Path.home().resolve()
    for folder in (start, *start.parents):
        if folder != home and any((folder / name).exists() for name in (".claude", ".claude-plugin", ".git")):
            return folder
    return None


def written_settings(project: Path) -> dict[str, Json]:
    """The settings as they are written, whether or not the client accepts them."""
    return {file: read_object(project / file) for file in SETTINGS_FILES.values()}


def own_plugins(project: Path) -> list[Path]:
    """The project itself if it is a plugin, and the plugins in it that its settings turn on."""
    plugins = []
    if (project / _MANIFEST).is_file():
        plugins.append(project)
    for folder in enabled_plugins(project).values():
        if folder:
            plugins.append(folder)
    return list(dict.fromkeys(plugins))


def enabled_plugins(project: Path) -> dict[str, Path | None]:
    """Each plugin that the settings turn on, with its folder if that is in the project."""
    switches: Json = {}
    available = marketplace_plugins(project)
    for settings in written_settings(project).values():
        switches |= as_object(settings.get("enabledPlugins"))
        for marketplace in as_object(settings.get("extraKnownMarketplaces")).values():
            source = as_object(as_object(marketplace).get("source"))
            if source.get("source") == "directory":
                available |= marketplace_plugins(project / str(source.get("path")))
    return {name: available.get(name) for name, is_on in switches.items() if is_on}


def marketplace_plugins(folder: Path) -> dict[str, Path]:
    """The plugins that a marketplace holds in its own folder, by names such as `guards@acme`."""
    marketplace = read_object(folder / ".claude-plugin/marketplace.json")
    plugins = {}
    for entry in map(as_object, as_list(marketplace.get("plugins"))):
        source = entry.get("source")
        if isinstance(source, str) and os.path.isdir(folder / source):
            plugins[f"{entry.get('name')}@{marketplace.get('name')}"] = (folder / source).resolve()
    return plugins


def plugin_name(plugin: Path) -> str:
    return str(read_object(plugin / _MANIFEST).get("name") or plugin.name)


def read_object(path: Path) -> Json:
    """A JSON file's object, or an empty one if there is none."""
    try:
        return as_object(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return {}


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _declared(table: Any, file: str, plugin: Path | None) -> Iterator[DeclaredHook]:
    for hook in read_hooks(as_object(table)):
        if isinstance(hook, Hook):
            yield DeclaredHook(hook.event, hook.matcher, hook.fields, file, plugin)
