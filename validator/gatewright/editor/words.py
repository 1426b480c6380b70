"""The words that can stand at a place in a prompt or a settings file, for completion and hover."""

import re
from typing import Any, NamedTuple

from gatewright.hosts.claude import known
from gatewright.lint.index import Member
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.unit import Unit
from gatewright.text.source import Source
from gatewright.text.validation import schema

_WORD = re.compile(r"[\w$][\w:$-]*")
_HEADER_KEY = re.compile(r"(?m)^([\w-]+):")
_AFTER_SUBAGENT_TYPE = re.compile(r"subagent_type\W*$")
# "matcher": "Edit|
_INSIDE_JSON_VALUE = re.compile(r'"(?P<key>\w+)"\s*:\s*"[^"]*$')
_TOOL_KEYS = ("tools", "disallowedTools", "allowed-tools", "disallowed-tools")


class Word(NamedTuple):
    text: str
    meaning: str
    is_key: bool = False
    path: str = ""
    """The file that defines it, for a skill, command or agent of the pack."""


def match_at(pattern: re.Pattern[str], source: Source, offset: int) -> tuple[int, str]:
    """The start and the text of the match that touches this offset. Without one, the offset and ""."""
    before, after = source.line_around(offset)
    column = len(before)
    for match in pattern.finditer(before + after):
        if match.start() <= column <= match.end():
            return offset - column + match.start(), match[0]
    return offset, ""


def word_at(source: Source, offset: int) -> tuple[int, str]:
    """The start and the text of the word at this offset. Between words, the offset and ""."""
    start, text = match_at(_WORD, source, offset)
    return start, text.rstrip(":")


def words_for(unit: Unit, source: Source, start: int) -> list[Word]:
    """The words that could begin at `start` in `source`, which is the unit's own file or one that it bundles."""
    before, _ = source.line_around(start)
    if unit.kind in ("settings file", "hook file"):
        return _in_settings(unit, before)
    if unit.kind not in PROMPTS or not unit.place.is_markdown:
        return []
    if not _is_in_header(unit, source, start):
        return _in_body(unit, before)
    if before:
        return _header_values(unit, _last_key(source.text[:start]))
    return _header_keys(unit.kind)


def _is_in_header(unit: Unit, source: Source, offset: int) -> bool:
    header = unit.written_header
    if not header or source.data != unit.source.data:
        return False
    end = header.close or header.body
    return header.start < offset <= end


def _last_key(text: str) -> str:
    keys: list[str] = _HEADER_KEY.findall(text)
    if not keys:
        return ""
    return keys[-1]


def _in_body(unit: Unit, before: str) -> list[Word]:
    if _AFTER_SUBAGENT_TYPE.search(before):
        return _agents(unit)
    if before.endswith("/"):
        return _callables(unit)
    if before.endswith("`"):
        return _callables(unit) + _agents(unit)
    return []


def _header_keys(kind: str) -> list[Word]:
    properties = schema(kind)["properties"]
    return [Word(key, rules.get("description", ""), is_key=True) for key, rules in properties.items()]


def _header_values(unit: Unit, key: str) -> list[Word]:
    if key in _TOOL_KEYS:
        return _tools()
    if key == "model":
        return _models()
    if key == "agent":
        return _agents(unit)
    if key == "skills":
        return _callables(unit)
    if key == "hooks":
        return _events() + _tools()

    rules = schema(unit.kind)["properties"].get(key, {})
    choices = rules.get("enum", ())
    if rules.get("type") == "boolean":
        choices = ["true", "false"]
    meaning = f"A value of `{key}`. {rules.get('description', '')}"
    return [Word(str(choice), meaning) for choice in choices]


def _in_settings(unit: Unit, before: str) -> list[Word]:
    if not before.endswith(('"', "|")):
        return []

    settings = _known_settings(unit.kind)
    value = _INSIDE_JSON_VALUE.search(before)
    if not value:
        keys = [Word(key, "A setting of Claude Code.") for key in settings]
        return keys + _events() + _tools()

    key = value["key"]
    if key in ("matcher", "if"):
        return _tools()
    rules = settings.get(key, {})
    choices = rules.get("enum") or rules.get("x-choices") or ()
    return [Word(choice, f"A value of `{key}`.") for choice in choices]


def _known_settings(kind: str) -> dict[str, Any]:
    """The schema of each setting by its key, including those under `permissions`."""
    if kind != "settings file":
        return {}
    settings = known.data("claude-settings")["properties"]
    permissions = settings.get("permissions", {}).get("properties", {})
    return {**settings, **permissions}


def _events() -> list[Word]:
    return [Word(name, "An event at which Claude Code runs hooks.") for name in sorted(known.HOOK_EVENTS)]


def _tools() -> list[Word]:
    words = []
    for name in sorted(known.TOOLS):
        if name in known.TOOL_ALIASES:
            words.append(Word(name, f"An older name of `{known.TOOL_ALIASES[name]}`."))
        else:
            words.append(Word(name, "A tool of Claude Code."))
    return words


def _models() -> list[Word]:
    words = []
    for name in sorted(known.MODELS):
        if name == "inherit":
            words.append(Word(name, "The model of the conversation that starts this."))
        else:
            words.append(Word(name, "A model that Claude Code knows."))
    return words


def _callables(unit: Unit) -> list[Word]:
    return _member_names(unit, unit.index.callable)


def _agents(unit: Unit) -> list[Word]:
    built_in = [Word(name, "An agent of Claude Code's own.") for name in sorted(known.AGENTS)]
    return _member_names(unit, unit.index.agents) + built_in


def _member_names(unit: Unit, members: dict[str, Member]) -> list[Word]:
    """A word for each member, and in a plugin another with the plugin's prefix."""
    words = [Word(name, member.description, path=member.place.path) for name, member in members.items()]
    if unit.pack.plugin:
        words += [word._replace(text=f"{unit.pack.plugin}:{word.text}") for word in words]
    return words
