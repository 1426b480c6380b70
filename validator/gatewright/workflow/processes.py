"""The processes that this one descends from, as far as the system shows them. Windows shows none."""

import os
import re
import sys
from collections.abc import Collection
from typing import NamedTuple

_PROC = "/proc"
_MAX_ANCESTORS = 64
_SECONDS_FOR_PS = 5


class Process(NamedTuple):
    """A field that the system will not show, as for another user's process, is empty."""

    parent_id: int
    arguments: list[str]
    variables: dict[str, str]
    """Those that were asked for, as they were when it started. No child can change them."""
    folder: str


def ancestors(variable_names: Collection[str]) -> list[Process]:
    """The parent comes first. Of each environment, only the named variables are kept."""
    if sys.platform == "win32":
        return []
    read = _read_from_proc if os.path.exists(f"{_PROC}/self/stat") else _read_from_ps
    found: list[Process] = []
    process_id = os.getppid()
    while process_id > 0 and len(found) < _MAX_ANCESTORS:
        process = read(process_id, variable_names)
        if not process:
            break
        found.append(process)
        process_id = process.parent_id
    return found


def _read_from_proc(process_id: int, variable_names: Collection[str]) -> Process | None:
    folder = f"{_PROC}/{process_id}"
    # The program's name is in brackets, and may hold anything. The state and the parent follow it.
    fields = _read(f"{folder}/stat").rpartition(")")[2].split()
    if not fields:
        return None
    try:
        working_folder = os.readlink(f"{folder}/cwd")
    except OSError:
        working_folder = ""
    variables = _chosen(_read(f"{folder}/environ").split("\0"), variable_names)
    arguments = _read(f"{folder}/cmdline").rstrip("\0").split("\0")
    return Process(int(fields[1]), arguments, variables, working_folder)


def _read_from_ps(process_id: int, variable_names: Collection[str]) -> Process | None:
    """For macOS and the BSDs. `ps` puts the environment after the arguments, with only spaces between them all."""
    line = _ps("ww", process_id)
    if not line:
        return None
    parent_id, *arguments = line.split()
    assignments = re.split(r" (?=\w+=)", _ps("eww", process_id).removeprefix(line))
    folder = _chosen(assignments, ["PWD"]).get("PWD", "")
    return Process(int(parent_id), arguments, _chosen(assignments, variable_names), folder)


def _ps(options: str, process_id: int) -> str:
    import subprocess  # slow to import, and Linux never needs it here

    command = ["/bin/ps", options, "-o", "ppid=", "-o", "command=", "-p", str(process_id)]
    try:
        done = subprocess.run(command, capture_output=True, check=False, timeout=_SECONDS_FOR_PS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout).strip()


def _chosen(assignments: list[str], names: Collection[str]) -> dict[str, str]:
    pairs = (assignment.partition("=") for assignment in assignments)
    return {name: value for name, _, value in pairs if name in names}


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
