"""A remote for the sample project, and a colleague who pushes to it."""

import os

from support.conversation import Hook
from support.files import git, write


def with_remote(project):
    remote, colleague = project.parent / "remote.git", project.parent / "colleague"
    git(project, "clone", "-q", "--bare", ".", remote)
    git(project, "remote", "add", "origin", remote)
    git(project, "fetch", "-q")
    git(project, "branch", "-u", "origin/main")
    git(project, "clone", "-q", remote, colleague)
    return colleague


def push(colleague, files):
    git(write(colleague, files), "add", "-A")
    git(colleague, "commit", "-qm", "A colleague's change")
    git(colleague, "push", "-q")


class Clones:
    """The first clone is on the branch `work`. The working directory is that of whoever has the branch."""

    def __init__(self, first):
        self.first, self.second = first, with_remote(first)
        git(first, "switch", "-qc", "work")
        git(self.second, "config", "user.name", "Grace")
        git(self.second, "config", "user.email", "grace@example.com")

    def hand_to(self, clone):
        self.push()
        os.chdir(clone)
        git(clone, "fetch", "-q")
        git(clone, "switch", "-q", "work")
        git(clone, "merge", "-q", "--ff-only", "origin/work")
        return Hook(f"in-{clone.name}", clone)

    def push(self):
        git(".", "add", "-A")
        git(".", "commit", "-q", "--allow-empty", "-m", "More work")
        git(".", "push", "-qf", "origin", "work")
