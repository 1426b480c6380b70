"""What a run remembers of the history. `history.py` brings it up to date."""

from gatewright.workflow.model import Model, field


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
    reflog_size: int = field(key="offset")
