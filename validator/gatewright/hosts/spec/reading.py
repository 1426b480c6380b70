"""The Agent Skills specification, modelled as a host that drops any skill that violates it."""

import re
import unicodedata

from gatewright.hosts.libyaml import parse_libyaml, reject_duplicate_keys, word_at
from gatewright.hosts.reading import Placement, Readers, Reading, dropped
from gatewright.hosts.refusals import (
    byte_order_mark,
    invalid_yaml,
    kind_of,
    line_of,
    missing_key,
    no_header,
    not_text,
    not_utf8,
    too_long,
    wrong_file_name,
)
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import Parsed, YamlError

KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
MAX_LENGTHS = {"name": 64, "description": 1024, "compatibility": 500}

_FENCE = lazy_pattern(r"^---[ \t]*$", re.MULTILINE)
_LETTERS_AND_DIGITS = lazy_pattern(r"[^\W_]+")


def read_skill(source: Source, placement: Placement) -> Reading:
    refusal = wrong_file_name(placement) or not_utf8(source) or _no_folder(placement) or byte_order_mark(source)
    if refusal:
        return refusal
    parsed = _parse_frontmatter(source)
    if isinstance(parsed, Reading):
        return parsed

    # Each check relies on those before it.
    refusal = (
        _invalid_text(parsed)
        or _invalid_name(parsed, folder=placement.parts[-2])
        or _invalid_license_or_tools(parsed)
        or _invalid_metadata(parsed)
        or _unknown_keys(parsed)
    )
    if refusal:
        return refusal
    fields = parsed.value
    return Reading(loaded=True, name=fields["name"].strip(), description=fields["description"].strip())


def _no_folder(placement: Placement) -> Reading | None:
    if len(placement.parts) < 2:
        return dropped("a skill must have a folder of its own", "Move it into a folder named after the skill.")
    return None


def _find_header(text: str) -> str | None:
    opening = _FENCE.match(text)
    if not opening:
        return None
    closing = _FENCE.search(text, opening.end())
    if not closing:
        return None
    return text[opening.end() + 1 : closing.start() - 1]


def _parse_frontmatter(source: Source) -> Parsed | Reading:
    """The frontmatter, whose value is a mapping, or a refusal."""
    header = _find_header(source.text)
    if header is None:
        return no_header(source)
    try:
        parsed = parse_libyaml(header, strict_indentation=True)
        reject_duplicate_keys(parsed)
    except YamlError as error:
        return invalid_yaml(error, header)
    if not isinstance(parsed.value, dict):
        return missing_key("name", parsed)

    # The reference validator reads every scalar as text, so `name: 2048` is a name.
    for key in KEYS:
        if isinstance(parsed.value.get(key), int | float) and (key,) in parsed.values:
            parsed.value[key] = word_at(header, parsed.values[key,])
    return parsed


def _invalid_text(parsed: Parsed) -> Reading | None:
    for key, limit in MAX_LENGTHS.items():
        if key == "compatibility" and key not in parsed.value:
            continue
        value = parsed.value.get(key)
        if not isinstance(value, str):
            return not_text(key, value, parsed)
        length = len(value.strip())
        if length == 0:
            return missing_key(key, parsed)
        if length > limit:
            return too_long(key, length, limit, parsed)
    return None


def _invalid_name(parsed: Parsed, folder: str) -> Reading | None:
    name = parsed.value["name"].strip()
    line = line_of(parsed, "name")
    normalised = unicodedata.normalize("NFKC", name)
    words = normalised.split("-")
    if normalised != normalised.lower() or not all(word.isalnum() for word in words):
        suggestion = "-".join(_LETTERS_AND_DIGITS.findall(normalised.lower())) or "my-skill"
        reason = f"the name `{name}` is not lower-case letters and digits joined by single hyphens"
        return dropped(reason, f"Call the skill and its folder `{suggestion}`.", line)
    if normalised != unicodedata.normalize("NFKC", folder):
        return dropped(f"the name `{name}` differs from the folder's, `{folder}`", "Rename one to match.", line)
    return None


def _invalid_license_or_tools(parsed: Parsed) -> Reading | None:
    fields = parsed.value
    if isinstance(fields.get("license"), list | dict):
        return not_text("license", fields["license"], parsed)
    tools = fields.get("allowed-tools")
    if isinstance(tools, list | dict):
        reason = f"`allowed-tools` is {kind_of(tools)}, not text"
        return dropped(reason, "Write the tools on one line, with spaces.", line_of(parsed, "allowed-tools"))
    return None


def _invalid_metadata(parsed: Parsed) -> Reading | None:
    metadata = parsed.value.get("metadata")
    if metadata is None:
        return None
    if not isinstance(metadata, dict):
        reason = f"`metadata` is {kind_of(metadata)}, not a mapping"
        return dropped(reason, "Write indented `key: value` lines under it.", line_of(parsed, "metadata"))
    for key, value in metadata.items():
        if not isinstance(value, str):
            reason = f"`metadata.{clipped(key)}` is {kind_of(value)}, not text"
            return dropped(reason, "Write it as one quoted value.", line_of(parsed, "metadata", key))
    return None


def _unknown_keys(parsed: Parsed) -> Reading | None:
    unknown = [key for key in parsed.value if key not in KEYS]
    if not unknown:
        return None
    listed = ", ".join(f"`{clipped(key)}`" for key in unknown[:8])
    verb = "is" if len(unknown) == 1 else "are"
    reason = f"{listed} {verb} not in the specification"
    return dropped(reason, f"Use only {', '.join(KEYS)}.", line_of(parsed, unknown[0]))


READERS: Readers = {"skill": read_skill}
