import argparse

from gatewright.catalogue import all_rules
from gatewright.cli import console
from gatewright.errors import UsageError
from gatewright.report.explain import explanation
from gatewright.text.similar import did_you_mean


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="the name in a finding's brackets (default: list all)")


def run(args: argparse.Namespace) -> int:
    rules = all_rules()
    if args.rule is None:
        for rule in rules.values():
            console.say(f"{rule.id:<31} {rule.severity:<8} {rule.summary}")
    elif args.rule in rules:
        print(explanation(rules[args.rule]))
    else:
        hint = did_you_mean(args.rule, rules) or "`gatewright explain` lists them."
        raise UsageError(f"There is no rule `{args.rule}`. {hint}")
    return 0
