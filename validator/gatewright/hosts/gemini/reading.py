"""How Gemini CLI reads a skill, an agent or a command.

It parses a header with js-yaml 4. For a skill, it falls back on a line scanner that forgives nearly anything.
"""

import codecs
import re

from gatewright.hosts.js_yaml import JS_WHITESPACE, decode_like_node, parse_js_yaml
from gatewright.hosts.reading import Placement, Readers, Reading, dropped
from gatewright.hosts.refusals import hidden_folder, invalid_yaml, kind_of, missing_key, no_header, wrong_file_name
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.yaml_values import Parsed, YamlError

_OPENING_FENCE = lazy_pattern(r"\ufeff?---[ \t]*\r?\n")
_CLOSING_FENCE = lazy_pattern(r"\n---[ \t]*(?:\r?\n|\Z)")
_NAME_OR_DESCRIPTION = lazy_pattern(r"[ \t]*(name|description)[ \t]*:", re.IGNORECASE | re.ASCII)
_ANY_KEY = lazy_pattern(r"[\w-]+[ \t]*:", re.ASCII)
_UNSAFE_IN_NAME = lazy_pattern(r'[:\\/<>*?"|]')
_BLOCK_MARKS = frozenset({">", ">-", ">+", "|", "|-", "|+"})
_REQUIRED_KEYS = ("name", "description")
# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


def read_skill(source: Source, placement: Placement) -> Reading:
    refusal = _not_discovered(placement)
    if refusal:
        return refusal
    header = _find_header(_decode_skill(source))
    if header is None:
        return no_header(source)
    fields = _parse_as_yaml(header)
    if fields is None:
        fields = _scan_lines(header)
    for key in _REQUIRED_KEYS:
        if key not in fields:
            return missing_key(key, Parsed())
    name = _UNSAFE_IN_NAME.sub("-", fields["name"])
    return Reading(loaded=True, name=name, description=fields["description"])


def read_agent(source: Source, placement: Placement) -> Reading:
    # Imported here to keep lint's start-up fast: most runs meet no Gemini CLI agent.
    from gatewright.hosts.gemini.agents import check_agent

    file_name = placement.parts[-1]
    if len(placement.parts) > 1:
        return dropped("folders inside agents/ are not searched", f"Move it to agents/{file_name}.")
    if file_name.startswith("_") or not file_name.endswith(".md"):
        return dropped("only .md files whose names do not start with _ are read", "Rename the file.")
    if placement.is_symlink:
        return dropped("the file is a symbolic link", "Copy the file instead.")
    header = _find_header(decode_like_node(source.raw))
    if header is None:
        return no_header(source)
    try:
        parsed = parse_js_yaml(header, version=4)
    except YamlError as error:
        return invalid_yaml(error, header)
    return check_agent(parsed)


def read_command(source: Source, placement: Placement) -> Reading:
    # Imported here to keep lint's start-up fast: most runs need no TOML parser.
    from gatewright.hosts.toml_files import line_of_toml_key, parse_toml

    if not placement.parts[-1].endswith(".toml"):
        return dropped("only .toml files are read", "Write it as TOML, with the body in `prompt`.")
    if source.raw.startswith("\ufeff"):
        return dropped("it begins with a byte order mark", "Save the file as UTF-8 without a BOM.")
    fields = parse_toml(source.text)
    if isinstance(fields, Reading):
        return fields
    if "prompt" not in fields:
        return dropped("it has no `prompt`", "Add it, above any [table].")
    for key in ("prompt", "description"):
        value = fields.get(key, "")
        if not isinstance(value, str):
            return dropped(f"`{key}` is {kind_of(value)}", "Make it text.", line_of_toml_key(source, key))
    name = ":".join(placement.parts).removesuffix(".toml")
    return Reading(loaded=True, name=name, description=fields.get("description", ""))


def _not_discovered(placement: Placement) -> Reading | None:
    """The refusal for a file that Gemini CLI's search for skills does not find."""
    refusal = wrong_file_name(placement) or hidden_folder(placement)
    if refusal:
        return refusal
    if len(placement.parts) > 2:
        return dropped("only folders directly in skills/ are searched", f"Move it to skills/{placement.parts[-2]}/.")
    if placement.parts[0] == "node_modules":
        return dropped("a folder called node_modules is not searched", "Rename the folder.")
    return None


def _decode_skill(source: Source) -> str:
    """A skill's text. A byte order mark selects the encoding."""
    for encoding, marks in _BYTE_ORDER_MARKS.items():
        if source.data.startswith(marks):
            return source.data.decode(encoding, "replace")
    return decode_like_node(source.raw).removeprefix("\ufeff")


def _find_header(text: str) -> str | None:
    opening = _OPENING_FENCE.match(text)
    if not opening:
        return None
    closing = _CLOSING_FENCE.search(text, opening.end())
    if not closing:
        return None
    header = text[opening.end() : closing.start()]
    return header.removesuffix("\r").replace("\r\n", "\n")


def _parse_as_yaml(header: str) -> dict[str, str] | None:
    """A skill's name and description, or None unless the header is valid YAML that gives both as text."""
    try:
        fields = parse_js_yaml(header, version=4).value
    except YamlError:
        return None
    if not isinstance(fields, dict):
        return None
    for key in _REQUIRED_KEYS:
        if not isinstance(fields.get(key), str):
            return None
    return fields


def _scan_lines(header: str) -> dict[str, str]:
    """Find the last `name:` and `description:`, at any depth and in any case, even inside another key's value."""
    pieces: dict[str, list[str]] = {}
    description_indent = None  # set while further lines may continue the description
    for line in header.split("\n"):
        content = line.lstrip(" \t")
        indent = len(line) - len(content)
        entry = _NAME_OR_DESCRIPTION.match(line)
        if entry:
            key = entry[1].lower()
            value = line[entry.end() :].strip(JS_WHITESPACE)
            description_indent = None
            if key == "description":
                description_indent = indent
                if value in _BLOCK_MARKS:
                    value = ""
            pieces[key] = [value]
        elif description_indent is not None:
            is_next_key = indent <= description_indent and _ANY_KEY.match(content)
            if not content or content.startswith("#") or is_next_key:
                description_indent = None
            else:
                pieces["description"].append(content.strip(JS_WHITESPACE))
    return {key: _join_value(lines) for key, lines in pieces.items()}


def _join_value(lines: list[str]) -> str:
    """Join the lines of a scanned value, and take off any quotes round it."""
    value = " ".join(line for line in lines if line)
    if len(value) > 1 and value[0] in "\"'" and value[-1] == value[0]:
        return value[1:-1]
    return value


READERS: Readers = {"skill": read_skill, "agent": read_agent, "command": read_command}
