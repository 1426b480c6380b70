"""Starts a copy's Cargo builds from the dependencies that the person has already built."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gatewright.documents.proving.files import copy_content, is_folder, is_link, read
from gatewright.documents.proving.survey import Survey, check_deadline


def is_target(folder: Path) -> bool:
    return (folder / ".rustc_info.json").is_file() or (folder / "CACHEDIR.TAG").is_file()


def seed(target: Path, copy: Path, files: Iterable[str], max_bytes: int, deadline: float | None) -> None:
    """Copy the debug builds of the crates that have no manifest among `files`, if they fit.

    The project's own crates are built anew, as their builds hold the original's path and may be stale.
    """
    own = {_package_name(path) for path in files if os.path.basename(path) == "Cargo.toml"}
    fingerprints = [path for path in target.glob("debug/.fingerprint/*-*") if path.name.rpartition("-")[0] not in own]
    hashes = {_hash(path) for path in fingerprints}
    built = [path for path in (*target.glob("debug/build/*"), *target.glob("debug/deps/*")) if _hash(path) in hashes]
    surveys = [Survey(str(path), deadline) for path in (*built, *fingerprints)]
    if sum(survey.size for survey in surveys) > max_bytes:
        return
    for survey in surveys:
        for source, status in survey.entries.items():
            check_deadline(deadline)
            if not is_folder(status) and not is_link(status):
                path = copy / os.path.relpath(source, target)
                path.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError, PermissionError):  # Cargo builds what is missing
                    copy_content(source, str(path))
                    shutil.copystat(source, path)


def _hash(path: Path) -> str:
    """The hash that ends the name of everything that Cargo builds for one crate."""
    return path.name.rpartition("-")[2].partition(".")[0]


def _package_name(manifest: str) -> str:
    import tomllib  # slow to import, and only a Rust project needs it

    try:
        return str(tomllib.loads(read(manifest).decode("utf-8-sig"))["package"]["name"])
    except (ValueError, KeyError, TypeError):
        return ""
