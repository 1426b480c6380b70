"""The README's transcripts. A script plays the agent, and every other line is the tool's own."""

import json
import os
import shutil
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

_HOURS = Path(__file__).resolve().parent.parent / "examples" / "hours"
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


def plan() -> str:
    """The example project's plan, as if the agent had just written it."""
    _start_repository(_HOURS)
    saved = Path("plans/correct-entries-tasks.md")
    text = f"# Correct entries\n\n{saved.read_text(encoding='utf-8')}"
    saved.unlink()
    _commit("Start")
    request = "plans/correct-entries-approach.md"
    _hook("UserPromptExpansion", command_name="plan", command_args=request)
    kept = _hook("Stop", last_assistant_message=text)["systemMessage"]
    return f"> /plan {request}\n● The agent writes two tasks.\n{kept}\n\n$ gatewright status\n{_tool('status')}"


def feature() -> str:
    _start_repository(_HOURS)
    brief = "specs/features/import-entries/brief.md"
    text = Path(brief).read_text(encoding="utf-8")
    shutil.rmtree("specs")
    _commit("Start")
    turns = [_typed("feature", "import entries"), _denied_edit("hours/cli.py")]
    _write({brief: text})
    turns += [f"● Write({brief})\n{_hook('Stop')['systemMessage']}", _typed("feature", "approve")]
    return "\n\n".join(turns)


def whole_run() -> str:
    _start_repository(None)
    _write(_PROJECT)
    _commit("Start")
    _git("switch", "-c", "empty-mean")
    turns = [_typed("bugfix", "empty mean crashes"), _denied_edit("stats.py")]
    _write({"tests/test_mean.py": _TEST, "specs/bugs/empty-mean-crashes/bug.md": _REPORT})
    verdict = _tool("bugfix", "reproduce").splitlines()[-1]
    turns.append(f"● Write(tests/test_mean.py), Bash(gatewright bugfix reproduce)\n{verdict}")
    _hook("Stop")
    _write({"stats.py": "def mean(values):\n    return sum(values) / len(values) if values else 0\n"})
    _tool("bugfix", "reproduce")
    _tool("bugfix", "checks")
    calls = "Edit(stats.py), Bash(gatewright bugfix reproduce), Bash(gatewright bugfix checks)"
    turns.append(f"● {calls}\n{_hook('Stop')['systemMessage']}")
    turns.append(_typed("bugfix", "approve"))
    _commit("Fix mean")
    return "\n\n".join([*turns, "● Bash(git commit)", f"$ gatewright attest\n{_tool('attest')}"])


def _start_repository(project: Path | None) -> None:
    if project:
        shutil.copytree(project, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    _git("init", "-b", "main")
    _git("config", "user.name", "you")
    _git("config", "user.email", "you@example.com")


def _denied_edit(name: str) -> str:
    denied = _hook("PreToolUse", tool_name="Edit", tool_input={"file_path": name})["hookSpecificOutput"]
    return f"● Edit({name})\n{denied['permissionDecisionReason'].splitlines()[0]}"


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
