"""Models libyaml by its differences from `parse_yaml`. Codex uses it directly, and Copilot CLI through serde_yaml.

The helpers that look up how a value was written also serve the model of js-yaml.
"""

import re
from typing import Any

from gatewright.hosts.refusals import DuplicateKeyError
from gatewright.text.patterns import lazy_pattern
from gatewright.text.yaml_values import Parsed, Position, YamlError, parse_yaml

UNPRINTABLE = lazy_pattern("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
INFINITY_OR_NAN = r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"

_OTHER_LINE_BREAK = lazy_pattern("\r\n?|[\x85\u2028\u2029]")
# What may come before a value: an `&anchor` and a `!tag`, in either order.
_ANCHOR_AND_TAG = lazy_pattern(r"(?:&\S+\s*)?(?P<tag>!\S*)?\s*(?:&\S+\s*)?")
_END_OF_WORD = lazy_pattern(r"[\s,\]}]")
_SERDE_NUMBER = lazy_pattern(
    r"""
    (?![-+]?0\d+$)  # digits with a leading zero stay text
    [-+]?
    (?: 0b[01]+
      | 0x[\da-fA-F]+
      | 0o[0-7]+
      | (?:\d+(?:\.\d*)?|\.\d+) (?:[eE][-+]?\d+)?
    )
    """,
    re.ASCII | re.VERBOSE,
)


def parse_libyaml(header: str, *, strict_indentation: bool = False) -> Parsed:
    unprintable = UNPRINTABLE.search(header)
    if unprintable:
        raise control_character_error(header, unprintable.start())
    text = _OTHER_LINE_BREAK.sub("\n", header)
    return parse_yaml(text, strict_indentation=strict_indentation)


def parse_serde_yaml(header: str) -> Parsed:
    """Parse as libyaml does, but refuse any duplicate key, and give the top-level scalars serde's types."""
    parsed = parse_libyaml(header)
    reject_duplicate_keys(parsed)
    if not isinstance(parsed.value, dict):
        return parsed
    lines = _split_lines(header)
    for key, value in parsed.value.items():
        if type(value) in (str, int, float) and (key,) in parsed.values:
            tag, written = tag_and_text_at(lines, parsed.values[key,])
            parsed.value[key] = _serde_scalar(value, tag, first_word(written))
    return parsed


def _serde_scalar(value: str | float, tag: str, word: str) -> Any:
    """What serde makes of a scalar whose written form begins with `word`."""
    if tag == "!" and not word:
        return None
    if tag or word.startswith("*"):
        return value
    if re.fullmatch(INFINITY_OR_NAN, word) and " " not in str(value):
        return None  # the host converts to JSON, which has no such numbers
    if isinstance(value, str) and value != word:
        return value  # it is quoted, or has several words
    if _SERDE_NUMBER.fullmatch(word):
        return 0  # only the type matters to the host
    return word


def reject_duplicate_keys(parsed: Parsed) -> None:
    if parsed.duplicates:
        path, position = parsed.duplicates[0]
        raise DuplicateKeyError(path, position)


def control_character_error(header: str, offset: int) -> YamlError:
    line = header.count("\n", 0, offset) + 1
    return YamlError(f"it holds the control character U+{ord(header[offset]):04X}", (line, 1))


def word_at(header: str, position: Position) -> str:
    """A one-word value as it was written, such as 1.10, which parsing turns into 1.1."""
    _, written = tag_and_text_at(_split_lines(header), position)
    return first_word(written)


def tag_and_text_at(lines: list[str], position: Position) -> tuple[str, str]:
    """The tag of the value at a position, or "" if it has none, and the start of the value as it was written."""
    line, column = position
    if line > len(lines):
        return "", ""
    written = lines[line - 1][column - 1 : column + 200]
    prefix = _ANCHOR_AND_TAG.match(written)
    if not prefix:
        return "", written
    return prefix["tag"] or "", written[prefix.end() :]


def first_word(written: str) -> str:
    return _END_OF_WORD.split(written, maxsplit=1)[0]


def indentation(line: str) -> int:
    """The number of spaces that a line begins with. YAML does not count tabs."""
    return len(line) - len(line.lstrip(" "))


def _split_lines(header: str) -> list[str]:
    return _OTHER_LINE_BREAK.sub("\n", header).split("\n")
