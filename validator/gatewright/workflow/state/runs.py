"""A run, as the code works with it: its stored data, and what follows from that data and the files on disk."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from gatewright.errors import DamagedError
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import approved_text, store
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.documents import RunDocuments
from gatewright.workflow.state.models import BaseRunData, LogEntry, LogEvent, OrchestrationData, RunData, State
from gatewright.workflow.wording import timestamp


class BaseRun:
    """A view of one run in the state. It is made afresh for each event or command."""

    def __init__(self, opened_in: Repository, state: State, key: str) -> None:
        self.opened_in = opened_in
        """The working tree that the event or command came from, which need not be the run's own."""
        self.state = state
        self.key = key
        self.workflow = self.data.workflow
        self.slug = self.data.slug
        self.announcements: list[str] = []
        """What has been noticed on the way that both the person and the agent must hear."""

    @property
    def data(self) -> BaseRunData:
        return self.state.runs[self.key]

    @property
    def command(self) -> str:
        """How the person gives its verbs, such as `/gatewright:feature`."""
        return self.data.command

    @property
    def is_running(self) -> bool:
        """Whether it is neither finished nor aborted. A paused run is running."""
        return self.data.status == "running"

    @property
    def shown_status(self) -> str:
        if self.is_running and not self.data.sessions:
            return "paused"
        return self.data.status

    @cached_property
    def repository(self) -> Repository:
        """The working tree that the run works in, or the one that it was opened in if that has gone."""
        here = self.opened_in
        if self.data.worktree == here.worktree:
            return here
        if self.data.worktree:
            top = here.linked_worktree(self.data.worktree)
        elif os.path.basename(here.common_dir) == ".git":
            top = os.path.dirname(here.common_dir)
        else:
            top = self.data.top
        if os.path.isdir(top):
            return Repository(top)
        return here

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Lock the state, read `data` afresh, and save it when the block ends."""
        with store.transaction(self.opened_in) as self.state:
            self.clear_cache()
            yield
            self.clear_cache()

    def clear_cache(self) -> None:
        """Forget what was worked out from `data`, because that has changed."""
        for name in ("repository", "documents", "current_stop"):
            self.__dict__.pop(name, None)

    def log(self, event: LogEvent, by: str) -> LogEntry:
        """Add an entry to the log, within a transaction. The caller may fill in its details."""
        entry = LogEntry(at=timestamp(), event=event, by=by)
        self.data.log.append(entry)
        return entry


class Orchestration(BaseRun):
    """A run of /orchestrate, which has a trail of delegations and no stops."""

    @property
    def data(self) -> OrchestrationData:
        data = super().data
        assert isinstance(data, OrchestrationData)
        return data


class Run(BaseRun):
    """A run of a workflow that has stops."""

    @property
    def data(self) -> RunData:
        data = super().data
        assert isinstance(data, RunData)
        return data

    @property
    def summary(self) -> str:
        """The request, or for a task only its title."""
        if self.data.task:
            return f"“{self.data.task.title}”, a task of the plan {self.data.task.plan}"
        return self.data.description

    @property
    def stops(self) -> list[Stop]:
        return self.data.definition.stops

    @cached_property
    def documents(self) -> RunDocuments:
        return RunDocuments(self.repository, self.data)

    @property
    def root(self) -> str:
        return self.documents.root

    @cached_property
    def current_stop(self) -> Stop:
        """The first stop that has no approval, or whose document has changed since. This is never stored."""
        if self.data.late_change:
            return self.data.definition.stop_for_late_change()
        for stop in self.stops:
            if not self.is_passed(stop):
                return stop
        return self.stops[-1]

    def stops_before(self, stop: Stop) -> list[Stop]:
        return self.stops[: stop.index]

    def stops_up_to(self, stop: Stop) -> list[Stop]:
        return self.stops[: stop.index + 1]

    def stops_after(self, stop: Stop) -> list[Stop]:
        return self.stops[stop.index + 1 :]

    def stops_needing(self, kind: str) -> list[Stop]:
        return [stop for stop in self.stops if kind in stop.needs]

    @property
    def first_writing_stop(self) -> Stop | None:
        """The first stop at which the agent may write anything but documents."""
        for stop in self.stops:
            if stop.may_write:
                return stop
        return None

    @property
    def has_reached_the_code(self) -> bool:
        stop = self.first_writing_stop
        return stop is not None and not self.current_stop.is_before(stop)

    def has_ever_reached(self, stop: Stop) -> bool:
        """Whether the run has been at this stop at any time, even if it has gone back since."""
        if stop.index == 0:
            return True
        return self.last_passing(self.stops[stop.index - 1]) is not None

    @property
    def has_record(self) -> bool:
        """A run has one once its first stop is passed. An unattended one may get stuck sooner, which must show."""
        return self.data.unattended is not None or any(entry.passes_a_stop for entry in self.data.log)

    def last_passing(self, stop: Stop) -> LogEntry | None:
        """The latest entry of the log in which this stop was passed."""
        for entry in reversed(self.data.log):
            if entry.passes_a_stop and entry.stop == stop.name:
                return entry
        return None

    def may_write(self, path: str) -> bool:
        """Whether this path may be written now. It is a real, absolute path in the run's tree."""
        owner = self.documents.owning_stop(path)
        if owner:
            return self.has_approval(owner) or not self.current_stop.is_before(owner)
        if self.documents.is_written_by_gatewright(path):
            return False
        return self.current_stop.allows(self.documents.from_root(path))

    def any_stop_allows(self, stops: list[Stop], name: str) -> bool:
        """Whether one of these stops may write a file, which is named from the top of the tree."""
        from_root = self.documents.from_root(self.repository.absolute(name))
        return any(stop.allows(from_root) for stop in stops)

    def is_test_file(self, name: str) -> bool:
        """Whether a file, which is named from the top of the tree, is a test or a test's fixture."""
        return self.data.definition.is_test_file(self.documents.from_root(os.path.join(self.repository.top, name)))

    @property
    def is_approved_ahead(self) -> bool:
        """Whether `approve until` lets the current stop pass on its evidence."""
        until = self.data.approved_until
        if not until or not self.is_running:
            return False
        return any(stop.name == until.stop for stop in self.stops_after(self.current_stop))

    @property
    def is_unattended(self) -> bool:
        """Whether a conversation that `gatewright run` started holds it now."""
        return self.data.unattended is not None and self.data.unattended.session in self.data.sessions

    @property
    def needs_no_person(self) -> bool:
        """Whether the current stop passes on its evidence, by its definition or on a person's word."""
        return self.current_stop.passes_on_evidence or self.is_approved_ahead

    def has_approval(self, stop: Stop) -> bool:
        return stop.name in self.data.approvals

    def is_passed(self, stop: Stop) -> bool:
        return self.has_approval(stop) and not self.is_reopened(stop)

    def is_reopened(self, stop: Stop) -> bool:
        """Whether the stop was approved, and its document no longer says what was approved."""
        if not self.has_approval(stop) or not stop.document or not self.is_running:
            return False
        if self.data.late_change:
            return False  # one approval then stands for every document
        is_approved_later = any(later.document == stop.document for later in self.stops_after(stop))
        if stop.passes_on_evidence and is_approved_later:
            return False  # no person has approved its text yet
        approved, current = self.document_versions(stop)
        return approved != current

    def document_versions(self, stop: Stop) -> tuple[list[str], list[str]]:
        """The binding lines of a stop's document: as they were approved, and as they are now."""
        approved = self.data.approvals[stop.name].text or ""
        current = self.documents.read(stop) or ""
        if approved != current:
            approved = self._without_routine_edits(stop, approved)
            current = self._without_routine_edits(stop, current)
        if approved_text.significant_lines(approved) != approved_text.significant_lines(current):
            for title in self._sections_left_open(stop):
                approved = approved_text.without_section(approved, title)
                current = approved_text.without_section(current, title)
        return approved_text.significant_lines(approved), approved_text.significant_lines(current)

    def binding_lines(self, stop: Stop, text: str, cited_files: list[str]) -> list[str]:
        """What remains of a stop's document without all that the rest of the run may change in it."""
        text = _without_progress(stop, text, cited_files)
        if self.documents.spec_number:
            text = approved_text.without_spec_numbers(text, {*self.data.spec_numbers, self.documents.spec_number})
        for later in self.stops_after(stop):
            if later.document == stop.document:
                for title in later.completes:
                    text = approved_text.without_section(text, title)
        return approved_text.significant_lines(text)

    def changed_documents(self) -> list[Stop]:
        """In a late change: for each document that is no longer the approved one, the last stop that has it."""
        last_stops = {stop.document: stop for stop in self.stops if stop.document}
        changed = []
        for stop in last_stops.values():
            approved = approved_text.significant_lines(self.data.approvals[stop.name].text or "")
            if approved != approved_text.significant_lines(self.documents.read(stop) or ""):
                changed.append(stop)
        return changed

    def _without_routine_edits(self, stop: Stop, text: str) -> str:
        text = _without_progress(stop, text, self.data.approvals[stop.name].cited_files)
        numbers = {*self.data.spec_numbers, self.documents.spec_number} - {""}
        if len(numbers) > 1:
            text = approved_text.without_spec_numbers(text, numbers)
        return text

    def _sections_left_open(self, stop: Stop) -> list[str]:
        """The sections of the stop's document that a later stop completes, once the run has come that far."""
        titles = []
        for later in self.stops_after(stop):
            if later.document == stop.document and self.has_ever_reached(later):
                titles += later.completes
        return titles


AnyRun = Run | Orchestration


def open_run(repository: Repository, state: State, key: str) -> AnyRun:
    if isinstance(state.runs[key], OrchestrationData):
        return Orchestration(repository, state, key)
    return Run(repository, state, key)


def all_runs(repository: Repository, state: State, workflow: str = "") -> list[AnyRun]:
    """Every run, or those of one workflow, with the most recently touched last."""
    keys = [key for key, data in state.runs.items() if workflow in ("", data.workflow)]
    keys.sort(key=lambda key: _last_touched(state.runs[key]))
    return [open_run(repository, state, key) for key in keys]


def runs_holding(repository: Repository, state: State, session: str) -> list[AnyRun]:
    return [open_run(repository, state, key) for key, data in state.runs.items() if session in data.sessions]


def run_of_document(document: str, belongs_to: Callable[[Run, str], bool]) -> Run | None:
    """The unfinished run that a document belongs to."""
    path = os.path.realpath(document)
    repository = Repository(os.path.dirname(path))
    try:
        for run in reversed(all_runs(repository, store.read(repository))):
            if isinstance(run, Run) and run.is_running and belongs_to(run, path):
                return run
    except DamagedError:  # the hook reports that, and no stop passes meanwhile
        pass
    return None


def _without_progress(stop: Stop, text: str, cited_files: list[str]) -> str:
    """Doing the work moves the lines that a document cites, and ticks its tasks."""
    text = approved_text.without_cited_lines(text, cited_files)
    if stop.document_kind in ("", "blueprint"):
        text = approved_text.without_ticks(text)
    return text


def _last_touched(data: BaseRunData) -> str:
    if not data.log:
        return ""
    return data.log[-1].at
