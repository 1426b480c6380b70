"""Format 3 of a record says what format 2 does in fewer words. The rest of the code sees only the long form.

It leaves out what is empty or usual, and names each file of the work once: with its edit, and not again for each kind
of evidence that saw it.
"""

import json

from gatewright.workflow.evidence.base import ANOTHER_VERSION
from gatewright.workflow.git.snapshot import sha256
from gatewright.workflow.model import Json

FIRST_COMPACT_FORMAT = 3

_DEFAULTS: Json = {"root": ".", "documents": {}, "files": {}, "evidence": {}, "notes": []}
_DIGEST_LENGTH = 12


def compacted(record: Json) -> Json:
    short = dict(record)
    edits = short.pop("edits", {})
    short["files"] = dict(record["files"])
    for name, edit in edits.items():
        short["files"][name] = {"after": record["files"][name], **edit}
    short["evidence"] = {kind: _compacted_evidence(part, record["files"]) for kind, part in record["evidence"].items()}
    for key, default in _DEFAULTS.items():
        if short.get(key) == default:
            del short[key]
    return short


def expanded(short: Json) -> Json:
    """`short` has passed the schema."""
    record = _DEFAULTS | short
    files = {}
    edits = {}
    for name, file in record["files"].items():
        if isinstance(file, dict):
            edits[name] = dict(file)
            files[name] = edits[name].pop("after")
        else:
            files[name] = file
    evidence = {kind: _expanded_evidence(part, files) for kind, part in record["evidence"].items()}
    return record | {"files": files, "edits": edits, "evidence": evidence}


def _compacted_evidence(part: Json, files: dict[str, str]) -> Json:
    covered = _files_to_cover(part, files)
    if part.get("files") != covered:
        return part
    rest = {key: value for key, value in part.items() if key != "files"}
    return {"saw": _digest(covered)} | rest


def _expanded_evidence(part: Json, files: dict[str, str]) -> Json:
    if "saw" not in part:
        return part
    covered = _files_to_cover(part, files)
    # A merge can put one side's files beside the other side's evidence, which then saw none of them for certain.
    if part["saw"] != _digest(covered):
        covered = dict.fromkeys(covered, ANOTHER_VERSION)
    rest = {key: value for key, value in part.items() if key != "saw"}
    return rest | {"files": covered}


def _files_to_cover(part: Json, files: dict[str, str]) -> dict[str, str]:
    written_later = set(part.get("written-later", []))
    return {name: entry for name, entry in files.items() if name not in written_later}


def _digest(files: dict[str, str]) -> str:
    # The names are spelt as the record's file will spell them, in which one that is not UTF-8 loses some bytes.
    text = json.dumps(files, ensure_ascii=False, sort_keys=True)
    return sha256(text.encode(errors="replace"))[:_DIGEST_LENGTH]
