"""A working tree as git would name it, if everything in it were added.

Git does the naming, in a scratch index and a scratch store of objects, so that filters, line ends, modes and sparse
checkouts count exactly as they will in a commit. The repository itself is only read.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from gatewright.git import require_git
from gatewright.workflow.git.refs import commit_of
from gatewright.workflow.git.snapshot import ABSENT
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository

SUBMODULE_MODE = "160000"
DIRTY_SUBMODULE_MODE = "040000"
"""A submodule with uncommitted changes has no commit to be named by, so it is named by the tree that it would have."""
MAX_BLOB_BYTES = 20_000_000
"""A larger file is named, and is never read."""

_ENTRY = r"(?P<mode>[0-7]{6}) (?P<object>[0-9a-f]{40}|[0-9a-f]{64})"
_SETTINGS = (
    f"core.hooksPath={os.devnull}",  # git has a hook for every write of an index
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.looseCompression=0",
)


class Staging:
    """An entry is a mode and an object's id, as in "100644 e69de29...", or ABSENT."""

    def __init__(self, repository: Repository, status: Status, scratch: str) -> None:
        self.repository = repository
        self._variables = _scratch_store(repository, scratch)
        self._blobs: dict[str, bytes | None] = {}
        self._add_changes(status)
        self.entries = self._list_index()
        """By name from the top."""
        for name in status.dirty:
            if mode_of(self.entry(name)) == SUBMODULE_MODE:
                self._name_dirty_submodule(name)

    def entry(self, name: str) -> str:
        return self.entries.get(name, ABSENT)

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Run git with the scratch index and store."""
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        return require_git(self.repository.top, *settings, *arguments, stdin=stdin, variables=self._variables)

    def entry_for(self, name: str, content: bytes, mode: str) -> str:
        """The entry that a file of this name would have with this content."""
        blob = self.git("hash-object", "-w", "--stdin", f"--path={name}", stdin=content)
        return f"{mode} {blob.decode().strip()}"

    def content(self, entry: str) -> bytes | None:
        """None if the entry is no file, or is too large, or this clone does not have it."""
        self.load([entry])
        return self._blobs.get(object_of(entry))

    def load(self, entries: Iterable[str]) -> None:
        """Read many entries at once, which `content` would ask git for one by one."""
        wanted = {object_of(entry) for entry in entries if entry.startswith("1") and mode_of(entry) != SUBMODULE_MODE}
        wanted = {blob for blob in wanted if blob and blob not in self._blobs}
        if not wanted:
            return
        self._blobs.update(dict.fromkeys(wanted))
        sizes = {}
        for line in self.git("cat-file", "--batch-check", stdin=_one_a_line(wanted)).decode().splitlines():
            blob, kind, *size = line.split()
            if kind == "blob" and int(size[0]) <= MAX_BLOB_BYTES:
                sizes[blob] = int(size[0])
        output = self.git("cat-file", "--batch", stdin=_one_a_line(sizes))
        position = 0
        for blob, length in sizes.items():
            start = output.index(b"\n", position) + 1
            self._blobs[blob] = output[start : start + length]
            position = start + length + 1

    def _add_changes(self, status: Status) -> None:
        if status.changed:
            self.git("add", "--update", "--", *(f":(exclude,literal){name}" for name in status.hidden))
        small = []
        large = []
        for name in status.untracked:
            path = os.path.join(self.repository.top, name)
            if os.path.isdir(path) and not os.path.islink(path) and not commit_of(Repository(path), "HEAD"):
                continue  # git cannot add it either
            if os.lstat(path).st_size > MAX_BLOB_BYTES:
                large.append(name)
            else:
                small.append(name)
        if small:
            self.git("update-index", "--add", "--replace", "-z", "--stdin", stdin=_with_nuls(small))
        if large:
            self.git("update-index", "--add", "--replace", "--info-only", "-z", "--stdin", stdin=_with_nuls(large))

    def _list_index(self) -> dict[str, str]:
        entries = {}
        for line in os.fsdecode(self.git("ls-files", "--stage", "-z")).split("\0")[:-1]:
            fields, _, name = line.partition("\t")
            entries[name] = fields.rpartition(" ")[0]
        return entries

    def _name_dirty_submodule(self, name: str) -> None:
        path = os.path.join(self.repository.top, name)
        if not os.path.exists(os.path.join(path, ".git")):
            return
        submodule = Repository(path)
        status = Status(submodule)
        if status.dirty:
            with staged(submodule, status) as inner:
                tree = inner.git("write-tree", "--missing-ok").decode().strip()
            self.entries[name] = f"{DIRTY_SUBMODULE_MODE} {tree}"


@contextmanager
def staged(repository: Repository, status: Status) -> Iterator[Staging]:
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        yield Staging(repository, status, scratch)


def entries_at(repository: Repository, commit: str) -> dict[str, str]:
    """Every file of a commit. Before the first commit, `commit` is ""."""
    entries: dict[str, str] = {}
    if not commit:
        return entries
    for line in os.fsdecode(require_git(repository.top, "ls-tree", "-r", "-z", commit)).split("\0")[:-1]:
        fields, _, name = line.partition("\t")
        mode, _, object_id = fields.split()
        entries[name] = f"{mode} {object_id}"
    return entries


def mode_of(entry: str) -> str:
    """It is "" for ABSENT, and for any other text that is no entry."""
    parts = re.fullmatch(_ENTRY, entry)
    return parts["mode"] if parts else ""


def object_of(entry: str) -> str:
    parts = re.fullmatch(_ENTRY, entry)
    return parts["object"] if parts else ""


def _scratch_store(repository: Repository, scratch: str) -> dict[str, str]:
    """The variables that give git a copy of the index, and a new store that borrows the repository's objects."""
    paths = require_git(repository.top, "rev-parse", "--git-path", "index", "--git-path", "objects")
    index, objects = (os.path.join(repository.top, path) for path in os.fsdecode(paths).splitlines())
    os.makedirs(os.path.join(scratch, "objects", "info"))
    with open(os.path.join(scratch, "objects", "info", "alternates"), "wb") as file:
        file.write(os.fsencode(objects) + b"\n")
    if os.path.exists(index):
        shutil.copy2(index, os.path.join(scratch, "index"))  # with its time, by which git knows what it may trust
    return {"GIT_INDEX_FILE": os.path.join(scratch, "index"), "GIT_OBJECT_DIRECTORY": os.path.join(scratch, "objects")}


def _one_a_line(objects: Iterable[str]) -> bytes:
    return "".join(f"{each}\n" for each in objects).encode()


def _with_nuls(names: list[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
