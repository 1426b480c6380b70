"""Quick questions about branches and HEAD, which the guard asks before a tool call."""

import os
import zlib

from gatewright.git import git
from gatewright.workflow.repository import Repository

_USUAL_TRUNKS = ("main", "master", "trunk", "develop")
DEFAULT_BRANCHES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "origin/trunk", "trunk")


def git_line(repository: Repository, *arguments: str) -> str:
    """Git's one-line answer, or "" if it has none."""
    return os.fsdecode(git(repository.top, *arguments) or b"").strip()


def current_branch(repository: Repository) -> str:
    return git_line(repository, "symbolic-ref", "--quiet", "--short", "HEAD")


def trunk_names(repository: Repository, remote: str = "origin") -> set[str]:
    """The branches that a team shares, on which no unfinished work belongs."""
    names = set(_USUAL_TRUNKS)
    for each in {"origin", remote}:
        default = git_line(repository, "symbolic-ref", "--quiet", f"refs/remotes/{each}/HEAD")
        if default:
            names.add(default.removeprefix(f"refs/remotes/{each}/"))
    return names


def default_branch(repository: Repository) -> str:
    """The branch that the team merges into, as this clone last saw it, or "" if it has none."""
    questions = "".join(f"{name}^{{commit}}\n" for name in DEFAULT_BRANCHES)
    answers = git(repository.top, "cat-file", "--batch-check=%(objecttype)", stdin=questions.encode()) or b""
    for name, answer in zip(DEFAULT_BRANCHES, answers.splitlines(), strict=False):
        if answer == b"commit":
            return name
    return ""


def commit_of(repository: Repository, ref: str) -> str:
    return git_line(repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")


def is_ancestor(repository: Repository, older: str, newer: str) -> bool:
    """A commit is its own ancestor. One that this clone does not have is no one's."""
    return git(repository.top, "merge-base", "--is-ancestor", older, newer) is not None


def operation_in_progress(repository: Repository) -> str:
    """The git command that has stopped for a conflict, or ""."""
    # Git keeps these as plain files however it stores its refs, and every look at the tree comes through here.
    if any(os.path.isdir(os.path.join(repository.git_dir, name)) for name in ("rebase-merge", "rebase-apply")):
        return "rebase"
    if os.path.isfile(os.path.join(repository.git_dir, "MERGE_HEAD")):
        return "merge"
    return ""


def worktree_tops(repository: Repository) -> list[str]:
    """The top of each of the repository's working trees that is still there."""
    tops = []
    for line in git_line(repository, "worktree", "list", "--porcelain").splitlines():
        top = line.removeprefix("worktree ")
        if top != line and os.path.exists(os.path.join(top, ".git")):
            tops.append(os.path.realpath(top))
    return tops


def activity_stamp(repository: Repository) -> str:
    """Changes when git moves HEAD or a branch, and often when it does not. It says only that git must be asked again.

    Every such move replaces one of these files, or makes a lock file in one of these folders, and looking at their
    times takes no process. The git folder itself is not among them, since even `git status` makes a lock file there.
    """
    if not repository.has_git:  # this is where a repository would appear
        return str(os.stat(repository.top).st_mtime_ns)
    paths = [os.path.join(repository.git_dir, name) for name in ("HEAD", "logs/HEAD", "reftable")]
    paths += [os.path.join(repository.common_dir, name) for name in ("packed-refs", "reftable")]
    paths += [folder for folder, _, _ in os.walk(os.path.join(repository.common_dir, "refs", "heads"))]
    statuses = [os.stat(path) for path in paths if os.path.exists(path)]
    stamp = " ".join(f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}" for status in statuses)
    return f"{zlib.crc32(stamp.encode()):08x}"
