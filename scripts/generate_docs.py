"""Rewrites the parts of the docs that come from the tool. With --check, fails if they are out of date."""

import sys
from pathlib import Path

from demonstrations import feature, finding, plan, shown_by, whole_run
from picture import as_svg

from gatewright.catalogue import all_rules, configurable_rule_ids
from gatewright.hosts import DEFAULT_HOST, HOSTS, Host
from gatewright.report.explain import explanation
from gatewright.workflow_registry import WATCHED, WITH_STOPS

ROOT = Path(__file__).resolve().parent.parent


def rules_page() -> str:
    rules = all_rules().values()
    head = (
        "# Rules\n\nGenerated from the rules by `scripts/generate_docs.py`. `gatewright explain RULE` shows the same."
    )
    table = ["| Rule | Default | Finds |", "| --- | --- | --- |"]
    table += [f"| [{rule.id}](#{rule.id}) | {rule.severity} | {rule.summary} |" for rule in rules]
    return "\n\n".join([head, "\n".join(table), *map(explanation, rules)]) + "\n"


def readme() -> str:
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    for demonstration in (plan, feature, finding):
        before, marker, rest = text.partition(f"<!-- generated: {demonstration.__name__} -->\n```text\n")
        text = f"{before}{marker}{shown_by(demonstration)}\n```{rest.partition('```')[2]}"
    return text


def enforced_on(host: Host) -> dict[str, str]:
    """Only Claude Code's events reach the engine as they are. The others' pass through workflow/hook/adapters.py."""
    is_native = host.name == DEFAULT_HOST
    held, watched = (", ".join(f"`/{name}`" for name in names) for names in (WITH_STOPS, WATCHED))
    return {
        f"{held}: early edits and shell writes, by subagents too": "Denied",
        "Their documents are checked as written": "Yes",
        "Only a person approves": "Enforced" if host.proves_typing else "Advisory",
        "Pushing a work branch, or opening a draft pull request": "You are asked" if is_native else "Denied",
        "Gatewright sees the reviewer's verdict itself": "Yes" if is_native else "No",
        "A project's own workflows": "Enforced" if is_native else "No",
        f"{watched}: documents checked": "By the hook" if is_native else "By the agent",
        "`/orchestrate`: the planner's limits and the log of delegations": "Enforced" if is_native else "Advisory",
        "`/orchestrate`: a new agent is installed only after its reviews": "Enforced" if is_native else "By hand",
        "You type": f"`{host.as_typed(WITH_STOPS[0])}`",
        "The hook runs only": host.hook_needs or "[as settings and policy allow](install.md)",
    }


def hosts_page() -> str:
    columns = {host.title: enforced_on(host) for host in HOSTS.values()}
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[row, *(cells[row] for cells in columns.values())] for row in enforced_on(HOSTS[DEFAULT_HOST])]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    text = (ROOT / "docs/hosts.md").read_text(encoding="utf-8")
    before, marker, rest = text.partition("<!-- generated: enforced_on -->\n\n")
    return "".join([before, marker, table, *rest.partition("\n\n")[1:]])


def main() -> int:
    pages = {ROOT / "docs/rules.md": rules_page(), ROOT / "docs/hosts.md": hosts_page(), ROOT / "README.md": readme()}
    pages[ROOT / "validator/gatewright/report/rule_ids.txt"] = "".join(f"{name}\n" for name in configurable_rule_ids())
    pages[ROOT / "docs/bugfix.svg"] = as_svg(shown_by(whole_run), "A bug is fixed with /bugfix, and attested")
    stale = [path for path, text in pages.items() if not path.exists() or path.read_text(encoding="utf-8") != text]
    for path in stale:
        if "--check" in sys.argv:
            print(f"{path.name} is out of date. Run scripts/generate_docs.py.")
        else:
            path.write_text(pages[path], encoding="utf-8")
    return int(bool(stale) and "--check" in sys.argv)


if __name__ == "__main__":
    sys.exit(main())
