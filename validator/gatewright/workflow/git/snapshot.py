"""A working tree at one moment, described as the files that differ from a commit."""

import hashlib
import json
import os
import stat
from collections.abc import Collection, Iterable

from gatewright.errors import RefusedError
from gatewright.git import require_git
from gatewright.workflow.git.masks import is_placeholder
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository

ABSENT = "absent"
"""The hash of a file that does not exist."""

_MAX_PATCHES = 500
_BYTES_SEARCHED_FOR_NUL = 8000  # as git does, to tell a binary file


class Snapshot:
    """`files` has a hash of the content of each path that differs from the commit `base`."""

    def __init__(
        self, repository: Repository, base: str, files: dict[str, str], patches: dict[str, str] | None = None
    ) -> None:
        self.repository = repository
        self.base = base
        self.files = files
        self._patches = patches

    @classmethod
    def take(cls, repository: Repository, status: Status, base: str) -> "Snapshot":
        paths = {*_tracked_changes(repository, status, base), *status.untracked}
        return cls(repository, base, {path: content_hash(repository, path) for path in sorted(paths)})

    @property
    def patches(self) -> dict[str, str]:
        """For each modified file, a hash of the lines that were added and removed, wherever they stand."""
        if self._patches is None:
            self._patches = _patch_hashes(self.repository, self.base, self.files)
        return self._patches

    def tree_id(self, leaving_out: Collection[str] = ()) -> str:
        """Names the whole tree. Committing the work leaves this as it is, and a pull changes it."""
        files = sorted(item for item in self.files.items() if item[0] not in leaving_out)
        return sha256(json.dumps([self.base, files]).encode())[:16]

    def changed_since(self, earlier: "Snapshot", paths: Iterable[str] | None = None) -> list[str]:
        """Which of these paths differ from an earlier snapshot. By default, any that either snapshot has."""
        if paths is None:
            paths = [*self.files, *earlier.files]
        return sorted(path for path in set(paths) if not self._is_unchanged(path, earlier))

    def _is_unchanged(self, path: str, earlier: "Snapshot") -> bool:
        if path not in earlier.files:
            return path not in self.files
        content = self.files.get(path) or content_hash(self.repository, path)
        if content == earlier.files[path]:
            return True
        # The same edit on top of a newer base is no change.
        if self.base == earlier.base or path not in earlier.patches:
            return False
        return earlier.patches[path] == self.patches.get(path)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def text_hash(content: bytes) -> str:
    """The same in every clone, whatever git does to line ends."""
    return sha256(content.replace(b"\r\n", b"\n"))


def has_hash(content: bytes, expected: str) -> bool:
    """As text or byte for byte, since earlier releases stored the latter for some files."""
    return expected in (text_hash(content), sha256(content))


def content_hash(repository: Repository, name: str) -> str:
    """A hash of a file that is the same in every clone, whatever git does to line ends."""
    path = os.path.join(repository.top, name)
    try:
        status = os.lstat(path)
        if is_placeholder(status):
            return ABSENT
        if stat.S_ISLNK(status.st_mode):
            return sha256(os.fsencode(os.readlink(path)))
        if stat.S_ISREG(status.st_mode):
            return _regular_file_hash(path)
    except (FileNotFoundError, NotADirectoryError):
        return ABSENT
    except OSError as error:
        raise RefusedError(f"{name} cannot be read ({error.strerror}), so the tree cannot be compared.") from None
    if _is_submodule(path):
        return _submodule_hash(Repository(path))
    return ABSENT


def last_touched(repository: Repository, name: str) -> int:
    """When a file was last changed, made or removed, in nanoseconds."""
    path = os.path.join(repository.top, name)
    if _is_submodule(path):
        submodule = Repository(path)
        return max(last_touched(submodule, inner) for inner in [".git", *Status(submodule).dirty])
    while not os.path.lexists(path):  # a removal shows in the folder above
        path = os.path.dirname(path)
    return change_time(path)


def change_time(path: str) -> int:
    """The inode's change time. Unlike the time of modification, no program can set it."""
    status = os.lstat(path)
    if os.name == "nt":  # there st_ctime is when the file was made
        return max(status.st_ctime_ns, status.st_mtime_ns)
    return status.st_ctime_ns


def _is_submodule(path: str) -> bool:
    return os.path.exists(os.path.join(path, ".git"))


def _regular_file_hash(path: str) -> str:
    with open(path, "rb") as file:
        is_binary = b"\0" in file.read(_BYTES_SEARCHED_FOR_NUL)
        file.seek(0)
        if is_binary:
            return hashlib.file_digest(file, "sha256").hexdigest()
        return text_hash(file.read())


def _submodule_hash(submodule: Repository) -> str:
    status = Status(submodule)
    snapshot = Snapshot.take(submodule, status, status.head)
    if snapshot.files:
        return snapshot.tree_id()
    return status.head


def _tracked_changes(repository: Repository, status: Status, base: str) -> list[str]:
    if base == status.head and not (base and status.has_staged_changes):
        return status.changed
    if base:
        arguments = ["diff", "--name-only", "--no-renames", "--ignore-submodules=none", base]
    else:
        arguments = ["ls-files"]
    output = require_git(repository.top, *arguments, "-z", "--")
    return [name for name in os.fsdecode(output).split("\0")[:-1] if name not in status.hidden]


def _patch_hashes(repository: Repository, base: str, files: Collection[str]) -> dict[str, str]:
    if not base or not files or len(files) > _MAX_PATCHES:
        return {}
    plain_diff = ("--literal-pathspecs", "diff", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")
    output = require_git(repository.top, *plain_diff, "--diff-filter=M", "--raw", "-z", "-U0", base, "--", *files)
    listing, _, diffs = output.partition(b"\0\0")
    paths = listing.split(b"\0")[1::2]
    patches = (b"\n" + diffs).split(b"\ndiff --git ")[1:]

    hashes = {}
    for path, patch in zip(paths, patches, strict=False):
        hunks = patch.partition(b"\n@@")[2]
        lines = [line for line in hunks.split(b"\n") if line.startswith((b"+", b"-"))]
        if lines:
            hashes[os.fsdecode(path)] = sha256(b"\n".join(lines))[:16]
    return hashes
