"""The kinds of document, the sections that each needs, and how to tell them apart."""

import re

from gatewright.documents.document import Document
from gatewright.text.markdown import plain_title

TASK_SECTIONS = ("Summary", "Outcome", "Context", "Constraints", "Acceptance criteria", "Checks", "Out of scope")
SECURITY_SECTIONS = (
    "Security Analysis",
    "Threat Model Impact",
    "Attack Vectors",
    "Planned Mitigations",
    "Residual Risk",
)
REQUIRED_SECTIONS: dict[str, tuple[str, ...]] = {
    "plan": (),
    "tasks": (),
    "blueprint": (
        *("Overview", "Context References", "Patterns to Follow", "Implementation Phases", "Step-by-Step Tasks"),
        *("Testing Strategy", "Validation Commands", "Acceptance Criteria"),
    ),
    "approach": (
        *("Context", "Architecture", "Security", "Maintainability", "Performance", "Options", "Recommendation"),
        *("Chosen approach", "Steps", "Signatures", "Security checklist", "Acceptance criteria", "Risks"),
    ),
    "brief": ("What it does", "Touches", "Attack vectors", "Proposed mitigations", "Residual risk", "Open questions"),
    "adr": ("Status", "Context", "Decision", "Consequences", "Positive", "Negative", *SECURITY_SECTIONS),
    "test-report": ("Results", "Coverage", "Vector tests"),
    "audit": ("Scope", "Findings"),
}
"""`plan` is any other Markdown plan. A task list's sections are required of each task."""

KINDS = tuple(REQUIRED_SECTIONS)


def kind_of(document: Document) -> str:
    """Other packs use many of the same headings, so a document must have most of a kind's, or its title too."""
    titles, title = set(document.titles.values()), plain_title(document.title)

    def share(wanted: tuple[str, ...]) -> float:
        return sum(plain_title(each) in titles for each in wanted) / len(wanted)

    shares = {kind: share(wanted) for kind, wanted in REQUIRED_SECTIONS.items() if wanted}
    is_labelled = {kind: bool(re.match(rf"(?i)\W*{kind.replace('-', ' ')}\W*:", document.title)) for kind in shares}
    is_adr = bool(re.match(r"adr \d", title))
    is_among_specs = bool(document.path) and document.path == document.repository.root / document.config.specs / _name(
        document
    )
    traces_criteria = re.search(r"(?im)^\W*(?:covers\W*:|AC-?\d+\W*:)", document.text)
    tests = {
        "adr": (share(SECURITY_SECTIONS) >= 0.6 and (is_adr or shares["adr"] > 0.6 or "security analysis" in titles))
        or (is_adr and is_among_specs),
        "brief": shares["brief"] > 0.6 or (is_labelled["brief"] and shares["brief"] > 0.3),
        "approach": shares["approach"] > 0.7 or (is_labelled["approach"] and shares["approach"] > 0.2),
        "blueprint": shares["blueprint"] > 0.6 and bool(traces_criteria or shares["blueprint"] == 1),
        "tasks": share(TASK_SECTIONS) > 0.55 and bool({"outcome", "checks"} & titles) and _has_nested_summary(document),
        "test-report": is_labelled["test-report"] and shares["test-report"] > 0.5,
        "audit": is_labelled["audit"] and shares["audit"] == 1,
    }
    return next((kind for kind, fits in tests.items() if fits), "plan")


def _name(document: Document) -> str:
    return document.path.name if document.path else ""


def _has_nested_summary(document: Document) -> bool:
    own = {plain_title(title) for title in (*TASK_SECTIONS, "User stories")}
    children = ([document.titles[child] in own for child in document.children(s)] for s in document.sections[:50])
    return any(sum(marks) >= 4 and sum(marks) > 0.7 * len(marks) for marks in children)
