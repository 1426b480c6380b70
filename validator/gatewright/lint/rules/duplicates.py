"""Two files that claim one name, or one description."""

import os
import re
from collections.abc import Iterator

from gatewright.lint.discovery import is_archived
from gatewright.lint.packs import PackFile
from gatewright.lint.unit import Unit
from gatewright.report.examples import agent, skill
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern

_ASKS_NOT_TO_BE_CHOSEN = lazy_pattern(r"(?i)\W*(?:only (?:in|for|by|from)|internal|deprecated|alias|do not)\b")
# In English, Japanese, Chinese and Korean.
_WORD_FOR_SKILL = "(?i:skill|\u30b9\u30ad\u30eb|\u6280\u80fd|\uc2a4\ud0ac)"
_SHORT_BODY = 200
DUPLICATE_NAME = Rule(
    "duplicate-name",
    "error",
    "Two files claim one name. Only one of two agents loads. A skill hides a command, and in a plugin a command hides "
    "a skill. Two skills both load in Claude Code under their folders' names, but Gemini CLI keeps one. A hidden "
    "skill is minor if it is still preloaded or read by its path, and its command does not call it.",
    bad=agent() | agent(file="second"),
    good=agent() | {".claude/agents/second.md": "---\nname: second\ndescription: Checks a plan.\n---\nCheck it.\n"},
)
DUPLICATE_DESCRIPTION = Rule(
    "duplicate-description",
    "warning",
    "Two skills or two agents have one description, so the model has only their names to choose by. "
    "It is minor if they have one body too.",
    bad=agent(name="second", file="second") | agent(),
    good=agent() | skill("description: Checks a patch."),
)


def check_description(unit: Unit) -> Iterator[Finding]:
    if unit.pack.host != "claude-code":
        return
    first = unit.index.described_alike.get(unit.place.path)
    if not first or _ASKS_NOT_TO_BE_CHOSEN.match(unit.claude.description):
        return
    if unit.files.real(first.path) != unit.files.real(unit.place.path):
        message = f"{_path_in_pack(unit, first)} has the same description, so the model cannot tell which to use."
        offset = unit.value_offset("description")
        minor = _is_copy_of(unit, first)
        yield DUPLICATE_DESCRIPTION.at(unit.source, offset, message, "Say how they differ.", minor=minor)


def check_name(unit: Unit) -> Iterator[Finding]:
    if unit.place.inside_skill:
        return
    if unit.kind == "skill" and unit.pack.plugin:
        yield from _check_hidden_by_command(unit)
    elif unit.kind == "command" and not unit.pack.plugin:
        yield from _check_hidden_by_skill(unit)
    yield from _check_namesakes(unit)


def _check_hidden_by_command(unit: Unit) -> Iterator[Finding]:
    command = unit.index.commands.get(unit.claude.name)
    if not command or unit.place.why_unread:
        return
    if f"{unit.claude.name}/SKILL.md" in unit.files.text(command.place.path):
        return  # a command that sends the model to the skill's file hides it on purpose
    if f"commands/{unit.claude.name}.md" in unit.source.text:
        return  # the skill only wraps the command, for a host that has no commands
    message = (
        f"In a plugin the command wins: {_path_in_pack(unit, command.place)} takes `/{unit.claude.full_name}`, "
        "and the model never sees this skill."
    )
    minor = _adds_nothing_to(unit, command.place) or _is_used_otherwise(unit, command.place)
    yield DUPLICATE_NAME.at(unit.source, 0, message, "Rename or remove one.", minor=minor)


def _is_used_otherwise(skill: Unit, command: PackFile) -> bool:
    """Whether a hidden skill is read by its path or preloaded, and its command does not count on loading it."""
    name = skill.claude.name
    if _calls_skill(skill.files.text(command.path), name):
        return False
    return skill.index.is_read_by_path(name) or skill.index.is_preloaded(name)


def _adds_nothing_to(unit: Unit, command: PackFile) -> bool:
    """Whether a skill is a copy of this command, or a shorter text that tells of it."""
    is_shorter = len(unit.source.text) < len(unit.files.text(command.path))
    return _is_copy_of(unit, command) or (is_shorter and f"/{unit.claude.full_name}" in unit.source.text)


def hiding_skill(command: Unit) -> PackFile | None:
    """The skill that takes this command's name, if there is one."""
    if command.claude.name not in command.index.skill_folders:
        return None
    winner = command.index.callable.get(command.claude.name)
    if not winner or winner.place.kind != "skill":
        return None
    if f"commands/{command.claude.name}.md" in command.files.text(winner.place.path):
        return None  # the skill only sends the model on to the command's file
    return winner.place


def _check_hidden_by_skill(unit: Unit) -> Iterator[Finding]:
    winner = hiding_skill(unit)
    if not winner or _only_forwards_to_skill(unit) or _is_copy_of(unit, winner):
        return
    is_in_category = len(winner.placement.parts) != 2
    if unit.pack.host or not is_in_category:
        message = f"The skill in {_path_in_pack(unit, winner)} has this name, so the command never runs."
        yield DUPLICATE_NAME.at(unit.source, 0, message, "Rename or remove one.", doubtful=not unit.is_for_claude)


def _is_copy_of(unit: Unit, other: PackFile) -> bool:
    """Whether a long body stands in the other file too, so that it is no matter which of them wins."""
    body = unit.source.text[unit.markdown.body :].strip()
    return len(body) > _SHORT_BODY and body in unit.files.text(other.path)


def _only_forwards_to_skill(unit: Unit) -> bool:
    """Whether a command just starts the skill of its name, so that nothing is lost when the skill wins."""
    name = unit.claude.name
    body = unit.source.text[unit.markdown.body :]
    return _calls_skill(body, name) or f"\n{name} $ARGUMENTS" in body


def _calls_skill(text: str, name: str) -> bool:
    name = re.escape(name)
    return bool(re.search(rf"{name}\W{{0,4}}{_WORD_FOR_SKILL}|(?i:skill)\W{{1,4}}(?:[\w-]+:)?{name}\b", text))


def _check_namesakes(unit: Unit) -> Iterator[Finding]:
    name = unit.claude.name
    if unit.kind == "skill":
        name = unit.claude.declared_name or name
    other = _find_namesake(unit, name)
    if not other:
        return

    if unit.kind == "skill":
        effect = "Gemini CLI and OpenCode keep only one, and Claude Code tells them apart by folder"
        is_certain = "gemini" in unit.hosts or "opencode" in unit.hosts
    else:
        effect = "Claude Code loads only one of them"
        are_installed_together = bool(unit.pack.host) or os.path.dirname(other.path) == unit.folder
        is_certain = "claude-code" in unit.hosts and are_installed_together
    message = f"{_path_in_pack(unit, other)} is also called `{name}`. {effect}."
    minor = unit.kind == "skill" and _is_copy_of(unit, other)
    offset = unit.value_offset("name")
    yield DUPLICATE_NAME.at(unit.source, offset, message, "Rename one.", doubtful=not is_certain, minor=minor)


def _find_namesake(unit: Unit, name: str) -> PackFile | None:
    """Another file of this kind with this name. A symbolic link to the same file does not count."""
    path = unit.place.path
    members = unit.index.namesakes(unit.kind, name)
    if not any(member.place.path == path for member in members):
        return None
    for member in members:
        if any(is_archived(place) or _is_flat(place) for place in (member.place, unit.place)):
            continue
        if member.place.path != path and unit.files.real(member.place.path) != unit.files.real(path):
            return member.place
    return None


def _is_flat(place: PackFile) -> bool:
    """Whether this is a skill such as `skills/NAME.md`, which no host loads."""
    return place.kind == "skill" and not place.is_called_skill_md


def _path_in_pack(unit: Unit, place: PackFile) -> str:
    return os.path.relpath(place.path, unit.pack.root).replace(os.sep, "/")
