"""The files that a plan's ticked tasks say they wrote."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.documents.blueprint import ACTIONS, steps
from gatewright.documents.document import BULLET, Document
from gatewright.text.patterns import lazy_pattern
from gatewright.text.stand_ins import is_stand_in_for_a_plan

_CHECKBOX = lazy_pattern(rf"(?m)^[ \t]*{BULLET}[ \t]+\[(?P<mark>[ xX~-])\][ \t]+")
# The rest of a line, and the indented lines that continue it.
_TASK_TEXT = lazy_pattern(rf".*(?:\n[ \t]+(?!{BULLET}\s|```|~~~)\S.*)*")
_OPENING_VERB = lazy_pattern(
    # Labels that come before the verb, as in "T001 [P] Create" or "**Step 2:** Add".
    r"(?i)(?:[\s*_:.)\u2013\u2014-]|\[[\w -]{1,12}\]|(?:task|step)\b|[a-z]{0,4}-?\d+[a-z]?\b)*+"
    r"(?:(?P<creates>created?|scaffold(?:ed)?|write|wrote)"
    r"|(?:add|implement|extend|edit|refactor|fix|register|export)(?:ed)?"
    r"|(?:updat|defin|chang|wir)ed?|rewrite|rewrote|modif(?:y|ied))"
    r"[*_:]*\s"
)
# "- Create: " or "- Modify: ", in a task's list of files.
_FILE_LIST_ENTRY = lazy_pattern(rf"(?im)^[ \t]*{BULLET}[ \t]+[*_]*(?:(?P<creates>create)|modify)[*_]*:[*_]*[ \t]")
# Words which say that a ticked task may have needed no work, or may have done other work.
_EXCUSE = lazy_pattern(
    r"(?i)~~"
    r"|\b(?:n/a|skip(?:ped)?|deferred|dropped|cancell?ed|superseded|obsolete|already|instead|optional(?:ly)?"
    r"|(?:if|as|where|when) (?:needed|necessary|required|applicable|any)"
    r"|not (?:needed|required|necessary|applicable)"
    r"|no (?:\w+ )?changes?|unchanged|temporary"
    r"|or (?:similar|equivalent|create|update|extend|new))\b"
    r"|^\W*or\b"
)

_PATH = lazy_pattern(
    r"(?<![^\s`*(\[])"  # at the start of a word
    r"(?P<path>[\w.][\w./@+\[\]-]{0,200}\.(?:py|[mc]?[jt]sx?|rs|go|rb|java|kt|swift|[ch](?:pp)?|cs|php"
    r"|sh|ps1|mdx?|rst|toml|ya?ml|json|sql|s?css|html|vue|svelte|exs?|dart|scala|lua|tf|proto|prisma))"
    r"(?::[\d,-]+)?"  # line numbers
    r"(?=[`*]|[.,;:)\]]*(?:\s|$))"  # at the end of a word
)
_PARENT_FOLDER_OR_HOST = lazy_pattern(r"\.\.|^[\w.-]+\.(?:com|org|io|dev)/")
_DATA_FILE = lazy_pattern(r"\.(?:json|ya?ml|toml|html)$")
_TEST_OR_DOCUMENT_FILE = lazy_pattern(r"(?i)test|spec|\.(?:md|rst)")

# The words between a verb and a path.
_DIRECT_OBJECT = lazy_pattern(r"(?i)(?:(?:a|the|new|file|module|script|empty|existing)\b:? ?)*")
_PLACE_OF_WORK = lazy_pattern(r"(?i)\b(?:in|to|into|at)(?: the| new| file)*$")
_ENDS_WITH_TO = lazy_pattern(r"\b(?:in)?to$")
_TESTS_OR_DOCS_FOR = lazy_pattern(r"(?i)\b(?:tests?|docs|documentation)\b.* (?:for|of) ")
# What follows one of these is a model, a source or the program's own behaviour, and not where the work goes.
_ASIDE = lazy_pattern(
    r"(?i)\b(?:like|as|per|see|based on|modell?ed|similar|following|matching|mirroring|according|that|which|so"
    r"|(?:and|then) (?:verify|run|check))\b"
    r"|[.;] |\("
    r"|\b(?:defined|described|documented|specified|listed|stored|used|declared|found|(?:from|using) the .*) in$"
    r"|\b(?:links?|refer|point|calls?|import|path|writ|sav|output|delegat)\w*\b.* ?\b(?:to|into|at)$"
)

# The words after a path.
_AND = lazy_pattern(r",|,? ?and")
_OR = lazy_pattern(r"(?i)[`*]*,? or\b")
_OTHER_PLACE = lazy_pattern(r"\b(?:to|in|into|from)\b")

_ADDING_VERB = lazy_pattern(r"(?i)add|register|export")
_WRITING_VERB = lazy_pattern(r"(?i)write|wrote|export")
_CODE_OR_BRACKETS = lazy_pattern(r"`[^`]*`|\([^()]*\)")


class TickedFile(NamedTuple):
    """A file that a ticked task wrote. `creates` is set if the task says that the file is new."""

    offset: int
    path: str
    creates: bool


def ticked_files(document: Document, kind: str) -> Iterator[TickedFile]:
    if kind == "blueprint":
        for step in steps(document):
            if step.is_done and step.action in ACTIONS and step.target:
                yield TickedFile(step.section.heading.start, step.target, creates=False)
    elif kind == "plan":
        yield from _in_checklists(document)
        yield from _in_file_lists(document)


def has_ticks(text: str) -> bool:
    return any(_is_ticked(box) for box in _CHECKBOX.finditer(text))


def is_data_file(path: str) -> bool:
    """Whether this is a kind of file that a program may write when it runs."""
    return bool(_DATA_FILE.search(path))


def _is_ticked(box: re.Match[str]) -> bool:
    return box["mark"] in "xX"


def _in_checklists(document: Document) -> Iterator[TickedFile]:
    """The files of tasks such as "- [x] Add `save` to `store.py`"."""
    for box in document.prose_matches(_CHECKBOX):
        if not _is_ticked(box):
            continue
        task = _TASK_TEXT.match(document.text, box.end())
        assert task  # the pattern matches the empty string too
        verb = _OPENING_VERB.match(document.text, box.end(), task.end())
        if verb and not _EXCUSE.search(task[0]):
            yield from _targets(document.text, verb, task.end())


def _in_file_lists(document: Document) -> Iterator[TickedFile]:
    """The files of entries such as "- Create: `export.py`", which stand above a task's steps."""
    for section in document.sections:
        # Any step may be the one that writes a listed file, so every step under the heading must be ticked.
        boxes = list(document.prose_matches(_CHECKBOX, section))
        if not boxes or not all(_is_ticked(box) for box in boxes):
            continue
        for entry in document.prose_matches(_FILE_LIST_ENTRY, document.own_part(section)):
            _, rest = document.source.line_around(entry.end(), 2000)
            if not _EXCUSE.search(rest):
                yield from _targets(document.text, entry, entry.end() + len(rest))


def _targets(text: str, verb: re.Match[str], end: int) -> Iterator[TickedFile]:
    """The first path that the verb acts on or places its work in, and any that are listed with it."""
    previous_end = None
    for found in _PATH.finditer(text, verb.end(), end):
        path = found["path"]
        rest = text[found.end() : end]
        if is_stand_in_for_a_plan(path, is_ticked=True) or _PARENT_FOLDER_OR_HOST.search(path) or _OR.match(rest):
            return
        if previous_end is None:
            before = _plain_words(text[verb.end() : found.start()])
            after = _plain_words(rest.lstrip("`"))
            if not _is_target(verb[0], before, path, after):
                continue
        elif not _AND.fullmatch(_plain_words(text[previous_end : found.start()])):
            return
        yield TickedFile(found.start(), path, creates=bool(verb["creates"]))
        previous_end = found.end()
        if rest.startswith("`"):
            previous_end += 1


def _is_target(verb: str, before: str, path: str, after: str) -> bool:
    """Whether a task that reads "VERB BEFORE PATH AFTER" does its work in that file."""
    if _DIRECT_OBJECT.fullmatch(before):
        # In "Add store.py to the package", the work is in some other file.
        return not (_ADDING_VERB.search(verb) and _OTHER_PLACE.search(after))
    # "Write the settings to app/config.json" is as likely to be what the program does.
    if _WRITING_VERB.search(verb) and _ENDS_WITH_TO.search(before) and is_data_file(path):
        return False
    # In "Add tests for `load` in store.py", the tests go elsewhere.
    if _TESTS_OR_DOCS_FOR.search(before) and not _TEST_OR_DOCUMENT_FILE.search(path):
        return False
    return bool(_PLACE_OF_WORK.search(before)) and not _ASIDE.search(before)


def _plain_words(text: str) -> str:
    """The text with an X for each code span or pair of brackets, and with no emphasis or extra space."""
    text = _CODE_OR_BRACKETS.sub("X", text)
    text = re.sub(r"[`*\[]", "", text)
    return " ".join(text.split())
