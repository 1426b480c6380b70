"""A private copy of the tool and its libraries, so that hooks outlive the checkout that installed them."""

import compileall
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from importlib.util import cache_from_source
from pathlib import Path

import gatewright
from gatewright.pack import PACK_FOLDERS, pack_root

_Files = dict[str, Path | bytes]
"""For each path in the copy, the file to copy there or else its content."""

_TIMEOUT_SECONDS = 120
_INTERPRETER_FILE = "interpreter"
_LIBRARIES = {
    "pyyaml": "yaml",
    "python-frontmatter": "frontmatter",
    "jsonschema": "jsonschema",
    "markdown-it-py": "markdown_it",
    "wcmatch": "wcmatch.glob",
    "junitparser": "junitparser",
}
"""Each distribution that the hook needs, and a module to import in order to check it."""
_NOT_NEEDED_BY_THE_HOOK = ("shtab",)
_SKIPPED_FOLDERS = {"..", "__pycache__", "tests", "benchmarks"}
# What ends the name in a requirement such as "attrs>=22.2.0".
_END_OF_NAME = re.compile(r"[^\w.-]")
_START_SCRIPT = """\
import os
import sys

sys.path.insert(0, __file__[: -len("/start.py")])
from gatewright.__main__ import main

status = main()
if sys.argv[1:2] == ["hook"]:  # the host is waiting, and Python's own tidying up would take a tenth of the time
    sys.stdout.flush()
    os._exit(status)
sys.exit(status)
"""


def install_runtime(folder: Path) -> bool:
    """Build a new copy beside the old one and swap it in. Return False if the old one was up to date."""
    files = _runtime_files()
    new, old = _swap_folders(folder)
    _remove_folders(new, old)
    if _is_up_to_date(folder, files):
        return False
    try:
        for name, source in files.items():
            _copy(source, new / name)
        compileall.compile_dir(new / "gatewright", ddir=folder / "gatewright", quiet=2)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        # If the swap stopped halfway, the old copy goes back.
        if old.exists() and not folder.exists():
            old.rename(folder)
        _remove_folders(new, old)
    return True


def remove_runtime(folder: Path) -> None:
    _remove_folders(folder, *_swap_folders(folder))


def interpreter_fault(folder: Path) -> str:
    """A message if the Python that the copy was made for has gone, or ""."""
    try:
        python = _recorded_interpreter(folder)
    except OSError:
        return ""  # A clone has no private copy, and may do without.
    if os.path.isfile(python):
        return ""
    return (
        f"{python}, the Python that installed Gatewright, has gone. Another on the PATH runs the hook, "
        "but may not load every library. Run `gatewright install` again."
    )


def import_fault(folder: Path) -> str:
    """Why the copy cannot load its libraries, or "". A hook would find that out only at a stop, which is too late."""
    if not (folder / _INTERPRETER_FILE).is_file():
        return ""  # A clone has no private copy, and may do without.
    python = _recorded_interpreter(folder)
    modules = ", ".join(_LIBRARIES.values())
    program = f"import sys; sys.path.insert(0, sys.argv[1]); import {modules}"
    try:
        process = subprocess.run(
            [python, "-I", "-S", "-c", program, folder],
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = str(error)
    else:
        if process.returncode == 0:
            return ""
        traceback = process.stderr.decode("utf-8", "replace").strip()
        reason = traceback.split("\n")[-1]
    return (
        f"The copy of the tool in {folder} cannot load, so nothing can be approved: {reason}. "
        "Install Gatewright afresh with pipx or uv, and run `gatewright install` again."
    )


def _interpreter_record() -> bytes:
    """The content of the file that tells the launchers which Python to run."""
    # A virtual environment may be a temporary one, so this names the Python behind it.
    python = getattr(sys, "_base_executable", sys.executable)
    line = os.path.realpath(python) + "\n"
    record = os.fsencode(line)
    if sys.platform == "win32":
        # cmd.exe reads a file in the console's code page, and takes whichever line names a file.
        record += line.encode("oem", "replace")
    return record


def _recorded_interpreter(folder: Path) -> str:
    lines = (folder / _INTERPRETER_FILE).read_bytes().split(b"\n")
    return os.fsdecode(lines[0])


def _swap_folders(folder: Path) -> tuple[Path, Path]:
    """Where the new copy is built, and where the old one waits during the swap."""
    return folder.with_suffix(".new"), folder.with_suffix(".old")


def _remove_folders(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _is_up_to_date(folder: Path, files: _Files) -> bool:
    for name, source in files.items():
        path = folder / name
        if not path.is_file() or path.read_bytes() != _content(source):
            return False
    return True


def _content(source: Path | bytes) -> bytes:
    if isinstance(source, Path):
        return source.read_bytes()
    return source


def _copy(source: Path | bytes, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(_content(source))
    if isinstance(source, Path) and source.suffix == ".py":
        with suppress(OSError):
            _copy_bytecode(source, target)


def _copy_bytecode(source: Path, target: Path) -> None:
    """Reuse a module's bytecode, since compiling would take most of an install's time."""
    # Bytecode is valid only for a source file with the same modification time.
    modified = source.stat().st_mtime
    os.utime(target, (modified, modified))
    bytecode = Path(cache_from_source(str(source)))
    _copy(bytecode.read_bytes(), target.parent / "__pycache__" / bytecode.name)


def _runtime_files() -> _Files:
    """Everything that the copy consists of."""
    files: _Files = {
        ".gitignore": b"*\n",
        "start.py": _START_SCRIPT.encode(),
        _INTERPRETER_FILE: _interpreter_record(),
    }
    files.update(_folder_files(Path(gatewright.__file__).parent, "gatewright"))
    for name in PACK_FOLDERS:
        files.update(_folder_files(pack_root() / name, f"gatewright/_pack/{name}"))
    for distribution in _needed_distributions():
        files.update(_distribution_files(distribution))
    return files


def _folder_files(folder: Path, destination: str) -> _Files:
    files: _Files = {}
    for path in folder.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            name = path.relative_to(folder).as_posix()
            files[f"{destination}/{name}"] = path
    return files


def _needed_distributions() -> Iterator[metadata.Distribution]:
    """The tool's libraries, and everything that they require in turn."""
    pending = [*_LIBRARIES, *_NOT_NEEDED_BY_THE_HOOK]
    seen = set(pending)
    while pending:
        try:
            distribution = metadata.distribution(pending.pop(0))
        except metadata.PackageNotFoundError:
            continue  # It is needed only on some other version of Python.
        yield distribution
        for requirement in distribution.requires or []:
            name = _END_OF_NAME.split(requirement)[0]
            if "extra" not in requirement and name not in seen:
                seen.add(name)
                pending.append(name)


def _distribution_files(distribution: metadata.Distribution) -> _Files:
    files: _Files = {}
    for file in distribution.files or []:
        if _SKIPPED_FOLDERS.isdisjoint(file.parts) and os.path.isfile(file.locate()):
            files[file.as_posix()] = Path(file.locate())
    return files
