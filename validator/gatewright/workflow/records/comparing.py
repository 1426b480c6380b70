"""Whether a change still holds the lines that its runs had approved, and whether it holds any others."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from gatewright.git import git_paths
from gatewright.text.encoding import decoded
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.git import hunks
from gatewright.workflow.git.refs import commit_of, git_line, is_ancestor
from gatewright.workflow.git.snapshot import ABSENT, content_hash, has_hash, sha256
from gatewright.workflow.git.staging import DIRTY_SUBMODULE_MODE, SUBMODULE_MODE, mode_of, object_of
from gatewright.workflow.records.change import Change
from gatewright.workflow.records.reading import RecordedRun
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.approved_text import significant_lines
from gatewright.workflow.state.record import Edit, Patch, Record


class RunFile(NamedTuple):
    """One file of one run's work."""

    run: RecordedRun
    recorded_name: str
    name: str
    """It differs from the recorded one if upstream has renamed the file since."""

    @property
    def after(self) -> str:
        return self.run.record.files[self.recorded_name]

    @property
    def edit(self) -> Edit:
        return self.run.record.edits.get(self.recorded_name) or Edit()

    @property
    def is_whole(self) -> bool:
        """Format 1 has only a hash of each whole file."""
        return self.run.record.version == 1


class Comparison:
    def __init__(self, change: Change, runs: list[RecordedRun]) -> None:
        self.change = change
        self._files = {run.path: _files_of(change, run) for run in runs}
        self._finished_files: dict[str, list[RunFile]] = defaultdict(list)
        entries = []
        for run in runs:
            for file in self._files[run.path]:
                if run.record.is_finished:
                    self._finished_files[file.name].append(file)
                if self._entry_at_base(file) != file.edit.before:
                    entries += [self._entry_at_base(file), change.entry_now(file.name), file.edit.before]
                if file.edit.with_earlier:
                    entries.append(file.edit.with_earlier.before)
        change.staging.load(entries)

    def files_of(self, run: RecordedRun) -> list[RunFile]:
        return self._files[run.path]

    def finished_work_on(self, name: str) -> list[RunFile]:
        return self._finished_files.get(name, [])

    def is_as_left(self, file: RunFile) -> bool:
        """Whether the file has this run's lines, and has gained none but upstream's since."""
        if file.is_whole:
            return content_hash(self.change.repository, file.name) == file.after
        return self.entry_is_as_left(file, self.change.entry_now(file.name))

    def entry_is_as_left(self, file: RunFile, entry: str) -> bool:
        """The same, for any version of the file."""
        if file.is_whole:
            content = self.change.staging.content(entry)
            return content is not None and has_hash(content, file.after)
        if self._is_same(file, entry):
            return True
        return self._explains(file.edit, file, entry) or self._explains(file.edit.with_earlier, file, entry)

    def changed_work(self, run: RecordedRun) -> dict[str, str]:
        """The files that are not as the run had them, each with the word that completes "the file that was ..."."""
        changed = {}
        for file in self.files_of(run):
            if not self._stands(file) and not self._was_taken_further(file):
                changed[file.name] = _missed_by(run, file.recorded_name) or _first_covered_as(run, file.recorded_name)
        for kind, evidence in run.evidence.items():
            for name in (evidence.files or {}).keys() - run.record.files.keys():  # dropped from the work since
                if not self.covering_runs(name):
                    changed.setdefault(name, KINDS[kind].covered_as)
        return changed

    def changed_documents(self, run: RecordedRun) -> list[str]:
        """A document may be changed by another run, whose work it then is."""
        changed = [name for name, seen in run.record.documents.items() if self._document_hash(run, name) != seen]
        return [name for name in changed if not any(map(self._stands, self.finished_work_on(name)))]

    def covering_runs(self, name: str) -> list[RecordedRun]:
        """The finished runs that made all of the file's changes between them. None, if someone else made any."""
        work = self.finished_work_on(name)
        now = self.change.entry_now(name)
        for last in filter(self._stands, work):
            chain = [last, *(file for file in work if file is not last and _takes_further(last, file))]
            runs = [file.run for file in chain]
            if last.is_whole:
                return [last.run]
            if now == ABSENT or self._explains(last.edit, last, now):
                return runs
            if any(file.is_whole or file.edit.before == self._entry_at_base(file) for file in chain):
                return runs
            began_upstream = any(file.edit.with_earlier is None for file in chain)
            if began_upstream and self._explains(last.edit.with_earlier, last, now):
                return runs
        return []

    def has_base_moved(self, run: RecordedRun) -> bool:
        """Whether the change now sits on commits that the run's evidence did not see."""
        base = recorded_base(run.record)
        if not base or not commit_of(self.change.repository, base):  # it may have been squashed away
            return bool(self.changed_upstream(run))
        return not is_ancestor(self.change.repository, self.change.base, base)

    def changed_upstream(self, run: RecordedRun) -> list[str]:
        """Those of the run's files that the base has changed since."""
        files = [file for file in self.files_of(run) if not file.is_whole]
        return [
            file.name for file in files if self._entry_at_base(file) != (file.edit.with_earlier or file.edit).before
        ]

    def _stands(self, file: RunFile) -> bool:
        return self.is_as_left(file) and not _missed_by(file.run, file.recorded_name)

    def _was_taken_further(self, file: RunFile) -> bool:
        others = [other for other in self.finished_work_on(file.name) if other.run is not file.run]
        return any(_takes_further(other, file) and self._stands(other) for other in others)

    def _entry_at_base(self, file: RunFile) -> str:
        return self.change.entry_at_base(file.edit.renamed_from or file.name)

    def _is_same(self, file: RunFile, entry: str) -> bool:
        if mode_of(file.after) != DIRTY_SUBMODULE_MODE or mode_of(entry) != SUBMODULE_MODE:
            return entry == file.after
        # Its changes have been committed since. Only a submodule that is checked out can say what its commit holds.
        path = os.path.join(self.change.repository.top, file.name)
        tree = git_line(Repository(path), "rev-parse", "--quiet", "--verify", f"{object_of(entry)}^{{tree}}")
        return tree == object_of(file.after)

    def _explains(self, patch: Patch | None, file: RunFile, now: str) -> bool:
        """Whether the patch accounts for all that differs between the file at the base and `now`."""
        if patch is None:
            return False
        base = self._entry_at_base(file)
        if base == patch.before:
            return self._is_same(file, now)
        if not all(map(mode_of, (base, now, patch.before, file.after))):
            return False

        changes_mode = mode_of(patch.before) != mode_of(file.after)
        if mode_of(now) != mode_of(file.after if changes_mode else base):
            return False
        if object_of(patch.before) == object_of(file.after):
            return object_of(now) == object_of(base)
        if object_of(patch.before) == object_of(base):
            return object_of(now) == object_of(file.after)

        content = self.change.staging.content
        old, new = content(base), content(now)
        if not patch.hunks or old is None or new is None:
            return False
        return hunks.applies(patch.hunks, old, new, content(patch.before))

    def _document_hash(self, run: RecordedRun, name: str) -> str:
        if run.record.version == 1:
            return content_hash(self.change.repository, name)
        return document_hash(self.change, name)


def document_hash(change: Change, name: str) -> str:
    """Blank lines and spaces at a line's end do not count, as at a stop, since commit hooks tidy those."""
    content = change.staging.content(change.entry_now(name))
    path = os.path.join(change.repository.top, name)
    if content is None and os.path.isfile(path) and not os.path.islink(path):  # git ignores it
        with open(path, "rb") as file:
            content = file.read()
    if content is None:
        return ABSENT
    return sha256("\n".join(significant_lines(decoded(content))).encode())


def recorded_base(record: Record) -> str:
    """The run's base, if it is safe to give to git as a commit. Otherwise ""."""
    if re.fullmatch(r"[0-9a-f]{40,64}", record.base):
        return record.base
    return ""


def _files_of(change: Change, run: RecordedRun) -> list[RunFile]:
    new_names: dict[str, str] = {}
    has_gone = [name for name in run.record.edits if change.entry_at_base(name) == change.entry_now(name) == ABSENT]
    if has_gone and change.base and recorded_base(run.record):
        options = ("-r", "-z", "--find-renames", "--diff-filter=R", "--name-status")
        fields = git_paths(change.repository.top, "diff-tree", *options, recorded_base(run.record), change.base) or []
        renamed = dict(zip(fields[1::3], fields[2::3], strict=True))
        new_names = {name: renamed[name] for name in has_gone if name in renamed}
    return [RunFile(run, name, new_names.get(name, name)) for name in run.record.files]


def _takes_further(later: RunFile, earlier: RunFile) -> bool:
    if later.is_whole:  # format 1 does not say, so the order of the approvals must do
        return later.run.record.last_approved_at >= earlier.run.record.last_approved_at
    return earlier.after in later.edit.continues


def _missed_by(run: RecordedRun, name: str) -> str:
    """The word for the first evidence that saw another version of the file than was approved, or ""."""
    for kind, evidence in run.evidence.items():
        if evidence.files is None or evidence.files.get(name) == run.record.files[name]:
            continue
        if name not in evidence.written_later:
            return KINDS[kind].covered_as
    return ""


def _first_covered_as(run: RecordedRun, name: str) -> str:
    for kind, evidence in run.evidence.items():
        if name in (evidence.files or {}):
            return KINDS[kind].covered_as
    return "approved"
