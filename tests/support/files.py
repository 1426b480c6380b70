"""Small file trees and repositories for tests."""

import subprocess
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
DATA = REPOSITORY / "tests" / "data"
# With maintenance on, each commit starts two more processes.
_SETTINGS = "[user]\n\tname = Test\n\temail = test@example.com\n[maintenance]\n\tauto = false\n"


def write(root, files):
    """Write {relative path: text or bytes} under root, byte for byte."""
    for name, content in files.items():
        path = Path(root) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(root)


def snapshot(root):
    """Every path under root, with the bytes of each file."""
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in Path(root).rglob("*")}


def git(root, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(["git", *identity, *arguments], cwd=root, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def _configure(root):
    """Written directly, since the suite commits thousands of times and each `git config` is a process."""
    config = Path(root, ".git", "config")
    if not config.is_file():  # a linked worktree or a submodule
        config = Path(root, git(root, "rev-parse", "--git-path", "config"))
    if _SETTINGS not in config.read_text():
        with config.open("a") as file:
            file.write(_SETTINGS)


def commit(root):
    """Commit everything, making the repository if need be, and return the hash."""
    if not (Path(root) / ".git").exists():
        git(root, "init", "-q", "-b", "main")
    _configure(root)
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Work")
    return git(root, "rev-parse", "HEAD")
