"""A name or a description that is missing."""

import os
from collections.abc import Iterator

from gatewright.lint.sniffing import has_build_file, is_named_like_a_document
from gatewright.lint.unit import Unit
from gatewright.report.examples import agent, moved, skill
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped
from gatewright.text.validation import schema
from gatewright.text.yaml_values import as_text

_PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}\n'}
_FOLDER_OF_NOTES = lazy_pattern(r"_.*|knowledge|logs|memory|notes|outputs?|reports")
MISSING_DESCRIPTION = Rule(
    "missing-description",
    "warning",
    "There is no description, so the model is shown the first line of the body, or in a plugin is not told of the "
    "skill at all. A command may do without one. It is minor in an agent that other files name, in a skill that an "
    "agent preloads or, outside a project, that others read by its path, and in a page that no host loads.",
    bad=skill("description:"),
    good={".claude/commands/tidy.md": "Sort the entries.\n"},
)
AGENT_DROPPED = Rule(
    "agent-dropped",
    "error",
    "Claude Code drops an agent that lacks a usable name or description. The name must be text, with no colon. A "
    "plugin's agents get defaults instead.",
    bad=agent(name="kit:checker"),
    good=moved(agent(name="kit:checker"), "agents/checker.md") | _PLUGIN,
)


def check(unit: Unit) -> Iterator[Finding]:
    claude = unit.claude
    if claude.agent_fault:
        key, problem = claude.agent_fault
        yield from _report_dropped_agent(unit, key, problem)
        return

    if as_text(claude.fields.get("description")).strip():
        return
    is_left_blank = "description" in claude.fields and claude.fields["description"] is None
    if unit.kind != "command" or is_left_blank:
        message = f"With no description, the model knows this {unit.kind} as “{clipped(claude.description)}”."
        if claude.is_unlisted_for_lack_of_description:
            message = f"With no description, a plugin's {unit.kind} is left out of the list that the model is shown."
        offset = unit.key_offset("description")
        yield MISSING_DESCRIPTION.at(unit.source, offset, message, "Say when to use it.", minor=_is_a_page(unit))


def _is_a_page(unit: Unit) -> bool:
    """Whether a file with no description is not there to be chosen: others name it, or no host loads it."""
    if unit.kind == "agent":
        stem = os.path.basename(unit.place.path).removesuffix(".md")
        return unit.index.text_that_loads.count(stem) > unit.source.text.count(stem)
    if unit.index.is_preloaded(unit.claude.name):
        return True
    if not unit.pack.project and unit.index.is_read_by_path(unit.claude.name):
        return True
    if unit.pack.host or _has_a_key_of_its_kind(unit) or not unit.repository:
        return False
    if unit.place.inside_skill:
        return True
    # With no header, in a project that has a program or a set-up of its own, it is likely one of that one's pages.
    is_in_a_project = has_build_file(unit.repository, unit.files) or unit.files.has(unit.repository, ".claude")
    return is_in_a_project or unit.pack.root != unit.repository


def _is_folder_of_notes(unit: Unit) -> bool:
    """Whether this file's folder is a prompt's or is set apart, or no agent loads from it though some do elsewhere."""
    if _FOLDER_OF_NOTES.fullmatch(os.path.basename(unit.folder)) or _is_bundled_with_a_prompt(unit):
        return True
    return not unit.index.has_agent_in(unit.folder) and unit.index.has_agent_in(unit.pack.root)


def _is_bundled_with_a_prompt(unit: Unit) -> bool:
    """Whether a folder between the file and `agents/` has a SKILL.md or an AGENT.md, or an agent of its name."""
    own_folders = unit.folders_above[: len(unit.place.placement.parts) - 1]
    main_files = [os.path.join(folder, name) for folder in own_folders for name in ("SKILL.md", "AGENT.md")]
    main_files += [f"{folder}.md" for folder in own_folders]
    return any(path != unit.place.path and unit.files.exists(path) for path in main_files)


def _has_a_key_of_its_kind(unit: Unit) -> bool:
    """A note may have a header too, with a date or a title in it."""
    entries = unit.written_header.entries if unit.written_header else []
    return any(entry.key in schema(unit.kind)["properties"] for entry in entries)


def _has_twin_that_loads(unit: Unit) -> bool:
    """Whether this is in a loose folder, and the project's `.claude` has an agent of its own by the same name."""
    if unit.pack.host or not unit.repository:
        return False
    twin = os.path.join(unit.repository, ".claude", "agents", os.path.basename(unit.place.path))
    return unit.files.exists(twin) and unit.files.text(twin) != unit.files.text(unit.place.path)


def _report_dropped_agent(unit: Unit, key: str, problem: str) -> Iterator[Finding]:
    # A note that lies among the agents was never meant to load, and a folder of notes alone is not one of agents.
    is_note = not unit.written_header and not unit.pack.host
    is_a_document = is_named_like_a_document(unit.place.path)
    if is_note and (is_a_document or not unit.index.has_agent_in(unit.folder)):
        return
    is_in_subfolder = len(unit.place.placement.parts) > 1
    if is_in_subfolder and not _has_a_key_of_its_kind(unit) and _is_folder_of_notes(unit):
        return
    help = f"Give it a plain text `{key}`."
    if key == "hooks":
        help = "Each hook group needs a `hooks` list."
    message = f"Claude Code drops this agent: {problem}."
    # An author whose other agents load knows that they need a header, and may keep a fragment among them.
    may_be_fragment = not unit.written_header and not unit.source.text.startswith("#")
    doubtful = is_note or (may_be_fragment and unit.index.has_agent_in(unit.folder))
    is_read_by_path = "/".join(("agents", *unit.place.placement.parts)) in unit.index.text_that_loads
    is_a_page = (is_a_document and not _has_a_key_of_its_kind(unit)) or (is_read_by_path and not unit.written_header)
    minor = is_a_page or _has_twin_that_loads(unit)
    yield AGENT_DROPPED.at(unit.source, unit.value_offset(key), message, help, doubtful=doubtful, minor=minor)
