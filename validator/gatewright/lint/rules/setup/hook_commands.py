"""What a hook runs: a script that cannot start, or a command that works on some machines only."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.hosts.claude.hooks import Hook
from gatewright.lint.rules.setup import hook_protocol
from gatewright.lint.rules.setup.examples import settings_with
from gatewright.lint.rules.setup.tree import Tree
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import split_commands

_GUARD = {".claude/guard.sh": "exit 2\n"}

NEVER_RUNS = Rule(
    "hook-never-runs",
    "error",
    "A hook has an unknown event, a wrong shape, a matcher or an `if` that fits nothing, or a script that is not "
    "there or has no run bit. Claude Code carries on without it. A malformed PreToolUse or PermissionRequest hook "
    "also voids its whole settings file or plugin.",
    bad=settings_with(matcher="edit|write"),
    good=settings_with(matcher="Edit|mcp__files__.*"),
)
FRAGILE = Rule(
    "hook-command-fragile",
    "warning",
    "A hook's command works on some machines only. An unquoted path breaks in a home with a space, a relative one "
    "after `cd`, and `python3` on ordinary Windows.",
    bad=settings_with("sh $CLAUDE_PROJECT_DIR/.claude/guard.sh") | _GUARD,
    good=settings_with('sh "$CLAUDE_PROJECT_DIR/.claude/guard.sh"') | _GUARD,
)

# `$HOME`, `${HOME}` or `${HOME:-default}`, and the same for the other two folders.
_FOLDER_VARIABLE = lazy_pattern(r"\$\{?(?P<name>CLAUDE_PROJECT_DIR|CLAUDE_PLUGIN_ROOT|HOME)\b(?::?-[^}]*)?\}?")
_LITERAL_PATH = lazy_pattern(r"/[\w./ @-]+")
_RELATIVE_SCRIPT = lazy_pattern(r"[\w.-][\w./-]*\.(?:sh|py|[mc]?js|ts|rb)|\./[\w./-]+|\.claude/[\w./-]+")
_START_OF_PATH = lazy_pattern(r"[$/~.]|\w:")
_INTERPRETER = lazy_pattern(r"python[\d.]*|(?:ba|z)?sh|node|bun|ruby|uv|deno|tsx")
_INLINE_CODE_OPTIONS = ("-c", "-e", "-m", "-lc")
_CRLF_SHEBANG = lazy_pattern(rb"#![^\n]*\r\n")

# These two look for what a command's words do not show: the tests in `[[ ]]`, and quotes.
_FILE_TEST = lazy_pattern(r"-[efx] ")
_SAFE_FROM_SPLITTING = lazy_pattern(
    r'"[^"]*\$\((?s:.*)'  # all that follows a substitution inside quotes, which is beyond a pattern
    r'|"(?:\\.|[^"\\])*"'  # double quotes
    r"|'[^']*'"  # single quotes
    r"|(?<=\s)#.*"  # a comment
    r"""|\w+=[^\s"']*"""  # an assignment
    r"|\\."  # an escaped character
)


class _Script(NamedTuple):
    path: str
    has_interpreter: bool


class _Problem(NamedTuple):
    message: str
    help: str


def check(tree: Tree, hook: Hook) -> Iterator[Finding]:
    if hook.fields.get("shell") == "powershell":
        return
    unit = tree.unit
    line = hook.fields["command"]
    path = (*hook.path, "command")

    if "args" in hook.fields:
        commands = [[line, *hook.fields["args"]]]
        if " " in line and not _START_OF_PATH.match(line):
            message = "With `args` there is no shell, so Claude Code looks for a program with spaces in its name."
            yield tree.at(NEVER_RUNS, path, message, "Move the other words into `args`.")
    else:
        commands = _words_of_commands(line)
        problem = _why_fragile(unit, line, commands)
        if problem:
            yield tree.at(FRAGILE, path, f"{problem.message}, and the hook then fails.", problem.help)

    script_texts = {}
    for script in _local_scripts(unit, commands):
        problem = _why_unstartable(unit, line, script, "this hook")
        if problem:
            yield tree.at(NEVER_RUNS, path, problem.message, problem.help)
        script_texts[os.path.basename(script.path)] = unit.files.text(script.path)
    yield from hook_protocol.check(tree, hook, script_texts)


def check_status_line(tree: Tree) -> Iterator[Finding]:
    status_line = tree.value.get("statusLine")
    if not isinstance(status_line, dict):
        return
    line = status_line.get("command")
    if not isinstance(line, str):
        return
    for script in _local_scripts(tree.unit, _words_of_commands(line)):
        problem = _why_unstartable(tree.unit, line, script, "it")
        if problem:
            yield tree.at(NEVER_RUNS, ("statusLine", "command"), problem.message, problem.help)


def _words_of_commands(line: str) -> list[list[str]]:
    return [command.words for command in split_commands(line) if command.words]


def _script_of(words: list[str]) -> _Script | None:
    """The file that a command runs, as it is written."""
    program, *arguments = words
    if not _INTERPRETER.fullmatch(program.rpartition("/")[2]):
        return _Script(program, has_interpreter=False)
    if any(argument in _INLINE_CODE_OPTIONS for argument in arguments):
        return None
    for argument in arguments:
        if argument != "run" and not argument.startswith("-"):
            return _Script(argument, has_interpreter=True)
    return None


def _local_scripts(unit: Unit, commands: list[list[str]]) -> Iterator[_Script]:
    """Yield the scripts that lie in the project or the plugin, each with its full path."""
    project = unit.pack.project
    if project == os.path.expanduser("~"):
        project = None
    folders = {"CLAUDE_PROJECT_DIR": project}
    if unit.pack.plugin:
        folders["CLAUDE_PLUGIN_ROOT"] = unit.pack.root

    working_folder = project
    for words in commands:
        if words[0] == "cd":
            working_folder = None
        script = _script_of(words)
        if not script:
            continue
        path = _full_path(script, folders, working_folder)
        if path:
            yield script._replace(path=path)


def _full_path(script: _Script, folders: dict[str, str | None], working_folder: str | None) -> str | None:
    """Where the script is, if that can be told. `folders` has the values of the variables that are known."""
    variable = _FOLDER_VARIABLE.match(script.path)
    if variable:
        folder = folders.get(variable["name"])
        rest = script.path[variable.end() :]
        if folder and _LITERAL_PATH.fullmatch(rest):
            return folder + rest
        return None

    is_looked_up_on_path = "/" not in script.path and not script.has_interpreter
    if working_folder and _RELATIVE_SCRIPT.fullmatch(script.path) and not is_looked_up_on_path:
        return os.path.join(working_folder, script.path.removeprefix("./"))
    return None


def _has_fallback(line: str) -> bool:
    return any(command.then == "||" for command in split_commands(line))


def _why_unstartable(unit: Unit, line: str, script: _Script, subject: str) -> _Problem | None:
    """Why a script cannot start. `subject` is the message's word for what runs it."""
    root = unit.pack.project
    if unit.pack.plugin:
        root = unit.pack.root
    shown = os.path.relpath(script.path, root).replace(os.sep, "/")

    if not unit.files.exists(script.path):
        is_optional = _has_fallback(line) or _FILE_TEST.search(line)
        if is_optional or "node_modules/" in shown or unit.files.is_absent_by_design(script.path):
            return None
        message = f"`{shown}` does not exist, so {subject} fails every time."
        return _Problem(message, "Add the script, or correct its path.")

    if script.has_interpreter or os.name != "posix" or not os.path.isfile(script.path) or "chmod" in line:
        return None
    if not os.stat(script.path).st_mode & 0o111:
        message = f"`{shown}` has no run bit, so {subject} fails every time."
        return _Problem(message, "Run `chmod +x` on it, and commit that.")
    if _CRLF_SHEBANG.match(unit.files.head(script.path)):
        return _Problem(f"`{shown}` has CRLF line ends, so its `#!` line names no program.", "Save it with LF.")
    return None


def _why_fragile(unit: Unit, line: str, commands: list[list[str]]) -> _Problem | None:
    """The worst reason why the command fails on some machines. One is enough, as mending it rewrites the line."""
    script = _first_relative_script(commands)
    if script and unit.pack.plugin:
        help = f'Write `"${{CLAUDE_PLUGIN_ROOT}}/{script}"`.'
        return _Problem("A relative path is not found outside the plugin", help)
    if script:
        help = f'Write `"${{CLAUDE_PROJECT_DIR}}/{script}"`.'
        return _Problem("A relative path is not found after `cd`", help)

    unquoted = _FOLDER_VARIABLE.search(_SAFE_FROM_SPLITTING.sub("", line))
    if unquoted:
        return _Problem(f"Unquoted, `{unquoted[0]}` breaks on a path with a space", "Put the path in double quotes.")

    if any(words[0] == "python3" for words in commands) and not _has_fallback(line):
        help = 'Write `uv run`, or `"$(command -v python3 || command -v python)"`.'
        return _Problem("Ordinary Windows has no `python3`", help)
    return None


def _first_relative_script(commands: list[list[str]]) -> str | None:
    """The first script that is looked up from a working directory which the hook does not set itself."""
    if any(words[0] == "cd" for words in commands):
        return None
    for words in commands:
        script = _script_of(words)
        if script and _RELATIVE_SCRIPT.fullmatch(script.path):
            return script.path.removeprefix("./")
    return None
