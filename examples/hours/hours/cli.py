"""The command line."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from . import importer, log


def add(args):
    log.append(args.log, [log.parse(args.fields)])


def report(args):
    totals = Counter()
    for entry in log.read(args.log):
        totals[entry.project] += entry.minutes
    for project, minutes in sorted(totals.items()):
        print(f"{project} {minutes // 60}:{minutes % 60:02}")


def import_file(args):
    entries = importer.load(args.file)
    log.append(args.log, entries)
    print(f"Entries imported: {len(entries)}")


def build_parser():
    parser = argparse.ArgumentParser(prog="hours")
    parser.add_argument("--log", type=Path, default=Path("hours.csv"))
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("add", help="record DAY PROJECT MINUTES")
    command.add_argument("fields", nargs=3)
    command.set_defaults(run=add)
    command = commands.add_parser("report", help="total each project")
    command.set_defaults(run=report)
    command = commands.add_parser("import", help="add the entries of another log")
    command.add_argument("file", type=Path)
    command.set_defaults(run=import_file)
    return parser


def main(argv=None):
    args = build_parser().parse_args(argv)
    try:
        args.run(args)
    except (log.LogError, OSError) as problem:
        print(f"hours: {problem}", file=sys.stderr)
        return 1
    return 0
