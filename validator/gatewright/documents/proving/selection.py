"""Chooses what a copy holds: the project's own files, and as much else as the size limit allows."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field

from gatewright.documents.proving import neighbours
from gatewright.documents.proving.files import is_folder, is_link, is_within, read
from gatewright.documents.proving.survey import Survey, check_deadline
from gatewright.git import ignored_paths

_MAX_SEARCHED_BYTES = 500_000
_MAX_LINK_HOPS = 40
_MANIFESTS = ("Cargo.toml", "go.mod", "package.json", "pyproject.toml")


@dataclass
class _Part:
    """A file or folder that is copied whole or not at all."""

    top: str
    holds_packages: bool = False
    entries: dict[str, os.stat_result] = field(default_factory=dict)
    size: int = 0

    def add(self, path: str, status: os.stat_result) -> None:
        self.entries[path] = status
        if not is_folder(status):
            self.size += status.st_size

    def rank(self) -> tuple[bool, bool, int, str]:
        """A test cannot start without its packages, and conda often holds only tools. Then the smallest go first."""
        is_conda = os.path.join(self.top, "conda-meta") in self.entries
        return not self.holds_packages, is_conda, self.size, self.top


class Selection:
    """What to copy for the project in `origin`. Nothing in `shunned` is taken, nor anything outside that holds it."""

    def __init__(self, origin: str, root: str, shunned: Iterable[str], max_bytes: int, deadline: float | None) -> None:
        survey = Survey(origin, deadline)
        self.surveys = [survey]
        self.tops = [origin]
        """The project, and the files and folders outside it that belong to the copy."""
        self.entries: dict[str, os.stat_result] = {}
        self.own: set[str] = set()
        """The entries that the person wrote: git does not ignore them, and they are not installed packages."""
        self.link_targets: dict[str, str] = {}
        self.left_out: list[str] = []
        self.bytes_left = max_bytes
        self._origin = origin
        self._shunned = list(shunned)
        self._deadline = deadline
        self._waiting: list[_Part] = []
        self._considered: set[str] = set()

        own = self._split(survey)
        self.own.update(own.entries)
        self._take(own)
        for path in (*neighbours.active_environments(origin, root), *neighbours.found_above(origin)):
            self._consider(path)
        while self._waiting:
            parts, self._waiting = sorted(self._waiting, key=_Part.rank), []
            for part in parts:
                if part.size > self.bytes_left:
                    self.left_out.append(part.top)
                else:
                    self.bytes_left -= part.size
                    self._take(part)

    def covers(self, path: str) -> bool:
        return any(is_within(path, top) for top in self.tops)

    def _split(self, survey: Survey) -> _Part:
        """Return the project's own files, and set each ignored path and each folder of packages waiting."""
        own = _Part(survey.top)
        ignored = ignored_paths(survey.top)
        parts = {survey.top: own}
        for path, status in survey.entries.items():
            if path in self._shunned:
                continue
            part = parts.get(path) or parts.get(os.path.dirname(path))
            if part is None:
                continue
            if part is own and path != survey.top:
                holds_packages = _holds_packages(path, survey)
                if holds_packages or path in ignored:
                    part = _Part(path, holds_packages)
                    self._waiting.append(part)
                elif path in survey.repositories:  # a nested repository has ignore rules of its own
                    ignored |= ignored_paths(path)
            part.add(path, status)
            if is_folder(status):
                parts[path] = part
        return own

    def _take(self, part: _Part) -> None:
        self.entries.update(part.entries)
        for path, status in part.entries.items():
            if is_link(status):
                self._follow(path)
            elif stat.S_ISREG(status.st_mode) and status.st_size <= _MAX_SEARCHED_BYTES:
                self._search(path, part)

    def _search(self, file: str, part: _Part) -> None:
        """Consider what a file names outside the project."""
        name = os.path.basename(file)
        if file in self.own or (file == part.top and name.startswith(".env")):
            top = self._origin
        elif name in _MANIFESTS and part.top in self.tops and f"{os.sep}node_modules{os.sep}" not in file:
            top = part.top
        else:
            return
        check_deadline(self._deadline)
        text = read(file).decode("utf-8", "replace")
        for path in (*neighbours.named_in(file, text, top), *neighbours.environments_named_in(text, self._origin)):
            self._consider(path)

    def _follow(self, link: str) -> None:
        """Note the first place in the copy to which a link leads, or else the place where it ends."""
        path = link
        try:
            for _ in range(_MAX_LINK_HOPS):
                target = os.readlink(path).removeprefix("\\\\?\\")
                path = _with_real_folder(os.path.join(os.path.dirname(path), target))
                if self.covers(path) or not os.path.islink(path):
                    break
        except OSError:
            return
        self.link_targets[link] = path
        if not neighbours.is_installed(path):
            self._consider(neighbours.with_its_dependencies(path))

    def _consider(self, path: str) -> None:
        """Set a path outside the project waiting, if it exists."""
        if path in self._considered:
            return
        self._considered.add(path)
        if not os.path.lexists(path):
            return
        path = _with_real_folder(path)
        if self.covers(path) or any(is_within(held, path) for held in (self._origin, *self._shunned)):
            return
        survey = Survey(path, self._deadline, self.bytes_left)
        self.tops.append(path)
        if survey.is_whole:
            self.surveys.append(survey)
            self._waiting.append(_Part(path, _holds_packages(path, survey), survey.entries, survey.size))
        else:
            self.left_out.append(path)


def _holds_packages(path: str, survey: Survey) -> bool:
    return path in survey.environments or os.path.basename(path) == "node_modules"


def _with_real_folder(path: str) -> str:
    """The path with every link in it resolved, except a last one."""
    folder, name = os.path.split(path.rstrip(os.sep) or path)
    return os.path.normpath(os.path.join(os.path.realpath(folder), name))
