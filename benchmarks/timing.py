"""Times commands in turn, so that a change in the machine's load falls on all of them alike."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import gatewright

GATEWRIGHT = str(Path(sys.executable).with_name("gatewright"))


class Job(NamedTuple):
    command: Sequence[str | Path]
    stdin: bytes = b""
    cwd: Path | None = None
    env: Mapping[str, str] | None = None
    statuses: tuple[int, ...] = (0, 1)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(jobs: Mapping[str, Job], rounds: int) -> dict[str, Cost]:
    """The median wall time and the largest process of each job, after one round to warm the file cache."""
    compileall.compile_dir(Path(gatewright.__file__).parent, quiet=1)  # as pip does when it installs
    runs: dict[str, list[Cost]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            runs[name].append(_run(job))
    return {
        name: Cost(statistics.median(cost.seconds for cost in costs[1:]), max(cost.megabytes for cost in costs))
        for name, costs in runs.items()
    }


def verdict(what: str, value: float, limit: float) -> bool:
    print(f"{what}: {value:.2f} (at most {limit:g}) {'ok' if value <= limit else 'MISSED'}")
    return value <= limit


def _run(job: Job) -> Cost:
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(job.command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, cwd=job.cwd, env=job.env)
    assert process.stdin
    with process.stdin:
        process.stdin.write(job.stdin)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in job.statuses:
        raise SystemExit(f"{job.command} exited with {process.returncode}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)
