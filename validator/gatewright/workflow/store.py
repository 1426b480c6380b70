"""Versioned state that survives a kill at any moment and any number of writers."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gatewright.atomic import write_atomically
from gatewright.errors import GatewrightError
from gatewright.workflow.place import Place

FORMAT_VERSION = 1

Json = dict[str, Any]


class DamagedError(GatewrightError):
    """The file is left as it is."""

    status = 1


class Store:
    """One JSON file. `shape` gives each top-level key and the keys that every record under it must have."""

    def __init__(
        self, place: Place, name: str, shape: dict[str, dict[str, type]], holders: Callable[[Json], set[str]]
    ) -> None:
        self.place = place
        self.name = name
        self.path = os.path.join(place.state, f"{name}.json")
        self._shape = shape
        self._holders = holders

    def read(self) -> Json:
        """Needs no lock: the file is only ever replaced whole."""
        try:
            with open(self.path, "rb") as file:
                state = json.load(file)
            if state["version"] > FORMAT_VERSION:
                raise DamagedError(f"{self.path} was written by a newer gatewright.")
            for key, fields in self._shape.items():
                if not all(
                    isinstance(record[name], kind) for record in state[key].values() for name, kind in fields.items()
                ):
                    raise ValueError(key)
        except FileNotFoundError:
            return {"version": FORMAT_VERSION} | {key: {} for key in self._shape}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise DamagedError(
                f"{self.path} is damaged, and has been kept. Mend it, or move it away to start afresh."
            ) from None
        return dict(state)

    @contextmanager
    def changing(self) -> Iterator[Json]:
        """The state, to be changed in place. It is saved unless the block raises."""
        prepare(self.place)
        with open(os.path.join(self.place.state, f"{self.name}.lock"), "wb") as lock:
            _wait_for(lock.fileno())
            state = self.read()
            before = self._holders(state)
            yield state
            after = self._holders(state)
            # A session's file lets the hook skip idle conversations, so it must exist whenever the state needs it.
            for session in after:
                open(self.place.session_file(session, self.name), "ab").close()
            write_atomically(self.path, json.dumps(state, indent=1).encode())
            for session in before - after:
                with suppress(FileNotFoundError):
                    os.unlink(self.place.session_file(session, self.name))


def prepare(place: Place) -> None:
    os.makedirs(os.path.join(place.state, "sessions"), exist_ok=True)
    if not place.has_git and not os.path.exists(ignore := os.path.join(place.state, ".gitignore")):
        write_atomically(ignore, b"*\n")


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def _wait_for(descriptor: int) -> None:
    """The system drops this lock when its holder dies, so there is no stale lock to clear."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)
