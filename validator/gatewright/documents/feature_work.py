"""What a feature's own code has changed since its documents were written, as its record.json and git tell it."""

import hashlib
import json
import os
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from gatewright.documents import specs
from gatewright.documents.document import Document

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
# The line that `verify` adds to a finished task.
_ADDED_TICK = re.compile(r"(?m)\n\n?[-*+] \[x\] Done$")


class FeatureWork:
    """The record is read leniently. Whatever it lacks only means that a citation is judged as in any other document."""

    def __init__(self, document: Document, record: dict[str, Any]) -> None:
        self._document = document
        self._project = document.project
        self._record = record

    @cached_property
    def base(self) -> str:
        """The commit that the work sat on, or "" if this repository does not have it."""
        base = str(self._record.get("base", ""))
        if _COMMIT.fullmatch(base) and self._project.has_commit(base):
            return base
        return ""

    def has_changed(self, path: Path) -> bool:
        if self._name_from_top(path) in self._recorded_files:
            return True
        if self._record.get("status") == "finished":
            return False
        # Until then, the record is only as new as the last stop.
        if not self.base:
            return True
        return self._name_from_root(path) in (self._project.changed_since(self.base) or ())

    def removed_file(self, cited: str) -> Path | None:
        """The file that a path, perhaps a shortened one, led to before the work removed or renamed it."""
        tail = "/" + cited.removeprefix("./")
        for path in self._removed_files:
            if path.as_posix().endswith(tail):
                return path
        return None

    @cached_property
    def is_as_checked(self) -> bool:
        """Whether the document, but for its ticks, is the very text that passed `check` at its stop."""
        stops = [stop for stop in self._part("stops", list) if isinstance(stop, dict)]
        name = self._name_from_top(self._document.path) if self._document.path else ""
        if any(stop.get("overruled") and stop.get("document", name) == name for stop in stops):
            return False
        text = self._document.text
        versions = (text, _ADDED_TICK.sub("", text), text.replace("[x] Done", "[ ] Done"))
        hashes = [hashlib.sha256(version.encode(errors="replace")).hexdigest() for version in versions]
        return any(stop.get("sha256") in hashes for stop in stops)

    @cached_property
    def _recorded_files(self) -> set[str]:
        files = self._part("files", dict)
        edits = [*files.values(), *self._part("edits", dict).values()]  # format 2 keeps them apart
        return {*files, *(str(edit["from"]) for edit in edits if isinstance(edit, dict) and "from" in edit)}

    @cached_property
    def _removed_files(self) -> list[Path]:
        paths = {self._project.top / name for name in self._recorded_files}
        if self.base and self._record.get("status") != "finished":
            paths.update(self._project.root / name for name in self._project.changed_since(self.base) or ())
        return sorted(path for path in paths if self._project.contains(path) and not os.path.lexists(path))

    def _part(self, key: str, shape: type) -> Any:
        value = self._record.get(key)
        return value if isinstance(value, shape) else shape()

    def _name_from_top(self, path: Path) -> str:
        return Path(os.path.relpath(os.path.realpath(path), self._project.top)).as_posix()

    def _name_from_root(self, path: Path) -> str:
        return Path(os.path.relpath(os.path.realpath(path), self._project.root)).as_posix()


def feature_work(document: Document, kind: str) -> FeatureWork | None:
    """None unless this is a document of a feature that has a record."""
    folder = specs.feature_folder(document, kind)
    source = document.project.source(folder / "record.json") if folder else None
    if not source:
        return None
    try:
        record = json.loads(source.text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict):
        return None
    return FeatureWork(document, record)
