"""Nobody has approved a test command that the agent has written, so it may only select tests for a known runner."""

import re
from itertools import pairwise

from gatewright.text.shell import literal_commands
from gatewright.workflow.state.runs import Run

_LAUNCHER = r"[A-Z]*PATH=[\w./]+ |uv run |poetry run |npx |python[\d.]* -m |\.venv/bin/|node_modules/\.bin/"
_RUNNER = (
    rf"(?<![\w-])(?:{_LAUNCHER})*"
    r"(?:pytest|unittest|jest|vitest(?: run)?|mocha|tape?|ava|rspec|node --test"
    r"|(?:cargo|go|npm|pnpm|yarn|bun|deno|dotnet) test)\b"
)
_SELECTING_OPTION = r"-[kqtvx]+|--|-run|--(?:exact|lib|test|run|filter|grep|test-name-pattern)(?:=.*)?"
_NOTHING = "-"  # follows the last word, and like an option it is no value
_TEST_NAME = r"(?!.*\.\./)[\w.^].*"


def is_approved_test_command(run: Run, command: str) -> bool:
    """Whether it is one of the approved checks, or only selects tests for a runner that those use."""
    if not run.data.are_checks_frozen or not run.has_reached_the_code:
        return False
    return is_covered_by(run.data.checks, command)


def is_covered_by(checks: list[str], command: str) -> bool:
    if command in checks:
        return True
    runner = re.match(_RUNNER, command)
    if not runner:
        return False
    arguments = _plain_arguments(command[runner.end() :])
    if arguments is None:
        return False
    for check in checks:
        for approved in re.finditer(_RUNNER, check):
            if approved[0] == runner[0] and _only_selects_tests(arguments, _arguments_after(check, approved.end())):
                return True
    return False


def _plain_arguments(text: str) -> list[str] | None:
    """None if the text is more than the arguments of one command."""
    commands = literal_commands(f"runner{text}")
    if not commands or len(commands) > 1:
        return None
    command = commands[0]
    if command.words[0] != "runner" or command.assignments or command.writes or command.stdin:
        return None
    return command.words[1:]


def _arguments_after(check: str, offset: int) -> list[str]:
    commands = literal_commands(f"runner{check[offset:]}")
    if not commands:
        return []
    return commands[0].words[1:]


def _only_selects_tests(arguments: list[str], approved: list[str]) -> bool:
    """The check's own options, such as `--offline`, may be repeated. None of them may be given another value."""
    approved_pairs = set(pairwise([*approved, _NOTHING]))
    for word, following in pairwise([*arguments, _NOTHING]):
        if re.fullmatch(f"{_SELECTING_OPTION}|{_TEST_NAME}", word):
            continue
        values = {value for option, value in approved_pairs if option == word}
        takes_no_value = "=" in word or any(value.startswith("-") for value in {following, *values})
        if not values or not (takes_no_value or following in values):
            return False
    return True
