"""`gatewright save-plan`: writes a kept plan to the plans folder."""

import argparse
import os

from gatewright.cli import console
from gatewright.workflow.plans.keeping import save
from gatewright.workflow.plans.task_lists import require_plan
from gatewright.workflow.repository import Repository


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="", metavar="PLAN", help="default: the latest")


def run(args: argparse.Namespace) -> int:
    repository = Repository(os.getcwd())
    console.say(save(repository, require_plan(repository, args.name)))
    return 0
