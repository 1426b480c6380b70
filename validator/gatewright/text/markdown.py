"""The structure of a Markdown text: what is code, comment or prose, and its headings and tables.

Nothing is parsed until it is asked for, and then only the block structure: callers find their candidates with a
pattern and ask here about the few that matter.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple

from gatewright.text.source import Source

Context = Literal["fence", "code", "comment", "prose"]

_SPAN_OR_COMMENT = re.compile(r"\\[\\`]|(?<!`)(`+)(?!`)(?s:.+?)(?<!`)\1(?!`)|<!--")


class Span(NamedTuple):
    kind: Context
    start: int
    end: int


class Fence(NamedTuple):
    """`start` and `end` take in the fence lines. An indented block has no language."""

    start: int
    end: int
    language: str
    content: str


class Heading(NamedTuple):
    level: int
    title: str
    start: int
    end: int


class Row(NamedTuple):
    start: int
    cells: list[str]


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    # HTML is off because a tag such as <example> would hide everything up to the next blank line.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    return parser.enable("table").disable(["inline", "text_join", "reference", "normalize"])


class Markdown:
    def __init__(self, source: Source, body: int = 0) -> None:
        self.source = source
        self.body = body

    @cached_property
    def _tokens(self) -> list[Any]:
        text = self.source.text
        tokens: list[Any] = _parser().parse("\n" * text.count("\n", 0, self.body) + text[self.body :])
        return tokens

    def _extent(self, token: Any) -> tuple[int, int]:
        return self.source.offset(token.map[0] + 1), self.source.offset(token.map[1] + 1)

    @cached_property
    def fences(self) -> list[Fence]:
        return [
            Fence(*self._extent(token), "".join(token.info.lower().split()[:1]), token.content)
            for token in self._tokens
            if token.type in ("fence", "code_block")
        ]

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        """The extent of each paragraph, heading and table row."""
        return list(dict.fromkeys(self._extent(token) for token in self._tokens if token.type == "inline"))

    @cached_property
    def spans(self) -> list[Span]:
        """Everything that is not prose, in order."""
        text = self.source.text
        pieces = sorted([(*block, False) for block in self.blocks] + [(f.start, f.end, True) for f in self.fences])
        spans: list[Span] = []
        offset, last_comment_end = 0, text.rfind("-->")
        for start, end, is_fence in pieces:
            if is_fence and start >= offset:
                spans.append(Span("fence", start, end))
            offset = max(offset, start)
            while not is_fence and (found := _SPAN_OR_COMMENT.search(text, offset, end)):
                offset = found.end()
                if found[1]:
                    spans.append(Span("code", *found.span()))
                elif found[0] == "<!--" and offset <= last_comment_end:
                    offset = text.index("-->", offset) + 3
                    spans.append(Span("comment", found.start(), offset))
        return spans

    def span_at(self, offset: int) -> Span:
        index = bisect_right(self.spans, offset, key=lambda span: span.start) - 1
        return self.spans[index] if index >= 0 and offset < self.spans[index].end else Span("prose", offset, offset)

    def context(self, offset: int) -> Context:
        return self.span_at(offset).kind

    def fence_at(self, offset: int) -> Fence | None:
        index = bisect_right(self.fences, offset, key=lambda fence: fence.start) - 1
        return self.fences[index] if index >= 0 and offset < self.fences[index].end else None

    def block_at(self, offset: int) -> tuple[int, int]:
        index = bisect_right(self.blocks, offset, key=lambda block: block[0]) - 1
        return self.blocks[index] if index >= 0 and offset < self.blocks[index][1] else (offset, offset)

    @cached_property
    def headings(self) -> list[Heading]:
        found = [
            Heading(int(token.tag[1]), self._tokens[index + 1].content, *self._extent(token))
            for index, token in enumerate(self._tokens)
            if token.type == "heading_open"
        ]
        return [heading for heading in found if self.context(heading.start) != "comment"]

    def heading_above(self, offset: int) -> Heading | None:
        index = bisect_right(self.headings, offset, key=lambda heading: heading.start) - 1
        return self.headings[index] if index >= 0 else None

    def section_end(self, heading: Heading) -> int:
        later = self.headings[bisect_right(self.headings, heading.start, key=lambda other: other.start) :]
        return next((other.start for other in later if other.level <= heading.level), len(self.source.text))

    def has_content(self, start: int, end: int) -> bool:
        """Whether anything but headings, comments and punctuation lies between two offsets."""
        text = re.sub(r"(?s)<!--.*?-->", "", self.source.text[start:end])
        return bool(re.search(r"(?m)^(?! {0,3}#{1,6}\s).*?[^\W_]", text)) or any(
            start <= fence.start < end and fence.content.strip() for fence in self.fences
        )

    @cached_property
    def tables(self) -> list[list[Row]]:
        """Each table's rows, its head first."""
        tables: list[list[Row]] = []
        for index, token in enumerate(self._tokens):
            if token.type == "table_open":
                tables.append([])
            elif token.type == "tr_open":
                tables[-1].append(Row(self._extent(token)[0], []))
            elif token.type in ("th_open", "td_open"):
                tables[-1][-1].cells.append(self._tokens[index + 1].content)
        return tables

    def items(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The extent of each outermost list item between two offsets."""
        for token in self._tokens:
            if token.type == "list_item_open" and start <= (item := self._extent(token))[0] < end:
                start = item[1]
                yield item


def plain_title(title: str) -> str:
    """A heading without its case, emphasis, numbering, emoji or final colon."""
    words = re.sub(r"[\W_]+", " ", title.replace("&", " and ")).casefold().strip()
    return re.sub(r"^(?:\d+ )+", "", words)
