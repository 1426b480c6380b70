"""Tells code that does not compile, parse or import from code that a test found wrong."""

import json
import re
import subprocess
import tomllib
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

_SYNTAX_CHECKERS = {
    ".sh": ("bash", "-n"),
    ".bash": ("bash", "-n"),
    ".js": ("node", "--check"),
    ".mjs": ("node", "--check"),
    ".cjs": ("node", "--check"),
}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# pytest marks an exception with E, and TAP quotes a process's output after #.
_RAISED = r"(?:E +|[ #]*)"
_SIGNS = {
    "the code does not compile": (
        r"error: (?:could not compile|aborting due to|failed to parse manifest)",
        r"Couldn't compile the test\.",
        r"FAIL\s.* \[(?:build|setup) failed\]",
        r"\S+\.go:\d+:\d+: ",
        r" *\S+(?:\(\d+,\d+\):|:\d+:\d+ -) error (?:TS|CS)\d+:",
        r" *(?:\w*Error\b.*: )?(?:Transform|Build) failed with \d+ error",
        r"\S+\.java:\d+: error:|\[ERROR\] COMPILATION ERROR",
        r"\S+\.(?:[ch](?:c|pp|xx)?|mm?|swift):\d+:\d+: (?:fatal )?error:",
        r"(?:collect2|clang): error: (?:ld|linker)",
        rf"{_RAISED}(?:Indentation|Tab)Error: ",
    ),
    "the code cannot be imported": (
        r"_+ ERROR collecting |ImportError while loading conftest|[!=]+ .*\d+ errors? during collection",
        rf"{_RAISED}(?:ModuleNotFound|Import)Error: (?:No module named|cannot import name|Failed to import test)",
        # A module's top level below another frame is being imported. Below runpy's, it is the program.
        r' +File ".*", line \d+, in (?!_run_code)\S+\n(?: {4}.*\n)* +File "[^<\n].*", line \d+, in <module>',
        rf"{_RAISED}(?:error: [\"']|Error(?: \[\w+\])?: )Cannot find (?:module|package) ",
        rf"{_RAISED}SyntaxError: (?:The requested module|Named export) ",
        r" *\u25cf Test suite failed to run| *Exception during run:| *FAIL .* \[ \S+ \]$",
    ),
    "the code uses a name that is not defined": (
        rf"{_RAISED}(?:\S+\.py:\d+: )?NameError: name '\w+' is not defined",
        r"(?:FAILED|ERROR) \S+ - NameError\b",
        rf"{_RAISED}(?:Uncaught )?ReferenceError(?: \[\w+\])?: \S+ is not defined",
        r" +error: '\S+ is not defined'\n(?: +code: .*\n)? +name: 'ReferenceError'",
    ),
}


def stops_parsing(path: Path, broken: bytes, environment: Mapping[str, str]) -> bool:
    """Whether the file parses as it is, and does not with the break.

    A file that does not parse either way may be in a dialect, or for a newer version of the language.
    """
    return not _parses(path, broken, environment) and _parses(path, path.read_bytes(), environment)


def failed_to_load(unbroken: str, broken: str, modules: Sequence[Path]) -> str:
    """What the output with the break shows and the other does not, or "". `modules` are broken and only imported."""
    unbroken, broken = (_COLOUR.sub("", output).replace("\r\n", "\n") for output in (unbroken, broken))
    at_top_level = [
        rf"[ #]*at .*/{re.escape(path.name)}:\d+:\d+\)?\n[ #]*at (?:Module\._compile|ModuleJob\.run) "
        for path in modules
    ]
    for what, signs in (*_SIGNS.items(), ("the code cannot be imported", at_top_level)):
        for sign in signs:
            pattern = re.compile(f"(?m)^(?:{sign})")
            if len(pattern.findall(broken)) > len(pattern.findall(unbroken)):
                return what
    return ""


def _parses(path: Path, data: bytes, environment: Mapping[str, str]) -> bool:
    if path.suffix in _SYNTAX_CHECKERS:
        return _checker_accepts(_SYNTAX_CHECKERS[path.suffix], path, data, environment)
    try:
        if path.suffix == ".py":
            with warnings.catch_warnings(action="ignore"):
                compile(data, path.name, "exec", dont_inherit=True)
        elif path.suffix == ".json":
            json.loads(data)
        elif path.suffix == ".toml":
            tomllib.loads(data.decode("utf-8-sig"))
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True


def _checker_accepts(checker: Sequence[str], path: Path, data: bytes, environment: Mapping[str, str]) -> bool:
    # It stands beside the file because the nearest package.json says what kind of module it is.
    sample = path.with_name(f"gatewright-sample{path.suffix}")
    sample.write_bytes(data)
    try:
        done = subprocess.run([*checker, sample], env=environment, capture_output=True, check=False, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return True
    finally:
        sample.unlink()
    return done.returncode == 0
