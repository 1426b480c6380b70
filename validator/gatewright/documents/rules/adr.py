"""Rules for an ADR: its status, its number, the specs that it supersedes, and the vectors of its brief."""

from collections.abc import Iterator, Sequence

from gatewright.documents import specs
from gatewright.documents.document import Document
from gatewright.documents.rules.examples import specimen
from gatewright.documents.rules.threats import check_tests, check_vectors
from gatewright.documents.threats import Vector, vectors
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.report.sections import MISSING_SECTION, require_sections
from gatewright.text.markdown import plain_title
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import did_you_mean
from gatewright.text.terminal import clipped

STATUSES = ("Proposed", "Accepted", "Implemented", "Superseded", "Deprecated", "Rejected")
NOTES = "Implementation Security Notes"

BAD_STATUS = Rule(
    "invalid-status",
    "error",
    f"An ADR's status is not one of {', '.join(STATUSES)}.",
    bad=specimen("adr", "Proposed", "Done"),
    good=specimen("adr", "Proposed", "**proposed** on 2 May"),
    command="check",
)
BAD_NUMBER = Rule(
    "spec-number",
    "error",
    "An ADR's number differs from its file's, or another spec has it.",
    bad=specimen("adr") | {"specs/001-import.md": "# ADR 001: Import\n"},
    good=specimen("adr") | {"specs/010-import.md": "# ADR 010: Import\n"},
    command="check",
)
UNKNOWN_SPEC = Rule(
    "superseded-spec-missing",
    "error",
    "An ADR supersedes, or is superseded by, one that does not exist.",
    bad=specimen("adr", "Text.", "This supersedes ADR 007."),
    good=specimen("adr", "Text.", "This supersedes the 2 old flags."),
    command="check",
)
EARLY_NOTES = Rule(
    "notes-before-implementation",
    "error",
    "A Proposed ADR has Implementation Security Notes. They record what was built, and nothing has been.",
    bad=specimen("adr", "Notes\n", "Notes\nAll tests pass.\n"),
    good=specimen("adr", "Notes\n", "Notes\n<!-- for phase 6 -->\n"),
    command="check",
)
DROPPED = Rule(
    "vector-dropped",
    "error",
    "A vector of the brief is not in the ADR. The brief is the one that the ADR links to, or else one with its title.",
    bad=specimen("adr", "Title leaves the folder | High | A title holds a slash", "Disk fills | Low | Many notes")
    | specimen("brief"),
    good=specimen("adr", "Title leaves the folder", "A title leaves its folder") | specimen("brief"),
    command="check",
)

# From "supersedes" or "superseded" to the end of the sentence.
_SUPERSEDES = lazy_pattern(r"(?i)\bsupersede[sd]\b(?:[^.\n]|\.(?=\w))*")
_SPEC_NUMBER = lazy_pattern(
    r"(?i)\b(?:adr|spec)s?[- #]*(?P<labelled>\d{1,6})\b"  # ADR 7, spec #7
    r"|(?<![\w.-])(?P<padded>0\d{2,3})\b"  # 007
)
_NUMBER_IN_TITLE = lazy_pattern(r"(?i)\W*(?:adr\W*)?(\d{1,6})\b")


def check(document: Document, others: Sequence[Document]) -> Iterator[Finding]:
    yield from require_sections(document.markdown, _required_sections(document))
    yield from check_vectors(document, "Planned Mitigations")
    yield from _check_status_and_notes(document)
    yield from _check_number(document)
    yield from _check_superseded(document)
    yield from _check_vectors_of_brief(document, others)


def _required_sections(document: Document) -> list[str]:
    """The titles that the ADR needs, each once. The notes are left out, because they may be empty."""
    template = specs.template_sections(document)
    titles: Sequence[str] = specs.ADR_SECTIONS
    if template is not None:
        titles = (*template, *specs.SECURITY_SECTIONS)
    unique = {plain_title(title): title for title in titles}
    unique.pop(plain_title(NOTES), None)
    return list(unique.values())


def _check_status_and_notes(document: Document) -> Iterator[Finding]:
    source = document.source
    status = specs.status(document)
    if status and status.text not in STATUSES:
        help = did_you_mean(status.text, STATUSES) or f"Use one of {', '.join(STATUSES)}."
        yield BAD_STATUS.at(source, status.offset, f"“{clipped(status.text)}” is not a status.", help)

    notes = document.section(NOTES)
    if not notes:
        yield MISSING_SECTION.at(source, 0, f"The required section “{NOTES}” is missing.", f"Add `### {NOTES}`.")
    elif status and status.text == "Proposed" and document.is_filled(notes):
        first_word = len(document.text) - len(document.text[notes.start :].lstrip())
        message = "These notes describe work that has not been approved."
        yield EARLY_NOTES.at(source, first_word, message, "Leave them empty until phase 6.")
    elif status and status.text == "Implemented":
        yield from require_sections(document.markdown, [NOTES])
        yield from check_tests(document, notes, vectors(document))


def _check_number(document: Document) -> Iterator[Finding]:
    if not document.path or not document.sections:
        return
    source = document.source
    offset = document.sections[0].heading.start
    number = specs.spec_number(document.path.name)
    if number is None:
        yield BAD_NUMBER.at(source, offset, "The file's name has no number.", "Call it `NNN-slug.md`.")
        return
    if not _title_agrees_with(document, number):
        message = f"The title does not have the file's number, {number:03}."
        yield BAD_NUMBER.at(source, offset, message, f"Begin it `ADR {number:03}:`, or rename the file.")
    for path in specs.neighbours(document):
        if path.name != document.path.name and specs.spec_number(path.name) == number:
            yield BAD_NUMBER.at(source, offset, f"`{path.name}` has this number too.", "Take the next free one.")


def _title_agrees_with(document: Document, number: int) -> bool:
    in_title = _NUMBER_IN_TITLE.match(document.title)
    if in_title:
        return int(in_title[1]) == number
    # A project with a template of its own may leave the number out.
    return specs.template_sections(document) is not None


def _check_superseded(document: Document) -> Iterator[Finding]:
    existing = {specs.spec_number(path.name) for path in specs.neighbours(document)}
    for sentence in document.prose_matches(_SUPERSEDES):
        named = {int(found["labelled"] or found["padded"]) for found in _SPEC_NUMBER.finditer(sentence[0])}
        for number in named - existing:
            message = f"There is no spec {number:03}."
            yield UNKNOWN_SPEC.at(document.source, sentence.start(), message, "Correct the number.")


def _check_vectors_of_brief(document: Document, others: Sequence[Document]) -> Iterator[Finding]:
    section = document.section("Attack vectors")
    if not section:
        return
    brief = specs.brief_for(document, others)
    if not brief:
        return
    in_adr = vectors(document)
    for vector in vectors(brief):
        if not any(_is_same_vector(vector, other) for other in in_adr):
            message = f"The brief's vector {vector.number}, “{clipped(vector.name)}”, is not carried into this ADR."
            help = "Add it under the same name, with a mitigation."
            yield DROPPED.at(document.source, section.heading.start, message, help)


def _is_same_vector(in_brief: Vector, in_adr: Vector) -> bool:
    """Whether two vectors have the same name, or enough words in common. Fewer will do if their numbers agree."""
    if plain_title(in_brief.name) == plain_title(in_adr.name):
        return True
    shared = len(in_brief.words & in_adr.words) / max(len(in_brief.words), 1)
    if in_brief.number == in_adr.number:
        return shared >= 0.5
    return shared >= 0.8
