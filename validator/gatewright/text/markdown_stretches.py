"""Where a Markdown text can be cut into stretches that parse the same alone as they do together.

Parsing is slow, so a question about one offset parses only the stretch round it. After a blank line, unindented text
outside fences and comments owes nothing to what came before.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from operator import itemgetter

from gatewright.text.patterns import lazy_pattern

_BLANK_LINE = "\n\n"
_FENCE = lazy_pattern(r"\n(?P<indent> {0,3})(?P<fence>`{3,}|~{3,})(?P<info>.*)")
_FENCE_OR_COMMENT = lazy_pattern(f"{_FENCE.pattern}|<!--")


class Stretches:
    """The stretches of a text from the offset `body` on."""

    def __init__(self, text: str, body: int) -> None:
        self.text = text
        self.body = body

    def start_before(self, offset: int) -> int:
        """The start of the stretch that holds this offset."""
        blank_line = self.text.rfind(_BLANK_LINE, self.body, max(offset, 0))
        while blank_line >= 0:
            if self._may_cut_after(blank_line):
                return blank_line + len(_BLANK_LINE)
            blank_line = self.text.rfind(_BLANK_LINE, self.body, blank_line + 1)
        return self.body

    def end_after(self, offset: int) -> int:
        """The end of the stretch that holds this offset."""
        blank_line = self.text.find(_BLANK_LINE, max(offset - 1, self.body))
        while blank_line >= 0:
            if self._may_cut_after(blank_line):
                return blank_line + len(_BLANK_LINE)
            blank_line = self.text.find(_BLANK_LINE, blank_line + 1)
        return len(self.text)

    @cached_property
    def _unbreakable(self) -> list[tuple[int, int]]:
        return list(_fences_and_comments(self.text, self.body))

    def _may_cut_after(self, blank_line: int) -> bool:
        index = bisect_right(self._unbreakable, blank_line, key=itemgetter(0)) - 1
        if index >= 0 and blank_line + 1 < self._unbreakable[index][1]:
            return False
        next_line = blank_line + len(_BLANK_LINE)
        return next_line < len(self.text) and self.text[next_line] not in " \t\n"


def _fences_and_comments(text: str, start: int) -> Iterator[tuple[int, int]]:
    """The extents that blank lines do not end. One whose end only a parser can tell runs to the end of the text."""
    text = "\n" + text  # so that a line's start can be sought as a character, which is far quicker
    pattern = _FENCE_OR_COMMENT if "<!--" in text else _FENCE
    opening = pattern.search(text, start)
    while opening:
        end = _fence_end(text, opening) if opening["fence"] else _comment_end(text, opening)
        if end is None:
            yield opening.start(), len(text)
            return
        yield opening.start(), end
        opening = pattern.search(text, end)


def _comment_end(text: str, opening: re.Match[str]) -> int | None:
    """The offset at which a comment ends, or None if that is in doubt."""
    end = text.find("-->", opening.end())
    if end < 0:
        return None
    comment = text[opening.end() : end]
    if "```" in comment or "~~~" in comment:
        return None
    return end


def _fence_end(text: str, opening: re.Match[str]) -> int | None:
    """The offset at which a fenced block ends, or None if that is in doubt."""
    if opening["fence"].startswith("`") and "`" in opening["info"]:  # this is a code span and no fence
        return opening.end("fence")
    closing = _closing_fence(opening["fence"]).search(text, opening.end())
    end = closing.end() if closing else len(text)
    indent = opening["indent"]
    if indent:
        # A line to the left of an indented fence ends it in a list, and not otherwise.
        for line in text[opening.end() : end].split("\n"):
            if line.strip() and not line.startswith(indent):
                return None
    return end


@cache
def _closing_fence(fence: str) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,3}}{fence}+[ \t]*(?=\n|$)")
