"""Finds what a project uses outside its own folder. That is copied too, as a test may write to it."""

import glob
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from gatewright.documents.proving.files import is_within, read
from gatewright.documents.proving.survey import is_environment

# Tools look for these in every folder above the one in which they run.
_FOUND_ABOVE = (
    "node_modules",
    ".cargo/config.toml",
    ".node-version",
    ".nvmrc",
    ".python-version",
    ".ruby-version",
    ".tool-versions",
    "mise.toml",
    "rust-toolchain",
    "rust-toolchain.toml",
)
_PYTHON_PROJECT_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "environment.yml")
_INSTALLED = ("/bin", "/etc", "/lib", "/lib64", "/nix", "/opt/homebrew", "/sbin", "/usr", "/Library", "/System")
_SYSTEM_TOPS = (*_INSTALLED, "/dev", "/home", "/opt", "/proc", "/root", "/run", "/sys", "/tmp", "/var", "/Users")

_UPWARD_PATH = re.compile(r"\.\.[/\\]+(?:\.\.[/\\]+)*[\w.@+-]+")
# A name that code joins to a parent folder: `"..", "lib"`, `.parent / "lib"` or `dirname(root), "lib"`.
_JOINED_NAME = re.compile(r"""(?:\.\.["']|\.parent|\.parents\[\d\]|dirname\(.{0,80}?\))\s*[,/]\s*["']([\w.@+-]+)""")
_PROGRAM_FOLDER = re.compile(r"(?<![\w.~/-])(~?/[\w./@+-]+)/bin/")


def is_installed(path: str) -> bool:
    """Whether a path is a program, a device or a part of the system, which tests use and do not write."""
    if os.path.isfile(path):
        # Some file systems call every file executable.
        if os.path.basename(os.path.dirname(path)) == "bin" and os.access(path, os.X_OK):
            return True
    elif not os.path.isdir(path):
        return os.path.exists(path)
    if is_within(path, "/usr/src"):  # containers keep projects there
        return False
    return any(is_within(path, folder) for folder in _INSTALLED)


def with_its_dependencies(path: str) -> str:
    """A package in a `node_modules` imports those beside it, so the whole of that folder is needed."""
    before, folder, _ = path.partition(f"{os.sep}node_modules{os.sep}")
    if not folder:
        return path
    return os.path.join(before, "node_modules")


def found_above(origin: str) -> Iterator[str]:
    for folder in Path(origin).parents:
        for name in _FOUND_ABOVE:
            yield str(folder / name)


def named_in(file: str, text: str, top: str) -> Iterator[str]:
    """The paths beside or above `top` that one of its files may mean. They need not exist."""
    beside = os.path.dirname(top)
    candidates = [os.path.join(beside, name) for name in set(_JOINED_NAME.findall(text))]
    for written in set(_UPWARD_PATH.findall(text)):
        parts = re.split(r"[/\\]+", written)
        from_file = os.path.normpath(os.path.join(os.path.dirname(file), *parts))
        candidates.append(from_file)
        if not is_within(from_file, top) or not glob.glob(glob.escape(from_file) + "*"):
            candidates.append(os.path.join(beside, parts[-1]))  # it may start from where a command runs
    for path in map(os.path.normpath, candidates):
        if not is_within(path, top) and path not in _SYSTEM_TOPS:
            yield path


def environments_named_in(text: str, origin: str) -> Iterator[str]:
    """The Python environments whose programs a text names in full, and in which the project is installed."""
    if "/bin/" in text:
        for written in set(_PROGRAM_FOLDER.findall(text)):
            folder = os.path.expanduser(written)
            if is_environment(folder) and _has_installed(folder, origin):
                yield folder


def active_environments(origin: str, root: str) -> Iterator[str]:
    """The Python environments that a bare `pip` or `uv` would write to, if they are this project's."""
    folders = [os.environ.get(name, "") for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")]
    folders.append(os.path.dirname(os.path.dirname(shutil.which("python") or "")))
    is_python_project = any(os.path.isfile(os.path.join(root, name)) for name in _PYTHON_PROJECT_FILES)
    for folder in folders:
        if os.path.isabs(folder) and is_environment(folder) and (is_python_project or _has_installed(folder, origin)):
            yield folder


def _has_installed(environment: str, origin: str) -> bool:
    for packages in ("lib/*/site-packages", "Lib/site-packages"):
        for pattern in ("*.pth", "*.egg-link", "__editable__*.py", "*.dist-info/direct_url.json"):
            for path in glob.glob(os.path.join(glob.escape(environment), packages, pattern)):
                if os.fsencode(origin) in read(path):
                    return True
    return False
