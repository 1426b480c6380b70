"""Reads a log that someone else sent."""

from . import log

MAX_BYTES = 1_000_000


def load(path):
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise log.LogError("the file is larger than 1 MB")
    return log.parse_rows(data)
