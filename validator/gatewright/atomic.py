"""Writes that either happen whole or not at all."""

import os
import re
from contextlib import suppress
from io import BufferedWriter


def write_atomically(path: str | os.PathLike[str], data: bytes, mode: int | None = None) -> None:
    """Replace the file's content. It keeps its permissions unless `mode` is given, and a symlink stays a symlink."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    before = os.stat(target) if os.path.exists(target) else None
    if mode is None and before:
        mode = before.st_mode & 0o7777
    scratch = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        # The content may be private, so the file is closed to others until it has its own permissions.
        _create(scratch, data, 0o666 if mode is None else 0o600)
        if before and hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(scratch, before.st_uid, before.st_gid)
        if mode is not None:
            os.chmod(scratch, mode)
        os.replace(scratch, target)
    finally:
        if os.path.exists(scratch):
            os.unlink(scratch)


def remove_leftovers(path: str | os.PathLike[str]) -> None:
    """Remove what a writer of this file left when it was killed."""
    folder, name = os.path.split(os.path.realpath(path))
    with suppress(OSError):
        for entry in os.listdir(folder):
            if re.fullmatch(rf"\.{re.escape(name)}\.[0-9a-f]{{8}}\.tmp", entry):
                os.unlink(os.path.join(folder, entry))


def _create(path: str, data: bytes, mode: int) -> None:
    """Create a file. Where the system allows it, the file has no name until it is whole, so a kill leaves nothing."""
    if hasattr(os, "O_TMPFILE"):
        folder = os.path.dirname(path)
        with suppress(OSError), open(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb") as file:
            _write_to_disk(file, data)
            # Only when it is given a descriptor does Python ask the system to follow the link in /proc.
            os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
            return
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        _write_to_disk(file, data)


def _write_to_disk(file: BufferedWriter, data: bytes) -> None:
    file.write(data)
    file.flush()
    os.fsync(file.fileno())
