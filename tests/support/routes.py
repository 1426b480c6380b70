"""The ways in which the pack reaches a home or a project."""

import shutil

from gatewright.install.installer import install
from support import client_rig as rig
from support.files import REPOSITORY, git

ROUTES = ("user", "project", "copy", "plugin")


def copy_of_checkout(folder):
    for name in git(
        REPOSITORY, "-c", "safe.directory=*", "ls-files", "--cached", "--others", "--exclude-standard"
    ).splitlines():
        if (REPOSITORY / name).is_file() and not name.startswith("tests/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, folder / name)
    return folder


def set_up(route, home, project):
    """Returns the prefix that the workflows' names then have."""
    if route == "copy":
        for folder in ("skills", "commands", "agents"):
            shutil.copytree(REPOSITORY / folder, home / ".claude" / folder)
    elif route == "plugin":
        checkout = copy_of_checkout(home / "a clone")
        for arguments in (["marketplace", "add", str(checkout)], ["install", "gatewright@gatewright"]):
            done = rig.manage(home, project, "plugin", *arguments)
            assert done.returncode == 0, done.stdout + done.stderr
        return "gatewright:"
    else:
        install("claude-code", project if route == "project" else None, None)
    return ""
