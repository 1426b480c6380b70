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
        shell = {"tool_name": "Bash", "tool_input": {"command": "pytest -q 2>&1 | tail -5"}}
        interpreter = (home / ".claude/gatewright/runtime/interpreter").read_text().strip()
        jobs = {
            "bare interpreter": Job([interpreter, "-I", "-S", "-c", "pass"], env=env),
            "idle": hook("free", "PreToolUse", **edit),
            "running, edit denied": hook("held", "PreToolUse", **edit),
            "running, shell allowed": hook("held", "PreToolUse", **shell),
        }
        if answer(jobs["idle"]) or b'"deny"' not in answer(jobs["running, edit denied"]):
            raise SystemExit("The hook does not behave as this benchmark assumes.")
        costs = measure(jobs, 100) | measure({"stop, comparing the tree": hook("held", "Stop")}, 9)
    for name, cost in costs.items():
        print(f"{name:<26}{cost.seconds * 1000:7.1f} ms")
    bare, idle, denied, allowed, _ = (cost.seconds for cost in costs.values())
    results = [verdict("Idle", idle / bare, 2), verdict(f"Running, {FILES:,} files", max(denied, allowed) / bare, 5)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
