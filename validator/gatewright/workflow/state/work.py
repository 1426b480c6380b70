"""A run's work: what differs in its tree, apart from its documents, the person's earlier edits and upstream's."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property

from gatewright.text.encoding import decoded
from gatewright.text.rust_tests import has_same_code
from gatewright.workflow.git import history
from gatewright.workflow.git.history import Commit
from gatewright.workflow.git.position import HistoryPosition
from gatewright.workflow.git.refs import is_ancestor
from gatewright.workflow.git.snapshot import Snapshot
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.originals import original_contents
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot


class Work:
    """The work as it is at the moment when this object is made. Making one asks git for the status.

    If HEAD has moved, the run's position in the history is brought up to date and saved. So a `Work` must not be
    made within a transaction.
    """

    def __init__(self, run: Run, status: Status | None = None, new_commits: Sequence[Commit] = ()) -> None:
        """`new_commits` are those that the agent has just been seen to make."""
        self.run = run
        self.status = status or Status(run.repository)
        if self.status.operation:
            return
        if new_commits or history.has_moved(run.repository, run.data.history, self.status):
            self._follow_head(new_commits)
        if not run.repository.has_git:
            self._forget_undone_commits()

    @cached_property
    def whole_tree(self) -> Snapshot:
        """Everything that differs from the base, whoever changed it."""
        return Snapshot.take(self.run.repository, self.status, self.run.data.history.base)

    @cached_property
    def snapshot(self) -> Snapshot:
        """The work alone."""
        tree = self.whole_tree
        names = tree.changed_since(self._start, tree.files.keys() - self._document_names)
        return Snapshot(self.run.repository, tree.base, {name: tree.files[name] for name in names})

    @property
    def paths(self) -> list[str]:
        return list(self.snapshot.files)

    @cached_property
    def tree_id(self) -> str:
        """Names the tree without the run's documents. The result of a command belongs to one such id."""
        return self.whole_tree.tree_id(leaving_out=self._document_names)

    def changed_since(self, snapshot_name: str) -> list[str]:
        """The files in which the work differs from a saved snapshot of it."""
        return self.snapshot.changed_since(load_snapshot(self.run.repository, snapshot_name))

    def tree_at_last_stop(self) -> Snapshot:
        """The work at the last stop together with the person's earlier edits, which the agent must leave alone too."""
        start = self._start
        work = load_snapshot(self.run.repository, self.run.data.last_stop_snapshot)
        return Snapshot(self.run.repository, start.base, start.files | work.files, start.patches | work.patches)

    def forbidden_changes(self) -> list[str]:
        """The files that have changed since the last stop, and may not be written at this one."""
        run = self.run
        if run.has_approval(run.current_stop):
            return []
        changed = set(self.changed_since(run.data.last_stop_snapshot))
        if run.data.forbidden_edits:
            changed.update(self.whole_tree.changed_since(self.tree_at_last_stop(), run.data.forbidden_edits))
        return sorted(name for name in changed if not self.is_allowed_change(name))

    def is_allowed_change(self, name: str) -> bool:
        """Whether the current stop allows what has been done to this file."""
        run = self.run
        if run.may_write(run.repository.absolute(name)):
            return True
        if not run.current_stop.allows_tests_within(name):
            return False
        original = original_contents(run, [name]).get(name)
        now = read_text(run.repository.absolute(name))
        return original is not None and now is not None and has_same_code(decoded(original), now)

    def conflict_message(self) -> str:
        """Why the tree says nothing of the work just now, or ""."""
        if not self.status.operation:
            return ""
        stopped = "Git has stopped"
        if self.status.conflicted:
            stopped += f" on a conflict in {', '.join(self.status.conflicted[:10])}"
        return f"{stopped}. Resolve it and finish, or run `git {self.status.operation} --abort`."

    @cached_property
    def _start(self) -> Snapshot:
        return load_snapshot(self.run.repository, self.run.data.start_snapshot)

    @cached_property
    def _document_names(self) -> set[str]:
        return {name for name in self.whole_tree.files if self.run.documents.includes(name)}

    def _follow_head(self, new_commits: Sequence[Commit]) -> None:
        run = self.run
        with self._bookkeeping():
            before = run.data.history
            run.data.history = history.advance(run.repository, before, self.status, self._is_own, new_commits)
        self._announce_move(before, run.data.history)

    def _forget_undone_commits(self) -> None:
        """In a plain folder the only commits that are remembered are early ones, each as HASH:FOLDER."""
        run = self.run
        for key in list(run.data.history.present_commits):
            commit_hash, _, folder = key.partition(":")
            if not is_ancestor(Repository(run.repository.absolute(folder)), commit_hash, "HEAD"):
                with self._bookkeeping():
                    run.data.history.present_commits.pop(key, None)

    def _bookkeeping(self) -> AbstractContextManager[None]:
        """What is noted here can be worked out again, so state in an older format is only changed in memory."""
        if store.is_outdated(self.run.opened_in):
            return nullcontext()
        return self.run.transaction()

    def _is_own(self, commit: Commit) -> bool:
        if self.run.data.sessions:
            return True
        # A pause is for other work, such as a hotfix.
        return not set(commit.files).isdisjoint(self.run.data.work_paths)

    def _announce_move(self, before: HistoryPosition, now: HistoryPosition) -> None:
        run = self.run
        has_switched = now.branch != before.branch
        if not has_switched:
            where = f"commit {now.base[:7]}"
        elif now.branch:
            where = f"branch {now.branch}"
        else:
            where = "a detached HEAD"

        left_behind = set(before.own_commits) - set(before.present_commits)
        is_back_at_the_work = has_switched and not left_behind.isdisjoint(now.present_commits)
        if has_switched and len(now.present_commits) < len(before.present_commits):
            run.announcements.append(
                f"git is now on {where}, which lacks the commits of {run.slug}. Switch back to "
                f"{before.branch or before.head[:7]} to carry on, or type `{run.command} pause` to work here."
            )
        elif now.base != before.base and not is_back_at_the_work:
            run.announcements.append(
                f"git is now on {where}, so {run.slug} builds on other commits than before. Its approvals stand, "
                "and any checks are run again."
            )
