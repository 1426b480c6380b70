"""Rules for ticked tasks: the repository shows the work that each says it did."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from gatewright.documents.document import Document
from gatewright.documents.rules.examples import STORE, plan
from gatewright.documents.rules.ticked_files import TickedFile, has_ticks, is_data_file, ticked_files
from gatewright.report.finding import Finding
from gatewright.report.rules import BASE, Rule
from gatewright.text.patterns import lazy_pattern

_RECENT_COMMITS = 20
_AT_BASE = {f"{BASE}/store.py": STORE["store.py"]}

ABSENT = Rule(
    "ticked-file-missing",
    "error",
    "A ticked task says that it wrote a file which is not there. Unless the task creates the file and the plan has a "
    "`Base commit`, it is a warning. For a blueprint this is `task-target`.",
    bad=plan("- [x] T001 Create the writer in app/export.py"),
    good=plan("- [x] T001 Remove app/export.py\n- [ ] T002 Create the writer in app/writer.py"),
    command="check",
)
UNTOUCHED = Rule(
    "ticked-file-untouched",
    "error",
    "A ticked task says that it changed a file which is as it was at the plan's `Base commit`. With no base, the start "
    "of the work is inferred from git, and it is a warning.",
    bad=plan(f"Base commit: {BASE}\n\n- [x] Add `save` to `store.py`") | _AT_BASE,
    good=plan(f"Base commit: {BASE}\n\n- [x] Add `export`, modelled on `store.py`") | _AT_BASE,
    command="check",
)

# A whole line that speaks of removing, renaming or replacing something.
_REMOVAL_LINE = lazy_pattern(r"(?im)^.*?(?:\b(?:remov|delet|renam|mov|merg|replac|split|consolidat)\w*\b|->|\u2192).*")
_PRODUCT_NAME = lazy_pattern(r"[A-Z]\w+\.js")  # Node.js
_SUBMODULE_TOP_FOLDER = lazy_pattern(r"(?m)^\s*path *= *([^/\n]+)")


def check(document: Document, kind: str) -> Iterator[Finding]:
    repository = document.project
    files = [file for file in ticked_files(document, kind) if repository.contains(repository.root / file.path)]
    ignored = repository.ignored(file.path for file in files)
    work = _WorkDone(document)
    for file in files:
        if file.path not in ignored:
            yield from _check_file(document, kind, file, work)


def _check_file(document: Document, kind: str, file: TickedFile, work: "_WorkDone") -> Iterator[Finding]:
    folder = document.path.parent if document.path else None
    exact = document.project.find(file.path, folder)
    candidates = []
    if exact:
        candidates.append(exact)
    if kind == "plan":
        # A short path may mean any of several files, and work on one of them will do.
        candidates += document.project.ending_with(file.path)

    if not candidates:
        if kind == "plan" and work.never_made(file):
            yield _report_absent(document, file)
        return
    if file.creates and not exact:
        return  # the task may mean a new file of the same name
    if file.creates and is_data_file(file.path) and not document.base_commit:
        return  # the program may make it when it runs
    if all(work.left_alone(path) for path in candidates):
        yield _report_untouched(document, file, work.start)


def _report_absent(document: Document, file: TickedFile) -> Finding:
    message = f"The task is ticked, but `{file.path}` does not exist."
    help = "Do the work, untick the task, or correct the path."
    doubtful = not file.creates or not document.base_commit
    return ABSENT.at(document.source, file.offset, message, help, doubtful=doubtful)


def _report_untouched(document: Document, file: TickedFile, start: str) -> Finding:
    since = "the base commit"
    if not document.base_commit:
        since = f"{start[:12]}, before this work seems to begin"
    message = f"The task is ticked, but `{file.path}` has not changed since {since}."
    help = "Do the work, untick the task, or name the file that did change."
    return UNTOUCHED.at(document.source, file.offset, message, help, doubtful=not document.base_commit)


class _WorkDone:
    """What has happened in the repository since a plan was begun. Git is asked only when an answer is needed."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._repository = document.project

    @cached_property
    def start(self) -> str:
        """A commit from before the work, or "" if none is known."""
        base = self._document.base_commit
        if not base:
            return self._infer_start() or ""
        if self._repository.has_commit(base[1]):
            return base[1]
        return ""

    def _infer_start(self) -> str | None:
        repository = self._repository
        first_version = None
        if self._document.path:
            first_version = repository.first_version(self._document.path)
        if not first_version:
            return repository.ancestor("HEAD", _RECENT_COMMITS)
        commit, text = first_version
        if not has_ticks(text):
            return repository.ancestor(commit, 1)
        # A plan that arrived with ticks came after some of its work, which may lie in the very first commit.
        earlier = repository.ancestor(commit, _RECENT_COMMITS)
        if earlier and self._has_parent(earlier):
            return earlier
        return None

    def _has_parent(self, commit: str) -> bool:
        return self._repository.ancestor(commit, 1) not in (None, commit)

    def left_alone(self, path: Path) -> bool:
        """Whether a file is as it was at the start. This is never so of a folder, or of a file that git lacks."""
        name = Path(os.path.relpath(os.path.realpath(path), self._repository.root)).as_posix()
        if self._changed is None or name in self._changed:
            return False
        files_at_start = self._repository.files_at(self.start)
        return files_at_start is not None and name in files_at_start

    def never_made(self, file: TickedFile) -> bool:
        """Whether a missing file was never made, as opposed to made elsewhere, or removed or renamed afterwards."""
        folder, _, name = file.path.removeprefix("./").rpartition("/")
        line = "".join(self._document.source.line_around(file.offset))
        if folder:
            top = self._repository.find(folder.partition("/")[0])
            if not top and not file.creates and not self._document.base_commit:
                return False  # the path is some other project's
            if top and self._holds_submodule(top):
                return False  # it may not be checked out
        else:
            # A bare name counts only where the task says "create" in so many words.
            says_create = file.creates and "creat" in line.lower()
            if not says_create or _PRODUCT_NAME.fullmatch(name):
                return False
        if name in self._names_touched:
            return False
        return name not in self._removal_lines.replace(line, "")

    def _holds_submodule(self, top: Path) -> bool:
        return top.is_dir() and top.relative_to(self._repository.top).as_posix() in self._submodule_top_folders

    @cached_property
    def _submodule_top_folders(self) -> list[str]:
        gitmodules = self._repository.source(self._repository.top / ".gitmodules")
        if not gitmodules:
            return []
        return _SUBMODULE_TOP_FOLDER.findall(gitmodules.text)

    @cached_property
    def _committed(self) -> frozenset[str]:
        return self._repository.committed_since(self.start)

    @cached_property
    def _changed(self) -> frozenset[str] | None:
        """The files that have changed since the start, or None if that cannot be told."""
        if not self.start:
            return None
        changed = self._repository.changed_since(self.start)
        if changed is None or self._document.base_commit:
            return changed
        # Without a base, a change that was undone since may well have been this task's.
        return changed | self._committed

    @cached_property
    def _names_touched(self) -> set[str]:
        """The names, without their folders, of the files that were touched since the start."""
        paths = self._committed
        if self._changed:
            paths |= self._changed
        return {path.rpartition("/")[2] for path in paths}

    @cached_property
    def _removal_lines(self) -> str:
        return "\n".join(_REMOVAL_LINE.findall(self._document.text))
