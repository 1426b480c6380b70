"""Rules for threats: each attack vector has a mitigation and a test, and each audit finding a resolution."""

import re
from collections.abc import Iterator

from gatewright.documents.code import defines_test
from gatewright.documents.document import Document, TableRow, says_nothing
from gatewright.documents.proofs import proofs
from gatewright.documents.rules.examples import specimen
from gatewright.documents.specs import open_beside, spec_of
from gatewright.documents.threats import (
    FINDING_SEVERITIES,
    ORDINARY_USES,
    SEVERITIES,
    Vector,
    audit_rows,
    referred_to,
    resolution,
    severity,
    vectors,
)
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.report.sections import require_sections
from gatewright.text.patterns import lazy_pattern
from gatewright.text.sections import Section
from gatewright.text.terminal import clipped

_IMPLEMENTED = (
    "Proposed",
    "Implemented",
    "Notes\n",
    "Notes\n| Vector | Test |\n| --- | --- |\n| 1 | `test.py::test_slash` |\n",
)

BAD_SEVERITY = Rule(
    "invalid-severity",
    "error",
    "A severity is not Critical, High, Medium or Low. An audit's finding may also be a Note.",
    bad=specimen("brief", "High", "Severe"),
    good=specimen("brief", "High", "**HIGH**"),
    command="check",
)
UNMITIGATED = Rule(
    "vector-not-mitigated",
    "error",
    "An attack vector has no mitigation, or shares its number with another.",
    bad=specimen("brief", "Names hold letters only.", ""),
    good=specimen("brief", "| 1 | Names", "| Title leaves the folder | Names"),
    command="check",
)
ORPHAN = Rule(
    "mitigation-without-vector",
    "error",
    "A mitigation names no vector of the document.",
    bad=specimen("brief", "| 1 | Names", "| 2 | Files are new. |\n| 1 | Names"),
    good=specimen("brief", "| 1 | Names", "| #1 | Files are new. |\n| 1 | Names"),
    command="check",
)
UNTESTED = Rule(
    "vector-not-tested",
    "error",
    "In an Implemented ADR or a test report, a vector names no test, or one that does not exist. Write `path::name`. "
    "In a test report, a proof for each vector takes the place of the table.",
    bad=specimen("adr", *_IMPLEMENTED) | {"test.py": "# test_slash\n"},
    good=specimen("adr", *_IMPLEMENTED) | {"test.py": "def test_slash(): ...\n"},
    command="check",
)
UNRESOLVED = Rule(
    "invalid-resolution",
    "error",
    "An audit has no table of findings, or a resolution does not begin with Open, Fixed or Accepted.",
    bad=specimen("audit", "Open", "Probably fine"),
    good=specimen("audit", "Open", "accepted: the file system refuses them"),
    command="check",
)

_NO_VECTORS = lazy_pattern(r"(?i)\W*none\b")
_NO_FINDINGS = lazy_pattern(r"(?i)\W*(?:none|no findings)\W*")
# A test as `path::name`. Only in backticks may the name have spaces.
_TEST_IN_BACKTICKS = lazy_pattern(r"`([^`]+?)::([^`]+)`")
_BARE_TEST = lazy_pattern(r"([^\s,]+?)::([^\s,]+)")
_TEST_PARAMETERS = lazy_pattern(r"\[.*\]$")  # test_slash[windows]


def check_vectors(document: Document, mitigations_title: str) -> Iterator[Finding]:
    """Check a document's attack vectors against its section of mitigations, which has this title."""
    source = document.source
    known = vectors(document)
    section = document.section("Attack vectors")
    if section and not known and document.is_filled(section) and not _NO_VECTORS.match(document.body(section)):
        help = "Use a table of #, Vector, Severity and Description, or write “None.”"
        yield UNMITIGATED.at(source, section.heading.start, "These vectors cannot be traced to mitigations.", help)

    mitigations = document.section(mitigations_title)
    known_numbers = {vector.number for vector in known}
    mitigated = set()
    for row in document.table(mitigations, "vector"):
        numbers = referred_to(row, known)
        if not numbers or not known_numbers.issuperset(numbers):
            message = f"There is no vector “{clipped(row.cell('vector'))}” for this mitigation."
            yield ORPHAN.at(source, row.offset, message, "Give the number of the vector that it answers.")
        if not says_nothing(row.cell("mitigation")):
            mitigated.update(numbers)

    earlier_numbers = set()
    for vector in known:
        yield from _check_severity(document, vector.row, SEVERITIES)
        if vector.number in earlier_numbers:
            message = f"An earlier vector is number {vector.number} too."
            yield UNMITIGATED.at(source, vector.row.offset, message, "Renumber it.")
        elif mitigations and vector.number not in mitigated:
            message = f"Vector {vector.number}, “{clipped(vector.name)}”, has no mitigation."
            yield UNMITIGATED.at(source, vector.row.offset, message, f"Add a row for it under {mitigations_title}.")
        earlier_numbers.add(vector.number)


def check_brief(document: Document) -> Iterator[Finding]:
    yield from check_vectors(document, "Proposed mitigations")
    if document.section(ORDINARY_USES):
        yield from require_sections(document.markdown, [ORDINARY_USES])


def check_report(document: Document) -> Iterator[Finding]:
    """Check that a test report has a test for each vector: in its table if it has one, and otherwise in its proofs."""
    brief = open_beside(document, document.path.with_name("brief.md")) if document.path else None
    table = document.section("Vector tests")
    if table:
        yield from check_tests(document, table, vectors(brief) if brief else [])
        return
    section = document.section("Proofs")
    threat_model = spec_of(document) or brief
    if not section or not threat_model:
        return
    proved = {claim for proof in proofs(document) for claim in proof.claims}
    for vector in vectors(threat_model):
        if str(vector.number) not in proved:
            message = f"Vector {vector.number}, “{clipped(vector.name)}”, has no proof."
            help = f"Add `### {vector.number}: ...` with a TEST and a break, or with UNPROVED and the reason."
            yield UNTESTED.at(document.source, section.heading.start, message, help)


def check_tests(document: Document, section: Section, known: list[Vector]) -> Iterator[Finding]:
    """Check that the table in a section names a real test for each of the known vectors."""
    source = document.source
    tested = set()
    for row in document.table(section, "test"):
        tested.update(referred_to(row, known))
        tests = _tests_named_in(row)
        if not tests:
            yield UNTESTED.at(source, row.offset, "This row names no test.", "Write `path::name`.")
        for file, name in tests:
            yield from _check_test_exists(document, row, file, name)
    for vector in known:
        if vector.number not in tested:
            message = f"Vector {vector.number}, “{clipped(vector.name)}”, has no test."
            yield UNTESTED.at(source, section.heading.start, message, "Add it to a table of Vector and Test.")


def _tests_named_in(row: TableRow) -> list[tuple[str, str]]:
    """The file and the name of each test in a row's Test cell."""
    for title, cell in row.cells.items():
        if "test" in title:
            return _TEST_IN_BACKTICKS.findall(cell) or _BARE_TEST.findall(cell)
    return []


def _check_test_exists(document: Document, row: TableRow, file: str, name: str) -> Iterator[Finding]:
    path = document.project.find(file)
    if path:
        lines = document.project.lines(path) or []
        problem = f"`{clipped(file)}` has no test `{clipped(name)}`"
    else:
        lines = []
        problem = f"`{clipped(file)}` does not exist"
    if not all(defines_test(part, lines) for part in _parts_of_test_name(name)):
        message = f"{problem}, so nothing shows this mitigation."
        yield UNTESTED.at(document.source, row.offset, message, "Name a test that exists.")


def _parts_of_test_name(name: str) -> list[str]:
    """The suites and the test in a name such as `Suite.test_slash`, or in a title such as `export > refuses it`."""
    without_parameters = _TEST_PARAMETERS.sub("", name)
    if " " in name:
        return re.split(r"::| > ", without_parameters)
    return re.split(r"::|[./]", without_parameters)


def check_audit(document: Document) -> Iterator[Finding]:
    rows = audit_rows(document)
    section = document.section("Findings")
    if section and not rows and not _NO_FINDINGS.fullmatch(document.body(section)):
        help = "Use a table of #, Severity, Finding and Resolution, or write “None.”"
        yield UNRESOLVED.at(document.source, section.heading.start, "These findings cannot be read.", help)
    for row in rows:
        yield from _check_severity(document, row, FINDING_SEVERITIES)
        if not resolution(row):
            message = "This finding's state is unclear."
            yield UNRESOLVED.at(document.source, row.offset, message, "Begin with Open, Fixed or Accepted.")


def _check_severity(document: Document, row: TableRow, allowed: tuple[str, ...]) -> Iterator[Finding]:
    if severity(row) not in allowed:
        message = f"“{clipped(row.cell('severity'))}” is not a severity."
        yield BAD_SEVERITY.at(document.source, row.offset, message, f"Use one of {', '.join(allowed)}.")
