"""`gatewright help`: the overview, one command's help, and what to say of a word that is no command."""

import argparse

from gatewright.cli import console
from gatewright.cli.commands import COMMANDS, GROUPS
from gatewright.cli.parsers import is_projects_workflow, parser_of, verb_parsers
from gatewright.errors import UsageError
from gatewright.text.similar import did_you_mean
from gatewright.workflow.commands.verbs import VERBS
from gatewright.workflow_registry import HELD, WATCHED

_OPENING = """\
Gatewright makes a coding agent plan first, wait for your approval, and show
that its work is tested. Run `gatewright install`, and then type /plan,
/feature or /bugfix in a new conversation with the agent.

usage: gatewright COMMAND [ARGUMENT ...]"""
_CLOSING = """\
`gatewright help COMMAND` shows a command's options, with examples.
`gatewright --version` prints the version."""

# What other programs call the same job.
_OTHER_WORDS = {
    "version": "--version",
    "-v": "--version",
    "-V": "--version",
    "setup": "install",
    "update": "install",
    "upgrade": "install",
    "remove": "uninstall",
    "list": "status",
    "validate": "lint",
    "lsp": "server",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="?", metavar="COMMAND", help="default: list them all")
    parser.add_argument("verb", nargs="?", metavar="VERB", help="such as approve, for a command that has verbs")


def run(args: argparse.Namespace) -> int:
    if args.topic is None:
        console.say_with_headings(_overview())
        return 0
    if args.topic in COMMANDS:
        parser = parser_of(args.topic)
    elif is_projects_workflow(args.topic):
        parser = parser_of(args.topic, is_workflow=True)
    else:
        raise UsageError(no_such_command(args.topic))

    verbs = verb_parsers(parser)
    if args.verb is None:
        parser.print_help()
    elif args.verb in verbs:
        verbs[args.verb].print_help()
    else:
        hint = did_you_mean(args.verb, verbs) or f"Run `gatewright help {args.topic}`."
        raise UsageError(f"`{args.topic}` has no verb `{args.verb}`. {hint}")
    return 0


def no_such_command(word: str) -> str:
    """The message for a first word that is no command."""
    name = word.removeprefix("/")
    if name in (*WATCHED, "project-profile") or (name in HELD and name != word):
        return f"/{name} is typed in a conversation with your coding agent, and not in a terminal."
    if word in _OTHER_WORDS:
        hint = f"Did you mean `gatewright {_OTHER_WORDS[word]}`?"
    elif word in VERBS:
        workflow = next(each for each in HELD if VERBS[word].applies_to(each))
        hint = f"Put the workflow's name first, as in `gatewright {workflow} {word}`."
    else:
        hint = did_you_mean(word, [*COMMANDS, "--version"])
    if word.startswith("-") and not hint:
        hint = "The command comes first, and its options after it."
    return " ".join(filter(None, [f"There is no command `{word}`.", hint, "`gatewright help` lists them."]))


def _overview() -> str:
    width = max(map(len, COMMANDS))
    paragraphs = [_OPENING]
    for title, commands in GROUPS.items():
        rows = [f"  {name:<{width}}  {command.summary}" for name, command in commands.items()]
        paragraphs.append("\n".join([f"{title}:", *rows]))
    return "\n\n".join([*paragraphs, _CLOSING])
