"""An orchestration, as the person and the planner are shown it."""

from gatewright.text.terminal import clipped
from gatewright.workflow.artifacts.verdicts import status_line
from gatewright.workflow.orchestrate.trail import Delegation, delegations
from gatewright.workflow.state.runs import Orchestration


def overview(run: Orchestration, *, reply_width: int = 70) -> list[str]:
    lines = [f"Orchestration ({run.shown_status}): {_on_one_line(run.data.description, 200)}"]
    everything = delegations(run)
    agents = {delegation.agent for delegation in everything if delegation.agent}
    top_level = [delegation for delegation in everything if delegation.parent_agent not in agents]
    lines += _tree(top_level, everything, reply_width)

    artifacts = run.state.artifacts
    newest_by_name = {data.name: artifact_id for artifact_id, data in artifacts.items()}
    for artifact_id, data in artifacts.items():
        if artifact_id == newest_by_name[data.name] or data.installed_files:
            lines.append(status_line(artifact_id, data, run.data.prefix))
    return lines


def briefing(run: Orchestration) -> str:
    lead = "Gatewright holds this orchestration. Carry on from this stored state, and repeat nothing that is done."
    return "\n".join([lead, *overview(run, reply_width=400)])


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
