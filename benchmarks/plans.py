"""Runs `check` on other packs' plans, each at the commit that added it, and prints the errors for review.

The list is JSON: [{"repo": path of a clone, "commit": hash, "path": path of the plan}, ...].
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from gatewright import api


def main() -> None:
    plans = json.loads(Path(sys.argv[1]).read_bytes())
    errors = warnings = 0
    with tempfile.TemporaryDirectory() as scratch:
        for number, plan in enumerate(plans):
            clone = Path(scratch, Path(plan["repo"]).name)
            if not clone.exists():
                subprocess.run(
                    ["git", "clone", "--quiet", "--shared", "--no-checkout", plan["repo"], clone], check=True
                )
            # Not checked: a clone may lack large files, which git reports while it writes the others.
            subprocess.run(["git", "read-tree", "--reset", "-u", plan["commit"]], cwd=clone, stderr=subprocess.DEVNULL)
            report = api.check(clone / plan["path"], root=clone)
            errors, warnings = errors + report.errors, warnings + report.warnings
            lines = (clone / plan["path"]).read_text(encoding="utf-8", errors="replace").split("\n")
            for finding in (finding for finding in report.findings if finding.severity == "error"):
                text = lines[finding.line - 1][max(0, finding.column - 90) : finding.column + 110]
                print(f"{number}:{finding.line} {finding.rule}: {finding.message[:70]} {finding.help[:40]}\n    {text}")
    print(f"{len(plans)} plans: {errors} errors, {warnings} warnings")


if __name__ == "__main__":
    main()
