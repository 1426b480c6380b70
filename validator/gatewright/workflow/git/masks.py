"""What a sandbox puts in a working tree to guard some of its paths, which is no part of anyone's work.

Claude Code's sandbox mounts /dev/null over a file that may not be made or read, and an empty folder over a folder that
may not be read. A mount needs something to stand on, so while any sandboxed command runs, the hook outside sees an
empty read-only file where there was none. Which paths are guarded depends on the client's release and on the person's
settings, so they are known by what they are and not by name.
"""

import os
import stat

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def is_placeholder(status: os.stat_result) -> bool:
    """Whether this stands in for a file that does not exist, as seen from inside the sandbox or from outside."""
    if stat.S_ISCHR(status.st_mode):
        return True
    return stat.S_ISREG(status.st_mode) and status.st_size == 0 and not status.st_mode & _WRITABLE


def is_real(top: str, name: str) -> bool:
    """Whether a path that git has listed as untracked holds anything."""
    try:
        return not is_placeholder(os.lstat(os.path.join(top, name)))
    except FileNotFoundError:  # a placeholder goes as soon as its command ends
        return False
    except OSError:  # reading it will report why
        return True


def is_hidden(top: str, name: str) -> bool:
    """Whether the sandbox keeps this process from seeing a tracked file, which git then takes for changed."""
    try:
        return stat.S_ISCHR(os.lstat(os.path.join(top, name)).st_mode)
    except FileNotFoundError:
        return _lies_under_empty_mount(top, name)
    except OSError:
        return False


def _lies_under_empty_mount(top: str, name: str) -> bool:
    folder = os.path.dirname(name)
    while folder:
        path = os.path.join(top, folder)
        if os.path.ismount(path):
            return not os.listdir(path)
        folder = os.path.dirname(folder)
    return False
