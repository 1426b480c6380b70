"""Times `gatewright lint` against agnix and skillsaw. See docs/measurements.md."""

import argparse
import os
import shutil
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
    if len(skills) < 800 or not (shutil.which("agnix") and shutil.which("skillsaw")):
        parser.error(f"needs agnix and skillsaw on the PATH, and 800 skills (found {len(skills)})")
    with tempfile.TemporaryDirectory() as scratch:
        whole, one, tenfold = (Path(scratch, name) for name in ("whole", "one", "tenfold"))
        shutil.copytree(
            args.pack, whole / args.pack.absolute().name, symlinks=True, ignore=shutil.ignore_patterns(".git")
        )
        median = skills[len(skills) // 2].parent
        shutil.copytree(median, one / ".claude" / "skills" / median.name)
        for number in range(10):
            shutil.copytree(whole, tenfold / str(number), copy_function=os.link, symlinks=True)
        jobs = {
            "gatewright, pack": Job([GATEWRIGHT, "lint", whole]),
            "agnix, pack": Job(["agnix", whole]),
            "gatewright, one skill": Job([GATEWRIGHT, "lint", one]),
            "skillsaw, one skill": Job(["skillsaw", "lint", "--no-custom-rules", one]),
        }
        costs = measure(jobs, args.rounds) | measure({"gatewright, ten packs": Job([GATEWRIGHT, "lint", tenfold])}, 3)
    print(f"{len(skills)} skills, {os.cpu_count()} cores")
    for name, cost in costs.items():
        print(f"{name:<24}{cost.seconds:7.3f} s {cost.megabytes:6.0f} MB")
    pack, agnix, single, skillsaw, ten = costs.values()
    results = [
        verdict("Pack, against agnix", pack.seconds / agnix.seconds, 1),
        verdict(
            "Pack, MB if every worker were as large as the largest", pack.megabytes * min(os.cpu_count() or 1, 4), 200
        ),
        verdict("One skill, against skillsaw", single.seconds / skillsaw.seconds, 0.5),
        verdict("Ten packs, against one", ten.seconds / pack.seconds, 11),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
