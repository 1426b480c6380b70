"""What a hook runs: a script that cannot start, or a command that works on some machines only."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.hosts.claude.hooks import Hook
from gatewright.lint.private_paths import why_private
from gatewright.lint.rules.setup import hook_output, hook_protocol
from gatewright.lint.rules.setup.examples import settings_with
from gatewright.lint.rules.setup.tree import Tree
from gatewright.lint.unit import Unit
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import split_commands
from gatewright.text.shell.bashisms import first_bashism
from gatewright.text.shell.lexer import WORD, Token, all_tokens, shared_tokens
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath

_GUARD = {".claude/guard.sh": "exit 2\n"}

NEVER_RUNS = Rule(
    "hook-never-runs",
    "error",
    "A hook has an unknown event, a wrong shape, a matcher or an `if` that fits nothing, or a script that is not "
    "there or cannot start, or it is in a skill with `context: fork`. Claude Code carries on without it. A malformed "
    "PreToolUse or PermissionRequest hook also voids its whole settings file or plugin.",
    bad=settings_with(matcher="edit|write"),
    good=settings_with(matcher="Edit|mcp__files__.*"),
)
FRAGILE = Rule(
    "hook-command-fragile",
    "warning",
    "A hook's command works on some machines only. An unquoted path breaks in a home with a space, a relative one "
    "after `cd`, and `python3` on ordinary Windows. The first and the last are minor if there is a README that does "
    "not speak of Windows. Outside a plugin, an unquoted path is also minor except in a PreToolUse hook.",
    bad=settings_with("sh $CLAUDE_PROJECT_DIR/.claude/guard.sh") | _GUARD,
    good=settings_with('sh "$CLAUDE_PROJECT_DIR/.claude/guard.sh"') | _GUARD,
)
NEEDS_BASH = Rule(
    "hook-needs-bash",
    "warning",
    "A hook is written for bash and is run by `/bin/sh`. On Debian and Ubuntu that is dash, so the hook fails, and a "
    "guard lets the tool run.",
    bad=settings_with("if [[ -f frozen ]]; then exit 2; fi"),
    good=settings_with("bash -c 'if [[ -f frozen ]]; then exit 2; fi'"),
)
PATH_NOT_SHARED = Rule(
    "hook-path-not-shared",
    "warning",
    "A hook runs a file that only its author has. It is in one person's home, or outside the plugin, which is "
    "installed without the folders round it.",
    bad=settings_with("sh /Users/kestrel/shop/.claude/guard.sh") | _GUARD,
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

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_PLAIN_SHEBANG = lazy_pattern(r"#! ?(?:/usr)?/bin/(?:env )?(?:da)?sh\b")
_SHELL_SCRIPT_WORDS = ("set", "exit", "cd", "then", "do", "{", "esac")
"""A carriage return on the line of one of these stops a shell script, or changes what it does."""
_OTHER_LANGUAGES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb")
_WINDOWS = lazy_pattern(r"\bWindows\b(?!\W{1,3}(?:Subsystem|WSL|via WSL|is not|not))")
# `%NAME%` or `$env:NAME`.
_WINDOWS_VARIABLE = lazy_pattern(r"%[A-Z_]+%|\$env:\w+")
# This looks for what a command's words do not show: the tests in `[[ ]]`.
_FILE_TEST = lazy_pattern(r"-[efx] ")


class _Script(NamedTuple):
    path: str
    interpreter: str
    """The program that is named to run it, or "" if it runs by itself."""


class _Problem(NamedTuple):
    message: str
    help: str
    is_minor: bool = False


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
        unexpanded = _why_unexpanded_without_shell(commands[0])
    else:
        commands = _words_of_commands(line)
        unexpanded = _why_unexpanded(line, commands)
        problem = _why_fragile(unit, hook.event, line, commands)
        if problem:
            yield tree.at(
                FRAGILE, path, f"{problem.message}, and the hook then fails.", problem.help, minor=problem.is_minor
            )
        yield from _check_shell(tree, path, line, "this hook", "Move it into a script that begins with `#!/bin/bash`.")
    if unexpanded:
        yield tree.at(NEVER_RUNS, path, f"{unexpanded.message}, so this hook fails every time.", unexpanded.help)
    yield from _check_private_paths(tree, path, line, commands)

    texts = {}
    for script in _local_scripts(unit, commands):
        name = os.path.basename(script.path)
        text = unit.files.text(script.path)
        texts[name] = text
        problem = _why_unstartable(unit, line, script, "this hook")
        if problem:
            yield tree.at(NEVER_RUNS, path, problem.message, problem.help)
        elif _is_run_by_plain_shell(script, text):
            yield from _check_shell(tree, path, text, f"`{name}`", "Run it with `bash`.")

    protocol_findings = list(hook_protocol.check(tree, hook, texts))
    yield from protocol_findings
    if not any(finding.rule == hook_protocol.CANNOT_BLOCK.id for finding in protocol_findings):
        yield from hook_output.check(tree, hook, texts)


def script_texts(unit: Unit, line: str) -> list[str]:
    """The text of each script of the pack's that a command line runs."""
    return [unit.files.text(script.path) for script in _local_scripts(unit, _words_of_commands(line))]


def check_status_line(tree: Tree) -> Iterator[Finding]:
    status_line = tree.value.get("statusLine")
    if not isinstance(status_line, dict):
        return
    line = status_line.get("command")
    if not isinstance(line, str):
        return
    commands = _words_of_commands(line)
    yield from _check_private_paths(tree, ("statusLine", "command"), line, commands)
    for script in _local_scripts(tree.unit, commands):
        problem = _why_unstartable(tree.unit, line, script, "it")
        if problem:
            yield tree.at(NEVER_RUNS, ("statusLine", "command"), problem.message, problem.help)


def _check_shell(tree: Tree, path: KeyPath, script: str, subject: str, help: str) -> Iterator[Finding]:
    if "BASH_VERSION" in script:
        return  # it looks which shell it has
    bashism = first_bashism(script)
    if bashism:
        message = f"`/bin/sh` runs {subject}, and on Debian and Ubuntu that shell has no `{clipped(bashism)}`."
        yield tree.at(NEEDS_BASH, path, message, help)


def _is_run_by_plain_shell(script: _Script, text: str) -> bool:
    if script.interpreter:
        return script.interpreter in ("sh", ".")
    if text.startswith("#!"):
        return bool(_PLAIN_SHEBANG.match(text))
    return script.path.endswith(".sh")


def _check_private_paths(tree: Tree, path: KeyPath, line: str, commands: list[list[str]]) -> Iterator[Finding]:
    if _FILE_TEST.search(line):
        return
    for words in commands:
        needed = [words[0]]
        script = _script_of(words)
        if script:
            needed.append(script.path)
        if words[0] == "cd":
            needed += words[1:]
        for word in needed:
            fault = why_private(tree.unit, word)
            if fault:
                yield tree.failing(PATH_NOT_SHARED, "This command fails for other people", fault, path)
                return


def _tokens(line: str) -> list[Token]:
    return all_tokens(shared_tokens(line))


def _why_unexpanded(line: str, commands: list[list[str]]) -> _Problem | None:
    """Why the shell takes the variable or the `~` that begins a script's path for a folder's name."""
    scripts = [script.path for script in map(_script_of, commands) if script]
    scripts += [words[1] for words in commands if words[0] == "cd" and len(words) > 1]
    for token in _tokens(line):
        if token.kind != WORD or token.value not in scripts:
            continue
        variable = _FOLDER_VARIABLE.match(token.value)
        if variable and not token.parameters:
            return _Problem(f"The shell does not expand `{variable[0]}` as it is quoted here", "Use double quotes.")
        if token.value.startswith("~/") and not token.text.startswith("~"):
            return _Problem("The shell does not expand `~` in quotes", "Write `$HOME`, in double quotes.")
        variable = _WINDOWS_VARIABLE.match(token.value)
        if variable and commands[0][0] not in ("powershell", "pwsh", "cmd"):
            return _Problem(f"A POSIX shell runs hooks, and does not expand `{variable[0]}`", "Write `${NAME}`.")
    return None


def _why_unexpanded_without_shell(words: list[str]) -> _Problem | None:
    script = _script_of(words)
    if not script or not script.path.startswith(("$", "~")) or script.path.startswith(("${CLAUDE_", "${user_config")):
        return None
    message = f"With `args` there is no shell to expand `{clipped(script.path.partition('/')[0])}`"
    return _Problem(message, "Write `${CLAUDE_PROJECT_DIR}` or `${CLAUDE_PLUGIN_ROOT}`, with the braces.")


def _words_of_commands(line: str) -> list[list[str]]:
    return [command.words for command in split_commands(line) if command.words]


def _script_of(words: list[str]) -> _Script | None:
    """The file that a command runs, as it is written."""
    program, *arguments = words
    if program in ("exec", "env") and arguments:
        program, *arguments = arguments
    if program in (".", "source") and arguments:
        return _Script(arguments[0], program)
    if not _INTERPRETER.fullmatch(program.rpartition("/")[2]):
        return _Script(program, "")
    if any(argument in _INLINE_CODE_OPTIONS for argument in arguments):
        return None
    for argument in arguments:
        if argument != "run" and not argument.startswith("-"):
            return _Script(argument, program.rpartition("/")[2])
    return None


def _local_scripts(unit: Unit, commands: list[list[str]]) -> Iterator[_Script]:
    """Yield the scripts that lie in the project or the plugin, each with its full path."""
    project = unit.pack.project_unless_home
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

    is_looked_up_on_path = "/" not in script.path and not script.interpreter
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

    if os.name != "posix" or not os.path.isfile(script.path):
        return None
    head = unit.files.head(script.path)
    if script.interpreter in ("sh", "bash", "zsh", ".", "source") and _is_broken_by_crlf(head):
        return _Problem(f"`{shown}` has CRLF line ends, which the shell cannot read.", "Save it with LF.")
    if script.interpreter:
        return None

    if not os.stat(script.path).st_mode & 0o111 and "chmod" not in line:
        message = f"`{shown}` has no run bit, so {subject} fails every time."
        return _Problem(message, "Run `chmod +x` on it, and commit that.")
    if _CRLF_SHEBANG.match(head):
        return _Problem(f"`{shown}` has CRLF line ends, so its `#!` line names no program.", "Save it with LF.")
    if head.startswith(_BYTE_ORDER_MARK + b"#!"):
        return _Problem(f"`{shown}` begins with a BOM, which hides its `#!` line.", "Save it without one.")
    if script.path.endswith(_OTHER_LANGUAGES) and head and not head.startswith(b"#!"):
        message = f"`{shown}` does not begin with a `#!` line, so it is run as a shell script."
        return _Problem(message, "Make that its first line, or name its interpreter in the command.")
    return None


def _is_broken_by_crlf(head: bytes) -> bool:
    if b"\r\n" not in head:
        return False
    return any(token.text in _SHELL_SCRIPT_WORDS for token in _tokens(head.decode("utf-8", "replace")))


def _why_fragile(unit: Unit, event: str, line: str, commands: list[list[str]]) -> _Problem | None:
    """The worst reason why the command fails on some machines. One is enough, as mending it rewrites the line."""
    script = _first_relative_script(commands)
    if script and unit.pack.plugin:
        help = f'In the command, replace `{script}` with `"${{CLAUDE_PLUGIN_ROOT}}/{script}"`.'
        return _Problem("A relative path is not found outside the plugin", help)
    if script and event != "SessionStart":  # nothing has changed the folder by then
        help = f'In the command, replace `{script}` with `"${{CLAUDE_PROJECT_DIR}}/{script}"`.'
        return _Problem("A relative path is not found after `cd`", help)

    unquoted = _first_unquoted_folder(line)
    if unquoted:
        # A team would see most of its own hooks fail, but a guard that fails just lets the tool run.
        would_be_seen = not unit.pack.plugin and event != "PreToolUse"
        # A path seldom has a space except on Windows.
        is_minor = would_be_seen or not _may_run_on_windows(unit)
        message = f"Unquoted, `{unquoted}` breaks on a path with a space"
        return _Problem(message, "Put the path in double quotes.", is_minor)

    needs_python3 = any(words[0] == "python3" for words in commands) and not _has_fallback(line)
    if needs_python3 and unit.pack.plugin:
        help = 'Write `uv run`, or `"$(command -v python3 || command -v python)"`.'
        return _Problem("Ordinary Windows has no `python3`", help, not _may_run_on_windows(unit))
    return None


def _may_run_on_windows(unit: Unit) -> bool:
    """Whether a pack's README, or its repository's, speaks of Windows. Without one, it may be for any system."""
    folders = (unit.pack.root, unit.folders_above[-1])
    readmes = "".join(unit.files.text(os.path.join(folder, "README.md")) for folder in folders)
    return not readmes or bool(_WINDOWS.search(readmes))


def _first_unquoted_folder(line: str) -> str | None:
    """The first variable for a folder that the shell would split at a space. It does not split an assignment."""
    for token in _tokens(line):
        if token.kind != WORD or token.text.partition("=")[0].isidentifier():
            continue
        unquoted = [parameter.name for parameter in token.parameters if not parameter.is_quoted]
        for variable in _FOLDER_VARIABLE.finditer(token.text):
            if variable["name"] in unquoted:
                return variable[0]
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
