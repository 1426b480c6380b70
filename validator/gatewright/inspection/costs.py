"""How much text each part puts before the model, and when."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from gatewright.hosts.claude import known, listing
from gatewright.hosts.claude.imports import imports
from gatewright.inspection.parts import Parts
from gatewright.lint.page import linked_markdown
from gatewright.lint.unit import Unit
from gatewright.text.source import Source

_LISTING_ORDER = [("folder", "skill"), ("folder", "command"), ("plugin", "command"), ("plugin", "skill")]
"""The order in which Claude Code lists skills and commands, by origin and kind."""


class Cost(NamedTuple):
    name: str
    kind: str
    path: str
    always: int
    """The characters that it adds to every conversation."""
    later: int
    """The characters that it adds at the moment that `when` describes."""
    when: str
    is_name_only: bool = False
    """Whether its description does not fit in the listing."""


def costs(parts: Parts) -> list[Cost]:
    """The cost of each part, largest first."""
    found = [*_skills_and_commands(parts), *_agents(parts), *_instructions(parts), *_output_styles(parts)]
    return sorted(found, key=lambda cost: (-cost.always, -cost.later, cost.path))


def _body_size(unit: Unit) -> int:
    return len(unit.source.text) - unit.claude.body_start


def _line_size(line: str) -> int:
    """The size of a line of a listing, with its line end."""
    return len(line) + 1


def _skills_and_commands(parts: Parts) -> Iterator[Cost]:
    units = [unit for unit in parts.of_kind("skill", "command") if not _is_hidden_by_namesake(unit)]
    units.sort(key=_listing_order)
    lines = [unit.claude.listing(unit.index.skill_folders) for unit in units]
    sent_lines = iter(listing.as_sent([line for line in lines if line]))

    for unit, line in zip(units, lines, strict=True):
        sent = ""
        if line:
            sent = next(sent_lines)
            when = "when used"
        elif unit.claude.model_may_call:
            when = "with its files"
        else:
            when = "when typed"
        yield Cost(
            unit.claude.full_name,
            unit.kind,
            parts.shown(unit.place.path),
            always=_line_size(sent) if sent else 0,
            later=_body_size(unit),
            when=when,
            is_name_only=sent not in ("", line),
        )


def _listing_order(unit: Unit) -> int:
    origin = "plugin" if unit.pack.plugin else "folder"
    return _LISTING_ORDER.index((origin, unit.kind))


def _is_hidden_by_namesake(unit: Unit) -> bool:
    """Whether a skill loses its name to a command, or a command to a skill."""
    if not unit.pack.host:
        return False
    name = unit.claude.name
    winner = unit.index.callable.get(name)
    return winner is not None and winner.name == name and winner.place.kind != unit.kind


def _agents(parts: Parts) -> Iterator[Cost]:
    for unit in parts.of_kind("agent"):
        if unit.claude.agent_fault:
            continue
        yield Cost(
            unit.claude.full_name,
            unit.kind,
            parts.shown(unit.place.path),
            always=_line_size(unit.claude.listing()),
            later=_body_size(unit),
            when="in its own context",
        )


def _output_styles(parts: Parts) -> Iterator[Cost]:
    for unit in parts.of_kind("output style"):
        name = unit.claude.declared_name or os.path.basename(unit.place.path).removesuffix(".md")
        path = parts.shown(unit.place.path)
        size = _body_size(unit)
        if unit.pack.plugin and unit.claude.flag("force-for-plugin"):
            yield Cost(name, unit.kind, path, always=size, later=0, when="when chosen")
        else:
            yield Cost(name, unit.kind, path, always=0, later=size, when="when chosen")


def _instructions(parts: Parts) -> Iterator[Cost]:
    for unit in parts.of_kind("instruction file", "rule file"):
        if unit.kind == "instruction file" and not _is_read_as_instructions(unit):
            continue
        path = parts.shown(unit.place.path)
        size = _body_size(unit) + _imported_size(unit, unit.source, seen={unit.place.path}, hops=0)
        if _is_at_the_top(unit, parts.top) and not unit.claude.fields.get("paths"):
            yield Cost(path, unit.kind, path, always=size, later=0, when="with its files")
        else:
            yield Cost(path, unit.kind, path, always=0, later=size, when="with its files")


def _is_read_as_instructions(unit: Unit) -> bool:
    # A plugin brings no instructions: those beside its manifest are for the people who work on it.
    if unit.pack.plugin:
        return False
    name = os.path.basename(unit.place.path)
    if name == "AGENTS.md":
        return "CLAUDE.md" not in unit.files.listing(unit.folder)
    return name.startswith("CLAUDE")


def _is_at_the_top(unit: Unit, top: str) -> bool:
    """Whether the file belongs to the inspected folder as a whole, rather than to a folder below it."""
    if unit.pack.host and unit.pack.root == top:
        return True
    return top in (unit.folder, unit.pack.project)


def _imported_size(unit: Unit, source: Source, seen: set[str], hops: int) -> int:
    """The size of all that a file imports with `@path`, directly or not."""
    if hops >= known.IMPORT_HOPS:
        return 0
    size = 0
    folder = os.path.dirname(source.path)
    for imported in imports(linked_markdown(source)):
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(imported.path)))
        if not imported.is_read or path in seen:
            continue
        text = unit.files.text(path)
        if text:
            seen.add(path)
            inner = Source(path, text.encode("utf-8", "surrogateescape"))
            size += len(text) + _imported_size(unit, inner, seen, hops + 1)
    return size
