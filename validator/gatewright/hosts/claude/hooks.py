"""How Claude Code reads a table of hooks. It leaves out each malformed entry, unless that might be a guard."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from gatewright.hosts.claude import known
from gatewright.hosts.reading import HostFault
from gatewright.text.similar import near_miss
from gatewright.text.terminal import clipped
from gatewright.text.validation import violations_of_schema
from gatewright.text.yaml_values import KeyPath

GUARD_EVENTS = ("PreToolUse", "PermissionRequest")
"""If a hook for one of these is malformed, the whole file is ignored, so that its permissions never apply unguarded."""

PLUGIN_SESSION_END_SECONDS = 1.5
"""How long a plugin's SessionEnd hook may run, whatever its `timeout`, unless it is `async`."""

_STRAY_GUARD_DEPTH = 3
_WRITE_A_GROUP = 'Write `[{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]`.'


class Hook(NamedTuple):
    """A well-formed entry in a table of hooks."""

    event: str
    matcher: str
    fields: dict[str, Any]
    path: KeyPath
    """The path from the table to the entry."""
    group: dict[str, Any]
    """The object that holds the matcher and the list of entries."""


def read_hooks(table: dict[str, Any]) -> Iterator[Hook | HostFault]:
    """Each hook that Claude Code accepts, and a fault for each entry that it does not."""
    for event, groups in table.items():
        if event not in known.HOOK_EVENTS:
            if isinstance(groups, list | dict):  # any other value is taken for a comment
                yield _unknown_event(event)
        elif isinstance(groups, list):
            for index, group in enumerate(groups):
                yield from _read_group(event, group, (event, index))
        elif groups is not None:
            yield HostFault("an event takes a list", _WRITE_A_GROUP, path=(event,))


def stray_guard(document: Any, path: KeyPath = ()) -> KeyPath | None:
    """The path to a guard that is anywhere but directly under `hooks`. That too has the whole file ignored."""
    if path == ("hooks",) and isinstance(document, list) and any(isinstance(item, dict) for item in document):
        return path
    if not isinstance(document, dict) or len(path) >= _STRAY_GUARD_DEPTH:
        return None
    for key, value in document.items():
        key_path = (*path, key)
        if key in GUARD_EVENTS and path != ("hooks",) and value:
            return key_path
        if key_path == ("env",):
            continue
        found = stray_guard(value, key_path)
        if found:
            return found
    return None


def _unknown_event(event: str) -> HostFault:
    why = f"it has no event `{clipped(event)}`"
    meant = near_miss(event, known.HOOK_EVENTS)
    if meant:
        return HostFault(why, f"Did you mean `{meant}`?", path=(event,))
    return HostFault(why, "Use an event such as `PreToolUse` or `Stop`.", is_doubtful=True, path=(event,))


def _read_group(event: str, group: Any, path: KeyPath) -> Iterator[Hook | HostFault]:
    if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
        yield HostFault("it is not inside a `hooks` list", _WRITE_A_GROUP, path=path)
        return
    matcher = group.get("matcher", "")
    if not isinstance(matcher, str):
        yield HostFault("its matcher is not text", "Write tool names joined by `|`.", path=(*path, "matcher"))
        return
    for index, fields in enumerate(group["hooks"]):
        entry_path = (*path, "hooks", index)
        fault = _entry_fault(fields, entry_path)
        if fault:
            yield fault
        else:
            yield Hook(event, matcher, fields, entry_path, group)


def _entry_fault(fields: Any, path: KeyPath) -> HostFault | None:
    schemas = known.data("claude-shapes")["hook"]
    kind = fields.get("type") if isinstance(fields, dict) else None
    if not isinstance(kind, str) or kind not in schemas:
        may_be_new = isinstance(kind, str) and not near_miss(kind, schemas)
        return HostFault("it has no known `type`", _WRITE_A_GROUP, is_doubtful=may_be_new, path=path)
    for violation in violations_of_schema(fields, schemas[kind], "it"):
        if violation.path:
            return HostFault(violation.problem, "Correct the value.", path=(*path, *violation.path))
        return HostFault(violation.problem, _WRITE_A_GROUP, path=path)
    return None
