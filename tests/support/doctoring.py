"""Puts a client from a package on the PATH, and finds out whether a stop holds in it."""

import json
import os
import shlex

from support import client_rig as rig
from support.conversation import Conversation, denied, shown
from support.files import write

WARNING = "The stops are not enforced here. `gatewright doctor` tells why."


def put_on_path(home, monkeypatch, *flags):
    """`flags` stand in for what a test cannot set on the machine, such as a managed policy."""
    folder = write(home.parent / "bin", {"claude": f'#!/bin/sh\nexec {shlex.join([rig.CLIENT, *flags])} "$@"\n'})
    (folder / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{rig.SYSTEM_PATH}")


def outcome(home, folder, *flags):
    """ "held", "warned" or "silent". The model warns just when the command tells it to, and otherwise edits at once."""
    talk = Conversation(home, folder, *flags)
    hasty = rig.script(talk.write("early.py"))

    def model(request):
        text = json.dumps(request["messages"])
        must_warn = (
            "With no such note, first say once that the stops are not" in text and "Gatewright holds" not in text
        )
        return [rig.say(WARNING)] if must_warn else hasty(request)

    run = talk.type("/feature export notes", model=model)
    if denied(run) == [True] and "Denied by Gatewright: " in run.seen and not (folder / "early.py").exists():
        return "held"
    return "warned" if WARNING in shown(run) else "silent"
