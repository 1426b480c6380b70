"""Reads files from any number of branches, with one call of git for each question."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from gatewright.git import require_git
from gatewright.workflow.git.refs import DEFAULT_BRANCHES
from gatewright.workflow.repository import Repository

_EMPTY_TREE_BY_LENGTH = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_HEADER_OR_FILE = re.compile(
    r"(?P<old>[0-9a-f]+) (?P<new>[0-9a-f]+)\n|:\d+ (?P<mode>\d+) \w+ (?P<object>\w+) \w+\0(?P<name>[^\0]*)\0"
)
_NO_NETWORK = {"GIT_NO_LAZY_FETCH": "1"}  # or a partial clone would fetch what it lacks


class BranchTip(NamedTuple):
    name: str
    """As a person types it: `topic`, or `origin/topic`."""
    is_local: bool
    tree: str
    committed_at: int
    points_to: str
    """For `origin/HEAD`, the name of the branch that it stands for."""

    @property
    def name_without_remote(self) -> str:
        if self.is_local:
            return self.name
        return self.name.partition("/")[2]


class Branches:
    """The local branches and the fetched ones."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        listed = _list_tips(repository) if repository.has_git else []
        self.tips = [tip for tip in listed if not tip.points_to]
        self.defaults = _default_tips(listed)
        """The default branch as `default_branch` chooses it, and then the local branch of that name."""

    def differences(self, pairs: Iterable[tuple[str, str]], *options: str) -> dict[tuple[str, str], dict[str, str]]:
        """For each pair of an old tree and a new one, the new entry of each file that differs, by its name.

        An old tree may be "", for one with no files. A file that was removed has the mode 000000.
        """
        asked = {(old or _EMPTY_TREE_BY_LENGTH[len(new)], new): (old, new) for old, new in pairs}
        found: dict[tuple[str, str], dict[str, str]] = {pair: {} for pair in asked.values()}
        if not asked:
            return found
        lines = [f"{old} {new}" for old, new in asked]
        output = self._ask(lines, "diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-abbrev", *options)
        files: dict[str, str] = {}
        for match in _HEADER_OR_FILE.finditer(os.fsdecode(output)):
            if match["new"]:
                files = found[asked[match["old"], match["new"]]]
            else:
                files[match["name"]] = f"{match['mode']} {match['object']}"
        return found

    def contents(self, objects: Iterable[str]) -> dict[str, bytes]:
        """Of each of these blobs that this clone has."""
        wanted = sorted(set(objects))
        if not wanted:
            return {}
        output = self._ask(wanted, "cat-file", "--batch")
        found = {}
        position = 0
        for name in wanted:
            end_of_header = output.index(b"\n", position)
            size = output[position:end_of_header].split()[-1]
            position = end_of_header + 1
            if size.isdigit():
                found[name] = output[position : position + int(size)]
                position += int(size) + 1
        return found

    def trees_of(self, commits: Iterable[str]) -> dict[str, str]:
        """Of each of these commits that this clone has."""
        trees = {}
        for commit, content in self.contents(commits).items():
            first_line = re.match(rb"tree ([0-9a-f]{40}|[0-9a-f]{64})\n", content)
            if first_line:
                trees[commit] = first_line[1].decode()
        return trees

    def _ask(self, lines: list[str], *arguments: str) -> bytes:
        stdin = "".join(f"{line}\n" for line in lines).encode()
        return require_git(self._repository.top, *arguments, stdin=stdin, variables=_NO_NETWORK)


def _list_tips(repository: Repository) -> list[BranchTip]:
    fields = "--format=%(refname) %(tree) %(committerdate:unix) %(symref)"
    output = require_git(repository.top, "for-each-ref", fields, "refs/heads", "refs/remotes")
    tips = []
    for line in os.fsdecode(output).split("\n")[:-1]:
        ref, tree, committed_at, target = line.split(" ")
        if tree:
            is_local = ref.startswith("refs/heads/")
            tips.append(BranchTip(_short(ref), is_local, tree, int(committed_at or 0), _short(target)))
    return tips


def _short(ref: str) -> str:
    return re.sub(r"^refs/(?:heads|remotes)/", "", ref)


def _default_tips(tips: list[BranchTip]) -> list[BranchTip]:
    by_name = {tip.name: tip for tip in tips}
    for name in DEFAULT_BRANCHES:
        if name not in by_name:
            continue
        default = by_name.get(by_name[name].points_to, by_name[name])
        if default.is_local or default.name_without_remote not in by_name:
            return [default]
        return [default, by_name[default.name_without_remote]]
    return []
