"""Finds a break that leaves its file unable to be parsed, before any test is run on it."""

import json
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
    ".rb": ("ruby", "-c"),
}


def stops_parsing(path: Path, broken: bytes, environment: Mapping[str, str]) -> bool:
    """Whether the file parses as it is, and does not with the break.

    A file that does not parse either way may be in a dialect, or for a newer version of the language.
    """
    return not _parses(path, broken, environment) and _parses(path, path.read_bytes(), environment)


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
