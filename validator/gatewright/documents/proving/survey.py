"""Lists what a tree of the person's holds, and tells later what has changed in it."""

import math
import os
import stat
import time

from gatewright.documents.proving.files import is_folder, is_link

# Through `.git` a test could change the person's history. The others change by themselves.
_NEVER_LISTED = (".git", ".gatewright", ".gatewright-outbox", ".DS_Store")
_NODE_CACHES = (".cache", ".tmp", ".vite", ".vite-temp", ".vitest")
_CACHE_MARKS = ("CACHEDIR.TAG", ".rustc_info.json")
_NO_CHANGE = {"__pycache__", ".hypothesis", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eslintcache"}


def check_deadline(deadline: float | None) -> None:
    if deadline is not None and time.monotonic() > deadline:
        raise TimeoutError


def is_environment(folder: str) -> bool:
    """Whether a folder is a virtualenv or a conda environment."""
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg")) or os.path.isdir(os.path.join(folder, "conda-meta"))


class Survey:
    """The files, folders and links at and below `top`, without caches. A folder comes before what it holds.

    The listing stops, and `is_whole` is false, once it has passed `max_bytes`.
    """

    def __init__(self, top: str, deadline: float | None = None, max_bytes: float = math.inf) -> None:
        self.top = top
        self.entries: dict[str, os.stat_result] = {}
        self.repositories: set[str] = set()
        self.environments: set[str] = set()
        self.size = 0
        self._pending: list[tuple[str, os.stat_result, bool]] = []
        self._add(top, False)
        while self._pending and self.size <= max_bytes:
            check_deadline(deadline)
            self._list(*self._pending.pop())
        self.is_whole = self.size <= max_bytes

    def changes(self) -> list[str]:
        """The files and links that have been made, removed or written since."""
        now = Survey(self.top).entries
        changed = []
        for path in self.entries.keys() | now.keys():
            if _version(self.entries.get(path)) == _version(now.get(path)):
                continue
            if _NO_CHANGE.isdisjoint(path.removeprefix(self.top).split(os.sep)):
                changed.append(path)
        return changed

    def _add(self, path: str, is_in_environment: bool) -> None:
        # A folder's own listing calls a device that a sandbox has mounted over a file a file, so each entry is asked.
        try:
            status = os.lstat(path)
        except OSError:  # the person may be editing
            return
        if is_folder(status):
            self._pending.append((path, status, is_in_environment))
        elif is_link(status) or stat.S_ISREG(status.st_mode):
            self.entries[path] = status
            self.size += status.st_size

    def _list(self, folder: str, status: os.stat_result, is_in_environment: bool) -> None:
        try:
            names = set(os.listdir(folder))
        except OSError:
            return
        if "pyvenv.cfg" in names or "conda-meta" in names:  # uv marks its virtualenvs as caches
            self.environments.add(folder)
            is_in_environment = True
        elif folder != self.top and not names.isdisjoint(_CACHE_MARKS):
            return
        self.entries[folder] = status
        if ".git" in names:
            self.repositories.add(folder)
        names.difference_update(_NEVER_LISTED)
        if os.path.basename(folder) == "node_modules":
            names.difference_update(_NODE_CACHES)
        if not is_in_environment:  # installed packages start far sooner with their bytecode
            names.discard("__pycache__")
        prefix = os.path.join(folder, "")
        for name in names:
            self._add(prefix + name, is_in_environment)


def _version(status: os.stat_result | None) -> tuple[int, ...]:
    if status is None or is_folder(status):
        return ()
    return status.st_mode, status.st_size, status.st_mtime_ns
