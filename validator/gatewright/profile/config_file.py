"""Creates gatewright.yaml, and never replaces one."""

import os
from pathlib import Path

import yaml

CONFIG_NAME = "gatewright.yaml"


def create(path: Path, project: str) -> bool:
    """Write a new settings file with this profile. Return False if the name is taken."""
    try:
        # Exclusive creation refuses anything of that name, a broken link included.
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(f"version: 1\n{project}".encode())
    except OSError:
        # Half a file would make the next run refuse.
        path.unlink()
        raise
    return True


def lacks_project(path: Path) -> bool:
    """Whether the file holds readable settings to which `project:` can be added."""
    if not os.path.isfile(path):
        return False
    try:
        document = yaml.compose(path.read_text(encoding="utf-8"), yaml.SafeLoader)
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        return False
    if isinstance(document, yaml.MappingNode):
        return all(key.value != "project" for key, _ in document.value)
    return document is None or document.tag == "tag:yaml.org,2002:null"
