"""Tells a run's own commits from those that a pull, a rebase or another branch brings."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gatewright.git import require_git
from gatewright.workflow.git.position import HistoryPosition
from gatewright.workflow.git.refs import reflog_path, reflog_size, trunk_names
from gatewright.workflow.git.snapshot import sha256
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository

_MAX_COMMITS = "1000"

# Actions in the reflog that move HEAD to commits which were there already. A squash, fixup or reword makes a new one.
_MOVES_WITHOUT_COMMITTING = (
    r"(?i)(?:checkout|reset|pull|merge|rebase|clone|branch)\b(?!.*\((?:squash|fixup|reword)\))|commit \(merge"
)
_REPLAYS_COMMITS = r"\((?:pick|continue|abort)"
_REFLOG_LINE = (
    r"(?P<old>[0-9a-f]{40,}) (?P<new>[0-9a-f]{40,}) [^\t]*\t?(?P<action>[^:]*)(?:: moving from (?P<left>\S+) to)?"
)


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    key: str
    """Made of the author, the time, the subject and the files, so that a rebase keeps it."""
    subject: str
    files: list[str]

    def __str__(self) -> str:
        return f"{self.hash[:7]} “{self.subject[:60]}”"


class BranchCommit(NamedTuple):
    commit: Commit
    branch: str


class _HeadMove(NamedTuple):
    """One line of HEAD's reflog."""

    old: str
    new: str
    action: str
    branch: str

    @property
    def made_a_commit(self) -> bool:
        return self.old != self.new and not re.match(_MOVES_WITHOUT_COMMITTING, self.action)


def starting_position(repository: Repository, status: Status) -> HistoryPosition:
    return HistoryPosition(
        base=status.head,
        own_commits=[],
        present_commits={},
        head=status.head,
        branch=status.branch,
        reflog_size=reflog_size(repository),
    )


def has_moved(repository: Repository, position: HistoryPosition, status: Status) -> bool:
    if position.head != status.head or position.branch != status.branch:
        return True
    return position.reflog_size != reflog_size(repository)


def commits_by_call(
    repository: Repository, status: Status, reflog_size_before: int, position: HistoryPosition
) -> list[BranchCommit]:
    """Each commit that a tool call made, or brought onto a branch from anywhere but upstream."""
    found = []
    for move in _head_moves(repository, status, reflog_size_before, position.head):
        if move.old == move.new or move.action == "checkout":
            continue
        for commit in _commits_brought_by(repository, move, position):
            if len(commit.parents) < 2:
                found.append(BranchCommit(commit, move.branch))
    return found


def advance(
    repository: Repository,
    position: HistoryPosition,
    status: Status,
    is_own: Callable[[Commit], bool],
    known_own: Sequence[Commit] = (),
) -> HistoryPosition:
    """The position as it is now. `is_own` judges each commit that has been made here since, on the run's branch."""
    new_own = list(known_own)
    for move in _head_moves(repository, status, position.reflog_size, position.head):
        if move.made_a_commit and move.branch in (status.branch, position.branch):
            new_own += [commit for commit in _log(repository, "-1", move.new) if is_own(commit)]

    advanced = starting_position(repository, status)
    advanced.own_commits = list(dict.fromkeys([*position.own_commits, *(commit.key for commit in new_own)]))
    if not advanced.own_commits or not status.head:
        return advanced

    revisions = ["--topo-order", "--ignore-missing", status.head]
    # A new commit may be an amendment of the base itself, and then the search must go further down.
    if position.base and advanced.own_commits == position.own_commits:
        revisions += ["--not", position.base]
    commits = _log(repository, *revisions)
    advanced.present_commits = {commit.key: str(commit) for commit in commits if commit.key in advanced.own_commits}
    if advanced.present_commits:
        advanced.base = _base_below(commits, advanced.own_commits)
    return advanced


def _commits_brought_by(repository: Repository, move: _HeadMove, position: HistoryPosition) -> list[Commit]:
    known = ["--remotes"]
    if move.old:
        known.append(move.old)
    for name in trunk_names(repository) - {move.branch}:
        # The brackets make it a pattern for this one branch, so that git does not mind if there is no such branch.
        known.append(f"--branches={name[:-1]}[{name[-1]}]")
    commits = _log(repository, move.new, "--not", *known)

    if move.made_a_commit:
        return _log(repository, "-1", move.new) + [commit for commit in commits if commit.hash != move.new]
    if move.action.startswith(("pull", "rebase")):  # these also rewrite what the branch had before the run
        if re.search(_REPLAYS_COMMITS, move.action):
            return []
        return [commit for commit in commits if commit.key in position.own_commits]
    return commits


def _base_below(commits: list[Commit], own_keys: list[str]) -> str:
    """The newest commit that has none of the run's own under it."""
    above_base: dict[str, Commit] = {}
    for commit in reversed(commits):
        if commit.key in own_keys or any(parent in above_base for parent in commit.parents):
            above_base[commit.hash] = commit
    # The oldest come first, so the last such parent is the newest that was merged in.
    base = ""
    for commit in above_base.values():
        for parent in commit.parents:
            if parent not in above_base:
                base = parent
    return base


def _head_moves(repository: Repository, status: Status, offset: int, last_head: str) -> list[_HeadMove]:
    """How HEAD has moved since the reflog had this size, oldest first."""
    size = reflog_size(repository)
    if size == 0 or size < offset:
        return _moves_without_reflog(repository, status, last_head)
    with open(reflog_path(repository), "rb") as file:
        file.seek(offset)
        lines = file.read().decode("utf-8", "replace").splitlines()

    # Only a checkout names a branch, the one that it left. So the lines are read backwards from the present branch.
    moves = []
    branch = status.branch
    for line in reversed(lines):
        entry = re.match(_REFLOG_LINE, line)
        if not entry:
            continue
        if _commit_or_none(entry["new"]):
            moves.append(_HeadMove(_commit_or_none(entry["old"]), entry["new"], entry["action"], branch))
        branch = entry["left"] or branch
    return moves[::-1]


def _commit_or_none(name: str) -> str:
    """The reflog writes zeros where there was no commit."""
    if name.strip("0"):
        return name
    return ""


def _moves_without_reflog(repository: Repository, status: Status, last_head: str) -> list[_HeadMove]:
    """With no reflog to go by, every new commit that no remote has counts as made here."""
    if not status.head:
        return []
    known = ["--remotes"]
    if last_head:
        known.append(last_head)
    moves = [_HeadMove(last_head, status.head, "merge", status.branch)]
    for commit in _log(repository, status.head, "--not", *known):
        parent = commit.parents[0] if commit.parents else ""
        moves.append(_HeadMove(parent, commit.hash, "commit", status.branch))
    return moves


def _log(repository: Repository, *revisions: str) -> list[Commit]:
    options = ("-n", _MAX_COMMITS, "--no-show-signature", "--no-renames", "--name-only", "-z")
    output = require_git(repository.top, "log", *options, "--format=%x01%H %P%x02%at %ae%x02%s", *revisions, "--")
    commits = []
    for entry in os.fsdecode(output).split("\x01")[1:]:
        header, *names = entry.split("\0")
        hashes, author, subject = header.split("\x02", 2)
        commit_hash, *parents = hashes.split()
        files = [name.lstrip("\n") for name in names if name]
        key = sha256(ascii([author, subject, files]).encode())[:16]
        commits.append(Commit(commit_hash, parents, key, subject, files))
    return commits
