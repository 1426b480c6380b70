"""A copy of a tree as it is now, which can be put back after a command has run in it."""

import os
import re
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from gatewright.documents.proving.history import clone
from gatewright.git import ignored_paths

# A file that git ignores is linked and not copied if it is too large, or once enough such files have been copied.
_MAX_IGNORED_FILE_BYTES = 50_000_000
_MAX_IGNORED_TOTAL_BYTES = 1_000_000_000
_MAX_SIBLINGS = 2_000
_NODE_CACHES = (".cache", ".tmp", ".vite", ".vite-temp", ".vitest")

_Stamp = tuple[int, ...]


class Copy:
    """A copy of the folder `origin`, made at `top`.

    `top` repeats the origin's whole path below `base`. Each folder on the way holds links to the real folder's other
    entries, so that a relative path such as `../lib` still resolves.
    """

    def __init__(self, origin: Path, base: Path) -> None:
        self.origin = origin
        self.top = base.joinpath(*origin.parts[1:])
        # The origin's path where it stands whole in a text, and not as a part of some other path or name.
        self._origin_in_text = re.compile(rf"(?<![\w.~-])(?<![^/:]/){re.escape(str(origin))}(?![\w.+@~-])")
        self._ignored_bytes_left = _MAX_IGNORED_TOTAL_BYTES
        self._folders: set[Path] = set()
        self._links: dict[Path, str] = {}
        self._files: dict[Path, _Stamp] = {}
        self._ignored_files: set[Path] = set()

    def remap(self, text: str) -> str:
        """The text, with each path into the origin changed to lead into the copy."""
        return self._origin_in_text.sub(lambda _: str(self.top), text)

    def of(self, path: Path) -> Path:
        """The place in the copy of a path in the origin."""
        return self.top / path.relative_to(self.origin)

    def make(self, deadline: float | None) -> None:
        """Copy the tree. Raises TimeoutError once the deadline has passed."""
        self.top.mkdir(parents=True, exist_ok=True)
        self._link_siblings()
        pending = [(self.origin, ignored_paths(str(self.origin)), False)]
        while pending:
            folder, ignored, is_within_ignored = pending.pop()
            if deadline is not None and time.monotonic() > deadline:
                raise TimeoutError
            self._make_folder(self.of(folder))
            if os.path.lexists(folder / ".git"):
                clone(folder, self.of(folder))
                if folder != self.origin:  # a nested repository has ignore rules of its own
                    ignored = ignored_paths(str(folder))
            for path in _children(folder):
                is_ignored = is_within_ignored or str(path) in ignored
                # The person may be editing: a file that has gone is not part of the tree.
                with suppress(FileNotFoundError, PermissionError):
                    if self._place(path, is_ignored):
                        pending.append((path, ignored, is_ignored))

    def link(self, path: Path, target: str) -> None:
        """Make a link in the copy, which `restore` will keep."""
        path.symlink_to(target)
        self._links[path] = target

    def restore(self) -> None:
        """Undo what a command did. What one run leaves, such as a build of broken code, must not decide the next."""
        for folder in sorted(self._folders):
            if folder.is_symlink() or not folder.is_dir():
                _remove(folder)
                folder.mkdir()
            for path in _children(folder):
                if path not in self._folders and path not in self._links and path not in self._files:
                    _remove(path)
        for path, target in self._links.items():
            if not path.is_symlink() or os.readlink(path) != target:
                _remove(path)
                path.symlink_to(target)
        for path, stamp in self._files.items():
            if _stamp(path) != stamp:
                _remove(path)
                with suppress(FileNotFoundError):
                    self._copy_file(self.origin / path.relative_to(self.top), path)

    @contextmanager
    def changed(self, files: Mapping[Path, bytes | None]) -> Iterator[None]:
        """Give these files of the copy new content for the length of the block, and then restore the copy.

        None removes a file. A file that does not exist is made, with its folders.
        """
        for path in files:
            if self.top not in path.parents or ".." in path.parts:
                raise ValueError(f"{path} is not in the copy")
        folders, links, known = set(self._folders), dict(self._links), dict(self._files)
        originals = {path: (path.read_bytes(), path.stat().st_mode) for path in files if path in known}
        try:
            for path, data in files.items():
                if data is not None:
                    self._make_way(path.parent)
                    self._forget(path)
                    self._write(path, data, originals[path][1] if path in originals else 0o644)
                elif path.parent in self._folders:
                    self._forget(path)
            yield
        finally:
            self._folders, self._links, self._files = folders, links, known
            self.restore()
            for path, (data, mode) in originals.items():
                self._write(path, data, mode)

    def _make_way(self, folder: Path) -> None:
        """Make a folder and those above it, in place of any link or file, so that no write follows a link."""
        if folder not in self._folders:
            self._make_way(folder.parent)
            self._forget(folder)
            self._make_folder(folder)

    def _forget(self, path: Path) -> None:
        """Remove a path, so that `restore` does not bring it back."""
        _remove(path)
        if path in self._folders:
            self._folders = {folder for folder in self._folders if not folder.is_relative_to(path)}
            self._links = {link: target for link, target in self._links.items() if path not in link.parents}
            self._files = {file: stamp for file, stamp in self._files.items() if path not in file.parents}
        self._links.pop(path, None)
        self._files.pop(path, None)

    def _write(self, path: Path, data: bytes, mode: int) -> None:
        _remove(path)
        path.write_bytes(data)
        path.chmod(mode)
        self._files[path] = _stamp(path)

    def _place(self, path: Path, is_ignored: bool) -> bool:
        """Copy, link or skip one entry. Return True for a folder whose content is still to be copied."""
        if path.name == "node_modules" and path.is_dir():
            self._link_packages(path)
        elif path.is_symlink():
            self._copy_link(path)
        elif _is_python_environment(path):
            self.link(self.of(path), str(path))
        elif path.is_dir():
            return not _is_cache(path)
        elif path.is_file():
            if is_ignored:
                self._place_ignored_file(path)
            else:
                self._copy_file(path, self.of(path))
        return False

    def _place_ignored_file(self, path: Path) -> None:
        copy = self.of(path)
        size = path.stat().st_size
        if size > _MAX_IGNORED_FILE_BYTES or size > self._ignored_bytes_left:
            self.link(copy, str(path))
            return
        self._ignored_bytes_left -= size
        self._ignored_files.add(copy)
        self._copy_file(path, copy)

    def _copy_file(self, path: Path, copy: Path) -> None:
        # Build results keep their age and sources are new, so every build tool sees that it has work to do.
        if copy in self._ignored_files:
            shutil.copy2(path, copy)
        else:
            shutil.copy(path, copy)
        self._files[copy] = _stamp(copy)

    def _make_folder(self, copy: Path) -> None:
        copy.mkdir(exist_ok=True)
        self._folders.add(copy)

    def _copy_link(self, path: Path) -> None:
        """Copy a link. An absolute one that leads into the origin is made to lead into the copy."""
        target = os.readlink(path)
        if os.path.isabs(target):
            real = Path(os.path.realpath(target))
            if real.is_relative_to(self.origin):
                target = str(self.of(real))
        self.link(self.of(path), target)

    def _link_packages(self, folder: Path) -> None:
        """Fill a node_modules folder with a link to each package.

        One link to the whole folder would not do. Node follows links to the real path, so a workspace's link to its
        own package must itself stand in the copy.
        """
        self._make_folder(self.of(folder))
        for path in _children(folder):
            if path.name in _NODE_CACHES:
                continue
            if path.is_symlink():
                self._copy_link(path)
            elif path.is_dir() and (path.name.startswith("@") or path.name == ".bin"):
                self._link_packages(path)
            else:
                self.link(self.of(path), str(path))

    def _link_siblings(self) -> None:
        for folder, mirror in zip(self.origin.parents, self.top.parents, strict=False):
            for path in _children(folder)[:_MAX_SIBLINGS]:
                with suppress(OSError):  # it is the way to the copy, or Windows allows this account no links
                    target = path
                    if os.path.islink(path) and os.path.realpath(path) == str(self.origin):
                        target = self.top
                    (mirror / path.name).symlink_to(target)


def _children(folder: Path) -> list[Path]:
    """A folder's entries without `.git`, through which a test could change the person's history."""
    try:
        return [folder / name for name in os.listdir(folder) if name != ".git"]
    except (FileNotFoundError, PermissionError):
        return []


def _is_python_environment(path: Path) -> bool:
    return (path / "pyvenv.cfg").is_file() or (path / "conda-meta").is_dir()


def _is_cache(folder: Path) -> bool:
    if folder.name == "__pycache__":
        return True
    return (folder / "CACHEDIR.TAG").is_file() or (folder / ".rustc_info.json").is_file()


def _stamp(path: Path) -> _Stamp:
    """A value that changes when the file does. Empty if there is no file."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return ()
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
