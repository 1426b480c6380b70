"""What a task's branch must stand on: the default branch, and the branches of the tasks below it."""

from gatewright.errors import RefusedError, UsageError
from gatewright.unattended.worktree import ConflictError, Worktree
from gatewright.workflow.git.history import position_above
from gatewright.workflow.git.refs import commit_of, default_branch, git_line, is_ancestor
from gatewright.workflow.git.status import Status
from gatewright.workflow.plans.progress import TaskProgress
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.runs import Run


def trunk_of(repository: Repository) -> str:
    """The default branch. The local one is taken if it has all that was fetched, as it may have more."""
    fetched = default_branch(repository)
    if not fetched:
        raise UsageError("`run` starts its branches from the default branch, and found none such as `main`.")
    name = git_line(repository, "rev-parse", "--abbrev-ref", fetched)
    local = name.removeprefix("origin/")
    if is_ancestor(repository, name, f"refs/heads/{local}"):
        return local
    return name


def why_not_built_on(repository: Repository, below: TaskProgress) -> str:
    """Why nothing can be stacked on this task now, or ""."""
    number = below.task.number
    if below.status == "done":
        return ""
    if below.status != "review":
        return f"It waits for task {number}."
    # Work that only another clone has seen is a stranger's code, which would run here with no person watching.
    if not below.is_local or not below.run or not _was_made_or_approved_here(below.run):
        return f"It waits for task {number} on {below.branch} to be merged, or to be approved in this clone."
    if not _blob(repository, f"refs/heads/{below.branch}", below.record_path):
        return f"It waits for task {number} to be committed on {below.branch}."
    return ""


def _blob(repository: Repository, commit: str, name: str) -> str:
    return git_line(repository, "rev-parse", "--verify", "--quiet", f"{commit}:{name}")


def _was_made_or_approved_here(run: Run) -> bool:
    for entry in run.data.log:
        # An approval that was read from a record has only a git identity.
        if entry.event == "started" or (entry.event == "approved" and entry.by != entry.git_identity):
            return True
    return False


class Stack:
    """`below` are the tasks that one task depends on, all of which may be built on."""

    def __init__(self, repository: Repository, worktree: Worktree, below: list[TaskProgress]) -> None:
        self._repository = repository
        self._worktree = worktree
        self._trunk = trunk_of(repository)
        self._merged = [each for each in below if each.status == "done"]
        self._unmerged = [each.branch for each in below if each.status != "done"]
        self.branches = list(dict.fromkeys([*self._unmerged, *(each.branch for each in self._merged)])) or [self._trunk]
        """Those that the task stands on."""

    def base(self) -> str:
        """The commit to stand on, which is a new merge if there are several branches."""
        commits = [commit_of(self._repository, branch) for branch in self.branches]
        names = " and ".join(self.branches)
        try:
            return self._worktree.merge_of(commits, f"Merge {names}")
        except ConflictError as conflict:
            raise RefusedError(
                f"It needs both {names}, which have {conflict}.\nApprove and merge one of them. Then run "
                f"`git rebase {self._trunk}` in the other's worktree, resolve the conflict, and run the plan again."
            ) from None

    def is_out_of_date(self) -> bool:
        """Whether a task below has changed or been merged. That the default branch has moved is no reason."""
        tip = self._worktree.tip
        if not all(is_ancestor(self._repository, branch, tip) for branch in self._unmerged):
            return True
        for each in self._merged:
            shared = git_line(self._repository, "merge-base", each.branch, tip)
            record_built_on = _blob(self._repository, shared, each.record_path)
            if record_built_on != _blob(self._repository, each.branch, each.record_path):
                return True
        return False

    def rebase(self, run: Run) -> None:
        """The run's evidence is then out of date, except a review of lines that are still the same."""
        worktree = self._worktree
        old_base = run.data.history.base
        new_base = self.base()
        if not is_ancestor(self._repository, old_base, worktree.tip):  # the person has rebased it since
            old_base = git_line(self._repository, "merge-base", new_base, worktree.tip)
        try:
            worktree.rebase(old_base, new_base)
        except ConflictError as conflict:
            raise RefusedError(
                f"Rebasing it on {' and '.join(self.branches)} meets {conflict}, so it is as it was. To resolve "
                f"that, run `git rebase --onto {new_base[:12]} {old_base[:12]}` in {worktree.path}"
            ) from None
        count_commits_as_work(run, new_base)


def count_commits_as_work(run: Run, base: str) -> None:
    """Every commit above `base` is the run's own, so the run need not guess which came from upstream."""
    position = position_above(run.repository, Status(run.repository), base)
    with run.transaction():
        run.data.history = position
