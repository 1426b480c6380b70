"""A blueprint's tasks."""

import re
from typing import NamedTuple

from gatewright.documents.document import BULLET, Document, Line, Section
from gatewright.text.source import Edit

ACTIONS = ("CREATE", "UPDATE", "ADD", "REMOVE", "REFACTOR", "MIRROR")
TICK = re.compile(rf"(?im)^[ \t]*{BULLET}[ \t]+\[([ x])\][ \t]+[*_]*done\b")

_HEADING = re.compile(
    r"(?i)[*_]*(?:task\s+)?(?:(\d{1,6})[.:)]?\s*[-\u2013\u2014]?\s*)?[*_]*([a-z]+)?[*_:]*\s*(?:`([^`]+)`|(\S+))?"
)


class Step(NamedTuple):
    number: int
    action: str
    target: str
    section: Section
    commands: list[Line]
    is_done: bool


def steps(document: Document) -> list[Step]:
    """Tasks may be grouped under headings of their own; a task is a heading with none below it that is one too."""
    outer = document.section("Step-by-Step Tasks")
    found: list[Step] = []
    for section in document.inside(outer) if outer else ():
        heading = _HEADING.match(section.heading.title)
        assert heading  # every part of the pattern is optional
        action = (heading[2] or "").upper()
        is_leaf_with_command = not document.inside(section) and document.labelled("validate", section)
        if not (heading[1] or action in ACTIONS or is_leaf_with_command):
            continue
        if found and section.heading.start < found[-1].section.end:
            if found[-1].action in ACTIONS:
                continue
            found.pop()
        target = re.sub(r":[\d,-]+$", "", heading[3] or heading[4] or "")
        is_done = any(tick[1] != " " for tick in document.prose_matches(TICK, section))
        found.append(
            Step(int(heading[1] or len(found) + 1), action, target, section, _commands(document, section), is_done)
        )
    return found


def ticking(document: Document, step: Step) -> Edit:
    for box in document.prose_matches(TICK, step.section):
        return Edit(*box.span(1), "x")
    text = document.text[: step.section.end].rstrip().removesuffix("---").rstrip()
    bullet = re.match(r"[-*+] ", text.rpartition("\n")[2])
    return Edit(len(text), len(text), f"\n{bullet[0]}[x] Done" if bullet else "\n\n- [x] Done")


def _commands(document: Document, section: Section) -> list[Line]:
    commands = []
    for label in document.labelled("validate", section):
        span = document.markdown.span_at(label.offset + max(label.text.find("`"), 0))
        below = re.compile(r".*\n\s*").match(document.text, label.offset)
        if span.kind == "code":
            quoted = document.text[span.start : span.end]
            commands.append(Line(span.start, quoted.strip("`").replace("\n", " ").strip()))
        elif below and below.end() < section.end and (fence := document.markdown.fence_at(below.end())):
            commands.append(Line(below.end(), fence.content.strip()))
    return [command for command in commands if command.text]
