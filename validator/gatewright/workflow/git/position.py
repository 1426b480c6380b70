"""What a run remembers of the history. `history.py` brings it up to date."""

from gatewright.workflow.model import Model, field

NO_REFLOG_OFFSET = 2**62
"""Past the end of any reflog, which has a release that reads `offset` go by `head` instead."""


class HeadMark(Model):
    """What git said of HEAD and the branches at one moment. The default is a repository with no commit."""

    stamp: str = ""
    """The repository's `activity_stamp` just before git was asked."""
    head: str = ""
    reflog: str = ""
    """Names the newest entries of HEAD's reflog. It is empty if there is none."""
    tips: dict[str, str] = field(factory=dict)
    """The commit of each branch that no other worktree has checked out."""


class HistoryPosition(Model):
    """Where HEAD was when the run last looked, and which commits are the run's own."""

    base: str
    """The commit that the work sits on: the newest under HEAD that has none of the run's own under it."""
    own_commits: list[str] = field(key="own")
    """The key of each commit that the run has made."""
    present_commits: dict[str, str] = field(key="present")
    """Those of them that are under HEAD now, each with the text that shows it."""
    head: str
    branch: str
    mark: HeadMark | None = None
    reflog_offset: int = field(key="offset")
    """An earlier release of this format needs the key, and puts the reflog's size in it."""

    def last_mark(self) -> HeadMark:
        """Only `head` is known if an earlier release was the last to look, since that leaves `mark` as it was."""
        if self.mark and self.reflog_offset == NO_REFLOG_OFFSET:
            return self.mark
        return HeadMark(head=self.head)
