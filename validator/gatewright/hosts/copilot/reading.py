"""How Copilot CLI reads a skill or an agent.

It parses the header with serde_yaml, with no second try, and then checks the type of each key.
"""

import re
from typing import Any, NamedTuple

from gatewright.hosts.fields import BOOLEAN, LIST_OF_TEXT, MAPPING, Field, invalid_field, is_list_of_text, is_text
from gatewright.hosts.js_yaml import decode_like_node
from gatewright.hosts.libyaml import parse_serde_yaml
from gatewright.hosts.reading import Placement, Readers, Reading, dropped
from gatewright.hosts.refusals import (
    hidden_folder,
    invalid_yaml,
    line_of,
    missing_key,
    no_header,
    not_text,
    too_long,
    wrong_file_name,
)
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import Parsed, YamlError

MAX_NAME = 64
MAX_DESCRIPTION = 1024

_OPENING_FENCE = lazy_pattern(r"\ufeff?---[ \t\r]*\n")
_CLOSING_FENCE = lazy_pattern(r"^---[ \t\r]*$", re.MULTILINE)
_VALID_NAME = lazy_pattern(r"[A-Za-z\d][\w .:-]*", re.ASCII)

_TEXT_OR_LIST = Field(lambda value: is_text(value) or is_list_of_text(value), "text, or a list of text")
_SKILL_SCHEMA = {
    "user-invocable": BOOLEAN,
    "disable-model-invocation": BOOLEAN,
    "argument-hint": Field(lambda value: value is None or is_text(value), "text, in quotes"),
    "allowed-tools": _TEXT_OR_LIST,
}
_AGENT_SCHEMA = {
    "user-invocable": BOOLEAN,
    "disable-model-invocation": BOOLEAN,
    "tools": _TEXT_OR_LIST,
    "model": _TEXT_OR_LIST,
    "mcp-servers": MAPPING,
    "github": MAPPING,
    "hooks": MAPPING,
    "infer": BOOLEAN,
    "skills": LIST_OF_TEXT,
}


class _Document(NamedTuple):
    """A file whose frontmatter is valid."""

    parsed: Parsed
    fields: dict[str, Any]
    body: str


def read_skill(source: Source, placement: Placement) -> Reading:
    refusal = wrong_file_name(placement) or hidden_folder(placement) or _below_another_skill(placement)
    if refusal:
        return refusal
    document = _parse(source, _SKILL_SCHEMA)
    if isinstance(document, Reading):
        return document

    folder = placement.parts[-2] if len(placement.parts) > 1 else "skills"
    name = document.fields.get("name", folder).strip()
    if not _VALID_NAME.fullmatch(name) or len(name) > MAX_NAME:
        remedy = f"Use up to {MAX_NAME} ASCII letters, digits and hyphens, and start with a letter or a digit."
        return dropped(f"`{clipped(name)}` is not a name it takes", remedy, line_of(document.parsed, "name"))

    description = document.fields.get("description")
    if description is None:
        description = _default_description(document.body)
    length = _utf16_length(description)
    if length > MAX_DESCRIPTION:
        return too_long("description", length, MAX_DESCRIPTION, document.parsed)
    return Reading(loaded=True, name="-".join(name.split()), description=description)


def read_agent(source: Source, placement: Placement) -> Reading:
    file_name = placement.parts[-1]
    if file_name.startswith(".") or not file_name.endswith(".md"):
        return dropped("only .md files whose names do not start with a dot are read", "Rename the file.")
    document = _parse(source, _AGENT_SCHEMA)
    if isinstance(document, Reading):
        return document

    fields = document.fields
    if "description" not in fields:
        return missing_key("description", document.parsed)
    name = fields.get("name", file_name.removesuffix(".md").removesuffix(".agent"))
    if fields.get("disable-model-invocation") or fields.get("infer") is False:
        return Reading(loaded=True, name=name)  # the model is not told of it
    return Reading(loaded=True, name=name, description=fields["description"])


def _below_another_skill(placement: Placement) -> Reading | None:
    """The search for skills does not go below a folder that has a SKILL.md."""
    for depth in range(len(placement.parts) - 1):
        outer_skill = "/".join(["skills", *placement.parts[:depth], "SKILL.md"])
        if placement.read_sibling(outer_skill):
            return dropped(f"{outer_skill} hides every skill below it", "Move one of the two.")
    return None


def _parse(source: Source, schema: dict[str, Field]) -> _Document | Reading:
    text = decode_like_node(source.raw)
    opening = _OPENING_FENCE.match(text)
    if not opening:
        return no_header(source)
    closing = _CLOSING_FENCE.search(text, opening.end())
    if not closing:
        return no_header(source)
    header = text[opening.end() : closing.start()].removesuffix("\n").removesuffix("\r")
    try:
        parsed = parse_serde_yaml(header)
    except YamlError as error:
        return invalid_yaml(error, header)

    fields = _written_fields(parsed)
    for key in ("name", "description"):
        if key in fields and not is_text(fields[key]):
            return not_text(key, fields[key], parsed)
    refusal = invalid_field(fields, schema, parsed)
    if refusal:
        return refusal
    return _Document(parsed, fields, body=text[closing.end() :])


def _written_fields(parsed: Parsed) -> dict[str, Any]:
    """The top-level fields, without those that `<<` merges in, since Copilot CLI merges nothing."""
    if not isinstance(parsed.value, dict):
        return {}
    return {key: value for key, value in parsed.value.items() if (key,) in parsed.keys}


def _default_description(body: str) -> str:
    """The body's first three lines of text, which describe a skill that has no `description`."""
    lines = [line.strip() for line in body.split("\n")]
    prose = [line for line in lines if line and not line.startswith("#")]
    return " ".join(prose[:3])[:MAX_DESCRIPTION]


def _utf16_length(text: str) -> int:
    """A text's length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "replace")) // 2


READERS: Readers = {"skill": read_skill, "agent": read_agent}
