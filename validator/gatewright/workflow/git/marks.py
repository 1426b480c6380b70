"""Asks git where HEAD and the branches stand, so that what has happened since can be told later."""

import os
from typing import NamedTuple

from gatewright.workflow.git.cache_files import CACHE_NAMES
from gatewright.workflow.git.position import HeadMark
from gatewright.workflow.git.refs import activity_stamp, git_line
from gatewright.workflow.git.snapshot import sha256
from gatewright.workflow.repository import Repository

_MAX_REFLOG_ENTRIES = 1000
_ENTRIES_IN_A_MARK = 5  # one alone may recur, as when a branch is checked out twice in a second
_MAX_FOLDERS_SEARCHED = 20_000


class ReflogEntry(NamedTuple):
    commit: str
    time: str
    message: str


def take_mark(repository: Repository) -> HeadMark:
    mark = HeadMark(stamp=activity_stamp(repository))
    if not repository.has_git:
        return mark
    mark.head = git_line(repository, "rev-parse", "--quiet", "--verify", "HEAD")
    mark.reflog = _name_of(_reflog(repository, _ENTRIES_IN_A_MARK))
    fields = "--format=%(objectname)%00%(refname:lstrip=2)%00%(HEAD)%00%(worktreepath)"
    for line in git_line(repository, "for-each-ref", fields, "refs/heads").split("\n"):
        if line.count("\0") != 3:
            continue
        commit, branch, star, worktree = line.split("\0")
        if star == "*" or not worktree:
            mark.tips[branch] = commit
    return mark


def reflog_since(repository: Repository, mark: HeadMark) -> list[ReflogEntry] | None:
    """HEAD's newer entries, the newest first. None if there is no reflog, or git has pruned the marked ones."""
    if not mark.reflog:
        return None
    entries = _reflog(repository, _MAX_REFLOG_ENTRIES)
    for index in range(len(entries)):
        if _name_of(entries[index : index + _ENTRIES_IN_A_MARK]) == mark.reflog:
            return entries[:index]
    return None


def child_repositories(project: Repository) -> list[str]:
    """The tops of the repositories in a plain folder. A project that is a repository itself has none."""
    tops: list[str] = []
    if project.has_git:
        return tops
    for count, (folder, subfolders, files) in enumerate(os.walk(project.top)):
        if count > _MAX_FOLDERS_SEARCHED:
            break
        if ".git" in subfolders or ".git" in files:
            tops.append(folder)
            subfolders.clear()
        subfolders[:] = sorted(name for name in subfolders if name not in CACHE_NAMES)
    return tops


def _reflog(repository: Repository, count: int) -> list[ReflogEntry]:
    options = ("--walk-reflogs", f"--max-count={count}", "--no-show-signature", "--date=unix")
    output = git_line(repository, "log", *options, "--format=%H%x00%gd%x00%gs%x00", "HEAD", "--")
    return [ReflogEntry(*line.split("\0")[:3]) for line in output.split("\n") if line]


def _name_of(entries: list[ReflogEntry]) -> str:
    if not entries:
        return ""
    return sha256(ascii([tuple(entry) for entry in entries]).encode())[:16]
