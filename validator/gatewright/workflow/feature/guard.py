"""What the agent and its subagents may not do at each step."""

import os

from gatewright.workflow.events import Event
from gatewright.workflow.feature.model import CODE, FINALISE, STEPS, TESTS, Feature
from gatewright.workflow.prose import is_prose
from gatewright.workflow.shell_writes import commands_in, git_verb, writes


def objection(event: Event, feature: Feature) -> str:
    """Why this tool call must wait, or ""."""
    step = feature.step
    if any(event.skill == later.skill != step.skill for later in STEPS if later > step):
        return f"`{event.prefix}{event.skill}` belongs to a later phase"
    if any(git_verb(command) in ("commit", "push") for command in commands_in(event.command)):
        return "nothing is committed before phase 6 is approved"
    folder = feature.path(f"{feature.record['folder']}/backlogs/x")
    shell = [
        w.path
        for w in writes(event.command, event.cwd)
        if not (w.program == "mkdir" and w.path and folder.startswith(w.path + os.sep))
    ]
    for path in event.edited + shell:
        owner, shown = feature.owner_of(path), f"`{feature.place.shown(path)}`" if path else "a file"
        if owner and owner > step and owner.key not in feature.approvals:
            return f"{shown} belongs to {owner}"
        if owner or step in (CODE, TESTS) or (step is FINALISE and is_prose(path)):
            continue
        if step < CODE:
            return f"this would change {shown}, and only the feature's documents may be written now"
        return f"this would change {shown}, and the code is closed once its tests are approved"
    return ""
