"""Evidence belongs to the tree as it was when its command began, and is void if the tree changed meanwhile."""

import threading
import time
from contextlib import suppress

from gatewright.errors import GatewrightError
from gatewright.workflow.git.snapshot import Snapshot
from gatewright.workflow.git.status import Status
from gatewright.workflow.model import Model, field
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import save_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed, timestamp

_SECONDS_BETWEEN_LOOKS = 0.2
_SHARE_OF_TIME_SPENT_LOOKING = 0.1  # at most, so that a large tree does not slow the command down


class Observation(Model):
    """When a command was run, and on what. A kind of evidence subclasses this to add what it saw."""

    at: str = ""
    tree_id: str = field(default="", key="tree")
    work_snapshot: str = field(default="", key="work")
    void_reason: str = field(default="", key="void")
    """Why it counts for nothing, if the tree changed while the command ran."""

    def is_about(self, work: Work) -> bool:
        return self.tree_id == work.tree_id


class TreeWatcher:
    """Watches the tree while a command runs inside its `with` block. Afterwards, `stamp` marks what was seen."""

    def __init__(self, run: Run) -> None:
        self.work = Work(run)
        """The work as it was at the start."""
        self.void_reason = ""
        self._run = run
        self._began_at = timestamp()
        self._tree_id = self.work.tree_id
        self._work_snapshot = save_snapshot(self.work.snapshot)
        self._changed: set[str] = set()
        self._is_over = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> "TreeWatcher":
        self._thread.start()
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        self._is_over.set()
        self._thread.join()
        if exception_type is not None:
            return
        after = Work(self._run)
        self._note_changes(after.whole_tree)
        if self._changed or after.tree_id != self._tree_id:
            what = listed(sorted(self._changed)) or "the commit under the work"
            advice = "Run it again; if the command itself writes that, have git ignore it."
            self.void_reason = f"{what} changed while it ran. {advice}"
            self._tree_id = after.tree_id  # so that the reason is shown for the tree as it now is

    def stamp(self, observation: Observation) -> None:
        observation.at = self._began_at
        observation.tree_id = self._tree_id
        observation.work_snapshot = self._work_snapshot
        observation.void_reason = self.void_reason

    def _watch(self) -> None:
        """An edit may be undone before the command ends, so a look at the end is not enough."""
        before = self.work.whole_tree
        pause = _SECONDS_BETWEEN_LOOKS
        while not self._is_over.wait(pause):
            began = time.monotonic()
            with suppress(GatewrightError, OSError):  # the look at the end reports that
                status = Status(before.repository)
                # A test's own temporary files come and go, and count only if they are still there at the end.
                status.untracked = [name for name in status.untracked if name in before.files]
                self._note_changes(Snapshot.take(before.repository, status, before.base))
            pause = max(_SECONDS_BETWEEN_LOOKS, (time.monotonic() - began) / _SHARE_OF_TIME_SPENT_LOOKING)

    def _note_changes(self, tree: Snapshot) -> None:
        for name in tree.changed_since(self.work.whole_tree):
            if not self._run.documents.includes(name):
                self._changed.add(name)
