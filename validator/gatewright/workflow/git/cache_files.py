"""Files that tools leave behind in a working tree."""

from gatewright.workflow.repository import STATE_FOLDER_WITHOUT_GIT

# Test runs and the host leave these behind, in projects that have not thought to ignore them.
CACHE_NAMES = {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage"),
    *("node_modules", ".venv", ".DS_Store", "settings.local.json", STATE_FOLDER_WITHOUT_GIT),
}
_HOST_WORKTREES = ".claude/worktrees/"


def is_cache_file(path: str) -> bool:
    """Whether a tool left this file behind, so that it is no part of anyone's work while it is untracked."""
    if path.endswith(".pyc") or _HOST_WORKTREES in path:
        return True
    return not CACHE_NAMES.isdisjoint(path.split("/"))
