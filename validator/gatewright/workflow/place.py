"""Where a working tree keeps its state. Every hook call comes through here, so it imports only `os`."""

import os

PLAIN_FOLDER = ".gatewright"


class Place:
    """`top` is the working tree. `state` is in its own git folder, or in `.gatewright` where there is no git."""

    def __init__(self, start: str) -> None:
        self.start = folder = os.path.realpath(start)
        while True:
            marker = os.path.join(folder, ".git")
            if os.path.exists(marker):
                self.top, self.state, self.has_git = folder, os.path.join(_git_folder(marker), "gatewright"), True
                if not os.path.isdir(os.path.join(folder, PLAIN_FOLDER)):
                    return
            # State that was begun before `git init` stays where it is.
            is_root = folder == os.path.dirname(folder)
            if is_root or os.path.isdir(os.path.join(folder, PLAIN_FOLDER)):
                self.top = self.start if is_root else folder
                self.state, self.has_git = os.path.join(self.top, PLAIN_FOLDER), os.path.exists(marker)
                return
            folder = os.path.dirname(folder)

    def session_file(self, session: str, purpose: str) -> str:
        """A file that exists while a conversation runs a workflow. `purpose` is one of PURPOSES."""
        name = "".join(character for character in session[:80] if character.isalnum() or character == "-")
        return os.path.join(self.state, "sessions", f"{name}.{purpose}")

    def shown(self, path: str) -> str:
        return path.removeprefix(os.path.join(self.top, ""))


PURPOSES = ("features", "orchestration", "watch")


def _git_folder(marker: str) -> str:
    if os.path.isdir(marker):
        return marker
    with open(marker, "rb") as file:  # a linked worktree or a submodule
        named = os.fsdecode(file.read().removeprefix(b"gitdir:").strip())
    return os.path.realpath(os.path.join(os.path.dirname(marker), named))
