"""Cites lines at an old commit, runs `check --fix` at a later one, and judges the result by git's diff."""

import argparse
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from gatewright import api


def git(clone: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=clone, check=True, capture_output=True, text=True).stdout


def line_map(clone: Path, base: str, path: str, length: int) -> dict[int, int]:
    """Each line that survives, and its number now."""
    diff = git(clone, "diff", "--histogram", "--unified=0", base, "--", path)
    mapping: dict[int, int] = {}
    old, shift = 1, 0
    for start, removed, added in re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", diff):
        first = int(start) + (removed == "0")
        mapping |= {line: line + shift for line in range(old, first)}
        old, shift = first + int(removed or 1), shift + int(added or 1) - int(removed or 1)
    return mapping | {line: line + shift for line in range(old, length + 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("base", help="the old commit")
    parser.add_argument("pattern", help="the files to cite, such as 'src/*.py'")
    args, chance = parser.parse_args(), random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        git(clone, "clone", "--quiet", "--shared", str(Path(args.repository).absolute()), ".")
        base = git(clone, "rev-parse", args.base).strip()
        paths = git(clone, "diff", "--name-only", "--diff-filter=M", base, "--", args.pattern).split()
        old = {path: git(clone, "show", f"{base}:{path}").split("\n") for path in paths}
        maps = {path: line_map(clone, base, path, len(old[path])) for path in paths}
        starts = [
            (path, n)
            for path in paths
            for n, line in enumerate(old[path][:-15], 1)
            if line.strip() and maps[path].get(n) != n
        ]
        cited = [(path, first, first + chance.choice([0, 0, 2, 5, 12])) for path, first in chance.sample(starts, 500)]
        plan = clone / "plan.md"
        plan.write_text(f"Base commit: {base}\n\n" + "".join(f"- `{path}:{a}-{b}`\n" for path, a, b in cited))
        reported = {finding.line for finding in api.check(plan, fix=True).findings}
        results: Counter[str] = Counter()
        for number, (line, (path, first, _)) in enumerate(
            zip(plan.read_text().splitlines()[2:], cited, strict=True), 3
        ):
            now = int(re.findall(r":(\d+)-", line)[0])
            if number in reported:
                verdict = "reported"
            elif now == maps[path].get(first):
                verdict = "repaired as git's diff has it"
            else:
                verdict = "left wrong" if now == first else "moved where git's diff does not follow"
                print(f"{verdict}: {line}: {old[path][first - 1].strip()} (git: {maps[path].get(first)})")
            results[verdict] += 1
        print(dict(results), "second run repaired", api.check(plan, fix=True).fixed)


if __name__ == "__main__":
    main()
