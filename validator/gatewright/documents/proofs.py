"""Reads a document's proofs. Each is a test, and a change to the code (a break) that must make it fail."""

import hashlib
import posixpath
import re
from itertools import zip_longest
from typing import NamedTuple

from gatewright.documents.document import Document, says_nothing
from gatewright.text.markdown import Fence
from gatewright.text.sections import Section
from gatewright.text.terminal import clipped

_CLAIM_PREFIX = r"(?:acs?|criteri(?:on|a)|vectors?|v)"
# One claim or a range of them, as a proof's heading begins: "3", "AC1-AC4", "Vectors 1 and".
_CLAIM = re.compile(
    rf"(?i)(?P<prefix>{_CLAIM_PREFIX})?[ #-]*(?P<first>\d{{1,4}})\b"
    # In "1 - 3 tries are made" the dash only sets off the title.
    rf"(?:(?:[-\u2013]|\.\.| (?:to|[-\u2013]) (?={_CLAIM_PREFIX}|\d+ *(?:[:,]|$)))"
    rf"{_CLAIM_PREFIX}?[ #-]?(?P<last>\d{{1,3}})\b)?"
    r"(?P<more> *(?:(?:[,&+/]|and\b) *)+)?"
)
# The lines that `git diff` adds which say nothing of the change.
_GIT_NOTE = re.compile(r"diff --git |index [0-9a-f]+\.\.|\\ No newline")


class Break(NamedTuple):
    """One hunk of a proof's diff. `old` and `new` both hold its lines of context."""

    path: str
    old: tuple[str, ...]
    new: tuple[str, ...]


class Proof(NamedTuple):
    """One proof, as it is written.

    `unproved` is the author's reason for having no test, and `fault` says why the proof is malformed. Either may be
    empty.
    """

    title: str
    claims: tuple[str, ...]
    command: str
    breaks: tuple[Break, ...]
    unproved: str
    fault: str
    diff: str
    offset: int = 0

    @property
    def key(self) -> str:
        """A digest that changes when the test or the break does."""
        content = f"{self.command}\0{self.diff}".encode("utf-8", "replace")
        return hashlib.sha256(content).hexdigest()[:12]


class _Hunk(NamedTuple):
    """A hunk as it is written: each line still begins with its mark."""

    path: str
    lines: list[str]


class _MalformedDiffError(Exception):
    """A diff cannot be read. The message says why, and what to do."""


def proofs(document: Document) -> list[Proof]:
    """The proofs in the Proofs section. There are none if it is in another format, as a mathematician's would be."""
    outer = document.section("Proofs")
    if not outer or not _has_proof_parts(document, outer):
        return []
    found = []
    read_up_to = 0
    for section in (outer, *document.inside(outer)):
        if section.heading.start < read_up_to:
            continue
        if section != outer and _is_proof_section(document, section):
            found.append(_read_proof(document, section))
            read_up_to = section.end
            continue
        # A test under any other heading is read too, so that it is run or reported and not silently skipped.
        own_part = document.own_part(section)
        if _has_proof_parts(document, own_part):
            found.append(_read_proof(document, own_part))
    return found


def unproved_apart(unproved: int) -> str:
    """Ends each count of proofs. A claim that is UNPROVED has no proof to hold or fail, so it is counted apart."""
    if not unproved:
        return ""
    return f", and {unproved} UNPROVED"


def test_commands(document: Document, section: Section) -> list[str]:
    """The command of each TEST label in a section, which is empty for a label that has none."""
    labels = document.labelled("test", section)
    diffs = _diff_fences(document, section)
    return [_command_after(document, label.offset, section.end, diffs) for label in labels]


def _command_after(document: Document, start: int, end: int, diffs: list[Fence]) -> str:
    """The code span on a label's line or the next, or else the fence below it."""
    spans = document.markdown.spans_between(start, end)
    if not spans:
        return ""
    span = spans[0]
    gap = document.text[start : span.start]
    follows_another_label = ":" in gap.partition("\n")[2]
    if follows_another_label or "\n" in gap.strip():
        return ""
    if span.kind == "code":
        code = document.text[span.start : span.end].strip("`")
        return re.sub(r"\n[ \t]*", " ", code).strip()
    fence = document.markdown.fence_at(span.start)
    if fence is None or fence in diffs:
        return ""
    return fence.content.strip()


def _has_proof_parts(document: Document, section: Section) -> bool:
    return bool(document.labelled("test|unproved", section) or _diff_fences(document, section))


def _is_proof_section(document: Document, section: Section) -> bool:
    """Whether the heading names a claim, and does not merely group other headings that do."""
    if not claims_in(section.heading.title):
        return False
    return not any(claims_in(inner.heading.title) for inner in document.inside(section))


def claims_in(title: str) -> tuple[str, ...]:
    """The claims that a heading begins with: "1" for an attack vector, and "AC1" for a criterion."""
    text = re.sub(r"[*_`]", "", title).lstrip("[( ")
    claims = []
    prefix = ""
    match = _CLAIM.match(text)
    while match:
        if match["prefix"]:
            prefix = match["prefix"].lower()
        elif prefix not in ("acs", "criteria"):
            prefix = ""  # only a plural carries over to the next number, as in "ACs 1 and 2"
        label = "AC" if prefix.startswith(("a", "c")) else ""
        first = int(match["first"])
        last = max(first, int(match["last"] or 0))
        claims += [f"{label}{number}" for number in range(first, last + 1)]
        if not match["more"]:
            break
        match = _CLAIM.match(text, match.end())
    return tuple(dict.fromkeys(claims))


def _read_proof(document: Document, section: Section) -> Proof:
    claims = claims_in(section.heading.title)
    commands = test_commands(document, section)
    reasons = [line.text for line in document.labelled("unproved", section)]
    diff = "\n".join(fence.content.rstrip("\n") for fence in _diff_fences(document, section))
    breaks, diff_fault = _read_breaks(document, diff)

    unproved = ""
    if not claims:
        fault = "The heading names no claim. Begin it with a vector's number or a criterion, such as 1 or AC3."
    elif not reasons:
        fault = _test_fault(commands) or diff_fault
    elif commands:
        fault = "It has both TEST and UNPROVED. Keep one."
    elif says_nothing(reasons[0]):
        fault = "UNPROVED gives no reason. Say why no test can show this."
    else:
        fault = ""
        unproved = reasons[0]
    return Proof(
        title=section.heading.title,
        claims=claims,
        command=commands[0] if commands else "",
        breaks=breaks,
        unproved=unproved,
        fault=fault,
        diff=diff,
        offset=section.heading.start,
    )


def _test_fault(commands: list[str]) -> str:
    if not commands:
        return "It has no TEST. Add TEST: with a command in backticks, or UNPROVED: with the reason."
    if len(commands) > 1:
        return "It has more than one TEST. Give each its own heading."
    if not commands[0]:
        return "TEST has no command. Put one in backticks."
    return ""


def _diff_fences(document: Document, section: Section) -> list[Fence]:
    markdown = document.markdown
    fences = markdown.fences_between(section.start, section.end)
    return [fence for fence in fences if _is_diff(fence) and markdown.context(fence.start) != "comment"]


def _is_diff(fence: Fence) -> bool:
    if fence.language:
        return fence.language in ("diff", "patch")
    return fence.content.startswith("--- ")


def _read_breaks(document: Document, diff: str) -> tuple[tuple[Break, ...], str]:
    """A diff's breaks, and what is wrong with it, which is empty if nothing is."""
    try:
        hunks = _split_hunks(document, diff)
    except _MalformedDiffError as error:
        return (), str(error)
    breaks = tuple(_to_break(hunk) for hunk in hunks if _has_changes(hunk))
    if not breaks:
        return (), "It has no break. Add a diff block that makes the claim false."
    if any(not each.old for each in breaks):
        return breaks, "The break only adds lines, so it has no place. Give a line of context, or one to remove."
    return breaks, ""


def _split_hunks(document: Document, diff: str) -> list[_Hunk]:
    lines = [line for line in diff.split("\n") if not _GIT_NOTE.match(line)]
    hunks: list[_Hunk] = []
    is_after_header = False
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        is_header = _is_file_header(document, line, following, is_first=not hunks)
        if is_header:
            hunks.append(_Hunk(_header_path(document, line, following), []))
        elif not hunks:
            if line.strip():
                raise _MalformedDiffError("The break names no file. Begin it with a line of `--- path`.")
        elif line.startswith("@@"):
            hunks.append(_Hunk(hunks[-1].path, []))
        elif line and not line.startswith(("-", "+", " ")):
            raise _MalformedDiffError(f"The break's line “{clipped(line)}” has no mark. Begin it with -, + or a space.")
        elif not (is_after_header and line.startswith("+++ ")):
            hunks[-1].lines.append(line)
        is_after_header = is_header
    return hunks


def _is_file_header(document: Document, line: str, following: str, *, is_first: bool) -> bool:
    if not line.startswith("--- "):
        return False
    if is_first or following.startswith("+++ "):
        return True
    # A removed SQL comment begins with three dashes too, so the rest must name a file.
    name = line.removeprefix("--- ").strip()
    if re.fullmatch(r"\S*[./]\w+", name):
        return True
    if not name or "\0" in name:
        return False
    return document.project.find(name) is not None


def _header_path(document: Document, header: str, following: str) -> str:
    without_timestamp = header.removeprefix("--- ").partition("\t")[0]
    path = without_timestamp.strip().strip('`"').replace("\0", "")
    # "a/" is git's prefix, unless the repository has such a folder.
    if path.startswith("a/") and (following.startswith("+++ b/") or not document.project.find(path)):
        path = path.removeprefix("a/")
    return posixpath.normpath(path)


def _has_changes(hunk: _Hunk) -> bool:
    return any(line.startswith(("-", "+")) for line in hunk.lines)


def _to_break(hunk: _Hunk) -> Break:
    # Blank lines round a hunk set it off, and are not context.
    filled = [index for index, line in enumerate(hunk.lines) if line.strip()]
    lines = hunk.lines[filled[0] : filled[-1] + 1]
    old = tuple(line[1:] for line in lines if not line.startswith("+"))
    new = tuple(line[1:] for line in lines if not line.startswith("-"))
    return Break(hunk.path, old, new)
