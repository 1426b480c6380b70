"""Which conversations a run holds. A hold never ends without its conversation being told."""

from gatewright.workflow.state.runs import AnyRun, runs_holding
from gatewright.workflow_registry import ORCHESTRATE

_NOTICES_KEPT = 50


def hold(run: AnyRun, session: str) -> list[AnyRun]:
    """Within a transaction: move the run to this conversation. Returns the runs that had to make way for it."""
    displaced = []
    for other in runs_holding(run.opened_in, run.state, session):
        if other.key != run.key and exclude_each_other(other.workflow, run.workflow):
            other.data.sessions.remove(session)
            displaced.append(other)
    release(run, "was resumed in another conversation", except_telling=session)
    if session:
        run.data.sessions.append(session)
    run.state.notices.pop(session, None)
    return displaced


def release(run: AnyRun, reason: str, *, except_telling: str = "") -> None:
    """Within a transaction: free all of the run's conversations, and leave a notice for each that does not know."""
    notices = run.state.notices
    for session in run.data.sessions:
        if session != except_telling:
            notices[session] = f"{run.slug} {reason}, so `{run.command}` no longer applies to this conversation."
    for session in list(notices)[:-_NOTICES_KEPT]:
        del notices[session]
    run.data.sessions = []


def exclude_each_other(workflow: str, other: str) -> bool:
    """Whether runs of two workflows cannot hold one conversation. Two lists of stops would close each other's files."""
    if ORCHESTRATE in (workflow, other):
        return workflow == other
    return True
