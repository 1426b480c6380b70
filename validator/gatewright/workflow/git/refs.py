"""Quick questions about branches and HEAD, which the guard asks before a tool call."""

import os

from gatewright.git import git
from gatewright.workflow.repository import Repository

_USUAL_TRUNKS = ("main", "master", "trunk", "develop")
_OPERATION_MARKERS = {"rebase-merge": "rebase", "rebase-apply": "rebase", "MERGE_HEAD": "merge"}


def git_line(repository: Repository, *arguments: str) -> str:
    """Git's one-line answer, or "" if it has none."""
    return os.fsdecode(git(repository.top, *arguments) or b"").strip()


def current_branch(repository: Repository) -> str:
    return git_line(repository, "symbolic-ref", "--quiet", "--short", "HEAD")


def trunk_names(repository: Repository) -> set[str]:
    """The branches that a team shares, on which no unfinished work belongs."""
    names = set(_USUAL_TRUNKS)
    default = git_line(repository, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    if "/" in default:
        names.add(default.partition("/")[2])
    return names


def operation_in_progress(repository: Repository) -> str:
    """The git command that has stopped for a conflict, or ""."""
    for marker, command in _OPERATION_MARKERS.items():
        if os.path.exists(os.path.join(repository.git_dir, marker)):
            return command
    return ""


def reflog_path(repository: Repository) -> str:
    return os.path.join(repository.git_dir, "logs", "HEAD")


def reflog_size(repository: Repository) -> int:
    """It grows whenever HEAD moves."""
    if not os.path.exists(reflog_path(repository)):
        return 0
    return os.path.getsize(reflog_path(repository))
