"""Whether cited lines are there, hold what the document says, and are still where they were."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from gatewright.documents.citations import (
    Citation,
    Lines,
    fence_after,
    format_ranges,
    parse_ranges,
    pins,
    symbol_beside,
)
from gatewright.documents.code import excerpt_place, has_symbol, holds_excerpt, last_name, lines_with
from gatewright.documents.document import Document
from gatewright.documents.relocation import relocate
from gatewright.documents.rules.specimens import STORE, plan
from gatewright.report.finding import Finding
from gatewright.report.rules import BASE, Rule
from gatewright.text.source import Edit

_AT_BASE = plan(f"Base commit: {BASE}\n\nFollow `store.py:4-5`.") | {f"{BASE}/store.py": STORE["store.py"]}

OUT_OF_RANGE = Rule(
    "cited-lines-missing",
    "error",
    "A citation gives lines that the file does not have.",
    bad=plan("Follow `store.py:4-9`."),
    good=plan("Follow `store.py:4-5`, and serve it on `localhost:8000`."),
    command="check",
)
WRONG_SYMBOL = Rule(
    "cited-symbol-elsewhere",
    "error",
    "A symbol named beside a citation is not in those lines and does not enclose them.",
    bad=plan("Follow `load` (`store.py:1`)."),
    good=plan("Follow `load` (`store.py:5`)."),
    command="check",
)
WRONG_EXCERPT = Rule(
    "excerpt-differs",
    "error",
    "Code quoted after a citation is not what those lines say. Spacing does not matter, and `...` stands for "
    "anything. Code that the text introduces as a change is not a quotation.",
    bad=plan("As in `store.py:5`:\n\n```\nreturn json.load(path)\n```"),
    good=plan("Replace `store.py:5` with:\n\n```\nreturn json.load(path)\n```"),
    command="check",
)
MOVED = Rule(
    "citation-moved",
    "error",
    "The lines cited at the base commit have moved. `--fix` corrects the numbers, and records in a comment what "
    "they point at.",
    bad=_AT_BASE | {"store.py": "import os\n" + STORE["store.py"]},
    good=_AT_BASE | {"store.py": STORE["store.py"] + "# The end.\n"},
    command="check",
)
STALE = Rule(
    "citation-stale",
    "error",
    "The lines cited at the base commit have changed, or now stand in several places. Someone must look again.",
    bad=_AT_BASE | {"store.py": STORE["store.py"].replace("loads", "load")},
    good=_AT_BASE | {"store.py": STORE["store.py"].replace("import json", "import ujson as json")},
    command="check",
)
UNKNOWN_BASE = Rule(
    "base-commit-unknown",
    "warning",
    "The repository does not have the base commit, so citations are compared with the working tree alone.",
    bad=plan("Base commit: 0123abc"),
    good=_AT_BASE,
    command="check",
)

_CHANGES = re.compile(
    r"(?i)\b(?:replac|chang|updat|add|insert|append|modif|becom|rewrit|edit|extend|implement|fix|refactor|remov|delet"
    r"|wrap|convert|mak|set|creat|new|should|after|propos|run)(?:e|es|ed|s|ing|y|ies)?\b"
)
_QUOTED_EXACTLY = 6
_QUOTES = re.compile(r"(?i)\b(?:as in|current(?:ly)?|existing|today|reads|quoted?|excerpt|from|see|follow)\b")


def check_base(document: Document) -> Iterator[Finding]:
    if (base := document.base_commit) and not document.repository.has_commit(base[1]):
        message = "The repository has no such commit, so lines that have moved since cannot be found."
        yield UNKNOWN_BASE.at(document.source, base.start(1), message, "Fetch it, or correct the hash.")


def check(document: Document, citation: Citation, path: Path, *, own: bool) -> Iterator[Finding]:
    repository = document.repository
    now = repository.lines(path)
    if now is None:
        return
    commit, ranges = _origin(document, citation)
    then = repository.lines(path, commit) if commit and repository.has_commit(commit) else None
    faults_now = list(_faults(document, citation, citation.ranges, now, own))
    if then is None or (then == now and ranges == citation.ranges):
        yield from faults_now
    elif faults_then := list(_faults(document, citation, ranges, then, own)):
        # Right today and wrong at the base: it was written against work that was not yet committed.
        yield from faults_then if faults_now else ()
    else:
        yield from _drift(document, citation, commit, ranges, [relocate(each, then, now) for each in ranges])


def _origin(document: Document, citation: Citation) -> tuple[str, tuple[Lines, ...]]:
    """The commit and the lines at which a citation was made. Once a person has renumbered it, there is none."""
    recorded = list(pins(document, citation))
    for pin in recorded:
        if pin[1] == format_ranges(citation.ranges) and len(was := parse_ranges(pin[3])) == len(citation.ranges):
            return pin[2], was
    return document.base_commit[1] if document.base_commit and not recorded else "", citation.ranges


def _faults(
    document: Document, citation: Citation, ranges: tuple[Lines, ...], lines: list[str], own: bool
) -> Iterator[Finding]:
    source, where = document.source, f"`{citation.path}:{format_ranges(citation.ranges)}`"
    if bad := [each for each in ranges if not 1 <= each.first <= each.last <= len(lines)]:
        message = f"{where} is not a range within the file, which has {len(lines)} lines."
        # Some viewers number the empty line after the last.
        doubtful = not own and all(1 <= each.first < each.last == len(lines) + 1 for each in bad)
        yield OUT_OF_RANGE.at(
            source, citation.offset, message, "Open the file, and cite what you see.", doubtful=doubtful
        )
        return
    symbol = symbol_beside(document, citation)
    if symbol and not any(has_symbol(symbol.name, each, lines) for each in ranges):
        elsewhere = lines_with(last_name(symbol.name), lines)
        help = (
            f"It appears at line {', '.join(map(str, elsewhere[:3]))}."
            if elsewhere
            else "The file does not have that name."
        )
        is_new = not elsewhere and not own and _CHANGES.search(source.line_around(citation.start)[0])
        doubtful = bool(is_new) or not (symbol.tie == "brackets" or own or elsewhere)
        # Side by side, a name that the file lacks is more likely what the lines are to become.
        if elsewhere or symbol.tie != "side by side":
            yield WRONG_SYMBOL.at(
                source, citation.offset, f"`{symbol.name}` is not at {where}.", help, doubtful=doubtful
            )
    yield from _excerpt(document, citation, ranges, lines, own)


def _excerpt(
    document: Document, citation: Citation, ranges: tuple[Lines, ...], lines: list[str], own: bool
) -> Iterator[Finding]:
    fence = fence_after(document, citation)
    if not fence or fence.language == "diff" or (sense := _sense(document, citation, fence.start)) == "change":
        return
    first, last, length = (
        min(each.first for each in ranges),
        max(each.last for each in ranges),
        fence.content.count("\n"),
    )
    cited = lines[first - 1 : last if first < last else first + length - 1]  # one number says where an excerpt begins
    if holds_excerpt(fence.content, cited):
        return
    message = f"The excerpt is not what `{citation.path}:{format_ranges(citation.ranges)}` says."
    if holds_excerpt(fence.content, lines):
        yield WRONG_EXCERPT.at(
            document.source, citation.offset, message, f"It is at {excerpt_place(fence.content, lines)}."
        )
        return
    # Other packs abridge long excerpts, and put the code to be written where a quotation might stand.
    likeness = SequenceMatcher(None, fence.content.split()[:500], " ".join(cited).split()[:500]).ratio()
    doubtful = not own and (length > _QUOTED_EXACTLY or (sense == "unsaid" and likeness <= 0.5))
    yield WRONG_EXCERPT.at(document.source, citation.offset, message, "Copy the lines exactly.", doubtful=doubtful)


def _sense(document: Document, citation: Citation, fence: int) -> Literal["quotation", "change", "unsaid"]:
    """What the words before a code block say that it is."""
    last_word = (
        len(document.text[: min(citation.start, fence)].rstrip()) - 1 if fence < citation.start else citation.start
    )
    lead_in = re.sub(r"`[^`]*`", "", document.text[document.markdown.block_at(last_word)[0] : fence])
    heading = document.markdown.heading_above(citation.start)
    block = document.markdown.fence_at(fence)
    if (
        block
        and block.language in ("bash", "sh", "shell", "console")
        and re.search(r"\.(?:py|[jt]sx?|rs|go)$", citation.path)
    ):
        return "change"  # how to run the file, not what it says
    if heading and "pattern" in heading.title.lower():
        return "quotation"
    sentence = re.split(r"[.;] ", lead_in)[-1]
    if re.search(r"(?i)\bas in\W*$", sentence) or (_QUOTES.search(sentence) and not _CHANGES.search(sentence)):
        return "quotation"
    return "change" if _CHANGES.search(lead_in) or re.match(r"(?i)\W*files?\b", lead_in) else "unsaid"


def _drift(
    document: Document, citation: Citation, commit: str, was: tuple[Lines, ...], found: list[Lines | str]
) -> Iterator[Finding]:
    source, where = document.source, f"`{citation.path}:{format_ranges(citation.ranges)}`"
    now = tuple(each for each in found if isinstance(each, Lines))
    if len(now) < len(found):
        fate = "has changed or is gone" if "gone" in found else "cannot be told from other lines like it"
        help = f"Compare with `git show {commit[:12]}:{citation.path}`, "
        help += "renumber it, and put `<!-- cited v1 now -->` straight after it."
        yield STALE.at(source, citation.offset, f"The text that was cited as {where} {fate}.", help)
    elif now != citation.ranges:
        pin = f"<!-- cited v1 {format_ranges(now)} = {commit[:12]}:{format_ranges(was)} -->"
        old_pins = [each.end() for each in pins(document, citation)]
        edits = [_renumbering(document, citation, now), Edit(citation.end, max(old_pins, default=citation.end), pin)]
        message = f"The text that was cited as {where} is now at {format_ranges(now)}."
        yield MOVED.at(source, citation.offset, message, "Run `gatewright check --fix`.", edits=edits)


def _renumbering(document: Document, citation: Citation, now: tuple[Lines, ...]) -> Edit:
    """Only the digits change, so `#L3-L9` and `lines 3-9` keep their form."""
    parts = document.text[slice(*citation.numbers)].split(",")
    renumbered = (_with_numbers(part, lines) for part, lines in zip(parts, now, strict=True))
    return Edit(*citation.numbers, ",".join(renumbered))


def _with_numbers(text: str, lines: Lines) -> str:
    numbers = iter(lines)
    return re.sub(r"\d+", lambda _: str(next(numbers)), text)
