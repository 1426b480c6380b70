"""Finds the repository that a folder belongs to, and where its state is stored.

Every call of the hook comes through here, so this imports only `os`.
"""

import os

STATE_FOLDER_WITHOUT_GIT = ".gatewright"

# The last two were written by version 1 of the state, and mean that there is state to migrate.
_SESSION_MARKERS = ("held", "watch", "records", "typed", "features", "orchestration")


class Repository:
    """One working tree of a repository, or a plain folder that has no git."""

    def __init__(self, start: str) -> None:
        self.start = os.path.realpath(start)
        """The folder that the search began in."""
        self.top = _find_top(self.start)
        """The top folder of the working tree."""
        dot_git = os.path.join(self.top, ".git")
        self.has_git = os.path.exists(dot_git)
        self.git_dir = dot_git
        self.common_dir = dot_git
        """The git folder that all of the repository's worktrees share."""
        self.worktree = ""
        """Git's name for a linked worktree. It is empty for the main one."""
        if os.path.isfile(dot_git):
            self._follow_git_file(dot_git)

        # All worktrees share one state, so that a run can follow its conversation between them.
        self.state_dir = os.path.join(self.top, STATE_FOLDER_WITHOUT_GIT)
        if self.has_git and not os.path.isdir(self.state_dir):  # state from before `git init` stays where it is
            self.state_dir = os.path.join(self.common_dir, "gatewright")

    def _follow_git_file(self, dot_git: str) -> None:
        self.git_dir = _read_path_file(dot_git)
        self.common_dir = self.git_dir
        link = os.path.join(self.git_dir, "commondir")
        if os.path.exists(link):
            self.common_dir = _read_path_file(link)
            self.worktree = os.path.basename(self.git_dir)

    def is_same_repository(self, other: "Repository") -> bool:
        """Whether both are working trees of one repository."""
        return self.state_dir == other.state_dir

    def contains(self, path: str) -> bool:
        return os.path.join(path, "").startswith(os.path.join(self.top, ""))

    def relative(self, path: str) -> str:
        """The path from the top, with forward slashes. A path outside the tree stays absolute."""
        return path.removeprefix(os.path.join(self.top, "")).replace(os.sep, "/")

    def absolute(self, name: str) -> str:
        """The real path of a name that starts from the top."""
        return os.path.realpath(os.path.join(self.top, name))

    def linked_worktree(self, name: str) -> str:
        """The top of one of the repository's linked worktrees, or "" if it has gone."""
        try:
            dot_git = _read_path_file(os.path.join(self.common_dir, "worktrees", name, "gitdir"))
        except OSError:
            return ""
        if not os.path.exists(dot_git):
            return ""
        return os.path.dirname(dot_git)

    def session_marker(self, session: str, purpose: str) -> str:
        """The path of a file whose presence tells the hook that a conversation needs its attention."""
        return os.path.join(self.state_dir, "sessions", f"{safe_file_name(session)}.{purpose}")

    def has_session_marker(self, session: str) -> bool:
        if self.worktree and os.path.isdir(os.path.join(self.git_dir, "gatewright", "sessions")):
            return True  # version 1 kept a state for each worktree, which must be migrated
        if not os.path.isdir(self.state_dir):
            return False
        return any(os.path.exists(self.session_marker(session, purpose)) for purpose in _SESSION_MARKERS)


def user_state_dir() -> str:
    """The person's own folder for what belongs to no one repository."""
    home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser(os.path.join("~", ".local", "state"))
    return os.path.join(home, "gatewright")


def session_pointer(session: str) -> str:
    """The path of a file that names the working tree which holds a conversation, wherever that is resumed."""
    return os.path.join(user_state_dir(), safe_file_name(session) or "-")


def safe_file_name(identifier: str) -> str:
    return "".join(character for character in identifier[:80] if character.isalnum() or character == "-")


def _find_top(start: str) -> str:
    folder = start
    while True:
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
        if os.path.isdir(os.path.join(folder, STATE_FOLDER_WITHOUT_GIT)):
            return folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent


def _read_path_file(path: str) -> str:
    """The folder that one of git's one-line link files names."""
    with open(path, "rb") as file:
        target = os.fsdecode(file.read().removeprefix(b"gitdir:").strip())
    return os.path.realpath(os.path.join(os.path.dirname(path), target))
