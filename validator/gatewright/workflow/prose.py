"""Whether a file is prose, by its name alone."""

import os

_PROSE = (".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_PROSE_NAMES = ("readme", "changelog", "changes", "news", "security", ".cursorrules")


def is_prose(path: str) -> bool:
    name = os.path.basename(path).lower()
    return (name.endswith(_PROSE) and not name.startswith(("requirements", "cmakelists"))) or name in _PROSE_NAMES
