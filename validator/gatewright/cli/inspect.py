"""`gatewright inspect`: its arguments and its output."""

import argparse

from gatewright.cli import console
from gatewright.inspection.change import inspect_change
from gatewright.inspection.markdown import as_markdown
from gatewright.inspection.report import as_json, as_text
from gatewright.inspection.result import inspect_path

_ROWS_ON_A_SCREEN = 6
_ROWS_IN_A_COMMENT = 15  # GitHub takes 65,536 characters


def configure(parser: argparse.ArgumentParser) -> None:
    about_path = "a plugin, a marketplace, or a folder such as .claude (default: here)"
    parser.add_argument("path", metavar="PATH", nargs="?", default=".", help=about_path)
    parser.add_argument("--base", metavar="REF", help="only what is new or different since REF")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text", help="default: text")
    parser.add_argument("--all", action="store_true", help="every row in full, not one screen")


def run(args: argparse.Namespace) -> int:
    if args.base is None:
        inspection = inspect_path(args.path)
    else:
        inspection = inspect_change(args.path, args.base)

    if args.format == "json":
        print(as_json(inspection))
    elif args.format == "markdown":
        print(as_markdown(inspection, max_rows=None if args.all else _ROWS_IN_A_COMMENT))
    else:
        console.say_with_headings(as_text(inspection, max_rows=None if args.all else _ROWS_ON_A_SCREEN))
    return 0
