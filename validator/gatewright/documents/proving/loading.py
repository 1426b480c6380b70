"""Tells code that does not compile, parse or import from code that a test found wrong."""

import json
import re
import subprocess
import tomllib
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from gatewright.runners.console import plain
from gatewright.runners.load_failures import load_failure_in

_SYNTAX_CHECKERS = {
    ".sh": ("bash", "-n"),
    ".bash": ("bash", "-n"),
    ".js": ("node", "--check"),
    ".mjs": ("node", "--check"),
    ".cjs": ("node", "--check"),
    ".rb": ("ruby", "-c"),
}


def stops_parsing(path: Path, broken: bytes, environment: Mapping[str, str]) -> bool:
    """Whether the file parses as it is, and does not with the break.

    A file that does not parse either way may be in a dialect, or for a newer version of the language.
    """
    return not _parses(path, broken, environment) and _parses(path, path.read_bytes(), environment)


def failed_to_load(unbroken: str, broken: str, modules: Sequence[Path]) -> str:
    """What the output with the break shows and the other does not, or "". `modules` are broken and only imported."""
    what = load_failure_in(broken, unless_in=unbroken)
    if what:
        return what
    for path in modules:
        # Only Node's stack shows that an exception was thrown while the module loaded.
        at_top_level = re.compile(
            rf"(?m)^[ #]*at .*/{re.escape(path.name)}:\d+:\d+\)?\n[ #]*at (?:Module\._compile|ModuleJob\.run) "
        )
        if len(at_top_level.findall(plain(broken))) > len(at_top_level.findall(plain(unbroken))):
            return "the code cannot be imported"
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
