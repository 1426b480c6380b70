"""The kinds of document. Each is one record: its name, its sections, how it is recognised, and its own rules."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from gatewright.documents import specs
from gatewright.documents.document import Document
from gatewright.documents.rules import (
    adr,
    approach,
    blueprint,
    check_citations,
    placeholders,
    proofs,
    tasks,
    threats,
    ticks,
)
from gatewright.documents.task_list import TASK_PART_TITLES, TASK_SECTIONS
from gatewright.report.finding import Finding
from gatewright.report.sections import require_sections
from gatewright.text.markdown import plain_title

# A line that begins "COVERS:" or "AC1:".
_CRITERION_LINE = re.compile(r"(?im)^\W*(?:covers\W*:|AC-?\d+\W*:)")


class Kind(NamedTuple):
    """A kind of document.

    `fits` is given a document and the share of `sections` that it has, from 0 to 1.
    `rules` is given a document and the others that are checked with it.
    `spared` gives those of `sections` that a document may leave out, because they would repeat what is written already.
    """

    name: str
    label: str
    sections: tuple[str, ...]
    fits: Callable[[Document, float], bool]
    rules: Callable[[Document, Sequence[Document]], Iterator[Finding]]
    spared: Callable[[Document], Sequence[str]] = lambda _: ()

    def check(self, document: Document, others: Sequence[Document], *, repairing: bool) -> Iterator[Finding]:
        yield from placeholders.check(document, own_format=self is not ANY_PLAN)
        yield from ticks.check(document, self.name)
        yield from check_citations(document, self.name, repairing)
        spared = self.spared(document)
        yield from require_sections(document.markdown, [title for title in self.sections if title not in spared])
        yield from self.rules(document, others)


def _share(document: Document, wanted: Sequence[str]) -> float:
    """The share of these sections that the document has."""
    if not wanted:
        return 0
    titles = set(document.titles.values())
    present = [title for title in wanted if plain_title(title) in titles]
    return len(present) / len(wanted)


def _is_titled(document: Document, label: str) -> bool:
    """Whether the document's title begins with this label and a colon."""
    return bool(re.match(rf"(?i)\W*{label}\W*:", document.title))


def _is_adr(document: Document, _: float) -> bool:
    is_numbered = bool(re.match(r"adr \d", plain_title(document.title)))
    specs_folder = document.project.root / document.config.specs
    if is_numbered and document.path and document.path.parent == specs_folder:
        return True
    if _share(document, specs.SECURITY_SECTIONS) < 0.6:
        return False
    return is_numbered or _share(document, specs.ADR_SECTIONS) > 0.6 or "security analysis" in document.titles.values()


def _is_brief(document: Document, share: float) -> bool:
    if _is_titled(document, "brief"):
        return share > 0.3
    return share > 0.6


def _is_approach(document: Document, share: float) -> bool:
    if _is_titled(document, "approach"):
        return share > 0.2
    return share > 0.7


def _is_blueprint(document: Document, share: float) -> bool:
    if share == 1:
        return True
    if document.section("Step-by-Step Tasks") and specs.spec_of(document):
        return True
    return share > 0.6 and bool(_CRITERION_LINE.search(document.text))


def _said_by_the_spec(document: Document) -> Sequence[str]:
    """A feature's plan needs only its tasks, and the checks if the profile does not list them."""
    if not specs.spec_of(document):
        return ()
    needed = ["Step-by-Step Tasks"]
    if not document.config.checks:
        needed.append("Validation Commands")
    return [title for title in KINDS["blueprint"].sections if title not in needed]


def _is_task_list(document: Document, _: float) -> bool:
    if _share(document, TASK_SECTIONS) <= 0.55:
        return False
    titles = set(document.titles.values())
    if "outcome" not in titles and "checks" not in titles:
        return False
    for section in document.sections[:50]:
        children = document.children(section)
        parts = [child for child in children if document.titles[child] in TASK_PART_TITLES]
        if len(parts) >= 4 and len(parts) > 0.7 * len(children):
            return True
    return False


def _is_test_report(document: Document, _: float) -> bool:
    share = _share(document, (*KINDS["test-report"].sections, "Proofs"))
    return share >= 0.5 and _is_titled(document, "test report")


def _said_by_the_proofs(document: Document) -> Sequence[str]:
    if document.section("Proofs"):
        return ("Vector tests",)
    return ()


def _is_audit(document: Document, share: float) -> bool:
    return share == 1 and _is_titled(document, "audit")


ANY_PLAN = Kind(
    name="plan",
    label="plan",
    sections=(),
    fits=lambda document, share: True,
    rules=lambda document, others: iter(()),
)

# The kinds are tried in this order. Other packs use many of the same headings, so to fit a kind a document needs
# most of its sections, or its title.
_KINDS = (
    Kind(
        name="adr",
        label="ADR",
        sections=(),  # they depend on the project's template, so the rules check them
        fits=_is_adr,
        rules=adr.check,
    ),
    Kind(
        name="brief",
        label="brief",
        sections=(
            "What it does",
            "Touches",
            "Attack vectors",
            "Proposed mitigations",
            "Residual risk",
            "Open questions",
        ),
        fits=_is_brief,
        rules=lambda document, _: threats.check_brief(document),
    ),
    Kind(
        name="approach",
        label="approach",
        sections=(
            "Context",
            "Architecture",
            "Security",
            "Maintainability",
            "Performance",
            "Options",
            "Recommendation",
            "Chosen approach",
            "Steps",
            "Signatures",
            "Security checklist",
            "Acceptance criteria",
            "Risks",
        ),
        fits=_is_approach,
        rules=lambda document, _: approach.check(document),
    ),
    Kind(
        name="blueprint",
        label="blueprint",
        sections=(
            "Overview",
            "Context References",
            "Patterns to Follow",
            "Implementation Phases",
            "Step-by-Step Tasks",
            "Testing Strategy",
            "Validation Commands",
            "Acceptance Criteria",
        ),
        fits=_is_blueprint,
        rules=lambda document, _: chain(blueprint.check(document), proofs.check(document)),
        spared=_said_by_the_spec,
    ),
    Kind(
        name="tasks",
        label="task list",
        sections=(),  # each task has its own, so the rules check them
        fits=_is_task_list,
        rules=lambda document, _: tasks.check(document),
    ),
    Kind(
        name="test-report",
        label="test report",
        sections=("Results", "Coverage", "Vector tests"),
        fits=_is_test_report,
        rules=lambda document, _: chain(threats.check_report(document), proofs.check(document)),
        spared=_said_by_the_proofs,
    ),
    Kind(
        name="audit",
        label="audit",
        sections=("Scope", "Findings"),
        fits=_is_audit,
        rules=lambda document, _: threats.check_audit(document),
    ),
    ANY_PLAN,
)
KINDS = {kind.name: kind for kind in _KINDS}


def kind_of(document: Document) -> Kind:
    """The first kind that fits the document."""
    for kind in _KINDS:
        if kind.fits(document, _share(document, kind.sections)):
            return kind
    return ANY_PLAN
