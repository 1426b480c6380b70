import argparse
import os
import sys

from gatewright.errors import UsageError
from gatewright.text.terminal import printable
from gatewright.workflow.commands import progress
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import last_plan, store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="every run in full, and also those that have ended")
    parser.add_argument("--plan", action="store_true", help="print the last /plan that passed its check")
    parser.add_argument("--task", type=int, metavar="N", help="print one task of it")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(args: argparse.Namespace) -> int:
    repository = Repository(os.getcwd())
    if args.plan or args.task is not None:
        if args.format == "json":
            raise UsageError("--plan and --task print Markdown, and have no JSON form.")
        print(printable(_plan_text(repository, args.task)))
        return 0

    if args.format == "json":
        print(progress.as_json(repository, everything=args.all))
    else:
        print(printable(progress.as_text(repository, everything=args.all)))
    if store.is_outdated(repository):
        print(store.OUTDATED, file=sys.stderr)
    return 0


def _plan_text(repository: Repository, task: int | None) -> str:
    if task is None:
        text = last_plan.load(repository)
        if not text:
            raise UsageError("No /plan is kept here.")
    else:
        text = last_plan.task_text(repository, task)
        if not text:
            raise UsageError(f"The last /plan has no task {task}.")
    return text
