"""What a branch has changed since it left another, by default the one that the team merges into."""

from collections.abc import Iterator
from contextlib import contextmanager

from gatewright.workflow.git.refs import default_branch, git_line
from gatewright.workflow.git.snapshot import ABSENT
from gatewright.workflow.git.staging import Staging, entries_at, staged
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository


class Change:
    """The working tree compared with the commit `base`. `files` has the name of each that differs."""

    def __init__(self, staging: Staging, status: Status, base: str) -> None:
        self.repository = staging.repository
        self.staging = staging
        self.status = status
        self.base = base
        self._at_base = entries_at(self.repository, base)
        names = self._at_base.keys() | staging.entries.keys()
        self.files = sorted(name for name in names if self.entry_at_base(name) != self.entry_now(name))

    def entry_at_base(self, name: str) -> str:
        return self._at_base.get(name, ABSENT)

    def entry_now(self, name: str) -> str:
        return self.staging.entry(name)


@contextmanager
def change_since(repository: Repository, base: str, status: Status | None = None) -> Iterator[Change]:
    status = status or Status(repository)
    with staged(repository, status) as staging:
        yield Change(staging, status, base)


def branch_point(repository: Repository) -> str:
    """The merge base with the default branch, or "" if there is none."""
    branch = default_branch(repository)
    if not branch:
        return ""
    return git_line(repository, "merge-base", branch, "HEAD")
