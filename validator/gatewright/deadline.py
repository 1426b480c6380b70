"""A limit on the processor time that one file may take."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

SECONDS_PER_FILE = 3


class TooSlowError(BaseException):
    """Not an Exception, so that no library's handler swallows it."""

    def __str__(self) -> str:
        return f"takes more than the limit of {SECONDS_PER_FILE} seconds to read"


@cache
def _install_handler() -> None:
    def expire(*_: object) -> None:
        raise TooSlowError

    signal.signal(signal.SIGVTALRM, expire)


@contextmanager
def time_limit() -> Iterator[None]:
    """Processor time, so that a busy machine changes no result. Windows and other threads have no such timer."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    _install_handler()
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_FILE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
