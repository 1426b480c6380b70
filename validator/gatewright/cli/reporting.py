"""The options and output that `lint` and `check` share."""

import argparse
import os
import sys

from gatewright.report.finding import Report
from gatewright.report.formats import FORMATS, render


def add_report_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="text")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument("--fix", action="store_true", help="make the repairs that are certain")


def show(report: Report, args: argparse.Namespace, *, brief: bool = False) -> int:
    """Print a report in the chosen format, and return the exit status."""
    print(render(report, args.format, colour=_use_colour(), brief=brief))
    if report.passed(strict=args.strict):
        return 0
    return 1


def _use_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.stdout.isatty()
