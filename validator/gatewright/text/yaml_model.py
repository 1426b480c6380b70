"""What the two YAML parsers share: their result, their errors, their limits, and the meaning of a scalar."""

import re
from dataclasses import dataclass, field
from typing import Any

from gatewright.text.patterns import lazy_pattern

MAX_DEPTH = 40
MAX_VALUES = 20_000
"""Counted with every alias expanded, which is what makes an alias bomb cheap to refuse."""

KeyPath = tuple[str | int, ...]
"""The keys and list indexes that lead from the top of a document to a value."""
Position = tuple[int, int]
"""A line and a column, counted from 1."""

CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_LONGEST_NUMBER = 40
_INTEGER = lazy_pattern(r"[-+]?\d{1,30}|(?P<prefixed>0x[\da-fA-F]{1,30}|0o[0-7]{1,30})", re.ASCII)
_FLOAT = lazy_pattern(r"[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d{1,2})?", re.ASCII)


class YamlError(Exception):
    """The text is not valid YAML."""

    def __init__(self, problem: str, position: Position) -> None:
        super().__init__(problem)
        self.position = position


class YamlLimitError(YamlError):
    """The text nests too deeply, or expands to too many values."""


@dataclass
class Parsed:
    """A document's value, with the position of each key, each value and each repeated key."""

    value: Any = None
    keys: dict[KeyPath, Position] = field(default_factory=dict)
    values: dict[KeyPath, Position] = field(default_factory=dict)
    duplicates: list[tuple[KeyPath, Position]] = field(default_factory=list)


def resolve(scalar: str) -> Any:
    """The value of an unquoted scalar. It follows YAML 1.2, as the hosts do, so `no` and dates stay text."""
    if scalar in CONSTANTS:
        return CONSTANTS[scalar]
    if len(scalar) > _LONGEST_NUMBER:
        return scalar
    integer = _INTEGER.fullmatch(scalar)
    if integer and integer["prefixed"]:
        return int(scalar, base=0)
    if integer:
        return int(scalar)
    if _FLOAT.fullmatch(scalar):
        return float(scalar)
    return scalar


def as_text(value: Any) -> str:
    """A value as JavaScript's String() gives it, which is how three of the hosts show one."""
    if value is None:
        return ""
    if isinstance(value, list):
        return ",".join(as_text(item) for item in value)
    if isinstance(value, dict):
        return "[object Object]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
