"""Describes a run's work for its record: each file as git names it, and the lines that are the run's own."""

from gatewright.workflow.git import hunks
from gatewright.workflow.git.snapshot import ABSENT
from gatewright.workflow.git.staging import entries_at, mode_of
from gatewright.workflow.records.change import Change
from gatewright.workflow.records.comparing import Comparison
from gatewright.workflow.records.reading import read_records
from gatewright.workflow.state.originals import uncommitted_originals
from gatewright.workflow.state.record import Edit, Patch
from gatewright.workflow.state.work import Work


class Description:
    """`change` is the whole branch, of which the run may have made only a part."""

    def __init__(self, work: Work, change: Change) -> None:
        self._work = work
        self._change = change
        run = work.run
        self._at_runs_base = entries_at(run.repository, run.data.history.base)
        self._work_paths = set(work.paths)

        own_record = run.repository.relative(run.documents.record_path)
        others = [other for other in read_records(change).runs if other.path != own_record]
        self._others = Comparison(change, others)
        # Another run may rewrite its record and its documents at any time, which must not undo this one.
        left_out = {other.path for other in others}
        for other in others:
            if self._came_during_the_run(other.path):
                left_out.update(other.record.documents)

        self.files = {name: change.entry_now(name) for name in work.paths if name not in left_out}
        """The entry of each file of the work."""

    def edits(self) -> dict[str, Edit]:
        """How each file came to be as it is. A file that is simply new has no edit."""
        edits = {name: Edit(before=before) for name, before in self._entries_before().items()}
        self._note_renames(edits)
        patches: list[tuple[Patch, str]] = []
        for name, edit in edits.items():
            edit.continues = self._work_continued(name, edit.before)
            patches.append((edit, self.files[name]))
            upstream = self._change.entry_at_base(edit.renamed_from or name)
            if upstream != edit.before:
                edit.with_earlier = Patch(before=upstream)
                patches.append((edit.with_earlier, self.files[name]))

        pairs = [(patch.before, after) for patch, after in patches if ABSENT not in (patch.before, after)]
        found = hunks.hunks_between(self._change.staging, pairs)
        for patch, after in patches:
            patch.hunks = found.get((patch.before, after), [])
        return {name: edit for name, edit in edits.items() if edit != Edit()}

    def _entries_before(self) -> dict[str, str]:
        """As the run found each file, with whatever the person had not committed."""
        entries = {name: self._at_runs_base.get(name, ABSENT) for name in self.files}
        for name, content in uncommitted_originals(self._work.run, list(self.files)).items():
            if content is None:
                entries[name] = ABSENT
            else:
                mode = mode_of(entries[name]) or mode_of(self.files[name]) or "100644"
                entries[name] = self._change.staging.entry_for(name, content, mode)
        return entries

    def _note_renames(self, edits: dict[str, Edit]) -> None:
        """Git carries upstream's edits of the old name over to the new one."""
        removed = {name: edit.before for name, edit in edits.items() if self.files[name] == ABSENT}
        added = {name: self.files[name] for name, edit in edits.items() if edit.before == ABSENT}
        for name, old_name in hunks.renames(self._change.staging, removed, added).items():
            edits[name].renamed_from = old_name
            edits[name].before = removed[old_name]

    def _work_continued(self, name: str, before: str) -> list[str]:
        continued: set[str] = set()
        for file in self._others.finished_work_on(name):
            if self._came_during_the_run(file.run.path):
                continued.add(file.after)
            elif self._others.entry_is_as_left(file, before):
                continued.update([file.after, *file.edit.continues])
        return sorted(continued)

    def _came_during_the_run(self, record: str) -> bool:
        """Whether that run's lines are among those that this run's evidence and approval are about."""
        if self._work.run.data.taken_up:
            return self._change.entry_now(record) != self._at_runs_base.get(record)
        return record in self._work_paths
