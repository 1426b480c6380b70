"""The runs whose records the current branch has added or changed."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager

from gatewright.git import git_paths
from gatewright.workflow.git.status import Status
from gatewright.workflow.records.change import Change, branch_point, change_since
from gatewright.workflow.records.comparing import Comparison
from gatewright.workflow.records.reading import RecordedRun, read_records
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.record import FILE_NAME


class Branch:
    def __init__(self, change: Change) -> None:
        self.change = change
        records = read_records(change)
        self.runs = sorted(records.runs, key=lambda run: run.record.last_approved_at)
        """The one that was approved last comes last."""
        self.problems = records.problems
        self.comparison = Comparison(change, self.runs)

    def late_changes(self, run: RecordedRun) -> list[str]:
        """The files of a finished run that are no longer as it left them."""
        return sorted({*self.comparison.changed_work(run), *self.comparison.changed_documents(run)})


@contextmanager
def current_branch_of(repository: Repository) -> Iterator[Branch]:
    """Where there is no default branch to compare with, only what is not committed counts."""
    status = Status(repository)
    with change_since(repository, branch_point(repository) or status.head, status) as change:
        yield Branch(change)


def may_have_records(repository: Repository) -> bool:
    """Whether a record has changed on the branch. It is far quicker to ask this than to read the branch."""
    if not repository.has_git:
        return False
    pattern = f":(top,glob)**/{FILE_NAME}"
    if git_paths(repository.top, "ls-files", "-z", "--others", "--exclude-standard", "--", pattern):
        return True
    base = branch_point(repository) or "HEAD"
    return bool(git_paths(repository.top, "diff-index", "--name-only", "-z", base, "--", pattern))


def record_paths(repository: Repository, name: str) -> list[str]:
    """Wherever the tree has the record of a run of this name, whether or not the branch has changed it."""
    if not repository.has_git:
        return []
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    paths = git_paths(repository.top, *listing, "--", f":(top,glob)**/{FILE_NAME}") or []
    return [path for path in paths if posixpath.basename(posixpath.dirname(path)) == name]
