"""Shares a long run among the processor's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO, NamedTuple, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_WORKER = 60
_MAX_WORKERS = 4
_BATCHES = 60  # a batch's number must fit in one byte
_SHARE_OF_A_BATCH = 1 / 8  # of what is left, so that the last batches are small and the workers end together


class _Child(NamedTuple):
    pid: int
    pipe: BinaryIO


def map_unordered(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, in any order, and in several processes if there are enough items.

    Forked workers inherit the folder listings and indexes, which a process pool would have to build again.
    """
    workers = min(_cores(), _MAX_WORKERS, len(items) // _ITEMS_PER_WORKER)
    if workers < 2 or threading.active_count() > 1:
        yield from map(work, items)
        return

    # The first item fills the caches that all the workers will need.
    yield work(items[0])
    rest = items[1:]

    # Files differ a hundredfold in cost, so each worker takes batches from a queue until it is empty.
    queue = _queue_of_batches()

    def run_batch(number: int) -> list[Result]:
        # Neighbours stay together, since they share an index that each worker would otherwise build.
        start, end = _start_of_batch(number, len(rest)), _start_of_batch(number + 1, len(rest))
        return [work(item) for item in rest[start:end]]

    def run_batches() -> Iterator[tuple[int, list[Result]]]:
        for number in _take_from(queue):
            yield number, run_batch(number)

    children = [_fork(run_batches) for _ in range(workers - 1)]
    answers = [_collect(child) for child in children]
    unfinished = set(range(_BATCHES))
    for number, results in chain(run_batches(), *answers):
        unfinished.remove(number)
        yield from results
    os.close(queue)

    # If a worker failed, running its batches here raises the same error where it can be shown.
    for number in unfinished:
        yield from run_batch(number)


def _start_of_batch(number: int, items: int) -> int:
    if number == _BATCHES:
        return items
    return round(items * (1 - (1 - _SHARE_OF_A_BATCH) ** number))


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return 1


def _queue_of_batches() -> int:
    """The reading end of a pipe that holds each batch's number as one byte."""
    reading, writing = os.pipe()
    os.write(writing, bytes(range(_BATCHES)))
    os.close(writing)
    return reading


def _take_from(queue: int) -> Iterator[int]:
    while True:
        byte = os.read(queue, 1)
        if not byte:
            return
        yield byte[0]


def _fork(work: Callable[[], Iterator[Any]]) -> _Child:
    """Start a child process that sends back all that `work` yields."""
    import pickle  # here, so that a run on a few files starts faster

    reading, writing = os.pipe()
    pid = os.fork()
    if pid != 0:
        os.close(writing)
        return _Child(pid, open(reading, "rb"))

    status = 1
    try:
        os.close(reading)
        with open(writing, "wb") as pipe:
            pickle.dump(list(work()), pipe)
        status = 0
    finally:
        os._exit(status)


def _collect(child: _Child) -> Iterator[Any]:
    """Wait for a child and yield what it sent, or nothing if it failed."""
    import pickle  # here, so that a run on a few files starts faster

    with child.pipe:
        answer = child.pipe.read()
    _, status = os.waitpid(child.pid, 0)
    if status == 0:
        yield from pickle.loads(answer)
