"""Commands that Claude Code runs while it loads a body."""

import os
from collections.abc import Iterator
from functools import cache

from gatewright.hosts.claude.body import ShellCommand, inline_shell
from gatewright.hosts.claude.tools import is_approved, is_read_only, tool_list
from gatewright.lint.unit import Unit
from gatewright.report.examples import skill_saying, skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.markdown import line_above_list
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import Command, split_commands
from gatewright.text.terminal import clipped

RUNS_BY_ACCIDENT = Rule(
    "shell-runs-by-accident",
    "error",
    "An inline command that was only quoted runs all the same. A comment, a fence or double backticks do not stop "
    "it. In a fence it is a warning, since some authors want the output there, and a command that has a fence to "
    "itself, in a file with `allowed-tools` or other inline commands, is minor.",
    bad=skill_saying("<!-- old: !`date` -->"),
    good=skill_saying("Today is !`date`. In vim, type `:w !` and then `tee`."),
)
NOT_RUN = Rule(
    "shell-not-run",
    "error",
    "An inline command runs only when its `!` begins a line or follows a space. Otherwise the model gets the text.",
    bad=skill_saying("TODAY=!`date`"),
    good=skill_saying("Look for `#REF!` and `#NUM!`. Well done!`ok` is the reply."),
)
ABORTS = Rule(
    "shell-aborts-skill",
    "error",
    "If an inline command fails or needs approval, Claude Code drops the whole invocation. It must be read-only, or "
    "covered by `allowed-tools` or by an allow rule of the project. A command that may work on some machines is a "
    "warning.",
    bad=skill_saying("Results: !`npm test`"),
    good=skill_with("allowed-tools: Bash(npm test *)", "Results: !`npm test` on !`git branch --show-current`"),
)

# The `!` of an inline command, or of a fence that opens with "```!".
_SHELL_MARKER = lazy_pattern(r"!(?:`|(?<=```!))")
# An inline command straight after punctuation, as in TODAY=!`date`.
_COMMAND_WITHOUT_SPACE = lazy_pattern(r"""!(?<=[=:("'\[*>/]!)`(?P<command>[^`\n]+)`""")
# Whether these are installed where the linter runs says nothing of where the skill will.
_USUAL_PROGRAMS = lazy_pattern(
    r"aws|az|bun|cargo|cd|command|deno|docker|dotnet|exit|for|gcloud|gh|git|glab|go|gradle|helm|java|jq|kubectl|make"
    r"|mvn|node|np[mx]|php|pip3?|pnpm|poetry|psql|pytest|python3?|rg|ruby|rustc|source|terraform|tree|type|uvx?|yarn"
)
# "Docker: !`docker info` (needed)"
_LABELLED_COMMAND = lazy_pattern(r"\s*(?:\w[\w -]*: +)?!`[^`]+`[^`]*")
_PROGRAM_NAME = lazy_pattern(r"[\w.-]+")
_RELATIVE_PATH = lazy_pattern(r"\w[\w./-]*")
_FILE_READERS = ("cat", "ls", "head", "tail", "wc", "find")
_QUOTING_CONTEXTS = {"fence": "a fence", "code": "a code span", "comment": "a comment"}
_ANNOUNCES_AN_EXAMPLE = lazy_pattern(r"(?i)example|e\.g\.|syntax|like this|write")
_ALWAYS_FAILS = "it always fails"


def check(unit: Unit) -> Iterator[Finding]:
    source = unit.source
    if unit.kind == "agent" or not _has_shell_marker(source.text):
        return
    allowed = [*tool_list(unit.claude.fields.get("allowed-tools")), *_allow_rules_of_project(unit)]
    for shell in inline_shell(source.text, unit.claude.body_start):
        commands = split_commands(shell.command)
        finding = (
            _check_approval(unit, shell, commands, allowed)
            or _check_failure(unit, shell, commands)
            or _check_quoted(unit, shell)
        )
        if finding:
            yield finding
    for match in _COMMAND_WITHOUT_SPACE.finditer(source.text, unit.claude.body_start):
        if unit.markdown.context(match.start()) == "prose":
            message = f"Claude Code does not run `{clipped(match['command'])}`: the model gets the text."
            yield NOT_RUN.at(source, match.start(), message, "Put a space before the `!`.")


def _has_shell_marker(text: str) -> bool:
    # `find` is far quicker than the pattern, and clears most files.
    first = text.find("!")
    if first < 0:
        return False
    return bool(_SHELL_MARKER.search(text, max(first - len("```"), 0)))


def _check_quoted(unit: Unit, shell: ShellCommand) -> Finding | None:
    span = unit.markdown.span_at(shell.offset)
    if span.kind == "prose":
        return None
    if shell.is_fence and not unit.source.text[span.start : shell.offset].strip():
        return None  # the fence is the command's own
    message = (
        f"Claude Code runs `{clipped(shell.command)}` when it loads this {unit.kind}, "
        f"although it is in {_QUOTING_CONTEXTS[span.kind]}."
    )
    help = "If it is only an example, put a backslash before the `!`."
    minor = _is_fenced_for_its_output(unit, shell)
    return RUNS_BY_ACCIDENT.at(unit.source, shell.offset, message, help, doubtful=span.kind == "fence", minor=minor)


def _is_fenced_for_its_output(unit: Unit, shell: ShellCommand) -> bool:
    """Whether a fence holds only commands and their labels, in a file that is set up to run some."""
    fence = unit.markdown.fence_at(shell.offset)
    if not fence or not all(_LABELLED_COMMAND.fullmatch(line) for line in fence.content.strip().split("\n")):
        return False
    introduction = line_above_list(unit.source.text, fence.start, reach=200)
    runs_commands = "allowed-tools" in unit.claude.fields or unit.source.text.count("!`") > 1
    return runs_commands and not _ANNOUNCES_AN_EXAMPLE.search(introduction)


def _consequence(unit: Unit) -> str:
    return f"Claude Code drops the whole invocation of this {unit.kind}"


def _check_approval(unit: Unit, shell: ShellCommand, commands: list[Command], allowed: list[str]) -> Finding | None:
    has_bash_rule = any(tool.startswith("Bash") for tool in allowed)
    needs_approval = f"`{clipped(shell.command)}` runs at load and needs approval"

    unapproved = _first_unapproved(shell, commands, allowed)
    if unapproved:
        message = f"{needs_approval}, so {_consequence(unit)}."
        help = f"Add `Bash({unapproved.program} *)` to `allowed-tools`, or write `\\!` if it should not run."
        # A permission rule is matched against the command after the host has filled in its variables.
        doubtful = "$" in shell.command and has_bash_rule
        return ABORTS.at(unit.source, shell.offset, message, help, doubtful=doubtful)
    if has_bash_rule:
        return None

    cause = _why_not_read_only(commands)
    if not cause:
        return None
    message = f"{needs_approval} because {cause}, so {_consequence(unit)}."
    return ABORTS.at(unit.source, shell.offset, message, "Cover it in `allowed-tools`.", doubtful=True)


def _allow_rules_of_project(unit: Unit) -> list[str]:
    settings = unit.project_settings
    if not unit.pack.host:
        # A collection with settings at its top is someone's `~/.claude`.
        settings = unit.files.json_object(os.path.join(unit.pack.root, "settings.json"))
    permissions = settings.get("permissions")
    if not isinstance(permissions, dict):
        return []
    return tool_list(permissions.get("allow"))


def _first_unapproved(shell: ShellCommand, commands: list[Command], allowed: list[str]) -> Command | None:
    if len(commands) == 1 and is_approved(shell.command, allowed):
        return None
    is_spelt_out = f"Bash({shell.command})" in allowed or f"Bash({shell.command}:*)" in allowed
    if is_spelt_out and all(command.then != "|" for command in commands):
        return None
    for command in commands:
        if not is_read_only(command) and not is_approved(" ".join(command.words), allowed):
            return command
    return None


def _why_not_read_only(commands: list[Command]) -> str | None:
    """Why the host does not take a command line for read-only, although each program in it is."""
    for command in commands:
        if any("$(...)" in word for word in command.words):
            return "it uses `$(...)`"
    for command in commands:
        if command.program in _FILE_READERS and any(word.startswith(("/", "~")) for word in command.words[1:]):
            return "it reads outside the project"
    return None


def _check_failure(unit: Unit, shell: ShellCommand, commands: list[Command]) -> Finding | None:
    if not commands or any(command.then == "||" for command in commands):
        return None
    why = _why_failing(unit, commands[-1])
    if not why:
        return None
    message = f"`{clipped(shell.command)}` runs at load, and {why}. When it fails, {_consequence(unit)}."
    help = "Mend the command, or end it with `|| true`."
    return ABORTS.at(unit.source, shell.offset, message, help, doubtful=why != _ALWAYS_FAILS)


def _why_failing(unit: Unit, command: Command) -> str | None:
    if not command.words:
        return None
    program, *arguments = command.words
    if program == "false" or (program == "exit" and arguments not in ([], ["0"])):
        return _ALWAYS_FAILS
    if _PROGRAM_NAME.fullmatch(program) and not _USUAL_PROGRAMS.fullmatch(program) and not _is_installed(program):
        # An author who approves a program by its name, or looks for it first, knows that it must be installed.
        is_known_need = f"Bash({program}" in unit.source.text or f"command -v {program}" in unit.source.text
        if is_known_need or unit.files.exists(os.path.join(unit.pack.root, "bin", program)):
            return None
        return f"`{program}` is not installed"
    if program in ("cat", "ls"):
        missing = _first_missing_from_project(unit, arguments)
        if missing:
            return f"the project has no `{missing}`"
    return None


def _first_missing_from_project(unit: Unit, arguments: list[str]) -> str | None:
    project = unit.own_project
    if not project:
        return None
    for argument in arguments:
        if _RELATIVE_PATH.fullmatch(argument) and not unit.files.exists(os.path.join(project, argument)):
            return argument
    return None


@cache
def _is_installed(program: str) -> bool:
    from shutil import which  # keeps start-up fast: few files need it

    return bool(which(program))
