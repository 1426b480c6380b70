"""Reads a record that someone else may have written."""

import json
import os
import posixpath
from typing import NamedTuple

from gatewright.text.source import Source, UnreadableError
from gatewright.text.validation import violations
from gatewright.workflow.evidence.registry import read_recorded
from gatewright.workflow.model import ShapeError
from gatewright.workflow.state.record import FORMAT_VERSION, VERSION_KEY, Record, RecordedEvidence


class BadRecordError(Exception):
    """The message completes "This record ..."."""


class RecordedRun(NamedTuple):
    path: str
    """Of its record.json, from the top of the repository."""
    record: Record
    evidence: dict[str, RecordedEvidence]


def read_record(top: str, name: str) -> RecordedRun | None:
    """None if the file is not one of ours. Other programs write files of this name too."""
    path = os.path.join(top, name)
    if not os.path.isfile(path) or os.path.islink(path):
        return None
    try:
        text = Source.read(path).text
    except UnreadableError:
        return None
    if VERSION_KEY not in text:
        return None
    try:
        record = Record.from_json(_valid_json(text))
        run = RecordedRun(name, record, read_recorded(record))
    except ShapeError as error:
        raise BadRecordError(f"is damaged: {error}") from None
    if not all(map(_is_inside_repository, _paths_named(run))):
        raise BadRecordError("names a path outside the repository")
    return run


def _valid_json(text: str) -> object:
    try:
        data = json.loads(text)
        if data[VERSION_KEY] > FORMAT_VERSION:
            raise BadRecordError("needs a newer gatewright")
        for violation in violations(data, "record"):
            raise BadRecordError(f"is damaged: {violation.problem}")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadRecordError("is damaged: it is not JSON of the right shape") from None
    return data


def _paths_named(run: RecordedRun) -> list[str]:
    names = [run.record.root, *run.record.documents, *run.record.files]
    for evidence in run.evidence.values():
        names += evidence.files or {}
    return names


def _is_inside_repository(name: str) -> bool:
    return not posixpath.isabs(name) and ".." not in name.split("/") and "\0" not in name
