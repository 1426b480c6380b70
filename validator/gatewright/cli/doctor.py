"""`gatewright doctor`: checks that the installed hooks run and hold the stops."""

import argparse
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from gatewright.cli import console
from gatewright.cli.interruption import clearing_up_on_signals
from gatewright.documents.project import project_root
from gatewright.errors import GatewrightError, UsageError
from gatewright.install.doctor import Result, examine
from gatewright.text.terminal import one_line
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--project", type=Path, metavar="DIR", help="default: the one you are in")
    parser.add_argument("--quick", action="store_true", help="do not start Claude Code, which would run your hooks")


@clearing_up_on_signals()
def run(args: argparse.Namespace) -> int:
    if args.project and not args.project.is_dir():
        raise UsageError(f"{args.project} is not a folder.")
    if args.project:
        start = args.project.absolute()
        project = start
    else:
        start = Path.cwd()
        project = project_root(start) or start
    announce = None if args.quick else _announce

    status = 0
    with console.progress("Trying the hook"):
        for result in chain(examine(project, start, announce), _check_stored_state(project)):
            if result.is_sound:
                console.say(f"ok     {one_line(result.text)}")
            else:
                console.say(f"FAILED {one_line(result.text)}")
                status = 1
    return status


def _announce(text: str) -> None:
    console.say(f"       {text}")


def _check_stored_state(project: Path) -> Iterator[Result]:
    repository = Repository(str(project))
    try:
        store.read(repository)
        if store.is_outdated(repository):
            yield Result(is_sound=True, text=store.OUTDATED)
    except GatewrightError as error:
        yield Result(is_sound=False, text=str(error))
