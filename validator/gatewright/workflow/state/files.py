"""The folder that holds the state, and how a versioned JSON file in it is read."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from gatewright.atomic import write_atomically
from gatewright.errors import DamagedError
from gatewright.workflow.model import Json
from gatewright.workflow.repository import Repository

MOVED_NOTICE = b'{"version": 2, "moved": "state.json"}'
"""Takes the place of a file of version 1, so that a hook of that version says aloud that it no longer holds."""


def make_state_dir(repository: Repository) -> None:
    os.makedirs(os.path.join(repository.state_dir, "sessions"), exist_ok=True)
    is_in_working_tree = not repository.state_dir.startswith(repository.common_dir)
    gitignore = os.path.join(repository.state_dir, ".gitignore")
    if is_in_working_tree and not os.path.exists(gitignore):
        write_atomically(gitignore, b"*\n")


def is_moved_notice(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            return file.read(len(MOVED_NOTICE) + 1) == MOVED_NOTICE
    except FileNotFoundError:  # another process has just finished with it
        return True


def read_versioned(path: str, newest_version: int) -> Json | None:
    """The file's JSON, or None if there is no such file."""
    with reporting_damage(path):
        try:
            with open(path, "rb") as file:
                data: Json = json.load(file)
        except FileNotFoundError:
            return None
        if data["version"] > newest_version:
            raise DamagedError(f"{path} was written by a newer gatewright. Run `gatewright install` from that one.")
    return data


@contextmanager
def reporting_damage(path: str) -> Iterator[None]:
    """Turn what goes wrong while a file's contents are taken apart into one message that names the file."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise DamagedError(f"{path} is damaged, and has been kept. Mend it, or move it away to start afresh.") from None
