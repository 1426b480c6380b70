"""A copy of a tree as it is now, which can be put back after a command has run in it."""

import os
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gatewright.documents.proving.files import copy_content, is_folder, is_link, is_within, read, remove
from gatewright.documents.proving.history import clone
from gatewright.documents.proving.neighbours import is_installed
from gatewright.documents.proving.relocation import Relocation, holds_paths, mirrored
from gatewright.documents.proving.selection import Selection
from gatewright.documents.proving.survey import check_deadline

_MAX_RELOCATED_BYTES = 5_000_000


class _Folder(NamedTuple):
    mode: int
    time: int


class _Link(NamedTuple):
    target: str


class _File(NamedTuple):
    """`content` is the path of the person's file, or else the bytes themselves."""

    mode: int
    time: int
    content: str | bytes


_Entry = _Folder | _Link | _File


class Copy:
    """A copy of the folder `origin`, made at `top`. No link in it leads to anything that a test would write.

    `top` repeats the origin's whole path below `base`, and so does whatever is copied from outside the origin. A
    relative path such as `../lib` therefore still resolves. Times are kept, so build tools do what they would do in
    the origin.
    """

    def __init__(self, origin: Path, base: Path) -> None:
        self.origin = origin
        self.top = Path(mirrored(str(origin), str(base)))
        self._base = str(base)
        self._relocation = Relocation([str(origin)], self._base)
        self._entries: dict[str, _Entry] = {}
        """What the copy should hold. A folder comes before what is in it."""
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._spared: set[str] = set()

    def remap(self, text: str) -> str:
        """The text, with each path to something that was copied changed to lead into the copy."""
        return self._relocation.text(text)

    def of(self, path: Path) -> Path:
        """The place in the copy of a path in the origin."""
        return self.top / path.relative_to(self.origin)

    def spare(self, path: Path) -> None:
        """Have `restore` leave a path of the copy as it finds it."""
        self._spared.add(str(path))

    def make(self, selection: Selection, deadline: float | None) -> None:
        """Copy what was selected. Raises TimeoutError once the deadline has passed."""
        self._relocation = Relocation(selection.tops, self._base)
        self._plan(selection)
        repositories = {mirrored(path, self._base): path for each in selection.surveys for path in each.repositories}
        for path, entry in self._entries.items():
            check_deadline(deadline)
            if not isinstance(entry, _Link):  # Windows must see a link's target to make the right kind
                self._create(path, entry)
            if path in repositories:
                clone(Path(repositories[path]), Path(path))
                self._spared.add(os.path.join(path, ".git"))
        self.restore()

    def restore(self) -> None:
        """Undo what a command did. What one run leaves, such as a build of broken code, must not decide the next."""
        touched_folders = {}
        # Each folder is mended before what it holds is looked at, so nothing here follows a link that a test made.
        for path, entry in self._entries.items():
            stamp = _stamp(path)
            if stamp and stamp == self._stamps.get(path):
                continue
            if isinstance(entry, _Folder):
                self._mend_folder(path, entry)
                touched_folders[path] = entry
                continue
            remove(path)
            self._create(path, entry)
            parent = os.path.dirname(path)
            folder = self._entries[parent]
            assert isinstance(folder, _Folder)
            touched_folders[parent] = folder
        for path, folder in touched_folders.items():
            os.utime(path, ns=(folder.time, folder.time))  # a Makefile may compare `node_modules` with a file
            self._stamps[path] = _stamp(path)

    @contextmanager
    def changed(self, files: Mapping[Path, bytes | None]) -> Iterator[None]:
        """Give these files of the copy new content for the length of the block, and then restore the copy.

        None removes a file. A file that does not exist is made, with its folders. Both times, each of the files becomes
        newer than anything that was built from it.
        """
        for path in files:
            if self.top not in path.parents or ".." in path.parts:
                raise ValueError(f"{path} is not in the copy")
        self.restore()
        names = [str(path) for path in files]
        for name in names:
            entry = self._entries.get(name)
            if isinstance(entry, _File):  # the person may edit theirs meanwhile
                self._entries[name] = entry._replace(content=read(name))
        before = dict(self._entries)
        try:
            for path, data in files.items():
                self._replace(str(path), data)
            self._renew(names, before)
            yield
        finally:
            during, self._entries = self._entries, before
            self._renew(names, during)

    def _replace(self, path: str, data: bytes | None) -> None:
        old = self._entries.pop(path, None)
        if isinstance(old, _Folder):
            self._entries = {name: entry for name, entry in self._entries.items() if not is_within(name, path)}
        if data is not None:
            self._plan_folder(os.path.dirname(path))
            mode = old.mode if isinstance(old, _File) else 0o644
            self._entries[path] = _File(mode, 0, data)

    def _renew(self, names: list[str], previous: Mapping[str, _Entry]) -> None:
        """Bring the copy from the previous entries to the present ones, with the present time on these paths."""
        now = time.time_ns()
        renewed = set(names)
        for path in self._entries.keys() ^ previous.keys():
            renewed.update((path, os.path.dirname(path)))
        for path, entry in self._entries.items():
            if path in renewed and not isinstance(entry, _Link):
                self._entries[path] = entry._replace(time=now)
            if self._entries[path] is not previous.get(path):
                self._stamps.pop(path, None)
        self.restore()

    def _plan(self, selection: Selection) -> None:
        # A build that is dated in the future would seem newer than any break.
        now = time.time_ns()
        environments = [path for survey in selection.surveys for path in survey.environments]
        cmake_builds = [os.path.dirname(path) for path in selection.entries if path.endswith(f"{os.sep}CMakeCache.txt")]
        self._entries[self._base] = _Folder(0o700, now)
        for source, status in selection.entries.items():
            path = mirrored(source, self._base)
            mode = stat.S_IMODE(status.st_mode)
            modified = min(status.st_mtime_ns, now)
            if path != self._base:
                self._plan_folder(os.path.dirname(path))
            if is_folder(status):
                self._entries[path] = _Folder(mode | 0o700, modified)
            elif is_link(status):
                with suppress(KeyError, OSError):  # it has gone
                    self._entries[path] = _Link(self._link_target(source, selection))
            else:
                content: str | bytes = source
                may_change = source not in selection.own and status.st_size <= _MAX_RELOCATED_BYTES
                if may_change and holds_paths(source, environments, cmake_builds):
                    content = self._relocated(source)
                self._entries[path] = _File(mode, modified, content)

    def _plan_folder(self, path: str) -> None:
        """Plan a folder and those above it, in place of any link or file, so that no write follows a link."""
        if not isinstance(self._entries.get(path), _Folder):
            self._plan_folder(os.path.dirname(path))
            self._entries[path] = _Folder(0o755, time.time_ns())

    def _relocated(self, source: str) -> str | bytes:
        old = read(source)
        new = self._relocation.content(old)
        return source if new == old else new

    def _link_target(self, link: str, selection: Selection) -> str:
        target = selection.link_targets[link]
        if selection.covers(target) or not is_installed(target):
            # A relative link also works where a container mounts the copy.
            return os.path.relpath(mirrored(target, self._base), os.path.dirname(mirrored(link, self._base)))
        return target

    def _mend_folder(self, path: str, folder: _Folder) -> None:
        if not os.path.lexists(path) or not is_folder(os.lstat(path)):
            remove(path)
            os.mkdir(path)
        os.chmod(path, folder.mode)
        for name in os.listdir(path):
            child = os.path.join(path, name)
            if child not in self._entries and child not in self._spared:
                remove(child)

    def _create(self, path: str, entry: _Entry) -> None:
        if isinstance(entry, _Folder):
            os.makedirs(path, exist_ok=True)
            return
        if isinstance(entry, _Link):
            os.symlink(entry.target, path)
        else:
            # The person may be editing: a file that has gone is not part of the tree.
            with suppress(FileNotFoundError, PermissionError, IsADirectoryError):
                if isinstance(entry.content, bytes):
                    Path(path).write_bytes(entry.content)
                else:
                    copy_content(entry.content, path)
                os.utime(path, ns=(entry.time, entry.time))
                os.chmod(path, entry.mode)
        self._stamps[path] = _stamp(path)


def _stamp(path: str) -> tuple[int, ...]:
    """A value that changes when a file does, or a folder's list of names. Empty if there is nothing."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns
