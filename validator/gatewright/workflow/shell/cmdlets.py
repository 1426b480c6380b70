"""PowerShell's statements as the POSIX commands that do the same, so that one set of rules judges both."""

import posixpath
import re

from gatewright.text.shell import Command
from gatewright.text.shell.lexer import UNKNOWN
from gatewright.workflow.shell.paths import FOUND
from gatewright.workflow.shell.powershell import Statement, split_statements

# What a cmdlet does, its names, and the parameters that may be given by position.
_CMDLET_TABLE = (
    ("write", "set-content add-content ac clear-content clc", "path value"),
    ("write", "out-file tee-object tee export-csv epcsv export-clixml start-transcript", "path"),
    ("write", "[io.file]::writealltext [io.file]::writealllines [io.file]::writeallbytes", "path value"),
    ("write", "[io.file]::appendalltext [io.file]::appendalllines [io.file]::create", "path value"),
    ("make", "new-item ni", "path"),
    ("fetch", "invoke-webrequest iwr invoke-restmethod irm", ""),
    ("pack", "compress-archive", "path destination"),
    ("unpack", "expand-archive", "path destination"),
    ("rm", "remove-item ri rm del erase rd rmdir [io.file]::delete [io.directory]::delete", "path"),
    ("cp", "copy-item cpi cp copy [io.file]::copy", "path destination"),
    ("mv", "move-item mi mv move [io.file]::move", "path destination"),
    ("rename", "rename-item rni ren", "path newname"),
    ("cd", "set-location sl cd chdir push-location pushd pop-location popd", "path"),
    ("find", "get-childitem gci ls dir get-item gi", "path filter"),
    ("echo", "write-output write echo", "value"),
)
_CMDLETS = {name: (action, positions.split()) for action, names, positions in _CMDLET_TABLE for name in names.split()}
_OUTPUT_PARAMETER = {"write": "path", "fetch": "outfile", "pack": "destination"}

_SWITCHES = "force recurse file directory passthru append nonewline noclobber verbose debug confirm whatif"
_TAKE_A_VALUE = (
    "path value destination newname name filter itemtype outfile target exclude encoding width delimiter depth stream"
    " variable credential attributes compressionlevel stackname erroraction ea errorvariable ev warningaction wa"
    " informationaction progressaction outvariable ov"
)
_SYNONYMS = {
    "literalpath": "path",
    "filepath": "path",
    "pspath": "path",
    "lp": "path",
    "destinationpath": "destination",
    "inputobject": "value",
    "include": "filter",
    "type": "itemtype",
}
_PARAMETER_NAMES = [*_SWITCHES.split(), *_TAKE_A_VALUE.split(), *_SYNONYMS]
_NAMED_ARGUMENT = r"(?s)-(?P<name>-?[A-Za-z]+)(?::(?P<value>.*))?"  # -Path or -Path:a.txt
_NOT_A_FILE = r"(?i)\w{2,}:|nul$"  # such as Env:PATH and HKCU:\Software

_Parameters = dict[str, list[str]]


def as_posix_commands(script: str) -> list[Command]:
    """One command for each statement of a PowerShell script."""
    commands = []
    piped_paths: list[str] = []
    for statement in split_statements(script):
        command = Command(depth=0)
        command.then = statement.then
        command.writes = _paths(statement.writes)
        if statement.variable:
            command.assignments[statement.variable] = _paths(statement.values)[0]
        if statement.is_expression:
            command.words = ["echo", *statement.values]
        elif statement.arguments:
            _translate(statement, command, piped_paths)
        piped_paths = []
        if command.program == "find" and command.then == "|":
            piped_paths = [FOUND]
        commands.append(command)
    return commands


def _translate(statement: Statement, command: Command, piped_paths: list[str]) -> None:
    """Fill in the command for a statement that calls a cmdlet or a program."""
    program = statement.arguments[0][0].lower().replace("[system.", "[").replace("\\", "/")
    arguments = statement.arguments[1:]
    words = [word for argument in arguments for word in argument]
    if program in ("invoke-expression", "iex"):
        command.words = ["pwsh", "-c", *words]
        return
    if program not in _CMDLETS:
        command.words = [word.replace("\\", "/") for word in [program, *words]]
        return
    action, positions = _CMDLETS[program]
    parameters = _bind(arguments, positions)
    command.stdin = "\n".join(parameters.get("value", []))
    if "whatif" not in parameters:
        command.writes += _written_paths(action, parameters)
        command.words = _posix_words(action, parameters, piped_paths)


def _written_paths(action: str, parameters: _Parameters) -> list[str]:
    if action == "make":
        is_directory = "".join(parameters.get("itemtype", [])).lower().startswith("d")
        if is_directory:
            return []
        return _joined(parameters.get("path", ["."]), parameters.get("name", []))
    if action == "unpack":
        return _paths(parameters.get("destination", ["."]))
    if action in _OUTPUT_PARAMETER:
        return _paths(parameters.get(_OUTPUT_PARAMETER[action], []))
    return []


def _posix_words(action: str, parameters: _Parameters, piped_paths: list[str]) -> list[str]:
    default = ["."] if action == "find" else piped_paths
    paths = _joined(parameters.get("path", default), parameters.get("filter", []))
    if action == "rename" and paths:
        folder = posixpath.dirname(paths[0]) or "."
        return ["mv", paths[0], *_joined([folder], parameters.get("newname", [UNKNOWN]))]
    paths = paths or [UNKNOWN]
    if action in ("cp", "mv"):
        return [action, *paths, *_paths(parameters.get("destination", ["."]))]
    if action in ("rm", "cd", "find"):
        return [action, *paths]
    return []


def _bind(arguments: list[list[str]], positions: list[str]) -> _Parameters:
    """Give each argument to its parameter, first by name and then by position."""
    parameters: _Parameters = {}
    unnamed = []
    remaining = iter(arguments)
    for argument in remaining:
        named = re.fullmatch(_NAMED_ARGUMENT, argument[0])
        if not named:
            unnamed.append(argument)
            continue
        name = _full_name(named["name"].lower())
        if named["value"]:
            value = [named["value"], *argument[1:]]
        elif name in _SWITCHES.split():
            value = []
        else:
            value = next(remaining, [])
        parameters[_SYNONYMS.get(name, name)] = value
    free_positions = [name for name in positions if name not in parameters]
    parameters.update(zip(free_positions, unnamed, strict=False))
    return parameters


def _full_name(abbreviation: str) -> str:
    """The parameter that is meant. PowerShell accepts any beginning of a name."""
    if abbreviation in _PARAMETER_NAMES:
        return abbreviation
    for name in _PARAMETER_NAMES:
        if name.startswith(abbreviation):
            return name
    return "force"  # an unknown parameter is taken for a switch that changes no path


def _joined(folders: list[str], names: list[str]) -> list[str]:
    """Each name in each folder, or the folders themselves if there are no names."""
    if not names:
        return _paths(folders)
    return [f"{folder}/{name}" for folder in _paths(folders) for name in _paths(names)]


def _paths(words: list[str]) -> list[str]:
    return [_path(word) for word in words]


def _path(word: str) -> str:
    if re.match(_NOT_A_FILE, word):
        return UNKNOWN
    # A backslash separates folders wherever PowerShell runs.
    return word.replace("\\", "/").replace("${ENV:USERPROFILE}", "${HOME}")
