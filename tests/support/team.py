"""A scripted planner and its specialists."""

import json
import re
import uuid

from support import client_rig as rig
from support.conversation import delegate

AGENT = (
    "---\nname: counter\ndescription: Counts words.\ntools: Bash\ncapabilities: [run]\n---\nYou are the word counter.\n"
)
SCRIPT = "import sys\n\nprint(len(sys.argv))\n"


def brief(role, reason="it is their job"):
    fields = {"delegated_role": role, "delegation_reason": reason, "expected_outputs": "a result"}
    fields |= {"parent_goal": "count words", "reply_to_agent_id": "planner"}
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


class Team:
    """Each delegation carries a tag by which the model knows which specialist's script to play."""

    def __init__(self, prefix=""):
        self.prefix, self.scripts = prefix, {}

    def ask(self, role, *turns, background=False, agent=None):
        tag = f"TASK-{uuid.uuid4().hex}"
        self.scripts[tag] = list(turns)
        return delegate(agent or f"{self.prefix}gatewright-{role}", brief(role) + tag, background)

    def model(self, *turns):
        """A turn is a block, a list of blocks, or a function from the request to a block."""
        planner = list(turns)

        def play(request):
            tag = re.search(r"TASK-\w+", json.dumps(request["messages"][0]))
            left = self.scripts[tag[0]] if tag else planner
            turn = left.pop(0) if left and request.get("tools") else rig.say("done")
            turn = turn(request) if callable(turn) else turn
            return turn if isinstance(turn, list) else [turn]

        return play


def last_result(request):
    """The text of the newest tool result in a request."""
    blocks = [
        block for message in request["messages"] if isinstance(message["content"], list) for block in message["content"]
    ]
    return json.dumps([block for block in blocks if block["type"] == "tool_result"][-1]["content"])


def repeat_result(request):
    return rig.say(last_result(request))
