"""The two things that only Claude Code's transcript tells. Its format is not promised, so either may be unknown."""

import json
import os
import time
from datetime import datetime

from gatewright.workflow.events import Event
from gatewright.workflow.model import Json

_ASSISTANT_ENTRY = b'"type":"assistant"'
_QUEUE_ENTRY = b'{"type":"queue-operation"'
_TAIL_BYTES = 4_000_000


def forked_transcript(event: Event, seconds_to_wait: float) -> bytes | None:
    """A fork's transcript. The host writes it some moments after the fork's first events, and until then it is None."""
    deadline = time.monotonic() + seconds_to_wait
    while True:
        text = _read(event.transcript_path)
        if _ASSISTANT_ENTRY in text:
            return text
        if time.monotonic() >= deadline:
            return None
        time.sleep(0.05)


def queued_at(event: Event) -> float:
    """When this prompt was typed, if it then had to wait for the agent to finish. Otherwise 0.

    Read backwards, such a prompt was taken from the queue, before that the agent wrote, and before that it was queued.
    """
    was_dequeued = False
    agent_was_working = False
    for line in reversed(_read(event.transcript_path, _TAIL_BYTES).splitlines()):
        if _ASSISTANT_ENTRY in line:
            if not was_dequeued:
                return 0
            agent_was_working = True
        entry = _queue_entry(line)
        if entry.get("operation") == "dequeue":
            was_dequeued = True
        elif was_dequeued and entry.get("operation") == "enqueue" and entry.get("content") == event.prompt:
            return _time_of(entry) if agent_was_working else 0
    return 0


def _queue_entry(line: bytes) -> Json:
    if not line.startswith(_QUEUE_ENTRY):
        return {}
    try:
        return dict(json.loads(line))
    except ValueError:
        return {}


def _time_of(entry: Json) -> float:
    try:
        return datetime.fromisoformat(str(entry.get("timestamp"))).timestamp()
    except ValueError:
        return 0


def _read(path: str, last_bytes: int = 0) -> bytes:
    """Empty if the host has not written the file yet."""
    try:
        with open(path, "rb") as file:
            if last_bytes:
                file.seek(max(0, os.fstat(file.fileno()).st_size - last_bytes))
            return file.read()
    except OSError:
        return b""
