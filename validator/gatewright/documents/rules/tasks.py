"""Rules for a task list: each task is complete, leaves nothing undecided, and follows those that it depends on."""

import re
from collections.abc import Iterator

from gatewright.documents.document import Document, Line, is_file_name, says_nothing
from gatewright.documents.rules.examples import specimen
from gatewright.documents.task_list import TASK_SECTIONS, Dependencies, Task, tasks
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.report.sections import MISSING_SECTION, require_among
from gatewright.text.language import is_english
from gatewright.text.markdown import Span
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import did_you_mean
from gatewright.text.terminal import clipped, counted
from gatewright.text.titles import folded

_NEARBY = 25  # tasks each way among which a misspelt title is sought
_STORY = "### User stories\n- {}\n### Outcome"

SUMMARY_LENGTH = Rule(
    "summary-length",
    "error",
    "A task's summary is not two to four sentences. One cannot give both the problem and the change; five bury them.",
    bad=specimen("tasks", " This task changes that.", ""),
    good=specimen("tasks", "Notes sit", "Notes, e.g. in v1.2 of `a. B`, sit"),
    command="check",
)
STORY_FORM = Rule(
    "story-form",
    "error",
    "A user story does not say who wants what and why: “As a ..., I want ... so that ...”. A story in "
    "another language is not judged.",
    bad=specimen("tasks", "### Outcome", _STORY.format("As a writer, I want files.")),
    good=specimen("tasks", "### Outcome", _STORY.format("As an operator, I want files so I can copy them.")),
    command="check",
)
VAGUE_WORD = Rule(
    "vague-word",
    "error",
    "A task says robust, seamless, comprehensive or future-proof. Nobody can build or check those.",
    bad=specimen("tasks", "get their notes.", "get a seamless export."),
    good=specimen("tasks", "get their notes.", "get `robust_mean`."),
    command="check",
)
BAD_DEPENDENCY = Rule(
    "task-dependency",
    "error",
    "A task depends on one that is not in the list or does not come earlier, or two tasks share a title.",
    bad=specimen("tasks", "on: Export notes", "on: Import notes"),
    good=specimen("tasks", "on: Export notes", "on: export notes."),
    command="check",
)
NO_COMMAND = Rule(
    "checks-without-command",
    "error",
    "A task's Checks give no exact command.",
    bad=specimen("tasks", "`pytest`", "Run the tests."),
    good=specimen("tasks", "`pytest`", "Run `pytest`, then open a file."),
    command="check",
)
UNDECIDED = Rule(
    "unresolved-decision",
    "error",
    "A task leaves a decision open. It would be made by whoever knows least; settle it with /approach.",
    bad=specimen("tasks", "No file is replaced.", "Decide whether files are replaced."),
    good=specimen("tasks", "No file is replaced.", "The flag decides whether files are replaced."),
    command="check",
)

_VAGUE = lazy_pattern(r"(?i)\b(?:robust(?:ly|ness)?|seamless(?:ly)?|comprehensive(?:ly)?|future[- ]proof\w*)\b")
_USER_STORY = lazy_pattern(
    r"(?i)\W*as (?:an?|the|someone|somebody)\b.+?"  # As a writer,
    r"\b(?:I|we)\W* (?:want|need|can)\b.+?"  # I want files
    r"\bso\b.+"  # so that I can copy them.
)
_OPEN_DECISION = lazy_pattern(
    r"(?im)\bto be (?:decided|determined|confirmed|agreed)\b"
    r"|\b(?:undecided|(?<!no )open (?:question|decision|choice))\b"
    r"|\b(?:not|n't) (?:yet )?(?:been )?(?:decided|settled|sure (?:if|whether))\b"
    r"|\b(?:decide|figure out) later\b"
    # "Decide" as an order or a duty, and not as in "the flag decides".
    r"|(?:^\W*|[.:;] |\b(?:we|should|must|will|need to|have to|implementer) )"
    r"(?:still )?(?:decide|choose between|figure out)\b"
    r"|\bwe (?:could|might|may) (?:either|use|also)\b"
    r"|\b(?:should|do|shall) we\b[^.\n]*\?"
    r"|(?:^\W*|\. )(?:should|shall|which)\b[^.\n]*\?"
    r"|\bor maybe\b"
    r"|\bunclear (?:if|whether)\b"
)
_SENTENCE_END = lazy_pattern(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\b[DM]r)"  # not after an abbreviation
    r"""[.!?]["')*\u201d]*"""  # the mark, with any closing quote, bracket or emphasis
    r"(?:\s+(?![a-z])|\s*$)"  # not before a small letter
    r"|[\u3002\uff01\uff1f\u0964\u061f\u06d4]"  # the marks of Chinese, Japanese, Hindi, Arabic and Urdu
)
_INTRODUCES_COMMAND = lazy_pattern(r"(?i)(?:^|run|:|then|and)\W*$")
_NOT_SPACE = lazy_pattern(r"\S")


def check(document: Document) -> Iterator[Finding]:
    source = document.source
    listed = tasks(document)
    if not listed:
        yield MISSING_SECTION.at(source, 0, "There is no task.", "Begin each with a `##` heading.")
    yield from _check_order(document, listed)
    for task in listed:
        yield from _check_sections(document, task)
        yield from _check_summary(document, task)
        yield from _check_stories(document, task)
        yield from _check_commands(document, task)
        yield from _check_decisions(document, task)
    for found in document.prose_matches(_VAGUE):
        yield VAGUE_WORD.at(source, found.start(), f"Nobody can check “{found[0]}”.", "Say what will be observed.")


def _check_order(document: Document, listed: list[Task]) -> Iterator[Finding]:
    source = document.source
    dependencies = Dependencies(listed)
    earlier_titles = set()
    for index, task in enumerate(listed):
        title = folded(task.title)
        if title in earlier_titles:
            message = "An earlier task has this title."
            yield BAD_DEPENDENCY.at(source, task.section.heading.start, message, "Rename one.")
        earlier_titles.add(title)

        if not task.depends_on:
            continue
        known, unknown = dependencies.of(task)
        for name in unknown:
            nearby = listed[max(0, index - _NEARBY) : index + _NEARBY]
            help = did_you_mean(name, [other.title for other in nearby]) or "Give the exact title of an earlier task."
            yield BAD_DEPENDENCY.at(source, task.depends_on.offset, f"There is no task “{clipped(name)}”.", help)
        for other in known:
            if other.section.start >= task.section.start:
                message = f"“{clipped(other.title)}” does not come before this task."
                yield BAD_DEPENDENCY.at(source, task.depends_on.offset, message, "Order the tasks by dependency.")


def _check_sections(document: Document, task: Task) -> Iterator[Finding]:
    parts = document.inside(task.section)
    filled = {document.titles[part] for part in parts if document.is_filled(part)}
    lacking = [title for title in TASK_SECTIONS if title.lower() not in filled]
    yield from require_among(document.markdown, parts, lacking, report_at=task.section.heading.start)


def _check_summary(document: Document, task: Task) -> Iterator[Finding]:
    summary = document.section("Summary", task.section)
    if not summary or not document.is_filled(summary):
        return
    text = document.body(summary)
    count = _count_sentences(text)
    if 2 <= count <= 4:
        return
    offset = _skip_space(document, summary.start)
    message = f"This summary has {counted(count, 'sentence')}."
    help = "In two to four, give today's behaviour, who is affected, the change and its value."
    # Other languages have other abbreviations, and some put no mark between sentences.
    yield SUMMARY_LENGTH.at(document.source, offset, message, help, doubtful=not is_english(text))


def _count_sentences(text: str) -> int:
    prose = re.sub(r"`[^`]*`", "Code", text)
    return len([sentence for sentence in _SENTENCE_END.split(prose) if sentence.strip()])


def _check_stories(document: Document, task: Task) -> Iterator[Finding]:
    section = document.section("User stories", task.section)
    if not section:
        return
    text = document.body(section)
    if says_nothing(text):
        return
    stories = document.items(section)
    if not stories:  # one story, written as a paragraph
        stories = [Line(_skip_space(document, section.start), " ".join(text.split()))]
    for story in stories:
        if not _USER_STORY.match(story.text) and is_english(story.text):
            help = "Write “As a ..., I want ... so that ...”, or leave it out."
            yield STORY_FORM.at(document.source, story.offset, "This does not say who wants what, and why.", help)


def _check_commands(document: Document, task: Task) -> Iterator[Finding]:
    checks = document.section("Checks", task.section)
    if not checks or not document.is_filled(checks):
        return
    spans = document.markdown.spans_between(checks.start, checks.end)
    if not any(_is_command(document, span) for span in spans):
        offset = _skip_space(document, checks.start)
        message = "These checks give no command, so nobody can repeat them."
        yield NO_COMMAND.at(document.source, offset, message, "Put the exact command in backticks.")


def _is_command(document: Document, span: Span) -> bool:
    if span.kind != "code":
        return span.kind == "fence"
    content = document.text[span.start : span.end].strip("`")
    if is_file_name(content):
        return False
    if " " in content or "/" in content:
        return True
    # A lone word in the middle of a sentence, as in "check that `export` works", is a name.
    before, _ = document.source.line_around(span.start)
    return bool(_INTRODUCES_COMMAND.search(before))


def _check_decisions(document: Document, task: Task) -> Iterator[Finding]:
    for found in document.prose_matches(_OPEN_DECISION, task.section):
        out_of_scope = document.section("Out of scope", task.section)
        if out_of_scope and out_of_scope.start <= found.start() < out_of_scope.end:
            continue
        first_word = found.end() - len(found[0].lstrip(" \n.:;-*"))
        message = "This leaves a decision to the implementer."
        yield UNDECIDED.at(document.source, first_word, message, "Settle it first, with /approach.")


def _skip_space(document: Document, offset: int) -> int:
    found = _NOT_SPACE.search(document.text, offset)
    if not found:
        return len(document.text)
    return found.start()
