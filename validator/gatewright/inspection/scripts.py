"""Finds the scripts in a pack that a command would run."""

import os
import re
from collections import deque
from collections.abc import Iterator
from functools import lru_cache

from gatewright.lint.files import Files
from gatewright.lint.unit import Unit
from gatewright.text.yaml_values import as_text

_PATH_OR_MODULE = re.compile(r"[\w@-][\w./@-]*")
# ${CLAUDE_PLUGIN_ROOT}/, $HOME/ or ~/
_VARIABLE_PREFIX = re.compile(r"\$\{?\w+\}?/|~/")
_PACKAGE_MANAGER = re.compile(r"\b(?:npm|pnpm|yarn|bun) ")
_PRE_OR_POST = re.compile("^(?:pre|post)")
_DATA_SUFFIXES = (".md", ".json", ".txt", ".log")
_MAX_FILES = 30


def scripts_run_by(command: str, unit: Unit) -> Iterator[tuple[str, str]]:
    """The path and text of each of the pack's scripts that a command names, and that those name or import in turn."""
    files = unit.files
    top = files.real(_top_folder(unit))

    # Each text to search, with the folders from which its paths may start.
    pending = deque([(command, [unit.folder, unit.pack.root, top])])
    package = os.path.join(top, "package.json")
    for script in _package_scripts(command, package, files):
        pending.append((script, [top]))
        yield package, script

    seen: set[str] = set()
    while pending:
        text, folders = pending.popleft()
        for path in _code_files_named_in(text, folders, files):
            if path in seen or len(seen) >= _MAX_FILES or not path.startswith(top + os.sep):
                continue
            seen.add(path)
            script = files.text(path)
            pending.append((script, [os.path.dirname(path), unit.pack.root]))
            yield path, script


def _top_folder(unit: Unit) -> str:
    """The folder outside which no script is read."""
    if unit.pack.project:
        return unit.pack.project
    if unit.pack.host:
        return unit.pack.root
    return unit.folder


def _package_scripts(command: str, package: str, files: Files) -> Iterator[str]:
    """The scripts in package.json that a command such as `npm run build` runs, with `prebuild` and `postbuild`."""
    if not _PACKAGE_MANAGER.search(command):
        return
    scripts = files.json_object(package).get("scripts")
    if not isinstance(scripts, dict):
        return
    words = set(command.split())
    for name, script in scripts.items():
        if name in words or _PRE_OR_POST.sub("", name) in words:
            yield as_text(script)


def _code_files_named_in(text: str, folders: list[str], files: Files) -> Iterator[str]:
    for folder in dict.fromkeys(folders):
        listing = files.listing(folder)
        for first_part, relative in _possible_paths(text):
            if first_part not in listing:  # spares most words a system call
                continue
            path = os.path.realpath(os.path.join(folder, relative))
            if os.path.isfile(path) and not path.endswith(_DATA_SUFFIXES):
                yield path


@lru_cache(maxsize=256)
def _possible_paths(text: str) -> list[tuple[str, str]]:
    """Each word read as a path, a hidden path, a Python module and a JavaScript module, each with its first part."""
    words = _PATH_OR_MODULE.findall(_VARIABLE_PREFIX.sub(" ", text[:100_000]))
    paths = []
    for word in dict.fromkeys(words):
        python_module = word.replace(".", "/") + ".py"
        for path in (word, f".{word}", python_module, f"{word}.js"):
            paths.append((path.partition("/")[0], path))
    return paths
