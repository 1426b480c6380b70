"""The rule that code quoted after a citation is what the cited lines say."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal

from gatewright.documents.citations import Citation, Lines, fence_after, format_ranges
from gatewright.documents.code import excerpt_place, holds_excerpt
from gatewright.documents.document import Document
from gatewright.documents.rules.examples import plan
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.markdown import Fence
from gatewright.text.patterns import lazy_pattern

WRONG_EXCERPT = Rule(
    "excerpt-differs",
    "error",
    "Code quoted after a citation is not what those lines say. Spacing does not matter, and `...` stands for "
    "anything. Code that the text introduces as a change is not a quotation.",
    bad=plan("As in `store.py:5`:\n\n```\nreturn json.load(path)\n```"),
    good=plan("Replace `store.py:5` with:\n\n```\nreturn json.load(path)\n```"),
    command="check",
)

_MAX_UNABRIDGED_LINES = 6
_MAX_WORDS_COMPARED = 500
_SHELL_LANGUAGES = ("bash", "sh", "shell", "console")

_CHANGE_WORD = lazy_pattern(
    r"(?i)\b(?:replac|chang|updat|add|insert|append|modif|becom|rewrit|edit|extend|implement|fix|refactor|remov|delet"
    r"|wrap|convert|mak|set|creat|new|should|after|propos|run)(?:e|es|ed|s|ing|y|ies)?\b"
)
_QUOTATION_WORD = lazy_pattern(r"(?i)\b(?:as in|current(?:ly)?|existing|today|reads|quoted?|excerpt|from|see|follow)\b")
_ENDS_WITH_AS_IN = lazy_pattern(r"(?i)\bas in\W*$")
_FILE_LABEL = lazy_pattern(r"(?i)\W*files?\b")  # **File:**
_PROGRAM_FILE = lazy_pattern(r"\.(?:py|[jt]sx?|rs|go)$")


def check(
    document: Document, citation: Citation, ranges: tuple[Lines, ...], lines: list[str], own_format: bool
) -> Iterator[Finding]:
    """Compare the code block after a citation with these ranges of one version of the file."""
    fence = fence_after(document, citation)
    if not fence or fence.language == "diff":
        return
    purpose = _purpose(document, citation, fence)
    if purpose == "change":
        return

    length = fence.content.count("\n")
    first = min(each.first for each in ranges)
    last = max(each.last for each in ranges)
    if first == last:  # one number says where the excerpt begins
        last = first + length - 1
    cited = lines[first - 1 : last]
    if holds_excerpt(fence.content, cited):
        return

    message = f"The excerpt is not what `{citation.path}:{format_ranges(citation.ranges)}` says."
    if holds_excerpt(fence.content, lines):
        help = f"It is at {excerpt_place(fence.content, lines)}."
        yield WRONG_EXCERPT.at(document.source, citation.offset, message, help)
        return
    # Other packs abridge long excerpts, and put the code to be written where a quotation might stand.
    may_be_abridged = length > _MAX_UNABRIDGED_LINES
    may_be_new_code = purpose == "unknown" and _similarity(fence.content, cited) <= 0.5
    doubtful = not own_format and (may_be_abridged or may_be_new_code)
    yield WRONG_EXCERPT.at(document.source, citation.offset, message, "Copy the lines exactly.", doubtful=doubtful)


def speaks_of_change(text: str) -> bool:
    """Whether a text has a word such as "replace" or "add"."""
    return bool(_CHANGE_WORD.search(text))


def _purpose(document: Document, citation: Citation, fence: Fence) -> Literal["quotation", "change", "unknown"]:
    """What the words before a code block say that it is."""
    if fence.language in _SHELL_LANGUAGES and _PROGRAM_FILE.search(citation.path):
        return "change"  # how to run the file, not what it says
    heading = document.markdown.heading_above(citation.start)
    if heading and "pattern" in heading.title.lower():
        return "quotation"

    lead_in = _lead_in(document, citation, fence)
    last_sentence = re.split(r"[.;] ", lead_in)[-1]
    if _ENDS_WITH_AS_IN.search(last_sentence):
        return "quotation"
    if _QUOTATION_WORD.search(last_sentence) and not speaks_of_change(last_sentence):
        return "quotation"
    if speaks_of_change(lead_in) or _FILE_LABEL.match(lead_in):
        return "change"
    return "unknown"


def _lead_in(document: Document, citation: Citation, fence: Fence) -> str:
    """The paragraph that introduces a code block, without its code spans."""
    in_paragraph = citation.start
    if fence.start < citation.start:  # the citation is a comment inside the block
        in_paragraph = len(document.text[: fence.start].rstrip()) - 1
    start, _ = document.markdown.block_at(in_paragraph)
    return re.sub(r"`[^`]*`", "", document.text[start : fence.start])


def _similarity(excerpt: str, cited: list[str]) -> float:
    excerpt_words = excerpt.split()[:_MAX_WORDS_COMPARED]
    cited_words = " ".join(cited).split()[:_MAX_WORDS_COMPARED]
    return SequenceMatcher(None, excerpt_words, cited_words).ratio()
