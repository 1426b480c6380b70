"""Reads a record that someone else may have written."""

import json
import os
import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from gatewright.text.validation import violations
from gatewright.workflow.evidence.registry import read_recorded
from gatewright.workflow.git.snapshot import ABSENT
from gatewright.workflow.model import ShapeError
from gatewright.workflow.records.change import Change
from gatewright.workflow.records.compacting import FIRST_COMPACT_FORMAT, expanded
from gatewright.workflow.state.record import FILE_NAME, FORMAT_VERSION, VERSION_KEY, Record, RecordedEvidence

_MAX_BYTES = 200_000_000
_USUAL_FOLDERS = r"(?:^|/)(?:specs/(?:bugs|features|implement)|plans|records/[^/]+)/[^/]+$"
_FIRST_DOCUMENTS = ("bug.md", "brief.md")


class BadRecordError(Exception):
    """The message completes "This record ..."."""


class RecordedRun(NamedTuple):
    path: str
    """Of its record.json, from the top of the repository."""
    record: Record
    evidence: dict[str, RecordedEvidence]


class Records(NamedTuple):
    runs: list[RecordedRun]
    problems: dict[str, str]
    """For each record that cannot be read, by its path, why not."""


def read_records(change: Change) -> Records:
    """Those that the change adds or alters. Other programs write files of this name too, which are left out."""
    found = Records([], {})
    changed = set(change.files)
    for name in change.files:
        if posixpath.basename(name) != FILE_NAME or change.entry_now(name) == ABSENT:
            continue
        data = _content(change, name)
        has_our_key = VERSION_KEY.encode() in data.replace(b"\0", b"")  # even if it was saved as UTF-16
        is_ours = has_our_key or (not _is_json(data) and _lies_where_a_record_would(name, changed))
        if not is_ours:
            continue
        try:
            found.runs.append(parse_record(name, data))
        except BadRecordError as problem:
            found.problems[name] = str(problem)
    return found


def parse_record(name: str, data: bytes) -> RecordedRun:
    try:
        record = Record.from_json(_valid_json(data))
        run = RecordedRun(name, record, read_recorded(record))
    except ShapeError as error:
        raise BadRecordError(f"is damaged: {error}") from None
    if not all(map(_is_inside_repository, _paths_named(run))):
        raise BadRecordError("names a path outside the repository")
    return run


def parse_if_sound(name: str, data: bytes | None) -> RecordedRun | None:
    """None for a record that is missing or cannot be read, which `attest` reports."""
    if data is None:
        return None
    try:
        return parse_record(name, data)
    except BadRecordError:
        return None


def read_file(path: str) -> bytes | None:
    """A record on disk, or None if no plain file is there."""
    if not os.path.isfile(path) or os.path.islink(path):
        return None
    with open(path, "rb") as file:
        return file.read(_MAX_BYTES + 1)


def _content(change: Change, name: str) -> bytes:
    """From the disk, where any filter has restored it. Outside a sparse checkout only git has it."""
    on_disk = read_file(os.path.join(change.repository.top, name))
    if on_disk is not None:
        return on_disk
    return change.staging.content(change.entry_now(name)) or b""


def _lies_where_a_record_would(name: str, changed: Collection[str]) -> bool:
    """Once a record has been emptied, only its place shows what it was: a run's usual folder, or its documents."""
    folder = posixpath.dirname(name)
    documents = [f"{folder}.md", f"{folder}/{posixpath.basename(folder)}.md"]
    documents += [f"{folder}/{document}" for document in _FIRST_DOCUMENTS]
    return bool(re.search(_USUAL_FOLDERS, folder)) or any(document in changed for document in documents)


def _is_json(content: bytes) -> bool:
    """With something in it. Such a file without our key is another program's, wherever it lies."""
    try:
        return bool(json.loads(content))
    except (ValueError, RecursionError):
        return False


def _valid_json(content: bytes) -> object:
    """In the long form, whichever format the file has."""
    if len(content) > _MAX_BYTES:
        raise BadRecordError(f"is over the limit of {_MAX_BYTES // 1_000_000} MB")
    if not content.strip():
        raise BadRecordError("is empty")
    if b"\n<<<<<<< " in content:
        raise BadRecordError("has the markers of a merge conflict")
    try:
        data = json.loads(content)
        if data[VERSION_KEY] > FORMAT_VERSION:
            raise BadRecordError("needs a newer gatewright")
        for violation in violations(data, "record"):
            raise BadRecordError(f"is damaged: {violation.problem}")
        if data[VERSION_KEY] >= FIRST_COMPACT_FORMAT:
            return expanded(data)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise BadRecordError("is damaged: it is not JSON of the right shape") from None
    return data


def _paths_named(run: RecordedRun) -> list[str]:
    record = run.record
    names = [record.root, *record.documents, *record.files, *(stop.document for stop in record.stops)]
    names += [edit.renamed_from for edit in record.edits.values()]
    if record.task:
        names.append(record.task.file)
    for evidence in run.evidence.values():
        names += evidence.files or {}
    return names


def _is_inside_repository(name: str) -> bool:
    parts = name.replace("\\", "/").split("/")
    is_absolute = posixpath.isabs(name) or os.path.isabs(name)
    return not is_absolute and ".." not in parts and "\0" not in name
