"""A project's own workflows, each of which holds a command that must exist."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from gatewright.config import FILE_NAME, Config
from gatewright.lint.index import Workspace
from gatewright.report.finding import Finding, shown_path
from gatewright.report.rules import Rule
from gatewright.text.similar import did_you_mean
from gatewright.text.source import Source

_COMMAND = {".claude/commands/release.md": "---\ndescription: Tags a release.\n---\nTag it.\n"}

NO_COMMAND = Rule(
    "workflow-without-command",
    "warning",
    "A workflow in gatewright.yaml names a command that is not in the project, your own folder or an installed plugin. "
    "Its stops would never be held.",
    bad={FILE_NAME: "workflows:\n  relase:\n    stops: [{name: notes}]\n"} | _COMMAND,
    good={FILE_NAME: "workflows:\n  release:\n    stops: [{name: notes}]\n"} | _COMMAND,
)


def check_workflows(config: Config, *, with_plugins: bool) -> Iterator[Finding]:
    """Report each workflow whose command does not exist.

    A plugin may simply not be installed, as in CI. Its commands are then reported only `with_plugins`.
    """
    if not config.workflows:
        return
    commands = _command_names(config.folder)
    source = Source.read(shown_path(os.path.join(config.folder, FILE_NAME), os.getcwd()))
    for name, line in config.workflow_lines.items():
        if name in commands:
            continue
        if with_plugins or not _is_from_absent_plugin(name, commands):
            help = did_you_mean(name, commands) or "Add the command, or install its plugin."
            yield NO_COMMAND.at(source, source.offset(line), f"There is no command /{name} to hold.", help)


def _is_from_absent_plugin(name: str, commands: set[str]) -> bool:
    plugin = name.rpartition(":")[0]
    if not plugin:
        return False
    return not any(command.startswith(f"{plugin}:") for command in commands)


def _command_names(project: str) -> set[str]:
    """Every name that can be typed in the project. A plugin's are there with and without its prefix."""
    user_folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    roots = [("", folder) for folder in (user_folder, project, *_claude_folders(project))]
    roots += _installed_plugins(user_folder)

    workspace = Workspace()
    names: set[str] = set()
    for plugin, root in roots:
        if not os.path.isdir(root):
            continue
        pack = workspace.layout.pack_folder(root).pack
        prefix = plugin or pack.plugin
        for name in workspace.index(pack).callable:
            names.add(name)
            if prefix:
                names.add(f"{prefix}:{name}")
    return names


def _claude_folders(folder: str) -> Iterator[str]:
    """Yield the `.claude` of this folder and of each one above, up to the repository's root."""
    while True:
        yield os.path.join(folder, ".claude")
        parent = os.path.dirname(folder)
        if parent == folder or os.path.exists(os.path.join(folder, ".git")):
            return
        folder = parent


def _installed_plugins(user_folder: str) -> list[tuple[str, str]]:
    """The name and folder of each installed plugin, as far as Claude Code's list of them can be read."""
    installed = []
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        with open(os.path.join(user_folder, "plugins", "installed_plugins.json"), "rb") as file:
            plugins = json.load(file)["plugins"]
        for name, installs in plugins.items():
            for install in installs:
                installed.append((name.partition("@")[0], install["installPath"]))
    return installed
