"""`gatewright inspect`: its arguments and its output."""

import argparse

from gatewright.inspection.report import as_json, as_text, inspect_path

_ROWS_PER_SECTION = 6


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a pack, a plugin, a marketplace or a .claude folder")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--all", action="store_true", help="every row in full, not one screen")


def run(args: argparse.Namespace) -> int:
    inspection = inspect_path(args.path)
    if args.format == "json":
        print(as_json(inspection))
    elif args.all:
        print(as_text(inspection, max_rows=None))
    else:
        print(as_text(inspection, max_rows=_ROWS_PER_SECTION))
    return 0
