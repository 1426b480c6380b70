"""Reads a review's findings, from an audit or from a reviewer's reply.

This reads lines and not Markdown, so that nothing which a parser would skip can hide a finding: a second table, a
blank line, a fence. It needs only the standard library.
"""

import re
from itertools import zip_longest
from typing import NamedTuple

from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped

SERIOUS = ("Critical", "High")

_CHARACTERS_SHOWN = 140

# Reviewers have words of their own, and a finding must not vanish for that.
_SEVERITIES = {
    "critical": "Critical",
    "high": "High",
    "medium": "Medium",
    "low": "Low",
    "note": "Note",
    "blocker": "Critical",
    "blocking": "Critical",
    "major": "High",
    "severe": "High",
    "serious": "High",
    "moderate": "Medium",
    "minor": "Low",
}
_SEVERITY = f"(?P<severity>{'|'.join(_SEVERITIES)})"
_SEVERITY_WORD = lazy_pattern(rf"(?i)\b{_SEVERITY}\b")
# A cell such as "**High**", "High risk" or "High (auth)".
_SEVERITY_CELL = lazy_pattern(rf"(?i)[\W_]*{_SEVERITY}(?:[\W_]*$|[ _*]*(?:[(/,:]|severity|risk|priority|- |to ))")
# A line such as "- **High:** the token is logged" or "Finding 2. Severity: high".
_LABELLED_FINDING = lazy_pattern(
    r"(?i)\s*(?:[-*+>#\u2022]+|\d+[.)])?[\W_]*"  # a bullet
    r"(?:(?:finding )?\w?\d+[\W_]+)?"  # a number
    rf"(?P<is_named>severity[\W_]+)?(?!note){_SEVERITY}"
    # Without the word "severity" before it, punctuation must follow, and then no "none" or "0".
    r"(?(is_named)\b|[*_ ]*(?:severity|finding)?[*_ ]*(?:[:\])\u2013\u2014]|- )(?![\W_]*(?:none|no |0|$)))"
    r"(?P<text>.*)"
)
_DELIMITER_ROW = lazy_pattern(r"[\s|:>-]*-[\s|:>-]*")
_HEADING = lazy_pattern(r"#+ [^|]*$")
_COUNT = lazy_pattern(r"(?i)[\W\d]*(?:none)?\W*")

# "Fixed" at the start of a cell, and as a remark after a labelled finding.
_FIXED = r"(?i)[\W_]*(?:fixed|resolved)\b"
_FIXED_REMARK = r"(?i)[.(\u2013\u2014-]\W*(?:fixed|resolved)\b"
# Words that take it back, as in "Fixed in a follow-up" or "Fixed?".
_NOT_YET = (
    r"(?i)follow[- ]?up|\b(?:later|future|pending|planned|tracked|deferred|partly|partially|mostly|todo|tbd|wontfix"
    r"|once \w+|not yet|to be \w+|will be (?:done|fixed|added|addressed|merged)|won.t fix|soon"
    r"|(?:next|another|separate|upcoming) (?:pr|pull|release|sprint|version|change|commit|ticket|branch))\b|^\W*\w+\?"
)


class ReviewFinding(NamedTuple):
    severity: str
    text: str
    is_fixed: bool
    shown_by: str = ""
    """The test or the command that a reviewer gave for it."""

    @property
    def blocks(self) -> bool:
        return self.severity in SERIOUS and not self.is_fixed

    def __str__(self) -> str:
        return f"{self.severity}: {clipped(self.text, _CHARACTERS_SHOWN)}"


def review_findings(text: str) -> list[ReviewFinding]:
    """Every finding in the text, whether it is a table's row or a line that begins with a severity."""
    findings = []
    titles: list[str] = []  # the column titles of the latest table
    lines = text.splitlines()
    for line, following in zip_longest(lines, lines[1:], fillvalue=""):
        cells = _cells(line)
        is_row = len(cells) > 1
        if is_row and "|" in following and _DELIMITER_ROW.fullmatch(following):
            titles = [cell.lower() for cell in cells]
            continue
        finding = _row_finding(cells, titles) if is_row else _labelled_finding(line)
        if finding:
            findings.append(finding)
        if _HEADING.match(line) and not (is_row and finding):
            titles = []
    return findings


def _cells(line: str) -> list[str]:
    """The cells of a row in Markdown or HTML. Any other line is one cell."""
    row = re.sub(r"(?i)</?t[dh]>", "|", line[:20_000])
    row = row.strip(" \t>").strip("|")
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row)]


def _labelled_finding(line: str) -> ReviewFinding | None:
    label = _LABELLED_FINDING.match(line[:2000])
    if not label:
        return None
    text = label["text"].strip(" *_") or "see the reviewer's reply"
    is_fixed = bool(re.search(_FIXED_REMARK, text)) and _is_done(text)
    return ReviewFinding(_SEVERITIES[label["severity"].lower()], text, is_fixed)


def _row_finding(cells: list[str], titles: list[str]) -> ReviewFinding | None:
    if _is_threat_table(titles):
        return None
    severity = _row_severity(cells, titles)
    if severity is None:
        return None
    other_cells = [cell for cell in cells if not _SEVERITY_CELL.match(cell)]
    if all(_COUNT.fullmatch(cell) for cell in other_cells):
        return None  # a summary, such as "High | 2"

    resolution = _resolution(cells, titles)
    is_fixed = bool(resolution and re.match(_FIXED, resolution) and _is_done(resolution))
    text = _column("finding", cells, titles) or max(other_cells, key=len)
    return ReviewFinding(severity, text, is_fixed, _column("shown|test", cells, titles))


def _is_threat_table(titles: list[str]) -> bool:
    """Whether the table lists attack vectors, which have severities but are not findings."""
    if not any(re.search("vector|mitigation|threat", title) for title in titles):
        return False
    return not any(re.search("finding|resolution|issue", title) for title in titles)


def _row_severity(cells: list[str], titles: list[str]) -> str | None:
    """The severity in the Severity column, or else in any cell. Of several, a serious one counts."""
    words = _SEVERITY_WORD.findall(_column("severity", cells, titles))
    if not words:
        matches = map(_SEVERITY_CELL.match, cells)
        words = [match["severity"] for match in matches if match]
    if not words:
        return None
    severities = [_SEVERITIES[word.lower()] for word in words]
    for severity in SERIOUS:
        if severity in severities:
            return severity
    return severities[0]


def _resolution(cells: list[str], titles: list[str]) -> str:
    """The cell that says what became of a finding. In a row that does not fit the titles, it is the last."""
    if len(titles) != len(cells):
        return cells[-1]
    return _column("resolution|status|state", cells, titles)


def _column(pattern: str, cells: list[str], titles: list[str]) -> str:
    """The first cell whose column title matches. Empty if there is none, or if the row does not fit the titles."""
    if len(titles) == len(cells):
        for title, cell in zip(titles, cells, strict=True):
            if re.search(pattern, title):
                return cell
    return ""


def _is_done(resolution: str) -> bool:
    without_code = re.sub(r"`[^`]*`", "", resolution)
    return not re.search(_NOT_YET, without_code)
