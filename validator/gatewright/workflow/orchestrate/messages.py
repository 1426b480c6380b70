"""An orchestration, as the person and the planner are shown it."""

import os

from gatewright.text.terminal import clipped, counted, one_line
from gatewright.workflow.artifacts import provenance, verdicts
from gatewright.workflow.orchestrate.trail import Delegation, delegations
from gatewright.workflow.state.runs import Orchestration

_RECENT_DELEGATIONS = 5


def overview(run: Orchestration, *, reply_width: int = 70, recent_only: bool = False) -> list[str]:
    lines = [f"Orchestration ({run.shown_status}): {_on_one_line(run.data.description, 200)}"]
    everything = delegations(run)
    agents = {delegation.agent for delegation in everything if delegation.agent}
    top_level = [delegation for delegation in everything if delegation.parent_agent not in agents]
    recent = 1 if verdicts.pending_requests(run.state) else _RECENT_DELEGATIONS  # a request takes up the screen
    earlier = [each for each in top_level[:-recent] if each.state not in ("running", "waiting")]
    if recent_only and earlier:
        lines.append(f"│  ({counted(len(earlier), 'earlier delegation')}, which `gatewright status --all` shows)")
        top_level = [each for each in top_level if each not in earlier]
    return lines + _tree(top_level, everything, reply_width) + _artifact_lines(run)


def end_of_turn_report(run: Orchestration) -> list[str]:
    """For the person: each request that waits."""
    if not verdicts.pending_requests(run.state):
        return []
    from gatewright.workflow.artifacts import preview  # slow to import, and few turns end with a request

    lead, *rest = preview.waiting_requests(run.repository, run.state, run.command, preview.ROOM_AT_END_OF_TURN)
    return [f"Gatewright: {lead}", *rest]


def briefing(run: Orchestration) -> str:
    lead = "Gatewright holds this orchestration. Carry on from this stored state, and repeat nothing that is done."
    return "\n".join([lead, *overview(run, reply_width=400)])


def _artifact_lines(run: Orchestration) -> list[str]:
    """The newest and the installed version of each name, whichever clone installed it."""
    artifacts = run.state.artifacts
    newest_by_name = {data.name: artifact_id for artifact_id, data in artifacts.items()}
    lines = []
    installed_here = set()
    for artifact_id, data in artifacts.items():
        is_in_place = provenance.is_in_place(artifact_id, data)
        if is_in_place:
            installed_here.add((data.kind, data.name))
        if is_in_place or artifact_id == newest_by_name[data.name]:
            lines.append(verdicts.status_line(artifact_id, data, run.data.prefix))
    target = os.path.normpath(os.path.join(run.repository.top, run.data.root, ".claude"))
    for kind, name in provenance.names_in(target):
        if (kind, name) not in installed_here:
            lines.append(one_line(provenance.summary_of(target, kind, name)))
    return lines


def _tree(siblings: list[Delegation], everything: list[Delegation], reply_width: int) -> list[str]:
    lines = []
    for delegation in siblings:
        if delegation is siblings[-1]:
            branch, indent = "└─", "   "
        else:
            branch, indent = "├─", "│  "
        lines.append(f"{branch} {delegation.role} [{delegation.state}] {clipped(delegation.reason)}")
        if delegation.reply:
            lines.append(f"{indent}  {_on_one_line(delegation.reply, reply_width)}")
        if delegation.agent:
            children = [child for child in everything if child.parent_agent == delegation.agent]
            lines += [indent + line for line in _tree(children, everything, reply_width)]
    return lines


def _on_one_line(text: str, width: int) -> str:
    return clipped(" ".join(text.split()), width)
