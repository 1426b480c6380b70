"""Read-only questions to git."""

import os

from gatewright.errors import GitError

_TIMEOUT_SECONDS = 25  # well within the time that a host gives a hook
_LIST_IGNORED = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def require_git(
    folder: str | os.PathLike[str],
    *arguments: str,
    stdin: bytes = b"",
    variables: dict[str, str] | None = None,
    seconds: int = _TIMEOUT_SECONDS,
) -> bytes:
    """Git's output. A failure is raised, as it must not be taken for an empty answer."""
    import subprocess  # slow to import, and most calls of the hook never ask git

    # A repository's own settings can name a program for fsmonitor, and looking at files must run nothing.
    command = ["git", "-c", "core.fsmonitor=false", "--no-optional-locks", *arguments]
    environment = os.environ | variables if variables else None
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            input=stdin,
            capture_output=True,
            check=False,
            timeout=seconds,
        )
    except OSError as error:
        raise GitError(f"git could not be run in {folder}: {error.strerror}.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git gave no answer in {seconds} seconds.") from None
    if done.returncode != 0:
        message = " ".join(done.stderr.decode("utf-8", "replace").split())
        raise GitError(f"git failed: {message[:400]}")
    return done.stdout


def git(folder: str | os.PathLike[str], *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Git's output, or None if it fails or is not installed."""
    try:
        return require_git(folder, *arguments, stdin=stdin)
    except GitError:
        return None


def git_paths(folder: str | os.PathLike[str], *arguments: str) -> list[str] | None:
    """The paths that a command with `-z` prints, or None if it fails."""
    output = git(folder, *arguments)
    if output is None:
        return None
    return [os.fsdecode(path) for path in output.split(b"\0") if path]


def ignored_paths(folder: str) -> set[str]:
    """What .gitignore files leave out below a folder, whether or not it is in a repository."""
    paths = None
    if _may_be_in_a_repository(folder):
        paths = git_paths(folder, *_LIST_IGNORED)
    if paths is None and os.path.exists(os.path.join(folder, ".gitignore")):
        import tempfile  # slow to import, and seldom needed

        with tempfile.TemporaryDirectory() as empty:
            git(empty, "init", "--bare", "--quiet")
            paths = git_paths(folder, f"--git-dir={empty}", "--work-tree=.", *_LIST_IGNORED)
    return {os.path.normpath(os.path.join(folder, path)) for path in paths or ()}


def _may_be_in_a_repository(folder: str) -> bool:
    folder = os.path.realpath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return "GIT_DIR" in os.environ
        folder = parent
    return True
