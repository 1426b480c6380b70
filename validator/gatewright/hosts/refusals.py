"""Reasons for dropping a file that several hosts share, worded for the file's author."""

from typing import Any

from gatewright.hosts.reading import Placement, Reading, dropped
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Source
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import KeyPath, Parsed, YamlError, YamlLimitError

# `Source` keeps each byte that is not UTF-8 as one of these surrogates.
_UNDECODED_BYTE = lazy_pattern("[\udc80-\udcff]")
_OPENING_FENCE = lazy_pattern(r"---[ \t]*\n")
_KEY_AND_VALUE = lazy_pattern(r"[ \t]*([\w-]{1,60}):[ \t]+(\S.*)")

_KINDS_OF_VALUE: dict[type, str] = {
    type(None): "empty",
    str: "text",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    list: "a list",
    dict: "a mapping",
}


class DuplicateKeyError(YamlError):
    def __init__(self, path: KeyPath, position: tuple[int, int]) -> None:
        key = clipped(str(path[-1]))
        super().__init__(f"`{key}` is given twice", position)


def line_of(parsed: Parsed, *path: str | int) -> int:
    """The line of the file that holds a key or, if the key is missing, its nearest parent."""
    while path and path not in parsed.keys:
        path = path[:-1]
    if not path:
        return 1
    line_in_header, _ = parsed.keys[path]
    return line_in_header + 1  # the opening --- comes first


def kind_of(value: Any) -> str:
    """A value's type in plain words, such as "a list"."""
    return _KINDS_OF_VALUE.get(type(value), "a date")


def wrong_file_name(placement: Placement) -> Reading | None:
    name = placement.parts[-1] if placement.parts else ""
    if name == "SKILL.md":
        return None
    if name.lower() == "skill.md":
        return dropped(f"the file is called {name}, and only SKILL.md is read", "Rename it to SKILL.md.")
    folder = "/".join(placement.parts[:-1])
    if not folder:
        stem = name.rpartition(".")[0]
        folder = stem or name
    return dropped("only a file called SKILL.md is read", f"Move it to {folder}/SKILL.md.")


def hidden_folder(placement: Placement) -> Reading | None:
    for folder in placement.parts[:-1]:
        if folder.startswith("."):
            return dropped(f"the hidden folder {folder} is not searched", "Take the dot off the folder's name.")
    return None


def not_utf8(source: Source) -> Reading | None:
    if source.raw.isascii():
        return None
    found = _UNDECODED_BYTE.search(source.text)
    if not found:
        return None
    if source.is_binary:
        reason = "it is saved as UTF-16"
    else:
        byte = ord(found[0]) & 0xFF
        reason = f"the byte 0x{byte:02X} is not UTF-8"
    line = source.text.count("\n", 0, found.start()) + 1
    return dropped(reason, "Save the file as UTF-8.", line)


def byte_order_mark(source: Source) -> Reading | None:
    if source.raw.startswith("\ufeff"):
        return dropped("a byte order mark comes before the opening ---", "Save the file as UTF-8 without a BOM.")
    return None


def no_header(source: Source) -> Reading:
    """The refusal for a file in which the host finds no frontmatter, with the likeliest cause."""
    if source.is_binary:
        return dropped("it is not UTF-8 text, so no frontmatter is found", "Save the file as UTF-8.")
    opening = _OPENING_FENCE.match(source.text)
    if opening and not source.text.startswith("---", opening.end()):
        return dropped("the frontmatter is never closed", "End it with a line that holds only ---.")
    if not opening and "---" in source.text[:1000]:
        return dropped("the first line is not ---", "Open the file with a line that holds only ---, then the keys.")
    return dropped("it has no frontmatter", "Open the file with `name:` and `description:` between two --- lines.")


def missing_key(key: str, parsed: Parsed) -> Reading:
    """The refusal for a required key that is absent or empty."""
    if (key,) in parsed.keys:
        remedy = f"Write the {key} after the colon, in quotes if it starts with # or is the word null."
        return dropped(f"`{key}` is empty", remedy, line_of(parsed, key))
    return dropped(f"it has no `{key}`", f"Add `{key}:` to the frontmatter, in lower case and not indented.")


def not_text(key: str, value: Any, parsed: Parsed) -> Reading:
    if value is None:
        return missing_key(key, parsed)
    reason = f"`{key}` is read as {kind_of(value)}, not as text"
    return dropped(reason, "Put the value in quotes.", line_of(parsed, key))


def too_long(key: str, length: int, limit: int, parsed: Parsed) -> Reading:
    reason = f"`{key}` has {length:,} characters, over the limit of {limit:,}"
    return dropped(reason, f"Shorten it by {length - limit:,}.", line_of(parsed, key))


def invalid_yaml(error: YamlError, header: str) -> Reading:
    lines = header.split("\n")
    line_in_header = min(error.position[0], len(lines))
    problem = str(error)
    if isinstance(error, YamlLimitError):
        reason = f"its frontmatter is too large to check: it {problem}"
        remedy = "Make it smaller."
    elif isinstance(error, DuplicateKeyError):
        reason = problem
        remedy = "Keep one of the two."
    else:
        reason = f"its frontmatter is not valid YAML ({clipped(problem)})"
        remedy = _syntax_remedy(problem, lines[line_in_header - 1])
    return dropped(reason, remedy, line_in_header + 1)


def _syntax_remedy(problem: str, line: str) -> str:
    """How to correct the line at which the YAML parser reported a problem."""
    if "control character" in problem:
        return "Delete the invisible character."
    if line.lstrip(" ").startswith("\t"):
        return "Indent with spaces, not tabs."
    entry = _KEY_AND_VALUE.match(line)
    if not entry:
        return "Write each key as `key: value`, and a long value as indented lines under `key: >-`."
    key, value = entry.groups()
    if line.startswith(" ") and "mapping values" in problem and ": " not in value:
        return f"Line `{key}` up with the other keys or, if it continues the value above, quote that value."
    if value.startswith(('"', "'")):
        return f"Enclose all of `{key}` in one pair of single quotes, and double any ' inside."
    return f"Put the value of `{key}` in quotes."
