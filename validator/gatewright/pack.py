"""Where the pack's own files are."""

from pathlib import Path

PACK_FOLDERS = ("skills", "commands", "agents", "hooks", "bin", "schema")


def pack_root() -> Path:
    """The folder that holds the `PACK_FOLDERS`."""
    package = Path(__file__).resolve().parent
    bundled = package / "_pack"
    return bundled if bundled.is_dir() else package.parent.parent
