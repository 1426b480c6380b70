"""Makes a command's parser, with its examples, and with errors that say what to type."""

import argparse
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import NoReturn

from gatewright.cli import console
from gatewright.cli.commands import COMMANDS, Command, workflow_command
from gatewright.text.similar import did_you_mean
from gatewright.workflow_registry import HELD


class Parser(argparse.ArgumentParser):
    examples: dict[str, str] | None = None

    def format_help(self) -> str:
        text = super().format_help()
        if self.examples:
            text += "\nexamples:\n"
            for arguments, purpose in self.examples.items():
                text += f"  # {purpose}\n  gatewright {arguments}\n"
        return text

    def print_help(self, file: object = None) -> None:
        console.say_with_headings(self.format_help().rstrip("\n"))

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        console.complain(f"{message}\nFor help, run `{self.prog} --help`.", program=self.prog)
        self.exit(2)

    def parse_all(self, argv: list[str]) -> argparse.Namespace:
        """Like `parse_args`, with a suggestion for a mistyped option."""
        arguments, unknown = self.parse_known_args(argv)
        if unknown:
            hint = did_you_mean(unknown[0].partition("=")[0], _options(self))
            self.error(f"unrecognized arguments: {' '.join(unknown)}. {hint}".rstrip())
        return arguments

    def _check_value(self, action: argparse.Action, value: object) -> None:
        try:
            super()._check_value(action, value)
        except argparse.ArgumentError as error:
            hint = did_you_mean(str(value), action.choices or ())
            workflow = self.get_default("workflow")
            if workflow and not hint:  # it may be a request, as in `gatewright bugfix the total is wrong`
                hint = f"Start one by typing /{workflow} in your coding agent."
            raise argparse.ArgumentError(action, f"{error.message}. {hint}".rstrip()) from None


def parser_of(name: str, *, is_workflow: bool = False) -> Parser:
    """The parser of one command. `is_workflow` says that the name is that of a project's own workflow."""
    command = COMMANDS.get(name)
    if not command or (is_workflow and name not in HELD):
        command = workflow_command(name)
    parser = Parser(prog=f"gatewright {name}", description=_description(command))
    parser.examples = command.examples
    configure(parser, name, is_workflow=is_workflow)
    return parser


def configure(parser: argparse.ArgumentParser, name: str, *, is_workflow: bool = False) -> None:
    """Give the parser the command's arguments, and as `run_command` the function that carries it out."""
    if is_workflow or name in HELD:
        module = import_module("gatewright.cli.workflow")
        parser.set_defaults(workflow=name)
    elif name == "run":  # once imported, a module of that name would hide the function `gatewright.cli.run`
        module = import_module("gatewright.cli.run_plan")
    else:
        module = import_module(f"gatewright.cli.{name.replace('-', '_')}")
    module.configure(parser)
    parser.set_defaults(run_command=module.run)


def verb_parsers(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    """The parser of each verb that the command has."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            return action.choices
    return {}


def is_projects_workflow(name: str) -> bool:
    if not name or name.startswith("-"):
        return False
    # Most commands are built in, and need not wait for these imports.
    from gatewright.workflow.commands.declared import is_declared
    from gatewright.workflow.repository import Repository
    from gatewright.workflow.state import store

    repository = Repository(os.getcwd())
    has_runs = any(run.workflow == name for run in store.read(repository).runs.values())
    return has_runs or is_declared(repository, name)


def _description(command: Command) -> str:
    return f"{command.summary[0].upper()}{command.summary[1:]}. {command.details}".rstrip()


def _options(parser: argparse.ArgumentParser) -> Iterable[str]:
    for action in parser._actions:
        yield from action.option_strings
    for verb_parser in verb_parsers(parser).values():
        yield from _options(verb_parser)
