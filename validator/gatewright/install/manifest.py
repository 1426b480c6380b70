"""The record of what one installation added, which is all that an upgrade or uninstall may touch."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from gatewright import __version__
from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError
from gatewright.install.folders import manifest_path
from gatewright.install.settings import empty_parts
from gatewright.text.validation import violations

FORMAT_VERSION = 2


@dataclass
class Manifest:
    """What one installation added. Paths are relative to the host's folder."""

    prefix: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)
    """The hashes that mark each file as ours and unchanged: one, or two while an upgrade is under way."""
    folders: list[str] = field(default_factory=list)
    """The folders that we made, where "." is the host's folder and ".." is the one above it."""
    settings: dict[str, list[str]] = field(default_factory=dict)
    """For each settings file, the parts that were empty before we first changed it."""
    release: str = __version__
    copies: dict[str, str] = field(default_factory=dict)
    """The earlier texts of the settings files, which version 1 stored. They may be private, and are never saved."""

    def owns_unchanged(self, root: Path, name: str) -> bool:
        """Whether this file is still as we installed it, and so may be replaced or removed."""
        path = root / name
        # We install no links. So a link is the user's, even if it leads to the very text that we installed.
        if path.is_symlink():
            return False
        if not path.is_file():
            return False
        # Git may have given a clone other line endings, which is no change of the user's.
        with_lf = path.read_bytes().replace(b"\r\n", b"\n")
        with_crlf = with_lf.replace(b"\n", b"\r\n")
        hashes = self.files.get(name, [])
        return digest(with_lf) in hashes or digest(with_crlf) in hashes

    def save(self, root: Path) -> None:
        """Write the manifest in the host's folder, unless it is up to date already."""
        stored = {"version": FORMAT_VERSION, **asdict(self)}
        del stored["copies"]
        content = (json.dumps(stored, indent=2) + "\n").encode()
        path = manifest_path(root)
        if not path.exists() or path.read_bytes() != content:
            write_atomically(path, content)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def load_manifest(root: Path) -> Manifest | None:
    """The manifest in the host's folder, or None if nothing is installed. One that cannot be trusted is refused."""
    path = manifest_path(root)
    if not path.exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
    except ValueError:
        raise _damaged(path) from None
    if _is_newer_format(stored):
        raise RefusedError(f"{path} was written by a newer gatewright. Use that to change this installation.")
    if any(violations(stored, "install-manifest")):
        raise _damaged(path)

    version = stored.pop("version")
    if version == 1:
        _upgrade_from_version_1(path, stored)
    manifest = Manifest(**stored)
    # A project's manifest may come from someone else's commit.
    if _leads_outside(manifest):
        raise _damaged(path)
    return manifest


def _damaged(path: Path) -> RefusedError:
    return RefusedError(f"{path} is damaged, so nothing was changed. Restore it, or remove Gatewright's files by hand.")


def _is_newer_format(stored: Any) -> bool:
    if not isinstance(stored, dict):
        return False
    version = stored.get("version")
    return isinstance(version, int) and version > FORMAT_VERSION


def _upgrade_from_version_1(path: Path, stored: dict[str, Any]) -> None:
    """Version 1 stored the whole text of each settings file, where version 2 lists its empty parts."""
    texts = stored["settings"]
    stored["copies"] = {name: text for name, text in texts.items() if text}
    stored["settings"] = {name: empty_parts(path, text) for name, text in texts.items()}


def _leads_outside(manifest: Manifest) -> bool:
    """Whether the manifest names a path outside the host's folder, other than the folder just above it."""
    folders = [name for name in manifest.folders if name != ".."]
    for name in [*manifest.files, *manifest.settings, *folders]:
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            return True
    return False
