"""A copy of the commit at which a change began, in a temporary folder.

The copy is a repository of its own, which borrows the real one's objects and has none of its settings. So git runs no
hook or filter for it, fetches nothing, and writes nothing in the real repository.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gatewright.errors import GitError, UsageError
from gatewright.git import git, git_paths, require_git
from gatewright.text.terminal import clipped

_CHECKOUT_SECONDS = 600
# The settings that decide what a checked-out file looks like. Without them the copy would differ where no one edited.
_CHECKOUT_SETTINGS = ("core.autocrlf", "core.eol", "core.symlinks")
_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_FETCH_HISTORY = "Run `git fetch --unshallow`, or in a GitHub workflow give actions/checkout `fetch-depth: 0`."


class Base(NamedTuple):
    ref: str
    commit: str
    top: str
    """The top of the working tree."""
    copy: str
    """The top of the copy."""

    def in_copy(self, path: str) -> str:
        """Where a path of the working tree lies in the copy."""
        return _moved(os.path.abspath(path), self.top, self.copy)

    def in_tree(self, path: str) -> str:
        """Where a path of the copy lies in the working tree."""
        return _moved(os.path.abspath(path), self.copy, self.top)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def _moved(path: str, origin: str, destination: str) -> str:
    if not is_within(path, origin):
        return path
    return destination + path.removeprefix(origin)


@contextmanager
def base_of(targets: Sequence[str], ref: str) -> Iterator[Base]:
    """A copy of the last commit that `ref` shares with HEAD, in the repository that holds the targets."""
    tops = {_top_above(target) for target in targets}
    if len(tops) > 1:
        raise UsageError("With --base, every PATH must be in the same repository.")
    top = tops.pop()
    commit = _merge_base(top, ref)
    with tempfile.TemporaryDirectory(prefix="gatewright-") as scratch:
        # A folder's name can decide what it is, as in `.config/opencode`, and name a plugin.
        parent, name = os.path.split(top)
        copy = os.path.normpath(os.path.join(os.path.realpath(scratch), os.path.basename(parent), name))
        _check_out(top, commit, copy)
        yield Base(ref, commit, top, copy)


def _answer(folder: str, *arguments: str) -> str:
    return os.fsdecode(git(folder, *arguments) or b"").removesuffix("\n")


def _top_above(target: str) -> str:
    """The top of the target's working tree, spelt as the target is, which may be through a link."""
    folder = os.path.abspath(target)
    while not os.path.lexists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            raise UsageError(f"--base compares with a commit, and {target} is not in a git repository.")
        folder = parent
    return folder


def _merge_base(top: str, ref: str) -> str:
    is_shallow = require_git(top, "rev-parse", "--is-shallow-repository") == b"true\n"
    tip = _answer(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if not tip:
        advice = "`git branch --all` lists the branches, and `git fetch` brings new ones."
        if _answer(top, "rev-parse", "--verify", "--quiet", f"refs/remotes/origin/{ref}"):
            advice = f"Did you mean `origin/{ref}`?"
        elif is_shallow:
            advice = f"This clone is shallow. {_FETCH_HISTORY} Fetch that branch too."
        raise UsageError(f"There is no commit `{ref}` to compare with. {advice}")

    # In the middle of a merge, the working tree already holds the other side's commits.
    heads = ["HEAD", *_answer(top, "rev-parse", "--verify", "--quiet", "MERGE_HEAD").split()]
    commit = _answer(top, "merge-base", tip, *heads)
    if commit:
        return commit
    if is_shallow:
        raise UsageError(f"This clone is too shallow to show where HEAD left `{ref}`. {_FETCH_HISTORY}")
    raise UsageError(f"HEAD shares no commit with `{ref}`. Give --base the branch that this one was made from.")


def _check_out(top: str, commit: str, copy: str) -> None:
    os.makedirs(copy, exist_ok=True)
    git_folder = os.path.join(copy, ".git")
    # A hook that runs lint is given variables that point at the real repository and its index.
    variables = {
        "GIT_DIR": git_folder,
        "GIT_COMMON_DIR": git_folder,
        "GIT_WORK_TREE": copy,
        "GIT_INDEX_FILE": os.path.join(git_folder, "index"),
        "GIT_OBJECT_DIRECTORY": os.path.join(git_folder, "objects"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_CONFIG_COUNT": "0",
    }

    def in_copy(*arguments: str, stdin: bytes = b"") -> bytes:
        return require_git(copy, *arguments, stdin=stdin, variables=variables, seconds=_CHECKOUT_SECONDS)

    in_copy("init", "--quiet", "--template=", f"--object-format={_answer(top, 'rev-parse', '--show-object-format')}")
    objects = os.path.join(top, _answer(top, "rev-parse", "--git-path", "objects"))
    with open(os.path.join(git_folder, "objects", "info", "alternates"), "wb") as alternates:
        alternates.write(os.fsencode(objects) + b"\n")
    for setting in _CHECKOUT_SETTINGS:
        value = _answer(top, "config", "--get", setting)
        if value:
            in_copy("config", "--", setting, value)

    try:
        in_copy("read-tree", commit)
        entries = _entries(in_copy("ls-files", "--stage", "-z"), _left_out_of_sparse_checkout(top))
        in_copy("checkout-index", "-z", "--stdin", stdin=b"".join(os.fsencode(entry.name) + b"\0" for entry in entries))
    except GitError as error:
        advice = f"In a partial clone, `git diff --stat {commit[:12]}` fetches them."
        raise UsageError(f"The files of the base cannot be read ({clipped(str(error), 100)}). {advice}") from None

    for entry in entries:
        real, copied = (os.path.normpath(os.path.join(folder, entry.name)) for folder in (top, copy))
        if entry.mode == _SUBMODULE_MODE and os.path.lexists(os.path.join(real, ".git")):
            _copy_submodule(real, entry.object, copied)
        elif entry.mode == _LINK_MODE and os.path.islink(copied):
            _keep_link_working(real, copied, copy)


class _Entry(NamedTuple):
    mode: str
    object: str
    name: str


def _entries(listing: bytes, left_out: set[str]) -> list[_Entry]:
    entries = []
    for line in os.fsdecode(listing).split("\0")[:-1]:
        details, _, name = line.partition("\t")
        mode, object_id, _ = details.split()
        if name not in left_out:
            entries.append(_Entry(mode, object_id, name))
    return entries


def _left_out_of_sparse_checkout(top: str) -> set[str]:
    """The files that the working tree lacks although no one removed them."""
    tagged = git_paths(top, "ls-files", "-t", "-z") or []
    skipped = [line.removeprefix("S ") for line in tagged if line.startswith("S ")]
    return {name for name in skipped if not os.path.lexists(os.path.join(top, name))}


def _copy_submodule(real: str, commit: str, copied: str) -> None:
    try:
        _check_out(real, commit, copied)
    except UsageError:
        # A submodule is often cloned with one commit. It then counts as unchanged.
        shutil.rmtree(copied)
        shutil.copytree(real, copied, symlinks=True, ignore=shutil.ignore_patterns(".git"))


def _keep_link_working(real: str, copied: str, copy: str) -> None:
    """Make a link that leaves the repository lead to the same place from the copy."""
    target = os.readlink(copied)
    if not is_within(os.path.normpath(os.path.join(os.path.dirname(copied), target)), copy):
        os.remove(copied)
        os.symlink(os.path.join(os.path.dirname(real), target), copied)
