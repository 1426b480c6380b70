import argparse
from functools import partial
from pathlib import Path

from gatewright.cli import console
from gatewright.documents.verify import Runner, run_task, verify
from gatewright.workflow.evidence.kinds import tasks
from gatewright.workflow.state.runs import run_of_document


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", metavar="PLAN", help="the Markdown file that /blueprint wrote")
    parser.add_argument("--before", action="store_true", help="demand that each command fails, as the work is not done")
    parser.add_argument("--task", type=int, metavar="N", help="run one task, and tick it if it passes")
    parser.add_argument("--dry-run", action="store_true", help="show the commands, and run and tick nothing")
    parser.add_argument("--timeout", type=float, default=300, metavar="SECONDS", help="for each command (default: 300)")
    parser.add_argument("--root", type=Path, metavar="DIR", help="where to run them (default: the plan's repository)")


def run(args: argparse.Namespace) -> int:
    root = args.root
    runner: Runner = run_task
    if not root:
        owning_run = run_of_document(args.plan, tasks.is_blueprint_of)
        if owning_run:  # then each result is recorded as that run's evidence
            root = Path(owning_run.root)
            runner = partial(tasks.run_task, owning_run)
    with console.progress("Running the commands"):
        passed = verify(
            args.plan,
            root,
            console.say,
            before=args.before,
            task=args.task,
            seconds=args.timeout,
            dry_run=args.dry_run,
            runner=runner,
        )
    return 0 if passed else 1
