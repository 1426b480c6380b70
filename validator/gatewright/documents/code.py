"""Tests what a document says of lines of code. It knows no grammar, so it works for any language."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from gatewright.documents.citations import Lines
from gatewright.text.titles import OTHER_SPACE

# A line of an excerpt that stands for omitted code: "# ... the rest is unchanged".
_ELISION = re.compile(r"\W*(?:\.\.\.|\u2026)(?:.{0,60})")
# A later line of a block's header, such as the ") -> int:" of a long signature.
_HEADER_CONTINUATION = re.compile(r"\s*(?:[)\]{>]|where\b)")
_COMMENT_OR_DECORATOR = re.compile(r"\s*(?:#|//|/\*|\*|@)")
_POSSIBLE_COMMENT = re.compile(r"\s*(?:#|//|/\*|\*)")
_CERTAIN_COMMENT = re.compile(r"\s*(?:#+ |//|/\*|\* )")
_WORD = re.compile(r"\w+")
# Underscores that are markup, and so no part of a name. Anywhere else, `_load` is not `load`.
_MARKED_UP = re.compile(
    r"\.\. +_([^:]+):"  # a reStructuredText label
    r"|(?<![\w.])(?:([^\W_]\w*?)_(?=[.,;:)]?(?: [a-z]|$))"  # a reference to one
    r"|_([^\W_][^_]*)_(?!\w))"  # emphasis
)


def last_name(symbol: str) -> str:
    """The last part of a qualified name: `load` for `app.Store::load`."""
    parts = [part for part in re.split(r"[.:#]+", symbol) if part]
    return parts[-1]


def lines_with(name: str, lines: list[str]) -> list[int]:
    """The numbers of the lines that hold this name, other than as part of a longer word."""
    wanted = _padded(_WORD.findall(name))
    numbers = []
    for number, line in enumerate(lines, 1):
        if name in line and wanted in _padded(_words_in(line)):
            numbers.append(number)
    return numbers


def is_comment(line: str) -> bool:
    """Whether a line is surely a comment. `#define`, `#[test]` and `*pointer` are code."""
    return bool(_CERTAIN_COMMENT.match(line))


def has_symbol(symbol: str, cited: Lines, lines: list[str]) -> bool:
    """Whether the name is in these lines, or opens a block that they lie in, or is what they document or decorate."""
    searched = [*cited.of(lines), *_enclosing_headers(cited, lines)]
    for line in lines[cited.last - 1 :]:
        if not _COMMENT_OR_DECORATOR.match(line):
            searched.append(line)
            break
    return bool(lines_with(last_name(symbol), searched))


def holds_excerpt(excerpt: str, lines: list[str]) -> bool:
    """Whether the lines hold the excerpt. Spacing and line breaks do not matter, and `...` stands for anything."""
    text = _without_spaces("".join(lines))
    offset = 0
    for piece in _excerpt_pieces(excerpt):
        start = text.find(piece, offset)
        if start < 0:
            return False
        offset = start + len(piece)
    return True


def excerpt_place(excerpt: str, lines: list[str]) -> Lines:
    """The first range of lines that holds an excerpt, which must be somewhere in them."""
    # Two binary searches: for the earliest end that still holds the excerpt, and then for the latest start.
    numbers = range(len(lines) + 1)
    last = bisect_left(numbers, True, key=lambda end: holds_excerpt(excerpt, lines[:end]))
    first = bisect_left(numbers, True, key=lambda start: not holds_excerpt(excerpt, lines[start:last]))
    return Lines(first, last)


def defines_test(name: str, lines: list[str]) -> bool:
    """Whether a line declares this name, or gives it as a test's title."""
    name = _with_plain_spaces(name)
    escaped = re.escape(name)
    declaration = re.compile(
        rf"\b(?:def|class|fn|func|function|fun|mod|void|sub|test)\b[^=]*?(?<!\w){escaped}(?!\w)"
        rf"|[\"'`(]{escaped}[\"'`,)]"
    )
    for line in map(_with_plain_spaces, lines):
        if name in line and not _POSSIBLE_COMMENT.match(line) and declaration.search(line):
            return True
    return False


def _with_plain_spaces(text: str) -> str:
    if text.isascii():
        return text
    return re.sub(OTHER_SPACE, " ", text)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _padded(words: list[str]) -> str:
    """The words with a space on both sides of each, so that `in` finds only whole words."""
    return f" {' '.join(words)} "


def _words_in(line: str) -> list[str]:
    """A line's words, followed by those in it that are marked up, without their underscores."""
    words = _WORD.findall(line)
    for match in _MARKED_UP.finditer(line):
        words += _WORD.findall(match[1] or match[2] or match[3])
    return words


def _excerpt_pieces(excerpt: str) -> list[str]:
    """The stretches of an excerpt between its elisions."""
    lines = ["\0" if _ELISION.fullmatch(line) else line for line in excerpt.splitlines()]
    return re.split(r"\0|\.\.\.|\u2026", _without_spaces("".join(lines)))


def _enclosing_headers(cited: Lines, lines: list[str]) -> Iterator[str]:
    """The headers of the blocks round the cited lines: each line above that is indented less than all between."""
    depth = _depth(cited.of(lines))
    for line in reversed(lines[: cited.first - 1]):
        if line and _indent(line) < depth and not _POSSIBLE_COMMENT.match(line):
            yield line
            depth = _indent(line)
            if _HEADER_CONTINUATION.match(line):
                depth += 1  # the header's first line is further up, at the same indent
        if depth == 0:
            return


def _depth(lines: list[str]) -> int:
    """How deeply these lines are nested. The header of a block round them is indented less than this."""
    for line in lines:
        if not line:
            continue
        first = lines[0]
        if _HEADER_CONTINUATION.match(first) or first.strip() in ("}", "end"):
            return _indent(line) + 1  # it belongs to a header at its own indent
        return _indent(line)
    return 0


def _indent(line: str) -> int:
    expanded = line.expandtabs()
    return len(expanded) - len(expanded.lstrip())
