"""Checks on the types of the values in a file's frontmatter."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from gatewright.hosts.reading import Reading, dropped
from gatewright.hosts.refusals import kind_of, line_of
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import Parsed


class Field(NamedTuple):
    """What a host accepts as the value of a key."""

    accepts: Callable[[Any], bool]
    expected: str
    """The end of the sentence "It must be ..."."""


def is_text(value: Any) -> bool:
    return isinstance(value, str)


def is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(is_text(item) for item in value)


def is_mapping_of(value: Any, accepts: Callable[[Any], bool]) -> bool:
    return isinstance(value, dict) and all(accepts(item) for item in value.values())


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)  # isinstance() would let a boolean through


def _is_count(value: Any) -> bool:
    return _is_number(value) and value > 0 and value % 1 == 0


TEXT = Field(is_text, "text")
LIST_OF_TEXT = Field(is_list_of_text, "a list of text")
BOOLEAN = Field(lambda value: isinstance(value, bool), "true or false")
NUMBER = Field(_is_number, "a number")
COUNT = Field(_is_count, "a whole number above 0")
MAPPING = Field(lambda value: isinstance(value, dict), "a mapping")


def matching(pattern: str, expected: str) -> Field:
    """A field for text that matches the whole pattern."""

    def accepts(value: Any) -> bool:
        return is_text(value) and bool(re.fullmatch(pattern, value, re.DOTALL))

    return Field(accepts, expected)


def invalid_field(fields: dict[str, Any], schema: dict[str, Field], parsed: Parsed, effect: str = "") -> Reading | None:
    """The refusal for the first value that the schema does not accept. `effect` is added to its reason."""
    for key, value in fields.items():
        if key in schema and not schema[key].accepts(value):
            reason = f"`{key}` is {_describe(value)}, which is not a valid value{effect}"
            remedy = f"`{key}` must be {schema[key].expected}."
            return dropped(reason, remedy, line_of(parsed, key))
    return None


def _describe(value: Any) -> str:
    if isinstance(value, str) and value:
        return f"`{clipped(value)}`"
    if isinstance(value, list):
        odd_items = [item for item in value if not isinstance(item, str)]
        if odd_items:
            return f"a list that holds {kind_of(odd_items[0])}"
    return kind_of(value)
