"""Reads what surrounds an ADR: its status, its number, the project's template and its brief."""

import re
from collections.abc import Sequence
from pathlib import Path

from gatewright.documents.document import Document, Line
from gatewright.text.links import link_candidates
from gatewright.text.markdown import plain_title

SECURITY_SECTIONS = (
    "Security Analysis",
    "Threat Model Impact",
    "Attack Vectors",
    "Planned Mitigations",
    "Residual Risk",
)
ADR_SECTIONS = ("Status", "Context", "Decision", "Consequences", "Positive", "Negative", *SECURITY_SECTIONS)
PAST_STATUSES = ("Implemented", "Superseded", "Deprecated")

_WORD = re.compile(r"[^\W_]+")
# **Status:** Accepted
_STATUS_LINE = re.compile(r"(?im)^[\W_]*status[*_]*:[\W_]*?(\w.*)")
# "0007-rate-limits.md" or "adr-7_rate_limits.md"
_NUMBERED_NAME = re.compile(r"(?i)(?:adr[-_]?)?(\d{1,6})[-_.]")
# "template" or "0000-adr-template"
_TEMPLATE_STEM = re.compile(r"(?i)[\d_-]*(?:adr[-_])?template")
_OPTIONAL_OR_PLACEHOLDER = re.compile(r"(?i)[<{\[]|optional")
_MAX_BRIEFS_OPENED = 200


def status(document: Document) -> Line | None:
    """The first word under the Status heading, or after `Status:`."""
    section = document.section("Status")
    if section:
        word = _WORD.search(document.text, section.start, section.end)
        if word:
            return Line(word.start(), word[0].capitalize())
    line = _STATUS_LINE.search(document.text)
    if not line:
        return None
    first_word = re.split(r"[\W_]", line[1])[0]
    return Line(line.start(1), first_word.capitalize())


def spec_number(name: str) -> int | None:
    """The number that an ADR's file name begins with."""
    match = _NUMBERED_NAME.match(name)
    if not match:
        return None
    return int(match[1])


def specs_folder(document: Document) -> Path:
    """The ADR's own folder or, for one on standard input, the configured folder."""
    if document.path:
        return document.path.parent
    return document.project.root / document.config.specs


def neighbours(document: Document) -> list[Path]:
    """The Markdown files in the ADR's folder, itself included."""
    folder = specs_folder(document)
    if not document.project.contains(folder):
        return []
    return sorted(folder.glob("*.md"))


def open_beside(document: Document, path: Path) -> Document | None:
    """Open another document of the same repository. None if it cannot be read."""
    source = document.project.source(path)
    if source is None:
        return None
    return Document(source, path, document.project, document.config)


def is_history(document: Document, kind: str) -> bool:
    """Whether this describes the code as it was: it is an ADR that has been built, or a working document of one."""
    adr = _governing_adr(document, kind)
    if adr is None:
        return False
    state = status(adr)
    return state is not None and state.text in PAST_STATUSES


def template_sections(document: Document) -> list[str] | None:
    """The headings of the project's own template, less those that it marks as optional or leaves to be named."""
    template = _template(document)
    if template is None:
        return None
    titles = [section.heading.title for section in template.sections if section.heading.level > 1]
    return [title for title in titles if not _OPTIONAL_OR_PLACEHOLDER.search(title)]


def brief_for(document: Document, others: Sequence[Document]) -> Document | None:
    """The brief that the ADR links to, or failing that one with its title."""
    return _linked_brief(document) or _brief_with_same_title(document, others)


def feature_folder(document: Document, kind: str) -> Path | None:
    """The working documents of specs/0007-rate-limits.md are in specs/features/rate-limits/."""
    if not document.path:
        return None
    if _is_working_document(document):
        return document.path.parent
    if kind == "adr":
        return document.path.parent / "features" / document.path.stem.partition("-")[2]
    return None


def spec_of(document: Document) -> Document | None:
    """The ADR of the feature in whose folder this document lies."""
    if not document.path or not _is_working_document(document):
        return None
    for path in sorted(document.path.parents[2].glob("*.md"), reverse=True):  # of two with one name, the later
        if path.stem.partition("-")[2] == document.path.parent.name:
            return open_beside(document, path)
    return None


def _is_working_document(document: Document) -> bool:
    return document.path is not None and document.path.parent.parent.name == "features"


def _governing_adr(document: Document, kind: str) -> Document | None:
    if kind == "adr" and not _is_working_document(document):
        return document
    return spec_of(document)


def _template(document: Document) -> Document | None:
    for path in neighbours(document):
        if _TEMPLATE_STEM.fullmatch(path.stem):
            return open_beside(document, path)
    return None


def _linked_brief(document: Document) -> Document | None:
    targets = [link.target for link in link_candidates(document.text, 0)]
    targets += re.findall(r"`([^`\n]+\.md)`", document.text)
    for target in targets:
        if "brief" not in Path(target).name.lower():
            continue
        path = document.project.find(target, specs_folder(document))
        if path is None:
            continue
        brief = open_beside(document, path)
        if brief:
            return brief
    return None


def _brief_with_same_title(document: Document, others: Sequence[Document]) -> Document | None:
    subject = document.title.partition(":")[2]
    wanted = plain_title(f"Brief {subject}")
    for other in others:
        if plain_title(other.title) == wanted:
            return other
    repository = document.project
    paths = [path for path in repository.files if path.endswith(".md") and "brief" in path.lower()]
    for path in paths[:_MAX_BRIEFS_OPENED]:
        brief = open_beside(document, repository.root / path)
        if brief and plain_title(brief.title) == wanted:
            return brief
    return None
