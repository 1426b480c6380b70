"""Reads the tasks that /plan writes, and the dependencies between them."""

import html
import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from gatewright.documents.document import Document, Line, says_nothing
from gatewright.text.markdown import plain_title
from gatewright.text.sections import Section
from gatewright.text.titles import folded, spaced, wording

TASK_SECTIONS = ("Summary", "Outcome", "Context", "Constraints", "Acceptance criteria", "Checks", "Out of scope")
TASK_PART_TITLES = frozenset(plain_title(title) for title in (*TASK_SECTIONS, "User stories"))

# The "Task 2: " before a title.
_NUMBERING = re.compile(r"(?i)^(?:task\s+)?#?\d+[.:)]\s+")
_NOT_A_TASK = re.compile(r"milestone|(?:next steps?|assumptions|notes|questions|sources?)$")
# What separates the names after "Depends on". It includes the commas and semicolon of Chinese and Japanese.
_PUNCTUATION = r"[;,&\u3001\uff0c\uff1b]"
_SEPARATOR = re.compile(rf"(?i)({_PUNCTUATION}|\band\b)")
_DECORATION = " .*_`\"'"


class Task(NamedTuple):
    title: str
    section: Section
    depends_on: Line | None


def tasks(document: Document) -> list[Task]:
    """The document's tasks. A task is a heading with a task's parts directly below it, or one at the same level."""
    with_parts = {section for section in document.sections if _has_task_parts(document, section)}
    level = max((section.heading.level for section in with_parts), default=2)
    candidates = []
    for section in document.sections:
        is_at_task_level = section.heading.level == level and not _NOT_A_TASK.match(document.titles[section])
        if section in with_parts or is_at_task_level:
            candidates.append(section)
    groups = {section for section, following in pairwise(candidates) if following.heading.start < section.end}
    return [_read_task(document, section) for section in candidates if section not in groups]


def _has_task_parts(document: Document, section: Section) -> bool:
    return any(document.titles[child] in TASK_PART_TITLES for child in document.children(section))


def _read_task(document: Document, section: Section) -> Task:
    title = _NUMBERING.sub("", section.heading.title)
    labels = document.labelled("depends on", section)
    return Task(title, section, labels[0] if labels else None)


class Dependencies:
    """What each task of a list says that it depends on."""

    def __init__(self, listed: list[Task]) -> None:
        self._tasks = listed
        self._by_words: dict[str, list[Task]] = defaultdict(list)
        for task in listed:
            self._by_words[_words(task.title)].append(task)
        self._most_pieces = max((len(_pieces(task.title)) for task in listed), default=1)

    def of(self, task: Task) -> tuple[list[Task], list[str]]:
        """The tasks that this one names, by title or number, and the names that fit no task."""
        if not task.depends_on or says_nothing(task.depends_on.text):
            return [], []
        pieces = _pieces(task.depends_on.text)
        named = set()
        rest = []  # the text, with a semicolon in place of each known task
        start = 0
        while start < len(pieces):
            found, end = self._task_at(pieces, start)
            if found:
                named.add(found)
                rest.append(";")
            else:
                rest.append(pieces[start])
            if end < len(pieces):
                rest.append(pieces[end])  # the separator
            start = end + 1
        in_order = sorted(named, key=lambda other: other.section.start)
        return in_order, _unknown_names("".join(rest))

    def _task_at(self, pieces: list[str], start: int) -> tuple[Task | None, int]:
        """The task whose name begins at this piece, if any, and the index of the separator after the name."""
        # Titles may hold commas and "and", so the longest run of pieces is tried first.
        furthest = min(len(pieces), start + self._most_pieces + 2)
        for end in range(furthest, start, -2):
            task = self._find("".join(pieces[start:end]))
            if task:
                return task, end
        return None, start + 1

    def _find(self, name: str) -> Task | None:
        without_number = re.sub(r"(?i)^\W*(?:task )?\d+\W+", "", name)
        return self._find_by_title(name) or self._find_by_title(without_number) or self._find_by_number(name)

    def _find_by_title(self, title: str) -> Task | None:
        if not title.strip():
            return None
        # Punctuation may be left out, but "C#" does not name "C++".
        signs = re.findall(r"\w[+#]+", folded(title))
        alike = self._by_words.get(_words(title), ())
        fitting = [task for task in alike if all(sign in folded(task.title) for sign in signs)]
        return max(fitting, key=lambda task: _likeness(task.title, title), default=None)

    def _find_by_number(self, name: str) -> Task | None:
        match = re.fullmatch(r"(?i)(?:tasks? )?#?(\d{1,6})", name.strip(_DECORATION))
        if match and 1 <= int(match[1]) <= len(self._tasks):
            return self._tasks[int(match[1]) - 1]
        return None


def _likeness(first: str, second: str) -> int:
    """A score for two titles that have the same words. It is higher if their punctuation agrees too."""
    if folded(first) == folded(second):
        return 2
    if wording(first) == wording(second):
        return 1
    return 0


def _unknown_names(text: str) -> list[str]:
    """The names that are left once the known tasks are taken out."""
    # "And" separates two names only beside a task that is known. Elsewhere it is likelier a word of one title.
    names = []
    for part in re.split(_PUNCTUATION, text):
        name = re.sub(r"(?i)^and\b\s*|\s*\band$", "", part.strip(_DECORATION))
        if _words(name):
            names.append(name)
    return names


def _pieces(text: str) -> list[str]:
    """The text split at its separators, which are kept at the odd indexes."""
    return _SEPARATOR.split(spaced(html.unescape(text)))


def _words(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", folded(title)))
