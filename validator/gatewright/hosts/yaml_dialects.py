"""The hosts' YAML libraries, as their differences from `parse_yaml`.

Codex uses libyaml as it comes. OpenCode has js-yaml 3 and Gemini CLI js-yaml 4.
"""

import re
from dataclasses import dataclass
from typing import Any, Literal

from gatewright.hosts.refusals import DuplicateKeyError, clipped
from gatewright.text.yaml_values import KeyPath, Parsed, Position, YamlError, parse_yaml

JS_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
"""What JavaScript's trim() removes."""

_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_LIBYAML_BREAK = re.compile("\r\n?|[\x85\u2028\u2029]")
_PROPERTIES = re.compile(r"(?:&\S+\s*)?(!\S*)?\s*(?:&\S+\s*)?")
_WORD = re.compile(r"[^\s,\]}]*")

# Characters that js-yaml reads as text and libyaml does not travel through the parser in a private-use plane.
_PLANE = 0xF0000
_TO_MASK = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_MASKED = re.compile("[\U000f0000-\U000fffff]")
_SURROGATE_ESCAPE = re.compile(r"\\u(?=[dD][89a-fA-F][\da-fA-F]{2})")
_ODD_ANCHOR = re.compile(r"^([ ]*[\w-]+:[ \t]+&)[\w-]*[^\w\s,\[\]{}-][^\s,\[\]{}]*", re.MULTILINE | re.ASCII)
_BLOCK_SCALAR_KEY = re.compile(r"[:-][ \t]+[|>][-+\d]{0,2}(?:[ \t]+#|[ \t]*$)")
_KNOWN_TAG = re.compile(r"!|!!(?:str|int|float|bool|null|map|seq|set|omap|pairs|binary|timestamp|merge)")
_DATE = re.compile(
    r"\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?",
    re.ASCII,
)
_NOT_FINITE = r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"
_NUMBER = {
    3: re.compile(
        r"(?!.*_$)(?:[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]+|[1-9][\d_]*(?::[0-5]?\d)+|\d[\d_]*(?::[0-5]?\d)+\.[\d_]*"
        rf"|(?:0|[1-9][\d_]*)(?:\.[\d_]*)?(?:[eE][-+]?\d+)?)|\.[\d_]+(?:[eE][-+]?\d+)?|{_NOT_FINITE})",
        re.ASCII,
    ),
    4: re.compile(
        r"[-+]?(?:0b[01]+|0x[\da-fA-F]+|0o[0-7]+|\d+(?:\.\d*)?(?:[eE][-+]?\d{1,2})?)"
        rf"|\.\d+(?:[eE][-+]?\d{{1,2}})?|{_NOT_FINITE}",
        re.ASCII,
    ),
}


@dataclass(frozen=True)
class Date:
    written: str


def parse_libyaml(header: str, *, strict_indentation: bool = False) -> Parsed:
    if found := _UNPRINTABLE.search(header):
        raise _control_character(header, found.start())
    return parse_yaml(_LIBYAML_BREAK.sub("\n", header), strict_indentation=strict_indentation)


def word_at(header: str, position: Position) -> str:
    """A one-word value as it is spelt, such as 1.10, which parsing makes 1.1."""
    return _first_word(_LIBYAML_BREAK.sub("\n", header).split("\n"), position)


def parse_js_yaml(header: str, version: Literal[3, 4]) -> Parsed:
    if "\0" in header:
        raise _control_character(header, header.index("\0"))
    text = header.replace("\r\n", "\n").replace("\r", "\n")
    masked = _SURROGATE_ESCAPE.sub(r"\\U000F", _TO_MASK.sub(lambda found: chr(_PLANE + ord(found[0])), text))
    is_masked = masked != text
    if "&" in masked:
        masked = _ODD_ANCHOR.sub(r"\1unused", masked)
    if "\t" in masked:
        masked = _without_leading_tabs(masked, version)
    parsed = parse_yaml(masked + "\n")
    if parsed.duplicates:
        raise DuplicateKeyError(*parsed.duplicates[0])
    lines = masked.split("\n")
    if "!" in text:
        for position in (*parsed.keys.values(), *parsed.values.values()):
            tag = _tag_and_rest(lines, position)[0]
            if tag and not _KNOWN_TAG.fullmatch(tag):
                raise YamlError(f"{clipped(tag)} is an unknown tag", position)

    def converted(value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return {key: converted(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [converted(item, (*path, index)) for index, item in enumerate(value)]
        position = parsed.values.get(path)
        if position is None or value is None or isinstance(value, bool):
            return value
        if isinstance(value, str) and is_masked:
            value = _unmasked(value)
            _require_printable(value, text, _tag_and_rest(lines, position)[1], position)
        return _typed(value, lines, position, version)

    parsed.value = converted(parsed.value, ())
    return parsed


def _control_character(header: str, offset: int) -> YamlError:
    line = header.count("\n", 0, offset) + 1
    return YamlError(f"it holds the control character U+{ord(header[offset]):04X}", (line, 1))


def _require_printable(value: str, header: str, written: str, position: Position) -> None:
    """Comments may hold anything, and quoted text anything from the space upwards."""
    for character in set(_UNPRINTABLE.findall(value)):
        if (character < " " or written[:1] not in "\"'") and character in header:
            raise YamlError(f"it holds the control character U+{ord(character):04X}", position)


def _unmasked(value: str) -> str:
    value = _MASKED.sub(lambda found: chr(ord(found[0]) - _PLANE), value).replace("\\U000F", "\\u")
    return value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _tag_and_rest(lines: list[str], position: Position) -> tuple[str, str]:
    line, column = position
    written = lines[line - 1][column - 1 : column + 200] if line <= len(lines) else ""
    properties = _PROPERTIES.match(written)
    return (properties[1] or "", written[properties.end() :]) if properties else ("", written)


def _first_word(lines: list[str], position: Position) -> str:
    word = _WORD.match(_tag_and_rest(lines, position)[1])
    return word[0] if word else ""


def _typed(value: str | float, lines: list[str], position: Position, version: int) -> Any:
    """js-yaml knows dates, and each version has its own idea of a number."""
    if isinstance(value, str) and not (0 < len(value) <= 100 and value[0] in "0123456789+-."):
        return value
    tag, written = _tag_and_rest(lines, position)
    if tag or written[:1] in "\"'|>*":
        return value
    spelling = value if isinstance(value, str) else _first_word(lines, position)
    if _NUMBER[version].fullmatch(spelling):
        # Only the type matters to a host, so rare notations are not evaluated.
        return 1 if isinstance(value, str) else value
    return Date(spelling) if _DATE.fullmatch(spelling) else spelling


def _without_leading_tabs(text: str, version: int) -> str:
    """js-yaml counts only the spaces before a line's first tab. Version 4 refuses a key after such a tab."""
    lines, block_indent, is_first = [], None, False
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        content = line.lstrip(" \t")
        if block_indent is not None and (indent > block_indent or indent == len(line)):
            if is_first and indent < len(line):
                is_first = False
                if line[indent] == "\t":
                    line = line[:indent] + chr(_PLANE + 9) + line[indent + 1 :]
            lines.append(line)
            continue
        block_indent, is_first = (indent, True) if _BLOCK_SCALAR_KEY.search(line) else (None, False)
        if content.startswith("-\t"):
            line = line.replace("-\t", "- ", 1)
            content = line.lstrip(" \t")
        is_entry = ": " in content or content.endswith(":") or content.startswith("- ")
        if version == 3 or not is_entry or content.startswith("#"):
            line = line[:indent] + content
        lines.append(line)
    return "\n".join(lines)


def as_node_reads(raw: str) -> str:
    """`Source.raw` with U+FFFD for what is not UTF-8."""
    return raw if raw.isascii() else raw.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
