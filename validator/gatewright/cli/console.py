"""Printing for a person. All of it is made printable first, and gets colour only on a terminal."""

import os
import sys
import time
from _thread import allocate_lock  # `threading` would slow the start of every command
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from gatewright import activity
from gatewright.report.style import highlighted, is_capable_terminal, paint, wants_colour
from gatewright.text.terminal import clipped, display_width, one_line, printable

_SECONDS_BEFORE_PROGRESS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.1
_ERASE_LINE = "\r\x1b[K"

_printing = allocate_lock()


def say(text: str) -> None:
    _write(text, sys.stdout, highlighted)


def say_with_headings(text: str) -> None:
    """For a page on which a line at the left edge, with indented ones below it, is a heading."""
    lines = printable(text).split("\n")
    followed = zip(lines, [*lines[1:], ""], strict=True)
    headings = {line for line, below in followed if line[:1].strip() and below.startswith(" ")}
    _write(text, sys.stdout, lambda line: paint(line, "strong") if line in headings else highlighted(line))


def say_outcome(text: str, *, is_good: bool) -> None:
    """The line that says how the command ended."""
    _write(text, sys.stdout, lambda line: paint(line, "good" if is_good else "error"))


def remark(text: str) -> None:
    """On standard error, so that it stays out of what a script reads."""
    _write(text, sys.stderr, highlighted)


def complain(text: str, program: str = "gatewright") -> None:
    lead = f"{program}:"

    def decorated(line: str) -> str:
        if line.startswith(lead):
            return paint(lead, "error") + highlighted(line.removeprefix(lead))
        return highlighted(line)

    _write(f"{lead} {text}", sys.stderr, decorated)


def _write(text: str, stream: TextIO, decorate: Callable[[str], str]) -> None:
    text = printable(text)
    if wants_colour(stream):
        text = "\n".join(map(decorate, text.split("\n")))
    with _printing:
        _progress_line.erase()
        print(text, file=stream, flush=True)


class _ProgressLine:
    """A line on standard error that is written over, and is gone before anything else is printed."""

    def __init__(self) -> None:
        self._is_shown = False

    def show(self, text: str, ending: str = "") -> None:
        line = _fitted(one_line(text).replace("\t", " "), _columns() - len(ending) - 1) + ending
        if wants_colour(sys.stderr):
            line = paint(line, "quiet")
        print(_ERASE_LINE + line, end="", file=sys.stderr, flush=True)
        self._is_shown = True

    def erase(self) -> None:
        if self._is_shown:
            self._is_shown = False
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


_progress_line = _ProgressLine()


@contextmanager
def progress(title: str) -> Iterator[None]:
    """On a terminal, show what is being done and for how long, once it has taken half a second.

    Inside the block, print only through this module. `title` stands until the work names a step of its own.
    """
    if not is_capable_terminal(sys.stderr):
        yield
        return
    import threading  # see the top of the file

    started = time.monotonic()
    has_ended = threading.Event()

    def keep_showing() -> None:
        has_ended.wait(_SECONDS_BEFORE_PROGRESS)
        with suppress(OSError):  # the terminal has been closed, which is no reason to disturb the work
            while not has_ended.is_set():
                with _printing:
                    _progress_line.show(": ".join(activity.current()) or title, f" ({time.monotonic() - started:.0f}s)")
                has_ended.wait(_SECONDS_BETWEEN_UPDATES)

    thread = threading.Thread(target=keep_showing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        has_ended.set()
        thread.join()
        _progress_line.erase()


class FileCounter:
    """The progress of `lint`. It has no thread, as lint forks."""

    def __init__(self) -> None:
        self._next_update = time.monotonic() + _SECONDS_BEFORE_PROGRESS

    def update(self, done: int, total: int) -> None:
        if done == total:
            _progress_line.erase()
        elif time.monotonic() > self._next_update:
            _progress_line.show(f"Checking {done} of {total} files")
            self._next_update = time.monotonic() + _SECONDS_BETWEEN_UPDATES


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except OSError:
        return 80


def _fitted(text: str, columns: int) -> str:
    """A line that wrapped could not be erased."""
    length = max(columns, 4)
    while length > 4 and display_width(clipped(text, length)) > columns:
        length -= 1
    return clipped(text, length)
