"""The record of what one installation added, which is all that an upgrade or uninstall may touch."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from gatewright import __version__
from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError
from gatewright.text.validation import violations

FORMAT_VERSION = 1
OWN_FOLDER = "gatewright"


@dataclass
class Manifest:
    """Paths are relative to the host's folder.

    `files` gives the hashes that mark a file as ours and unchanged: one, or two while an upgrade is under way.
    `folders` are those that we made, where "." is the host's folder and ".." the one above it.
    `settings` holds, for each settings file, its text before we first changed it (None if there was no file).
    """

    prefix: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    settings: dict[str, str | None] = field(default_factory=dict)
    release: str = __version__

    def owns_unchanged(self, root: Path, name: str) -> bool:
        path = root / name
        return path.is_file() and not path.is_symlink() and digest(path.read_bytes()) in self.files.get(name, ())

    def save(self, root: Path) -> None:
        text = (json.dumps({"version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n").encode()
        if not manifest_path(root).exists() or manifest_path(root).read_bytes() != text:
            write_atomically(manifest_path(root), text)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def manifest_path(root: Path) -> Path:
    return root / OWN_FOLDER / "manifest.json"


def load_manifest(root: Path) -> Manifest | None:
    path = manifest_path(root)
    if not path.exists():
        return None
    damaged = RefusedError(
        f"{path} is damaged, so nothing was changed. Restore it, or remove the pack's files by hand."
    )
    try:
        stored = json.loads(path.read_bytes())
    except ValueError:
        raise damaged from None
    if isinstance(stored, dict) and isinstance(stored.get("version"), int) and stored["version"] > FORMAT_VERSION:
        raise RefusedError(f"{path} was written by a newer gatewright. Use that to change this installation.")
    if any(violations(stored, "install-manifest")):
        raise damaged
    del stored["version"]
    manifest = Manifest(**stored)
    # A project's manifest may come from someone else's commit.
    names = [*manifest.files, *manifest.settings, *(name for name in manifest.folders if name != "..")]
    if any(PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts for name in names):
        raise damaged
    return manifest
