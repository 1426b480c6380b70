"""Where a run's documents and its record lie."""

import os
import re
from functools import cached_property

from gatewright.text.encoding import decoded
from gatewright.text.globs import matches
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.definition import NUMBER, Stop
from gatewright.workflow.state.models import RunData

_MAX_BYTES = 2_000_000


class RunDocuments:
    """Every path that this takes or gives is a real, absolute one, unless it is called a name."""

    def __init__(self, repository: Repository, data: RunData) -> None:
        self._repository = repository
        self._data = data
        self._stops = data.definition.stops
        self.root = os.path.normpath(os.path.join(repository.top, data.root))
        """The profile's folder, where the checks run and the definition's paths start."""

    def from_root(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def path(self, stop: Stop) -> str:
        """The stop's document, or "" if it has none or has yet to be given its number."""
        if not stop.document:
            return ""
        if NUMBER in stop.document and not self.spec_number:
            return ""
        return os.path.realpath(os.path.join(self.root, stop.document.replace(NUMBER, self.spec_number)))

    def name(self, stop: Stop) -> str:
        """The stop's document as messages and the record give it, from the top of the tree."""
        return self._repository.relative(self.path(stop))

    def read(self, stop: Stop) -> str | None:
        return read_text(self.path(stop))

    def owning_stop(self, path: str) -> Stop | None:
        """The first stop that has this file as its document, or as a companion of it."""
        if not path.endswith(".md"):
            return None
        name = self.from_root(path)
        for stop in self._stops:
            if path == self.path(stop):
                return stop
            if NUMBER in stop.document and self._number_in(name, os.path.normpath(stop.document)):
                return stop
            if any(matches(name, pattern) for pattern in stop.companions):
                return stop
        return None

    def includes(self, name: str) -> bool:
        """Whether a name from the top is one of the documents or the record, and so is no part of the work."""
        if not name.endswith((".md", "record.json")):
            return False
        path = self._repository.absolute(name)
        return self.is_written_by_gatewright(path) or self.owning_stop(path) is not None

    def is_written_by_gatewright(self, path: str) -> bool:
        """Whether this is the record, or the copy of a document that git ignores."""
        if path == self.record_path:
            return True
        return any(path == self.copy_path(stop) != self.path(stop) for stop in self._stops if stop.document)

    def copy_path(self, stop: Stop) -> str:
        """Where the stop's document is copied to if git ignores it, or "" if the record lies beside the documents."""
        if not self._data.record_folder:
            return ""
        name = os.path.basename(self.path(stop))
        return os.path.join(os.path.dirname(self.record_path), name)

    @cached_property
    def record_path(self) -> str:
        folder = self._data.record_folder or usual_record_folder(self._stops, self._data.workflow, self._data.slug)
        return os.path.realpath(os.path.join(self.root, folder, "record.json"))

    @property
    def numbered_stop(self) -> Stop | None:
        """The first stop whose document has a number in its name, as a spec has."""
        for stop in self._stops:
            if NUMBER in stop.document:
                return stop
        return None

    @cached_property
    def spec_number(self) -> str:
        """The number that the run was given, or a later one if the file was renamed because that was taken."""
        if not self._data.spec_numbers:
            return ""
        given = self._data.spec_numbers[0]
        if not self.numbered_stop:
            return given
        folder, template = os.path.split(os.path.join(self.root, self.numbered_stop.document))
        try:
            names = os.listdir(folder)
        except OSError:
            return given
        numbers = [self._number_in(name, template) for name in names]
        return min(filter(None, numbers), key=int, default=given)

    def _number_in(self, name: str, template: str) -> str:
        """The number with which a name fits the template, if it is no lower than the one that the run was given."""
        if not self._data.spec_numbers:
            return ""
        before, _, after = template.partition(NUMBER)
        if not name.startswith(before) or not name.endswith(after):
            return ""
        number = name[len(before) : len(name) - len(after)]
        if re.fullmatch(r"\d{1,6}", number) and int(number) >= int(self._data.spec_numbers[0]):
            return number
        return ""


def usual_record_folder(stops: list[Stop], workflow: str, slug: str) -> str:
    """The folder of the first document that has one named after the run, or else a new folder of that name."""
    documents = [stop.document for stop in stops if stop.document]
    for document in documents:
        if slug in document.split("/")[:-1]:
            return os.path.dirname(document)
    if documents:
        return os.path.join(os.path.dirname(documents[0]), slug)
    return os.path.join("records", workflow.replace(":", "-"), slug)


def shared_record_folder(specs: str, workflow: str, slug: str) -> str:
    """For a run whose usual folder git ignores."""
    return f"{specs.rstrip('/')}/{workflow.replace(':', '-')}/{slug}"


def read_text(path: str) -> str | None:
    """A document's text with LF line ends, or None if there is no such file."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        data = file.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        return f"(Over {_MAX_BYTES:,} bytes, written at {os.stat(path).st_mtime_ns}.)"  # which no check passes
    return decoded(data).replace("\r\n", "\n")
