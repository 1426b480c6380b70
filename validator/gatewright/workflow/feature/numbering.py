"""Spec numbers that no other branch or worktree has taken."""

import os
from contextlib import suppress

from gatewright.documents.specs import spec_number
from gatewright.git import git, git_paths
from gatewright.workflow.feature.model import feature_store
from gatewright.workflow.place import Place
from gatewright.workflow.store import DamagedError


def next_number(place: Place, specs: str) -> str:
    """`specs` is the folder's path from the top of the tree. The number is as wide as the project's others."""
    listing = os.fsdecode(git(place.top, "worktree", "list", "--porcelain") or b"").splitlines()
    trees = {place.top, *(line.removeprefix("worktree ") for line in listing if line.startswith("worktree "))}
    paths: list[str] = []
    for tree in trees:
        with suppress(OSError):
            paths += os.listdir(os.path.join(tree, specs))
        with suppress(OSError, DamagedError):  # given out, and not yet written
            records = feature_store(Place(tree)).read()["features"].values()
            paths += (record["spec"] for record in records if record["status"] == "running")
    branches = (git(place.top, "for-each-ref", "--format=%(objectname)", "refs/heads") or b"").decode().split()
    for commit in set(branches):
        paths += git_paths(place.top, "ls-tree", "-z", "--name-only", commit, "--", f"{specs}/") or []
    names = [name for name in map(os.path.basename, paths) if spec_number(name) is not None]
    width = max((len(name) - len(name.lstrip("0123456789")) for name in names), default=3)
    return str(max((spec_number(name) or 0 for name in names), default=0) + 1).zfill(max(width, 3))
