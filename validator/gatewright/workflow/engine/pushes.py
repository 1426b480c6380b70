"""Works out which branches a `git push` would update, from its words and from git's settings.

Only what is known to be an ordinary push of a work branch gets through. The remote itself is never asked.
"""

import os
import re
from collections.abc import Sequence

from gatewright.git import require_git
from gatewright.workflow.git.refs import git_line, trunk_names
from gatewright.workflow.repository import Repository
from gatewright.workflow.shell.options import Options

UNKNOWN_BRANCH = ""

_SWITCHES = (
    *("-u", "--set-upstream", "-q", "--quiet", "-v", "--verbose", "--progress", "--no-progress", "--porcelain"),
    *("--verify", "--no-verify", "--atomic", "--no-follow-tags", "--no-recurse-submodules", "-4", "-6"),
)
_BRANCH_NAME = r"\w[\w./+@#-]*"
_NOT_A_BRANCH = r"(?:refs|heads|tags|remotes)/|HEAD$"
_OFF = ("false", "no", "off", "0")
_FOLLOWS_UPSTREAM = ("upstream", "tracking")
_NAME_IT = "Name both ends, in a command of its own: `git push REMOTE BRANCH:BRANCH`."


class NotSharingError(Exception):
    """The call would do more than share a work branch, or might. The message is a sentence that says why."""


def require_work_branch(tree: Repository, name: str, remote: str = "origin") -> str:
    """The branch's short name, if it is plainly that of a work branch."""
    branch = re.sub(r"^(?:refs/)?heads/", "", name)
    if not branch:
        raise NotSharingError("Its branch cannot be told. Name it, in a command of its own.")
    if not re.fullmatch(_BRANCH_NAME, branch) or re.match(_NOT_A_BRANCH, branch):
        raise NotSharingError(f"`{name}` is not plainly the name of a branch.")
    # A remote on macOS or Windows may not tell `Main` from `main`.
    if branch.lower() in {trunk.lower() for trunk in trunk_names(tree, remote)}:
        raise NotSharingError(f"{branch} is not a work branch.")
    return branch


class Push:
    """One `git push`. `words` follow the verb, and `branch` is the one that is checked out when it runs."""

    def __init__(self, tree: Repository, words: Sequence[str], branch: str, new_branches: Sequence[str] = ()) -> None:
        self._tree = tree
        self._options = Options(words, _SWITCHES)
        self._branch = branch
        self._new_branches = new_branches
        self._settings = _settings(tree)
        self._mode = self._settings.get("push.default", "simple")
        self._remote = self._chosen_remote()

    def destinations(self) -> list[str]:
        """Each work branch that it would update, as REMOTE/BRANCH. Raises NotSharingError if it might do more."""
        if self._options.unknown:
            raise NotSharingError(f"`{self._options.unknown[0]}` makes it more than a plain push of a work branch.")
        if f"remote.{self._remote}.url" not in self._settings:
            raise NotSharingError(f"`{self._remote}` is not the name of one of this repository's remotes.")
        self._refuse_settings_that_send_more()
        names = [self._destination_of(refspec) for refspec in self._options.operands[1:]]
        if not names:
            names = [self._default_destination()]
        return [f"{self._remote}/{require_work_branch(self._tree, name, self._remote)}" for name in names]

    def _chosen_remote(self) -> str:
        if self._options.operands:
            return self._options.operands[0]
        for key in (f"branch.{self._branch}.pushremote", "remote.pushdefault", f"branch.{self._branch}.remote"):
            if key in self._settings:
                return self._settings[key]
        return "origin"

    def _refuse_settings_that_send_more(self) -> None:
        if self._is_on(f"remote.{self._remote}.mirror"):
            raise NotSharingError(f"{self._remote} is set up as a mirror.")
        if self._settings.get("push.pushoption"):
            raise NotSharingError("With `push.pushOption` the remote may do more, such as open a request or merge it.")
        if self._is_on("push.followtags") and not self._options.has("--no-follow-tags"):
            raise NotSharingError("With `push.followTags` it would send tags too. Add `--no-follow-tags`.")
        recursion = self._settings.get("push.recursesubmodules") or self._settings.get("submodule.recurse", "no")
        has_submodules = os.path.exists(os.path.join(self._tree.top, ".gitmodules"))
        if has_submodules and recursion not in (*_OFF, "check") and not self._options.has("--no-recurse-submodules"):
            raise NotSharingError("Git is set to push the submodules too. Add `--no-recurse-submodules`.")

    def _destination_of(self, refspec: str) -> str:
        source, colon, destination = refspec.partition(":")
        if source.startswith("+"):
            raise NotSharingError(f"`{refspec}` forces it.")
        if not source:
            raise NotSharingError(f"`{refspec}` deletes a branch, or pushes all of them.")
        is_head = source in ("HEAD", "@")
        if not is_head:
            source = self._local_branch(source)
        if colon:
            return destination
        if is_head:
            return self._branch

        # Git's settings may send a branch that is named alone to a branch of another name.
        self._refuse_configured_refspecs()
        if self._mode in _FOLLOWS_UPSTREAM:
            return self._upstream_of(source)
        return source

    def _default_destination(self) -> str:
        self._refuse_configured_refspecs()
        if self._mode in _FOLLOWS_UPSTREAM:
            return self._upstream_of(self._branch)
        if self._mode not in ("simple", "current"):
            raise NotSharingError(f"`push.default` is `{self._mode}`. {_NAME_IT}")
        if self._mode == "simple" and self._settings.get(f"branch.{self._branch}.remote") == self._remote:
            return self._upstream_of(self._branch)
        return self._branch

    def _refuse_configured_refspecs(self) -> None:
        if f"remote.{self._remote}.push" in self._settings:
            raise NotSharingError(f"`remote.{self._remote}.push` decides where it goes. {_NAME_IT}")

    def _upstream_of(self, branch: str) -> str:
        if branch in self._new_branches:
            raise NotSharingError(f"The upstream of {branch} is not known yet. {_NAME_IT}")
        upstream = self._settings.get(f"branch.{branch}.merge", branch).removeprefix("refs/heads/")
        if upstream != branch and upstream in trunk_names(self._tree, self._remote):
            raise NotSharingError(f"The upstream of {branch} is {upstream}, which is not a work branch. {_NAME_IT}")
        return upstream

    def _local_branch(self, source: str) -> str:
        branch = source.removeprefix("refs/heads/")
        if branch in self._new_branches or is_local_branch(self._tree, branch):
            return branch
        raise NotSharingError(f"`{source}` is not plainly one of this repository's branches.")

    def _is_on(self, key: str) -> bool:
        return self._settings.get(key, "false").lower() not in _OFF


def is_local_branch(tree: Repository, name: str) -> bool:
    return bool(git_line(tree, "show-ref", "--verify", f"refs/heads/{name}"))


def _settings(tree: Repository) -> dict[str, str]:
    """Git gives the first and the last part of each key in lower case. A key that has no value is true."""
    settings = {}
    for entry in os.fsdecode(require_git(tree.top, "config", "--list", "-z")).split("\0"):
        key, has_value, value = entry.partition("\n")
        settings[key] = value if has_value else "true"
    return settings
