"""Two versions of a document, shown so that the changed words can be seen even in a very long line."""

import os
import re
from difflib import SequenceMatcher

_LONGEST_LINE_SHOWN_WHOLE = 120
_CONTEXT_WORDS = 6
_CONTEXT_CHARACTERS = 40


def document_diff(approved: list[str], current: list[str]) -> list[str]:
    lines = []
    for action, start, end, new_start, new_end in SequenceMatcher(None, approved, current).get_opcodes():
        if action != "equal":
            lines += _changed_lines(approved[start:end], current[new_start:new_end])
    return lines


def _changed_lines(old: list[str], new: list[str]) -> list[str]:
    is_short = all(len(line) <= _LONGEST_LINE_SHOWN_WHOLE for line in old + new)
    if is_short or not old or not new:
        return [f"-{line}" for line in old] + [f"+{line}" for line in new]
    if len(old) != len(new):
        return _changed_words(" ".join(old), " ".join(new))
    lines = []
    for old_line, new_line in zip(old, new, strict=True):
        lines += _changed_words(old_line, new_line)
    return lines


def _changed_words(old: str, new: str) -> list[str]:
    if old == new:
        return ["(lines were joined or split)"]
    old_words = re.findall(r"\s*\S+", old)
    new_words = re.findall(r"\s*\S+", new)
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=len(old_words) > 2000)
    lines = []
    for group in matcher.get_grouped_opcodes(_CONTEXT_WORDS):
        _, start, _, new_start, _ = group[0]
        _, _, end, _, new_end = group[-1]
        old_part = "".join(old_words[start:end])
        new_part = "".join(new_words[new_start:new_end])
        # One word, such as an address, can be longer than the screen, so what both parts share is cut too.
        head = _characters_to_cut(old_part, new_part)
        tail = _characters_to_cut(old_part[head:][::-1], new_part[head:][::-1])
        opening = "..." if start or head else ""
        closing = "..." if end < len(old_words) or tail else ""
        lines.append(f"-{opening}{old_part[head : len(old_part) - tail]}{closing}")
        lines.append(f"+{opening}{new_part[head : len(new_part) - tail]}{closing}")
    return lines


def _characters_to_cut(one: str, other: str) -> int:
    shared_start = os.path.commonprefix([one, other])  # noqa: RUF071 (these are not paths)
    return max(len(shared_start) - _CONTEXT_CHARACTERS, 0)
