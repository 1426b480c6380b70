"""Times `attest` on runs that changed up to 12,000 files, and fails unless it grows linearly."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import GATEWRIGHT, Job, measure, verdict

SIZES = (1, 3_000, 12_000)
_NOISE = 1.25

_CONFIG = """\
require: {patch: ["src/**"]}
workflows:
  patch:
    stops: [{name: work, task: make the change, may-write: ["**"]}]
"""


def git(root: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def type_command(root: Path, arguments: str) -> None:
    """Give the hook the event for a typed /patch, with a home of its own."""
    event = {"hook_event_name": "UserPromptExpansion", "session_id": "one", "cwd": str(root)}
    event |= {"command_name": "patch", "command_args": arguments}
    environment = {"PATH": os.environ["PATH"], "HOME": str(root.parent), "CLAUDE_PROJECT_DIR": str(root)}
    subprocess.run(
        [GATEWRIGHT, "hook"], input=json.dumps(event).encode(), env=environment, check=True, capture_output=True
    )


def write_files(root: Path, size: int, first: str, last: str) -> None:
    for number in range(size):
        path = root / f"src/{number // 100}/file_{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        middle = [f"line {line} of file {number}" for line in range(20)]
        path.write_text("\n".join([first, *middle, last, ""]))


def make_branch(root: Path, size: int) -> None:
    """A finished run has changed the end of each file, and main has since changed its start, the worst case."""
    write_files(root, size, "start", "end")
    (root / "gatewright.yaml").write_text(_CONFIG)
    git(root, "init", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-m", "Begin")

    git(root, "switch", "-c", "work")
    type_command(root, "everything")
    write_files(root, size, "start", "the run's end")
    began = time.perf_counter()
    type_command(root, "approve")
    print(f"The approval of {size:,} files took {time.perf_counter() - began:.1f} s.")
    git(root, "add", "-A")
    git(root, "commit", "-m", "Work")

    git(root, "switch", "main")
    write_files(root, size, "upstream's start", "end")
    git(root, "commit", "-am", "Move on")
    git(root, "switch", "work")
    git(root, "merge", "--no-edit", "main")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        jobs = {}
        for size in SIZES:
            root = Path(scratch, str(size))
            make_branch(root, size)
            # Every file is required, so a record that was not read would end the benchmark.
            jobs[str(size)] = Job([GATEWRIGHT, "attest"], cwd=root, statuses=(0,))
        seconds = {int(size): cost.seconds for size, cost in measure(jobs, rounds).items()}
    print("attest:", ", ".join(f"{size:,} in {taken:.2f} s" for size, taken in seconds.items()))
    few, many = ((seconds[size] - seconds[1]) / (size - 1) for size in SIZES[1:])
    is_linear = verdict(f"Cost of a file among {SIZES[2]:,}, against {SIZES[1]:,}", many / few, _NOISE)
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
