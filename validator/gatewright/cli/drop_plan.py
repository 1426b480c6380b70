"""`gatewright drop-plan`: forgets a kept plan that will not be carried out."""

import argparse
import os

from gatewright.text.terminal import printable
from gatewright.workflow.plans.keeping import drop
from gatewright.workflow.plans.task_lists import find_plan
from gatewright.workflow.repository import Repository


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="PLAN")


def run(args: argparse.Namespace) -> int:
    repository = Repository(os.getcwd())
    print(printable(drop(repository, find_plan(repository, args.name))))
    return 0
