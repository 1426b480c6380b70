"""`git status`, parsed."""

import os

from gatewright.errors import RefusedError
from gatewright.git import require_git
from gatewright.workflow.git import masks, prefetch
from gatewright.workflow.git.cache_files import CACHE_NAMES, is_cache_file
from gatewright.workflow.git.refs import operation_in_progress
from gatewright.workflow.repository import Repository

_MAX_FILES_WITHOUT_GIT = 20_000

# In git's porcelain format 2, a line's first character says what it is about, and how many fields precede the path.
_CHANGED, _CONFLICTED, _UNTRACKED = "1", "u", "?"
_FIELDS_BEFORE_PATH = {_CHANGED: 8, _CONFLICTED: 10, _UNTRACKED: 1}


class Status:
    """A working tree compared with HEAD. In a folder with no git, every file is untracked."""

    def __init__(self, repository: Repository) -> None:
        self.head = ""
        """Empty before the first commit."""
        self.branch = ""
        """Empty when HEAD is detached."""
        self.changed: list[str] = []
        self.untracked: list[str] = []
        self.conflicted: list[str] = []
        self.hidden: list[str] = []
        """Tracked files that a sandbox keeps from this process. They are taken to be as HEAD has them."""
        self.has_staged_changes = False
        self.operation = ""
        """The git command that has stopped for a conflict, if one has: "merge" or "rebase"."""

        if not repository.has_git:
            self.untracked = _all_files(repository)
            return
        output = prefetch.take_status(repository.top) or require_git(repository.top, *prefetch.STATUS_ARGUMENTS)
        for line in os.fsdecode(output).split("\0"):
            if line.startswith("# "):
                self._read_header(line)
            elif line[:1] in _FIELDS_BEFORE_PATH:
                self._read_file_line(repository, line)
        self.operation = operation_in_progress(repository)
        if self.conflicted and not self.operation:
            self.operation = "merge"

    @property
    def dirty(self) -> list[str]:
        """Every path that is not as HEAD has it."""
        return self.changed + self.untracked

    def _read_header(self, line: str) -> None:
        _, name, value = line.split(" ", 2)
        if name == "branch.oid" and value != "(initial)":
            self.head = value
        elif name == "branch.head" and value != "(detached)":
            self.branch = value

    def _read_file_line(self, repository: Repository, line: str) -> None:
        kind = line[0]
        path = line.split(" ", _FIELDS_BEFORE_PATH[kind])[-1]
        if kind == _UNTRACKED:
            is_worktree = path.endswith("/") and Repository(f"{repository.top}/{path}").worktree
            if not is_cache_file(path) and not is_worktree and masks.is_real(repository.top, path):
                self.untracked.append(path.rstrip("/"))
            return
        is_staged = line[2] != "."
        if not is_staged and masks.is_hidden(repository.top, path):
            self.hidden.append(path)
            return
        self.changed.append(path)
        if is_staged:
            self.has_staged_changes = True
        if kind == _CONFLICTED:
            self.conflicted.append(path)


def _all_files(repository: Repository) -> list[str]:
    paths: list[str] = []
    for folder, subfolders, names in os.walk(repository.top):
        subfolders[:] = [name for name in subfolders if name not in CACHE_NAMES and name != ".git"]
        for name in names:
            path = repository.relative(os.path.join(folder, name))
            if not is_cache_file(path) and masks.is_real(repository.top, path):
                paths.append(path)
        if len(paths) > _MAX_FILES_WITHOUT_GIT:
            raise RefusedError(f"Over {_MAX_FILES_WITHOUT_GIT:,} files need git. Run `git init`.")
    return paths
