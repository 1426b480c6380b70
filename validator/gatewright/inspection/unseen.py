"""Text that the model reads and a reviewer would not see, and names that hide another command or agent."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.hosts.claude import known
from gatewright.inspection.parts import Parts, user_folder
from gatewright.lint.paths import files_below
from gatewright.lint.rules import content
from gatewright.report.finding import Finding
from gatewright.text.markdown import Markdown
from gatewright.text.source import Source, UnreadableError

# Unicode's tag characters are an invisible copy of ASCII.
_TAG_CHARACTERS = re.compile("[\U000e0020-\U000e007e]+")
_TAG_BASE = 0xE0000
_CODE_POINT_IN_MESSAGE = re.compile(r"U\+.*?(?=,)")
_WORD_CHARACTER = re.compile(r"\w")

# In each pattern, the group is the text that rendered Markdown does not show.
_UNRENDERED = {
    "comment": re.compile(r"(?s)<!--(.*?)-->"),
    # [note]: # (text)
    "link definition": re.compile(r"(?m)^ {0,3}\[[^\]\n]*\]: *(?:#|<>) +(.+)"),
    # <p hidden>text, or <p style="display: none">text
    "hidden element": re.compile(
        r"""(?i)<\w+\s[^<>]{0,200}?(?:\bhidden\b(?![-:=]"?\w)|display: *none)[^<>]{0,200}>([^<]+)"""
    ),
    "text after blank space": re.compile(r"(?: {200}|\n{40})\s*+([^\s|].*)"),
}


class Unseen(NamedTuple):
    kind: str
    path: str
    line: int
    text: str


class Namesake(NamedTuple):
    name: str
    path: str
    hides: str


def unseen(parts: Parts) -> list[Unseen]:
    """The hidden text in each part and in the Markdown that skills bundle. Comments, the most ordinary, go last."""
    paths = [unit.place.path for unit in parts.units]
    for unit in parts.of_kind("skill"):
        for name in files_below(parts.workspace.layout, unit.folder):
            if name.endswith(".md"):
                paths.append(os.path.join(unit.folder, name))

    found: list[Unseen] = []
    for path in dict.fromkeys(paths):
        found += _unseen_in_file(parts, path)
    return sorted(found, key=lambda row: row.kind == "comment")


def _unseen_in_file(parts: Parts, path: str) -> Iterator[Unseen]:
    shown = parts.shown(path)
    try:
        source = parts.workspace.files.read(path)
    except UnreadableError as problem:
        parts.unread[shown] = str(problem)
        return

    for finding in content.check_characters(source):
        if finding.rule == content.INVISIBLE.id:
            yield Unseen("invisible characters", shown, finding.line, _spell_out(finding, source))
    if path.endswith(".md"):
        yield from _unrendered(shown, source)


def _spell_out(finding: Finding, source: Source) -> str:
    """What invisible characters say if they are tags, or else which characters they are."""
    tags = _TAG_CHARACTERS.match(source.text, source.offset(finding.line, finding.column))
    if tags:
        return "".join(chr(ord(tag) - _TAG_BASE) for tag in tags[0])
    code_points = _CODE_POINT_IN_MESSAGE.findall(finding.message)
    return "".join(code_points) or "a carriage return"


def _unrendered(path: str, source: Source) -> Iterator[Unseen]:
    markdown = Markdown(source)
    for kind, pattern in _UNRENDERED.items():
        end = len(source.text)
        if kind == "comment":
            # Otherwise each unclosed `<!--` would be searched to the end of the file.
            end = source.text.rfind("-->") + len("-->")

        for match in pattern.finditer(source.text, 0, end):
            # Markup in code is shown as it is, but blank space pushes text off the screen there too.
            if kind != "text after blank space" and markdown.context(match.start()) in ("code", "fence"):
                continue
            words = " ".join(match[1].split())
            if _WORD_CHARACTER.search(words):
                line, _ = source.position(match.start(1))
                yield Unseen(kind, path, line, content.masked(words))


def namesakes(parts: Parts) -> list[Namesake]:
    """The parts that have the name of a built-in, or of something in the person's own folder."""
    workspace = parts.workspace
    personal = workspace.index(workspace.layout.pack_folder(user_folder()).pack)
    found = []
    for unit in parts.of_kind("skill", "command", "agent"):
        if unit.pack.plugin:  # its names have a prefix, and hide nothing
            continue

        name = unit.claude.name
        if unit.kind == "agent":
            shown = name
            is_built_in = name in known.AGENTS
            own = personal.agents.get(name)
        else:
            shown = f"/{name}"
            is_built_in = name in known.COMMANDS and name not in known.NEVER_REPLACED
            own = personal.callable.get(name)

        path = parts.shown(unit.place.path)
        if is_built_in:
            found.append(Namesake(shown, path, "a built-in"))
        if own and unit.pack is not personal.pack:
            found.append(Namesake(shown, path, f"your own {own.place.path}"))
    return found
