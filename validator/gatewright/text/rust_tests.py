"""Tells the tests in a Rust file from its code. Rust keeps unit tests in the file that they test."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

_TEST_ATTRIBUTE = r"#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\s*[,)]|(?:\w+::)*(?:test|rstest)\s*[\](])"
_TOKEN = (
    rf"(?P<test>{_TEST_ATTRIBUTE})"
    r"|(?P<open>[{\[(])|(?P<close>[}\])])|(?P<semicolon>;)"
    # Comments, raw strings, strings and characters are matched so that no bracket in one is counted.
    r"|//[^\n]*|/\*[\s\S]*?\*/"
    r'|\bb?r(?P<hashes>#*)"[\s\S]*?"(?P=hashes)'
    r'|"(?:\\[\s\S]|[^"\\])*"'
    r"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'"
)
_BELONGS_TO_NEXT_ITEM = ("#[", "///")


class InlineTest(NamedTuple):
    """An item marked `#[cfg(test)]` or `#[test]`, as the offsets of its whole lines."""

    start: int
    end: int
    is_nested: bool


def inline_tests(text: str) -> list[InlineTest]:
    found = []
    depth = 0
    item_start = None
    item_depth = 0
    for token in re.finditer(_TOKEN, text):
        if token["test"]:
            if item_start is None:
                item_start = token.start()
                item_depth = depth
            depth += _bracket_balance(token["test"])
            continue
        depth += _bracket_balance(token["open"] or token["close"] or "")
        if item_start is None:
            continue
        if depth < item_depth:  # the attribute was on a field or the like, which is no item
            item_start = None
        elif depth == item_depth and token[0] in ("}", ";"):
            lines = _whole_lines(text, item_start, token.end())
            if lines:
                found.append(InlineTest(*lines, is_nested=depth > 0))
            item_start = None
    return found


def has_same_code(one: str, other: str) -> bool:
    """Whether two versions of a file differ only in their tests, and in blank lines."""
    return _code_lines(one) == _code_lines(other)


def old_code_with_new_tests(old: str, new: str) -> str:
    old_lines = _without_tests(old).splitlines(keepends=True)
    if old_lines and not old_lines[-1].endswith("\n"):
        old_lines[-1] += "\n"
    new_lines = _without_tests(new).splitlines(keepends=True)
    matcher = SequenceMatcher(None, new_lines, old_lines, autojunk=False)

    tests_by_position: dict[int, str] = {}
    for test in inline_tests(new):
        position = len(old_lines)
        if test.is_nested:
            lines_above = len(_without_tests(new, up_to=test.start).splitlines())
            position = _corresponding_line(matcher, lines_above, default=position)
        test_text = new[test.start : test.end].removesuffix("\n") + "\n"
        tests_by_position[position] = tests_by_position.get(position, "") + test_text
    return "".join(tests_by_position.get(index, "") + line for index, line in enumerate([*old_lines, ""]))


def _bracket_balance(text: str) -> int:
    return len(re.findall(r"[{\[(]", text)) - len(re.findall(r"[}\])]", text))


def _whole_lines(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The item's lines with the attributes and doc comments above it, or None if it shares a line with other code."""
    first = text.rfind("\n", 0, start) + 1
    rest_of_line, newline, _ = text[end:].partition("\n")
    if text[first:start].strip() or rest_of_line.partition("//")[0].strip(" \t\r;"):
        return None
    while first > 0:
        above = text.rfind("\n", 0, first - 1) + 1
        if not text[above:first].lstrip().startswith(_BELONGS_TO_NEXT_ITEM):
            break
        first = above
    return first, end + len(rest_of_line) + len(newline)


def _without_tests(text: str, up_to: int | None = None) -> str:
    if up_to is None:
        up_to = len(text)
    pieces = []
    offset = 0
    for test in inline_tests(text):
        if test.end <= up_to:
            pieces.append(text[offset : test.start])
            offset = test.end
    return "".join(pieces) + text[offset:up_to]


def _code_lines(text: str) -> list[str]:
    return [line.rstrip() for line in _without_tests(text).splitlines() if line.strip()]


def _corresponding_line(matcher: SequenceMatcher[str], line: int, default: int) -> int:
    """Where a place between two lines of the matcher's first text lies in its second."""
    for action, start, end, other_start, other_end in matcher.get_opcodes():
        if start <= line < end:
            if action == "equal":
                return other_start + line - start
            return other_end
    return default
