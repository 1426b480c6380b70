"""Models js-yaml by its differences from `parse_yaml`. OpenCode has version 3, and Gemini CLI version 4.

`parse_yaml` is built on libyaml. So the text is first rewritten wherever js-yaml allows more than libyaml does, then
parsed, and then its scalars are given the types that js-yaml would give them.
"""

import re
from dataclasses import dataclass
from typing import Any, Literal

from gatewright.hosts.libyaml import (
    INFINITY_OR_NAN,
    UNPRINTABLE,
    control_character_error,
    first_word,
    indentation,
    reject_duplicate_keys,
    tag_and_text_at,
)
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath, Parsed, Position, YamlError, parse_yaml

JS_WHITESPACE = (
    "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff"
    "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
)
"""The characters that JavaScript's trim() removes."""

_MAX_REWRITES = 6

# js-yaml reads some characters as text that libyaml does not. To get them through the parser, they are masked:
# moved to a private-use plane, and moved back afterwards.
_PRIVATE_PLANE = 0xF0000
_NEEDS_MASK = lazy_pattern("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_MASKED = lazy_pattern("[\U000f0000-\U000fffff]")
_SURROGATE_ESCAPE = lazy_pattern(r"\\u(?=[dD][89a-fA-F][\da-fA-F]{2})")

# An anchor whose name libyaml refuses, as in `key: &a.b`.
_PUNCTUATED_ANCHOR = lazy_pattern(r"^([ ]*[\w-]+:[ \t]+&)[\w-]*[^\w\s,\[\]{}-][^\s,\[\]{}]*", re.MULTILINE | re.ASCII)
# The end of a line such as `key: |` or `- >-`.
_OPENS_BLOCK_SCALAR = lazy_pattern(r"[:-][ \t]+[|>][-+\d]{0,2}(?:[ \t]+#|[ \t]*$)")
_BLOCK_MARK_WITHOUT_INDENT = lazy_pattern(r"[|>](?![-+]?\d)")
_COMMENT_TOUCHING_BLOCK_MARK = lazy_pattern(r"[|>][-+\d]{0,2}#")
_LIST_ITEM_OR_KEY = lazy_pattern(r"- |[^\"'\[{:]*:(?:\s|$)")
_QUOTED_SCALAR = lazy_pattern(r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'""", re.DOTALL)
_COLON_BEFORE_INDICATOR = lazy_pattern(r":(?=[?,\[\]{}])")
_KNOWN_TAG = lazy_pattern(r"!|!!(?:str|int|float|bool|null|map|seq|set|omap|pairs|binary|timestamp|merge)")

_DATE = lazy_pattern(
    r"""
      \d{4}-\d\d-\d\d                          # a date alone
    | \d{4}-\d\d?-\d\d? (?:[Tt]|[ \t]+)        # or a date,
      \d\d?:\d\d:\d\d (?:\.\d*)?               # a time
      (?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?     # and perhaps a zone
    """,
    re.ASCII | re.VERBOSE,
)
_NUMBER_IN_VERSION_3 = lazy_pattern(
    rf"""
    (?!.*_$)
    (?: [-+]?
        (?: 0b[01_]+
          | 0x[\da-fA-F_]+
          | 0[0-7_]+
          | [1-9][\d_]* (?::[0-5]?\d)+         # base 60, as in 12:30
          | \d[\d_]* (?::[0-5]?\d)+ \.[\d_]*   # base 60 with a fraction
          | (?:0|[1-9][\d_]*) (?:\.[\d_]*)? (?:[eE][-+]?\d+)?
        )
      | \.[\d_]+ (?:[eE][-+]?\d+)?
      | {INFINITY_OR_NAN}
    )
    """,
    re.ASCII | re.VERBOSE,
)
_NUMBER_IN_VERSION_4 = lazy_pattern(
    rf"""
      [-+]?
      (?: 0b[01]+
        | 0x[\da-fA-F]+
        | 0o[0-7]+
        | \d+ (?:\.\d*)? (?:[eE][-+]?\d\d?)?
      )
    | \.\d+ (?:[eE][-+]?\d\d?)?
    | {INFINITY_OR_NAN}
    """,
    re.ASCII | re.VERBOSE,
)
_NUMBER_BY_VERSION = {3: _NUMBER_IN_VERSION_3, 4: _NUMBER_IN_VERSION_4}


@dataclass(frozen=True)
class Date:
    """A value that js-yaml reads as a date, and so not as text."""

    written: str


def decode_like_node(raw: str) -> str:
    """`Source.raw` as Node.js decodes the file, with U+FFFD for whatever is not UTF-8."""
    if raw.isascii():
        return raw
    return raw.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


def parse_js_yaml(header: str, version: Literal[3, 4]) -> Parsed:
    if "\0" in header:
        raise control_character_error(header, header.index("\0"))
    original = header.replace("\r\n", "\n").replace("\r", "\n")

    text = _mask(original)
    is_masked = text != original
    if "&" in text:
        text = _PUNCTUATED_ANCHOR.sub(r"\1unused", text)
    if "\t" in text:
        text = _without_leading_tabs(text, version)

    lines = text.removesuffix("\n").split("\n")
    parsed = _parse_leniently(lines, version)
    reject_duplicate_keys(parsed)
    if "!" in original:
        _reject_unknown_tags(parsed, lines)

    converter = _ValueConverter(parsed, original, lines, version, is_masked)
    parsed.value = converter.convert(parsed.value, ())
    return parsed


def _mask(text: str) -> str:
    text = _NEEDS_MASK.sub(lambda found: chr(ord(found[0]) + _PRIVATE_PLANE), text)
    return _SURROGATE_ESCAPE.sub(r"\\U000F", text)


def _unmask(value: str) -> str:
    value = _MASKED.sub(lambda found: chr(ord(found[0]) - _PRIVATE_PLANE), value)
    value = value.replace("\\U000F", "\\u")
    # The round trip joins each pair of surrogates into one character.
    return value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _without_leading_tabs(text: str, version: int) -> str:
    """Rewrite the lines that are indented with tabs, so that libyaml reads them as js-yaml does."""
    lines = text.split("\n")
    parent_indent = -1
    in_block_scalar = False
    block_opening = None  # the index of the line with the block's | or >, until its first line of text is seen
    for index, line in enumerate(lines):
        indent = indentation(line)
        if in_block_scalar and indent == len(line):
            continue
        if in_block_scalar and indent > parent_indent:
            if block_opening is not None and line[indent] == "\t":
                lines[block_opening] = _with_explicit_indent(lines[block_opening], indent - parent_indent)
            block_opening = None
            continue

        content = line.lstrip(" \t")
        if content.startswith("-\t"):
            line = line.replace("-\t", "- ", 1)
        if in_block_scalar and not content:
            lines[index] = "#"  # a blank line with a tab ends a block scalar, as a comment does
        else:
            lines[index] = _reindent(line, lines[index - 1], parent_indent, version)

        if _is_blank_or_comment(content):
            in_block_scalar = False
        else:
            in_block_scalar = bool(_OPENS_BLOCK_SCALAR.search(line))
            block_opening = index
            parent_indent = indent
    return "\n".join(lines)


def _with_explicit_indent(opening: str, indent: int) -> str:
    """Turn `key: |` into `key: |2`. Without that, libyaml refuses a block scalar whose text starts with a tab."""
    if indent > 9:  # YAML allows only one digit
        return opening
    return _BLOCK_MARK_WITHOUT_INDENT.sub(rf"\g<0>{indent}", opening, count=1)


def _reindent(line: str, previous_line: str, parent_indent: int, version: int) -> str:
    """A line without the tabs in its indentation, unless js-yaml refuses those as well."""
    indent = indentation(line)
    content = line.lstrip(" \t")
    if _is_blank_or_comment(content) or not _LIST_ITEM_OR_KEY.match(content):
        return line[:indent] + content  # js-yaml counts only the spaces before the first tab
    is_later_item = content.startswith("- ") and previous_line.lstrip(" ").startswith("- ")
    if version == 4 or is_later_item:
        return line
    if indent <= parent_indent:
        return line[:indent] + content
    # The first key of a mapping sets its indentation by column, tabs included.
    return content.rjust(len(line))


def _is_blank_or_comment(content: str) -> bool:
    return not content or content.startswith("#")


def _parse_leniently(lines: list[str], version: int) -> Parsed:
    """Parse the lines. Where libyaml stops at something that js-yaml allows, rewrite `lines` in place and retry."""
    errors = []
    for _ in range(_MAX_REWRITES):
        try:
            return parse_yaml("\n".join(lines) + "\n")
        except YamlError as error:
            errors.append(error)
            number, column = error.position
            if number > len(lines):
                break
            replacement = _rewrite_line(lines[number - 1], column - 1, str(error), version)
            if not replacement:
                break
            lines[number - 1 : number] = replacement
    raise errors[0]


def _rewrite_line(line: str, offset: int, problem: str, version: int) -> list[str]:
    """The lines to put in place of one that libyaml refused at `offset`, or [] if js-yaml refuses it too."""
    before = line[:offset]
    rest = line[offset:]
    if "unexpected ':'" in problem:
        colon = _COLON_BEFORE_INDICATOR.search(line, max(offset - 1, 0))
        if colon:  # as in `[a:]`
            filler = "x" if line[colon.end()] == "?" else " "
            return [line[: colon.end()] + filler + line[colon.end() :]]
    if "node content" in problem and rest.startswith(":"):  # as in `[:a]`
        return [f"{before}x{rest}"]
    if version != 3:
        return []

    previous_text = before.rstrip()
    if "node content" in problem and rest.startswith(",") and previous_text.endswith((",", "[")):  # as in `[a,,b]`
        return [f"{before}~{rest}"]
    # Version 3 lets the next key begin on the line where a value ends, as in `a: "b" c: d`.
    is_key_after_value = "expected key" in problem and previous_text.endswith(("'", '"', "]", "}")) and ":" in rest
    is_explicit_key = "mapping keys" in problem and rest[:2].rstrip() == "?"
    if is_key_after_value or is_explicit_key:
        return [before, " " * indentation(line) + rest]
    return []


def _reject_unknown_tags(parsed: Parsed, lines: list[str]) -> None:
    for position in (*parsed.keys.values(), *parsed.values.values()):
        tag, _ = tag_and_text_at(lines, position)
        if tag and not _KNOWN_TAG.fullmatch(tag):
            raise YamlError(f"{clipped(tag)} is an unknown tag", position)


class _ValueConverter:
    """Turns the values from `parse_yaml` into those that js-yaml gives, or raises the error that it would."""

    def __init__(self, parsed: Parsed, original: str, lines: list[str], version: int, is_masked: bool) -> None:
        self.positions = parsed.values
        self.original = original
        self.lines = lines
        self.version = version
        self.is_masked = is_masked

    def convert(self, value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return {key: self.convert(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self.convert(item, (*path, index)) for index, item in enumerate(value)]
        if path not in self.positions or value is None or isinstance(value, bool):
            return value
        return self._convert_scalar(value, path)

    def _convert_scalar(self, value: str | float, path: KeyPath) -> Any:
        position = self.positions[path]
        tag, written = tag_and_text_at(self.lines, position)
        if value == "-" and written.startswith(("-,", "-]", "-}")):
            raise YamlError("a lone - cannot stand between brackets", position)
        if _COMMENT_TOUCHING_BLOCK_MARK.match(written):
            raise YamlError("a comment needs a space before it", position)

        is_quoted = written.startswith(("'", '"'))
        if self.version == 3 and path == ("description",) and is_quoted and " \n" in self.original:
            value = _quoted_with_trailing_spaces(self.lines, position) or value
        if self.is_masked and isinstance(value, str):
            value = _unmask(value)
            self._reject_control_characters(value, position, is_quoted or not written)

        if not tag:
            return _resolve_scalar(value, written, self.version)
        if tag == "!" and value == "" and not written.startswith(("'", '"', "|", ">")):
            return None
        return value

    def _reject_control_characters(self, value: str, position: Position, may_be_quoted: bool) -> None:
        for character in dict.fromkeys(UNPRINTABLE.findall(value)):  # each once, in the order of the text
            if may_be_quoted and character >= " ":
                continue  # quoted text may hold anything from the space upwards
            if character in self.original:  # otherwise it was written as an escape
                raise YamlError(f"it holds the control character U+{ord(character):04X}", position)


def _quoted_with_trailing_spaces(lines: list[str], position: Position) -> str:
    """Quoted text as version 3 reads it, which keeps the spaces before a line break."""
    number, column = position
    quoted = _QUOTED_SCALAR.match("\n".join(lines[number - 1 :]), column - 1)
    if not quoted:
        return ""
    masked_space = chr(ord(" ") + _PRIVATE_PLANE)
    pieces = quoted[0].split("\n")
    for index, piece in enumerate(pieces[:-1]):
        if piece.strip() and piece.endswith(" ") and not piece.endswith("\\ "):
            pieces[index] = piece[:-1] + masked_space
    value = parse_yaml("\n".join(pieces)).value
    return str(value).replace(masked_space, " ")


def _resolve_scalar(value: str | float, written: str, version: int) -> Any:
    """Give an untagged scalar its type. js-yaml knows dates, and each version has its own idea of a number."""
    if not written or written[0] not in "0123456789+-." or len(str(value)) > 100:
        return value
    number = _NUMBER_BY_VERSION[version]
    if isinstance(value, str):
        spelling = value
        if number.fullmatch(spelling):
            return 1  # only the type matters to a host, so rare notations are not evaluated
    else:
        spelling = first_word(written)
        if number.fullmatch(spelling):
            return value
    if _DATE.fullmatch(spelling):
        return Date(spelling)
    return spelling
