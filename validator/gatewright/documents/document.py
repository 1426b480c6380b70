"""A Markdown document, read as sections, labelled bullets and tables."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from gatewright.config import Config
from gatewright.documents.project import Project
from gatewright.text.header import written_header
from gatewright.text.markdown import Markdown, plain_title, starting_between
from gatewright.text.sections import Section, find_section, read_sections
from gatewright.text.source import Source
from gatewright.text.titles import OTHER_SPACE

BULLET = r"(?:[-*+\u2022\u2013]|\d+[.)])"

_SPACE = rf"(?:[ \t]|{OTHER_SPACE})"
_LIST_ITEM = re.compile(rf"^(?P<indent>[ \t]*){BULLET}[ \t]+", re.MULTILINE)
# The rest of a line, and the lines below up to a blank line, heading, table, fence, bullet or other label.
_WRAPPED_TEXT = rf".*(?:\n(?![ \t]*(?:$|[#|]|```|{BULLET}\s|[*_]*\w[\w ]*[*_]*:)).*)*"
_NOTHING = re.compile(r"(?i)\W*(?:none|n/?a|no|nothing|tbd|todo|later)?\W*")
# **Base commit:** `1a2b3c4`
_BASE_COMMIT = re.compile(r"(?im)^[\W_]*base commit[*_]*:[*_`\s]*([0-9a-f]{7,64})\b")
_COMMENT = re.compile(r"(?s)<!--.*?-->")
_FILE_NAME = re.compile(r"(?!\./)[\w./-]+\.(?!sh$)[a-z]{1,5}(?::[\d,-]+)?")


class Line(NamedTuple):
    """A piece of a document's text, and the offset at which it begins."""

    offset: int
    text: str


class TableRow(NamedTuple):
    """A table's row, with its cells by column title."""

    offset: int
    cells: dict[str, str]

    def cell(self, *titles: str) -> str:
        """The first cell whose column has one of these titles, or failing that contains one. Empty if none does."""
        return self._raw_cell(titles).strip("*_` ")

    def _raw_cell(self, titles: tuple[str, ...]) -> str:
        for title in titles:
            if title in self.cells:
                return self.cells[title]
        for title in titles:
            for column, text in self.cells.items():
                if title and title in column:
                    return text
        return ""


class Document:
    """A document and the repository that it is about.

    `path` is None for standard input. A workflow's stop reads a document with `is_strict`, so that a table which
    continues in a second table is read whole.
    """

    def __init__(
        self, source: Source, path: Path | None, project: Project, config: Config, *, is_strict: bool = False
    ) -> None:
        self.is_strict = is_strict
        self.source = source
        self.text = source.text
        self.path = path
        self.project = project
        self.config = config
        self.markdown = Markdown(source, _body_offset(source.text))

    @cached_property
    def sections(self) -> list[Section]:
        return read_sections(self.markdown)

    @cached_property
    def titles(self) -> dict[Section, str]:
        """Each section's title, in the form in which titles are compared."""
        return {section: plain_title(section.heading.title) for section in self.sections}

    @property
    def title(self) -> str:
        if not self.sections:
            return ""
        return self.sections[0].heading.title

    @cached_property
    def base_commit(self) -> re.Match[str] | None:
        """The `Base commit:` line, with the commit as group 1."""
        for match in _BASE_COMMIT.finditer(self.text):
            if self.markdown.context(match.start(1)) in ("prose", "code"):
                return match
        return None

    def section(self, title: str, within: Section | None = None) -> Section | None:
        """The outermost section with this title, whatever its letter case or numbering."""
        return find_section(self.inside(within), title)

    def inside(self, outer: Section | None) -> list[Section]:
        """The sections nested in this one at any depth. For None, all of the document's."""
        if outer is None:
            return self.sections
        return starting_between(self.sections, outer.start, outer.end, lambda section: section.heading.start)

    def ancestors(self, inner: Section) -> list[Section]:
        """The sections that hold this one, from the outermost in."""
        parent = self._parents.get(inner)
        if parent is None:
            return []
        return [*self.ancestors(parent), parent]

    @cached_property
    def _parents(self) -> dict[Section, Section]:
        parents = {}
        # A section comes after those that hold it, so the nearest parent is written last.
        for outer in self.sections:
            for inner in self.inside(outer):
                parents[inner] = outer
        return parents

    def own_part(self, section: Section) -> Section:
        """A section, cut off at the first heading within it."""
        following = self.markdown.heading_below(section.heading.start)
        if following is None:
            return section
        return section._replace(end=following.start)

    def children(self, outer: Section) -> list[Section]:
        """The sections directly below this one."""
        inner = self.inside(outer)
        level = min((section.heading.level for section in inner), default=0)
        return [section for section in inner if section.heading.level == level]

    def body(self, section: Section | None) -> str:
        """A section's text without its comments."""
        if section is None:
            return ""
        return _COMMENT.sub("", self.text[section.start : section.end]).strip()

    def is_filled(self, section: Section) -> bool:
        return self.markdown.has_content(section.start, section.end)

    def prose_matches(self, pattern: re.Pattern[str], section: Section | None = None) -> Iterator[re.Match[str]]:
        """The matches that begin outside code and comments, in one section or in the whole document."""
        if section is None:
            matches = pattern.finditer(self.text, self.markdown.body)
        else:
            matches = pattern.finditer(self.text, section.start, section.end)
        for match in matches:
            if self.markdown.context(match.start()) == "prose":
                yield match

    def items(self, section: Section | None) -> list[Line]:
        """The outermost list items, each joined into one line and without its bullet."""
        if section is None:
            return []
        bullets = list(self.prose_matches(_LIST_ITEM, section))
        if not bullets:
            return []
        indent = len(bullets[0]["indent"])
        outermost = [bullet for bullet in bullets if len(bullet["indent"]) <= indent]
        ends = [bullet.start() for bullet in outermost[1:]]
        ends.append(section.end)

        items = []
        for bullet, end in zip(outermost, ends, strict=True):
            paragraph = self.text[bullet.end() : end].partition("\n\n")[0]
            items.append(Line(bullet.end(), " ".join(paragraph.split())))
        return items

    def labelled(self, label: str, section: Section) -> list[Line]:
        """The text after each `Label:` that begins a line. The label may have a bullet or emphasis."""
        matches = self.prose_matches(_label_pattern(label), section)
        return [Line(match.start(1), " ".join(match[1].split())) for match in matches]

    def table(self, section: Section | None, column: str = "") -> list[TableRow]:
        """The rows of the section's first table that has `column` in one of its column titles.

        A strict document gives the rows of every such table, in every section with the same title.
        """
        if section is None:
            return []
        searched = [section]
        if self.is_strict:
            searched = [other for other in self.sections if self.titles[other] == self.titles[section]]

        records = []
        for head, *rows in self.markdown.tables:
            if not any(each.start <= head.start < each.end for each in searched):
                continue
            titles = [_column_title(cell) for cell in head.cells]
            if not any(column in title for title in titles):
                continue
            for row in rows:
                cells = dict(zip(titles, row.cells, strict=False))
                records.append(TableRow(row.start, cells))
            if not self.is_strict:
                break
        return records


def says_nothing(text: str) -> bool:
    """Whether the text is empty, or only a word such as "none" or "TBD"."""
    return bool(_NOTHING.fullmatch(text))


def is_file_name(text: str) -> bool:
    """Whether the text names a file and runs nothing. `./check.sh` and `scripts/test` are commands."""
    return bool(_FILE_NAME.fullmatch(text))


def _body_offset(text: str) -> int:
    """Where the Markdown begins, after any YAML header."""
    if text.startswith("---"):
        header = written_header(text)
        if header and header.entries:
            return header.body
    return 0


def _column_title(cell: str) -> str:
    return re.sub(r"[\W_]+", " ", cell).strip().casefold()


@cache
def _label_pattern(label: str) -> re.Pattern[str]:
    """A pattern for `- **Label:** text`, with the text as group 1."""
    words = label.replace(" ", f"{_SPACE}+")
    return re.compile(
        rf"(?im)^[ \t]*(?:{BULLET}{_SPACE}+)?"
        rf"[*_]*(?:{words})[*_]*{_SPACE}*:(?:\*\*|__)?{_SPACE}*"
        rf"({_WRAPPED_TEXT})"
    )
