"""A conversation of several turns: with the real client, or with the hook alone."""

import io
import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

from gatewright.__main__ import main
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


def call_hook(event, *options):
    """What `gatewright hook` prints for an event, in this process."""
    output = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["gatewright", "hook", *options]),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(event.encode()))),
        redirect_stdout(output),
    ):
        assert main() == 0
    assert "hook failed" not in output.getvalue(), output.getvalue()
    return output.getvalue()


class Hook:
    """Gives events to the hook's entry point as one conversation would, in this process."""

    def __init__(self, session="one", project=None):
        self.session, self.project = session, project

    def event(self, name, **fields):
        payload = {"session_id": self.session, "cwd": os.getcwd(), "hook_event_name": name, **fields}
        with mock.patch.dict(os.environ, CLAUDE_PROJECT_DIR=str(self.project or os.getcwd())):
            return json.loads(call_hook(json.dumps(payload)) or "{}")

    def type(self, line):
        """What the person then sees."""
        command, _, arguments = line.removeprefix("/").partition(" ")
        self.reply = self.event("UserPromptExpansion", command_name=command, command_args=arguments)
        return self.reply.get("reason") or self.reply.get("systemMessage", "")

    def stop(self):
        return self.event("Stop").get("systemMessage", "")

    def before(self, tool, agent=None, **tool_input):
        fields = {"agent_type": agent, "agent_id": f"id-{agent}"} if agent else {}
        self.call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": uuid.uuid4().hex, **fields}
        return self.event("PreToolUse", **self.call).get("hookSpecificOutput", {})

    def refusal(self, tool, agent=None, **tool_input):
        answer = self.before(tool, agent, **tool_input)
        return answer["permissionDecisionReason"] if answer.get("permissionDecision") == "deny" else ""

    def is_permitted(self, tool, **tool_input):
        return self.before(tool, **tool_input).get("permissionDecision") == "allow"

    def after(self):
        """What the agent is told once the last call has run."""
        reply = self.event("PostToolUse", **self.call)
        return reply.get("reason", "") + reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def run(self, command, agent=None):
        """A whole shell call. Returns the denial, or else what the agent is told afterwards."""
        time.sleep(0.01)  # a file's time is no finer than the kernel's tick, and a real hook takes longer to start
        if refusal := self.refusal("Bash", agent, command=command):
            return refusal
        subprocess.run(["bash", "-c", command], capture_output=True, env=os.environ | {"PATH": WITH_THE_TOOL})
        return self.after()
