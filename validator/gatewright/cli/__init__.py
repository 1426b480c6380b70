"""Arguments and printing. Each command is a module with `configure(parser)` and `run(args)`, imported on use."""

import argparse
import io
import os
import re
import sys
from importlib import import_module

from gatewright import __version__
from gatewright.errors import GatewrightError
from gatewright.text.source import UnreadableError
from gatewright.text.terminal import printable
from gatewright.workflow_registry import HELD

COMMANDS = {
    "lint": "say what the hosts will do with skills, agents, settings, hooks and instructions",
    "preview": "show what Claude Code gives the model for one file",
    "inspect": "say what a pack will cost, run and hide, before it is installed",
    "test": "play your own cases against your hooks, permission rules and skills, in the real client",
    "server": "run the language server",
    "check": "check a plan, approach, brief or ADR against the repository",
    "verify": "run a blueprint's VALIDATE commands",
    "prove": "show that each test fails when its claim is made false",
    "attest": "compare a change with the records of its runs",
    "run": "carry out a plan's tasks unattended, each on a branch of its own",
    "save-plan": "save a /plan as a task list in the plans folder",
    "drop-plan": "forget a /plan that has not been saved",
    "tickets": "turn a task list into GitHub issues",
    "explain": "describe a rule, or list them all",
    "install": "install the pack",
    "uninstall": "remove what install added",
    "doctor": "prove that the installed hooks run and deny",
    "status": "show where each running workflow stands",
    "artifact": "build, inspect and install a new agent or skill",
    "init": "draft a project profile in gatewright.yaml",
}
_NOT_RESERVED = ("drop-plan", "run", "save-plan", "test")
_PASS_ON_TO_THE_CLIENT = ("run",)


def run(argv: list[str]) -> int:
    _configure_output()
    try:
        status = _run_command(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except UnreadableError as error:
        _print_error(f"The file {error}")
        return error.status
    except GatewrightError as error:
        _print_error(str(error))
        return error.status
    except OSError as error:
        _print_error(str(error))
        return 2
    except ImportError as error:  # as when a private copy has outlived the Python that it was made for
        cure = "Install the package again, and run its `gatewright install`."
        _print_error(f"this Python cannot load a library ({error}). {cure}")
        return 2
    except KeyboardInterrupt:
        return 130
    return status


def _run_command(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="gatewright", description="Planning workflows for coding agents.")
    parser.add_argument("--version", action="version", version=f"gatewright {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    name = argv[0] if argv else ""

    passed_on = None
    if name in COMMANDS and not _is_verb_of_older_workflow(argv):
        module = import_module(f"gatewright.cli.{name.replace('-', '_')}")
        command_parser = _add_command(subparsers, name)
        if name in _PASS_ON_TO_THE_CLIENT and "--" in argv:
            passed_on = argv[argv.index("--") + 1 :]
            argv = argv[: argv.index("--")]
    elif name in HELD or _is_projects_workflow(name):
        module = import_module("gatewright.cli.workflow")
        command_parser = _add_command(subparsers, name)
        command_parser.set_defaults(workflow=name)
        argv = _with_remark_apart(argv)
    else:
        # Only help and a mistake need every command's parser, and each takes time to make.
        for other in (*COMMANDS, *HELD):
            _add_command(subparsers, other)
        parser.parse_args(argv)
        parser.error("the command must come first")

    module.configure(command_parser)
    arguments = parser.parse_args(argv)
    if passed_on is not None:
        arguments.passed_on = passed_on
    status: int = module.run(arguments)
    return status


def _add_command(
    subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str
) -> argparse.ArgumentParser:
    summary = COMMANDS.get(name, f"give a running /{name} its verbs")
    return subparsers.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")


def _is_verb_of_older_workflow(argv: list[str]) -> bool:
    """A team may have named a workflow before Gatewright had a command of that name, and it keeps its verbs."""
    if argv[0] not in _NOT_RESERVED or len(argv) < 2:
        return False
    from gatewright.workflow.commands.verbs import VERBS  # most commands need not wait for this

    return _with_remark_apart(argv)[1] in VERBS and _is_projects_workflow(argv[0])


def _is_projects_workflow(name: str) -> bool:
    if not name or name.startswith("-"):
        return False
    # Most commands are built in, and need not wait for these imports.
    from gatewright.workflow.commands.declared import is_declared
    from gatewright.workflow.repository import Repository
    from gatewright.workflow.state import store

    repository = Repository(os.getcwd())
    has_runs = any(run.workflow == name for run in store.read(repository).runs.values())
    return has_runs or is_declared(repository, name)


def _with_remark_apart(argv: list[str]) -> list[str]:
    """In `feature approve, looks good` the shell leaves the comma on the verb."""
    if len(argv) < 2:
        return argv
    return [argv[0], *re.split("(?=[,:])", argv[1], maxsplit=1), *argv[2:]]


def _configure_output() -> None:
    # Windows would write a pipe or a file in a local code page, which no reader of ours expects.
    encoding = "utf-8" if os.name == "nt" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _print_error(message: str) -> None:
    print(f"gatewright: {printable(message)}", file=sys.stderr)
