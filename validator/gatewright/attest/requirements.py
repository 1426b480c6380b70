"""Which runs the configuration's `require` asks for, for each changed file."""

import os
import posixpath
from collections.abc import Iterator

from gatewright.config import FILE_NAME, Config, alternatives, load_config
from gatewright.git import require_git
from gatewright.text.globs import matches
from gatewright.workflow.git.refs import commit_of
from gatewright.workflow.records.change import Change

Requirement = tuple[str, ...]
"""A finished run of any one of these workflows meets it."""


def requirements(change: Change, base_ref: str) -> dict[str, set[Requirement]]:
    """For each changed path, all that it must meet."""
    configs = _configs(change, base_ref, {folder for name in change.files for folder in _folders_above(name)})
    required: dict[str, set[Requirement]] = {}
    for name in change.files:
        required[name] = set()
        for folder in _folders_above(name):
            for config in configs[folder]:
                required[name].update(_required_by(config, name.removeprefix(folder)))
    return required


def _configs(change: Change, base_ref: str, folders: set[str]) -> dict[str, list[Config]]:
    """Each folder's configuration as it is now, and as the base has it, so that a change cannot exempt itself."""
    top = change.repository.top
    configs: dict[str, list[Config]] = {folder: [] for folder in folders}
    for folder in folders:
        path = os.path.join(top, folder, FILE_NAME)
        if os.path.isfile(path):
            configs[folder].append(load_config(path))
    for commit in {change.base, commit_of(change.repository, base_ref)}:
        for name in os.fsdecode(require_git(top, "ls-tree", "-r", "-z", "--name-only", commit)).split("\0"):
            folder = name.removesuffix(FILE_NAME)
            if posixpath.basename(name) != FILE_NAME or folder not in folders:
                continue
            data = require_git(top, "cat-file", "blob", f"{commit}:{name}")
            if b"require" in data:  # or a change that mends a broken file could never pass
                configs[folder].append(load_config(f"{base_ref}:{name}", data))
    return configs


def _required_by(config: Config, name: str) -> Iterator[Requirement]:
    for key, patterns in config.require.items():
        if any(matches(name, pattern) for pattern in patterns):
            yield alternatives(key)


def _folders_above(name: str) -> list[str]:
    """For "a/b/c.py" they are "", "a/" and "a/b/"."""
    folders = [""]
    for part in name.split("/")[:-1]:
        folders.append(f"{folders[-1]}{part}/")
    return folders
