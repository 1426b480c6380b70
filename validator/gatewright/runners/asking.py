"""The temporary folder and the environment through which one command's runners are asked for their reports."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

_HOOKS = Path(__file__).with_name("hooks")
_REQUEST = "GATEWRIGHT_TEST_REPORT"


class Request:
    """The hooks find it in the environment, and take back what was added before any test starts a program."""

    def __init__(self, folder: Path, root: str, environment: Mapping[str, str]) -> None:
        self.folder = folder
        self.root = root
        self.reports = folder / "reports"
        self.reports.mkdir()
        self.original_environment = environment
        self._added: dict[str, dict[str, str]] = {}

    def copy_hooks(self, folder_name: str, *names: str) -> Path:
        """Copy hooks into a folder of their own, and return it."""
        folder = self.folder / folder_name
        folder.mkdir(exist_ok=True)
        for name in names:
            shutil.copyfile(_HOOKS / name, folder / name)
        return folder

    def prepend(self, variable: str, text: str, separator: str = os.pathsep) -> None:
        self._added[variable] = {"text": text, "separator": separator}

    def environment(self) -> dict[str, str]:
        environment = dict(self.original_environment)
        for variable, added in self._added.items():
            parts = [added["text"], environment.get(variable, "")]
            environment[variable] = added["separator"].join(filter(None, parts))
        environment[_REQUEST] = json.dumps({"reports": str(self.reports), "root": self.root, "added": self._added})
        return environment
