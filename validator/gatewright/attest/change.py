"""What has changed since the merge base, and which runs the configuration requires for it."""

import os
import posixpath

from gatewright.config import FILE_NAME, Config, load_config
from gatewright.errors import GitError, UsageError
from gatewright.git import require_git
from gatewright.text.globs import matches
from gatewright.workflow.git.refs import git_line
from gatewright.workflow.git.snapshot import Snapshot, content_hash
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository

_DEFAULT_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")


class Change:
    """The working tree compared with its merge base with `ref`. `files` has the hash of each changed path."""

    def __init__(self, folder: str, ref: str | None) -> None:
        self.repository = Repository(folder)
        if not self.repository.has_git:
            raise UsageError("attest needs a git repository.")
        try:
            status = Status(self.repository)
        except GitError as error:
            raise UsageError(str(error)) from None
        self.ref = ref or self._default_branch()
        self.tip = self._commit_of(self.ref)
        if not self.tip:
            raise UsageError(f"There is no commit {ref}.")
        self.base = git_line(self.repository, "merge-base", self.tip, "HEAD")
        if not self.base:
            raise UsageError(f"HEAD shares no commit with {self.ref}. In a shallow clone, fetch the history.")
        self.files = Snapshot.take(self.repository, status, self.base).files

    def content_of(self, name: str) -> str:
        """The hash of a file as it is now, whether or not it has changed."""
        return self.files.get(name) or content_hash(self.repository, name)

    def required_workflows(self) -> dict[str, set[str]]:
        """For each changed path, the workflows that must cover it."""
        configs = self._configs({folder for name in self.files for folder in _folders_above(name)})
        required: dict[str, set[str]] = {}
        for name in self.files:
            required[name] = set()
            for folder in _folders_above(name):
                for config in configs[folder]:
                    required[name].update(_required_by(config, name.removeprefix(folder)))
        return required

    def _default_branch(self) -> str:
        for ref in _DEFAULT_BASES:
            if self._commit_of(ref):
                return ref
        raise UsageError("No default branch was found. Give --base REF.")

    def _commit_of(self, ref: str) -> str:
        return git_line(self.repository, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def _configs(self, folders: set[str]) -> dict[str, list[Config]]:
        """Each folder's configuration as it is now, and as the base has it, so that a change cannot exempt itself."""
        top = self.repository.top
        configs: dict[str, list[Config]] = {folder: [] for folder in folders}
        for folder in folders:
            path = os.path.join(top, folder, FILE_NAME)
            if os.path.isfile(path):
                configs[folder].append(load_config(path))
        for commit in {self.base, self.tip}:
            for name in os.fsdecode(require_git(top, "ls-tree", "-r", "-z", "--name-only", commit)).split("\0"):
                folder = name.removesuffix(FILE_NAME)
                if posixpath.basename(name) != FILE_NAME or folder not in folders:
                    continue
                data = require_git(top, "cat-file", "blob", f"{commit}:{name}")
                if b"require" in data:  # or a change that mends a broken file could never pass
                    configs[folder].append(load_config(f"{self.ref}:{name}", data))
        return configs


def _required_by(config: Config, name: str) -> list[str]:
    return [workflow for workflow, patterns in config.require.items() if any(matches(name, each) for each in patterns)]


def _folders_above(name: str) -> list[str]:
    """For "a/b/c.py" they are "", "a/" and "a/b/"."""
    folders = [""]
    for part in name.split("/")[:-1]:
        folders.append(f"{folders[-1]}{part}/")
    return folders
