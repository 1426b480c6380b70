"""Text that tells of the past, in which an old name is right as it stands."""

import re

from gatewright.text.markdown import Markdown

_RECORD_PATH = re.compile(
    r"(?i)(?:^|/)(?:"
    # In small letters, `changes.md` or `migration.md` may as well be a page of a manual. Its headings then decide.
    r"(?:change[-_]?logs?|release[-_]?notes|whats[-_]?new|upgrading|(?-i:CHANGES|HISTORY|NEWS|RELEASES|MIGRATION))"
    r"(?:[-_.](?:guide|v?\d[\w.-]*|[a-z]{2}(?:[-_][a-z]{2})?))?(?:\.(?:mdx?|rst|txt|adoc|json|html))?$"
    r"|(?:\.changesets?|change[-_]?logs?(?:\.d)?|releases|release[-_]?notes|_?archived?|legacy|adrs?|decisions|_posts)/"
    r"|[^/]*\b(?:legacy|deprecated)\b[^/]*$"  # a list of old names, kept to clean up after them
    r"|[^/]*\b20\d\d-?[01]\d-?[0-3]\d(?!\d)"  # a plan or a report with its date in its name
    r")"
)
_RECORD_HEADING = re.compile(
    r"(?i)\W*(?:change ?log|(?:version|release|revision) history|history\W*$"
    r"|unreleased|20\d\d-\d\d-\d\d|release notes|what's new|recent changes"
    r"|breaking changes|(?:upgrad|migrat)(?:e|ing|ion) (?:from|to v?\d|guide|notes)"
    r"|(?:v|version )\d+\.\d+|\d+\.\d+\.\d+\W*(?:\d{4}-|$))"
)
_DATED_HEADER = re.compile(r"(?m)^date: *[\"']?20\d\d-")
_WORDS_OF_CHANGE = re.compile(
    r"(?i)\b(?:renamed?|formerly|previously|used to|no longer|removed|deprecated|retired|replace[sd]|supersede[sd]"
    r"|merged into|legacy|old name|is now|now called)\b"
)
_PLAINLY_PAST_BEFORE = re.compile(r"(?i)\b(?:formerly|previously|renamed from|used to be)(?: called| known as)?\W*$")
_PLAINLY_PAST_AFTER = re.compile(r"(?i)\W*(?:\w+ )?(?:was|has been) (?:renamed|removed|replaced|retired)\b")


def is_record(name: str) -> bool:
    """Whether the file at this path from the repository's top is a changelog, an archive or a dated document."""
    return bool(_RECORD_PATH.search(name))


def is_in_record(markdown: Markdown, offset: int) -> bool:
    """Whether the document is dated, or this offset is in a section such as "Changelog" or "v1.2"."""
    if _DATED_HEADER.search(markdown.source.text, 0, markdown.body):
        return True
    level = 7
    for heading in reversed(markdown.headings):
        if heading.start <= offset and heading.level < level:
            level = heading.level
            if _RECORD_HEADING.match(heading.title):
                return True
    return False


def tells_of_change(before: str, after: str, *, is_new_line: bool, new_name: str) -> bool:
    """Whether the words around a name say that it is gone. A line that was there before seldom can."""
    if _PLAINLY_PAST_BEFORE.search(before) or _PLAINLY_PAST_AFTER.match(after):
        return True
    if not is_new_line:
        return False
    is_mapped = new_name and re.match(rf"\W*(?:->|→|=>|\||:)\W*(?:[\w-]+:)?{re.escape(new_name)}(?![\w-])", after)
    return bool(is_mapped or _WORDS_OF_CHANGE.search(f"{before} {after}"))
