"""Times an installed hook against the start of a bare interpreter. See docs/measurements.md."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import GATEWRIGHT, Job, measure, verdict

FILES = 50_000


def make_repository(project: Path) -> None:
    for number in range(FILES):
        folder = project / f"package{number // 250}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"module{number}.py").write_text(f"value = {number}\n")
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "gc.auto=0"]
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Start"], ["status"]):
        subprocess.run(["git", *identity, *arguments], cwd=project, check=True, capture_output=True)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch, "home"), Path(scratch, "project")
        home.mkdir()
        make_repository(project)
        plugin = home / ".claude/skills/gatewright-hooks"
        env = {
            "HOME": str(home),
            "PATH": os.defpath,
            "CLAUDE_PROJECT_DIR": str(project),
            "CLAUDE_PLUGIN_ROOT": str(plugin),
        }
        subprocess.run([GATEWRIGHT, "install"], env=env, check=True, capture_output=True)
        registered = json.loads((plugin / "hooks/hooks.json").read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0][
            "command"
        ]

        def hook(session: str, event: str, **fields: object) -> Job:
            payload = {"session_id": session, "cwd": str(project), "hook_event_name": event, **fields}
            return Job(["sh", "-c", registered], json.dumps(payload).encode(), project, env)

        def answer(job: Job) -> bytes:
            return subprocess.run(job.command, input=job.stdin, env=env, check=True, capture_output=True).stdout

        for arguments in ("be quick", "approve anyway", "approve anyway"):
            answer(hook("held", "UserPromptExpansion", command_name="feature", command_args=arguments))
        edit = {"tool_name": "Write", "tool_input": {"file_path": "package1/module250.py", "content": ""}}
        shell = {"tool_name": "Bash", "tool_use_id": "one", "tool_input": {"command": "pytest -q 2>&1 | tail -5"}}
        interpreter = (home / ".claude/gatewright/runtime/interpreter").read_text().strip()
        jobs = {
            "bare interpreter": Job([interpreter, "-I", "-S", "-c", "pass"], env=env),
            "git status": Job(["git", "status"], cwd=project, env=env),
            "idle": hook("free", "PreToolUse", **edit),
            "held, edit denied": hook("held", "PreToolUse", **edit),
            "held, before a shell call": hook("held", "PreToolUse", **shell),
            "held, after it": hook("held", "PostToolUse", **shell),
        }
        answer(jobs["held, before a shell call"])
        (project / "slipped.py").touch()
        is_named = b"slipped.py" in answer(jobs["held, after it"])
        (project / "slipped.py").unlink()
        if answer(jobs["idle"]) or b'"deny"' not in answer(jobs["held, edit denied"]) or not is_named:
            raise SystemExit("The hook does not behave as this benchmark assumes.")
        costs = measure(jobs, 60) | measure({"the stop line": hook("held", "Stop")}, 9)
    for name, cost in costs.items():
        print(f"{name:<28}{cost.seconds * 1000:7.1f} ms")
    bare, status, idle, _, before, after, _ = (cost.seconds for cost in costs.values())
    results = [
        verdict("Idle, to a bare interpreter", idle / bare, 2),
        verdict("Held, before a shell call, to a bare interpreter", before / bare, 4),
        verdict(f"After a call, less that start, to git status on {FILES:,} files", (after - bare) / status, 1.5),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
