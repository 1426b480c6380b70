"""Starts `git status` early, so that it runs while the hook is still importing its modules."""

import os
import select

STATUS_ARGUMENTS = (
    "status",
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
)

_TIMEOUT_SECONDS = 20
_SIGKILL = 9

_running: dict[str, tuple[int, int]] = {}
"""For each working tree, git's process id and the pipe that its output comes through."""


def start_status(top: str) -> None:
    if not hasattr(os, "posix_spawnp"):
        return
    reading, writing = os.pipe()
    command = ["git", "-C", top, "-c", "core.fsmonitor=false", "--no-optional-locks", *STATUS_ARGUMENTS]
    streams = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0)]
    try:
        process = os.posix_spawnp("git", command, os.environ, file_actions=streams)
        _running[top] = (process, reading)
    except OSError:  # asking git in the usual way will report why
        os.close(reading)
    os.close(writing)


def take_status(top: str) -> bytes:
    """Git's output, which can be taken once. It is empty if git was not started, or failed."""
    if top not in _running:
        return b""
    process, reading = _running[top]
    pieces: list[bytes] = []
    while True:
        readable, _, _ = select.select([reading], [], [], _TIMEOUT_SECONDS)
        if not readable:
            cancel()
            return b""
        piece = os.read(reading, 1 << 20)
        if not piece:
            break
        pieces.append(piece)
    del _running[top]
    os.close(reading)
    _, exit_status = os.waitpid(process, 0)
    if exit_status != 0:
        return b""
    return b"".join(pieces)


def cancel() -> None:
    """End any git whose output was not needed after all."""
    while _running:
        _, (process, reading) = _running.popitem()
        os.close(reading)
        os.kill(process, _SIGKILL)
        os.waitpid(process, 0)
