"""A JSON file, or a header, as values whose keys can be pointed at."""

import json
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from gatewright.hosts.reading import HostFault
from gatewright.lint.rules.header import DUPLICATE_KEY, header_offset
from gatewright.lint.rules.setup.examples import KIT, MANIFEST
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import MAX_DEPTH, KeyPath

INVALID_JSON = Rule(
    "invalid-json",
    "error",
    "A file of settings, hooks or servers, or a manifest, is not a JSON object. Claude Code loads nothing from it. "
    "A plugin's hooks and servers must also have no BOM.",
    bad={MANIFEST: '{"name": "kit",}\n'},
    good=KIT,
)

# Commas and colons are skipped, since the text is known to be sound.
_JSON_TOKEN = lazy_pattern(
    r'"(?:[^"\\]|\\.)*"'  # a string
    r"|[{}\[\]]"  # a bracket
    r'|[^\s"{}\[\],:]+'  # a number, true, false or null
)
_LOADS_NOTHING = "Claude Code loads nothing from this file"


class Tree(NamedTuple):
    """An object in a file. `locate` gives the offset of a key below it."""

    unit: Unit
    value: dict[str, Any]
    locate: Callable[[KeyPath], int]

    def below(self, *path: str | int) -> "Tree":
        value: Any = self.value
        for part in path:
            value = value[part]
        return Tree(self.unit, value, lambda rest: self.locate((*path, *rest)))

    def at(
        self, rule: Rule, path: KeyPath, message: str, help: str, *, doubtful: bool = False, minor: bool = False
    ) -> Finding:
        """A finding at the key that `path` leads to."""
        return rule.at(self.unit.source, self.locate(path), message, help, doubtful=doubtful, minor=minor)

    def failing(self, rule: Rule, consequence: str, fault: HostFault, path: KeyPath = ()) -> Finding:
        """A finding for a fault in the value that `path` leads to."""
        message = f"{consequence}: {fault.why}."
        return self.at(rule, (*path, *fault.path), message, fault.remedy, doubtful=fault.is_doubtful)


def header_tree(unit: Unit) -> Tree:
    parsed = unit.claude.outcome.parsed

    def locate(path: KeyPath) -> int:
        line, column = parsed.keys.get(path) or parsed.values.get(path) or (1, 1)
        return header_offset(unit, line, column)

    return Tree(unit, unit.claude.fields, locate)


def json_tree(unit: Unit) -> Tree | Finding:
    """Parse a JSON file, or give the finding that says why Claude Code cannot."""
    source = unit.source
    text = source.text
    if unit.kind == "settings file" and not text.strip():
        text = "{}"
    try:
        value = json.loads(text)
        is_too_deep = _depth(value) > MAX_DEPTH
    except json.JSONDecodeError as error:
        return _not_json(unit, error.pos, error.msg)
    except (ValueError, RecursionError):
        is_too_deep = True
    if is_too_deep:
        return _not_json(unit, 0, "It nests too deeply")

    if not isinstance(value, dict):
        message = f"This is not a JSON object, so {_LOADS_NOTHING}."
        return INVALID_JSON.at(source, 0, message, "Put its keys inside `{}`.")
    if unit.pack.plugin and unit.kind in ("hook file", "MCP file") and source.raw.startswith("\ufeff"):
        message = f"This file begins with a BOM, so {_LOADS_NOTHING}."
        return INVALID_JSON.at(source, 0, message, "Save it without one.")
    return Tree(unit, value, lambda path: _key_positions(source.text).offsets.get(path, 0))


def _not_json(unit: Unit, offset: int, reason: str) -> Finding:
    help = f"{reason}. JSON has no comments and no trailing commas."
    return INVALID_JSON.at(unit.source, offset, f"This is not JSON, so {_LOADS_NOTHING}.", help)


def _depth(value: Any) -> int:
    if isinstance(value, dict):
        return 1 + max(map(_depth, value.values()), default=0)
    if isinstance(value, list):
        return 1 + max(map(_depth, value), default=0)
    return 1


def duplicate_keys(tree: Tree) -> Iterator[Finding]:
    """Pasting a second `PreToolUse` or `deny` below the first is the usual way to lose one."""
    source = tree.unit.source
    for key, offset in _key_positions(source.text).replaced:
        # Keys such as "//" and "comment" stand in for comments, and may well repeat.
        if key[:1].isalpha() and key != "comment":
            message = f"`{key}` is given again below, so Claude Code loses this one."
            yield DUPLICATE_KEY.at(source, offset, message, "Merge the two.")


class _KeyPositions:
    """Where each key or item begins in sound JSON, and the keys that a later one replaces."""

    def __init__(self, text: str) -> None:
        self.offsets: dict[KeyPath, int] = {}
        self.replaced: list[tuple[str, int]] = []
        self._tokens = _JSON_TOKEN.finditer(text)
        first = next(self._tokens, None)
        if first and first[0] == "{":
            self._read_container("{", ())

    def _read_container(self, opener: str, path: KeyPath) -> None:
        """Read the members of an object or an array, up to its closing bracket."""
        seen: dict[str | int, int] = {}
        for token in self._tokens:
            if token[0] in ("}", "]"):
                return
            if opener == "{":
                key = json.loads(token[0])
                value = next(self._tokens)[0]
            else:
                key = len(seen)
                value = token[0]

            if key in seen:
                self.replaced.append((clipped(str(key)), seen[key]))
            seen[key] = token.start()
            self.offsets[*path, key] = token.start()
            if value in ("{", "["):
                self._read_container(value, (*path, key))


@lru_cache(maxsize=1)
def _key_positions(text: str) -> _KeyPositions:
    return _KeyPositions(text)
