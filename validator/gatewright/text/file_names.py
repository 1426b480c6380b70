"""Whether a file is prose or a test, by its name alone."""

import os
import re

_PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_PROSE_NAMES = ("readme", "changelog", "changes", "news", "security", ".cursorrules")
_TEST = (
    r"(?:^|/)(?:[Tt]ests?|__tests__|__mocks__|__snapshots__|testdata)/|^spec/.*\.(?:rb|[cm]?[jt]sx?)$"
    r"|(?:^|/)(?:test[_-][^/]*|tests?|conftest|[^/]*[._-](?:tests?|spec))\.(?:py|[cm]?[jt]sx?|go|rs|rb|sh|c|cc|cpp|exs)$"
    r"|[a-z]Tests?\.(?:java|kt|cs|php|swift|scala)$"
)


def is_test(path: str) -> bool:
    return bool(re.search(_TEST, path))


def is_prose(path: str) -> bool:
    """Whether the file holds text for people, and neither code nor a build's settings."""
    name = os.path.basename(path).lower()
    if name.startswith(("requirements", "cmakelists")):
        return False
    return name.endswith(_PROSE_SUFFIXES) or name in _PROSE_NAMES


def is_documentation(path: str) -> bool:
    """Whether the file is prose that no program reads."""
    if not is_prose(path):
        return False
    # A .txt file among the code is likelier to be its data.
    if path.lower().endswith(".txt") and "/" in path:
        return bool(re.search(r"(?i)(?:^|/)(?:docs?/|readme|changes)", path))
    return True
