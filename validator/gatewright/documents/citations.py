"""Finds the paths that a document names, with any lines, symbol and excerpt that it claims for them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from gatewright.documents.document import Document
from gatewright.text.links import link_candidates
from gatewright.text.markdown import Fence, Span
from gatewright.text.patterns import lazy_pattern

PIN = lazy_pattern(r"<!-- cited v1 (?:([\d,-]+) = ([0-9a-f]{7,64}):([\d,-]+)|now) -->")
"""A comment after a citation that says which version of the file it is about.

A repair leaves `12-14 = 1a2b3c4:10-12`: lines 12-14 now hold what lines 10-12 held at that commit.
A person may write `now`, which means the working tree.
"""

_PINS = rf"(?:{PIN.pattern})*"
_RANGE = r"L?\d{1,9}(?: ?[-\u2013] ?L?\d{1,9})?"
_RANGES = rf"{_RANGE}(?:, ?{_RANGE})*"

# All of a code span or a link's target.
_REFERENCE = lazy_pattern(
    r"(?P<path>[\w.~/@][\w./@+\[\]()$ -]*?)"
    rf"(?:(?::|#(?=L))(?P<lines>{_RANGES})(?::\d+)?"  # app.py:10-12, app.py#L10, app.py:10:4
    r"|::?[\w.:()]+"  # app.py::main
    r"|#[\w-]+)?"  # README.md#usage
)
# app.py:10 in prose, without backticks.
_BARE_REFERENCE = lazy_pattern(
    r"(?<![^\s(*\[|])(?P<path>[\w.~/][\w./@+-]*)"
    rf":(?P<lines>{_RANGE}(?:,{_RANGE})*)(?![\w/-]|\.\d)"
)
# `app.py` (lines 10-12)
_LINES_AFTER = lazy_pattern(rf"(?:\**,? ?\(?(?:at |on )?(?i:lines?) |:)(?P<lines>{_RANGES})(?![\w-])\)?")
# lines 10-12 of `app.py`
_LINES_BEFORE = lazy_pattern(rf"(?i:\blines?) (?P<lines>{_RANGES}) (?:of|in) $")

# `main`, `main(argv)` or main()
_SYMBOL = r"(?:[*_]*`|(?<![\w.`])(?=[\w.]+\(\)))(?P<symbol>[A-Za-z_][\w.:#]*?)(?:\(\)`?|(?:\([^`]*\))?`)[*_]*"
_SEPARATOR = r" ?[:|\u2013\u2014-] "
_SYMBOL_BEFORE = lazy_pattern(
    rf"{_SYMBOL}(?: (?:function|method|class))?"
    r"(?:\s*(?P<bracket>\()"  # `main` (`app.py:10`)
    r"|,? (?:(?:is )?(?:defined|declared) )?(?:in|at) "  # `main` is defined in `app.py:10`
    rf"|(?P<separator>{_SEPARATOR}))"  # `main`: `app.py:10`
    r"(?:\[[^\]]*\]\(|\[)?$"  # the citation may be a link
)
# `app.py:10` (`main`), or `app.py:10`: `main`
_SYMBOL_AFTER = lazy_pattern(rf"{_PINS}(?:\s*(?P<bracket>\()|(?P<separator>{_SEPARATOR})){_SYMBOL}(?(bracket)\))")
_FILE_SUFFIX = lazy_pattern(r"\.(?:py|[jt]sx?|rs|go|rb|md|json|ya?ml|toml|sh)$")

# A fence whose first line is a comment such as "# From app.py:10-12".
_FENCE_LABEL = lazy_pattern(rf".*\n[ \t]*(?:#|//|--)[ \t]*(?:\w+:? )?(?P<path>[\w.][\w./@+-]*):(?P<lines>{_RANGES})\b")
# What may stand between a citation and the fence that it introduces: a symbol in brackets, and a few words.
_GAP_BEFORE_FENCE = lazy_pattern(rf"{_PINS}(?:\s*\(`[^`\n]*`\))?[^`\n]{{0,60}}\n\s*(?=```|~~~)")

_FILE_NAME = lazy_pattern(
    r"\w\.[A-Za-z][A-Za-z\d]{0,9}$|(?:^|/)(?:Makefile|Dockerfile|Justfile|Gemfile|LICENSE|\.\w+)$"
)
_LINK_END = lazy_pattern(r"\]\([^()\s]*\)")
_HOST_NAME = lazy_pattern(r"(?i)[\w.-]+\.(?:com|org|net|io|dev|ai|app|local|internal|test)(?:/|$)")
_MAX_SPAN_LENGTH = 400


class Lines(NamedTuple):
    """A range of lines, counted from 1. Both ends are included."""

    first: int
    last: int

    def __str__(self) -> str:
        if self.first == self.last:
            return str(self.first)
        return f"{self.first}-{self.last}"

    def of(self, lines: list[str]) -> list[str]:
        return lines[self.first - 1 : self.last]


class Citation(NamedTuple):
    """A path that a document names.

    `offset` is where the path begins, while `start` and `end` take in any backticks. `numbers` is the extent of the
    line numbers in the document, and `ranges` is what they say.
    """

    path: str
    offset: int
    start: int
    end: int
    ranges: tuple[Lines, ...] = ()
    numbers: tuple[int, int] = (0, 0)


class Symbol(NamedTuple):
    """A name beside a citation. `tie` is what joins the two, and so how surely they belong together."""

    name: str
    tie: Literal["brackets", "words", "side by side"]


def citations(document: Document) -> list[Citation]:
    """Every citation, in the order of the text."""
    found = [
        *_in_code_spans(document),
        *_in_links(document),
        *_in_prose(document),
        *_in_fence_labels(document),
    ]
    return sorted(found, key=lambda citation: citation.offset)


def parse_ranges(text: str) -> tuple[Lines, ...]:
    ranges = []
    for part in text.split(","):
        numbers = re.findall(r"\d{1,9}", part)
        if numbers:
            ranges.append(Lines(int(numbers[0]), int(numbers[-1])))
    return tuple(ranges)


def format_ranges(ranges: tuple[Lines, ...]) -> str:
    return ",".join(str(lines) for lines in ranges)


def pins(document: Document, citation: Citation) -> Iterator[re.Match[str]]:
    """The `PIN` comments directly after a citation."""
    pin = PIN.match(document.text, citation.end)
    while pin:
        yield pin
        pin = PIN.match(document.text, pin.end())


def symbol_beside(document: Document, citation: Citation) -> Symbol | None:
    """The name that the document says is at the cited place."""
    before = document.text[max(0, citation.start - 120) : citation.start]
    match = _SYMBOL_AFTER.match(document.text, citation.end) or _SYMBOL_BEFORE.search(before)
    if not match or _FILE_SUFFIX.search(match["symbol"]):
        return None
    if match["bracket"]:
        return Symbol(match["symbol"], "brackets")
    if match["separator"]:
        return Symbol(match["symbol"], "side by side")
    return Symbol(match["symbol"], "words")


def fence_after(document: Document, citation: Citation) -> Fence | None:
    """The code block that this citation introduces: it follows at once, or has the citation as its first comment."""
    fence = document.markdown.fence_at(citation.start)
    if fence:
        below_label = fence.content.partition("\n")[2]
        return fence._replace(content=below_label)
    gap = _GAP_BEFORE_FENCE.match(document.text, citation.end)
    if gap:
        return document.markdown.fence_at(gap.end())
    return None


def _in_code_spans(document: Document) -> Iterator[Citation]:
    for span in document.markdown.spans:
        if span.kind == "code" and span.end - span.start < _MAX_SPAN_LENGTH:
            citation = _read_code_span(document, span)
            if citation:
                yield citation


def _read_code_span(document: Document, span: Span) -> Citation | None:
    text = document.text
    code = text[span.start : span.end].strip("`")
    match = _REFERENCE.fullmatch(code)
    if not match or not _is_path(document, match["path"], has_lines=bool(match["lines"])):
        return None
    offset = text.index(code, span.start)
    end = _past_link(text, span.end)
    citation = Citation(match["path"], offset, span.start, end)
    if match["lines"]:
        return _with_lines(citation, match, offset)
    after = _LINES_AFTER.match(text, span.end)
    if after:
        return _with_lines(citation._replace(end=after.end()), after)
    before = _LINES_BEFORE.search(text, max(0, span.start - 60), span.start)
    if before:
        return _with_lines(citation, before)
    if end > span.end:
        return None  # the span is a link's label, and the link's target is the citation
    return citation


def _in_links(document: Document) -> Iterator[Citation]:
    for link in link_candidates(document.text, document.markdown.body):
        # The stand-in for an encoded space has the same length, so that offsets stay true.
        match = _REFERENCE.fullmatch(link.target.replace("%20", "___"))
        if not match:
            continue
        path = unquote(link.target[: match.end("path")])
        if not _is_path(document, path, has_lines=False) or document.markdown.context(link.offset) != "prose":
            continue
        end = link.offset + len(link.target)
        if document.text.startswith(")", end):
            end += 1
        citation = Citation(path, link.offset, link.offset, end)
        if match["lines"]:
            citation = _with_lines(citation, match, link.offset)
        yield citation


def _in_prose(document: Document) -> Iterator[Citation]:
    for match in document.prose_matches(_BARE_REFERENCE):
        start = match.start()
        is_link_target = document.text[start - 2 : start] == "]("
        if not is_link_target and _is_path(document, match["path"], has_lines=True):
            end = _past_link(document.text, match.end())
            yield _with_lines(Citation(match["path"], start, start, end), match)


def _in_fence_labels(document: Document) -> Iterator[Citation]:
    for fence in document.markdown.fences:
        match = _FENCE_LABEL.match(document.text, fence.start, fence.end)
        if match and _is_path(document, match["path"], has_lines=True):
            start = match.start("path")
            yield _with_lines(Citation(match["path"], start, start, match.end()), match)


def _with_lines(citation: Citation, match: re.Match[str], offset: int = 0) -> Citation:
    """Add a match's `lines` group to a citation. `offset` is where the searched text begins in the document."""
    start, end = match.span("lines")
    return citation._replace(ranges=parse_ranges(match["lines"]), numbers=(offset + start, offset + end))


def _past_link(text: str, offset: int) -> int:
    """The end of the link whose label ends at this offset, or the offset itself if there is no such link."""
    link = _LINK_END.match(text, offset)
    if link:
        return link.end()
    return offset


def _is_path(document: Document, text: str, *, has_lines: bool) -> bool:
    if _HOST_NAME.match(text) or "//" in text:
        return False
    if "..." in text or "$" in text or text.count("(") != text.count(")"):
        return False
    if " " in text:  # nearly always a command
        return document.project.find(text) is not None
    if _FILE_NAME.search(text):
        return True
    return has_lines and "/" in text
