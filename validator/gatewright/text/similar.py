"""Near misses, for "did you mean"."""

from collections.abc import Iterable
from functools import lru_cache


@lru_cache(maxsize=8192)
def squashed(word: str) -> str:
    """A name without its letter case and separators."""
    return "".join(word.split()).replace("-", "").replace("_", "").casefold()


def near_miss(word: str, known: Iterable[str]) -> str | None:
    """The known name that this word is most likely a typo for, or None if none is close."""
    return _nearest(squashed(word), frozenset(known))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known name, or ""."""
    suggestion = near_miss(word, known)
    if not suggestion:
        return ""
    return f"Did you mean `{suggestion}`?"


@lru_cache(maxsize=4096)
def _nearest(word: str, known: frozenset[str]) -> str | None:
    allowed = _typos_allowed(word)
    letters = set(word)
    close = []
    for name in known:
        other = squashed(name)
        # A cheap test first: each typo changes the length by at most one, and brings in at most one new letter.
        if abs(len(other) - len(word)) > allowed or len(letters.difference(other)) > allowed:
            continue
        distance = _distance(word, other, allowed)
        if distance <= allowed:
            has_other_initial = other[:1] != word[:1]  # the first letter is seldom the one that is mistyped
            close.append((distance, has_other_initial, name))
    if not close:
        return None
    _, _, nearest = min(close)
    return nearest


def _typos_allowed(word: str) -> int:
    """Short names must be closer, or everything would be near."""
    if len(word) < 4:
        return 0
    if len(word) < 9:
        return 1
    return 2


def _distance(one: str, other: str, limit: int) -> int:
    """Count insertions, deletions, changes and swaps of neighbours. `limit` + 1 stands for anything more."""
    shared = 0
    for letter, other_letter in zip(one, other, strict=False):
        if letter != other_letter:
            break
        shared += 1
    one = one[shared:]
    other = other[shared:]
    if not one or not other:
        return min(len(one) + len(other), limit + 1)
    if limit == 0 or abs(len(one) - len(other)) > limit:
        return limit + 1
    remainders = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    if one[:2] == other[:2][::-1]:
        remainders.append((one[2:], other[2:]))
    return 1 + min(_distance(left, right, limit - 1) for left, right in remainders)
