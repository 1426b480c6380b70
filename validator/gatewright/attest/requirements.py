"""Which runs the configuration's `require` asks for, for each changed file."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gatewright.config import FILE_NAME, Config, alternatives, load_config
from gatewright.errors import UsageError
from gatewright.git import require_git
from gatewright.text.globs import matches
from gatewright.workflow.git.refs import commit_of
from gatewright.workflow.records.change import Change
from gatewright.workflow_registry import VARIANTS, full_name

_MAX_BYTES = 2_000_000

Requirement = tuple[str, ...]
"""A finished run of any one of these workflows meets it."""


class _Version(NamedTuple):
    """The configuration as one commit has it, or as the working tree does."""

    configs: dict[str, Config]
    """By folder."""
    declared: set[str]
    """The project's own workflows, in whichever folder. One that has a variant's name keeps it."""


def requirements(change: Change, base_ref: str) -> dict[str, set[Requirement]]:
    """For each changed path, all that it must meet. The base has its say too, so that a change cannot exempt itself."""
    folders = {folder for name in change.files for folder in _folders_above(name)}
    versions = [_as_it_is_now(change, folders)]
    for commit in {change.base, commit_of(change.repository, base_ref)}:
        versions.append(_as_committed(change, commit, base_ref, folders))
    required: dict[str, set[Requirement]] = {name: set() for name in change.files}
    for name in change.files:
        for version in versions:
            required[name].update(_required_by(version, name))
    return required


def _as_it_is_now(change: Change, folders: set[str]) -> _Version:
    version = _Version({}, set())
    for folder in folders | _folders_with_config(change.staging.entries):
        path = os.path.join(change.repository.top, folder, FILE_NAME)
        if not os.path.isfile(path):
            continue
        if folder in folders:
            version.configs[folder] = load_config(path)
        with open(path, "rb") as file:
            version.declared.update(_declared_in(file.read(_MAX_BYTES)))
    return version


def _as_committed(change: Change, commit: str, base_ref: str, folders: set[str]) -> _Version:
    top = change.repository.top
    version = _Version({}, set())
    names = os.fsdecode(require_git(top, "ls-tree", "-r", "-z", "--name-only", commit)).split("\0")
    for folder in _folders_with_config(names):
        data = require_git(top, "cat-file", "blob", f"{commit}:{folder}{FILE_NAME}")
        if folder in folders and b"require" in data:  # or a change that mends a broken file could never pass
            version.configs[folder] = load_config(f"{base_ref}:{folder}{FILE_NAME}", data)
        version.declared.update(_declared_in(data))
    return version


def _folders_with_config(names: Iterable[str]) -> set[str]:
    return {name.removesuffix(FILE_NAME) for name in names if posixpath.basename(name) == FILE_NAME}


def _declared_in(data: bytes) -> list[str]:
    if b"workflows" not in data:
        return []
    try:
        return list(load_config(FILE_NAME, data).workflows)
    except UsageError:  # such a file holds no command either
        return []


def _required_by(version: _Version, name: str) -> Iterator[Requirement]:
    for folder in _folders_above(name):
        if folder not in version.configs:
            continue
        for key, patterns in version.configs[folder].require.items():
            if any(matches(name.removeprefix(folder), pattern) for pattern in patterns):
                yield tuple(_workflow_meant(word, version) for word in alternatives(key))


def _workflow_meant(word: str, version: _Version) -> str:
    if word in VARIANTS and word not in version.declared:
        return full_name(VARIANTS[word], word)
    return word


def _folders_above(name: str) -> list[str]:
    """For "a/b/c.py" they are "", "a/" and "a/b/"."""
    folders = [""]
    for part in name.split("/")[:-1]:
        folders.append(f"{folders[-1]}{part}/")
    return folders
