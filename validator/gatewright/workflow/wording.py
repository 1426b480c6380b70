"""Small pieces of the messages that every layer writes."""

import os
import re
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


def without_machine_paths(text: str, top: str) -> str:
    """For what is committed: a path starts from the top of the tree, or else from `~`."""
    home = os.path.expanduser("~")
    places = [(top, "", "."), (os.path.realpath(home), "~/", "~"), (home, "~/", "~")]
    for folder, before_a_name, alone in places:
        if folder == os.path.dirname(folder):  # the root of the disk says nothing of the machine
            continue
        # Where the tree is /app, neither /application nor src/app is a path in it.
        path = r"(?<![\w.~-])" + r"[/\\]".join(map(re.escape, folder.split(os.sep)))
        text = re.sub(rf"{path}[/\\]", before_a_name, text)
        text = re.sub(rf"{path}(?![\w-]|\.\w)", alone, text)
    return text


def timestamp() -> str:
    """The present time, as the state and the record give it."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
