"""How Codex reads a skill.

It parses the header with libyaml, into a typed record. If that fails, it quotes the doubtful values and tries again.
"""

import re

from gatewright.hosts.libyaml import indentation, parse_libyaml, word_at
from gatewright.hosts.reading import Placement, Readers, Reading, dropped
from gatewright.hosts.refusals import (
    DuplicateKeyError,
    byte_order_mark,
    hidden_folder,
    invalid_yaml,
    kind_of,
    line_of,
    missing_key,
    no_header,
    not_text,
    not_utf8,
    wrong_file_name,
)
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.yaml_values import MAX_VALUES, KeyPath, Parsed, YamlError, YamlLimitError, as_text

MAX_NAME = 64
MAX_FOLDERS = 6

_FENCE = lazy_pattern(r"^[^\S\n]*---[^\S\n]*$", re.MULTILINE)
_START_OF_COMMENT = lazy_pattern(r"(?<!\S)#")
_COLON_AND_SPACE = lazy_pattern(r":\s")
_EXPLICITLY_EMPTY = ("null", "~", '""', "''", "|", "|-", "|+", ">", ">-", ">+")
_SHORT_DESCRIPTION = ("metadata", "short-description")
_KEYS_READ: tuple[KeyPath, ...] = (("name",), ("description",), ("metadata",), _SHORT_DESCRIPTION)
"""The keys that Codex reads. Any other may be repeated or hold anything."""


def read_skill(source: Source, placement: Placement) -> Reading:
    refusal = _not_discovered(placement) or not_utf8(source) or byte_order_mark(source)
    if refusal:
        return refusal
    header = _find_header(source.text)
    if header is None:
        return no_header(source)

    parsed = _parse(header)
    if isinstance(parsed, Reading):
        repaired = _quote_doubtful_values(header)
        if repaired != header:
            # Codex logs the first error, but the one that survives the repair is the one to put right.
            header = repaired
            parsed = _parse(header)
    if isinstance(parsed, Reading):
        return parsed

    name = _text_of("name", parsed, header) or _default_name(placement)
    if len(name) > MAX_NAME:
        reason = f"its name has {len(name)} characters, over the limit of {MAX_NAME}"
        return dropped(reason, "Shorten the name.", line_of(parsed, "name"))
    description = _text_of("description", parsed, header)
    if not description:
        return missing_key("description", parsed)
    return Reading(loaded=True, name=name, description=description)


def read_agent(source: Source, placement: Placement) -> Reading:
    # Imported here to keep lint's start-up fast: most runs meet no Codex agent, and need no TOML parser.
    from gatewright.hosts.codex.agents import check_agent

    return check_agent(source, placement)


def _not_discovered(placement: Placement) -> Reading | None:
    """The refusal for a file that Codex's search for skills does not find."""
    if placement.is_symlink:
        return dropped("the file is a symbolic link", "Link the skill's folder instead, or copy the file.")
    folders = placement.parts[:-1]
    if len(folders) > MAX_FOLDERS:
        return dropped(f"it lies more than {MAX_FOLDERS} folders deep", "Move its folder nearer to skills/.")
    return wrong_file_name(placement) or hidden_folder(placement)


def _find_header(text: str) -> str | None:
    opening = _FENCE.match(text)
    if not opening:
        return None
    start = opening.end() + 1
    closing = _FENCE.search(text, start)
    if not closing:
        return None
    return text[start : closing.start() - 1]


def _parse(header: str) -> Parsed | Reading:
    """The header, whose value is a mapping, or a refusal."""
    try:
        parsed = parse_libyaml(header)
    except YamlError as error:
        return invalid_yaml(error, header)
    for path, position in parsed.duplicates:
        if path in _KEYS_READ:
            return invalid_yaml(DuplicateKeyError(path, position), header)
    if not isinstance(parsed.value, dict):
        return missing_key("description", parsed)
    refusal = _collection_as_key(parsed, header) or _collection_as_text(parsed) or _invalid_metadata(parsed, header)
    if refusal:
        return refusal
    return parsed


def _collection_as_key(parsed: Parsed, header: str) -> Reading | None:
    if "[" not in header and "{" not in header:
        return None
    lines = header.split("\n")
    for path, (line, column) in parsed.keys.items():
        parent = path[:-1]
        if parent not in ((), ("metadata",)) or line > len(lines):
            continue
        if lines[line - 1].startswith(("[", "{"), column - 1):
            return dropped("a key is read as a list or a mapping", "Put the bracketed text in quotes.", line + 1)
    return None


def _collection_as_text(parsed: Parsed) -> Reading | None:
    for key in ("name", "description"):
        if (key,) in parsed.keys and isinstance(parsed.value[key], list | dict):
            return not_text(key, parsed.value[key], parsed)
    return None


def _invalid_metadata(parsed: Parsed, header: str) -> Reading | None:
    if ("metadata",) not in parsed.keys:
        return None
    metadata = parsed.value["metadata"]
    if isinstance(metadata, dict):
        if _SHORT_DESCRIPTION in parsed.keys and isinstance(metadata.get("short-description"), list | dict):
            line = line_of(parsed, *_SHORT_DESCRIPTION)
            return dropped("`metadata.short-description` is not text", "Put the value in quotes.", line)
        return None
    if metadata in (None, ""):
        # A bare `metadata:` is accepted, but not one that is spelt out as null or as empty text.
        written = word_at(header, parsed.values["metadata",])
        if written.lower() not in _EXPLICITLY_EMPTY:
            return None
    kind = "null" if metadata is None else kind_of(metadata)
    remedy = "Write indented `key: value` lines under `metadata:`, or remove it."
    return dropped(f"`metadata` is {kind}, not a mapping", remedy, line_of(parsed, "metadata"))


def _text_of(key: str, parsed: Parsed, header: str) -> str:
    """A key's value as one line of text. Any scalar serves, spelt as it was written."""
    if (key,) not in parsed.keys:  # a key that is merged in with `<<` does not count
        return ""
    value = parsed.value[key]
    if value is None:
        return ""
    if isinstance(value, str):
        return " ".join(value.split())
    written = word_at(header, parsed.values[key,])
    if not written or written.startswith("*"):
        return as_text(value)
    return written


def _default_name(placement: Placement) -> str:
    """The name of the file's folder, which a skill without a `name` goes by."""
    if len(placement.parts) < 2:
        return "skills"
    folder = placement.parts[-2]
    return " ".join(folder.split()) or "skill"


def _quote_doubtful_values(header: str) -> str:
    """Repair a header as Codex does: line by line, at any depth, but not inside block scalars."""
    lines = header.split("\n")
    block_indent = None
    for index, line in enumerate(lines[:MAX_VALUES]):
        indent = indentation(line)
        if block_indent is not None and (indent > block_indent or not line.strip()):
            continue
        block_indent = None

        key, _, rest = line.partition(":")
        if not key.strip() or not rest[:1].isspace():
            continue
        value = _START_OF_COMMENT.split(rest, maxsplit=1)[0].strip()
        if value.startswith(("|", ">")):
            block_indent = indent
        elif _is_doubtful(value):
            quoted = "'" + value.replace("'", "''") + "'"
            lines[index] = key + ":" + rest.replace(value, quoted, 1)
    return "\n".join(lines)


def _is_doubtful(value: str) -> bool:
    """Whether Codex's repair puts this value in quotes."""
    if value.startswith(("'", '"')):
        return False
    if value.startswith(("@", "`")) or _COLON_AND_SPACE.search(value):
        return True
    if not value.startswith(("[", "{")):
        return False
    try:
        return bool(parse_libyaml(value).duplicates)
    except YamlLimitError:
        return False
    except YamlError:
        return True


READERS: Readers = {"skill": read_skill, "agent": read_agent}
