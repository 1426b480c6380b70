"""`gatewright drop-plan`: forgets a kept plan that will not be carried out."""

import argparse
import os

from gatewright.cli import console
from gatewright.workflow.plans.keeping import drop
from gatewright.workflow.plans.task_lists import find_plan
from gatewright.workflow.repository import Repository


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="PLAN", help="its name, as `gatewright status` shows it")


def run(args: argparse.Namespace) -> int:
    repository = Repository(os.getcwd())
    console.say(drop(repository, find_plan(repository, args.name)))
    return 0
