"""Reads a blueprint's tasks and acceptance criteria."""

import re
from typing import NamedTuple

from gatewright.documents.document import BULLET, Document, Line, is_file_name
from gatewright.text.sections import Section
from gatewright.text.source import Edit

ACTIONS = ("CREATE", "UPDATE", "ADD", "REMOVE", "REFACTOR", "MIRROR")
# "- [x] Done", with the content of the box as group 1.
TICK = re.compile(rf"(?im)^[ \t]*{BULLET}[ \t]+\[([ x])\][ \t]+[*_]*done\b")
# "AC3", or a range such as "AC1 to AC4".
CRITERIA_NAMED = re.compile(r"(?i)AC[-\s]?(\d{1,4})(?:\s*(?:[-\u2013]|to)\s*(?:AC[-\s]?)?(\d{1,4}))?")

# A list item that begins "[ ] AC3".
_CRITERION_LABEL = re.compile(r"(?i)(?:\[[ x]\]\s*)?\W*AC[- ]?(\d{1,6})\b")
# "Task 2: UPDATE `src/app.py`"
_TASK_HEADING = re.compile(
    r"(?i)[*_]*(?:task\s+)?"
    r"(?:(?P<number>\d{1,6})[.:)]?\s*[-\u2013\u2014]?\s*)?"
    r"[*_]*(?P<action>[a-z]+)?[*_:]*\s*"
    r"(?:`(?P<quoted_target>[^`]+)`|(?P<bare_target>\S+))?"
)
# "and `src/cli.py`", after a heading's target.
_COMPANION_FILE = re.compile(r"(?:,|\band|\bwith|\+) *`([^`\s]*[./][^`\s()]*)`")
# What may stand between two commands of one VALIDATE: a joining word, or the start of an indented line.
_COMMAND_JOINER = re.compile(rf"[ \t]*(?:(?:and|then|&&|[,;])\s*)+|[ \t]*\n[ \t]+(?:{BULLET} +)?")


class Step(NamedTuple):
    """One task of a blueprint."""

    number: int
    action: str
    target: str
    section: Section
    commands: list[Line]
    is_done: bool
    companions: tuple[str, ...] = ()
    """The heading's other files, which change together with the target."""


def steps(document: Document) -> list[Step]:
    """The blueprint's tasks. A heading that only groups tasks is not one itself."""
    outer = document.section("Step-by-Step Tasks")
    if outer is None:
        return []
    found: list[Step] = []
    for section in document.inside(outer):
        heading = _TASK_HEADING.match(section.heading.title)
        assert heading  # every part of the pattern is optional
        if not _looks_like_task(document, section, heading):
            continue
        if found and section.heading.start < found[-1].section.end:
            if found[-1].action in ACTIONS:
                continue  # this is a part of the task above
            found.pop()  # the heading above was a group
        found.append(_read_step(document, section, heading, position=len(found) + 1))
    return found


def criteria(document: Document) -> dict[int, int]:
    """The offset of each acceptance criterion, by its number."""
    section = document.section("Acceptance Criteria")
    if section is None:
        return {}
    offsets = {}
    for position, item in enumerate(document.items(section), 1):
        label = _CRITERION_LABEL.match(item.text)
        number = int(label[1]) if label else position
        offsets[number] = item.offset
    if not offsets:
        # The criteria are not a list. They may be a table, or paragraphs.
        for mention in document.prose_matches(CRITERIA_NAMED, section):
            offsets[int(mention[1])] = mention.start()
    return offsets


def ticking(document: Document, step: Step) -> Edit:
    """The edit that marks a task as done. It adds a box if the task has none."""
    box = next(document.prose_matches(TICK, step.section), None)
    if box:
        return Edit(box.start(1), box.end(1), "x")
    text = document.text[: step.section.end].rstrip().removesuffix("---").rstrip()
    end = len(text)
    last_line = text.rpartition("\n")[2]
    bullet = re.match(r"[-*+] ", last_line)
    if bullet:
        return Edit(end, end, f"\n{bullet[0]}[x] Done")
    return Edit(end, end, "\n\n- [x] Done")


def _looks_like_task(document: Document, section: Section, heading: re.Match[str]) -> bool:
    if heading["number"] or _action(heading) in ACTIONS:
        return True
    return not document.inside(section) and bool(document.labelled("validate", section))


def _read_step(document: Document, section: Section, heading: re.Match[str], position: int) -> Step:
    target = heading["quoted_target"] or heading["bare_target"] or ""
    companions = _COMPANION_FILE.findall(section.heading.title, heading.end())
    return Step(
        number=int(heading["number"] or position),
        action=_action(heading),
        target=_without_line_numbers(target),
        section=section,
        commands=_commands(document, section),
        is_done=any(tick[1] != " " for tick in document.prose_matches(TICK, section)),
        companions=tuple(_without_line_numbers(name) for name in companions),
    )


def _action(heading: re.Match[str]) -> str:
    return (heading["action"] or "").upper()


def _without_line_numbers(path: str) -> str:
    return re.sub(r":[\d,-]+$", "", path)


def _commands(document: Document, section: Section) -> list[Line]:
    commands = []
    for label in document.labelled("validate", section):
        commands += _commands_after(document, label.offset, section.end)
    return [command for command in commands if command.text]


def _commands_after(document: Document, start: int, end: int) -> list[Line]:
    """The first code span after a VALIDATE label and each one joined to it, or else the fence below the label."""
    commands: list[Line] = []
    previous_end = start
    for span in document.markdown.spans_between(start, end):
        gap = document.text[previous_end : span.start]
        if span.kind == "fence" and not commands and "\n" not in gap.strip():
            fence = document.markdown.fence_at(span.start)
            if fence:
                commands.append(Line(span.start, fence.content.strip()))
        if span.kind != "code":
            break
        is_first_on_line = not commands and "\n" not in gap
        if not is_first_on_line and not _COMMAND_JOINER.fullmatch(gap):
            break
        previous_end = span.end
        code = document.text[span.start : span.end].strip("`").replace("\n", " ").strip()
        if not is_file_name(code):
            commands.append(Line(span.start, code))
    return commands
