"""What has been found out about a repository. Paths are relative to its root."""

import shlex
from dataclasses import dataclass, field
from pathlib import PurePosixPath

ROOT = PurePosixPath()


@dataclass
class Draft:
    documents: dict[str, str | list[str]] = field(default_factory=dict)
    """The profile's keys that name documents, with their values."""
    sources_by_check: dict[str, str] = field(default_factory=dict)
    """Each check's command, and the file or setting that suggested it."""
    components: set[PurePosixPath] = field(default_factory=set)
    omissions: list[str] = field(default_factory=list)
    """The scripts that look like checks, but may change files or never end."""

    def add_check(self, folder: PurePosixPath, command: str, source: str | PurePosixPath) -> None:
        """Add a command that is to be run in `folder`."""
        if folder != ROOT:
            target = str(folder)
            # `cd` takes a leading dash or plus for an option, however it is quoted.
            if target.startswith(("-", "+")):
                target = f"./{target}"
            # The subshell lets one shell run every check in turn.
            command = f"(cd {shlex.quote(target)} && {command})"
        self.sources_by_check.setdefault(command, str(source))
