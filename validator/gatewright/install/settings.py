"""Our hooks within a settings file that belongs to the user."""

import json
from pathlib import Path
from typing import Any

from gatewright.errors import RefusedError

Hooks = dict[str, list[dict[str, Any]]]

PLUGIN_LAUNCHER = "${CLAUDE_PLUGIN_ROOT}/bin/gatewright"
_OURS = "gatewright/bin/gatewright"


def read_text(path: Path) -> str | None:
    return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else None


def registered_commands(path: Path) -> dict[str, str]:
    """Our command for each event, in a settings file or a plugin's hook file."""
    return {
        event: entry["command"]
        for event, groups in _parse(path, read_text(path)).get("hooks", {}).items()
        for group in groups
        if isinstance(group, dict)
        for entry in group.get("hooks", ())
        if _OURS in json.dumps(entry) or PLUGIN_LAUNCHER in json.dumps(entry)
    }


def with_hooks(path: Path, hooks: Hooks) -> str:
    """The file's text with our hooks in place of any that we added before."""
    text = read_text(path)
    current = _parse(path, text)
    settings = _without_ours(_parse(path, text))
    for event, groups in hooks.items():
        settings.setdefault("hooks", {}).setdefault(event, []).extend(groups)
    return text if text is not None and settings == current else _dump(settings, text)


def without_hooks(path: Path, original: str | None) -> str | None:
    """The file's text without our hooks: the very bytes that it had, if nothing else has changed since."""
    text = read_text(path)
    if text is None:
        return None
    settings = _without_ours(_parse(path, text))
    if _pruned(settings) == _pruned(_parse(path, original)):
        return original
    return _dump(settings, text)


def _parse(path: Path, text: str | None) -> dict[str, Any]:
    try:
        settings = json.loads((text or "").removeprefix("\ufeff").strip() or "{}")
    except ValueError as error:
        raise RefusedError(f"{path} is not JSON ({error}), so nothing was changed.") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise RefusedError(f"{path} has no place for a `hooks` object, so nothing was changed.")
    return dict(settings)


def _without_ours(settings: dict[str, Any]) -> dict[str, Any]:
    hooks = settings.get("hooks", {})
    for event, groups in list(hooks.items()):
        for group in list(groups):
            entries = group.get("hooks") if isinstance(group, dict) else None
            if isinstance(entries, list) and _OURS in json.dumps(entries):
                group["hooks"] = [entry for entry in entries if _OURS not in json.dumps(entry)]
                if not group["hooks"]:
                    groups.remove(group)
                if not groups:
                    del hooks[event]
                if not hooks:
                    del settings["hooks"]
    return settings


def _pruned(settings: dict[str, Any]) -> dict[str, Any]:
    return settings | {"hooks": {event: groups for event, groups in settings.get("hooks", {}).items() if groups}}


def _dump(settings: dict[str, Any], like: str | None) -> str:
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    return text.replace("\n", "\r\n") if like and "\r\n" in like else text
