"""A conversation of several turns: with the real client, or with the hook alone."""

import json
import os
import sys
import uuid
from pathlib import Path

from gatewright.workflow.dispatch import answer
from support import client_rig as rig

WITH_THE_TOOL = f"{Path(sys.executable).parent}:{rig.SYSTEM_PATH}"


class Conversation:
    """Every tool is allowed, so that only the hook can hold the model."""

    def __init__(self, home, project, *flags, path=rig.SYSTEM_PATH):
        self.home, self.project, self.path = home, project, path
        self.flags = [*flags, "--permission-mode", "acceptEdits", "--allowedTools", "Bash", "Write", "Edit"]
        self.id, self.turns = str(uuid.uuid4()), 0

    def type(self, prompt, *blocks, model=None):
        session = ["--resume" if self.turns else "--session-id", self.id]
        self.turns += 1
        return rig.run(
            self.home, self.project, prompt, model or rig.script(*blocks), *session, *self.flags, path=self.path
        )

    def write(self, name, text="x = 1\n"):
        return rig.call("Write", file_path=str(self.project / name), content=text)


def bash(command):
    return rig.call("Bash", command=command)


def delegate(agent, prompt, background=False):
    return rig.call("Agent", subagent_type=agent, prompt=prompt, description="Work", run_in_background=background)


def denied(run):
    """For each of the main agent's tool calls, whether it failed."""
    events = [event for event in run.events if event.get("type") == "user" and not event.get("parent_tool_use_id")]
    return [bool(result.get("is_error")) for result in rig.Run(events, "").tool_results]


def shown(run):
    """What the client put before the person."""
    return json.dumps([event for event in run.events if event.get("type") in ("system", "result")], ensure_ascii=False)


class Hook:
    """Gives events straight to the hook, as one conversation would."""

    def __init__(self, session="one"):
        self.session = session

    def event(self, name, **fields):
        payload = {"session_id": self.session, "cwd": os.getcwd(), "hook_event_name": name, **fields}
        return json.loads(answer(json.dumps(payload).encode(), []) or "{}")

    def type(self, line):
        command, _, arguments = line.removeprefix("/").partition(" ")
        return self.event("UserPromptExpansion", command_name=command, command_args=arguments)

    def refusal(self, tool, agent=None, **tool_input):
        fields = {"agent_type": agent, "agent_id": f"id-{agent}"} if agent else {}
        reply = self.event("PreToolUse", tool_name=tool, tool_input=tool_input, tool_use_id=uuid.uuid4().hex, **fields)
        return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
