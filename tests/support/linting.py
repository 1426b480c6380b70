"""Short ways to lint a tree and to state what is expected of it."""

from gatewright import api
from support.files import write

SKILL = ".claude/skills/tidy/SKILL.md"


def skill(body="Sort the entries.", header=None, name="tidy"):
    """With the default header, the body begins on line 5."""
    if header is None:
        header = "description: Tidies the changelog." if name == "tidy" else f"description: Does the job {name}."
    return f"---\nname: {name}\n{header}\n---\n{body}\n"


def saying(body, header=None):
    return {SKILL: skill(body, header)}


def instructions(text):
    return {"CLAUDE.md": text, "src/store.py": ""}


def findings(root, files, **options):
    return api.lint(write(root, files), **options).findings


def found(root, files, **options):
    """(rule, line) for each finding."""
    return [(finding.rule, finding.line) for finding in findings(root, files, **options)]
