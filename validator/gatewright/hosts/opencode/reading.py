"""How OpenCode reads a skill or an agent.

It uses gray-matter with js-yaml 3. If that fails, it repairs the values that hold a colon, and tries again.
"""

import re
from typing import NamedTuple

from gatewright.hosts.fields import BOOLEAN, TEXT, invalid_field
from gatewright.hosts.js_yaml import JS_WHITESPACE, decode_like_node, parse_js_yaml
from gatewright.hosts.reading import HostFault, Placement, Readers, Reading, dropped
from gatewright.hosts.refusals import hidden_folder, invalid_yaml, no_header, not_text, wrong_file_name
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import Parsed, YamlError

_LANGUAGES = ("", "yaml", "yml", "json")
"""What may follow the opening dashes. JSON is read here as YAML, of which it is a subset."""

_COMMAND_SCHEMA = {"description": TEXT, "agent": TEXT, "model": TEXT, "subtask": BOOLEAN}
_OWN_SKILLS_FOLDER = lazy_pattern(r"(?:\.opencode|\.config/opencode)/skills?/")
_REPAIRABLE_ENTRY = lazy_pattern(r"(?P<key>[A-Za-z_]\w*)\s*:(?P<value>.*)", re.ASCII)
_KEY_THAT_LIMITS_TOOLS = lazy_pattern(r"^(?:permission|tools):", re.MULTILINE)


class _Repair(NamedTuple):
    """A file's text after OpenCode's repair."""

    text: str
    origins: list[int]
    """For each line of the repaired header, the number of the line that it came from."""

    def original_line(self, line: int) -> int:
        return self.origins[min(line, len(self.origins)) - 1]


def read_skill(source: Source, placement: Placement) -> Reading:
    refusal = wrong_file_name(placement)
    if refusal:
        return refusal
    # Hidden folders are searched below .claude and .agents, but not below OpenCode's own folders.
    refusal = hidden_folder(placement)
    if refusal and _OWN_SKILLS_FOLDER.search(source.path.replace("\\", "/")):
        return refusal

    parsed = _parse_frontmatter(source)
    if isinstance(parsed, Reading):
        return parsed
    fields = parsed.value if isinstance(parsed.value, dict) else {}
    name = fields.get("name")
    if not isinstance(name, str):
        return not_text("name", name, parsed)
    description = fields.get("description", "")
    if not isinstance(description, str):
        return not_text("description", description, parsed)
    return Reading(loaded=True, name=name, description=description)


def read_agent(source: Source, placement: Placement) -> Reading:
    # Imported here to keep lint's start-up fast: most runs meet no OpenCode agent.
    from gatewright.hosts.opencode.agents import check_agent

    if not placement.parts[-1].endswith(".md"):
        return dropped("only .md files are read", "Rename the file to end in .md.")
    name = "/".join(placement.parts).removesuffix(".md")
    parsed = _parse_frontmatter(source)
    if isinstance(parsed, Reading):
        return _read_broken_agent(source, name, parsed)
    return check_agent(parsed, name)


def read_command(source: Source, placement: Placement) -> Reading:
    """A command needs no header, but a known key with an invalid value makes the whole configuration invalid."""
    parsed = _parse_frontmatter(source)
    if isinstance(parsed, Parsed) and isinstance(parsed.value, dict):
        refusal = invalid_field(parsed.value, _COMMAND_SCHEMA, parsed, effect=", and OpenCode then refuses to start")
        if refusal:
            return refusal
    return Reading(loaded=True, name="/".join(placement.parts).removesuffix(".md"))


def _read_broken_agent(source: Source, name: str, refusal: Reading) -> Reading:
    """The verdict on an agent whose frontmatter cannot be parsed.

    gray-matter caches a text before it parses it. So if the repair changes nothing, the second try finds the text in
    the cache and succeeds, with no keys.
    """
    text = decode_like_node(source.raw)
    if _repair(text).text != text:
        return refusal
    header = source.text.partition("\n---")[0]
    if not _KEY_THAT_LIMITS_TOOLS.search(header):
        return Reading(loaded=True, name=name)
    loss = HostFault(f"{refusal.reason}, so the agent loads with no keys and may use every tool", refusal.remedy)
    return Reading(loaded=True, name=name, losses=((refusal.line, loss),))


def _parse_frontmatter(source: Source) -> Parsed | Reading:
    text = decode_like_node(source.raw)
    if not _has_opening_fence(text):
        return no_header(source)
    language, header = _language_and_header(text)
    if language.lower() not in _LANGUAGES:
        reason = f"`{clipped(language)}` after the opening --- is taken for the name of a format"
        return dropped(reason, "Put the opening --- on a line of its own.")

    try:
        return parse_js_yaml(header, version=3)
    except YamlError as error:
        repair = _repair(text)
        if repair.text == text:
            return invalid_yaml(error, header)
    try:
        return _parse_repaired(repair)
    except YamlError as error:
        error.position = (repair.original_line(error.position[0]), 1)
        return invalid_yaml(error, header)


def _parse_repaired(repair: _Repair) -> Parsed:
    """Parse the repaired header, and give each key the line that it has in the file as saved."""
    _, header = _language_and_header(repair.text)
    parsed = parse_js_yaml(header, version=3)
    for path, (line, column) in parsed.keys.items():
        parsed.keys[path] = (repair.original_line(line), column)
    return parsed


def _has_opening_fence(text: str) -> bool:
    text = text.removeprefix("\ufeff")
    return text.startswith("---") and not text.startswith("----")


def _language_and_header(text: str) -> tuple[str, str]:
    """The word after the opening dashes, and the header, which runs to any line that starts with --- or to the end."""
    block = text.partition("\n---")[0]
    block = block.removeprefix("\ufeff").removeprefix("---")
    language, _, header = block.partition("\n")
    return language.strip(JS_WHITESPACE), header


def _repair(text: str) -> _Repair:
    """Repair each line of the header. A file with a BOM, or with spaces after the opening dashes, is left alone."""
    start = text.find("\n") + 1
    end = text.find("\n---", start)
    if text[:start] not in ("---\n", "---\r\n") or end < 0:
        return _Repair(text, [])

    header = text[start:end].removesuffix("\r")
    lines = []
    origins = []
    for number, line in enumerate(header.replace("\r\n", "\n").split("\n"), 1):
        for repaired_line in _repair_line(line):
            lines.append(repaired_line)
            origins.append(number)
    repaired = text[:start] + "\n".join(lines) + text[start + len(header) :]
    return _Repair(repaired, origins)


def _repair_line(line: str) -> list[str]:
    """Turn an unquoted top-level value that holds a colon into a block scalar. A key with a hyphen is skipped."""
    entry = _REPAIRABLE_ENTRY.match(line)
    if not entry:
        return [line]
    value = entry["value"].strip(JS_WHITESPACE)
    if ":" not in value or value.startswith(('"', "'")):
        return [line]
    return [f"{entry['key']}: |-", f"  {value}"]


READERS: Readers = {"skill": read_skill, "agent": read_agent, "command": read_command}
