"""The temporary folder of one run: a copy of the project, and an environment that leads every tool to it."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from gatewright.documents.project import Project
from gatewright.documents.proving import cargo
from gatewright.documents.proving.copying import Copy
from gatewright.documents.proving.files import remove
from gatewright.documents.proving.history import without_git_locations
from gatewright.documents.proving.selection import Selection
from gatewright.errors import UsageError
from gatewright.git import git
from gatewright.text.terminal import one_line

if sys.platform != "win32":
    import fcntl

_PREFIX = "gatewright-prove-"
# A run has this long to lock its new folder before another run may take the folder for abandoned.
_SECONDS_TO_LOCK = 60
_LIMIT_VARIABLE = "GATEWRIGHT_COPY_LIMIT_MB"
_DEFAULT_LIMIT_MB = 3_000
_MAX_NAMES_IN_A_FOLDER = 5


class Scratch:
    """A copy of the project, with the folder (`root`) and the environment in which to run commands."""

    def __init__(self, root: Path, top: Path, folder: Path, deadline: float | None, say: Callable[[str], None]) -> None:
        self.copy = Copy(top, folder / "tree")
        self.root = self.copy.of(root)
        self._project_root = root
        self._folder = folder
        self._deadline = deadline
        self._say = say
        self._limit_mb = _limit_mb()
        self._selection: Selection | None = None
        self._failure: OSError | None = None
        # Cargo's builds are kept from one command to the next. A TEST may run target/debug/NAME.
        self._cargo_target = folder / "cargo"
        target = root / "target"
        if (root / "Cargo.toml").is_file() and (cargo.is_target(target) or not target.exists()):
            self._cargo_target = self.root / "target"
        (folder / "python").mkdir()
        shutil.copy(Path(__file__).with_name("sitecustomize.py"), folder / "python")
        self.environment = _environment(self.copy, folder / "python", self._cargo_target)

    def reset(self) -> None:
        """Bring the copy to the project's state. It is made on first use, as malformed proofs need none."""
        if self._failure:
            raise self._failure
        if self._selection:
            self.copy.restore()
            return
        try:
            self._selection = self._make()
        except OSError as error:
            self._failure = error
            raise

    def changed_in_origin(self) -> list[str]:
        """The person's files, ignored ones too, that have changed since the copy was made, from the project's root."""
        if not self._selection:
            return []
        return sorted({self._name(path) for survey in self._selection.surveys for path in survey.changes()})

    def tell_changes(self) -> None:
        names = self.changed_in_origin()
        if not names:
            return
        self._say("These files of yours changed while the tests ran in a copy:")
        for line in _by_folder(names):
            self._say(f"  {one_line(line)}")
        self._say(
            "If nothing else was writing them, a test reaches them by an absolute path. Check them, and the test."
        )

    def _make(self) -> Selection:
        shunned = [str(self._folder)]
        if self._cargo_target == self.root / "target":
            shunned.append(str(self._project_root / "target"))
            self.copy.spare(self._cargo_target)
        limit = self._limit_mb * 1_000_000
        room = shutil.disk_usage(self._folder).free // 2
        origin = self.copy.origin
        selection = Selection(str(origin), str(self._project_root), shunned, min(limit, room), self._deadline)
        for path in selection.left_out:
            if room < limit:
                advice = "the temporary folder has too little room. If a test needs it, set TMPDIR to a larger one."
            else:
                advice = f"it would pass the limit of {self._limit_mb} MB. If a test needs it, raise {_LIMIT_VARIABLE}."
            self._say(f"  {one_line(self._name(path))} is left out of the copy, as {advice}")
        self.copy.make(selection, self._deadline)
        for target in (self._project_root / os.environ.get("CARGO_TARGET_DIR", "target"), origin / "target"):
            if cargo.is_target(target):
                cargo.seed(target, self._cargo_target, selection.entries, selection.bytes_left, self._deadline)
                break
        # Only now is it known what was copied from outside the project.
        self.environment.update(_environment(self.copy, self._folder / "python", self._cargo_target))
        return selection

    def _name(self, path: str) -> str:
        if Path(path).is_relative_to(self.copy.origin.parent):
            return Path(os.path.relpath(path, self._project_root)).as_posix()
        return path


@contextmanager
def scratch_copy(root: Path, deadline: float | None, say: Callable[[str], None] | None = None) -> Iterator[Scratch]:
    """A scratch copy of the project, which is removed when the block ends.

    `say` is told what is left out of the copy and, at the end, which of the person's files have changed.
    """
    root = root.resolve()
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
        scratch = Scratch(root, top, folder, deadline, say or (lambda _: None))
        if say:
            stack.callback(scratch.tell_changes)
        yield scratch


def _limit_mb() -> int:
    value = os.environ.get(_LIMIT_VARIABLE) or str(_DEFAULT_LIMIT_MB)
    if not value.isdecimal():
        raise UsageError(f"{_LIMIT_VARIABLE} must be a whole number of megabytes, such as {_DEFAULT_LIMIT_MB}.")
    return int(value)


def _by_folder(names: list[str]) -> Iterator[str]:
    """The names, with only the first few of each top folder, so that a busy folder hides no other file."""
    groups: dict[str, list[str]] = {}
    for name in names:
        below = name.lstrip("./")
        folder = name.removesuffix(below) + below.partition("/")[0]
        groups.setdefault(folder, []).append(name)
    for folder, group in groups.items():
        yield from group[:_MAX_NAMES_IN_A_FOLDER]
        if len(group) > _MAX_NAMES_IN_A_FOLDER:
            yield f"and {len(group) - _MAX_NAMES_IN_A_FOLDER} more in {folder}"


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
    with suppress(OSError):
        remove(str(folder))  # what is read-only is still there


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


def _environment(copy: Copy, python: Path, cargo_target: Path) -> dict[str, str]:
    """The environment for commands in the copy. `python` is the folder of Python's start-up hook."""
    environment = {name: copy.remap(value) for name, value in without_git_locations().items()}
    environment.pop("PYTHONPYCACHEPREFIX", None)
    python_path = str(python)
    if environment.get("PYTHONPATH"):
        python_path += os.pathsep + environment["PYTHONPATH"]
    return environment | {
        "PYTHONPATH": python_path,
        "GATEWRIGHT_PROVE_ORIGIN": str(copy.origin),
        "GATEWRIGHT_PROVE_COPY": str(copy.top),
        "PYTHONDONTWRITEBYTECODE": "1",  # bytecode is reused if a file's size and second are unchanged
        "UV_NO_SYNC": "1",  # a sync would install the project again for each command
        "pnpm_config_verify_deps_before_run": "false",  # and so would pnpm, which sees that its packages have moved
        "CARGO_TARGET_DIR": str(cargo_target),
        "CARGO_BUILD_BUILD_DIR": str(cargo_target),
    }
