"""Tells code that does not compile or load from code that a test found wrong, by what its language says."""

import re
from collections.abc import Sequence

from gatewright.runners.console import plain

# pytest marks an exception with E, TAP quotes after #, and pnpm puts the package and its script before each line.
_LINE_START = r"^(?:\S+ [\w:-]+: )?(?:E +|[ \t#]*)"
_GO_BUILD_FAILED = r"FAIL\s.* \[(?:build|setup) failed\]"
_SIGNS = {
    "the code does not compile": (
        r"error: (?:could not compile|aborting due to|failed to parse manifest)",
        r"Couldn't compile the test\.",
        _GO_BUILD_FAILED,
        r"\S+\.go:\d+:\d+: ",
        r"\S+(?:\(\d+,\d+\):|:\d+:\d+ -) error (?:TS|CS)\d+:",
        r"(?:\w*Error\b.*: )?(?:Transform|Build) failed with \d+ error",
        r"\S+\.java:\d+: error:|\[ERROR\] COMPILATION ERROR",
        r"\S+\.(?:[ch](?:c|pp|xx)?|mm?|swift):\d+:\d+: (?:fatal )?error:",
        r"(?:collect2|clang): error: (?:ld|linker)",
        r"(?:Indentation|Tab)Error: |SyntaxError: .*\(\S+\.py, line \d+\)",
        r'File ".*\.py", line \d+\n(?:.*\n){0,2}(?:E +)?SyntaxError: ',
        r"\S+\.rb:\d+:.* \(SyntaxError\)$",
    ),
    "the code cannot be imported": (
        r"ImportError while loading conftest|_+ ERROR collecting ",
        r"(?:ModuleNotFound|Import)Error: (?:No module named|cannot import name|Failed to import test)",
        # A module's top level below another frame is being imported. Below runpy's, it is the program.
        r'File ".*", line \d+, in (?!_run_code)\S+\n(?: {4}.*\n)* +File "[^<\n].*", line \d+, in <module>',
        r"(?:error: [\"']|Error(?: \[\w+\])?: )?Cannot find (?:module|package) ['\"]",
        r"\u25cf Test suite failed to run|Exception during run:|FAIL .* \[ \S+ \]$",
        r"SyntaxError: (?:The requested module|Named export) ",
        r"\S+\.rb\b.* \(LoadError\)$|LoadError:|An error occurred while loading ",
        r"\S+\.rb:\d+:in [`']<(?:top \(required\)|class:\w+|module:\w+)>': |from \S+:in [`'](?:Kernel#)?require",
    ),
    "the code uses a name that is not defined": (
        r"(?:\S+\.py:\d+: )?NameError: name '\w+' is not defined",
        r"AttributeError: module '\S+' has no attribute ",
        r"(?:Uncaught )?ReferenceError(?: \[\w+\])?: \S+ is not defined",
        r"(?:NameError:\s+|\S+\.rb:\d+:in .*: )(?:undefined local variable or method|uninitialized constant) ",
    ),
}
_LONGEST_LINE = 1000


def load_failure_in(text: str, unless_in: str = "", imported_files: Sequence[str] = ()) -> str:
    """What the text shows of code that never ran, or "". A sign counts only if it is commoner than in `unless_in`.

    `imported_files` are the names of files that are known not to be the program itself.
    """
    text, unless_in = _short_lines(text), _short_lines(unless_in)
    signs = [(what, sign) for what, group in _SIGNS.items() for sign in group]
    signs += [("the code cannot be imported", _thrown_at_top_level_of(name)) for name in imported_files]
    for what, sign in signs:
        pattern = re.compile(f"(?m){_LINE_START}(?:{sign})")
        if len(pattern.findall(text)) > len(pattern.findall(unless_in)):
            return what
    return ""


def build_failure_in(output: str) -> str:
    """Go runs the tests of the packages that compile, and only its console tells of the others."""
    if re.search(f"(?m)^{_GO_BUILD_FAILED}", _short_lines(output)):
        return "the code does not compile"
    return ""


def _thrown_at_top_level_of(file_name: str) -> str:
    """Node's stack looks the same for the top level of a module and for that of the program."""
    return rf"at .*/{re.escape(file_name)}:\d+:\d+\)?\n{_LINE_START}at (?:Module\._compile|ModuleJob\.run) "


def _short_lines(text: str) -> str:
    """The patterns would take too long on a line of minified code."""
    return "\n".join(line[:_LONGEST_LINE] for line in plain(text).split("\n"))
