"""What has been found out about a repository. Paths are relative to its root."""

import shlex
from dataclasses import dataclass, field
from pathlib import PurePosixPath

ROOT = PurePosixPath()


@dataclass
class Draft:
    documents: dict[str, str | list[str]] = field(default_factory=dict)
    sources_by_check: dict[str, str] = field(default_factory=dict)
    components: set[PurePosixPath] = field(default_factory=set)
    omissions: list[str] = field(default_factory=list)

    def add_check(self, folder: PurePosixPath, command: str, source: str | PurePosixPath) -> None:
        if folder != ROOT:
            # `cd` takes a leading dash or plus for an option, however it is quoted.
            target = f"./{folder}" if str(folder).startswith(("-", "+")) else str(folder)
            # The subshell lets one shell run every check in turn.
            command = f"(cd {shlex.quote(target)} && {command})"
        self.sources_by_check.setdefault(command, str(source))
