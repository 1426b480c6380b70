"""Finds each `@path` with which one instruction file imports another."""

from collections.abc import Iterator
from typing import NamedTuple

from gatewright.text.markdown import Markdown
from gatewright.text.patterns import lazy_pattern

# `@docs/style.md`, up to a space or to Markdown's own marks. A space in the path is written `\ `.
_MENTION = lazy_pattern(r"@((?:[^\s\\`*\]<|]|\\ )+)")
_START_OF_A_PATH = lazy_pattern(r"[\w.~/]")
_MAY_PRECEDE_AN_IMPORT = ("", " ", "\n", "\t", "*", "[", "|")
_TRAILING_PUNCTUATION = ".,;:!?)\"'"


class Import(NamedTuple):
    """An `@path` in an instruction file's prose."""

    offset: int
    path: str
    is_read: bool
    """Whether Claude Code follows it. It ignores one that touches the punctuation before it, as in `(@path)`."""


def imports(markdown: Markdown) -> Iterator[Import]:
    text = markdown.source.text
    for mention in _MENTION.finditer(text, markdown.body):
        offset = mention.start()
        previous_character = text[offset - 1 : offset]
        if previous_character.isalnum():  # as in an email address
            continue
        path = mention[1].partition("#")[0].replace("\\ ", " ")
        if _START_OF_A_PATH.match(path) and markdown.context(offset) == "prose":
            is_read = previous_character in _MAY_PRECEDE_AN_IMPORT
            yield Import(offset, path.rstrip(_TRAILING_PUNCTUATION), is_read)
