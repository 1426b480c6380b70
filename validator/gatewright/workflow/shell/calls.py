"""The programs that a script runs, each with the folder that it runs in."""

import os
import re

from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import Command, split_commands
from gatewright.workflow.shell.paths import FOUND, real_path

_WRAPPERS = {"sudo", "env", "command", "exec", "nohup", "nice", "timeout", "stdbuf", "xargs", "npx", "uvx", "busybox"}
_WRAPPER_OPTIONS_WITH_A_VALUE = ("-u", "--from", "--with")
_GIT_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree")
_POSIX_SHELLS = {"sh", "bash", "zsh", "dash"}
_WINDOWS_SHELLS = {"pwsh", "powershell", "cmd"}
_MAX_SHELLS_WITHIN_SHELLS = 5
_UNKNOWN_PATH = "$"  # like any text with an unexpanded variable, it resolves to no path

_VARIABLE = lazy_pattern(r"\$\{?(\w+)\}?")
_DURATION = lazy_pattern(r"[\d.]+[smh]?")
_POSIX_SCRIPT_OPTION = lazy_pattern(r"-[a-z]*c[a-z]*")
_WINDOWS_SCRIPT_OPTION = lazy_pattern(r" (?:-c(?:ommand)?|//?c) ", re.IGNORECASE)
_CMD_SWITCH = lazy_pattern(r" /\w\b(?!/)")
_CMD_VARIABLE = lazy_pattern(r"%(\w+)%")


class Call:
    """One run of a program."""

    def __init__(self, command: Command, folder: str, variables: dict[str, str], text: str) -> None:
        self.command = command
        self.program = command.program
        self.words = command.words[1:]
        self.folder = folder  # "" if it is not known
        self.variables = variables
        self.text = text  # what it reads or prints, as far as the script shows
        if self.program == "git":
            self._skip_git_options()
        self.operands = [word for word in self.words if not word.startswith("-")]
        self.options = {word.partition("=")[0] for word in self.words if word.startswith("-")}
        self.verb = self.operands[0] if self.operands else ""

    def _skip_git_options(self) -> None:
        """Drop git's own options from `words`, so that the verb comes first."""
        while self.words and self.words[0].startswith("-"):
            option = self.words.pop(0)
            value = ""
            if option in _GIT_OPTIONS_WITH_A_VALUE and self.words:
                value = self.words.pop(0)
            if option == "-C":
                self.folder = self.resolve(value)

    def value_of(self, option: str) -> list[str]:
        """The values of the options that match a pattern, whether given as `-o value` or as `-o=value`."""
        values = []
        for word, following in zip(self.words, self.words[1:], strict=False):
            if re.fullmatch(option, word):
                values.append(following)
        for word in self.words:
            name, equals, value = word.partition("=")
            if equals and re.fullmatch(option, name):
                values.append(value)
        return values

    def resolve(self, target: str) -> str:
        """The real path that a word names, or "" if the script does not show it."""
        if target == FOUND:
            target = self.variables.get(FOUND, ".")
        target = os.path.expanduser(target)
        if "$" in target:
            target = _VARIABLE.sub(lambda variable: self.variables.get(variable[1], variable[0]), target)
        if not target or "$" in target or "\0" in target:
            return ""
        if not self.folder and not os.path.isabs(target):
            return ""
        return real_path(self.folder, target)


def calls(script: str, cwd: str, *, is_powershell: bool = False) -> list[Call]:
    """The script's calls, in the order they run. It follows `cd`, assignments and text that is piped."""
    found = []
    folders = {0: cwd}  # by the depth of the subshell, since a `cd` ends with its subshell
    variables = {"HOME": os.path.expanduser("~")}
    piped = ""
    for command in _commands_in(script, is_powershell):
        folders = {depth: folder for depth, folder in folders.items() if depth <= command.depth}
        folder = folders[max(folders)]
        variables = variables | command.assignments | {"PWD": folder or _UNKNOWN_PATH}
        text = piped + command.stdin
        if command.program in ("echo", "printf"):
            text += " ".join(command.words[1:])
        piped = text if command.then == "|" else ""
        call = Call(command, folder, variables, text)
        if call.program in ("cd", "pushd"):
            folders[command.depth] = _folder_entered(call)
        elif call.program == "find":
            variables[FOUND] = _searched_by_find(call)
        elif call.program in ("grep", "rg", "ls") and command.then == "|":
            variables[FOUND] = _listed_path(call)
        found.append(call)
    return found


def _folder_entered(call: Call) -> str:
    if call.verb:
        return call.resolve(call.verb)
    if "-" in call.words:  # the previous folder, which is not known
        return ""
    return call.resolve("~")


def _searched_by_find(call: Call) -> str:
    """A path that stands for what `find` will name: the folder that it starts in, with any `-name` pattern."""
    start = "."
    if call.words and not call.words[0].startswith("-"):
        start = call.words[0]
    names = call.value_of("-i?name")
    if names:
        return os.path.join(start, names[0])
    return start


def _listed_path(call: Call) -> str:
    """The path whose files `ls`, `grep` or `rg` will name."""
    paths = call.operands
    if call.program != "ls":
        paths = paths[1:]  # the first is the pattern
    return paths[-1] if paths else "."


def _commands_in(script: str, is_powershell: bool, depth: int = 0) -> list[Command]:
    """The commands without wrappers such as `sudo`, and with those that `sh -c`, `eval` and `find -exec` run."""
    if is_powershell:
        # Imported here to keep the hook's start fast, as most commands are not PowerShell.
        from gatewright.workflow.shell.cmdlets import as_posix_commands

        outer_commands = as_posix_commands(script)
    else:
        outer_commands = split_commands(script)
    commands = []
    for command in outer_commands:
        _unwrap(command)
        commands.append(command)
        inner_script = _inner_script(command)
        if inner_script and depth < _MAX_SHELLS_WITHIN_SHELLS:
            commands += _commands_in(inner_script, command.program in _WINDOWS_SHELLS, depth + 1)
    return commands


def _inner_script(command: Command) -> str:
    """The script that a command is given to run, or ""."""
    if command.program in _POSIX_SHELLS:
        for word, following in zip(command.words, command.words[1:], strict=False):
            if _POSIX_SCRIPT_OPTION.fullmatch(word):
                return following
        return command.stdin
    if command.program in _WINDOWS_SHELLS:
        return _windows_script(command)
    if command.program == "find":
        return _exec_script(command.words)
    if command.program == "eval":
        return " ".join(command.words[1:])
    return ""


def _windows_script(command: Command) -> str:
    line = " ".join(command.words)
    option = _WINDOWS_SCRIPT_OPTION.search(line)
    if not option:
        return ""
    script = line[option.end() :]
    if command.program == "cmd":
        # Less its switches and with its variables respelt, what cmd.exe is given reads as PowerShell.
        script = _CMD_SWITCH.sub("", script)
        script = _CMD_VARIABLE.sub(r"${env:\1}", script)
    return script


def _exec_script(find_words: list[str]) -> str:
    for index, word in enumerate(find_words):
        if word.startswith("-exec"):
            words = [each for each in find_words[index + 1 :] if each != "+"]
            return " ".join(words).replace("{}", FOUND)
    return ""


def _unwrap(command: Command) -> None:
    """Reduce a command to the program that does the work: `sudo python -m pytest -q` becomes `pytest -q`."""
    if command.program.lower().endswith((".exe", ".cmd", ".bat")):
        file_name = command.program.lower().rpartition("\\")[2]
        command.words[0] = file_name.rpartition(".")[0]
    while command.program in _WRAPPERS or command.words[:2] in (["uv", "run"], ["poetry", "run"]):
        wrapper = command.program
        words = command.words[1:]
        if words[:1] == ["run"]:
            words = words[1:]
        if wrapper == "command" and words[:1] == ["-v"]:  # this only looks the program up
            return
        words = _without_wrapper_arguments(words)
        if wrapper == "xargs" and words:
            words = _with_found_files(words)
        command.words = words
    is_python = command.program.startswith("python") or command.program == "py"
    if is_python and command.words[1:2] == ["-m"]:
        command.words = command.words[2:]


def _without_wrapper_arguments(words: list[str]) -> list[str]:
    while words and _is_wrapper_argument(words[0]):
        if words[0] in _WRAPPER_OPTIONS_WITH_A_VALUE:
            words = words[1:]
        words = words[1:]
    return words


def _is_wrapper_argument(word: str) -> bool:
    if word.startswith("-") or "=" in word or word == "{}":
        return True
    return not word[:1].isalpha() and bool(_DURATION.fullmatch(word))


def _with_found_files(words: list[str]) -> list[str]:
    """The command as `xargs` runs it."""
    if any("{}" in word for word in words):
        return [word.replace("{}", FOUND) for word in words]
    return [*words, FOUND]
