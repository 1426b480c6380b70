"""Reduces a document's sentences to words and markers, so that a pattern can match their grammar.

A marker is `@n3` for a name, `@p4` for a path, `@q5` for a quotation and `@c6` for other code. Its number is an
index into the sentence's `mentions`. For example, "Call `load()` from `app.py`" becomes "Call @n0 from @p1".
Two markers that come from one token, as in `app.py::load`, are joined by a tilde: "@n0~@p1".
"""

import re
from typing import Literal, NamedTuple

from gatewright.text.patterns import lazy_pattern

_FILE = (
    r"[\w.][\w./@+\[\]-]{0,200}\.(?:pyi?|[mc]?[jt]sx?|rs|go|rb|java|kts?|swift|[ch](?:pp)?|cc|cs|php|(?:ba)?sh|ps1"
    r"|exs?|dart|scala|lua|zig|vue|svelte|sql|proto|tf|s?css|toml|ya?ml|json|md|rst)"
)
_NAME = r"[A-Za-z_$][\w$]*(?:(?:\.|::|#|->|-)[A-Za-z_$][\w$]*)*[?!]?"

# Whatever is replaced by markers. A token that matches no named group is dropped.
_TOKEN = lazy_pattern(
    r"\[(?:`(?P<label>[^`\n]{1,400})`|[^\[\]`]{1,100})\]\((?P<target>[^()\s]{1,400})\)"  # a link
    r"|(?P<ticks>`+)(?P<code>[^`]{1,400})(?P=ticks)"  # a code span
    r"|\]\([^()\s]{1,400}\)"  # the end of any other link
    rf"|(?<![\w/.@-])(?P<bare>{_FILE}(?:::[\w:]*\w|:[\d-]+)?(?![\w/])"  # a path without backticks
    r"|[A-Za-z_][\w.]{{0,80}}\(\)"
    r"|[a-z]+(?:_\w+|[A-Z]\w+)\b(?![./]\w))"  # snake_case or camelCase without backticks
    r"|[\"\u201c](?P<quotation>[^\"\u201c\u201d`]{3,200})[\"\u201d]"
    r"|<!--(?s:.*?)-->"
    r"|@"  # it would be taken for a marker
)
_PATH = lazy_pattern(
    rf"(?P<path>{_FILE})"
    r"(?:[:#]L?\d[\dL, \u2013-]*"  # app.py:10-12
    r"|(?:(?P<test_id>::| > )|[:#](?=[A-Za-z_]))(?P<name>.+))?"  # app.py::test_load, app.py#load
)
# A name as it is used or declared: `load`, `load(path)`, `def load`, `@cache`, `List<T>`, `load/2`.
_NAME_IN_CODE = lazy_pattern(
    r"(?:(?:def|class|fn|func|function) |@)?"
    rf"(?P<name>{_NAME})"
    r"(?:<[^`]*>|/\w+|\[[^`]*\])?(?:\(.*\))?"
)
# `loads a file`, or `it("loads a file")`
_TEST_TITLE = lazy_pattern(r"(?:(?:it|test)\([\"'])?([A-Za-z][\w ,'-]+?)(?:[\"'].*)?")
_SENTENCE_END = lazy_pattern(r"(?<!\be\.g)(?<!\bi\.e)[.!?;] |\|")


class Mention(NamedTuple):
    """The text that a marker stands for, and its offset in the document."""

    offset: int
    text: str


class Sentence(NamedTuple):
    """A reduced sentence. `block` is the offset of its paragraph, heading or table row."""

    words: str
    mentions: list[Mention]
    block: int


class _Part(NamedTuple):
    """One thing that a token mentions. `kind` is the letter of its marker."""

    kind: Literal["n", "p", "q", "c"]
    offset: int
    text: str


def read_sentences(text: str, start: int, end: int) -> list[Sentence]:
    """The sentences of one block that mention anything."""
    mentions: list[Mention] = []

    def to_markers(token: re.Match[str]) -> str:
        markers = []
        for part in _token_parts(token):
            markers.append(f"@{part.kind}{len(mentions)}")
            mentions.append(Mention(start + part.offset, part.text))
        return "~".join(markers) + "\0"

    words = _TOKEN.sub(to_markers, text[start:end])
    words = re.sub(r"[*\[\]]", "", words)
    # \0 ends each marker, so that a digit after it is not read as part of its number.
    words = re.sub(r"\0(?=\d)", " ", words).replace("\0", "")
    words = " ".join(words.split())
    return [Sentence(sentence, mentions, start) for sentence in _SENTENCE_END.split(words) if "@" in sentence]


def _token_parts(token: re.Match[str]) -> list[_Part]:
    """What a token mentions. Both `a.py::f` and a link from `f` to `a.py` mention two things."""
    group = _content_group(token)
    if group is None:
        return []
    text = token[group].replace("\n", " ")
    offset = token.start(group)
    if group == "quotation":
        return [_Part("q", offset, text)]

    path = _PATH.fullmatch(text)
    if path:
        return _path_parts(path, offset)
    if group == "target":
        return []

    name = _NAME_IN_CODE.fullmatch(text)
    if name:
        parts = [_Part("n", offset + name.start("name"), name["name"])]
        target = _PATH.fullmatch(token["target"] or "")
        if target:
            parts.append(_Part("p", token.start("target"), target["path"]))
        return parts

    title = _TEST_TITLE.fullmatch(" ".join(text.split()))
    if title:
        return [_Part("q", offset, title[1])]
    return [_Part("c", offset, text)]


def _content_group(token: re.Match[str]) -> str | None:
    for group in ("label", "code", "bare", "quotation", "target"):
        if token[group]:
            return group
    return None


def _path_parts(path: re.Match[str], offset: int) -> list[_Part]:
    parts = []
    if path["name"]:
        name_offset = offset + path.start("name")
        name = _NAME_IN_CODE.fullmatch(path["name"])
        if name:
            parts.append(_Part("n", name_offset, name["name"]))
        elif path["test_id"]:
            parts.append(_Part("n", name_offset, path["name"]))
    parts.append(_Part("p", offset, path["path"]))
    return parts
