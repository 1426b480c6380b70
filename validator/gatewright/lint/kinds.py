"""The kinds of file that lint reads, and where each lies. A new kind is a row here and a line in rules/."""

import re
from functools import cache
from typing import NamedTuple

from gatewright.hosts.reading import Kind

KIND_FOLDERS: dict[str, Kind] = {"skills": "skill", "commands": "command", "agents": "agent"}
"""A prompt's kind comes from its folder. Any other file's comes from its row in LOCATIONS."""

PROMPTS = frozenset(KIND_FOLDERS.values())

ANYWHERE = "any folder"
PROJECT = "a project's root"
PACK = "any pack"
PLUGIN = "a plugin"


class Location(NamedTuple):
    """A place where files of one kind are found."""

    scope: str
    """One of the four scopes above, or the name of a host for that host's own folder."""
    path: str
    """A regular expression for the path from the root of the scope."""
    kind: Kind
    move_advice: str = ""
    """If the host does not read the file here, advice on where it would."""


_SETTINGS = "it reads `settings.json` and `settings.local.json`"
_PLUGIN_HOOKS = "a plugin's hooks go in `hooks/hooks.json`, beside `.claude-plugin`"
_PLUGIN_SETTINGS = "a plugin cannot set permissions, and its hooks go in `hooks/hooks.json`"

LOCATIONS = (
    Location(PACK, r"\.claude-plugin/(?:plugin|marketplace)\.json", "manifest"),
    Location(PLUGIN, r"plugin\.json", "manifest", "a manifest goes in `.claude-plugin/plugin.json`"),
    Location(PLUGIN, r"hooks/hooks\.json", "hook file"),
    Location(PLUGIN, r"\.claude-plugin/(?:hooks/)?hooks\.json|hooks/hook\.json", "hook file", _PLUGIN_HOOKS),
    Location(PLUGIN, r"hooks\.json", "hook file", _PLUGIN_HOOKS),
    Location(PLUGIN, r"\.claude-plugin/\.?mcp\.json", "MCP file", "`.mcp.json` goes beside `.claude-plugin`"),
    Location(PLUGIN, r"settings\.json", "settings file", _PLUGIN_SETTINGS),
    Location(PLUGIN, r"output-styles/.*\.md", "output style"),
    Location("claude-code", r"settings(?:\.local)?\.json", "settings file"),
    Location("claude-code", r"settings\.(?:jsonc|json5|ya?ml|toml)|[Ss]ettings?\.json", "settings file", _SETTINGS),
    Location("claude-code", r"settings[-_]local\.json|local[-._]settings\.json", "settings file", _SETTINGS),
    Location("claude-code", r"(?:hooks/)?hooks\.json", "hook file", "outside a plugin, hooks go in `settings.json`"),
    Location("claude-code", r"\.?mcp(?:[-_]servers)?\.json", "MCP file", "`.mcp.json` goes at the project's root"),
    Location("claude-code", r"CLAUDE\.local\.md", "instruction file", "`CLAUDE.local.md` goes at the project's root"),
    Location("claude-code", r"rules/.*\.md", "rule file"),
    Location("claude-code", r"rules/.*\.(?:mdc|markdown|MD)", "rule file", "it reads only rules that end in `.md`"),
    Location("claude-code", r"output-styles/.*\.md", "output style"),
    Location("claude-code", r"output[_s]?-?[Ss]tyles?/.*\.md", "output style", "the folder is `output-styles`"),
    Location("codex", r"agents/.*\.toml", "agent"),
    Location("gemini", r"commands/.*\.toml", "command"),
    Location(ANYWHERE, r"\.mcp\.json", "MCP file"),
    Location(ANYWHERE, r"\.claudeignore", "settings file", "it still opens the files that are listed here"),
    Location(ANYWHERE, r"CLAUDE(?:\.local)?\.md|AGENTS(?:\.override)?\.md|GEMINI\.md", "instruction file"),
    Location(PROJECT, r"(?i:claude\.md)", "instruction file", "on Linux the name must be exactly `CLAUDE.md`"),
)


def location_of(scopes: tuple[str, ...], path: str) -> Location | None:
    """The first location in one of these scopes that matches the path."""
    locations, pattern = _combined_pattern(scopes)
    match = pattern.fullmatch(path)
    if not match or not match.lastindex:
        return None
    return locations[match.lastindex - 1]


@cache
def _combined_pattern(scopes: tuple[str, ...]) -> tuple[list[Location], re.Pattern[str]]:
    """The locations in these scopes, and one pattern with a group for each of them."""
    locations = [location for location in LOCATIONS if location.scope in scopes]
    groups = [f"({location.path})" for location in locations]
    return locations, re.compile("|".join(groups))
