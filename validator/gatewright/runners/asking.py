"""The temporary folder and the environment through which one command's runners are asked for their reports."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

_HOOKS = Path(__file__).with_name("hooks")
_REQUEST = "GATEWRIGHT_TEST_REPORT"
# What may stand before an assignment that the shell carries out. JavaScript reads this pattern too.
_BEFORE_ASSIGNMENT = (
    r"""^(?:(?:[^'"`<\\]|'[^']*'|"[^"\\]*")*?[;&|(\n])??[ \t]*(?:(?:env|export|cross-env|\w+=[^\s'"]*) +)*"""
)


class Request:
    """The hooks find it in the environment, and take back what was added before any test starts a program."""

    def __init__(self, folder: Path, root: str, environment: Mapping[str, str]) -> None:
        self.folder = folder
        self.root = root
        self.reports = folder / "reports"
        self.reports.mkdir()
        self.original_environment = environment
        self._added: dict[str, dict[str, str]] = {}
        self._set: dict[str, str] = {}

    def copy_hooks(self, folder_name: str, *names: str) -> Path:
        """Copy hooks into a folder of their own, and return it."""
        folder = self.folder / folder_name
        folder.mkdir(exist_ok=True)
        for name in names:
            shutil.copyfile(_HOOKS / name, folder / name)
        return folder

    def make_wrapper(self, runner: str) -> Path:
        """Make a program of this name that runs gatewright_wrapper.py."""
        folder = self.copy_hooks(runner, "gatewright_wrapper.py")
        start = shlex.join([sys.executable, "-I", "-S", str(folder / "gatewright_wrapper.py"), runner])
        program = folder / runner
        program.write_bytes(os.fsencode(f'#!/bin/sh\nexec {start} "$@"\n'))
        program.chmod(0o700)
        return program

    def wrapper_reports(self, runner: str) -> list[tuple[str, str]]:
        """For each run that the wrapper saw, in order: its folder from the root, and what it printed."""
        found = []
        for path in sorted(self.reports.glob(f"*.{runner}")):
            folder, _, printed = path.read_bytes().decode("utf-8", "replace").partition("\n")
            found.append((os.path.relpath(folder or self.root, self.root), printed))
        return found

    def prepend(self, variable: str, text: str, separator: str = os.pathsep) -> None:
        self._added[variable] = {
            "text": text,
            "separator": separator,
            "assignment": rf"{_BEFORE_ASSIGNMENT}{variable}=(?![\s;]|''|\"\"|$)",
            "kept": shlex.quote(text + separator),
        }

    def set(self, variable: str, value: str) -> None:
        """Unlike what `prepend` adds, this stays for the programs that a test starts."""
        self._set[variable] = value

    def keeping(self, command: str) -> str:
        """The command, changed so that an assignment such as `PYTHONPATH=src pytest` keeps what was added."""
        if os.name != "posix":
            return command  # Git's bash converts a list of paths only if all of them are in its own form
        for added in self._added.values():
            found = re.match(added["assignment"], command)
            if found:
                command = found[0] + added["kept"] + command[found.end() :]
        return command

    def was_out_of_reach(self, output: str) -> bool:
        """Whether Node or Go stopped because it could not open a hook, as under `node --permission`."""
        complaints = ("resource: '", "Cannot find module '", "fork/exec ")
        return any(f"{complaint}{self.folder}" in output for complaint in complaints)

    def environment(self) -> dict[str, str]:
        environment = dict(self.original_environment) | self._set
        for variable, added in self._added.items():
            parts = [added["text"], environment.get(variable, "")]
            environment[variable] = added["separator"].join(filter(None, parts))
        environment[_REQUEST] = json.dumps({"reports": str(self.reports), "root": self.root, "added": self._added})
        return environment
