"""Lists and reads a repository's files. What cannot be read is noted in `problems`, never raised."""

import configparser
import json
import os
import re
import tomllib
from pathlib import Path, PurePosixPath
from typing import TypeVar

from gatewright.profile.draft import ROOT

T = TypeVar("T")
Table = dict[str, object]

# Manifests in these folders belong to dependencies, build output or samples.
_NOT_OWN_CODE = {
    *("node_modules", "vendor", "third_party", "third-party", "venv", "__pycache__", "target", "dist", "build"),
    *("example", "examples", "samples", "fixtures", "testdata", "test", "tests", "doc", "docs"),
}
_UNDECODED_BYTE = re.compile("[\ud800-\udfff]")


def _parse_ini(text: str) -> Table:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    parser.read_string(text)
    return {name: dict(parser[name]) for name in parser.sections()}


def _parse_by_suffix(path: PurePosixPath, text: str) -> object:
    if path.suffix == ".json":
        return json.loads(text)
    if path.suffix == ".toml":
        return tomllib.loads(text)
    return _parse_ini(text)


class ProjectFiles:
    """A repository's files. Every path that is taken or returned is relative to `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.problems: list[str] = []

    def note(self, path: PurePosixPath, problem: str) -> None:
        message = f"{path}: {problem}"
        if message not in self.problems:
            self.problems.append(message)

    def has_file(self, path: PurePosixPath) -> bool:
        return os.path.isfile(self.root / path)

    def first_file(self, folder: PurePosixPath, *names: str) -> PurePosixPath | None:
        """The first of these files that the folder has."""
        for name in names:
            if self.has_file(folder / name):
                return folder / name
        return None

    def first_containing(self, paths: list[PurePosixPath], pattern: re.Pattern[str]) -> PurePosixPath | None:
        """The first of these files in which the pattern is found."""
        for path in paths:
            if pattern.search(self.text(path) or ""):
                return path
        return None

    def files(self, folder: PurePosixPath, pattern: str = "*") -> list[PurePosixPath]:
        return [path for path in self._entries(folder) if path.match(pattern) and self.has_file(path)]

    def folders(self, folder: PurePosixPath) -> list[PurePosixPath]:
        """The subfolders, without links: those lead outside the repository, or to a folder that is found anyway."""
        return [path for path in self._entries(folder) if self._is_real_folder(path)]

    def code_folders(self, folder: PurePosixPath) -> list[PurePosixPath]:
        """The subfolders that may hold the project's own code."""
        return [path for path in self.folders(folder) if self._may_hold_own_code(path)]

    def project_folders(self) -> list[PurePosixPath]:
        """The folders that may hold a manifest: the root, and the code folders one and two levels down."""
        found = [ROOT]
        for folder in self.code_folders(ROOT):
            found.append(folder)
            found.extend(self.code_folders(folder))
        return found

    def text(self, path: PurePosixPath) -> str | None:
        """A file's text, or None if it is missing or cannot be read."""
        if not self.has_file(path):
            return None
        try:
            return (self.root / path).read_text(encoding="utf-8")
        except OSError as error:
            self.note(path, f"cannot be read ({error.strerror})")
        except UnicodeDecodeError:
            self.note(path, "is not UTF-8")
        return None

    def manifest(self, path: PurePosixPath) -> "PackageFile":
        """Read a JSON, TOML or INI file. One that is missing or unusable reads as empty."""
        return PackageFile(self, path, self._parse(path))

    def _parse(self, path: PurePosixPath) -> Table:
        text = self.text(path)
        if text is None:
            return {}
        if text.startswith("\ufeff"):
            self.note(path, "starts with a byte order mark")
            return {}
        try:
            content = _parse_by_suffix(path, text)
        # configparser raises AttributeError for a line that continues a key with no value.
        except (ValueError, RecursionError, AttributeError, configparser.Error) as error:
            reason = str(error).partition("\n")[0]
            self.note(path, f"cannot be parsed ({reason})")
            return {}
        if not isinstance(content, dict):
            self.note(path, "is not a mapping")
            return {}
        return content

    def _may_hold_own_code(self, folder: PurePosixPath) -> bool:
        if folder.name.startswith(".") or folder.name in _NOT_OWN_CODE:
            return False
        return not self.has_file(folder / "pyvenv.cfg")  # a virtual environment

    def _is_real_folder(self, path: PurePosixPath) -> bool:
        return os.path.isdir(self.root / path) and not os.path.islink(self.root / path)

    def _entries(self, folder: PurePosixPath) -> list[PurePosixPath]:
        try:
            names = sorted(os.listdir(self.root / folder))
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.note(folder, f"cannot be listed ({error.strerror})")
            return []
        entries = []
        for name in names:
            if _UNDECODED_BYTE.search(name):
                self.note(folder / name, "has a name that is not UTF-8")
            else:
                entries.append(folder / name)
        return entries


class PackageFile:
    """A parsed manifest, of any shape. A value of the wrong type is noted and reads as absent."""

    def __init__(self, repository: ProjectFiles, path: PurePosixPath, content: Table) -> None:
        self.repository = repository
        self.path = path
        self.content = content

    def get(self, kind: type[T], *keys: str) -> T | None:
        """The value below these nested keys, if there is one of this type."""
        *outer_keys, key = keys
        parent = self.content
        if outer_keys:
            parent = self.table(*outer_keys)
        value = parent.get(key)
        if value is None or isinstance(value, kind):
            return value
        self.repository.note(self.path, f"`{'.'.join(keys)}` has an unexpected type")
        return None

    def has_table(self, *keys: str) -> bool:
        return self.get(dict, *keys) is not None

    def table(self, *keys: str) -> Table:
        return self.get(dict, *keys) or {}

    def strings(self, *keys: str) -> list[str]:
        """The strings in the list below these keys. Its other items are passed over."""
        items = self.get(list, *keys) or []
        return [item for item in items if isinstance(item, str)]
