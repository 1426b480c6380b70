"""Paths as a shell or a model spells them."""

import os
import re

FOUND = "$found"
"""Stands in a command for the files that `find` or `xargs` will name."""

_WINDOWS_LONG_PATH_PREFIX = r"^[\\/]{2}\?[\\/](?=\w:)"  # \\?\C:\
_GIT_BASH_DRIVE = r"^(?:/cygdrive)?/([A-Za-z])(?:/|$)"  # /c/


def real_path(folder: str, path: str) -> str:
    """The system's own absolute name for a path, which may be relative to `folder`."""
    if os.name == "nt":
        path = re.sub(_WINDOWS_LONG_PATH_PREFIX, "", path)
        path = re.sub(_GIT_BASH_DRIVE, r"\1:/", path)
    return os.path.realpath(os.path.join(folder, os.path.expanduser(path)))
