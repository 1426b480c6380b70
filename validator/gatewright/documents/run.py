"""Opens documents and runs `check` on them, with or without repairs."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from gatewright.atomic import write_atomically
from gatewright.config import nearest_config
from gatewright.deadline import TimeLimit, TooSlowError
from gatewright.documents.citations import citations
from gatewright.documents.document import Document
from gatewright.documents.kinds import KINDS, kind_of
from gatewright.documents.project import Project, project_root
from gatewright.errors import NothingToCheckError, UsageError
from gatewright.report.finding import MAX_FINDINGS_PER_FILE, Finding, Report, in_order, shown_path
from gatewright.report.policy import apply_policy
from gatewright.report.unreadable import UNREADABLE, require_text, unreadable
from gatewright.text.source import MAX_BYTES, Source, UnreadableError

STANDARD_INPUT = "-"
# The time limit grows with the text, since it is meant for text that is slow to read and not for a long plan.
_CHARACTERS_PER_LIMIT = 400_000


def open_document(name: str, root: Path | None = None, text: str | None = None) -> Document:
    """Open the named file, or standard input for "-", or the given `text`. Raises UnreadableError."""
    if root and not root.is_dir():
        raise UsageError(f"{root} is not a folder.")
    path = None
    try:
        if text is not None:
            source = Source.within_limit(name, text.encode("utf-8", "replace"))
        elif name == STANDARD_INPUT:
            source = _read_standard_input()
        else:
            path = _file_path(name)
            source = Source.read(shown_path(str(path), str(Path.cwd())))
        require_text(source)
    except UnreadableError as error:
        error.name = "Standard input" if name == STANDARD_INPUT else name
        raise
    if not source.text.strip():
        raise NothingToCheckError(f"{source.path} is empty.")
    repository = _repository_for(path, root)
    return Document(source, path, repository, nearest_config(repository.root))


def findings_in(
    document: Document, kind: str | None = None, others: Sequence[Document] = (), *, repairing: bool = False
) -> tuple[str, list[Finding]]:
    """The document's kind, and what is wrong with it."""
    try:
        with TimeLimit(1 + len(document.text) // _CHARACTERS_PER_LIMIT):
            kind = kind or kind_of(document).name
            findings = KINDS[kind].check(document, others, repairing=repairing)
            findings = islice(findings, MAX_FINDINGS_PER_FILE)
            return kind, in_order(apply_policy(findings, document.markdown, document.config.rules))
    except TooSlowError as error:
        return kind or "plan", [_unreadable(document.source.path, str(error))]


def check_paths(
    names: Sequence[str],
    root: Path | None = None,
    kind: str | None = None,
    *,
    fix: bool = False,
    on_valid: Callable[[Document, str], None] = lambda *_: None,
) -> Report:
    """Check the named documents together. `on_valid` is called with each one that has no error, and its kind."""
    if kind is not None and kind not in KINDS:
        raise UsageError(f"There is no kind {kind}. The kinds are {', '.join(KINDS)}.")
    if fix and STANDARD_INPUT in names:
        raise UsageError("--fix needs a file to write to.")
    documents, failures = _open_documents(names, root)
    report = Report(failures, len(set(names)))
    kinds: Counter[str] = Counter()
    for document in documents:
        found_kind, findings = findings_in(document, kind, documents, repairing=fix)
        if fix and _write_repairs(document, findings):
            report.fixed += 1
            repaired = open_document(str(document.path), root)
            _, findings = findings_in(repaired, kind, documents)
        kinds[KINDS[found_kind].label] += 1
        report.findings += findings
        if all(finding.severity != "error" for finding in findings):
            on_valid(document, found_kind)
        if not any(finding.rule == UNREADABLE.id for finding in findings):
            report.citations += sum(1 for citation in citations(document) if citation.ranges)
    report.kinds = dict(kinds)
    return report


def _read_standard_input() -> Source:
    if sys.stdin.isatty():
        raise UsageError("Pipe a document to standard input, or name a file.")
    return Source.within_limit("<stdin>", sys.stdin.buffer.read(MAX_BYTES + 1))


def _file_path(name: str) -> Path:
    """The file's absolute path. Links among its folders are followed, but not a link that is the file itself."""
    path = Path(name)
    if not path.exists() or path.is_dir():
        raise UsageError(f"{name} is not a file.")
    return path.absolute().parent.resolve() / path.name


def _repository_for(path: Path | None, root: Path | None) -> Project:
    """The repository that a document is about: the given root, or the document's own, or the current one."""
    if root:
        return Project(root, confined=True)
    # Plan mode keeps its plans in the home, far from the code that they are about.
    if path and path.parent != Path.home() / ".claude" / "plans":
        own_root = project_root(path.parent)
        if own_root:
            return Project(own_root)
    cwd = Path.cwd()
    return Project(project_root(cwd) or cwd)


def _open_documents(names: Sequence[str], root: Path | None) -> tuple[list[Document], list[Finding]]:
    """The documents that can be read, and a finding for each that cannot."""
    documents = []
    failures = []
    for name in dict.fromkeys(names):
        try:
            documents.append(open_document(name, root))
        except NothingToCheckError:
            if len(names) == 1:
                raise
            failures.append(_unreadable(name, "is empty"))
        except UnreadableError as error:
            failures.append(_unreadable(name, str(error)))
    return documents, failures


def _write_repairs(document: Document, findings: list[Finding]) -> bool:
    """Write the findings' edits to the document's file, and return whether there were any."""
    edits = [edit for finding in findings for edit in finding.edits]
    if not edits or document.path is None:
        return False
    write_atomically(document.path, document.source.edited(edits))
    return True


def _unreadable(name: str, reason: str) -> Finding:
    return unreadable(Source(name, b""), reason)
