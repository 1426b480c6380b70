"""The hook runs before every tool call, so what it imports is what it costs."""

import json
import subprocess
import sys

import pytest

from support.conversation import Hook
from support.files import REPOSITORY

PROGRAM = f"""
import sys
sys.path.insert(0, {str(REPOSITORY / "validator")!r})
from gatewright.workflow.hook import main
main([])
print(*sys.modules, file=sys.stderr)
"""


@pytest.mark.parametrize("line", ["rm a.py", "rm gatewright a.py"])
@pytest.mark.parametrize("typed", [None, "/feature export", "/orchestrate export"])
def test_guarding_a_tool_needs_only_the_standard_library(notes, typed, line):
    if typed:
        Hook().type(typed)
    event = {
        "session_id": "one",
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": {"command": line},
    }
    # -S hides every installed package, so importing one would break the hook.
    command = [sys.executable, "-I", "-S", "-B", "-c", PROGRAM]
    done = subprocess.run(
        command,
        input=json.dumps(event),
        env={"CLAUDE_PROJECT_DIR": str(notes)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert ('"deny"' in done.stdout) == bool(typed)
    assert typed or (done.stdout == "" and not {"json", "re"} & set(done.stderr.split()))
