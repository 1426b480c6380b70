"""Tells a run's own commits from those that a pull, a rebase or another branch brings."""

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gatewright.git import require_git
from gatewright.workflow.git.marks import reflog_since, take_mark
from gatewright.workflow.git.position import NO_REFLOG_OFFSET, HeadMark, HistoryPosition
from gatewright.workflow.git.refs import activity_stamp, trunk_names
from gatewright.workflow.git.snapshot import sha256
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository

_MAX_COMMITS = "1000"

# Actions in the reflog that move HEAD to commits which were there already. A squash, fixup or reword makes a new one.
_MOVES_WITHOUT_COMMITTING = (
    r"(?i)(?:checkout|reset|pull|merge|rebase|clone|branch)\b(?!.*\((?:squash|fixup|reword)\))|commit \(merge"
)
_REPLAYS_COMMITS = r"\((?:pick|continue|abort)"
_CHECKOUT = r"checkout: moving from (?P<left>\S+) to"


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    key: str
    """Made of the author, the time, the subject and the files, so that a rebase keeps it."""
    subject: str
    files: list[str]
    committed_at: int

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
        mark=take_mark(repository),
        reflog_offset=NO_REFLOG_OFFSET,
    )


def has_moved(repository: Repository, position: HistoryPosition, status: Status) -> bool:
    if position.head != status.head or position.branch != status.branch:
        return True
    last = position.last_mark()
    if not repository.has_git or last.stamp == activity_stamp(repository):
        return False
    now = take_mark(repository)
    return now.reflog != last.reflog or now.tips != last.tips


def position_above(repository: Repository, status: Status, base: str) -> HistoryPosition:
    """For a run that is taken from its record, whose own commits are all that have come since its base."""
    position = starting_position(repository, status)
    position.base = base
    if base:
        commits = [commit for commit in _log(repository, status.head, "--not", base) if len(commit.parents) < 2]
        position.present_commits = {commit.key: str(commit) for commit in commits}
        position.own_commits = list(position.present_commits)
    return position


def commits_by_call(
    repository: Repository, status: Status, before: HeadMark, started_at: int, position: HistoryPosition
) -> list[BranchCommit]:
    """Each commit that a tool call made, or brought onto a branch from anywhere but upstream.

    `before` is from when the call began, which was in the second `started_at`.
    """
    moves = _head_moves(repository, status, before)
    if moves is None:
        return _commits_on_moved_branches(repository, status, before, started_at, position)
    found = []
    for move in moves:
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
    new_own += [commit for commit in _commits_made_since(repository, position, status) if is_own(commit)]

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


def _commits_made_since(repository: Repository, position: HistoryPosition, status: Status) -> list[Commit]:
    """Those that anyone has made here, on the run's branch."""
    before = position.last_mark()
    moves = _head_moves(repository, status, before)
    if moves is None:
        if not status.head:
            return []
        upstream = ["--remotes", *_other_trunks(repository, status.branch)]
        return _new_commits(repository, before, before.head, status.head, upstream)
    commits = []
    for move in moves:
        if move.made_a_commit and move.branch in (status.branch, position.branch):
            commits += _log(repository, "-1", move.new)
    return commits


def _other_trunks(repository: Repository, branch: str) -> list[str]:
    # The brackets make each a pattern for one branch, so that git does not mind if there is no such branch.
    return [f"--branches={name[:-1]}[{name[-1]}]" for name in trunk_names(repository) - {branch}]


def _commits_brought_by(repository: Repository, move: _HeadMove, position: HistoryPosition) -> list[Commit]:
    known = ["--remotes", *_other_trunks(repository, move.branch)]
    if move.old:
        known.append(move.old)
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


def _head_moves(repository: Repository, status: Status, before: HeadMark) -> list[_HeadMove] | None:
    """How HEAD has moved since the mark, oldest first. None if the reflog does not tell the whole of it."""
    entries = reflog_since(repository, before)
    if entries is None:
        return None
    heads = [*(entry.commit for entry in entries), before.head]
    if heads[0] != status.head:
        return None

    # Only a checkout names a branch, the one that it left. So the entries are read backwards from the present branch.
    moves = []
    branch = status.branch
    for entry, old in zip(entries, heads[1:], strict=True):
        moves.append(_HeadMove(old, entry.commit, entry.message.partition(":")[0], branch))
        checkout = re.match(_CHECKOUT, entry.message)
        if checkout:
            branch = checkout["left"]
    return moves[::-1]


def _commits_on_moved_branches(
    repository: Repository, status: Status, before: HeadMark, started_at: int, position: HistoryPosition
) -> list[BranchCommit]:
    """With no reflog to go by, a call is known by what it has left on the branches."""
    old_tips = before.tips | {"": before.head}
    new_tips = take_mark(repository).tips
    if status.head and not status.branch:
        new_tips[""] = status.head

    found = []
    for branch, new in new_tips.items():
        old = old_tips.get(branch, "")
        if old == new:
            continue
        commits = _new_commits(repository, before, old or before.head, new, ["--remotes"])
        if old and branch:
            # A remote also has a commit that the call made and pushed. That one is recent, and was not fetched.
            unfetched = _new_commits(repository, before, old, new, ["FETCH_HEAD"])
            commits += [commit for commit in unfetched if commit.committed_at >= started_at]
            commits += _own_commits_gained(repository, old, new, branch, position)
        by_hash = {commit.hash: commit for commit in commits if len(commit.parents) < 2}
        found += [BranchCommit(commit, branch) for commit in by_hash.values()]
    return found


def _new_commits(repository: Repository, before: HeadMark, old: str, new: str, upstream: list[str]) -> list[Commit]:
    """The commits under `new` that were on no branch at the mark, and are not a rebase's copies of those of `old`."""
    known = {before.head, *before.tips.values()} - {""}
    commits = _log(repository, "--ignore-missing", new, "--not", *upstream, *known)
    if not old or not commits:
        return commits
    # An amendment may keep the key too, but then it also keeps the parents.
    former_parents = {commit.key: commit.parents for commit in _log(repository, "--ignore-missing", old, "--not", new)}
    return [commit for commit in commits if former_parents.get(commit.key, commit.parents) == commit.parents]


def _own_commits_gained(
    repository: Repository, old: str, new: str, branch: str, position: HistoryPosition
) -> list[Commit]:
    """The run's earlier commits that have come onto a branch."""
    had = {commit.key for commit in _log(repository, "--ignore-missing", old, "--not", new)}
    gained = _log(repository, "--ignore-missing", new, "--not", old, "--remotes", *_other_trunks(repository, branch))
    return [commit for commit in gained if commit.key in position.own_commits and commit.key not in had]


def _log(repository: Repository, *revisions: str) -> list[Commit]:
    options = ("-n", _MAX_COMMITS, "--no-show-signature", "--no-renames", "--name-only", "-z")
    output = require_git(repository.top, "log", *options, "--format=%x01%ct %H %P%x02%at %ae%x02%s", *revisions, "--")
    commits = []
    for entry in os.fsdecode(output).split("\x01")[1:]:
        header, *names = entry.split("\0")
        hashes, author, subject = header.split("\x02", 2)
        committed_at, commit_hash, *parents = hashes.split()
        files = [name.lstrip("\n") for name in names if name]
        key = sha256(ascii([author, subject, files]).encode())[:16]
        commits.append(Commit(commit_hash, parents, key, subject, files, int(committed_at)))
    return commits
