"""A limit on the processor time that one file may take."""

import signal
import threading
from functools import cache
from types import FrameType

SECONDS_PER_FILE = 3

# Python drops an exception that is raised inside a finaliser or a collector's callback, so the timer repeats.
_RETRY_SECONDS = 0.1


class TooSlowError(BaseException):
    """The time limit has run out. This is not an Exception, so that no library's handler swallows it."""

    seconds: float = SECONDS_PER_FILE

    def __str__(self) -> str:
        return f"takes more than the limit of {self.seconds} seconds to read"


class TimeLimit:
    """Raises TooSlowError in a block that takes longer than `times` files may.

    It counts processor time, so that a busy machine changes no result. Windows has no such timer, and nor has any
    thread but the main one, so there it does nothing.
    """

    def __init__(self, times: int = 1) -> None:
        self._seconds = times * SECONDS_PER_FILE

    def __enter__(self) -> None:
        self._is_armed = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        if self._is_armed:
            _install_handler()
            signal.setitimer(signal.ITIMER_VIRTUAL, self._seconds, _RETRY_SECONDS)

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if self._is_armed:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        if isinstance(error, TooSlowError):
            error.seconds = self._seconds


@cache
def _install_handler() -> None:
    signal.signal(signal.SIGVTALRM, _expire)


def _expire(signal_number: int, frame: FrameType | None) -> None:
    # An exception in __exit__ would leave the timer running.
    if frame and frame.f_code is TimeLimit.__exit__.__code__:
        return
    raise TooSlowError
