"""What the program is busy with. Slow work notes it here, and the command line shows it. The hook shows nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

_steps: list[str] = []


@contextmanager
def doing(step: str) -> Iterator[None]:
    _steps.append(step)
    try:
        yield
    finally:
        _steps.remove(step)


def current() -> list[str]:
    """The steps that are under way, from the outermost to the innermost."""
    return list(_steps)
