"""The rules for documents, one family to a file, and which kinds each applies to."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gatewright.documents import specs
from gatewright.documents.blueprint import steps
from gatewright.documents.citations import citations
from gatewright.documents.document import Document
from gatewright.documents.kinds import REQUIRED_SECTIONS
from gatewright.documents.rules import adr, approach, blueprint, lines, paths, placeholders, tasks, threats
from gatewright.documents.threats import vectors
from gatewright.report.finding import Finding
from gatewright.report.sections import require_sections


def check_document(
    document: Document, kind: str, others: Sequence[Document] = (), *, repairing: bool = False
) -> Iterator[Finding]:
    """`others` are checked in the same run, and may include this ADR's brief."""
    yield from placeholders.check(document, own=kind != "plan")
    yield from _citations(document, kind, repairing)
    if kind == "adr":
        yield from adr.check(document, others)
        return
    yield from require_sections(document.markdown, REQUIRED_SECTIONS[kind])
    if kind == "tasks":
        yield from tasks.check(document)
    elif kind == "blueprint":
        yield from blueprint.check(document)
    elif kind == "approach":
        yield from approach.check(document)
    elif kind == "brief":
        yield from threats.check_vectors(document, "Proposed mitigations")
    elif kind == "audit":
        yield from threats.check_audit(document)
    elif kind == "test-report" and (section := document.section("Vector tests")):
        brief = specs.open_beside(document, document.path.with_name("brief.md")) if document.path else None
        yield from threats.check_tests(document, section, vectors(brief) if brief else [])


def _citations(document: Document, kind: str, repairing: bool) -> Iterator[Finding]:
    listed = steps(document) if kind == "blueprint" else []
    headings = [step.section.heading for step in listed]
    cited = [
        each for each in citations(document) if each.ranges or not any(h.start <= each.start < h.end for h in headings)
    ]
    made = {os.path.normpath(step.target) for step in listed if step.is_done or step.action in ("CREATE", "MIRROR")}
    resolver = paths.Paths(document, cited, own=kind != "plan", declared=made)
    is_history = specs.is_history(document, kind)
    changed = {document.repository.find(step.target) for step in listed if step.is_done}
    yield from (replace(found, severity="warning") if is_history else found for found in resolver.check())
    yield from lines.check_base(document)
    for citation in cited:
        if citation.ranges and (path := resolver.resolve(citation)):
            for finding in lines.check(document, citation, path, own=kind != "plan"):
                if path not in changed or (repairing and finding.fixable):
                    yield replace(finding, severity="warning") if is_history else finding
