import argparse
import os
import sys

from gatewright.errors import UsageError
from gatewright.text.terminal import printable
from gatewright.workflow.commands.reports import overview
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import last_plan, store
from gatewright.workflow.state.runs import all_runs


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also what has ended")
    parser.add_argument("--plan", action="store_true", help="print the last /plan that passed its check")
    parser.add_argument("--task", type=int, metavar="N", help="print one task of it")


def run(args: argparse.Namespace) -> int:
    repository = Repository(os.getcwd())
    shows_runs = args.task is None and not args.plan
    if args.task is not None:
        text = last_plan.task_text(repository, args.task)
        if not text:
            raise UsageError(f"The last /plan has no task {args.task}.")
    elif args.plan:
        text = last_plan.load(repository)
        if not text:
            raise UsageError("No /plan is kept here.")
    else:
        text = "\n".join(_run_lines(repository, with_ended=args.all) + _plan_lines(repository))
    print(printable(text))
    if shows_runs and store.is_outdated(repository):
        print(store.OUTDATED, file=sys.stderr)
    return 0


def _run_lines(repository: Repository, *, with_ended: bool) -> list[str]:
    stored = all_runs(repository, store.read(repository))
    latest_of_workflow = {each.workflow: each for each in stored}
    lines = []
    for each in stored:
        if each.is_running or with_ended or each is latest_of_workflow[each.workflow]:
            lines += overview(each)
            lines += [text[0].upper() + text[1:] for text in each.announcements]
    return lines or ["No workflow is running here."]


def _plan_lines(repository: Repository) -> list[str]:
    titles = last_plan.task_titles(repository)
    if not titles:
        return []
    lead = "The last /plan, of which `gatewright status --task N` prints a task:"
    return [lead, *(f"  {number}. {title}" for number, title in enumerate(titles, 1))]
