"""Paths in a shared file that lead somewhere only on its author's machine."""

import os
import posixpath

from gatewright.hosts.reading import HostFault
from gatewright.lint.unit import Unit
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped

# The shell has taken the backslashes out of an unquoted Windows path.
_HOME = lazy_pattern(r"(?:/Users/|/home/|(?:[A-Za-z]:|/mnt/c|/c)[/\\]Users[/\\])(?P<user>[^/\\$]+)(?=[/\\])")
# Everyone who uses the container or the package manager has these.
SHARED_HOMES = ("Shared", "Public", "linuxbrew", "node", "vscode", "runner", "codespace", "gitpod", "coder")
_IN_PLUGIN = lazy_pattern(r"\$\{?CLAUDE_PLUGIN_ROOT\}?/(?P<path>.*)")


def why_private(unit: Unit, path: str) -> HostFault | None:
    """Why other people do not have the file at this path, which is given as a command would name it."""
    in_plugin = _IN_PLUGIN.fullmatch(path)
    if in_plugin and unit.pack.plugin and posixpath.normpath(in_plugin["path"]).startswith("../"):
        why = f"`{clipped(in_plugin['path'])}` is outside the plugin, and an install copies only the plugin's folder"
        return HostFault(why, "Move the file into the plugin.", is_doubtful=True)

    home = _HOME.match(path)
    if not home or home["user"] in SHARED_HOMES or not _is_shared(unit):
        return None
    start = "${CLAUDE_PLUGIN_ROOT}" if unit.pack.plugin else "${CLAUDE_PROJECT_DIR:-.}"
    why = f"`{clipped(home[0])}` is one person's home"
    return HostFault(why, f"Begin the path with `{start}` or `${{HOME}}`.", is_doubtful=True)


def _is_shared(unit: Unit) -> bool:
    if unit.place.path.endswith(".local.json") or unit.is_personal:
        return False
    users_folders = (os.path.expanduser("~/.claude"), os.environ.get("CLAUDE_CONFIG_DIR"))
    return unit.pack.root not in users_folders
