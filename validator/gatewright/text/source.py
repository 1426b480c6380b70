"""A file's text, with the positions that findings and repairs need."""

import os
import stat
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import accumulate
from typing import NamedTuple

from gatewright.errors import UsageError

MAX_BYTES = 2_000_000
OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
"""The flags for opening a file. It must not wait, or a named pipe would hang the run."""

# In a text shorter than this, counting line ends for a few findings is quicker than listing every line.
_SHORT_TEXT = 50_000
_ORDINARY_BYTES = b"\t\n" + bytes(range(32, 127))
# Without these a file shrinks to a tenth, and is that much quicker to search.
_COMMON_BYTES = _ORDINARY_BYTES.translate(None, b"!${}<ADIKS_bkyz")
_TEXT_BYTES = b"\t\n\f\r\x1b" + bytes(range(32, 256))
_BOM = "\ufeff"


class UnreadableError(UsageError):
    """The file cannot be checked at all. The message completes "This file ..."."""

    name = "The file"
    """Whoever knows the file's name puts it here."""


class Edit(NamedTuple):
    """Put `text` in place of `Source.text[start:end]`."""

    start: int
    end: int
    text: str


class Source:
    """A file's content. `raw` is as saved. `text` has no BOM and only LF line ends, and offsets refer to it."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self._rare_bytes: bytes | None = None
        # Bytes that are not UTF-8 survive as surrogates, so that a repair writes them back unchanged.
        self.raw = data.decode("utf-8", "surrogateescape")
        self.text = self.raw.removeprefix(_BOM)
        if b"\r" in data:
            self.text = self.text.replace("\r\n", "\n")

    @classmethod
    def read(cls, path: str) -> "Source":
        """Read a regular file, or raise UnreadableError."""
        try:
            descriptor = os.open(path, OPEN_FLAGS)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    raise UnreadableError("is not a regular file")
                return cls.within_limit(path, os.read(descriptor, min(status.st_size, MAX_BYTES) + 1))
            finally:
                os.close(descriptor)
        except OSError as error:
            if isinstance(error, FileNotFoundError) and os.path.islink(path):
                raise UnreadableError(f"is a link to {os.readlink(path)}, which does not exist") from error
            raise UnreadableError(f"cannot be read: {error.strerror}") from error

    @classmethod
    def within_limit(cls, path: str, data: bytes) -> "Source":
        """Take content from memory, or raise UnreadableError if it is too large."""
        if len(data) > MAX_BYTES:
            raise UnreadableError(f"is over the limit of {MAX_BYTES:,} bytes")
        return cls(path, data)

    @property
    def is_binary(self) -> bool:
        """Whether the file is not text, or is UTF-16. A stray control character does not make it binary."""
        control_bytes = self.data[:256].translate(None, _TEXT_BYTES)
        return b"\0" in self.data[:16] or len(control_bytes) > 8

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return _starts(self.lines)

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, counted from 1."""
        if len(self.text) < _SHORT_TEXT:
            line = self.text.count("\n", 0, offset) + 1
            return line, offset - self.text.rfind("\n", 0, offset)
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def offset(self, line: int, column: int = 1) -> int:
        """The inverse of `position`. A line past the last gives the end of the text."""
        if line > len(self.lines):
            return len(self.text)
        line_start = self._line_starts[max(line, 1) - 1]
        return min(line_start + column - 1, len(self.text))

    def has(self, marker: bytes) -> bool:
        """Whether the file holds these bytes. It is a quick test to make before a pattern is run."""
        if self._rare_bytes is None:
            self._rare_bytes = self.data.translate(None, _COMMON_BYTES)
        return _rare_part(marker) in self._rare_bytes and marker in self.data

    @property
    def unusual(self) -> str:
        """The file's characters other than printable ASCII, tabs and line ends."""
        data = self.data
        if self._rare_bytes is not None:
            data = self._rare_bytes
        return data.translate(None, _ORDINARY_BYTES).decode("utf-8", "surrogateescape")

    def line_around(self, offset: int, reach: int = 400) -> tuple[str, str]:
        """The text of the line before and after an offset, at most `reach` characters of each."""
        before = self.text[max(0, offset - reach) : offset].rpartition("\n")[2]
        after = self.text[offset : offset + reach].partition("\n")[0]
        return before, after

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file with these edits made and every other byte kept. Of edits that overlap, the first is made."""
        raw_starts = _starts(self.raw.split("\n"))
        if self.raw.startswith(_BOM):
            raw_starts[0] = len(_BOM)
        line_end = "\r\n" if "\r\n" in self.raw else "\n"

        def in_raw(offset: int) -> int:
            line, column = self.position(offset)
            return raw_starts[line - 1] + column - 1

        pieces = []
        copied_to = 0
        for edit in sorted(set(edits)):
            start = in_raw(edit.start)
            if start >= copied_to:
                pieces.append(self.raw[copied_to:start])
                pieces.append(edit.text.replace("\n", line_end))
                copied_to = in_raw(edit.end)
        pieces.append(self.raw[copied_to:])
        return "".join(pieces).encode("utf-8", "surrogateescape")


@cache
def _rare_part(marker: bytes) -> bytes:
    return marker.translate(None, _COMMON_BYTES)


def _starts(lines: list[str]) -> list[int]:
    """The offset at which each line begins."""
    return list(accumulate([len(line) + 1 for line in lines[:-1]], initial=0))
