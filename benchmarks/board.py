"""Times the board for 10 tasks and 50 branches, and for ten times both, and fails unless that takes under ten times."""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from timing import GATEWRIGHT, Job, measure, verdict

SIZES = ((10, 50), (100, 500))
_SOURCE_FILES = 1_000
_PARTS = ("Summary", "Outcome", "Context", "Constraints", "Acceptance criteria", "Checks", "Out of scope")


def task_list(tasks: int) -> str:
    """Each task depends on the one before it."""
    lines = ["# Big"]
    for number in range(1, tasks + 1):
        lines.append(f"## Build part {number}")
        if number > 1:
            lines.append(f"Depends on: Build part {number - 1}")
        lines += [f"### {part}\n\nA sentence about part {number}. And another." for part in _PARTS]
    return "\n\n".join(lines)


def work_of_task(number: int, state: str) -> dict[str, str]:
    """A file and its record. `state` is finished, complete or running."""
    name, content = f"src/part_{number}.txt", f"Part {number}\n"
    blob = hashlib.sha1(f"blob {len(content)}\0{content}".encode()).hexdigest()
    approval = {"by": "a", "at": "2026-01-01T00:00:00Z"}
    record = {
        "gatewright-record": 3,
        "workflow": "implement",
        "name": f"build-part-{number}",
        "id": str(number),
        "status": "finished" if state == "finished" else "running",
        "complete": state == "complete",
        "task": {"plan": "big", "title": f"Build part {number}"},
        "stops": [{"name": "plan", **approval}, {"name": "work", **(approval if state == "finished" else {})}],
        "files": {name: f"100644 {blob}"},
    }
    return {name: content, f".agents/local/plans/build-part-{number}/record.json": json.dumps(record)}


def commit(ref: str, parent: str, files: dict[str, str]) -> str:
    """In the language of `git fast-import`."""
    lines = [f"commit {ref}", "committer a <a@example.com> 1700000000 +0000", "data 0"]
    if parent:
        lines.append(f"from {parent}")
    for name, content in files.items():
        lines += [f"M 100644 inline {name}", f"data {len(content)}", content]
    return "\n".join([*lines, ""])


def make_repository(root: Path, tasks: int, branches: int) -> None:
    """Of the tasks, 30% are merged, 30% are finished in one stack, and 20% are complete or running.

    The other branches have left main at every point of its history, and have work of their own.
    """
    main = "refs/heads/main"
    files = {f"src/{number // 50}/file_{number}.txt": f"{number}\n" for number in range(_SOURCE_FILES)}
    commits = [commit(main, "", files | {".agents/local/plans/big.md": task_list(tasks)})]
    merged, stacked, begun = (tasks * tenths // 10 for tenths in (3, 6, 8))
    others = range(branches - (begun - merged) - 1)
    for number in range(1, merged + 1):
        for other in others[number - 1 :: merged]:
            commits.append(commit(f"refs/remotes/origin/topic-{other}", main, {f"src/0/topic_{other}.txt": "x\n"}))
        commits.append(commit(main, "", work_of_task(number, "finished")))
    below = main
    for number in range(merged + 1, begun + 1):
        ref = f"refs/remotes/origin/gatewright/big/build-part-{number}"
        if number <= stacked:
            commits.append(commit(ref, below, work_of_task(number, "finished")))
            below = ref
        else:
            commits.append(commit(ref, main, work_of_task(number, "complete" if number % 2 else "running")))
    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="".join(commits).encode(), check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)


def require_right_board(root: Path, tasks: int) -> None:
    """A board that had missed the records would be quick for nothing."""
    output = subprocess.run([GATEWRIGHT, "status", "--format", "json"], cwd=root, check=True, capture_output=True)
    counts = Counter(task["status"] for task in json.loads(output.stdout)["plans"][0]["tasks"])
    tenths = {"done": 3, "review": 4, "running": 1, "blocked": 2}
    if counts != {status: tasks * share // 10 for status, share in tenths.items()}:
        raise SystemExit(f"The board is wrong: {counts}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        jobs = {}
        for tasks, branches in SIZES:
            root = Path(scratch, str(tasks))
            make_repository(root, tasks, branches)
            require_right_board(root, tasks)
            name = f"{tasks} tasks and {branches} branches"
            jobs[name] = Job([GATEWRIGHT, "status", "--all"], cwd=root, statuses=(0,))
        costs = measure(jobs, rounds)
    for name, cost in costs.items():
        print(f"{name}: {cost.seconds:.2f} s")
    small, large = (cost.seconds for cost in costs.values())
    return 0 if verdict("The large board against the small one", large / small, 10) else 1


if __name__ == "__main__":
    sys.exit(main())
