"""Finds the pack's own files: inside the package if it came from a wheel, or else at the top of the checkout."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

PACK_FOLDERS = ("skills", "commands", "agents", "hooks", "bin", "schema")


def pack_folder() -> str:
    """The folder that holds the `PACK_FOLDERS`."""
    package = os.path.dirname(os.path.realpath(__file__))
    bundled = os.path.join(package, "_pack")
    if os.path.isdir(bundled):
        return bundled
    return os.path.dirname(os.path.dirname(package))


def pack_root() -> "Path":
    """The same folder as `pack_folder`, as a Path."""
    # Imported here to keep start-up fast: `lint` has no other need of pathlib.
    from pathlib import Path

    return Path(pack_folder())
