"""Finds the records of tasks' runs on every branch. The number of calls of git does not grow with the branches."""

import json
import posixpath
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gatewright.text.titles import wording
from gatewright.workflow.git.branches import Branches, BranchTip
from gatewright.workflow.git.cache_files import is_cache_file
from gatewright.workflow.git.snapshot import ABSENT
from gatewright.workflow.git.staging import object_of
from gatewright.workflow.plans import issues
from gatewright.workflow.records.comparing import recorded_base
from gatewright.workflow.records.reading import BadRecordError, parse_record
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.record import FILE_NAME, VERSION_KEY, Record

_ONLY_RECORDS = ("--diff-filter=AM", "--", f":(top,glob)**/{FILE_NAME}")
_NO_WORK = (".md", FILE_NAME, issues.FILE_ENDING)
_REMOVED = "000000 "


class BranchRecord(NamedTuple):
    tip: BranchTip
    path: str
    record: Record
    records_on_branch: int
    """How many the branch has that the default branch lacks. The lowest branch of a stack has the fewest."""


class DamagedRecord(NamedTuple):
    tip: BranchTip
    path: str
    problem: str

    @property
    def run_name(self) -> str:
        return posixpath.basename(posixpath.dirname(self.path))


class BranchRecords:
    """Those that name a task with one of `titles`. What the default branch has is listed for that branch alone."""

    def __init__(self, repository: Repository, titles: Collection[str]) -> None:
        self.branches = Branches(repository)
        self.sound: list[BranchRecord] = []
        self.damaged: list[DamagedRecord] = []
        self._titles = titles
        self._default_tree = self.branches.defaults[0].tree if self.branches.defaults else ""

        pairs = {tip: (self._default_tree, tip.tree) for tip in self.branches.tips}
        if self.branches.defaults:
            pairs[self.branches.defaults[0]] = ("", self._default_tree)
        files = self.branches.differences(pairs.values(), *_ONLY_RECORDS)
        entries = {entry for found in files.values() for entry in found.values()}
        contents = self.branches.contents(map(object_of, entries))
        read = {entry: self._read(contents.get(object_of(entry), b"{}")) for entry in entries}
        for tip, pair in pairs.items():
            for path, entry in files[pair].items():
                outcome = read[entry]
                if isinstance(outcome, Record):
                    self.sound.append(BranchRecord(tip, path, outcome, len(files[pair])))
                elif outcome:
                    self.damaged.append(DamagedRecord(tip, path, outcome))

    def still_complete(self, candidates: list[BranchRecord]) -> list[BranchRecord]:
        """Those that say that their work is complete, and whose branches have no other work than they name."""
        complete = [found for found in candidates if found.record.is_complete]
        base_trees = self.branches.trees_of(filter(None, (recorded_base(found.record) for found in complete)))
        since_base = [(base_trees.get(found.record.base, self._default_tree), found.tip.tree) for found in complete]
        since_default = [(self._default_tree, found.tip.tree) for found in complete]
        files = self.branches.differences(since_base + since_default)
        intact = []
        for found, base_pair, default_pair in zip(complete, since_base, since_default, strict=True):
            if _has_only_its_work(found.record, files[base_pair], files[default_pair]):
                intact.append(found)
        return intact

    def _read(self, content: bytes) -> Record | str:
        """The record, or what is wrong with it, or "" if it is of no interest."""
        try:
            data = json.loads(content)
            if VERSION_KEY not in data or "task" not in data or wording(data["task"]["title"]) not in self._titles:
                return ""
        except (ValueError, LookupError, TypeError, RecursionError):
            pass  # the proper reader says what is wrong
        try:
            return parse_record("", content).record
        except BadRecordError as problem:
            return str(problem)


def covers(record: Record, changed: Iterable[str]) -> bool:
    """Whether the record names each of these files, apart from documents, records and what tools leave behind."""
    return all(name in record.files or name.endswith(_NO_WORK) or is_cache_file(name) for name in changed)


def _has_only_its_work(record: Record, since_base: dict[str, str], since_default: dict[str, str]) -> bool:
    for name, entry in record.files.items():
        now = since_base.get(name, "")
        if now != entry and not (entry == ABSENT and (not now or now.startswith(_REMOVED))):
            return False
    # What the default branch has too came from there.
    return covers(record, since_base.keys() & since_default.keys())
