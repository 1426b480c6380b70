"""The fix that most faults in a header share: putting a value in double quotes."""

import json

from gatewright.hosts.claude.header import is_yaml
from gatewright.text.header import TEXT_KEYS, Entry, Header
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Edit

QUOTE_IT = "Put the value in double quotes."

_QUOTES = ('"', "'")
# An escaped quote, or the gap between two quoted strings, as in `"a", "b"`.
_QUOTE_AS_SYNTAX = lazy_pattern(r"""\\"|''|["'],? +["']""")
_MAY_BEGIN_A_COMMENT = lazy_pattern(
    r"(?:^|\s)#(?:\s|$)"  # a `#` that stands alone
    r"|(?:[.!?\]\"']\s|\s\s|\t)#"  # one after the end of a sentence, or after a gap
    r"|(?:^|\s)#+(?i:todo|fixme|note|xxx|hack|tbd|wip|noqa)\b"
)


def invalid_entries(header: Header) -> list[Entry]:
    """The entries that are not YAML, each of which sets off Claude Code's repair."""
    return [entry for entry in header.entries if not is_yaml(entry.text)]


def quote_invalid_values(header: Header) -> list[Edit]:
    edits = []
    for entry in invalid_entries(header):
        edits += quote_value(entry)
    return edits


def quote_value(entry: Entry) -> list[Edit]:
    """The edit that makes a value mean what it says, or none if there is doubt about what it says."""
    value = entry.without_comment.rstrip()
    if not _is_quotable(entry, value):
        return []

    end = entry.value_start + len(value)
    if _is_quoted(value):
        value = value[1:-1]
    replacement = json.dumps(value, ensure_ascii=False)
    if entry.source_text[entry.value_start - 1] not in " \t":
        replacement = f" {replacement}"
    return [Edit(entry.value_start, end, replacement)]


def _is_quotable(entry: Entry, value: str) -> bool:
    if not value or "\n" in entry.written or "---" in value or entry.is_block_scalar:
        return False
    if _MAY_BEGIN_A_COMMENT.search(value) or not value.isprintable():
        return False

    if _is_quoted(value):
        if entry.is_valid or _QUOTE_AS_SYNTAX.search(value) or not value[1:-1].strip():
            return False
    elif value.startswith(_QUOTES) and value.count(value[0]) % 2 == 1:
        return False  # the closing quote is missing

    if entry.key in TEXT_KEYS:
        return True
    # Any other key may be meant to hold a list or a mapping, or to have a comment after it.
    return not (entry.is_valid or value.startswith(("[", "{", *_QUOTES)) or " #" in value)


def _is_quoted(value: str) -> bool:
    return len(value) > 1 and value.startswith(_QUOTES) and value[0] == value[-1]
