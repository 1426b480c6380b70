"""A file's frontmatter as its author meant it.

This reading is deliberately forgiving. Findings come from comparing it with what a host makes of the same lines.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gatewright.text.patterns import lazy_pattern
from gatewright.text.yaml_values import YamlError, parse_yaml

TEXT_KEYS = frozenset({"description", "when_to_use", "argument-hint", "compatibility", "initialPrompt"})
"""Keys whose values are sentences, in which `#`, `&` and brackets are meant as text."""

# Three hyphens, or the dash that a word processor makes of them.
_FENCE = lazy_pattern(r"^[ \t]*(?:-{3,}|[\u2013\u2014]-?)[ \t]*$", re.MULTILINE)
_UNINDENTED_FENCE = lazy_pattern(r"^(?:-{3,}|[\u2013\u2014]-?)[ \t]*$", re.MULTILINE)
_TELLTALE_KEY = lazy_pattern(
    r"^[ \t]*(?:name|description|allowed-tools|argument-hint|tools|model)[ \t]*:", re.MULTILINE
)
# `key: `, `"key": ` or a key of up to three words.
_KEY = lazy_pattern(r"""(["']?)(?P<key>[\w$<][\w.$<-]*(?: [\w-]+){0,2})\1[ \t]*:(?:[ \t]+|$)""")
_KEY_WITHOUT_A_SPACE = lazy_pattern(r"(?P<key>[a-z][\w-]*):(?!//)")
_WORD_CHARACTER = lazy_pattern(r"[\w-]")
_BLOCK_SCALAR = lazy_pattern(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
_COMMENT = lazy_pattern(
    r"(?:(?<=[.!?\]])[ \t]+|[ \t]{2,})#(?:(?:[ \t]|(?i:todo|fixme)\b).*)?$"  # after a sentence, or after a gap
    r"|[ \t]+# (?:TODO|FIXME|NOTE|(?i:gatewright:)).*"
)
_HTML_COMMENT = lazy_pattern(r"<!--.*?-->", re.DOTALL)
_CHARACTERS_SEARCHED = 1000
_MAX_LINES_ABOVE = 3


@dataclass
class Entry:
    """One top-level key. `start`, `value_start` and `end` are offsets into the source."""

    key: str
    start: int
    value_start: int
    end: int
    source_text: str

    @property
    def text(self) -> str:
        """The key and its value, as written."""
        return self.source_text[self.start : self.end]

    @property
    def written(self) -> str:
        """The value as written."""
        return self.source_text[self.value_start : self.end]

    @property
    def is_block_scalar(self) -> bool:
        first_line = self.written.partition("\n")[0]
        return bool(_BLOCK_SCALAR.fullmatch(first_line.strip()))

    @property
    def without_comment(self) -> str:
        """The value as written, less a trailing `# remark` that is plainly one."""
        if "#" not in self.written:
            return self.written
        return _COMMENT.sub("", self.written)

    @cached_property
    def parsed_alone(self) -> Any:
        """What a YAML parser makes of this entry without the others, or the error that it raises."""
        try:
            value = parse_yaml(self.text, strict_indentation=True).value
        except YamlError as error:
            return error
        if isinstance(value, dict) and self.key in value:
            return value[self.key]
        return YamlError("not a key", (1, 1))

    @property
    def is_valid(self) -> bool:
        return not isinstance(self.parsed_alone, YamlError)

    @cached_property
    def intended_value(self) -> Any:
        """The value that the author meant, even where YAML would reject it or read it otherwise."""
        written = self.without_comment.strip()
        is_unquoted_text = written[:1] not in ("", '"', "'")
        is_sentence = self.key in TEXT_KEYS and is_unquoted_text and not self.is_block_scalar
        if not is_sentence and self.is_valid:
            return self.parsed_alone
        if len(written) > 1 and written[0] == written[-1] and written[0] in "\"'":
            written = written[1:-1]
        return " ".join(line.strip() for line in written.split("\n") if line.strip())

    def find(self, word: str) -> int:
        """The offset of a whole word within the value, or else of the value itself."""
        written = self.written
        start = written.find(word)
        while start >= 0:
            end = start + len(word)
            neighbours = written[start - 1 : start] + written[end : end + 1]
            if not _WORD_CHARACTER.search(neighbours):
                return self.value_start + start
            start = written.find(word, start + 1)
        return self.value_start


@dataclass
class Header:
    """`start` is the offset of the opening fence, `close` of the closing one if any, and `body` of the text below."""

    start: int
    close: int | None
    body: int
    entries: list[Entry]

    def entry(self, key: str) -> Entry | None:
        """The last entry with this key, which is the one that counts."""
        for entry in reversed(self.entries):
            if entry.key == key:
                return entry
        return None


def written_header(text: str) -> Header | None:
    """The header that the author wrote, even after a title or a comment, or between the wrong fences."""
    top = text[:_CHARACTERS_SEARCHED]
    if "---" not in top and "\u2013" not in top and "\u2014" not in top:
        return None
    opening = _FENCE.search(top)
    if not opening:
        return None
    closing = _closing_fence(text, opening)
    if closing:
        close = end = closing.start()
        body = min(closing.end() + 1, len(text))
    else:
        close = None
        end = body = _paragraph_end(text, opening.end() + 1)
    above = text[: opening.start()]
    if above and not _is_misplaced_header(above, text[opening.end() : end]):
        return None
    return Header(opening.start(), close, body, _entries(text, opening.end() + 1, end))


def _closing_fence(text: str, opening: re.Match[str]) -> re.Match[str] | None:
    if opening[0].startswith((" ", "\t")):
        return _FENCE.search(text, opening.end())
    # Trying the pattern at every character is slow, so go straight to the usual fence if no other can come first.
    usual = text.find("\n---", opening.end())
    skipped = text[opening.end() : usual]
    if usual >= 0 and "\n\u2013" not in skipped and "\n\u2014" not in skipped:
        return _UNINDENTED_FENCE.search(text, usual)
    return _UNINDENTED_FENCE.search(text, opening.end())


def _paragraph_end(text: str, start: int) -> int:
    blank_line = text.find("\n\n", start)
    if blank_line < 0:
        return len(text)
    return blank_line


def _is_misplaced_header(above: str, content: str) -> bool:
    """Whether dashes below other text open a header. They are usually a rule, or part of an example."""
    if "```" in above or "~~~" in above:
        return False
    if not _TELLTALE_KEY.search(content) or not _KEY.match(content.lstrip()):
        return False
    lines_above = _HTML_COMMENT.sub("", above).strip().splitlines()
    return len(lines_above) <= _MAX_LINES_ABOVE


def _entries(text: str, start: int, end: int) -> list[Entry]:
    entries: list[Entry] = []
    margin = None  # the indentation of the first line, which top-level keys share
    next_line_start = start
    for line in text[start:end].split("\n"):
        line_start = next_line_start
        next_line_start += len(line) + 1
        content = line.lstrip(" \t")
        if not content:
            continue
        indent = len(line) - len(content)
        # Within a block scalar, a line that begins with `#` is text.
        if content[0] == "#" and not (indent and entries and entries[-1].is_block_scalar):
            continue
        if margin is None:
            margin = indent
        key = None
        if indent <= margin:
            key = _KEY.match(content) or _KEY_WITHOUT_A_SPACE.match(content)
        line_end = line_start + len(line.rstrip(" \t"))
        if key:
            key_start = line_start + indent
            value_start = min(key_start + key.end(), line_end)
            entries.append(Entry(key["key"], key_start, value_start, line_end, text))
        elif entries:
            entries[-1].end = line_end
    return entries
