"""The files that a document may cite. Nothing outside the repository is ever opened."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from gatewright.git import git, git_paths
from gatewright.text.source import Source, UnreadableError

_MAX_FILES_WALKED = 50_000


def project_root(start: Path) -> Path | None:
    """The nearest folder at or above `start` with a configuration or a git repository."""
    folders = (start, *start.parents)
    return next((f for f in folders if (f / "gatewright.yaml").is_file() or (f / ".git").exists()), None)


class Repository:
    """Paths are relative to `root`. In a monorepo they may also start from, and may not leave, `top`."""

    def __init__(self, root: Path, *, confined: bool = False) -> None:
        self.root = root.resolve()
        above = () if confined else (self.root, *self.root.parents)
        self.top = next((folder for folder in above if (folder / ".git").exists()), self.root)
        self._lines: dict[tuple[Path, str], list[str] | None] = {}
        self._commits: dict[str, bool] = {}

    def contains(self, path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return real.is_relative_to(self.top) and ".git" not in real.relative_to(self.top).parts

    def find(self, cited: str, beside: Path | None = None) -> Path | None:
        """Where a path leads from the root, the top or the document's folder. The caller asks `contains`."""
        candidates = [folder / cited for folder in (self.root, self.top, beside) if folder]
        return next((path for path in candidates if self.contains(path) and os.path.exists(path)), None)

    def ending_with(self, cited: str) -> list[Path]:
        """People shorten `src/app/cli.py` to `app/cli.py` or `cli.py`."""
        tail = "/" + cited.removeprefix("./")
        paths = (self.root / path for path in self.named(tail.rpartition("/")[2]) if f"/{path}".endswith(tail))
        return [path for path in paths if self.contains(path) and path.exists()]

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    @cached_property
    def files(self) -> list[str]:
        listed = git_paths(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if listed:
            return listed
        found: list[str] = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in (".git", "node_modules", ".venv")]
            found += (Path(folder, name).relative_to(self.root).as_posix() for name in names)
            if len(found) > _MAX_FILES_WALKED:
                break
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in self.files:
            names[path.rpartition("/")[2]].append(path)
        return dict(names)

    def is_ignored(self, cited: str) -> bool:
        return git(self.root, "check-ignore", "--quiet", "--", cited) is not None

    def has_commit(self, commit: str) -> bool:
        if commit not in self._commits:
            self._commits[commit] = git(self.root, "cat-file", "-e", f"{commit}^{{commit}}") is not None
        return self._commits[commit]

    def source(self, path: Path) -> Source | None:
        try:
            return Source.read(str(path)) if self.contains(path) else None
        except UnreadableError:
            return None

    def lines(self, path: Path, commit: str = "") -> list[str] | None:
        """Without trailing space, now or at a commit. None if the file is not there, or is too large to read."""
        if (path, commit) not in self._lines:
            if commit:
                data = git(self.root, "cat-file", "blob", f"{commit}:./{os.path.relpath(path, self.root)}")
                source = None if data is None else Source(str(path), data)
            else:
                source = self.source(path)
            text = source.text.removesuffix("\n") if source else ""
            lines = [line.rstrip() for line in text.split("\n")] if source and source.text else []
            self._lines[path, commit] = lines if source else None
        return self._lines[path, commit]
