"""Finds what keeps Claude Code from running a hook that is itself sound. The client reports none of these things."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gatewright.hosts.claude import known
from gatewright.hosts.claude.hooks import GUARD_EVENTS, read_hooks, stray_guard
from gatewright.hosts.reading import HostFault
from gatewright.rig.client import OLDEST_SUPPORTED, Client
from gatewright.text.validation import violations_of_schema

Route = Literal["user", "project", "plugin"]
"""How the hook was installed: in the user's folder, in a project's settings, or as a plugin from a marketplace."""

Layers = dict[Path, dict[str, Any]]
"""The content of each settings file. A later file overrides an earlier one."""

if sys.platform == "darwin":
    MANAGED_FOLDER = Path("/Library/Application Support/ClaudeCode")
elif sys.platform == "win32":
    MANAGED_FOLDER = Path("C:/Program Files/ClaudeCode")
else:
    MANAGED_FOLDER = Path("/etc/claude-code")

_ADVISORY = "so no approval is enforced"


class _Setting(NamedTuple):
    """The value that wins, and the file that gives it. Both are None if no file does."""

    value: Any
    file: Path | None


def obstacles(route: Route, plugin: str, user_folder: Path, project_folder: Path | None) -> Iterator[str]:
    """A message for each obstacle, with its cure. `project_folder` is the project's .claude folder, if any."""
    project_files = []
    if project_folder:
        project_files = [project_folder / "settings.json", project_folder / "settings.local.json"]
    # The project may be the user's home, and then one file is in the list twice.
    files = list(dict.fromkeys([user_folder / "settings.json", *project_files]))
    why_ignored = {path: _why_ignored(path) for path in files}
    managed = _managed_layers()
    layers = {path: read_object(path) for path in files if not why_ignored[path]}
    layers.update(managed)
    enabled = _look_up(layers, "enabledPlugins", plugin)

    # An ignored file matters only if the hook may depend on it.
    needed_files = []
    if route == "project":
        needed_files = project_files
    elif route == "plugin" and enabled.file is None:
        needed_files = files
    for path in needed_files:
        if why_ignored[path]:
            yield (
                f"Claude Code ignores all of {path}, with its hooks and deny rules: {why_ignored[path]}. "
                "Correct it; `gatewright lint` shows the line."
            )

    if enabled.value is False:
        yield f"{enabled.file} turns {plugin} off, {_ADVISORY}. Remove that entry from `enabledPlugins`."

    disabled = _look_up(layers, "disableAllHooks")
    if disabled.value is True:
        cure = "Remove it"
        if disabled.file in managed:
            cure = "Ask your administrator"
        yield f"{disabled.file} turns Gatewright's hooks off with `disableAllHooks`, {_ADVISORY}. {cure}."

    yield from _policy_obstacles(route, plugin, managed)


def age_fault(client: Client | None) -> str:
    """A message if the client is too old to load our hooks, or ""."""
    if not client or not client.is_too_old:
        return ""
    return (
        f"Claude Code {client.version} is older than {OLDEST_SUPPORTED}, the first that loads all of Gatewright's "
        "hooks, so approvals may not be enforced. Run `claude update`."
    )


def read_object(path: Path) -> dict[str, Any]:
    """The JSON object in a file, or an empty one if the file is missing or holds anything else."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    if not isinstance(value, dict):
        return {}
    return value


def _why_ignored(path: Path) -> str:
    """Why Claude Code ignores a whole settings file, or "". Lint's `settings-voided` uses the same checks."""
    try:
        text = path.read_bytes().decode("utf-8-sig", "replace").strip()
        settings = json.loads(text or "{}")
    except OSError:
        return ""
    except (ValueError, RecursionError):
        return "it is not plain JSON"

    for violation in violations_of_schema(settings, known.data("claude-settings")):
        return violation.problem
    if isinstance(settings, dict) and isinstance(settings.get("hooks"), dict):
        for hook in read_hooks(settings["hooks"]):
            if isinstance(hook, HostFault) and hook.path[0] in GUARD_EVENTS:
                return f"a {hook.path[0]} hook is malformed, as {hook.why}"
    if stray_guard(settings):
        return "a hook that may be a guard is outside `hooks`"
    return ""


def _managed_layers() -> Layers:
    """The policy that an administrator has set on this machine."""
    drop_ins = sorted(MANAGED_FOLDER.glob("managed-settings.d/*.json"))
    paths = [MANAGED_FOLDER / "managed-settings.json", *drop_ins]
    return {path: read_object(path) for path in paths}


def _policy_obstacles(route: Route, plugin: str, managed: Layers) -> Iterator[str]:
    managed_only = _look_up(managed, "allowManagedHooksOnly")
    is_managed_plugin = route == "plugin" and _look_up(managed, "enabledPlugins", plugin).value
    if managed_only.value is True and not is_managed_plugin:
        yield (
            f"{managed_only.file} sets `allowManagedHooksOnly`, {_ADVISORY}. "
            "Ask your administrator to enable Gatewright's plugin in that policy."
        )

    marketplaces = _look_up(managed, "strictKnownMarketplaces")
    forbids_skills_folder = isinstance(marketplaces.value, list) and {"source": "skills-dir"} not in marketplaces.value
    if route == "user" and forbids_skills_folder:
        yield (
            f"{marketplaces.file} leaves `skills-dir` out of `strictKnownMarketplaces`, {_ADVISORY}. "
            "Use `gatewright install --project DIR` in its place, or ask your administrator."
        )


def _look_up(layers: Layers, *keys: str) -> _Setting:
    """The setting under these nested keys, from the last file that has it."""
    for path, settings in reversed(layers.items()):
        value = _nested_value(settings, keys)
        if value is not None:
            return _Setting(value, path)
    return _Setting(None, None)


def _nested_value(value: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value
