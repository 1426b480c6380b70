import argparse
from pathlib import Path

from gatewright.cli.reporting import add_report_options, show
from gatewright.documents.kinds import KINDS
from gatewright.documents.run import check_paths


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("documents", nargs="+", metavar="DOCUMENT", help="a Markdown file, or - for standard input")
    parser.add_argument("--root", type=Path, metavar="DIR", help="the repository (default: the document's own)")
    parser.add_argument("--kind", choices=KINDS, help="default: known from the headings")
    add_report_options(parser)


def run(args: argparse.Namespace) -> int:
    return show(check_paths(args.documents, args.root, args.kind, fix=args.fix), args)
