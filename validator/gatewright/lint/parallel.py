"""Shares a long run among the processor's cores."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_WORKER = 60
_MAX_WORKERS = 4


def map_unordered(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Forked workers inherit the folder listings and indexes, which a process pool would have to build again."""
    workers = min(_cores(), _MAX_WORKERS, len(items) // _ITEMS_PER_WORKER)
    if workers < 2 or threading.active_count() > 1:
        yield from map(work, items)
        return
    # The first item fills the caches that all the workers will need.
    yield work(items[0])
    shares = [items[1 + number :: workers] for number in range(workers)]
    children = [(_fork(work, share), share) for share in shares[1:]]
    yield from map(work, shares[0])
    for (pid, pipe), share in children:
        with pipe:
            answer = pipe.read()
        # If a worker failed, doing its share here raises the same error where it can be shown.
        yield from pickle.loads(answer) if os.waitpid(pid, 0)[1] == 0 else map(work, share)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def _fork(work: Callable[[Item], Result], share: Sequence[Item]) -> tuple[int, BinaryIO]:
    reading, writing = os.pipe()
    if pid := os.fork():
        os.close(writing)
        return pid, open(reading, "rb")
    status = 1
    try:
        os.close(reading)
        with open(writing, "wb") as pipe:
            pickle.dump([work(item) for item in share], pipe)
        status = 0
    finally:
        os._exit(status)
