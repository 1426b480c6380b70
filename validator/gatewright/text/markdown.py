"""The structure of a Markdown text: what is code, comment or prose, and its headings and tables.

Nothing is parsed until it is asked for, and then only the block structure: callers find their candidates with a
pattern and ask here about the few that matter.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import Any, Literal, NamedTuple, TypeVar

from gatewright.text.markdown_stretches import Stretches
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.titles import OTHER_SPACE, folded

Context = Literal["fence", "code", "comment", "prose"]
_Item = TypeVar("_Item")
_start = attrgetter("start")

_SIMPLE_CODE_SPAN = lazy_pattern(r"`[^`\n]+`")
_NEEDS_THE_PARSER = lazy_pattern(r"``|~~~|\\|<!--|    |\t")
_CODE_SPAN_OR_COMMENT = lazy_pattern(
    r"\\[\\`]"  # an escape, which is matched only to be passed over
    r"|(?<!`)(?P<backticks>`+)(?!`)(?s:.+?)(?<!`)(?P=backticks)(?!`)"
    r"|<!--"
)
_COMMENT = lazy_pattern(r"<!--.*?-->", re.DOTALL)
# A line with a letter or a digit that is neither a heading nor a fence.
_LINE_WITH_CONTENT = lazy_pattern(r"^(?! {0,3}(?:#{1,6}\s|```|~~~)).*?[^\W_]", re.MULTILINE)
_HEADING_WITH_AN_ODD_SPACE = lazy_pattern(rf"^(#{{1,6}}){OTHER_SPACE}", re.MULTILINE)
LIST_LINE = lazy_pattern(r"\s*(?:$|[-*+|]\s|\d+\.\s)")
"""A list item, a table row or a blank line."""


class Span(NamedTuple):
    """A run of text of one kind."""

    kind: Context
    start: int
    end: int


class Fence(NamedTuple):
    """A block of code. `start` and `end` take in the fence lines. An indented block has no language."""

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
    # Imported here because it is slow to load, and most one-file runs never parse.
    from markdown_it import MarkdownIt

    # HTML is off because a tag such as <example> would hide everything up to the next blank line.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100})
    return parser.enable("table").disable(["inline", "text_join", "reference", "normalize"])


@lru_cache(maxsize=16)
def _parse(text: str) -> list[Any]:
    """Remembered, since each kind of evidence at a stop opens the same documents."""
    tokens: list[Any] = _parser().parse(text)
    return tokens


class Markdown:
    """The Markdown in a source from the offset `body` on. With `end`, it is one stretch of a longer text."""

    def __init__(self, source: Source, body: int = 0, end: int | None = None) -> None:
        self.source = source
        self.body = body
        self.end = end
        self._stretch_by_start: dict[int, Markdown] = {}

    @cached_property
    def _tokens(self) -> list[Any]:
        text = self.source.text[self.body : self.end]
        if not text.isascii():
            # On some keyboards, the key that is held for # turns the space after it into a no-break space.
            text = _HEADING_WITH_AN_ODD_SPACE.sub(r"\1 ", text)
        return _parse(text)

    @cached_property
    def _line_starts(self) -> list[int]:
        """The offset of each line of this text, and then of its end. A stretch spares the rest of the file."""
        text = self.source.text
        first = text.rfind("\n", 0, self.body) + 1
        own = text[first : self.end]
        starts = accumulate((len(line) + 1 for line in own.split("\n")[:-1]), initial=first)
        return [*starts, first + len(own)]

    @cached_property
    def _stretches(self) -> Stretches:
        return Stretches(self.source.text, self.body)

    def _around(self, offset: int) -> "Markdown":
        """The least stretch that can be parsed alone and holds this offset."""
        is_parsed = "_tokens" in self.__dict__
        if self.end is not None or is_parsed:
            return self
        start = self._stretches.start_before(offset)
        if start not in self._stretch_by_start:
            self._stretch_by_start[start] = Markdown(self.source, start, self._stretches.end_after(offset))
        return self._stretch_by_start[start]

    def _extent(self, token: Any) -> tuple[int, int]:
        """The offsets at which a token's lines begin and end."""
        start_line, end_line = token.map
        return self._line_starts[start_line], self._line_starts[end_line]

    @cached_property
    def _is_plain(self) -> bool:
        """Whether this is a stretch with no fence, indented code or comment, whose backticks pair up in each line."""
        if self.end is None:
            return False
        text = self.source.text[self.body : self.end]
        return not _NEEDS_THE_PARSER.search(text) and "`" not in _SIMPLE_CODE_SPAN.sub("", text)

    @cached_property
    def fences(self) -> list[Fence]:
        """Every block of code, fenced or indented, in order."""
        if self._is_plain:
            return []
        fences = []
        for token in self._tokens:
            if token.type in ("fence", "code_block"):
                info = token.info.lower().split()
                language = info[0] if info else ""
                fences.append(Fence(*self._extent(token), language, token.content))
        return fences

    @cached_property
    def blocks(self) -> list[tuple[int, int]]:
        """The extent of each paragraph, heading and table row."""
        extents = [self._extent(token) for token in self._tokens if token.type == "inline"]
        return list(dict.fromkeys(extents))  # the cells of a row share one extent

    @cached_property
    def spans(self) -> list[Span]:
        """Everything that is not prose, in order."""
        text = self.source.text
        if self._is_plain:
            code_spans = _SIMPLE_CODE_SPAN.finditer(text, self.body, self.end or len(text))
            return [Span("code", *found.span()) for found in code_spans]
        blocks = [(start, end, False) for start, end in self.blocks]
        blocks += [(fence.start, fence.end, True) for fence in self.fences]
        last_comment_end = text.rfind("-->")
        spans: list[Span] = []
        for start, end, is_fence in sorted(blocks):
            # A comment may reach into later blocks, and then hides what it covers.
            covered_to = spans[-1].end if spans else 0
            if not is_fence:
                spans += _inline_spans(text, max(start, covered_to), end, last_comment_end)
            elif start >= covered_to:
                spans.append(Span("fence", start, end))
        return spans

    def span_at(self, offset: int) -> Span:
        """The span that holds this offset. In prose it is an empty one."""
        span = _last_starting_by(self._around(offset).spans, offset, _start)
        if span and offset < span.end:
            return span
        return Span("prose", offset, offset)

    def spans_between(self, start: int, end: int) -> list[Span]:
        return starting_between(self.spans, start, end, _start)

    def fences_between(self, start: int, end: int) -> list[Fence]:
        return starting_between(self.fences, start, end, _start)

    def context(self, offset: int) -> Context:
        """The kind of text at this offset."""
        return self.span_at(offset).kind

    def fence_at(self, offset: int) -> Fence | None:
        fence = _last_starting_by(self._around(offset).fences, offset, _start)
        if fence and offset < fence.end:
            return fence
        return None

    def block_at(self, offset: int) -> tuple[int, int]:
        """The extent of the paragraph, heading or table row that holds this offset, or else an empty one."""
        block = _last_starting_by(self.blocks, offset, itemgetter(0))
        if block and offset < block[1]:
            return block
        return offset, offset

    @cached_property
    def headings(self) -> list[Heading]:
        """Every heading that is not commented out, in order."""
        headings = []
        for index, token in enumerate(self._tokens):
            if token.type == "heading_open":
                level = int(token.tag.removeprefix("h"))
                title = self._tokens[index + 1].content
                headings.append(Heading(level, title, *self._extent(token)))
        return [heading for heading in headings if self.context(heading.start) != "comment"]

    def heading_above(self, offset: int) -> Heading | None:
        return _last_starting_by(self.headings, offset, _start)

    def heading_below(self, offset: int) -> Heading | None:
        index = bisect_right(self.headings, offset, key=_start)
        if index == len(self.headings):
            return None
        return self.headings[index]

    def has_content(self, start: int, end: int) -> bool:
        """Whether anything but headings, comments and punctuation lies between two offsets."""
        text = _COMMENT.sub("", self.source.text[start:end])
        if _LINE_WITH_CONTENT.search(text):
            return True
        return any(fence.content.strip() for fence in self.fences_between(start, end))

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
            if token.type != "list_item_open":
                continue
            item_start, item_end = self._extent(token)
            if start <= item_start < end:
                yield item_start, item_end
                start = item_end  # this passes over the items within it


def _inline_spans(text: str, start: int, end: int, last_comment_end: int) -> list[Span]:
    """The code spans and comments that begin between two offsets."""
    spans: list[Span] = []
    offset = start
    while True:
        found = _CODE_SPAN_OR_COMMENT.search(text, offset, end)
        if not found:
            return spans
        offset = found.end()
        if found["backticks"]:
            spans.append(Span("code", *found.span()))
        elif found[0] == "<!--" and offset <= last_comment_end:
            offset = text.index("-->", offset) + len("-->")
            spans.append(Span("comment", found.start(), offset))


def starting_between(items: list[_Item], start: int, end: int, key: Callable[[_Item], int]) -> list[_Item]:
    """The items that start between two offsets. They must be in order, so that they need not all be read."""
    return items[bisect_left(items, start, key=key) : bisect_left(items, end, key=key)]


def _last_starting_by(items: list[_Item], offset: int, key: Callable[[_Item], int]) -> _Item | None:
    """The last of the sorted items that starts at or before an offset."""
    count = bisect_right(items, offset, key=key)
    if count == 0:
        return None
    return items[count - 1]


@lru_cache(maxsize=1024)
def plain_title(title: str) -> str:
    """A heading without its case, emphasis, numbering, emoji or final colon."""
    words = re.sub(r"[\W_]+", " ", folded(title).replace("&", " and ")).strip()
    return re.sub(r"^(?:\d+ )+", "", words)


def line_above_list(text: str, offset: int, reach: int) -> str:
    """The nearest line within `reach` characters before `offset` that is no item, row or blank, or ""."""
    lines = text[max(0, offset - reach) : offset].split("\n")
    for line in reversed(lines):
        if not LIST_LINE.match(line):
            return line
    return ""
