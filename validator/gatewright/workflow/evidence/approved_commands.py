"""Nobody has approved a test command that the agent has written, so it may only select tests for a known runner."""

import re

from gatewright.text.shell import literal_commands
from gatewright.workflow.state.runs import Run

_LAUNCHER = r"[A-Z]*PATH=[\w./]+ |uv run |poetry run |npx |(?:\.venv/bin/)?python[\d.]* -m |\.venv/bin/"
_RUNNER = (
    rf"(?:{_LAUNCHER})*"
    r"(?:pytest|unittest|jest|vitest(?: run)?|mocha|rspec|node --test|(?:cargo|go|npm|pnpm|yarn|bun|deno|dotnet) test)"
    r"\b"
)
_SELECTING_OPTION = r"-[kqtvx]+|--|-run|--(?:exact|lib|test|run|filter|grep|test-name-pattern)(?:=.*)?"
_TEST_NAME = r"(?!.*\.\./)[\w.^].*"


def is_approved_test_command(run: Run, command: str) -> bool:
    """Whether it is one of the approved checks, or only selects tests for a runner that those use."""
    if not run.data.are_checks_frozen or not run.has_reached_the_code:
        return False
    return is_covered_by(run.data.checks, command)


def is_covered_by(checks: list[str], command: str) -> bool:
    if command in checks:
        return True
    approved_runners = {runner for check in checks for runner in re.findall(_RUNNER, check)}
    runner = re.match(_RUNNER, command)
    if not runner or runner[0] not in approved_runners:
        return False
    return _only_selects_tests(command[runner.end() :])


def _only_selects_tests(arguments: str) -> bool:
    commands = literal_commands(f"runner{arguments}")
    if not commands or len(commands) > 1:
        return False
    command = commands[0]
    if command.words[0] != "runner" or command.assignments or command.writes or command.stdin:
        return False
    return all(re.fullmatch(f"{_SELECTING_OPTION}|{_TEST_NAME}", word) for word in command.words[1:])
