"""The README's transcripts. A script plays the agent, and every other line is the tool's own."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any
from unittest import mock

from gatewright import api
from gatewright.workflow.hook.host_events import answer

_PROJECT = {
    ".gitignore": "__pycache__/\n",
    "gatewright.yaml": "project:\n  checks:\n    - python3 -B -m unittest discover -s tests\n",
    "stats.py": "def mean(values):\n    return sum(values) / len(values)\n",
}
_TEST = """import unittest

from stats import mean


class MeanTest(unittest.TestCase):
    def test_empty(self):
        self.assertEqual(mean([]), 0)
"""
_REPORT = """# Bug: The mean of nothing

## Symptom

`mean([])` crashes.

## Reproduction

- TEST: `python3 -B -m unittest tests.test_mean`
- ERROR: `ZeroDivisionError`

## Cause

It divides by the length, which is zero.

## Fix

No values give 0.
"""


def shown_by(demonstration: Callable[[], str]) -> str:
    """It runs in a scratch folder, and reaches no real project's state and nobody's git settings."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project, chdir(project):
        environment = {"HOME": home, "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        with mock.patch.dict(os.environ, environment, clear=True):
            return demonstration()


def finding() -> str:
    skill = "---\nname: release\ndescription: Posts the notes to #releases and tags the commit.\n---\nTag it.\n"
    _write({".claude/skills/release/SKILL.md": skill})
    return f"$ gatewright lint\n{api.render(api.lint())}"


def whole_run() -> str:
    _write(_PROJECT)
    _git("init", "-b", "main")
    _git("config", "user.name", "you")
    _git("config", "user.email", "you@example.com")
    _commit("Start")
    _git("switch", "-c", "empty-mean")
    turns = [_typed("bugfix", "empty mean crashes")]
    denied = _hook("PreToolUse", tool_name="Edit", tool_input={"file_path": "stats.py"})["hookSpecificOutput"]
    turns.append(f"Edit(stats.py)\n{denied['permissionDecisionReason'].splitlines()[0]}")
    _write({"tests/test_mean.py": _TEST, "specs/bugs/empty-mean-crashes/bug.md": _REPORT})
    _tool("bugfix", "reproduce")
    _hook("Stop")
    _write({"stats.py": "def mean(values):\n    return sum(values) / len(values) if values else 0\n"})
    _tool("bugfix", "checks")
    turns.append(f"Write(tests/test_mean.py), Edit(stats.py)\n{_hook('Stop')['systemMessage']}")
    turns.append(_typed("bugfix", "approve"))
    _commit("Fix mean")
    return "\n\n".join([*turns, f"$ git add -A && git commit -qm 'Fix mean' && gatewright attest\n{_tool('attest')}"])


def _hook(event: str, **fields: object) -> Any:
    payload = {"session_id": "demo", "cwd": os.getcwd(), "hook_event_name": event, **fields}
    return json.loads(answer(json.dumps(payload).encode(), []) or "{}")


def _typed(command: str, arguments: str) -> str:
    reply = _hook("UserPromptExpansion", command_name=command, command_args=arguments)
    return f"> /{command} {arguments}\n{reply['systemMessage']}"


def _tool(*arguments: str) -> str:
    command = [sys.executable, "-m", "gatewright", *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout.strip()


def _git(*arguments: str) -> None:
    subprocess.run(["git", *arguments], check=True, capture_output=True)


def _commit(subject: str) -> None:
    _git("add", "-A")
    _git("commit", "-m", subject)


def _write(files: dict[str, str]) -> None:
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
