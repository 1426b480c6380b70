"""Builds values from libyaml's events. Unlike a loader, this can apply the limits before any deep recursion."""

from typing import Any, NamedTuple

import yaml

from gatewright.text.yaml_model import (
    MAX_DEPTH,
    MAX_VALUES,
    KeyPath,
    Parsed,
    Position,
    YamlError,
    YamlLimitError,
    as_text,
    resolve,
)

_TOO_DEEP = f"nests deeper than the limit of {MAX_DEPTH} levels"
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_STRING_TAGS = ("!", "tag:yaml.org,2002:str")
_TAB = "found a tab, where YAML allows only spaces"
_CHARACTERS_PER_VALUE = 200  # a long scalar counts as several values


def parse_events(text: str, strict_indentation: bool) -> Parsed:
    """Do the work of `parse_yaml` for any document."""
    try:
        return _Builder(text, strict_indentation).document()
    except yaml.MarkedYAMLError as error:
        position = _error_position(error)
        if "nesting depth" in str(error.problem):  # libyaml's own limit, met while it looks ahead
            raise YamlLimitError(_TOO_DEEP, position) from None
        if _is_at_a_tab(text, position):
            raise YamlError(_TAB, position) from None
        raise YamlError(str(error.problem), position) from None
    except (yaml.YAMLError, ValueError) as error:
        raise YamlError(str(error).partition("\n")[0], (1, 1)) from None


def _is_at_a_tab(text: str, position: Position) -> bool:
    """libyaml calls a tab a "character that cannot start any token", or blames what comes after it."""
    line_number, column = position
    line = "".join(text.split("\n")[line_number - 1 : line_number])
    indentation = line[: len(line) - len(line.lstrip(" \t"))]
    is_after_indentation_with_tab = "\t" in indentation and column <= len(indentation) + 1
    return is_after_indentation_with_tab or line[column - 1 : column] == "\t"


def _error_position(error: yaml.MarkedYAMLError) -> Position:
    # An unfinished quote or key is best shown where it begins.
    context = str(error.context)
    if error.context_mark and ("quoted" in context or "simple key" in context):
        return _position(error.context_mark)
    if error.problem_mark:
        return _position(error.problem_mark)
    return 1, 1


def _position(mark: Any) -> Position:
    return mark.line + 1, mark.column + 1


class _Anchored(NamedTuple):
    """An anchored value, with what each alias to it adds to the count of values and to the depth."""

    value: Any
    size: int
    height: int


class _Builder:
    def __init__(self, text: str, strict_indentation: bool) -> None:
        self.parser: Any = _PARSER(text)
        self.lines_to_check = text.split("\n") if strict_indentation else []
        self.parsed = Parsed()
        self.anchors: dict[str, _Anchored] = {}
        self.count = 0
        self.deepest = 0  # within the node that is being read

    def document(self) -> Parsed:
        self.parser.get_event()  # the stream's start
        if isinstance(self.parser.get_event(), yaml.DocumentStartEvent):
            self.parsed.value = self._node(self.parser.get_event(), (), 0)
            self.parser.get_event()  # the document's end
            following = self.parser.get_event()
            if not isinstance(following, yaml.StreamEndEvent):
                raise YamlError("a second document begins here", _position(following.start_mark))
        return self.parsed

    def _node(self, event: Any, path: KeyPath, indent: int) -> Any:
        """Read the value that begins with `event`. `indent` is the least that a continuation line may have."""
        position = _position(event.start_mark)
        self.parsed.values[path] = position
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise YamlError(f"*{event.anchor} refers to no anchor", position)
            anchored = self.anchors[event.anchor]
            self._check_limits(anchored.size, len(path) + anchored.height, position)
            return anchored.value
        count_before = self.count
        deepest_before = self.deepest
        self.deepest = 0
        self._check_limits(1, len(path), position)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, indent)
        else:
            value = self._collection(event, path, indent)
        if event.anchor:
            self.anchors[event.anchor] = _Anchored(value, self.count - count_before, self.deepest - len(path))
        self.deepest = max(self.deepest, deepest_before)
        return value

    def _scalar(self, event: Any, indent: int) -> Any:
        self.count += len(event.value) // _CHARACTERS_PER_VALUE
        if event.style in ("'", '"'):
            self._require_indentation(event.start_mark, event.end_mark, indent)
        if event.style or event.tag in _STRING_TAGS:
            return event.value
        return resolve(event.value)

    def _collection(self, event: Any, path: KeyPath, indent: int) -> Any:
        if not event.flow_style:
            indent = event.start_mark.column + 1
        if isinstance(event, yaml.MappingStartEvent):
            value, end_event = self._mapping(path, indent)
        else:
            value, end_event = self._sequence(path, indent)
        if event.flow_style:
            self._require_indentation(event.start_mark, end_event.end_mark, indent, unless_first="]}#")
        return value

    def _sequence(self, path: KeyPath, indent: int) -> tuple[Any, Any]:
        """Return the list and the event that ends it."""
        items: list[Any] = []
        while True:
            event = self.parser.get_event()
            if isinstance(event, yaml.SequenceEndEvent):
                return items, event
            items.append(self._node(event, (*path, len(items)), indent))

    def _mapping(self, path: KeyPath, indent: int) -> tuple[Any, Any]:
        """Return the dictionary and the event that ends it."""
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while True:
            event = self.parser.get_event()
            if isinstance(event, yaml.MappingEndEvent):
                return merged | own, event
            key = as_text(self._node(event, (*path, -1), indent))  # no value has the index -1
            key_path = (*path, key)
            position = _position(event.start_mark)
            if key in own:
                self.parsed.duplicates.append((key_path, position))
            self.parsed.keys[key_path] = position
            value = self._node(self.parser.get_event(), key_path, indent)
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                own[key] = value

    def _check_limits(self, new_values: int, depth: int, position: Position) -> None:
        """Count values that reach this depth, and raise YamlLimitError if there are too many or it is too deep."""
        self.count += new_values
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise YamlLimitError(_TOO_DEEP, position)
        if self.count > MAX_VALUES:
            raise YamlLimitError(f"expands to more than the limit of {MAX_VALUES:,} values", position)

    def _require_indentation(self, start: Any, end: Any, indent: int, unless_first: str = "") -> None:
        """Check a value's continuation lines, except those that begin with a character of `unless_first`."""
        continuation_lines = self.lines_to_check[start.line + 1 : end.line + 1]
        for number, line in enumerate(continuation_lines, start.line + 2):
            content = line.lstrip(" ")
            if content.strip() and len(line) - len(content) < indent and content[0] not in unless_first:
                raise YamlError("this continuation line is not indented under its key", (number, 1))
