"""One event, one effect, however many installations of the hook are told of it."""

import os
import time
from contextlib import suppress

from gatewright.workflow.events import Event
from gatewright.workflow.store import prepare

_KEPT_SECONDS = 3600


def is_first_to_see(event: Event) -> bool:
    """With the pack in both the home and the project, one typed approval would otherwise pass two stops."""
    prompt = "".join(character for character in event.text("prompt_id")[:80] if character.isalnum())
    if not prompt or event.text("command_args").strip() in ("", "status"):
        return True
    prepare(event.place)
    folder = os.path.join(event.place.state, "prompts")
    os.makedirs(folder, exist_ok=True)
    for entry in os.scandir(folder):
        with suppress(FileNotFoundError):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry.path)
    try:
        open(os.path.join(folder, prompt), "xb").close()
    except FileExistsError:
        return False
    return True
