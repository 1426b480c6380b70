"""`gatewright completion`: a script with which a shell completes commands, options and paths.

The script is complete in itself, so pressing Tab starts no Python.
"""

import argparse

import shtab

from gatewright.catalogue import all_rules
from gatewright.cli import parsers
from gatewright.cli.commands import COMMANDS

# An argument's name in the help says what it takes.
_PATHS = {
    "DIR": shtab.DIRECTORY,
    "FOLDER": shtab.DIRECTORY,
    "DOCUMENT": shtab.FILE,
    "FILE": shtab.FILE,
    "PATH": shtab.FILE,
    "PLAN": shtab.FILE,
    "PROGRAM": shtab.FILE,
    "TASKS": shtab.FILE,
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell that you use")


def run(args: argparse.Namespace) -> int:
    parser = argparse.ArgumentParser(prog="gatewright")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers()
    for name, command in COMMANDS.items():
        command_parser = subparsers.add_parser(name, help=command.summary)
        parsers.configure(command_parser, name)
        _prepare(command_parser)
    script = shtab.complete(parser, args.shell)
    # shtab's script for zsh registers itself under `eval`, and fails under `source`, which is what people type.
    print(script.replace("$zsh_eval_context[-1] == eval ]]", "$zsh_eval_context[-1] == (eval|file) ]]"))
    return 0


def _prepare(parser: argparse.ArgumentParser) -> None:
    """Tell shtab what each argument can be."""
    for action in parser._actions:
        if action.help:  # in a script, a shell could take what stands in backticks for a command
            action.help = action.help.replace("`", "")
        if action.metavar == "RULE":
            action.choices = list(all_rules())
        elif action.metavar == "COMMAND":
            action.choices = list(COMMANDS)
        elif action.metavar in _PATHS:
            vars(action)["complete"] = _PATHS[str(action.metavar)]
    for verb_parser in parsers.verb_parsers(parser).values():
        _prepare(verb_parser)
