"""Whether a file is prose or a test, by its name alone."""

import os
import re

_PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_PROSE_NAMES = ("readme", "changelog", "changes", "news", "security", ".cursorrules")
_TEST_FOLDERS = (
    r"[Tt]ests?|__(?:tests|mocks|snapshots|fixtures)__|test[_-]?(?:data|fixtures)|e2e|cypress",
    r"[^/]+[._-][Tt]ests|[^/]+\.(?:Test|Specs)",  # Pond.Tests, integration_tests
    r"[^/]*[a-z]Tests|(?:android|integration|functional|common|jvm)Test",  # Swift, Gradle
    r"spec/(?:fixtures|support|factories)",
)
_TEST_FILES = (
    r"(?:test[_-][^/]*|tests?|conftest|[^/]*[._-](?:tests?|spec))"
    r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|sh|c|cc|cpp|exs|dart|lua|php|zig|clj)",
    r"[^/]*[a-z](?:Tests?\.(?:java|kt|cs|fs|vb|php|swift|scala|groovy)|IT\.(?:java|kt)|Spec\.(?:scala|groovy|hs))",
    r"^spec/.*\.(?:rb|[cm]?[jt]sx?)|spec/.*\.rb|^t/.*\.t|[^/]*\.(?:bats|snap)",
)
_TEST = rf"(?:^|/)(?:(?:{'|'.join(_TEST_FOLDERS)})/|(?:{'|'.join(_TEST_FILES)})$)"


def is_test(path: str) -> bool:
    """Whether a file is a test or lies among the tests, by the usual names. `project.tests` adds to these."""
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
