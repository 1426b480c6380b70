"""Copies and removes single entries of a tree. Paths are strings, as `Path` is slow for a hundred thousand files."""

import os
import shutil
import stat
import sys
from contextlib import suppress

if sys.platform == "darwin":
    import ctypes
elif sys.platform == "linux":
    import fcntl

_FICLONE = 0x40049409


def is_within(path: str, folder: str) -> bool:
    """Whether a path is the folder, or is below it."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def is_link(status: os.stat_result) -> bool:
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return True
    return stat.S_ISLNK(status.st_mode)


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_link(status)


def read(path: str) -> bytes:
    """A file's content, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def copy_content(source: str, copy: str) -> None:
    """Make a new file with the source's bytes. It is never a hard link, through which writes would be shared."""
    if not _reflink(source, copy):
        shutil.copyfile(source, copy)


def _reflink(source: str, copy: str) -> bool:
    """Share the source's blocks until one of the two files is written, if the file system can."""
    is_done = False
    if sys.platform == "darwin":
        is_done = ctypes.CDLL(None).clonefile(os.fsencode(source), os.fsencode(copy), 0) == 0
    elif sys.platform == "linux":
        with open(source, "rb", buffering=0) as old, open(copy, "wb", buffering=0) as new, suppress(OSError):
            fcntl.ioctl(new, _FICLONE, old.fileno())
            is_done = True
    return is_done


def remove(path: str) -> None:
    """Remove whatever is at a path, even if it is read-only. No link is followed."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return
    if is_folder(status):
        os.chmod(path, 0o700)
        for name in os.listdir(path):
            remove(os.path.join(path, name))
        os.rmdir(path)
        return
    if os.name == "nt" and not is_link(status):
        os.chmod(path, 0o600)
    os.unlink(path)
