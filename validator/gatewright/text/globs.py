"""Path patterns, as people know them from .gitignore."""

from collections.abc import Callable
from functools import cache

from gatewright.errors import UsageError


@cache
def _matcher(pattern: str) -> Callable[[str], bool]:
    # Imported here to keep the hook's start fast, as most of its runs meet no pattern.
    from wcmatch import glob
    from wcmatch._wcparse import PatternLimitException

    path_pattern = pattern.removeprefix("./").strip("/")
    if "/" not in pattern.rstrip("/"):  # a bare name matches in any folder
        path_pattern = f"**/{path_pattern}"
    flags = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX
    try:
        return glob.compile([path_pattern, f"{path_pattern}/**"], flags=flags).match
    except PatternLimitException:
        raise UsageError(f"The braces in `{pattern}` give more than 500 patterns.") from None


def matches(path: str, pattern: str) -> bool:
    """Whether the path, or a folder above it, fits the pattern. `*` stays within a folder and `**` crosses them."""
    return pattern == "**" or _matcher(pattern)(path)
