"""Times `gatewright test` on 100 cases against the start of the client.

The client's start is one `claude -p` in the same project, which a scripted model answers at once.
"""

import argparse
import json
import os
import sys
import sysconfig
import tempfile
from pathlib import Path

from timing import GATEWRIGHT, Job, measure, verdict

from gatewright.rig.scripted_model import Json, ScriptedServer, script

_BUNDLED = Path(sysconfig.get_path("purelib"), "claude_agent_sdk", "_bundled", "claude")
_LIMIT = 25
_GUARD = "if grep -q -e --force; then echo 'No forced push.' >&2; exit 2; fi"
_SETTINGS = {
    "permissions": {
        "deny": ["Read(./secrets/**)"],
        "ask": ["Bash(git push *)"],
        "allow": ["Bash(make *)", "Edit(/src/**)"],
    },
    "hooks": {"PreToolUse": [{"matcher": "Bash|Write", "hooks": [{"type": "command", "command": _GUARD}]}]},
}


def _cases() -> list[Json]:
    cases: list[Json] = []
    for number in range(16):
        cases += [
            {"bash": f"git push --force origin b{number}", "expect": "deny"},
            {"bash": f"git push origin b{number}", "expect": "ask"},
            {"bash": f"make t{number}", "expect": "allow"},
            {"read": f"secrets/{number}", "expect": "deny"},
            {"write": f"src/{number}.py", "expect": "allow"},
            {"write": f"docs/{number}.md", "expect": "ask"},
        ]
    return cases + [{"prompt": f"/release 1.{number}", "model-sees": f"Release 1.{number}"} for number in range(4)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--client", default=str(_BUNDLED))
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, ScriptedServer(script()) as server:
        project = Path(scratch, "project")
        home = Path(scratch, "home")
        home.mkdir()
        (project / ".claude/commands").mkdir(parents=True)
        (project / ".claude/commands/release.md").write_text("Release $ARGUMENTS.\n")
        (project / ".claude/settings.json").write_text(json.dumps(_SETTINGS))
        (project / "gatewright.tests.yaml").write_text(json.dumps({"version": 1, "cases": _cases()}))
        env = {"HOME": str(home), "PATH": os.defpath}
        jobs = {
            "start": Job([args.client, "-p", "Hello"], cwd=project, env=env | server.variables, statuses=(0,)),
            "test": Job([GATEWRIGHT, "test", "--client", args.client], cwd=project, env=env, statuses=(0,)),
        }
        costs = measure(jobs, args.rounds)
    print(f"The client's start: {costs['start'].seconds:.2f} s. {len(_cases())} cases: {costs['test'].seconds:.2f} s.")
    return 0 if verdict("Ratio", costs["test"].seconds / costs["start"].seconds, _LIMIT) else 1


if __name__ == "__main__":
    sys.exit(main())
