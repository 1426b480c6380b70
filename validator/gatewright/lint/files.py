"""Lint's cached view of the file system. Text from memory can stand in for a file, whether or not one is saved."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from gatewright.git import git
from gatewright.text.source import OPEN_FLAGS, Source, UnreadableError

_GIT_SUBMODULE_MODE = b"160000"


class FolderEntry(Protocol):
    """The part of `os.DirEntry` that lint uses."""

    @property
    def name(self) -> str: ...
    @property
    def path(self) -> str: ...
    def is_dir(self, *, follow_symlinks: bool = True) -> bool: ...
    def is_symlink(self) -> bool: ...


class _UnsavedEntry(NamedTuple):
    """A file or folder that exists only in memory."""

    name: str
    path: str
    is_folder: bool

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self.is_folder

    def is_symlink(self) -> bool:
        return False


class Files:
    def __init__(self, texts: Mapping[str, bytes] | None = None) -> None:
        self.unlistable: dict[str, str] = {}
        """The folders that could not be listed, each with the reason."""
        self._listings: dict[str, dict[str, FolderEntry]] = {}
        self._folded_names: dict[str, dict[str, str]] = {}
        self._texts: dict[str, bytes] = {}
        self._unsaved: dict[str, _UnsavedEntry] = {}
        self._real_paths: dict[str, str] = {}
        if texts:
            for path, data in texts.items():
                self.put(os.path.abspath(path), data)

    def put(self, path: str, data: bytes) -> None:
        """Use this content for a file from now on. Nothing is written."""
        # Several links may lead to one file.
        self._texts[os.path.realpath(path)] = data

        # List the file, and any missing folders above it, as if they were on disk.
        is_folder = False
        while not os.path.lexists(path):
            folder, name = os.path.split(path)
            entry = _UnsavedEntry(name, path, is_folder)
            self.listing(folder)[name] = entry
            self._unsaved[path] = entry
            self._folded_names.pop(folder, None)
            path = folder
            is_folder = True

    def listing(self, folder: str) -> dict[str, FolderEntry]:
        """A folder's entries by name. Empty if it cannot be listed."""
        listing = self._listings.get(folder)
        if listing is None:
            listing = self._scan(folder)
            self._listings[folder] = listing
        return listing

    def _scan(self, folder: str) -> dict[str, FolderEntry]:
        try:
            with os.scandir(folder) as entries:
                return {entry.name: entry for entry in entries}
        except PermissionError as error:
            self.unlistable[folder] = str(error.strerror)
            return {}
        except (OSError, ValueError):
            return {}

    def by_folded_name(self, folder: str) -> dict[str, str]:
        """A folder's names by their case-folded form. Of names that differ only in case, the first is kept."""
        if folder not in self._folded_names:
            names = reversed(self.listing(folder))
            self._folded_names[folder] = {name.casefold(): name for name in names}
        return self._folded_names[folder]

    def real(self, path: str) -> str:
        """Like `os.path.realpath` for an absolute path, but each folder is resolved only once."""
        if path not in self._real_paths:
            folder, name = os.path.split(path)
            entry = self._listings.get(folder, {}).get(name)
            if entry and not entry.is_symlink():
                self._real_paths[path] = os.path.join(self.real(folder), name)
            else:
                self._real_paths[path] = os.path.realpath(path)
        return self._real_paths[path]

    def has(self, folder: str, name: str) -> bool:
        """Whether the folder has this entry. A cached listing saves the system call."""
        listing = self._listings.get(folder)
        if listing:
            return name in listing
        return os.path.exists(os.path.join(folder, name))

    def exists(self, path: str) -> bool:
        return os.path.exists(path) or os.path.normpath(path) in self._unsaved

    def is_folder(self, path: str) -> bool:
        if os.path.isdir(path):
            return True
        unsaved = self._unsaved.get(os.path.normpath(path))
        return unsaved is not None and unsaved.is_folder

    def read(self, path: str) -> Source:
        data = self._in_memory(path)
        if data is None:
            return Source.read(path)
        return Source.within_limit(path, data)

    def text(self, path: str) -> str:
        """A file's text, or "" if it cannot be read."""
        try:
            return self.read(path).text
        except (UnreadableError, ValueError):
            return ""

    def head(self, path: str, size: int = 4096) -> bytes:
        """A file's first bytes, or none if it cannot be read."""
        data = self._in_memory(path)
        if data is not None:
            return data[:size]
        try:
            descriptor = os.open(path, OPEN_FLAGS)
            try:
                return os.read(descriptor, size)
            finally:
                os.close(descriptor)
        except OSError:
            return b""

    def json_object(self, path: str) -> dict[str, Any]:
        """The JSON object in a file. Empty if it holds anything else, which that file's own rules report."""
        try:
            value = json.loads(self.text(path))
        except (ValueError, RecursionError):
            return {}
        if isinstance(value, dict):
            return value
        return {}

    def is_absent_by_design(self, path: str) -> bool:
        """Whether a fresh clone would lack this path, because git ignores it or it is inside a submodule."""
        path = os.path.normpath(path)
        folder = path
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        forms = [path]
        if not os.path.splitext(path)[1]:
            # Git cannot see that a missing path is a folder, which a pattern such as `vendor/` asks for.
            forms.append(path + "/")
        if git(folder, "check-ignore", "--", *forms) is not None:
            return True
        return self._is_empty_submodule(folder)

    def is_beyond_the_clone(self, path: str) -> bool:
        """Whether a missing path leads through a link that dangles, or into a submodule that is not checked out."""
        folder = os.path.dirname(os.path.normpath(path))
        while not os.path.lexists(folder):
            folder = os.path.dirname(folder)
        return not os.path.exists(folder) or self._is_empty_submodule(folder)

    def is_missing(self, path: str) -> bool:
        """Whether a path leads nowhere, and would not in a clone with its submodules either."""
        return not self.exists(path) and not self.is_beyond_the_clone(path)

    def links_to_what_is_fetched(self, link: str) -> bool:
        """Whether a symbolic link dangles only because a fresh clone lacks its target."""
        return not os.path.exists(link) and self.is_absent_by_design(os.path.realpath(link))

    def _is_empty_submodule(self, folder: str) -> bool:
        if self.listing(folder):
            return False
        parent, name = os.path.split(folder)
        staged = git(parent, "ls-files", "--stage", "--", name)
        return staged is not None and staged.startswith(_GIT_SUBMODULE_MODE)

    def _in_memory(self, path: str) -> bytes | None:
        if not self._texts:  # resolving the path is slow
            return None
        return self._texts.get(os.path.realpath(path))
