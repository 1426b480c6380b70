"""Small correct documents. Each bad example of a rule spoils one of them in one place."""

STORE = {"store.py": "import json\n\n\ndef load(path):\n    return json.loads(path.read_text())\n"}
_PROFILE = {"gatewright.yaml": "project:\n  invariants:\n    - {id: stays-inside, question: Can it leave?}\n"}

_TASK = """\
## {title}
{depends}
### Summary
Notes sit in one file. This task changes that.
### Outcome
People get their notes.
### Context
A note is a title and a text.
### Constraints
No file is replaced.
### Acceptance criteria
- Two notes give two files.
### Checks
`pytest`
### Out of scope
Search.
"""
_FIRST_TASK = _TASK.format(title="Export notes", depends="")
_SECOND_TASK = _TASK.format(title="Filter the export", depends="Depends on: Export notes")

_BLUEPRINT = """\
# Feature: Export
## Overview
Write each note to a file.
## Context References
`store.py`
## Patterns to Follow
Plain functions.
## Implementation Phases
1. The writer.
## Step-by-Step Tasks
### 1. CREATE `export.py`
- Covers: AC1
- VALIDATE: `python -c "import export"`
## Testing Strategy
Unit tests.
## Validation Commands
`pytest`
## Acceptance Criteria
- AC1: Two notes give two files.
"""

_APPROACH = """\
# Approach: Export
## Security
| Invariant | Answer | Reason or mitigation |
| --- | --- | --- |
| stays-inside | YES | Names hold letters only. |
## Options
| Approach | Core idea |
| --- | --- |
| Folder | A file for each note |
| Archive | One zip file |
## Context
Text.
## Architecture
Text.
## Maintainability
Text.
## Performance
Text.
## Recommendation
### Chosen approach
Text.
### Steps
Text.
### Signatures
Text.
### Security checklist
Text.
### Acceptance criteria
Text.
### Risks
Text.
"""

_BRIEF = """\
# Brief: Export
## Attack vectors
| # | Vector | Severity | Description |
| --- | --- | --- | --- |
| 1 | Title leaves the folder | High | A title holds a slash. |
## Proposed mitigations
| Vector | Mitigation |
| --- | --- |
| 1 | Names hold letters only. |
## What it does
Text.
## Touches
Text.
## Residual risk
Text.
## Open questions
Text.
"""

_ADR = """\
# ADR 001: Export
## Status
Proposed
## Context
Text.
## Decision
Text.
## Consequences
### Positive
Text.
### Negative
Text.
## Security Analysis
### Threat Model Impact
Titles reach the file system.
### Attack Vectors
| # | Vector | Severity | Description |
| --- | --- | --- | --- |
| 1 | Title leaves the folder | High | A title holds a slash. |
### Planned Mitigations
| Vector | Mitigation | Mechanism |
| --- | --- | --- |
| 1 | Safe names | Names hold letters only. |
### Residual Risk
Others can read the folder.
### Implementation Security Notes
"""

_AUDIT = """\
# Audit: Export
## Scope
The export.
## Findings
| # | Severity | Finding | Resolution |
| --- | --- | --- | --- |
| 1 | Low | Names can be long. | Open |
"""

# The files of each specimen. The document comes first, and then the files that it needs.
_SPECIMENS = {
    "tasks": {"tasks.md": _FIRST_TASK + _SECOND_TASK},
    "blueprint": {"blueprint.md": _BLUEPRINT, **STORE},
    "approach": {"approach.md": _APPROACH, **_PROFILE},
    "brief": {"brief.md": _BRIEF},
    "adr": {"specs/001-export.md": _ADR},
    "audit": {"audit.md": _AUDIT},
}


def plan(text: str) -> dict[str, str]:
    """The files of an example that has a plan with this text, and `store.py` for it to cite."""
    return {"plan.md": f"# Export\n\n{text}\n", **STORE}


def specimen(kind: str, *changes: str) -> dict[str, str]:
    """The files of an example that has a document of this kind. `changes` are pairs of old text and new text."""
    files = dict(_SPECIMENS[kind])
    document = next(iter(files))
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        files[document] = files[document].replace(old, new, 1)
    return files
