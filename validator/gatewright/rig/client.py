"""Finds the Claude Code program on the PATH, and runs it without touching the user's account or folder."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

OLDEST_SUPPORTED = "2.1.157"
"""Older versions never load a folder in skills/ as a plugin."""

_TIMEOUT_SECONDS = 120
# For example: 2.1.157 (Claude Code)
_VERSION_LINE = re.compile(r"(\d+\.\d+\.\d+)\S* \(Claude Code\)")
_ACCOUNT_VARIABLE = re.compile(r"ANTHROPIC_.*|CLAUDE.*|.*_PROXY", re.IGNORECASE)
# These decide whether and how hooks run, so a trial has to keep them.
_HOOK_VARIABLE = re.compile(r"CLAUDE_CODE_(?:GIT_BASH_PATH|SHELL.*|SIMPLE|SAFE_MODE|USE_POWERSHELL_TOOL)")


class Client(NamedTuple):
    """An installed Claude Code. `version` is empty if the program did not report one."""

    program: str
    version: str

    @property
    def is_too_old(self) -> bool:
        if not self.version:
            return False
        return _parse_version(self.version) < _parse_version(OLDEST_SUPPORTED)


def find_client(program: str | None = None) -> Client | None:
    """The Claude Code at this absolute path or else on the PATH, if there is one."""
    program = program or _program()
    if not program:
        return None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        output = run_client([program, "--version"], Path(scratch), {"CLAUDE_CONFIG_DIR": scratch})
    match = _VERSION_LINE.search(output)
    if not match:
        return Client(program, version="")
    return Client(program, version=match[1])


def run_client(arguments: list[str], folder: Path, variables: Mapping[str, str]) -> str:
    """Run the client in `folder`. Return everything that it printed, or why it did not finish."""
    environment = without_account() | dict(variables)
    # The output goes to a file, since a hook that is left running would hold a pipe open.
    with tempfile.TemporaryFile() as output:
        try:
            subprocess.call(
                arguments,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"It gave no answer in {_TIMEOUT_SECONDS} seconds."
        except OSError as error:
            return f"{arguments[0]} could not be started: {error.strerror}."
        output.seek(0)
        return output.read().decode("utf-8", "replace")


def without_account() -> dict[str, str]:
    """This process's environment, without what would tie a client to an account."""
    return {name: value for name, value in os.environ.items() if not is_account_variable(name)}


def scratch_variables(scratch: Path, user_folder: Path) -> dict[str, str]:
    """The variables that keep a client's own files in `scratch`, and keep it on the model that it is given."""
    return {
        "CLAUDE_CONFIG_DIR": str(user_folder),
        "CLAUDE_CODE_TMPDIR": str(scratch),
        "XDG_STATE_HOME": str(scratch / "state"),
        # With this, no settings file, not even a managed one, can choose a model that costs money.
        "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST": "1",
    }


def is_account_variable(name: str) -> bool:
    """Whether this environment variable would tie the client to an account, a provider or a running conversation."""
    if _HOOK_VARIABLE.fullmatch(name):
        return False
    return bool(_ACCOUNT_VARIABLE.fullmatch(name))


def _program() -> str | None:
    program = shutil.which("claude", path=os.environ.get("PATH", ""))
    if program is None:
        return None
    return os.path.abspath(program)


def _parse_version(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
