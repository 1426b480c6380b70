"""Places in a text as the protocol counts them, which is neither as Python does nor as a `Source` does.

A line ends at LF, CRLF or a lone CR, and at nothing else. `str.splitlines`, which pygls uses, also ends one at a form
feed, U+2028 and six other characters.
"""

import re
from bisect import bisect_left, bisect_right

from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

_LINE_END = re.compile(r"\r\n|\r|\n")
# What the editor's text has and `Source.text` lacks.
_NOT_IN_SOURCE = re.compile(r"\A\ufeff|\r(?=\n)")


class EditorText:
    """A document as the editor has it. An index refers to this text, and an offset to its `Source.text`."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self.text = text
        self._codec = codec
        line_ends = list(_LINE_END.finditer(text))
        self._starts = [0, *(end.end() for end in line_ends)]
        self._ends = [*(end.start() for end in line_ends), len(text)]
        self._dropped = [match.start() for match in _NOT_IN_SOURCE.finditer(text)]

    def changed(self, change: lsp.TextDocumentContentChangeEvent) -> "EditorText":
        text = change.text
        if isinstance(change, lsp.TextDocumentContentChangePartial):
            text = self.text[: self._index(change.range.start)] + text + self.text[self._index(change.range.end) :]
        return EditorText(text, self._codec)

    def offset(self, position: lsp.Position) -> int:
        index = self._index(position)
        return index - bisect_left(self._dropped, index)

    def range(self, start: int, end: int) -> lsp.Range:
        """The range between two offsets."""
        return lsp.Range(self._position(start), self._position(end))

    def _index(self, position: lsp.Position) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        index = self._starts[position.line]
        units = 0
        while index < self._ends[position.line] and units < position.character:
            units += self._codec.client_num_units(self.text[index])
            index += 1
        return index

    def _position(self, offset: int) -> lsp.Position:
        index = offset
        for dropped in self._dropped:
            if dropped > index:
                break
            index += 1
        line = bisect_right(self._starts, index) - 1
        before = self.text[self._starts[line] : min(index, self._ends[line])]
        return lsp.Position(line, self._codec.client_num_units(before))
