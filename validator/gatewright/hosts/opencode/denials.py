"""Finds what an OpenCode agent is meant to be denied, but is allowed all the same."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from gatewright.hosts.reading import HostFault
from gatewright.text.similar import near_miss
from gatewright.text.yaml_values import KeyPath

_PERMISSIONS = ("read", "edit", "glob", "grep", "list", "bash", "task", "skill", "webfetch", "websearch", "todowrite")
_EDITING_TOOLS = ("write", "patch", "multiedit", "apply_patch")


def lost_denials(fields: dict[str, Any]) -> Iterator[HostFault]:
    permission = fields.get("permission")
    if not isinstance(permission, dict):
        permission = {}
    yield from _under_unread_keys(fields)
    yield from _misnamed(fields.get("tools") or {}, permission)
    yield from _overruled(permission, ("permission",))


def _under_unread_keys(fields: dict[str, Any]) -> Iterator[HostFault]:
    """Denials under a misspelling of `permission`, or under Claude Code's key for them."""
    for key, value in fields.items():
        is_misspelt = key != "permission" and near_miss(key, ["permission"]) and "deny" in str(value)
        is_from_claude_code = key in ("disallowedTools", "disallowed-tools") and value
        if is_misspelt or is_from_claude_code:
            remedy = "Write `permission:`, with lines such as `edit: deny`."
            yield HostFault(f"it does not read `{key}`", remedy, path=(key,))


def _misnamed(tools: dict[str, bool], permission: dict[str, Any]) -> Iterator[HostFault]:
    """Denials that call a permission by the wrong name, such as `Bash` for `bash`."""
    denials = [("tools", name) for name, is_allowed in tools.items() if not is_allowed]
    denials += [("permission", name) for name, action in permission.items() if action == "deny"]

    in_effect = set()
    for key, name in denials:
        if key == "tools" and name in _EDITING_TOOLS:
            in_effect.add("edit")  # under `tools`, OpenCode itself translates these names
        else:
            in_effect.add(name)
    if "*" in in_effect:
        return

    for key, name in denials:
        meant = name.lower()
        if meant in _EDITING_TOOLS:
            meant = "edit"
        if meant in _PERMISSIONS and meant not in in_effect and meant not in permission:
            why = f"the permission is called `{meant}`, not `{name}`"
            yield HostFault(why, f"Write `{meant}`.", path=(key, name))


def _overruled(rules: dict[str, Any], path: KeyPath) -> Iterator[HostFault]:
    """Denials that a later, more general rule undoes. The last rule that matches a call decides."""
    names = list(rules)
    for index, name in enumerate(names):
        if isinstance(rules[name], dict):
            yield from _overruled(rules[name], (*path, name))
        elif rules[name] == "deny":
            winner = _last_match(name, names[index + 1 :])
            if winner is not None and rules[winner] in ("allow", "ask"):
                why = f"the last rule that fits wins, and `{winner}` comes after `{name}`"
                yield HostFault(why, "Put the general rule first.", path=(*path, name))


def _last_match(name: str, patterns: list[str]) -> str | None:
    for pattern in reversed(patterns):
        if fnmatchcase(name, pattern.replace("[", "[[]")):  # a bracket is not special to OpenCode
            return pattern
    return None
