"""Small pieces of the messages that every layer writes."""

import time
from collections.abc import Iterable, Sequence

_ITEMS_SHOWN = 10


def listed(items: Sequence[str]) -> str:
    """The first few items with commas between them, and how many more there are."""
    text = ", ".join(items[:_ITEMS_SHOWN])
    if len(items) > _ITEMS_SHOWN:
        text += f" and {len(items) - _ITEMS_SHOWN} more"
    return text


def in_backticks(items: Iterable[str]) -> str:
    return ", ".join(f"`{item}`" for item in items)


def first_line(text: str) -> str:
    return text.partition("\n")[0]


def timestamp() -> str:
    """The present time, as the state and the record give it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
