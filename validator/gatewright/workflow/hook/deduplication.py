"""Has only one hook act on an event. With the pack in both the home and the project, each event arrives twice."""

import os
import sys
import time
import zlib

from gatewright.atomic import write_atomically
from gatewright.workflow.events import Event
from gatewright.workflow.repository import Repository, safe_file_name
from gatewright.workflow.state.event_files import event_file, events_dir

_SECONDS_A_CLAIM_LASTS = 60
_SECONDS_TO_WRITE_A_CLAIM = 1  # one that is still empty after this was left by a hook that was killed


def is_first_to_see(event: Event, repository: Repository) -> bool:
    """Whether this installation is the one to act. Without this, one typed approval would pass two stops."""
    installation = ascii([__file__, os.environ.get("CLAUDE_PLUGIN_ROOT"), sys.argv]).encode()
    if event.typed_command and event.prompt_id:
        return _claim(event_file(repository, event.prompt_id), installation)

    # An event with no id is known only by its content, and the next event may have the same.
    checksum = zlib.crc32(repr(event.raw).encode("utf-8", "replace"))
    path = event_file(repository, f"{checksum:08x}")
    if _claim(path, installation):
        return True
    with open(path, "rb") as file:
        claimant = file.read()
        claimed = os.fstat(file.fileno())
    # So whichever installation took the last such event takes this one too.
    lasts = _SECONDS_A_CLAIM_LASTS if claimant else _SECONDS_TO_WRITE_A_CLAIM
    if claimant != installation and claimed.st_mtime > time.time() - lasts:
        return False
    # After a while either may take it, and both may be here at once. Only one can make the file for the next claim.
    next_claim = f"{path}-{claimed.st_mtime_ns}"
    if _claim(next_claim, installation):
        write_atomically(path, installation)
        return True
    with open(next_claim, "rb") as file:  # where the clock is coarse, two claims of ours may have one time
        return file.read() == installation


def was_seen_as_typed(event: Event) -> bool:
    """Whether a hook has already been told that this prompt is a typed command."""
    return os.path.exists(os.path.join(events_dir(event.repository), safe_file_name(event.prompt_id)))


def _claim(path: str, installation: bytes) -> bool:
    try:
        with open(path, "xb") as file:
            file.write(installation)
    except FileExistsError:
        return False
    return True
