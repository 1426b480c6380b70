"""The names of the pack's workflows and of the kinds of evidence.

The idle hook and the configuration's checks both read this, so it imports nothing.
"""

WITH_STOPS = ("feature", "implement", "bugfix")
"""The pack's workflows that are a list of stops. Each has a command, and a file in workflow/definitions/."""

VARIANTS = {"quick": "implement"}
"""Other lists of stops for a workflow, each started by a flag: `/implement --quick`. Each has a file in definitions/.

A variant has no command of its own, so a project's workflow may have the same name.
"""

ORCHESTRATE = "orchestrate"

HELD = (*WITH_STOPS, ORCHESTRATE)
"""The pack's workflows during which the hook denies some tool calls."""

WATCHED = ("approach", "plan", "blueprint")
"""The workflows that have no stops. The hook only checks the documents that they write."""

PLANNER_AGENT = "gatewright-planner"
"""Starting this agent starts an orchestration, as typing /orchestrate does."""

FROM_A_COMMAND = "command"
FROM_THE_HOST = "host"

EVIDENCE_KINDS = {
    "reproduction": FROM_A_COMMAND,
    "tasks": FROM_A_COMMAND,
    "checks": FROM_A_COMMAND,
    "proofs": FROM_A_COMMAND,
    "review": FROM_THE_HOST,
    "repairs": FROM_A_COMMAND,
    "new-tests": FROM_A_COMMAND,
}
"""What a stop can list under `needs`, in the order of gathering. Each is a file in workflow/evidence/kinds/.

The value says who may record it. A command that the agent runs can record only the kinds marked FROM_A_COMMAND.
"""


def full_name(workflow: str, variant: str) -> str:
    """As it is typed to start a run, without the slash."""
    if variant:
        return f"{workflow} --{variant}"
    return workflow
