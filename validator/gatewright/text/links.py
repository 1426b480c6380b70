"""Link candidates and heading anchors, found without a full parse."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gatewright.text.patterns import lazy_pattern

_AFTER_A_LABEL = lazy_pattern(r"\][(:]")
# From the `]` of `[label](target "title")` or `[label](<target>)`.
_INLINE = lazy_pattern(
    r"\]\([ \t]*"
    r"(?:<(?P<bracketed>[^<>\n]{1,500})>|(?P<bare>(?:[^\s()\\]|\\.|\([^\s()]{0,200}\)){1,500}+))"
    r"""(?:\s+(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'))?[ \t]*\)"""
)
# The two halves of `[label]: target "title"`, which meet at the `]`.
_DEFINITION_LABEL = lazy_pattern(r" {0,3}\[[^\]^][^\]]*")
_DEFINITION_TARGET = lazy_pattern(r"""\]:[ \t]+<?([^\s<>]{1,500})>?[ \t]*(?:["'(].*)?$""", re.MULTILINE)
_HTML_LINK = lazy_pattern(r"""<(?:img|a)\s[^<>]{0,300}?\b(?:src|href)=["']([^"'<>\n]{1,500})["']""")
_LONGEST_LABEL = 1000

_SIGN_OF_MARKUP = lazy_pattern(r"[<_\]]|&\S")
_LINK_IN_A_TITLE = lazy_pattern(r"!?\[([^\]]*)\]\([^)]*\)")
_TAG_OR_EMPHASIS = lazy_pattern(r"</?\w[^<>]*>|\b_{1,2}(\S.*?)_{1,2}\b")
_PUNCTUATION = lazy_pattern(r"[^\w -]+")
_EXPLICIT_ANCHOR = lazy_pattern(r"""\b(?:id|name)=["']?([^\s"'<>]+)|\{#([\w-]+)\}""")  # id="a" or {#a}


class Link(NamedTuple):
    offset: int
    target: str


def link_candidates(text: str, start: int) -> Iterator[Link]:
    """Whatever is shaped like a link or an image. Some will turn out to be inside code."""
    # Finding a character is far quicker than trying a pattern, and many texts have neither.
    first_bracket = text.find("]", start)
    if first_bracket >= 0:
        yield from _markdown_links(text, first_bracket)
    first_tag = text.find("<", start)
    if first_tag >= 0:
        for found in _HTML_LINK.finditer(text, first_tag):
            yield Link(found.start(1), found[1])


def _markdown_links(text: str, start: int) -> Iterator[Link]:
    last_link_end = start
    for bracket in _AFTER_A_LABEL.finditer(text, start):
        label_end = bracket.start()
        if bracket[0] == "]:":
            definition = _DEFINITION_TARGET.match(text, label_end)
            if definition and _DEFINITION_LABEL.fullmatch(text, text.rfind("\n", 0, label_end) + 1, label_end):
                yield Link(definition.start(1), definition[1])
        elif label_end >= last_link_end:
            inline = _INLINE.match(text, label_end)
            if not inline:
                continue
            last_link_end = inline.end()
            if _closes_a_label(text, label_end):
                group = "bracketed" if inline["bracketed"] else "bare"
                yield Link(inline.start(group), inline[group])


def _closes_a_label(text: str, closing: int) -> bool:
    """Whether the `]` at this offset has a `[` before it, and neither is escaped."""
    opening = text.rfind("[", max(0, closing - _LONGEST_LABEL), closing)
    return opening >= 0 and text[opening - 1 : opening] != "\\" and text[closing - 1] != "\\"


def slug(title: str) -> str:
    """The anchor that GitHub gives a heading."""
    if title.isascii() and not _SIGN_OF_MARKUP.search(title):
        kept = _PUNCTUATION.sub("", title)
    else:
        kept = "".join(filter(_is_kept_in_a_slug, _without_markup(title)))
    return kept.lower().replace(" ", "-")


def _without_markup(title: str) -> str:
    # Every second piece is code, in which tags and underscores are text.
    pieces = _LINK_IN_A_TITLE.sub(r"\1", title).split("`")
    pieces[::2] = [_TAG_OR_EMPHASIS.sub(r"\1", prose) for prose in pieces[::2]]
    return html.unescape("".join(pieces))


def _is_kept_in_a_slug(character: str) -> bool:
    if character.isalpha() or character in " -":
        return True
    # Combining marks, digits, Roman numerals and connectors such as `_`, but not superscripts or fractions.
    return unicodedata.category(character) in ("Mn", "Mc", "Nd", "Nl", "Pc")


def anchors(text: str, titles: Iterable[tuple[int, str]]) -> dict[str, int]:
    """Each anchor of a text, with the offset of its heading, or 0 if it needs no heading to be valid."""
    seen: Counter[str] = Counter()
    found = {"top": 0, "": 0}
    for offset, title in titles:
        name = slug(title.strip())
        if seen[name]:
            found[f"{name}-{seen[name]}"] = offset
            found[name] = 0  # one of several may be in a fence, but hardly all
        else:
            found[name] = offset
        seen[name] += 1
    if "id=" in text or "name=" in text or "{#" in text:
        for explicit in _EXPLICIT_ANCHOR.finditer(text):
            name = explicit[1] or explicit[2]
            found[name.lower()] = 0
    return found
