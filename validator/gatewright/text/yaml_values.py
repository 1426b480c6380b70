"""YAML reduced to JSON types, with the position of every key and value.

Values are built straight from parser events. That keeps the limits ahead of any recursion, and resolves plain
scalars by YAML 1.2, as the hosts do: `no` and dates stay text.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

MAX_DEPTH = 40
MAX_VALUES = 20_000
"""Counted with every alias expanded, which is what makes an alias bomb cheap to refuse."""

KeyPath = tuple[str | int, ...]
Position = tuple[int, int]

_TOO_DEEP = f"nests deeper than the limit of {MAX_DEPTH} levels"
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_WORDS: dict[str, Any] = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?\d{1,30}|(0x[\da-fA-F]{1,30}|0o[0-7]{1,30})", re.ASCII)
_FLOAT = re.compile(r"[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d{1,2})?", re.ASCII)
_SIMPLE_ENTRY = re.compile(r'([A-Za-z][\w-]{0,60}): (?:(\w.*)|"([^"\\]*)")')
_SIMPLE_LINES = 30
# libyaml rejects these or takes them for line breaks; YAML 1.2 parsers read them as ordinary text.
_AWKWARD = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


class YamlError(Exception):
    def __init__(self, problem: str, position: Position) -> None:
        super().__init__(problem)
        self.position = position


class YamlLimitError(YamlError):
    pass


@dataclass
class Parsed:
    value: Any = None
    keys: dict[KeyPath, Position] = field(default_factory=dict)
    values: dict[KeyPath, Position] = field(default_factory=dict)
    duplicates: list[tuple[KeyPath, Position]] = field(default_factory=list)


def parse_yaml(text: str, *, strict_indentation: bool = False) -> Parsed:
    """Positions are (line, column) from 1. Of duplicate keys the last wins.

    With `strict_indentation`, quoted text and [lists] that continue on another line must be indented under
    their key. YAML demands that, and libyaml does not.
    """
    if text.replace("\n", "").isprintable():
        if simple := _parse_simple(text):
            return simple
    else:
        text = _AWKWARD.sub(lambda found: " " if found[0] < "\ud800" else "\ufffd", text)
    try:
        return _Builder(text, strict_indentation).document()
    except yaml.MarkedYAMLError as error:
        unfinished = error.context_mark and ("quoted" in str(error.context) or "simple key" in str(error.context))
        mark = error.context_mark if unfinished else error.problem_mark
        position = _position(mark) if mark else (1, 1)
        if "nesting depth" in str(error.problem):  # libyaml's own limit, met while it looks ahead
            raise YamlLimitError(_TOO_DEEP, position) from None
        raise YamlError(str(error.problem), position) from None
    except (yaml.YAMLError, ValueError) as error:
        raise YamlError(str(error).partition("\n")[0], (1, 1)) from None


def as_text(value: Any) -> str:
    """A value as JavaScript's String() gives it, which is how three of the hosts show one."""
    if isinstance(value, list):
        return ",".join(as_text(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _parse_simple(text: str) -> Parsed | None:
    """Most headers are a few lines of `key: words`, which need no parser. None for anything else."""
    parsed, lines = Parsed({}, values={(): (1, 1)}), text.removesuffix("\n").split("\n")
    for number, line in enumerate(lines, 1):
        entry = _SIMPLE_ENTRY.fullmatch(line)
        if not entry or entry[1] in parsed.value or entry[1] in _WORDS or number > _SIMPLE_LINES:
            return None
        key, plain = entry[1], entry[2]
        if plain and (": " in plain or " #" in plain or plain[-1] in ": "):
            return None
        parsed.value[key] = _resolve(plain) if plain else entry[3]
        parsed.keys[key,], parsed.values[key,] = (number, 1), (number, len(key) + 3)
    return parsed


def _position(mark: Any) -> Position:
    return mark.line + 1, mark.column + 1


def _resolve(plain: str) -> Any:
    if plain in _WORDS:
        return _WORDS[plain]
    if len(plain) > 40:
        return plain
    if integer := _INTEGER.fullmatch(plain):
        return int(plain, 0 if integer[1] else 10)
    return float(plain) if _FLOAT.fullmatch(plain) else plain


class _Builder:
    def __init__(self, text: str, strict_indentation: bool) -> None:
        self.parser: Any = _PARSER(text)
        self.lines = text.split("\n") if strict_indentation else []
        self.parsed = Parsed()
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.count = 0
        self.deepest = 0

    def document(self) -> Parsed:
        self.parser.get_event()
        if isinstance(self.parser.get_event(), yaml.DocumentStartEvent):
            self.parsed.value = self.node(self.parser.get_event(), (), 0)
            self.parser.get_event()
            if not isinstance(extra := self.parser.get_event(), yaml.StreamEndEvent):
                raise YamlError("a second document begins here", _position(extra.start_mark))
        return self.parsed

    def node(self, event: Any, path: KeyPath, indent: int) -> Any:
        """`indent` is the least indentation that a continuation line may have."""
        position = self.parsed.values[path] = _position(event.start_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(f"*{event.anchor} refers to no anchor", position)
            value, size, height = self.anchors[event.anchor]
            self.spend(size, len(path) + height, position)
            return value
        count, deepest, self.deepest = self.count, self.deepest, 0
        self.spend(1, len(path), position)
        if isinstance(event, yaml.ScalarEvent):
            plain = not event.style and event.tag not in ("!", "tag:yaml.org,2002:str")
            value = _resolve(event.value) if plain else event.value
            self.count += len(event.value) // 200
            if event.style in ("'", '"'):
                self.require_indentation(event.start_mark, event.end_mark, indent, "")
        else:
            inner = indent if event.flow_style else event.start_mark.column + 1
            if isinstance(event, yaml.MappingStartEvent):
                value, end = self.mapping(path, inner)
            else:
                value, end = self.sequence(path, inner)
            if event.flow_style:
                self.require_indentation(event.start_mark, end.end_mark, indent, "]}#")
        if event.anchor:
            self.anchors[event.anchor] = (value, self.count - count, self.deepest - len(path))
        self.deepest = max(self.deepest, deepest)
        return value

    def sequence(self, path: KeyPath, indent: int) -> tuple[Any, Any]:
        items: list[Any] = []
        while not isinstance(event := self.parser.get_event(), yaml.SequenceEndEvent):
            items.append(self.node(event, (*path, len(items)), indent))
        return items, event

    def mapping(self, path: KeyPath, indent: int) -> tuple[Any, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := self.parser.get_event(), yaml.MappingEndEvent):
            key = as_text(self.node(event, (*path, -1), indent))
            if key in own:
                self.parsed.duplicates.append(((*path, key), _position(event.start_mark)))
            self.parsed.keys[(*path, key)] = _position(event.start_mark)
            value = self.node(self.parser.get_event(), (*path, key), indent)
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                own[key] = value
        return merged | own, event

    def spend(self, values: int, depth: int, position: Position) -> None:
        self.count += values
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise YamlLimitError(_TOO_DEEP, position)
        if self.count > MAX_VALUES:
            raise YamlLimitError(f"expands to more than the limit of {MAX_VALUES:,} values", position)

    def require_indentation(self, start: Any, end: Any, indent: int, exempt: str) -> None:
        for number, line in enumerate(self.lines[start.line + 1 : end.line + 1], start.line + 2):
            content = line.lstrip(" ")
            if content.strip() and len(line) - len(content) < indent and content[0] not in exempt:
                raise YamlError("this continuation line is not indented under its key", (number, 1))
