"""The rule that required sections are present and filled in, for skills and documents alike."""

from collections.abc import Iterator, Sequence

from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.markdown import Markdown, plain_title
from gatewright.text.sections import Section, read_sections
from gatewright.text.similar import near_miss

_CONFIG = {"gatewright.yaml": 'lint:\n  sections:\n    "**/SKILL.md": [Workflow]\n'}

MISSING_SECTION = Rule(
    "missing-section",
    "error",
    "A required section is missing or empty. `lint.sections` says which a skill needs, and a document's kind says "
    "which it needs. Letter case, level and numbering do not matter.",
    bad=skill_saying("## Workflow\n\n<!-- later -->") | _CONFIG,
    good=skill_saying("## 1. workflow\n\nSort the entries.") | _CONFIG,
)


def require_sections(markdown: Markdown, required: Sequence[str]) -> Iterator[Finding]:
    """Report each required title that has no filled section anywhere in the text."""
    # Most skills need no section, and are then spared the parsing.
    if required:
        yield from require_among(markdown, read_sections(markdown), required, report_at=markdown.body)


def require_among(
    markdown: Markdown, sections: Sequence[Section], required: Sequence[str], *, report_at: int
) -> Iterator[Finding]:
    """Report each required title that has no filled section among these. A missing one is shown at `report_at`."""
    for title in required:
        wanted = plain_title(title)
        matching = [section for section in sections if plain_title(section.heading.title) == wanted]
        if not matching:
            message = f"The required section “{title}” is missing."
            yield MISSING_SECTION.at(markdown.source, report_at, message, _help_for_missing(title, sections))
        elif not any(markdown.has_content(section.start, section.end) for section in matching):
            message = f"The required section “{title}” is empty."
            yield MISSING_SECTION.at(markdown.source, matching[0].heading.start, message, "Fill it in.")


def _help_for_missing(title: str, sections: Sequence[Section]) -> str:
    similar = near_miss(title, [section.heading.title for section in sections])
    if similar:
        return f"Is “{similar}” a slip for it?"
    return "Add a heading for it, and fill it in."
