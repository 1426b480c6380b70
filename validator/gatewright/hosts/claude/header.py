"""How Claude Code finds, parses and repairs a header, which is the YAML frontmatter of a Markdown file."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from gatewright.text.patterns import lazy_pattern
from gatewright.text.yaml_values import Parsed, YamlError, YamlLimitError, parse_yaml

MAX_HEADER = 100_000

_OPENING_FENCE = lazy_pattern(r"---\s*\n")
_CLOSING_FENCE = lazy_pattern(r"---\s*")

# For the repair.
_LEADING_TABS = lazy_pattern(r"^\t+")
_ONE_LINE_ENTRY = lazy_pattern(r"[A-Za-z_-]+:[ \t]+(?P<value>\S.*)")
_NEEDS_QUOTES = lazy_pattern(r"[{}\[\]*&#!|>%@`]|: ")
_TEXT_AFTER_BRACKETS = lazy_pattern(r"""\[[^\[\]"']*\] +[^\s#:]""")  # as in `[file] [line]`
_LOOKS_LIKE_SYNTAX = lazy_pattern(
    r"""
      ^[&!\#|>"']            # an anchor, a tag, a comment, a block scalar or a quote
    | ^\*[\w-]+\s*$          # an alias
    | ^\[(?!.*\]\s*$)        # a list that does not end with the line
    | ^\{(?:.*\}\s*|[^}]*)$  # a mapping that ends with the line, or is left open
    | \s\#                   # a comment after the value
    """,
    re.VERBOSE,
)

# What Claude Code's parser accepts and libyaml does not. Each is rewritten without moving any other text.
_TAB_AFTER_DASH = lazy_pattern(r"^( *-)\t", re.MULTILINE)
_TAB_ON_EMPTY_LINE = lazy_pattern(r"^[ \t]*\t[ \t]*(?=#|$)", re.MULTILINE)
_ANCHOR_NAME = lazy_pattern(r"(?<=: &)[^\s,\[\]{}]+")


class Bounds(NamedTuple):
    """The offsets at which a header's YAML starts and ends, and at which the body starts."""

    start: int
    end: int
    body: int


class HeaderReading(NamedTuple):
    """The result of parsing a header as Claude Code does."""

    parsed: Parsed
    error: YamlError | None = None
    """Why the header, as it is written, is not valid YAML."""
    repaired: bool = False
    """Whether Claude Code's repair got past that error."""
    requoted: bool = False
    """Whether the repair that worked was the one that puts values in quotes."""

    @property
    def failed(self) -> bool:
        return self.error is not None and not self.repaired

    @property
    def fields(self) -> dict[str, Any]:
        if isinstance(self.parsed.value, dict):
            return self.parsed.value
        return {}


def find_header(text: str) -> Bounds | None:
    """Find the header. It must open the file, and it ends at the next three dashes, even in the middle of a line."""
    opening = _OPENING_FENCE.match(text)
    if not opening:
        return None
    closing = _CLOSING_FENCE.search(text, opening.end())
    if not closing:
        return None
    return Bounds(start=opening.end(), end=closing.start(), body=closing.end())


@lru_cache(maxsize=4096)
def read_header(header: str, crlf: bool = False) -> HeaderReading:
    """Parse a header, and repair it if need be. `crlf` says whether it was saved with CRLF line ends."""
    if len(header) > MAX_HEADER:
        too_large = YamlLimitError(f"is over the limit of {MAX_HEADER:,} characters", (1, 1))
        return HeaderReading(Parsed(), too_large)
    try:
        return HeaderReading(_parse(header))
    except YamlLimitError as error:
        return HeaderReading(Parsed(), error)
    except YamlError as error:
        return _read_with_repairs(header, crlf, error)


def is_yaml(text: str) -> bool:
    """Whether Claude Code parses this text without a repair."""
    return read_header(text).error is None


def quoted_by_repair(line: str) -> str | None:
    """The value on this line, if Claude Code's repair puts quotes round it."""
    entry = _ONE_LINE_ENTRY.fullmatch(line)
    if not entry:
        return None
    value = entry["value"]
    if not _NEEDS_QUOTES.search(value) or _is_quoted_or_a_list(value):
        return None
    return value


def _is_quoted_or_a_list(value: str) -> bool:
    if value.startswith(('"', "'")):
        if len(value) > 1 and value[-1] == value[0]:
            return True
        return _parses_as(value, str)
    if value.startswith("[") and not _TEXT_AFTER_BRACKETS.match(value):
        return _parses_as(value, list)
    return False


def _parses_as(text: str, expected: type) -> bool:
    try:
        return isinstance(_parse(text).value, expected)
    except YamlError:
        return False


def _read_with_repairs(header: str, crlf: bool, error: YamlError) -> HeaderReading:
    for lines, requoted in _repairs(header, crlf):
        try:
            parsed = _parse("\n".join(lines))
        except YamlLimitError as too_large:
            return HeaderReading(Parsed(), too_large)
        except YamlError:
            continue
        return HeaderReading(parsed, error, repaired=True, requoted=requoted)
    return HeaderReading(Parsed(), error)


def _repairs(header: str, crlf: bool) -> Iterator[tuple[list[str], bool]]:
    """The lines of each repaired header that Claude Code tries, and whether that repair quotes values."""
    lines = [_expand_leading_tabs(line) for line in header.split("\n")]
    if crlf:
        yield lines, False
        if _is_risky_to_quote(lines):
            return
    yield [_quote_value(line) for line in lines], True


def _expand_leading_tabs(line: str) -> str:
    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs[0]), line)


def _is_risky_to_quote(lines: list[str]) -> bool:
    """Whether a value to be quoted might be YAML syntax, or is valid and a later line overrides its key."""
    last_lines = {_key_of(line): line for line in lines}
    for line in lines:
        value = quoted_by_repair(line)
        if not value:
            continue
        if _LOOKS_LIKE_SYNTAX.search(value):
            return True
        is_overridden = last_lines[_key_of(line)] != line
        if is_overridden and is_yaml(line):
            return True
    return False


def _quote_value(line: str) -> str:
    value = quoted_by_repair(line)
    if not value:
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{_key_of(line)}: "{escaped}"'


def _key_of(line: str) -> str:
    return line.partition(":")[0]


def _parse(text: str) -> Parsed:
    if "\t" in text:
        text = _TAB_AFTER_DASH.sub(r"\1 ", text)
        text = _TAB_ON_EMPTY_LINE.sub(lambda found: " " * len(found[0]), text)
    try:
        return parse_yaml(text, strict_indentation=True)
    except YamlError as error:
        # This is how libyaml complains of punctuation in an anchor's name.
        if "alphabetic or numeric" not in str(error):
            raise
    text = _ANCHOR_NAME.sub(_without_punctuation, text)
    return parse_yaml(text, strict_indentation=True)


def _without_punctuation(name: re.Match[str]) -> str:
    return re.sub(r"\W", "_", name[0], flags=re.ASCII)
