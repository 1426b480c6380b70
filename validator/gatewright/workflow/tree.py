"""What has changed in the working tree since some moment. It only ever reads."""

import hashlib
import json
import os
import stat

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError
from gatewright.git import git, git_paths
from gatewright.workflow.place import PLAIN_FOLDER, Place
from gatewright.workflow.store import FORMAT_VERSION, DamagedError, Json

# Left by running tests, in projects that have not thought to ignore them.
_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage", "node_modules"}
_NOT_WORK = {*_CACHES, ".git", PLAIN_FOLDER, ".venv", ".DS_Store", "settings.local.json"}
_MAX_FILES_WITHOUT_GIT = 20_000
_HASHED_UP_TO = 5_000_000


def remember(place: Place) -> str:
    """Store the tree as it is now, and return a name for that moment. With git, only what differs from HEAD."""
    head = (git(place.top, "rev-parse", "--verify", "--quiet", "HEAD") or b"").decode().strip()
    files = {path: _fingerprint(place, path) for path in _uncommitted(place, head)}
    data = json.dumps({"version": FORMAT_VERSION, "head": head, "files": files}, sort_keys=True).encode()
    name = hashlib.sha256(data).hexdigest()[:16]
    write_atomically(_file(place, name), data)
    return name


def changed_since(place: Place, moment: str) -> list[str]:
    """Paths from the top of the tree. Committing work that was already there changes nothing."""
    try:
        with open(_file(place, moment), "rb") as file:
            then: Json = json.load(file)
        head, files = then["head"], then["files"]
    except (OSError, ValueError, LookupError, TypeError):
        raise DamagedError(f"{_file(place, moment)} is missing or damaged. Start the feature again.") from None
    fresh = set(_uncommitted(place, head)) - files.keys()
    return sorted(fresh | {path for path, fingerprint in files.items() if _fingerprint(place, path) != fingerprint})


def _uncommitted(place: Place, head: str) -> list[str]:
    """What may differ from that commit. With no commit, everything."""
    if place.has_git:
        tracked = git_paths(place.top, "diff", "--name-only", "--no-renames", "-z", head, "--") if head else None
        others = ("--others", "--exclude-standard") + ("--cached",) * (tracked is None)
        paths = (tracked or []) + (git_paths(place.top, "ls-files", "-z", *others) or [])
    else:
        paths = []
        for folder, folders, names in os.walk(place.top):
            folders[:] = [name for name in folders if name not in _NOT_WORK]
            paths += (place.shown(os.path.join(folder, name)) for name in names)
            if len(paths) > _MAX_FILES_WITHOUT_GIT:
                raise RefusedError(f"Over {_MAX_FILES_WITHOUT_GIT:,} files need git. Run `git init`.")
    return [path for path in paths if _NOT_WORK.isdisjoint(path.split("/"))]


def _fingerprint(place: Place, path: str) -> str:
    full = os.path.join(place.top, path)
    try:
        status = os.lstat(full)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _HASHED_UP_TO:
            return "folder" if stat.S_ISDIR(status.st_mode) else f"{status.st_size} bytes at {status.st_mtime_ns}"
        with open(full, "rb") as file:
            return hashlib.sha256(file.read()).hexdigest()[:20]
    except OSError:
        return "absent"


def _file(place: Place, moment: str) -> str:
    return os.path.join(place.state, "trees", f"{moment}.json")
