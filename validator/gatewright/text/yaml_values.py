"""YAML reduced to JSON types, with the position of every key and value.

The simplest documents are parsed here, and all others by libyaml in `yaml_events`.
"""

import json
import re

from gatewright.text.patterns import lazy_pattern
from gatewright.text.yaml_model import (
    CONSTANTS,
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

__all__ = [
    "MAX_DEPTH",
    "MAX_VALUES",
    "KeyPath",
    "Parsed",
    "Position",
    "YamlError",
    "YamlLimitError",
    "as_text",
    "parse_yaml",
]

_SIMPLE_ENTRY = lazy_pattern(
    r"(?P<key>[A-Za-z][\w-]{0,60}): (?:"
    r"(?P<plain>\w.*)"  # key: some words
    r'|(?P<quoted>"(?:[^"\\]++|\\["\\n])*+")'  # key: "some words"
    r"|\[(?P<items>\w[\w ,./-]*)\])"  # key: [a, b]
)
_LIST_ITEM = lazy_pattern(r"[^ ,](?:[^,]*[^ ,])?")
_MAX_SIMPLE_LINES = 30
# libyaml rejects these or takes them for line breaks; YAML 1.2 parsers read them as ordinary text.
_AWKWARD_CHARACTER = lazy_pattern("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def parse_yaml(text: str, *, strict_indentation: bool = False) -> Parsed:
    """Parse one document, or raise YamlError. Of duplicate keys the last wins.

    With `strict_indentation`, quoted text and [lists] that continue on another line must be indented under
    their key. YAML demands that, and libyaml does not.
    """
    if text.replace("\n", "").isprintable():
        parsed = _parse_simple(text)
        if parsed:
            return parsed
    else:
        text = _AWKWARD_CHARACTER.sub(_harmless_character, text)
    # Imported here because PyYAML takes longer to load than a skill takes to lint.
    from gatewright.text.yaml_events import parse_events

    return parse_events(text, strict_indentation)


def _harmless_character(awkward: re.Match[str]) -> str:
    if awkward[0] < "\ud800":  # a control character or a line separator
        return " "
    return "\ufffd"


def _parse_simple(text: str) -> Parsed | None:
    """Parse a few lines of `key: words` or `key: [a, b]`, as most headers are. Return None for anything else."""
    lines = text.removesuffix("\n").split("\n")
    if len(lines) > _MAX_SIMPLE_LINES:
        return None
    parsed = Parsed({}, values={(): (1, 1)})
    for number, line in enumerate(lines, 1):
        entry = _SIMPLE_ENTRY.fullmatch(line)
        if not entry:
            return None
        key, plain, quoted, _ = entry.groups()
        if key in parsed.value or key in CONSTANTS:
            return None
        if plain:
            if ": " in plain or " #" in plain or plain[-1] in ": ":
                return None
            parsed.value[key] = resolve(plain)
        elif quoted:
            parsed.value[key] = json.loads(quoted)
        else:
            items = list(_LIST_ITEM.finditer(line, *entry.span("items")))
            if len(items) != line.count(",") + 1 or any(item[0].startswith("-") for item in items):
                return None
            parsed.value[key] = [resolve(item[0]) for item in items]
            for index, item in enumerate(items):
                parsed.values[(key, index)] = (number, item.start() + 1)
        parsed.keys[(key,)] = (number, 1)
        parsed.values[(key,)] = (number, len(key) + len(": ") + 1)
    return parsed
