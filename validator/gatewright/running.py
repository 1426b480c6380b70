"""Runs a command that the user asked for, with a time limit."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from typing import NamedTuple

_OUTPUT_KEPT = 4_000


class Outcome(NamedTuple):
    """`status` is None if the time ran out. `output` is the end of what it printed."""

    status: int | None
    output: str


def run_command(command: str, folder: str | os.PathLike[str], seconds: float) -> Outcome:
    """When it ends or the time runs out, whatever it started is ended too."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [shutil.which("bash") or "sh", "-ec" if "\n" in command else "-c", command.replace("\0", "")],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        status = None
        try:
            with suppress(subprocess.TimeoutExpired):
                status = process.wait(seconds)
        finally:
            with suppress(OSError, AttributeError):  # it has all ended, or this is Windows
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
        output.seek(max(0, os.fstat(output.fileno()).st_size - _OUTPUT_KEPT))
        return Outcome(status, output.read(_OUTPUT_KEPT).decode("utf-8", "replace"))
