"""The temporary folder of one run: a copy of the project, and an environment that leads every tool to it."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gatewright.documents.project import Project
from gatewright.documents.proving.copying import Copy
from gatewright.documents.proving.history import without_git_locations
from gatewright.errors import UsageError
from gatewright.git import git

if sys.platform != "win32":
    import fcntl

_PREFIX = "gatewright-prove-"
# A run has this long to lock its new folder before another run may take the folder for abandoned.
_SECONDS_TO_LOCK = 60


class Scratch:
    """A copy of the project, with the folder (`root`) and the environment in which to run commands."""

    def __init__(self, root: Path, top: Path, folder: Path, cargo: Path, deadline: float | None) -> None:
        self.copy = Copy(top, folder / "tree")
        self.root = self.copy.of(root)
        self.environment = _environment(self.copy, folder / "python", cargo)
        self._cargo = cargo
        self._deadline = deadline
        self._is_made = False
        self._failure: OSError | None = None

    def reset(self) -> None:
        """Bring the copy to the project's state. It is made on first use, as malformed proofs need none."""
        if self._failure:
            raise self._failure
        if self._is_made:
            self.copy.restore()
            return
        try:
            self.copy.make(self._deadline)
        except OSError as error:
            self._failure = error
            raise
        self._is_made = True
        if (self.root / "Cargo.toml").is_file() and not os.path.lexists(self.root / "target"):
            # A TEST may run target/debug/NAME.
            self.copy.link(self.root / "target", str(self._cargo))


@contextmanager
def scratch_copy(root: Path, deadline: float | None) -> Iterator[Scratch]:
    """A scratch copy of the project, which is removed when the block ends."""
    top = Project(root).top
    if top != root and _is_ignored(root, top):
        top = root  # the project is no part of the repository above it
    parent = _temporary_folder(top)
    _remove_abandoned(parent)
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        stack.callback(_discard, folder)
        if stack.enter_context(_locked(folder)):
            (folder / "locked").touch()
        cargo = _cargo_cache(root, top)
        if not cargo or not stack.enter_context(_locked(cargo)):
            cargo = folder / "cargo"
        yield Scratch(root, top, folder, cargo, deadline)


def _is_ignored(path: Path, top: Path) -> bool:
    return git(top, "check-ignore", "--quiet", "--", str(path)) is not None


def _temporary_folder(top: Path) -> Path:
    for name in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        folder = Path(name).resolve()
        if folder.is_dir() and not folder.is_relative_to(top):
            return folder
    raise UsageError("The temporary folder is inside the project. Set TMPDIR to one outside it.")


def _remove_abandoned(parent: Path) -> None:
    """Remove the folders of killed runs. The system takes back a killed run's lock, so they can be locked again."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.is_symlink() or _is_about_to_be_locked(folder):
                continue
            with _locked(folder) as is_abandoned:
                if is_abandoned:
                    _discard(folder)


def _is_about_to_be_locked(folder: Path) -> bool:
    if (folder / "locked").exists():
        return False
    age = time.time() - folder.stat().st_mtime
    return age <= _SECONDS_TO_LOCK


def _discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Try to lock a folder for the length of the block, and yield whether that worked."""
    if sys.platform == "win32":
        yield False
        return
    handle = os.open(folder, os.O_RDONLY)
    try:
        is_ours = False
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_ours = True
        yield is_ours
    finally:
        os.close(handle)


def _cargo_cache(root: Path, top: Path) -> Path | None:
    """A folder in the project's `target` that keeps the copy's Cargo builds from one run to the next.

    It is not `target` itself, where Cargo would take a build of the broken copy for the person's own.
    """
    for target in (root / "target", top / "target"):
        if (target / ".rustc_info.json").is_file() and _is_ignored(target, top):
            cache = target / "gatewright-prove"
            with suppress(OSError):
                cache.mkdir(exist_ok=True)
                return cache
    return None


def _environment(copy: Copy, python: Path, cargo: Path) -> dict[str, str]:
    """The environment for commands in the copy. `python` is a new folder for Python's start-up hook."""
    python.mkdir()
    shutil.copy(Path(__file__).with_name("sitecustomize.py"), python)
    environment = without_git_locations()
    for name in ("PATH", "PYTHONPATH", "NODE_PATH", "CLAUDE_PROJECT_DIR"):
        if name in environment:
            environment[name] = copy.remap(environment[name])
    environment.pop("PYTHONPYCACHEPREFIX", None)
    python_path = str(python)
    if environment.get("PYTHONPATH"):
        python_path += os.pathsep + environment["PYTHONPATH"]
    return environment | {
        "PYTHONPATH": python_path,
        "GATEWRIGHT_PROVE_ORIGIN": str(copy.origin),
        "GATEWRIGHT_PROVE_COPY": str(copy.top),
        "PYTHONDONTWRITEBYTECODE": "1",  # bytecode is reused if a file's size and second are unchanged
        "UV_NO_SYNC": "1",  # a sync would point the person's virtualenv at the copy
        "pnpm_config_verify_deps_before_run": "false",  # and so would pnpm with their packages
        "CARGO_TARGET_DIR": str(cargo),
        "CARGO_BUILD_BUILD_DIR": str(cargo),
    }
