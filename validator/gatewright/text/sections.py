"""The sections of a Markdown text. Whatever needs to know where a section begins or ends asks here."""

from collections.abc import Iterable
from typing import NamedTuple

from gatewright.text.markdown import Heading, Markdown, plain_title
from gatewright.text.titles import spaced


class Section(NamedTuple):
    """A heading and all that stands below it, up to the next heading of the same or a higher level."""

    heading: Heading
    end: int

    @property
    def start(self) -> int:
        """The offset of the text below the heading."""
        return self.heading.end


def read_sections(markdown: Markdown) -> list[Section]:
    """Every section in order, nested ones included. A `#` line in a fence or a comment begins none."""
    sections: list[Section] = []
    unclosed: list[int] = []
    for heading in markdown.headings:
        while unclosed and sections[unclosed[-1]].heading.level >= heading.level:
            index = unclosed.pop()
            sections[index] = sections[index]._replace(end=heading.start)
        unclosed.append(len(sections))
        tidy_heading = heading._replace(title=spaced(heading.title).strip())
        sections.append(Section(tidy_heading, len(markdown.source.text)))
    return sections


def find_section(sections: Iterable[Section], title: str) -> Section | None:
    """The outermost section with this title, whatever its letter case or numbering."""
    wanted = plain_title(title)
    matching = [section for section in sections if plain_title(section.heading.title) == wanted]
    return min(matching, key=lambda section: section.heading.level, default=None)
