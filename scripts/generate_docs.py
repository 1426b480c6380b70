"""Rewrites the parts of the docs that come from the tool. With --check, fails if they are out of date."""

import sys
from pathlib import Path

from gatewright.report.explain import explanation
from gatewright.report.rules import all_rules

ROOT = Path(__file__).resolve().parent.parent


def rules_page() -> str:
    rules = all_rules().values()
    head = (
        "# Rules\n\nGenerated from the rules by `scripts/generate_docs.py`. `gatewright explain RULE` shows the same."
    )
    table = ["| Rule | Default | Finds |", "| --- | --- | --- |"]
    table += [f"| [{rule.id}](#{rule.id}) | {rule.severity} | {rule.summary} |" for rule in rules]
    return "\n\n".join([head, "\n".join(table), *map(explanation, rules)]) + "\n"


def main() -> int:
    pages = {ROOT / "docs/rules.md": rules_page()}
    stale = [path for path, text in pages.items() if not path.exists() or path.read_text(encoding="utf-8") != text]
    for path in stale:
        if "--check" in sys.argv:
            print(f"{path.name} is out of date. Run scripts/generate_docs.py.")
        else:
            path.write_text(pages[path], encoding="utf-8")
    return int(bool(stale) and "--check" in sys.argv)


if __name__ == "__main__":
    sys.exit(main())
