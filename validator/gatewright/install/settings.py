"""Adds our hooks to a settings file that belongs to the user, and takes them out again without a copy of the file.

A `text` of None stands for a file that does not exist. A `path` beside a `text` is only for error messages.
"""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from gatewright.errors import RefusedError
from gatewright.install import jsonc

Hooks = dict[str, list[dict[str, Any]]]
"""The groups of hooks for each event. A group has a list of entries under its own `hooks` key."""

PLUGIN_LAUNCHER = "${CLAUDE_PLUGIN_ROOT}/bin/gatewright"
# gatewright/bin/gatewright or gatewright/runtime/, with either kind of slash.
_OUR_PROGRAM = re.compile(r"gatewright[/\\]+(?:bin[/\\]+gatewright|runtime[/\\])")
_EMPTY_OBJECT = re.compile(r"\s*\{\s*\}\s*")
NEW_FILE = "{}\n"
_BYTE_ORDER_MARK = "\ufeff"


def read_text(path: Path) -> str | None:
    """The file's text, decoded so that every byte can be written back, or None if there is no such file."""
    if not path.exists():
        return None
    return path.read_bytes().decode("utf-8", "surrogateescape")


def registered_commands(path: Path) -> dict[str, str]:
    """Our command for each event, in a settings file or a plugin's hook file."""
    settings = _parse(path, read_text(path))
    commands = {}
    for event, groups in settings.get("hooks", {}).items():
        for group in groups:
            for entry in _entries(group):
                if not isinstance(entry, dict):
                    continue
                if _is_ours(entry) or PLUGIN_LAUNCHER in json.dumps(entry):
                    commands[event] = str(entry.get("command", ""))
    return commands


def require_plain_json(path: Path, text: str | None) -> None:
    if text and _has_comments(text):
        raise RefusedError(
            f"{path} has comments, for which the agent ignores it. So nothing was changed. Remove them first."
        )


def empty_parts(path: Path, text: str | None) -> list[str]:
    """The parts that the user has left empty, which must stay when taking out our hooks empties them again.

    A part is "file" for a blank file, "object" for `{}`, "hooks", or an event's list such as "hooks.Stop".
    """
    if text is None:
        return []
    if _is_blank(text):
        return ["file"]
    settings = _parse(path, text)
    if not settings:
        return ["object"]
    if "hooks" not in settings:
        return []
    if not settings["hooks"]:
        return ["hooks"]
    return [f"hooks.{event}" for event, groups in settings["hooks"].items() if not groups]


def with_hooks(path: Path, text: str | None, hooks: Hooks, empty: Collection[str]) -> str:
    """The text with these hooks in place of any that we added before. `empty` is from `empty_parts`."""
    merged = without_hooks(path, text, empty) or ""
    if _is_blank(merged):
        if _ends_in_a_line_comment(merged):
            merged += "\n"
        merged += NEW_FILE
    if "hooks" not in _parse(path, merged):
        merged = jsonc.append(merged, (), {}, key="hooks")
    for event, groups in hooks.items():
        if event not in _parse(path, merged)["hooks"]:
            merged = jsonc.append(merged, ("hooks",), [], key=event)
        for group in groups:
            merged = jsonc.append(merged, ("hooks", event), group)

    # If the hooks were there already, the user's layout of them stays.
    if text is not None and _parse(path, text) == _parse(path, merged):
        return text
    return merged


def without_hooks(path: Path, text: str | None, empty: Collection[str]) -> str | None:
    """The text without our hooks and the parts that only they filled, or None if that is the whole file."""
    if text is None:
        return None
    while True:
        steps = _next_part_to_remove(_parse(path, text), empty)
        if steps is None:
            return text
        text = jsonc.remove(text, steps)
        if not _parse(path, text) and "object" not in empty:
            break

    # The outermost object is empty now, and it was we who added it.
    rest = _without_empty_object(text)
    if rest or "file" in empty:
        return rest
    return None


def in_earlier_layout(path: Path, text: str | None, earlier: str | None) -> str | None:
    """The `earlier` text if it means the same as `text` without our hooks, and otherwise `text`.

    Version 0.1.0 reformatted the whole file and kept a copy, from which this restores the user's layout.
    """
    if text is None or earlier is None or _has_comments(text):
        return text
    users_text = without_hooks(path, text, empty_parts(path, earlier))
    if _parse(path, users_text) == _parse(path, earlier):
        return earlier
    return text


def _next_part_to_remove(settings: dict[str, Any], empty: Collection[str]) -> jsonc.Steps | None:
    """The largest part that holds one of our hooks and nothing of the user's, or None if none of ours is left."""
    hooks = settings.get("hooks", {})
    for event, groups in hooks.items():
        for group_index, group in enumerate(groups):
            entries = _entries(group)
            our_indexes = [index for index, entry in enumerate(entries) if _is_ours(entry)]
            if not our_indexes:
                continue
            if len(our_indexes) < len(entries):
                return ("hooks", event, group_index, "hooks", our_indexes[0])
            if len(groups) > 1 or f"hooks.{event}" in empty:
                return ("hooks", event, group_index)
            if len(hooks) > 1 or "hooks" in empty:
                return ("hooks", event)
            return ("hooks",)
    return None


def _without_empty_object(text: str) -> str:
    if text.endswith(NEW_FILE):
        return text.removesuffix(NEW_FILE)
    if _EMPTY_OBJECT.fullmatch(text):
        return ""
    return text


def _entries(group: Any) -> list[Any]:
    """The hooks in a group. A malformed group has none."""
    if not isinstance(group, dict):
        return []
    entries = group.get("hooks")
    if not isinstance(entries, list):
        return []
    return entries


def _is_ours(entry: Any) -> bool:
    return bool(_OUR_PROGRAM.search(json.dumps(entry)))


def _has_comments(text: str) -> bool:
    return jsonc.without_comments(text) != text


def _plain_json(text: str) -> str:
    return jsonc.without_comments(text).removeprefix(_BYTE_ORDER_MARK)


def _is_blank(text: str) -> bool:
    """Whether the text holds nothing but comments and white space."""
    return not _plain_json(text).strip()


def _ends_in_a_line_comment(text: str) -> bool:
    last_line = text.split("\n")[-1]
    return "//" in last_line


def _parse(path: Path, text: str | None) -> dict[str, Any]:
    """The settings in this text. A text to which hooks cannot be added is refused."""
    if text is None or _is_blank(text):
        return {}
    try:
        settings = json.loads(_plain_json(text))
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"{path} is not JSON ({error}), so nothing was changed.") from None
    if not isinstance(settings, dict) or not _is_hooks_object(settings.get("hooks", {})):
        raise RefusedError(f"{path} has no place for a `hooks` object, so nothing was changed.")
    return settings


def _is_hooks_object(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(groups, list) for groups in value.values())
