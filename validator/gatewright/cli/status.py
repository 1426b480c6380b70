import argparse
import os

from gatewright.cli import console
from gatewright.errors import UsageError
from gatewright.text.terminal import counted, printable
from gatewright.workflow.commands import progress
from gatewright.workflow.commands.board import Boards
from gatewright.workflow.plans.task_lists import Plan, require_plan
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="", metavar="PLAN", help="only this plan, by its name or its file")
    parser.add_argument("--all", action="store_true", help="everything in full, and also what has ended")
    parser.add_argument("--plan", action="store_true", help="print the plan (default: the latest)")
    parser.add_argument("--task", type=int, metavar="N", help="print one task of it")
    parser.add_argument("--format", choices=("text", "json", "markdown"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    repository = Repository(os.getcwd())
    if args.plan or args.task is not None:
        if args.format == "json":
            raise UsageError("--plan and --task print Markdown, and have no JSON form.")
        print(printable(_plan_text(require_plan(repository, args.name), args.task)))
        return 0

    if args.format == "json":
        print(progress.as_json(repository, everything=args.all, plan=args.name))
    elif args.format == "markdown":
        print(Boards(repository, args.name).as_markdown(everything=args.all or bool(args.name)))
    elif args.name:
        console.say("\n".join(Boards(repository, args.name).as_lines(everything=True)))
    else:
        console.say(progress.as_text(repository, everything=args.all))
    if store.is_outdated(repository):
        console.remark(store.OUTDATED)
    return 0


def _plan_text(plan: Plan, number: int | None) -> str:
    if number is None:
        return plan.text
    if not 1 <= number <= len(plan.tasks):
        raise UsageError(f"The plan {plan.name} has no task {number}. It has {counted(len(plan.tasks), 'task')}.")
    return plan.tasks[number - 1].text
