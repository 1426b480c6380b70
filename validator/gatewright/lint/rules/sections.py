"""Headings that the configuration requires."""

from collections.abc import Iterator

from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.markdown import Markdown, plain_title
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


def check(markdown: Markdown, required: list[str]) -> Iterator[Finding]:
    for title in required:
        matching = [heading for heading in markdown.headings if plain_title(heading.title) == plain_title(title)]
        if not matching:
            similar = near_miss(title, [heading.title for heading in markdown.headings])
            help = f"Is “{similar}” a slip for it?" if similar else f"Add `## {title}`."
            yield MISSING_SECTION.at(
                markdown.source, markdown.body, f"The required section “{title}” is missing.", help
            )
        elif not any(markdown.has_content(heading.end, markdown.section_end(heading)) for heading in matching):
            message = f"The required section “{title}” is empty."
            yield MISSING_SECTION.at(markdown.source, matching[0].start, message, "Fill it in.")
