"""Edits JSON that may have comments. Everything else keeps its bytes, and `remove` undoes `append` exactly."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Steps = Sequence[str | int]
"""The keys and indexes that lead to a value, such as ("hooks", "Stop", 0)."""

_Token = re.Match[str]

_TOKEN = re.compile(
    r"""
      (?P<comment> //[^\r\n]* | /\*.*?\*/ )
    | "(?:[^"\\]|\\.)*"        # a string
    | [{}\[\],:]               # punctuation
    | [^\s\ufeff"{}\[\],:/]+   # a number, true, false or null
    """,
    re.DOTALL | re.VERBOSE,
)
_INDENT_BEFORE_A_STRING = re.compile(r'^([ \t]+)"', re.MULTILINE)


class _Node(NamedTuple):
    """A value and its offsets in the text. `start` is where its key begins, if it has one."""

    key: str | int
    start: int
    value_start: int
    end: int
    children: list["_Node"]


def without_comments(text: str) -> str:
    """The text with spaces for its comments. Everything keeps its place, so that an error names the right line."""
    return _TOKEN.sub(_blank_if_comment, text)


def append(text: str, path: Steps, value: Any, key: str | None = None) -> str:
    """Add a last item to the list at `path`, or with a `key` to the object there. The text must be valid."""
    parent = _find(text, path)
    parent_line_break = _line_break_at(text, parent.value_start)
    indent_step = _indent_step(text)

    item = json.dumps(value, indent=indent_step, ensure_ascii=False)
    if key is not None:
        item = f"{json.dumps(key)}: {item}"
    item = f"\n{item}".replace("\n", parent_line_break + indent_step)

    # The item goes after any comment, so that the comment stays beside what it describes.
    position = _token_before(text, parent.end - 1).end()
    if not parent.children:
        return text[:position] + item + parent_line_break + text[position:]
    comma_position = parent.children[-1].end
    return text[:comma_position] + "," + text[comma_position:position] + item + text[position:]


def remove(text: str, path: Steps) -> str:
    """Take out the item at `path`. Comments within it stay."""
    parent = _find(text, path[:-1])
    node = _child(parent, path[-1])
    parent_line_break = _line_break_at(text, parent.value_start)

    previous = _token_before(text, node.start)
    before = text[: previous.end()]
    for token in _TOKEN.finditer(text, node.start, node.end):
        if token["comment"]:
            before += _line_break_at(text, node.start) + token[0]
            previous = token
    after = text[node.end :]

    if len(parent.children) == 1:
        after = after.removeprefix(parent_line_break)
    elif node is parent.children[-1]:
        before = _without_next_comma(before, parent.children[-2].end)
    else:
        after = _without_next_comma(after, 0)

    # A line comment would swallow whatever followed it on the same line.
    if previous[0].startswith("//") and not after.startswith(("\r", "\n")):
        before += parent_line_break
    return before + after


def _blank_if_comment(token: _Token) -> str:
    if token["comment"]:
        return re.sub(r"[^\r\n]", " ", token[0])
    return token[0]


def _find(text: str, path: Steps) -> _Node:
    """Parse the text, and return the node at `path`."""
    tokens = _significant_tokens(text)
    first = next(tokens)
    node = _parse_value(0, first.start(), first, tokens)
    for key in path:
        node = _child(node, key)
    return node


def _child(parent: _Node, key: str | int) -> _Node:
    # Of two equal keys the last one counts, as it does for json.loads.
    children = {child.key: child for child in parent.children}
    return children[key]


def _significant_tokens(text: str) -> Iterator[_Token]:
    """The keys, values and brackets, which are enough to parse a text that is known to be valid."""
    for token in _TOKEN.finditer(text):
        if not token["comment"] and token[0] not in (",", ":"):
            yield token


def _parse_value(key: str | int, start: int, first: _Token, tokens: Iterator[_Token]) -> _Node:
    """Parse the value that begins with the token `first`, taking the rest of it from `tokens`."""
    if first[0] not in ("{", "["):
        return _Node(key, start, first.start(), first.end(), children=[])

    children: list[_Node] = []
    token = next(tokens)
    while token[0] not in ("}", "]"):
        if first[0] == "{":
            child = _parse_value(json.loads(token[0]), token.start(), next(tokens), tokens)
        else:
            child = _parse_value(len(children), token.start(), token, tokens)
        children.append(child)
        token = next(tokens)
    return _Node(key, start, first.start(), token.end(), children)


def _token_before(text: str, offset: int) -> _Token:
    return list(_TOKEN.finditer(text, 0, offset))[-1]


def _without_next_comma(text: str, offset: int) -> str:
    for token in _TOKEN.finditer(text, offset):
        if token[0] == ",":
            return text[: token.start()] + text[token.end() :]
    raise AssertionError("valid JSON has a comma between two items")


def _indent_step(text: str) -> str:
    """One level of indentation, as this text writes it."""
    match = _INDENT_BEFORE_A_STRING.search(text)
    if match:
        return match[1]
    return "  "


def _line_break_at(text: str, offset: int) -> str:
    """The text's kind of line ending, followed by the indentation of the line that holds `offset`."""
    line_start = text.rfind("\n", 0, offset) + 1
    line = text[line_start:offset]
    indent = line.removesuffix(line.lstrip(" \t"))
    if "\r\n" in text:
        return "\r\n" + indent
    return "\n" + indent
