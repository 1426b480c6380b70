"""Checks values against the JSON Schemas in schema/, and says what is wrong in our own words."""

import json
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from gatewright.pack import pack_folder
from gatewright.text.similar import near_miss
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath, as_text

_JSON_TYPES: dict[type, str] = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
_TYPE_WORDING = {
    "string": "text",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "array": "a list",
    "object": "a mapping",
    "null": "empty",
}
_BOUND_WORDING = {"minimum": "at least", "exclusiveMinimum": "more than", "maximum": "at most"}


class Violation(NamedTuple):
    """One thing that is wrong with the value at `path`, or with its key."""

    path: KeyPath
    problem: str
    suggestion: str | None = None
    is_about_key: bool = False


class _Failure(NamedTuple):
    """A keyword of a subschema that the value at `path` does not satisfy."""

    path: KeyPath
    keyword: str
    value: Any
    subschema: Any


class _UnsupportedKeywordError(Exception):
    """The schema uses a keyword that only the jsonschema library can check."""


@cache
def schema(name: str) -> dict[str, Any]:
    """The schema in schema/NAME.schema.json."""
    with open(os.path.join(pack_folder(), "schema", f"{name}.schema.json"), "rb") as file:
        loaded: dict[str, Any] = json.load(file)
    return loaded


def violations(value: Any, name: str) -> Iterator[Violation]:
    """What is wrong with a value, by the schema of this name."""
    return violations_of_schema(value, schema(name))


def violations_of_schema(value: Any, demands: dict[str, Any], whole: str = "`the file`") -> Iterator[Violation]:
    """What is wrong with a value, by the schema `demands`. `whole` is what the messages call the value itself."""
    for failure in _failures(value, demands):
        if failure.keyword == "additionalProperties":
            yield from _unknown_keys(failure)
        else:
            yield _violation(failure, _subject(failure.path, whole))


def _unknown_keys(failure: _Failure) -> Iterator[Violation]:
    known = failure.subschema["properties"]
    for key in failure.value:
        if key not in known:
            problem = f"`{clipped(key)}` is not a known key"
            yield Violation((*failure.path, key), problem, near_miss(key, known), is_about_key=True)


def _subject(path: KeyPath, whole: str) -> str:
    """What a message calls the value at this path."""
    subject = whole
    keys = [part for part in path if isinstance(part, str)]
    if keys:
        subject = f"`{clipped(keys[-1])}`"
    if path and isinstance(path[-1], int):
        return f"An item of {subject}"
    return subject


def _violation(failure: _Failure, subject: str) -> Violation:
    path, keyword, value, subschema = failure
    wanted = subschema[keyword]
    if keyword == "required":
        missing = ", ".join(f"`{key}`" for key in wanted if key not in value)
        return Violation(path, f"{subject} lacks {missing}")
    if keyword == "enum":
        choices = [str(choice) for choice in wanted]
        if value in choices:
            return Violation(path, f"{subject} must be {value}, without quotes")
        problem = f"{subject} must be {_either(choices)}, not {_described(value)}"
        return Violation(path, problem, near_miss(as_text(value), choices))
    if keyword == "type":
        return _wrong_type(failure, subject)
    if keyword in _BOUND_WORDING:
        return Violation(path, f"{subject} must be {_BOUND_WORDING[keyword]} {wanted}, not {_described(value)}")
    return Violation(path, f"{subject} cannot be {_described(value)} ({keyword}: {wanted})")


def _wrong_type(failure: _Failure, subject: str) -> Violation:
    types = failure.subschema["type"]
    if isinstance(types, str):
        types = [types]
    wanted = _either([_TYPE_WORDING[name] for name in types if name != "null"])
    found = _described(failure.value)
    if isinstance(failure.value, str):
        found = f"the text {found}"
    suggestion = None
    if "boolean" in types:
        suggestion = near_miss(as_text(failure.value), ["true", "false"])
    return Violation(failure.path, f"{subject} must be {wanted}, not {found}", suggestion)


def _either(choices: list[str]) -> str:
    """Join choices as in "a, b or c"."""
    *others, last = choices
    if not others:
        return last
    return f"{', '.join(others)} or {last}"


def _described(value: Any) -> str:
    if value is None or type(value) in (list, dict):
        return _TYPE_WORDING[_JSON_TYPES[type(value)]]
    return f"`{clipped(as_text(value))}`"


def _failures(value: Any, root: dict[str, Any]) -> list[_Failure]:
    try:
        return list(_simple_failures(value, root, root, ()))
    except _UnsupportedKeywordError:
        # Imported only here because that takes longer than the rest of a one-file run.
        from jsonschema import Draft202012Validator

    return [
        _Failure(tuple(error.absolute_path), str(error.validator), error.instance, error.schema)
        for error in Draft202012Validator(root).iter_errors(value)
    ]


def _has_type(value: Any, types: str | list[str]) -> bool:
    if _JSON_TYPES[type(value)] in types:
        return True
    if type(value) is int:
        return "number" in types
    return type(value) is float and "integer" in types and value.is_integer()


_SIMPLE_CHECKS: dict[str, Callable[[Any, Any], bool]] = {
    "type": _has_type,
    "enum": lambda value, choices: not isinstance(value, bool) and value in choices,
    "required": lambda value, keys: not isinstance(value, dict) or value.keys() >= set(keys),
    "minimum": lambda value, bound: type(value) not in (int, float) or value >= bound,
    "exclusiveMinimum": lambda value, bound: type(value) not in (int, float) or value > bound,
    "maximum": lambda value, bound: type(value) not in (int, float) or value <= bound,
}
_ANNOTATIONS = {"$defs", "$schema", "title", "description", "x-if-invalid", "x-severity", "x-reserved", "x-choices"}
_SIMPLE_KEYWORDS = {*_SIMPLE_CHECKS, *_ANNOTATIONS, "$ref", "items", "properties", "additionalProperties"}


def _simple_failures(value: Any, subschema: Any, root: dict[str, Any], path: KeyPath) -> Iterator[_Failure]:
    """Check the commonest keywords without the jsonschema library."""
    if not _SIMPLE_KEYWORDS.issuperset(subschema):
        raise _UnsupportedKeywordError
    if "$ref" in subschema:
        definition = root["$defs"][subschema["$ref"].rpartition("/")[2]]
        yield from _simple_failures(value, definition, root, path)
    for keyword, wanted in subschema.items():
        if keyword in _SIMPLE_CHECKS and not _SIMPLE_CHECKS[keyword](value, wanted):
            yield _Failure(path, keyword, value, subschema)
    if isinstance(value, list) and "items" in subschema:
        for index, item in enumerate(value):
            yield from _simple_failures(item, subschema["items"], root, (*path, index))
    elif isinstance(value, dict):
        properties = subschema.get("properties", {})
        additional = subschema.get("additionalProperties")
        if additional is False and value.keys() - properties.keys():
            yield _Failure(path, "additionalProperties", value, subschema)
        for key, item in value.items():
            item_schema = properties.get(key, additional)
            if isinstance(item_schema, dict):
                yield from _simple_failures(item, item_schema, root, (*path, key))
