"""The worktree and the branch of one task. All that `run` changes in git is done here."""

import os
import subprocess
import tempfile
import threading
from itertools import count

from gatewright.errors import GitError, RefusedError
from gatewright.git import git_paths
from gatewright.workflow.git.refs import commit_of, current_branch, git_line, operation_in_progress
from gatewright.workflow.git.snapshot import sha256
from gatewright.workflow.repository import Repository
from gatewright.workflow.wording import listed

_SECONDS_FOR_GIT = 900  # a commit's hooks may run a whole test suite
_LINES_OF_AN_ERROR = 12
# Git's own list of worktrees is not safe to change from two processes at once.
_ADDING_OR_REMOVING = threading.Lock()


class ConflictError(RefusedError):
    """Git could not put two changes together, and everything has been left as it was."""

    def __init__(self, files: list[str]) -> None:
        super().__init__(f"a conflict in {listed(files)}")
        self.files = files


def worktrees_folder(repository: Repository) -> str:
    """Outside the project, whose tools would find the copies, and outside .git, which the client protects."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser(os.path.join("~", ".local", "share"))
    project = os.path.basename(repository.common_dir.removesuffix(".git").rstrip(os.sep))
    identity = sha256(os.fsencode(repository.common_dir))[:8]
    return os.path.realpath(os.path.join(data, "gatewright-worktrees", f"{project}-{identity}"))


class Worktree:
    """It need not exist yet."""

    def __init__(self, repository: Repository, branch: str) -> None:
        self._main = repository
        self.branch = branch
        self.path = os.path.join(worktrees_folder(repository), *branch.split("/")[1:])
        self._merging_path = f"{self.path}.merging"

    @property
    def exists(self) -> bool:
        return os.path.isfile(os.path.join(self.path, ".git")) and os.path.isdir(self.repository.git_dir)

    @property
    def repository(self) -> Repository:
        return Repository(self.path)

    @property
    def tip(self) -> str:
        """Of the branch, or "" if there is none."""
        return commit_of(self._main, f"refs/heads/{self.branch}")

    def create(self, base: str) -> None:
        """On a new branch. Whatever an earlier run of the task left there must have been set aside."""
        if self.exists:
            change(self.path, "checkout", "--quiet", "--no-track", "-B", self.branch, base)
        else:
            self._add("--no-track", "-B", self.branch, self.path, base)

    def restore(self) -> None:
        """For a branch whose worktree has been removed."""
        self._add(self.path, self.branch)

    def remove(self) -> bool:
        """Git refuses if the worktree holds anything that is neither committed nor ignored. The branch stays."""
        with _ADDING_OR_REMOVING:
            try:
                change(self._main.top, "worktree", "remove", self.path)
            except GitError:
                return False
        return True

    def has_commits_of_its_own(self, base: str) -> bool:
        """Whether moving the branch to `base` would lose any."""
        revisions = (f"refs/heads/{self.branch}", "--not", base, f"--exclude={self.branch}", "--branches")
        return bool(git_line(self._main, "rev-list", "-1", "--no-merges", *revisions))

    def set_branch_aside(self) -> str:
        """Keep the branch under another name, which is returned, so that a new run can have its own."""
        names = (f"{self.branch}.old{number}" for number in count(1))
        name = next(name for name in names if not commit_of(self._main, f"refs/heads/{name}"))
        change(self._main.top, "branch", "--move", self.branch, name)
        return name

    def require_own_branch(self) -> None:
        require_branch(self.repository, self.branch)

    def undo_interrupted_rebase(self) -> None:
        """Only one that `rebase` began. A person's own is theirs to finish."""
        if self.exists and os.path.exists(self._rebase_marker):
            if operation_in_progress(self.repository) == "rebase":
                change(self.path, "rebase", "--abort")
            os.unlink(self._rebase_marker)

    def rebase(self, old_base: str, new_base: str) -> None:
        """Move the branch's own commits. Raises ConflictError."""
        open(self._rebase_marker, "wb").close()
        settings = ("-c", "rebase.updateRefs=false", "-c", "rebase.autoSquash=false", "-c", "rebase.rebaseMerges=false")
        try:
            change(self.path, *settings, "rebase", "--quiet", "--autostash", "--onto", new_base, old_base)
        except GitError:
            _raise_if_conflicted(self.path)
            raise
        finally:
            self.undo_interrupted_rebase()

    def merge_of(self, commits: list[str], message: str) -> str:
        """A commit that has all of these under it, made on no branch. Raises ConflictError."""
        first, *others = git_line(self._main, "merge-base", "--independent", *commits).split()
        if not others:
            return first
        folder = self._merging_path
        self._discard(folder)  # a killed run may have left it
        self._add("--detach", folder, first)
        try:
            for other in others:
                # The hooks are for a change, and this only joins changes that have each been through them.
                change(folder, "merge", "--quiet", "--no-ff", "--no-verify", "--message", message, other)
            return commit_of(Repository(folder), "HEAD")
        except GitError:
            _raise_if_conflicted(folder)
            raise
        finally:
            self._discard(folder)

    def conflicts_with(self, other: str) -> list[str]:
        """The files in which a merge of the branch with another would conflict."""
        try:
            self.merge_of([self.tip, commit_of(self._main, other)], "A trial merge")
        except ConflictError as conflict:
            return conflict.files
        return []

    @property
    def _rebase_marker(self) -> str:
        return os.path.join(self.repository.git_dir, "gatewright-rebase")

    def _add(self, *arguments: str) -> None:
        with _ADDING_OR_REMOVING:
            self._forget_if_gone()
            change(self._main.top, "worktree", "add", "--quiet", *arguments)

    def _forget_if_gone(self) -> None:
        """Git remembers a worktree whose folder was deleted. `prune` would also forget the person's own."""
        listing = git_line(self._main, "worktree", "list", "--porcelain").splitlines()
        for folder in (self.path, self._merging_path):
            if f"worktree {folder}" in listing and not os.path.exists(folder):
                change(self._main.top, "worktree", "remove", "--force", folder)

    def _discard(self, folder: str) -> None:
        if os.path.exists(folder):
            with _ADDING_OR_REMOVING:
                change(self._main.top, "worktree", "remove", "--force", folder)


def require_branch(tree: Repository, branch: str) -> None:
    operation = operation_in_progress(tree)
    if operation:
        raise RefusedError(f"Git has stopped in a {operation} in {tree.top}. Finish that, or abort it.")
    found = current_branch(tree)
    if found != branch:
        raise RefusedError(
            f"Its worktree is on {found or 'no branch'}, so nothing was committed. In {tree.top}, run "
            f"`git switch {branch}`."
        )


def commit(tree: Repository, names: list[str], message: str) -> None:
    """Commit these files and no others, through the project's own hooks."""
    listing = b"\0".join(map(os.fsencode, names))
    pathspecs = ("--pathspec-from-file=-", "--pathspec-file-nul")
    present = b"\0".join(os.fsencode(name) for name in names if os.path.lexists(os.path.join(tree.top, name)))
    if present:  # `commit` finds a removal by itself, and `add` would fail on one that is staged already
        change(tree.top, "--literal-pathspecs", "add", *pathspecs, stdin=present)
    change(tree.top, "--literal-pathspecs", "commit", "--quiet", "--message", message, *pathspecs, stdin=listing)


def change(folder: str, *arguments: str, stdin: bytes = b"") -> None:
    """Run a git command that changes something. In a session of its own, it is not cut off half-way by Ctrl+C."""
    # The output goes to a file, since a hook that is left running would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=folder,
                input=stdin,
                stdout=output,
                stderr=output,
                timeout=_SECONDS_FOR_GIT,
                start_new_session=True,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise GitError(f"Git did not finish in {_SECONDS_FOR_GIT // 60} minutes.") from None
        if done.returncode != 0:
            output.seek(0)
            lines = output.read().decode("utf-8", "replace").strip().splitlines()
            raise GitError("\n".join(["Git failed:", *lines[-_LINES_OF_AN_ERROR:]]))


def _raise_if_conflicted(folder: str) -> None:
    conflicted = git_paths(folder, "diff", "--name-only", "-z", "--diff-filter=U")
    if conflicted:
        raise ConflictError(conflicted) from None
