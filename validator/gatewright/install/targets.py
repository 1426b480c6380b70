"""What an installation consists of, for one host and one folder."""

import json
import posixpath
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gatewright import __version__
from gatewright.hosts import DEFAULT_HOST, HOSTS, Host
from gatewright.hosts.forms import HookCall, Hooks
from gatewright.install.conversion import converted_pack
from gatewright.install.folders import HOOKS_PLUGIN, LAUNCHER, RUNTIME, host_folder
from gatewright.install.launching import hook_command, launchers, plugin_hooks
from gatewright.install.sources import renamed_pack
from gatewright.workflow_registry import WITH_STOPS


@dataclass
class Contents:
    """The files to write, and the hooks to merge into each settings file. Paths are relative to the host's folder."""

    files: dict[str, str]
    hooks: dict[str, Hooks] = field(default_factory=dict)


def contents(host: str, project: Path | None, prefix: str) -> Contents:
    """What to install for this host in a project, or in the user's folder if there is no project."""
    if host != DEFAULT_HOST:
        wanted = _for_other_host(HOSTS[host], project, prefix)
    elif project:
        wanted = _for_claude_code_project(prefix)
    else:
        wanted = _for_claude_code_user(prefix)
    wanted.files.update(launchers(posixpath.dirname(LAUNCHER)))
    return wanted


def _for_other_host(host: Host, project: Path | None, prefix: str) -> Contents:
    forms = host.forms
    if project:
        # A project's files get committed, so they hold no path of this machine.
        launcher = f"{host.project_folder}/{LAUNCHER}"
        looks_upward = not forms.runs_hook_at_root
    else:
        launcher = (host_folder(host.name, None) / LAUNCHER).as_posix()
        looks_upward = False

    files = converted_pack(host.name, prefix, shlex.quote(launcher))
    options = [f"--host={host.name}", f"--prefix={prefix}"]
    command = hook_command(launcher, options, looks_upward=looks_upward, broken=forms.warning)
    hooks = forms.hooks(HookCall(command, prefix, WITH_STOPS))
    if isinstance(hooks, str):
        # This host takes the hook as a whole file of ours.
        files[forms.hook_file] = hooks
        return Contents(files)
    return Contents(files, {forms.hook_file: hooks})


def _for_claude_code_project(prefix: str) -> Contents:
    """The hooks go in the project's settings, since a plugin in skills/ does not load until the project is trusted."""
    options = ["--add-to-path", f"--prefix={prefix}"]
    command = hook_command(f".claude/{LAUNCHER}", options, under="CLAUDE_PROJECT_DIR", looks_upward=True)
    # When it is started in a subfolder, the client reads only the local file. Of two equal commands it runs one.
    hooks = {
        "settings.json": plugin_hooks(command),
        "settings.local.json": plugin_hooks(command),
    }
    return Contents(renamed_pack(prefix), hooks)


def _for_claude_code_user(prefix: str) -> Contents:
    """A plugin in skills/ brings the hooks and a PATH entry, so that the user's settings stay untouched."""
    plugin = {
        "name": "gatewright-hooks",
        "version": __version__,
        "description": "Holds the stops of Gatewright's workflows",
    }
    command = hook_command("bin/gatewright", [f"--prefix={prefix}"], under="CLAUDE_PLUGIN_ROOT")
    files = renamed_pack(prefix)
    files[f"{HOOKS_PLUGIN}/.claude-plugin/plugin.json"] = _json_file(plugin)
    files[f"{HOOKS_PLUGIN}/hooks/hooks.json"] = _json_file({"hooks": plugin_hooks(command)})
    files.update(launchers(f"{HOOKS_PLUGIN}/bin", f"../../../{RUNTIME}"))
    return Contents(files)


def _json_file(value: Any) -> str:
    return json.dumps(value, indent=2) + "\n"
