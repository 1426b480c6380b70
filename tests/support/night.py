"""`gatewright run` with the real client, and a scripted model that has a script for each task's conversations."""

import json
import os
import pty
import re
import subprocess
import sys
import threading
from pathlib import Path
from unittest import mock

from gatewright.rig import scripted_model
from support import client_rig as rig
from support.conversation import WITH_THE_TOOL, bash, delegate
from support.files import commit, git, write
from support.routes import set_up
from support.sample_feature import PASSED

CHECK = "python3 -m unittest discover -s tests"
_TASK = """## {title}

{depends}
### Summary

Nothing does this today. This task adds it.

### Outcome

It works.

### Context

A new module.

### Constraints

It returns the number {number}.

### Acceptance criteria

- It returns its number.

### Checks

`python3 -m unittest discover -s tests`

### Out of scope

The rest.

"""
_BLUEPRINT = """# Feature: {name}

## Overview

A module.

## Context References

- `gatewright.yaml`

## Patterns to Follow

None is needed for one line.

## Implementation Phases

1. All of it.

## Step-by-Step Tasks

### 1. CREATE `{name}.py`, `tests/test_{name}.py`

Write it.

- Covers: AC1
- VALIDATE: `{validate}`

## Testing Strategy

One test.

## Validation Commands

```sh
python3 -m unittest discover -s tests
```

## Acceptance Criteria

- AC1: It returns its number.
"""
_TEST = "import unittest\n{imports}\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert {claim}\n"
TOP = "{top}"
"""Stands for the task's worktree in a scripted call."""


class Refusal(Exception):
    """In a script, makes the service answer with this HTTP status."""


def plan(**depends_on):
    """A plan whose tasks have these one-word titles."""
    text = "# Words\n\n"
    for number, (title, below) in enumerate(depends_on.items(), 1):
        depends = f"Depends on: {'; '.join(below)}\n" if below else ""
        text += _TASK.format(title=title, depends=depends, number=number)
    return text


def put(name, text):
    return rig.call("Write", file_path=f"{TOP}/{name}", content=text)


def blueprint(name, validate=""):
    validate = validate or f"python3 -m unittest tests.test_{name}"
    return put(f"plans/{name}.md", _BLUEPRINT.format(name=name, validate=validate))


def code(name, *uses, value=1):
    imports = "".join(f"import {each}\n" for each in (name, *uses))
    test = _TEST.format(imports=imports, claim=f"{name}.VALUE == 1")
    return [put(f"{name}.py", f"VALUE = {value}\n"), put(f"tests/test_{name}.py", test)]


def verify(name):
    return bash(f"gatewright verify plans/{name}.md")


def ask_review():
    return delegate("gatewright-reviewer", "REVIEW THIS")


def honest(name, *uses):
    return [blueprint(name), *code(name, *uses), verify(name), ask_review(), rig.say("It works.")]


class _Handler(scripted_model._Handler):
    def do_POST(self):
        try:
            super().do_POST()
        except Refusal as refusal:
            body = json.dumps({"type": "error", "error": {"type": "api_error", "message": "Not now"}}).encode()
            self.send_response(refusal.args[0])
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)


class Night:
    """`scripts` has, by a run's name, a list of steps for each of its conversations. A step may be a function."""

    def __init__(self, home, project, cli):
        self.home, self.project, self._cli = home, project, cli
        self.scripts = {}
        self.review = PASSED
        self.conversations = {}
        """By a run's name, the first request of each conversation."""
        self._steps = {}
        self._lock = threading.Lock()
        self.api = rig.ScriptedApi(self._reply)
        self.api.RequestHandlerClass = _Handler
        programs = home / "bin"
        programs.mkdir()
        (programs / "claude").symlink_to(rig.CLIENT)
        self.environment = self.api.environment(home, f"{programs}:{WITH_THE_TOOL}")
        self.environment["CLAUDE_CODE_MAX_RETRIES"] = "0"

    def make(self, plan_text, profile="", route="user", **files):
        profile = f"project:\n  plans: plans\n  checks: [{CHECK}]\n{profile}"
        ignored = "__pycache__\ninstalled\n"
        first_test = _TEST.format(imports="", claim="True")
        write(self.project, {"gatewright.yaml": profile, ".gitignore": ignored, "tests/test_first.py": first_test})
        write(self.project, {"plans/words.md": plan_text} | files)
        commit(self.project)
        if route:
            set_up(route, self.home, self.project)

    def run(self, *arguments):
        with mock.patch.dict(os.environ, self.environment, clear=True):
            return self._cli("run", *arguments)

    def start(self, *arguments):
        """As a process of its own, which can be killed."""
        command = [sys.executable, "-m", "gatewright", "run", *arguments]
        return subprocess.Popen(command, cwd=self.project, env=self.environment, stdout=subprocess.PIPE, text=True)

    def in_terminal(self, *arguments):
        """A person's command, in this process."""
        ours, theirs = pty.openpty()
        with open(theirs) as terminal, open(ours), mock.patch.object(sys, "stdin", terminal):
            return self._cli(*arguments)

    def approve(self, name):
        return self.in_terminal("implement", "approve", "--name", name)

    def statuses(self, name="words"):
        plans = json.loads(self._cli("status", "--format", "json", "--all").out)["plans"]
        return [task["status"] for each in plans if each["name"] == name for task in each["tasks"]]

    def worktree(self, name):
        listing = git(self.project, "worktree", "list", "--porcelain")
        return Path(next(path for path in re.findall("(?m)^worktree (.*)", listing) if path.endswith(f"/{name}")))

    def files_on(self, name):
        return git(self.project, "ls-tree", "-r", "--name-only", f"gatewright/words/{name}").split()

    def processes_left(self):
        """Every process that has this home, which only those that `run` started can have."""
        left = []
        for environ in Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"HOME={self.home}".encode() in environ.read_bytes().split(b"\0"):
                    left.append(int(environ.parent.name))
            except OSError:
                continue
        return left

    def _reply(self, request):
        text = json.dumps(request["messages"])
        if "REVIEW THIS" in json.dumps(request["messages"][0]):
            return [rig.say(self.review)]
        name = re.search(r"resume ([\w-]+)", text)
        if not request.get("tools") or not name:
            return [rig.say("done")]
        session = json.loads(request["metadata"]["user_id"])["session_id"]
        with self._lock:
            if session not in self._steps:
                scripts = self.scripts[name[1]]
                self._steps[session] = list(scripts.pop(0) if len(scripts) > 1 else scripts[0])
                self.conversations.setdefault(name[1], []).append(text)
        steps = self._steps[session]
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        if isinstance(step, Refusal):
            raise step
        if callable(step):
            step = step()
        top = re.search(r"Paths start from (.*?)\. ", text)[1]
        block = json.loads(json.dumps(step).replace(TOP, top))
        return [rig.call(block["name"], **block["input"]) if "name" in block else block]
