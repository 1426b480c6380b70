"""Times `gatewright lint` against agnix and skillsaw. See docs/measurements.md."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import GATEWRIGHT, Job, measure, verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pack", type=Path, help="a folder with 800 or more real skills below it")
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    skills = sorted(args.pack.rglob("SKILL.md"), key=lambda path: path.stat().st_size)
    if len(skills) < 800 or not all(map(shutil.which, ("agnix", "skillsaw", "taskset"))):
        parser.error(f"needs agnix, skillsaw and taskset on the PATH, and 800 skills (found {len(skills)})")
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))]
    one_core, two_cores = ["taskset", "-c", cores[0]], ["taskset", "-c", ",".join(cores[:2])]
    with tempfile.TemporaryDirectory() as scratch:
        whole, one, tenfold = (Path(scratch, name) for name in ("whole", "one", "tenfold"))
        shutil.copytree(
            args.pack, whole / args.pack.absolute().name, symlinks=True, ignore=shutil.ignore_patterns(".git")
        )
        median = skills[len(skills) // 2].parent
        shutil.copytree(median, one / ".claude" / "skills" / median.name)
        for number in range(10):
            shutil.copytree(whole, tenfold / str(number), copy_function=os.link, symlinks=True)
        trial = subprocess.run([GATEWRIGHT, "lint", "--format", "json", whole], capture_output=True, check=False)
        if json.loads(trial.stdout)["summary"]["kinds"]["skill"] < len(skills):  # a crash would be timed as quick
            parser.error("lint does not see every skill")
        jobs = {
            "gatewright, one core": Job([*one_core, GATEWRIGHT, "lint", whole]),
            "agnix, one core": Job([*one_core, "agnix", whole]),
            "gatewright, two cores": Job([*two_cores, GATEWRIGHT, "lint", whole]),
            "agnix, two cores": Job([*two_cores, "agnix", whole]),
            "gatewright, one skill": Job([GATEWRIGHT, "lint", one]),
            "skillsaw, one skill": Job(["skillsaw", "lint", "--no-custom-rules", one]),
            "agnix, one skill": Job(["agnix", one]),
        }
        costs = measure(jobs, args.rounds)
        costs |= measure({"gatewright, ten packs": Job([*two_cores, GATEWRIGHT, "lint", tenfold])}, 3)
    print(f"{len(skills)} skills")
    for name, cost in costs.items():
        print(f"{name:<24}{cost.seconds:7.3f} s {cost.megabytes:6.0f} MB")

    def ratio(ours: str, theirs: str, limit: float) -> bool:
        return verdict(f"{ours}, against {theirs}", costs[ours].seconds / costs[theirs].seconds, limit)

    results = [
        ratio("gatewright, one core", "agnix, one core", 0.6),
        ratio("gatewright, two cores", "agnix, two cores", 0.7),
        ratio("gatewright, one skill", "skillsaw, one skill", 0.2),
        ratio("gatewright, ten packs", "gatewright, two cores", 11),
        verdict("MB, if four workers were as large as the largest", costs["gatewright, two cores"].megabytes * 4, 300),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
