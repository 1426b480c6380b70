"""The rules for documents, one family to a file."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gatewright.documents import specs
from gatewright.documents.blueprint import Step, steps
from gatewright.documents.citations import Citation, citations, symbol_beside
from gatewright.documents.claims import Claim, Claims
from gatewright.documents.document import Document
from gatewright.documents.feature_work import FeatureWork, feature_work
from gatewright.documents.rules import (
    adr,
    approach,
    blueprint,
    claims,
    lines,
    paths,
    placeholders,
    proofs,
    tasks,
    threats,
    ticks,
)
from gatewright.report.finding import Finding

# Importing a family registers its rules.
__all__ = ["adr", "approach", "blueprint", "check_citations", "placeholders", "proofs", "tasks", "threats", "ticks"]


def check_citations(document: Document, kind: str, repairing: bool) -> Iterator[Finding]:
    """Check the paths, names and lines that a document cites against the repository."""
    own_format = kind != "plan"
    blueprint_steps = steps(document) if kind == "blueprint" else []
    cited = _without_step_targets(citations(document), blueprint_steps)
    all_claims = Claims(document)
    work = feature_work(document, kind)
    removed = _files_removed_by(work, document, cited)
    cited_paths = paths.CitedPaths(
        document,
        [citation for citation in cited if citation.path not in removed],
        own_format=own_format,
        declared_new=_files_created_by(blueprint_steps),
        said_to_exist={claim.path.offset for claim in all_claims.made if claim.path and claim.is_sure},
    )
    is_history = specs.is_history(document, kind)

    def softened(findings: Iterable[Finding]) -> Iterator[Finding]:
        """An account of finished work describes the code as it was, so it only gets warnings."""
        for finding in findings:
            if is_history:
                finding = replace(finding, severity="warning")
            yield finding

    yield from softened(cited_paths.check())
    claims_to_check = _without_names_beside_lines(document, all_claims.made, cited)
    yield from softened(claims.check(document, all_claims, cited_paths, claims_to_check, work))
    yield from lines.check_base(document)

    changed = _files_changed_by_done_steps(document, blueprint_steps)
    for citation in cited:
        if not citation.ranges:
            continue
        path = removed.get(citation.path) or cited_paths.resolve(citation)
        if not path:
            continue
        findings = list(lines.check(document, citation, path, own_format=own_format))
        # A document's own work is expected to disturb the lines that it cites.
        repairs = [finding for finding in findings if repairing and finding.fixable]
        if work and work.has_changed(path):
            findings = [
                *repairs,
                *lines.check_changed_by_own_work(document, citation, path, work, own_format=own_format),
            ]
        elif path in changed:
            findings = repairs
        yield from softened(findings)


def _files_removed_by(work: FeatureWork | None, document: Document, cited: list[Citation]) -> dict[str, Path]:
    """By the path as it is cited."""
    if not work:
        return {}
    removed = {}
    for citation in cited:
        path = work.removed_file(citation.path)
        if path and not document.project.find(citation.path):
            removed[citation.path] = path
    return removed


def _without_step_targets(cited: list[Citation], blueprint_steps: list[Step]) -> list[Citation]:
    """Leave out the bare paths in the headings of tasks, which the rule `task-target` judges."""
    in_headings: set[int] = set()
    for step in blueprint_steps:
        in_headings.update(range(step.section.heading.start, step.section.start))
    return [citation for citation in cited if citation.ranges or citation.start not in in_headings]


def _without_names_beside_lines(document: Document, made: list[Claim], cited: list[Citation]) -> list[Claim]:
    """Leave out the names that stand beside a citation of lines, as they are judged with those lines."""
    beside_lines = set()
    for citation in cited:
        if not citation.ranges:
            continue
        symbol = symbol_beside(document, citation)
        if symbol:
            beside_lines.add((citation.offset, symbol.name))
    return [claim for claim in made if not claim.path or (claim.path.offset, claim.name.text) not in beside_lines]


def _files_created_by(blueprint_steps: list[Step]) -> set[str]:
    names: list[str] = []
    for step in blueprint_steps:
        if step.is_done or step.action in ("CREATE", "MIRROR"):
            names.append(step.target)
        names.extend(step.companions)
    return {os.path.normpath(name) for name in names}


def _files_changed_by_done_steps(document: Document, blueprint_steps: list[Step]) -> set[Path]:
    changed = set()
    for step in blueprint_steps:
        if not step.is_done:
            continue
        for name in (step.target, *step.companions):
            path = document.project.find(name)
            if path:
                changed.add(path)
    return changed
