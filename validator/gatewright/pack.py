"""Where the pack's own files are."""

from pathlib import Path


def pack_root() -> Path:
    """The folder that holds skills/, commands/, agents/, hooks/, bin/ and schema/."""
    package = Path(__file__).resolve().parent
    bundled = package / "_pack"
    return bundled if bundled.is_dir() else package.parent.parent
