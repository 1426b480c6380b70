"""The options and output that `lint` and `check` share."""

import argparse
import sys

from gatewright.report.finding import Report
from gatewright.report.formats import FORMATS, render
from gatewright.report.style import wants_colour


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--fix", action="store_true", help="make the repairs that are certain")


def show(report: Report, args: argparse.Namespace, *, brief: bool = False) -> int:
    """Print a report in the chosen format, and return the exit status."""
    print(render(report, args.format, colour=wants_colour(sys.stdout), brief=brief))
    if report.passed(strict=args.strict):
        return 0
    return 1
