"""Installs, upgrades and removes the pack. Every refusal comes before the first write.

Throughout, `root` is the host's folder, and a `name` is a path relative to it.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from gatewright.atomic import remove_leftovers, write_atomically
from gatewright.errors import RefusedError, UsageError
from gatewright.hosts import DEFAULT_HOST, HOSTS
from gatewright.install import exclusion, settings
from gatewright.install.folders import OWN_FOLDER, RUNTIME, host_folder, manifest_path
from gatewright.install.manifest import Manifest, digest, load_manifest
from gatewright.install.runtime import install_runtime, remove_runtime
from gatewright.install.sources import name_of
from gatewright.install.targets import contents

_VALID_PREFIX = re.compile(r"[a-z\d][a-z\d-]{0,23}")

_SettingsEdits = dict[str, str | None]
"""The new text of each settings file that changes, or None for one that is to be removed."""


@dataclass
class Changes:
    """What an install or uninstall did, or would do. Paths are relative to `root`."""

    root: Path
    prefix: str = ""
    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Files of ours that were left alone because the user has changed them."""
    copied: list[str] = field(default_factory=list)
    """The settings files of which an old manifest held a copy."""
    settings: list[str] = field(default_factory=list)
    """The user's settings files, in which only the hook is added or taken out."""
    has_new_tool: bool = False
    """Whether the private copy of the tool was made or replaced."""


def install(host: str, project: Path | None, prefix: str | None, *, dry_run: bool = False) -> Changes:
    """Install or upgrade the pack. With no `prefix`, an installation keeps the one that it has."""
    if prefix and not _VALID_PREFIX.fullmatch(prefix):
        raise UsageError("A prefix is up to 24 lower-case letters, digits and hyphens, such as gw-.")
    if project and not project.is_dir():
        raise UsageError(f"{project} is not a folder.")

    root = host_folder(host, project)
    installed = load_manifest(root)
    old = installed or Manifest()
    if prefix is None:
        prefix = old.prefix
    wanted = contents(host, project, prefix)
    files = {name: text.encode() for name, text in wanted.files.items()}
    _refuse_clashes(root, files, installed, prefix)

    changes = Changes(root, prefix, copied=list(old.copies))
    new = Manifest(prefix, settings=_empty_settings_parts(root, old, wanted.hooks))
    edits = _plan_settings(host, root, old, new, wanted.hooks)
    new.files = _plan_files(changes, old, files)
    changes.settings = list(edits)
    if dry_run:
        return changes

    folders = sorted({*old.folders, *_missing_folders(root, [*files, *new.settings])})
    _remove_leftovers(root, [*old.files, *files, *old.settings, *new.settings])
    # This is saved first, so that a run that is cut short can be finished or undone.
    _interim_manifest(old, new, folders).save(root)

    changes.has_new_tool = install_runtime(root / RUNTIME)
    for name in changes.written:
        _write_file(root, name, files[name])
    _exclude_personal_settings(root, new.settings)
    _write_settings(root, edits)
    _remove_files(root, changes.removed)
    _remove_empty_folders(root, folders)
    new.folders = [name for name in folders if (root / name).is_dir()]
    new.save(root)
    return changes


def uninstall(host: str, project: Path | None, *, dry_run: bool = False) -> Changes | None:
    """Remove what an installation added. Return None if nothing is installed there."""
    root = host_folder(host, project)
    manifest = load_manifest(root)
    if manifest is None:
        if not dry_run:
            # An install may have been killed while it wrote its first manifest.
            _remove_leftovers(root, [])
        return None

    changes = Changes(root, manifest.prefix, copied=list(manifest.copies))
    edits = _plan_settings(host, root, old=manifest, new=Manifest(), hooks={})
    changes.settings = list(edits)
    for name in manifest.files:
        _plan_removal(changes, manifest, name)
    if dry_run:
        return changes

    _remove_leftovers(root, [*manifest.files, *manifest.settings])
    _write_settings(root, edits)
    _remove_files(root, changes.removed)
    remove_runtime(root / RUNTIME)
    manifest_path(root).unlink()
    _remove_empty_folders(root, manifest.folders)
    return changes


def _refuse_clashes(root: Path, files: dict[str, bytes], installed: Manifest | None, prefix: str) -> None:
    """Refuse to replace or hide anything of the user's."""
    clashes = _find_clashes(root, files, installed)
    if not clashes:
        return
    other_prefix = "gw-"
    if prefix == other_prefix:
        other_prefix = "my-"
    listing = "\n".join(f"  {path}" for path in sorted(clashes))
    raise RefusedError(
        "Nothing was installed. These are not Gatewright's, and it would replace or hide them:\n"
        f"{listing}\n"
        f"Move them, or install under other names with --prefix {other_prefix}"
    )


def _find_clashes(root: Path, files: dict[str, bytes], installed: Manifest | None) -> set[Path]:
    """The user's paths that are in the way of these files. An exact copy of one of ours is not in the way."""
    clashes = set()
    ours = {}
    if installed:
        ours = installed.files
    elif os.path.lexists(root / RUNTIME):
        clashes.add(root / OWN_FOLDER)

    for name, content in files.items():
        path = root / name
        if name in ours or _has_content(path, content):
            continue
        for rival in _rival_names(name):
            if rival not in ours and os.path.lexists(root / rival):
                clashes.add(root / rival)
        for folder in path.parents:
            if os.path.lexists(folder) and not folder.is_dir():
                clashes.add(folder)
    return clashes


def _rival_names(name: str) -> list[str]:
    """The files that this one would replace or hide. A skill and a command of the same name hide each other."""
    if not name.startswith(("skills/", "commands/")):
        return [name]
    stem = name_of(name)
    return [name, f"skills/{stem}/SKILL.md", f"commands/{stem}.md", f"commands/{stem}.toml"]


def _empty_settings_parts(root: Path, old: Manifest, hooks: dict[str, settings.Hooks]) -> dict[str, list[str]]:
    """For each settings file that gets hooks, the parts that the user has left empty, now or at an earlier install."""
    parts = {}
    for name, file_hooks in hooks.items():
        if not file_hooks:
            continue
        path = root / name
        empty_before = old.settings.get(name, [])
        empty_now = settings.empty_parts(path, settings.read_text(path))
        parts[name] = sorted({*empty_before, *empty_now})
    return parts


def _plan_settings(
    host: str, root: Path, old: Manifest, new: Manifest, hooks: dict[str, settings.Hooks]
) -> _SettingsEdits:
    """The edits that put `hooks` in the new manifest's settings files, and take ours out of the others."""
    edits: _SettingsEdits = {}
    for name, empty_parts in (old.settings | new.settings).items():
        path = root / name
        current_text = settings.read_text(path)
        text = settings.in_earlier_layout(path, current_text, old.copies.get(name))
        if name in new.settings:
            if host == DEFAULT_HOST or not HOSTS[host].forms.allows_comments:
                settings.require_plain_json(path, text)
            text = settings.with_hooks(path, text, hooks[name], empty_parts)
        else:
            text = settings.without_hooks(path, text, empty_parts)
        if text is None and current_text is not None and path.is_symlink():
            # We make no links, so this one is the user's. It stays, and so does the file that it leads to.
            text = settings.NEW_FILE
        if text != current_text:
            edits[name] = text
    return edits


def _plan_files(changes: Changes, old: Manifest, files: dict[str, bytes]) -> dict[str, list[str]]:
    """Note in `changes` which files to write, remove and keep. Return the hashes of all that will then be ours."""
    root = changes.root
    hashes = {}
    for name, content in files.items():
        path = root / name
        is_current = _has_content(path, content)
        if not os.path.lexists(path) or old.owns_unchanged(root, name):
            hashes[name] = [digest(content)]
            if not is_current or _is_launcher_that_cannot_run(root, name):
                changes.written.append(name)
        elif name in old.files:
            hashes[name] = [digest(content)]
            if not is_current:
                changes.kept.append(name)

    for name in old.files:
        if name not in files:
            _plan_removal(changes, old, name)
    for name in changes.kept:
        hashes[name] = old.files[name]
    return hashes


def _plan_removal(changes: Changes, manifest: Manifest, name: str) -> None:
    """Note that a file which is no longer wanted is to be removed, or kept if the user has changed it."""
    if manifest.owns_unchanged(changes.root, name):
        changes.removed.append(name)
    elif os.path.lexists(changes.root / name):
        changes.kept.append(name)


def _has_content(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def _is_launcher(name: str) -> bool:
    return name.endswith("/bin/gatewright")


def _is_launcher_that_cannot_run(root: Path, name: str) -> bool:
    return _is_launcher(name) and not os.access(root / name, os.X_OK)


def _missing_folders(root: Path, names: list[str]) -> set[str]:
    """The folders that writing these files will create."""
    folders = set()
    for name in names:
        for folder in Path(name).parents:
            if not (root / folder).exists():
                folders.add(folder.as_posix())
    if not root.parent.exists():
        folders.add("..")
    return folders


def _interim_manifest(old: Manifest, new: Manifest, folders: list[str]) -> Manifest:
    """A manifest that counts both the old and the new version of each file as ours."""
    files = {}
    for name in old.files | new.files:
        old_hashes = old.files.get(name, [])
        new_hashes = new.files.get(name, [])
        files[name] = sorted({*old_hashes, *new_hashes})
    return Manifest(new.prefix, files, folders, old.settings | new.settings)


def _write_file(root: Path, name: str, content: bytes) -> None:
    mode = None
    if _is_launcher(name):
        mode = 0o755
    write_atomically(root / name, content, mode)


def _exclude_personal_settings(root: Path, names: Iterable[str]) -> None:
    for name in names:
        if exclusion.is_personal(name):
            exclusion.exclude(root / name)


def _write_settings(root: Path, edits: _SettingsEdits) -> None:
    for name, text in edits.items():
        path = root / name
        if text is None:
            path.unlink()
            if exclusion.is_personal(name):
                exclusion.forget(path)
        else:
            write_atomically(path, text.encode("utf-8", "surrogateescape"))


def _remove_files(root: Path, names: list[str]) -> None:
    for name in names:
        (root / name).unlink()


def _remove_leftovers(root: Path, names: list[str]) -> None:
    """Remove the temporary files that a killed run left beside the manifest and beside these files."""
    remove_leftovers(manifest_path(root))
    for name in set(names):
        remove_leftovers(root / name)


def _remove_empty_folders(root: Path, names: list[str]) -> None:
    folders = [os.path.normpath(root / name) for name in names]
    # The longest path goes first, so that a folder is tried after those inside it.
    for folder in sorted(folders, key=len, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)
