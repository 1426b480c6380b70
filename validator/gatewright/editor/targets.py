"""Finds where a reference or a citation leads, for "go to definition"."""

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from gatewright.documents.citations import citations
from gatewright.documents.document import Document
from gatewright.editor.words import match_at, word_at, words_for
from gatewright.lint.page import linked_markdown
from gatewright.lint.unit import Unit
from gatewright.text.links import anchors, link_candidates
from gatewright.text.source import Source

# $NAME, ${NAME} or {baseDir}
_VARIABLE = r"(?:\$\{?\w+\}?|\{baseDir\})"
_LEADING_VARIABLE = re.compile(rf"^{_VARIABLE}/")
# ${CLAUDE_SKILL_DIR}/references/guide.md#dates
_PATH = re.compile(rf"{_VARIABLE}?[\w./-]*\w(?:#[\w-]+)?")


class Target(NamedTuple):
    path: str
    line: int = 1


def cited_at(document: Document, offset: int) -> Target | None:
    """The file and line that a plan or a spec cites at this offset."""
    for citation in citations(document):
        if not citation.start <= offset <= citation.end:
            continue
        path = _cited_file(document, citation.path)
        if not path:
            continue
        if citation.ranges:
            return Target(path, citation.ranges[0].first)
        return Target(path)
    return None


def _cited_file(document: Document, cited: str) -> str | None:
    folder = document.path.parent if document.path else None
    path = document.project.find(cited, folder)
    if path:
        return str(path)
    candidates = document.project.ending_with(cited)
    if candidates:
        return str(candidates[0])
    return None


def referred_to(unit: Unit, source: Source, offset: int) -> Target | None:
    """The file, heading, skill, command or agent that a prompt names at this offset."""
    return _linked_file(unit, source, offset) or _named_member(unit, source, offset)


def _linked_file(unit: Unit, source: Source, offset: int) -> Target | None:
    address, _, fragment = unquote(_address_at(source, offset)).partition("#")
    relative = _LEADING_VARIABLE.sub("", address)
    if relative:
        folders = [os.path.dirname(source.path), unit.folder, unit.pack.root, *unit.folders_above]
        candidates = [os.path.normpath(os.path.join(folder, relative)) for folder in folders]
    elif fragment:
        candidates = [source.path]
    else:
        return None

    for path in candidates:
        if unit.files.exists(path) and not unit.files.is_folder(path):
            if fragment:
                return Target(path, _line_of_anchor(unit.files.read(path), fragment))
            return Target(path)
    return None


def _named_member(unit: Unit, source: Source, offset: int) -> Target | None:
    start, text = word_at(source, offset)
    for word in words_for(unit, source, start):
        if word.text == text and word.path:
            return Target(word.path)
    return None


def _address_at(source: Source, offset: int) -> str:
    """The target of the link at this offset, or else the bare path there, or ""."""
    for link in link_candidates(source.text, 0):
        # A link counts from its opening bracket, so that its text leads to the target too.
        line_start = source.text.rfind("\n", 0, link.offset)
        bracket = source.text.rfind("[", 0, link.offset)
        if max(line_start, bracket) <= offset <= link.offset + len(link.target):
            return link.target

    _, path = match_at(_PATH, source, offset)
    return path


def _line_of_anchor(source: Source, fragment: str) -> int:
    titles = [(heading.start, heading.title) for heading in linked_markdown(source).headings]
    offset = anchors(source.text, titles).get(fragment.lower(), 0)
    line, _ = source.position(offset)
    return line
