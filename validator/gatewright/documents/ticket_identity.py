"""Decides which existing issue belongs to which task.

A title is not enough, as two plans may share one. Nor is a plan's file or text: plans are piped in, moved and edited.
So each piece of evidence casts a vote of 1, 0 or -1, and an issue with a task's title is that task's unless the votes
add up to less than 0. Evidence that is missing votes 0.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gatewright.text.titles import folded, wording

FROM_THE_PLAN = "### From the plan"

# The first mark is all that version 1 wrote and reads, so it is still written for those who run that version.
_MARKS = re.compile(
    r"<!-- gatewright-task v1 (?P<group>\w+) -->"
    r"(?:\s*<!-- gatewright-task v2 title=(?P<title>\w+) file=(?P<file>\w*) with=(?P<siblings>[\w,]*) -->)?"
)
_MAX_SIBLINGS = 8


class Issue(NamedTuple):
    number: int
    title: str
    body: str


class _Traits(NamedTuple):
    """What an issue's marks and body say about the task that it was made from."""

    issue: Issue
    group: str
    """A digest of the title's words alone, which similar titles share."""
    title: str
    """A digest of the title with its symbols. Empty if only the group is known."""
    file: str
    """A digest of the plan's path. Empty if it is not known."""
    siblings: list[str] | None
    """The title digests of other tasks in the same plan. None for version 1, which recorded none."""
    words: frozenset[str]
    headings: frozenset[str]


class _Pairing(NamedTuple):
    """An issue that may be a draft's. Pairings sort by their fields, and the greatest is the best."""

    votes: int
    has_same_title: bool
    issue_number: int
    draft_number: int


def marks(titles: Sequence[str], file: str) -> Iterator[str]:
    """The hidden comments for each task of a plan. `file` is empty for standard input."""
    file_digest = _digest(file) if file else ""
    digests = [_digest(wording(title)) for title in titles]
    for title, digest in zip(titles, digests, strict=True):
        siblings = ",".join(other for other in digests[:_MAX_SIBLINGS] if other != digest)
        yield (
            f"<!-- gatewright-task v1 {_group(title)} -->\n"
            f"<!-- gatewright-task v2 title={digest} file={file_digest} with={siblings} -->"
        )


def recognise(drafts: Sequence[Issue], issues: Sequence[Issue]) -> dict[int, int]:
    """The issue number for each draft that has been filed, by the draft's number. No issue stands for two drafts."""
    pairings = _pairings(_read_marked(drafts), _read_marked(sorted(issues)))
    issue_numbers: dict[int, int] = {}
    taken = set()
    for pairing in sorted(pairings, reverse=True):
        if pairing.draft_number not in issue_numbers and pairing.issue_number not in taken:
            issue_numbers[pairing.draft_number] = pairing.issue_number
            taken.add(pairing.issue_number)
    return issue_numbers


def _pairings(drafts: list[_Traits], filed: list[_Traits]) -> Iterator[_Pairing]:
    titles = {draft.title for draft in drafts}
    groups = {draft.group for draft in drafts}
    candidates = defaultdict(list)
    for index, old in enumerate(filed):
        if old.siblings is None:
            sibling_vote = _neighbour_vote(filed, index, groups)
        else:
            sibling_vote = _sibling_vote(old.siblings, titles)
        candidates[old.group, old.title].append((old, sibling_vote))

    for draft in drafts:
        for old, sibling_vote in candidates[draft.group, draft.title] + candidates[draft.group, ""]:
            votes = sibling_vote + _text_vote(draft, old) + _file_vote(draft, old) + _heading_vote(draft, old)
            if votes >= 0:
                has_same_title = folded(draft.issue.title) == folded(old.issue.title)
                yield _Pairing(votes, has_same_title, old.issue.number, draft.issue.number)


def _sibling_vote(siblings: list[str], titles: set[str]) -> int:
    """For, if most of the tasks that were filed with an issue are in this plan. Against, if most are not."""
    present = sum(1 for title in siblings if title in titles)
    absent = len(siblings) - present
    if present > absent:
        return 1
    if present < absent:
        return -1
    return 0


def _neighbour_vote(filed: list[_Traits], index: int, groups: set[str]) -> int:
    """Version 1 names no siblings, but it filed a plan's tasks one after another, so the next issues stand in."""
    for neighbour in filed[max(0, index - 1) : index + 2]:
        if neighbour.group in groups and neighbour.group != filed[index].group:
            return 1
    return 0


def _text_vote(draft: _Traits, old: _Traits) -> int:
    """For, if the words are the same. Against, if fewer than half of them are shared."""
    if draft.words == old.words:
        return 1
    if 2 * len(draft.words & old.words) < len(draft.words | old.words):
        return -1
    return 0


def _file_vote(draft: _Traits, old: _Traits) -> int:
    if not draft.file or not old.file:
        return 0
    if draft.file == old.file:
        return 1
    return -1


def _heading_vote(draft: _Traits, old: _Traits) -> int:
    """Against, if the two plans have no heading in common above the task."""
    if draft.headings and old.headings and draft.headings.isdisjoint(old.headings):
        return -1
    return 0


def _read_marked(issues: Iterable[Issue]) -> list[_Traits]:
    """The traits of each issue that has marks."""
    marked = []
    for issue in issues:
        matches = list(_MARKS.finditer(issue.body))
        if matches:
            # A task may quote marks, and ours come after it.
            marked.append(_read_traits(issue, matches[-1]))
    return marked


def _read_traits(issue: Issue, mark: re.Match[str]) -> _Traits:
    title = ""
    siblings = None
    if mark["title"]:
        title = mark["title"]
        siblings = re.findall(r"\w+", mark["siblings"])
    elif _group(issue.title) == mark["group"]:
        # In version 1 only the issue's own title tells "C++" from "C#", and only if nobody has changed it.
        title = _digest(wording(issue.title))

    own_text, _, shared_text = issue.body[: mark.start()].partition(FROM_THE_PLAN)
    prose = re.sub(r"(?m)^(?:#|Depends on).*", "", own_text)
    bold_lines = re.findall(r"(?m)^\*\*(.*)\*\*\r?$", shared_text)
    return _Traits(
        issue=issue,
        group=mark["group"],
        title=title,
        file=mark["file"] or "",
        siblings=siblings,
        words=frozenset(re.findall(r"\w+", prose.casefold())),
        headings=frozenset(wording(line) for line in bold_lines),
    )


def _group(title: str) -> str:
    # This is stored in issues, so it must not follow any change in how `plain_title` compares headings.
    words = re.sub(r"[\W_]+", " ", title.replace("&", " and ")).casefold().strip()
    without_numbering = re.sub(r"^(?:\d+ )+", "", words)
    return _digest(without_numbering, 16)


def _digest(text: str, length: int = 10) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:length]
