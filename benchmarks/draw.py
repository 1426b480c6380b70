"""Draws findings at random from several repositories, to be opened and judged. See docs/measurements.md."""

import argparse
import random
from collections import Counter
from pathlib import Path

from gatewright import api
from gatewright.errors import NothingToCheckError

MOST_OF_ONE_RULE = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=40, help="how many errors, and how many warnings")
    args = parser.parse_args()
    chance = random.Random(args.seed)
    reports = []
    for clone in args.clones:
        try:
            report = api.lint(clone)
        except NothingToCheckError:
            print(f"{clone.name}: skipped, as it has no set-up to lint")
            continue
        reports.append(report)
        print(f"{clone.name}: {report.files} files, {report.errors} errors, {report.warnings} warnings")
    for severity in ("error", "warning"):
        pools = [[finding for finding in report.findings if finding.severity == severity] for report in reports]
        drawn: Counter[str] = Counter()
        while drawn.total() < args.each and any(pools):
            # A repository first, so that one with thousands of findings does not fill the draw.
            pool = chance.choice([pool for pool in pools if pool])
            found = pool.pop(chance.randrange(len(pool)))
            drawn[found.rule] += 1
            if drawn[found.rule] == MOST_OF_ONE_RULE:
                pools = [[finding for finding in pool if finding.rule != found.rule] for pool in pools]
            print(f"{severity} {drawn.total()}. {found.path}:{found.line} [{found.rule}] {found.message}")
            print(f"    {found.excerpt.strip()}")


if __name__ == "__main__":
    main()
