"""The sample documents, and ways to spoil them."""

from pathlib import Path

from gatewright import api

TASKS, APPROACH, BRIEF = "drafts/tasks.md", "drafts/approach.md", "drafts/brief.md"
BLUEPRINT, ADR = "plans/export-notes.md", "specs/001-export-notes.md"
SAMPLES = (TASKS, APPROACH, BRIEF, BLUEPRINT, ADR)


def change(path, old, new):
    text = Path(path).read_bytes().decode()
    assert old in text
    Path(path).write_bytes(text.replace(old, new, 1).encode())


def found(path, **options):
    return [(finding.rule, finding.line) for finding in api.check(path, **options).findings]
