"""Small sound documents, which the rules' examples each spoil in one place."""

STORE = {"store.py": "import json\n\n\ndef load(path):\n    return json.loads(path.read_text())\n"}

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
_TEXTS = {
    "tasks.md": _TASK.format(title="Export notes", depends="")
    + _TASK.format(title="Filter the export", depends="Depends on: Export notes"),
    "blueprint.md": """\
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
""",
    "approach.md": """\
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
"""
    + "".join(f"## {title}\nText.\n" for title in ("Context", "Architecture", "Maintainability", "Performance"))
    + "## Recommendation\n"
    + "".join(f"### {title}\nText.\n" for title in ("Chosen approach", "Steps", "Signatures", "Security checklist"))
    + "### Acceptance criteria\nText.\n### Risks\nText.\n",
    "brief.md": """\
# Brief: Export
## Attack vectors
| # | Vector | Severity | Description |
| --- | --- | --- | --- |
| 1 | Title leaves the folder | High | A title holds a slash. |
## Proposed mitigations
| Vector | Mitigation |
| --- | --- |
| 1 | Names hold letters only. |
"""
    + "".join(f"## {title}\nText.\n" for title in ("What it does", "Touches", "Residual risk", "Open questions")),
    "specs/001-export.md": "# ADR 001: Export\n## Status\nProposed\n"
    + "".join(f"## {title}\nText.\n" for title in ("Context", "Decision"))
    + """\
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
""",
    "audit.md": """\
# Audit: Export
## Scope
The export.
## Findings
| # | Severity | Finding | Resolution |
| --- | --- | --- | --- |
| 1 | Low | Names can be long. | Open |
""",
}
_PROFILE = {"gatewright.yaml": "project:\n  invariants:\n    - {id: stays-inside, question: Can it leave?}\n"}


def plan(text: str) -> dict[str, str]:
    return {"plan.md": f"# Export\n\n{text}\n"} | STORE


def specimen(name: str, *changes: str) -> dict[str, str]:
    """The document whose file name holds `name`, with each pair of `changes` as old and new text."""
    path = next(path for path in _TEXTS if name in path)
    text = _TEXTS[path]
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        text = text.replace(old, new, 1)
    return {path: text} | {"blueprint": STORE, "approach": _PROFILE}.get(name, {})
