"""Gives a copy a git repository of its own, for tests that call git."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

# Git sets these for its hooks, and they would lead every git in the copy to the person's repository.
_LOCATION_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
)


def without_git_locations() -> dict[str, str]:
    """The environment, less the variables that tell git where a repository is."""
    return {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}


def clone(origin: Path, copy: Path) -> None:
    """Make a repository in `copy` that borrows the origin's objects, has the same index, and has no remote."""
    git_dir = f"--git-dir={copy / '.git'}"
    # A failure needs no report: a test that needs git will then fail without its break, which is reported.
    with suppress(OSError, subprocess.SubprocessError):
        _git(copy, "clone", "--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin", str(origin), ".")
        _git(copy, git_dir, "config", "--remove-section", "remote.origin")
        index = _git(origin, "ls-files", "-z", "--stage")
        _git(copy, git_dir, "update-index", "-z", "--index-info", stdin=index)
        for key in ("user.name", "user.email"):
            value = os.fsdecode(_git(origin, "config", key)).strip()
            _git(copy, git_dir, "config", key, value)


def _git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    result = subprocess.run(
        ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments],
        cwd=folder,
        env=without_git_locations(),
        input=stdin,
        capture_output=True,
        check=True,
        timeout=60,
    )
    return result.stdout
