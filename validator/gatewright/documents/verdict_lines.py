"""Reads the verdict with which a reviewer or a judge ends its reply.

Nothing here judges what a remark means. A pass with any remark, on its line or after it, is unclear.
"""

import re
from typing import NamedTuple

PASS, FAIL, UNCLEAR = "pass", "fail", "unclear"

_LINE = r"(?im)^[ \t*`_#>-]*(verdict|smoke)[*`_]*:[\s*`_]*(.*)$"
_ARTIFACT_ID = r"art-[0-9a-f]+"
_PLAIN_RESULT = r"(?:pass|fail)(?:ed)?"
_NAMED_ARTIFACT = rf"[\s:,(<\[\u2013\u2014-]+(?:for\s+)?{_ARTIFACT_ID}[)>\]]?"
# What closes a reply and says nothing: a fence, a rule, emphasis or a closing tag.
_CLOSING_MARKUP = r"</[\w-]+>|[\s`~*_=-]"
_MAX_WORDS_SHOWN = 300


class Verdict(NamedTuple):
    result: str
    """PASS, FAIL, UNCLEAR, or "" if the reply gives none."""
    words: str = ""
    """What an unclear verdict says, from its line on."""


class _Line(NamedTuple):
    label: str
    says: str
    """What follows the label, in lower case and without emphasis or a full stop."""
    start: int
    end: int


def review_verdict(reply: str) -> Verdict:
    lines = [line for line in _lines(reply) if line.label == "verdict"]
    plain_lines = [line for line in lines if re.fullmatch(_PLAIN_RESULT, line.says)]
    return _verdict(reply, lines, plain_lines)


def artifact_verdicts(reply: str) -> dict[tuple[str, str], Verdict]:
    """By the label, which is "verdict" or "smoke", and the artifact's id. One reply may end with several."""
    lines = _lines(reply)
    plain_lines = [line for line in lines if re.fullmatch(_PLAIN_RESULT + _NAMED_ARTIFACT, line.says)]
    by_subject: dict[tuple[str, str], list[_Line]] = {}
    for line in lines:
        artifact_id = re.search(_ARTIFACT_ID, line.says)
        if artifact_id:
            by_subject.setdefault((line.label, artifact_id[0]), []).append(line)
    return {subject: _verdict(reply, own_lines, plain_lines) for subject, own_lines in by_subject.items()}


def _lines(reply: str) -> list[_Line]:
    lines = []
    for match in re.finditer(_LINE, reply):
        says = re.sub(r"[*`_]", "", match[2]).strip().removesuffix(".").strip()
        lines.append(_Line(match[1].lower(), says.lower(), match.start(), match.end()))
    return lines


def _verdict(reply: str, lines: list[_Line], plain_lines: list[_Line]) -> Verdict:
    """Of lines that conflict, the worst stands."""
    if not lines:
        return Verdict("")
    if any(re.match(r"fail(?:ed)?\b", line.says) for line in lines):
        return Verdict(FAIL)
    for line in lines:
        if re.match(r"pass(?:ed)?\b", line.says) and line not in plain_lines:
            return _unclear(reply, line)
    last = lines[-1]
    if last in plain_lines and _ends_the_reply(reply, last, plain_lines):
        return Verdict(PASS)
    return _unclear(reply, last)


def _ends_the_reply(reply: str, line: _Line, plain_lines: list[_Line]) -> bool:
    rest = ""
    position = line.end
    for later in plain_lines:
        if later.start >= position:
            rest += reply[position : later.start]
            position = later.end
    rest += reply[position:]
    return not re.sub(_CLOSING_MARKUP, "", rest)


def _unclear(reply: str, line: _Line) -> Verdict:
    words = " ".join(reply[line.start :].split())
    if len(words) > _MAX_WORDS_SHOWN:
        words = f"{words[:_MAX_WORDS_SHOWN]}..."
    return Verdict(UNCLEAR, words)
