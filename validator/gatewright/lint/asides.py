"""Mentions that send the agent nowhere: talk of what is gone, elsewhere or to come, and samples that hold fences."""

import re
from functools import lru_cache

from gatewright.text.markdown import LIST_LINE, Markdown
from gatewright.text.patterns import lazy_pattern

# "formerly `/old`", "the agent ran `old.sh`"
_PAST_BEFORE = lazy_pattern(
    r"(?i)\b(?:formerly|previously|ran|told|used to be|(?:renamed|ported|adapted|derived) from|migrat\w+ from)\b"
    r"(?:(?!\bnow\b|\buse\b|[.;] ).)*$"
    r"|\b(?:replaces|supersedes|was|old|former|legacy|deprecated|removed|renamed)(?: the)?[\s:*`/(]*$"
    r"|\b(?:there is no|no such|not\W* (?:define|have|ship))(?: \w+){0,2}[\s*`/]*$"
)
# "`/old` has been removed", "`/old` (deprecated)"
_PAST_AFTER = lazy_pattern(
    r"(?i)\S*(?: (?:skill|command|agent|script|file))? "
    r"(?:(?:\(|(?:is|was|were|has been|have been) (?:now )?)"
    r"(?:deprecated|removed|renamed|replaced|retired|deleted|merged into|folded into|gone)\b"
    r"|\((?:deferred|planned|todo|future|coming soon|not yet)\b"
    r"|no longer\b|is now [`/]|became\b)"
)
_COLUMN_OF_WHAT_IS_NOT_HERE = lazy_pattern(
    r"(?i)\W*(?:old|before|was|former(?:ly)?|previous(?:ly)?|legacy|deprecated|removed|retired|replaces|instead of"
    r"|external|upstream)\b"
)
# "These were removed:"
_LEAD_IN_OF_THE_PAST = lazy_pattern(r"(?i)\b(?:removed|deleted|retired)\b[^.]{0,30}:\W*$")
_CELL_OF_THE_PAST = lazy_pattern(r"(?i)\|\W*(?:removed|deleted|dropped|retired|deprecated)\W*\|")
_HEADING_OF_THE_PAST = lazy_pattern(
    r"(?i)\W*(?:(?:deprecated|removed|renamed|retired)(?: (?:skills|commands|agents|files|names|in .*))?"
    r"|change ?log|(?:version|revision) history|breaking changes)\W*"
)
# "Scripts to implement:", "## Planned"
_TITLE_OF_THE_FUTURE = lazy_pattern(
    r"(?i)\b(?:(?:scripts|files|references|skills|commands|agents|yet|still) to (?:implement|create|write|add|build)"
    r"|to be (?:implemented|created|written|added)|not yet (?:implemented|written)|coming soon)\b"
    r"|^[\W\d]*(?:planned|future)\b|^[\W\d]*(?:todo|roadmap|not yet)\W*$"
)
_CELL_OF_THE_FUTURE = lazy_pattern(r"(?i)\W*(?:planned|todo|tbd|future|coming soon|not (?:yet|started).*)\W*")
# "- `a.md` - Zones (coming)"
_ENDS_WITH_A_PROMISE = lazy_pattern(r"(?i)\((?:coming|planned|future|todo|to be |not yet|phase [2-9]\b)[^()]*\)\W*$")
_LATER_STAGE = lazy_pattern(r"(?i)\W*(?:phase|milestone) [2-9]\W*")
_FENCE_LINE = lazy_pattern(r"(?m)^[ \t]*(?P<marker>`{3,}|~{3,})[ \t]*(?P<language>[^`\s]*)[^`\n]*$")
_DOCUMENT_LANGUAGES = ("", "markdown", "md", "mdx", "text")


def is_aside(markdown: Markdown, offset: int) -> bool:
    if is_in_nested_sample(markdown, offset):
        return True
    return _is_about_the_past(markdown, offset) or _is_about_the_future(markdown, offset)


def titles_above(text: str, offset: int) -> list[str]:
    """The heading of the section that holds this offset and, in a list, the line that introduces the list."""
    *lines, own_line = text[max(0, offset - 3000) : offset].split("\n")
    lines.reverse()
    titles = [next((line for line in lines if line.startswith("#")), "")]
    # The "x" stands for the rest of the line.
    if LIST_LINE.match(own_line + "x"):
        for line in lines:
            is_in_same_list = LIST_LINE.match(line) and _indent(line) >= _indent(own_line)
            if line.strip() and not is_in_same_list:
                titles.append(line)
                break
    return titles


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_about_the_future(markdown: Markdown, offset: int) -> bool:
    text = markdown.source.text
    row = "".join(markdown.source.line_around(offset))
    if _ENDS_WITH_A_PROMISE.search(row):
        return True
    if row.lstrip().startswith("|"):
        for column, cell in enumerate(row.split("|")):
            if _CELL_OF_THE_FUTURE.fullmatch(cell):
                return True
            if _LATER_STAGE.fullmatch(cell) and "status" in _column_title(text, offset, column).lower():
                return True
    return any(_TITLE_OF_THE_FUTURE.search(title) for title in titles_above(text, offset))


def _is_about_the_past(markdown: Markdown, offset: int) -> bool:
    before, after = markdown.source.line_around(offset)
    if _PAST_BEFORE.search(before[-120:]) or _PAST_AFTER.match(after):
        return True
    text = markdown.source.text
    if any(_LEAD_IN_OF_THE_PAST.search(title) for title in titles_above(text, offset)[1:]):
        return True
    if before.lstrip().startswith("|"):
        column_title = _column_title(text, offset, before.count("|"))
        if _COLUMN_OF_WHAT_IS_NOT_HERE.match(column_title) or _CELL_OF_THE_PAST.search(after):
            return True
    heading_start = text.rfind("\n#", 0, offset)
    if heading_start < 0:
        return False
    heading = text[heading_start + 1 : offset].partition("\n")[0]
    return bool(_HEADING_OF_THE_PAST.fullmatch(heading))


def is_in_column_of_examples(markdown: Markdown, offset: int) -> bool:
    """A first column of that title does not count, as it lists the examples that a skill bundles."""
    before, _ = markdown.source.line_around(offset)
    column = before.count("|")
    if not before.lstrip().startswith("|") or column == 1:
        return False
    return _column_title(markdown.source.text, offset, column).strip(" *").lower() in ("example", "examples")


def _column_title(text: str, offset: int, column: int) -> str:
    """The title of a column, counted from 1, in the table that holds this offset."""
    head = ""
    for line in reversed(text[:offset].split("\n")):
        if not line.lstrip().startswith("|"):
            break
        head = line
    cells = head.split("|")
    return cells[column] if column < len(cells) else ""


def has_nested_sample(markdown: Markdown) -> bool:
    """Whether a sample document holds fences. Where it ends is then a guess, as a bare fence may open or close."""
    return bool(_nested_samples(markdown.source.text))


def is_in_nested_sample(markdown: Markdown, offset: int) -> bool:
    """Whether the author meant this as part of a sample document, which Markdown ends at the first fence inside it."""
    return any(start <= offset < end for start, end in _nested_samples(markdown.source.text))


@lru_cache(maxsize=1)
def _nested_samples(text: str) -> list[tuple[int, int]]:
    """The extent of each fence that holds others."""
    samples = []
    open_fences: list[re.Match[str]] = []
    is_nested = False
    for line in _FENCE_LINE.finditer(text):
        if not open_fences:
            open_fences.append(line)
            is_nested = False
        elif not line["marker"].startswith(open_fences[-1]["marker"]):
            continue
        elif not _is_meant_to_open(line, open_fences[-1]):
            opening = open_fences.pop()
            if is_nested and not open_fences:
                samples.append((opening.start(), line.end()))
        elif open_fences[-1]["language"].lower() in _DOCUMENT_LANGUAGES:
            open_fences.append(line)
            is_nested = True
    return samples


def _is_meant_to_open(line: re.Match[str], enclosing: re.Match[str]) -> bool:
    """A fence line opens a block if it names a language. In a sample of Markdown, so does one that text hangs from."""
    if line["language"]:
        return True
    if enclosing["language"].lower() not in ("markdown", "md"):
        return False
    text = line.string
    next_line = text[line.end() + 1 : line.end() + 2]
    return text.endswith("\n\n", 0, line.start()) and next_line not in ("", "\n")
