"""The rule against template text that was never replaced."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal

from gatewright.documents.document import Document
from gatewright.documents.rules.examples import plan
from gatewright.pack import pack_root
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped

PLACEHOLDER = Rule(
    "placeholder-left",
    "error",
    "A placeholder or a template's instruction still stands where the content should be.",
    bad=plan("Errors are handled by: TBD"),
    good=plan("Remove the TODO comment, and return a List<String> for `notes show <title>`.\n\n- [ ] [Docs](store.py)"),
    command="check",
)

_Verdict = Literal["yes", "maybe", "no"]

_MARKER = lazy_pattern(
    r"\b(?:TBD|TBC|TKTK)\b"
    r"|\b(?:TODO|FIXME|XXX)(?=:|\W*$)(?<![a-z] TODO)"  # but not "Remove the TODO."
    r"|\[NEEDS CLARIFICATION"
    r"|(?i:\blorem ipsum)"
    r"|\?\?\?"
    r"|(?i:\bfill (?:this )?in later\b)",
    re.MULTILINE,
)
_SPEAKS_OF_MARKERS = lazy_pattern(r"(?i)\b(?:no|any|without|placeholders?)\b")  # "Leave no TBD."
_BRACKETED = lazy_pattern(
    r"<[A-Za-z][^<>\n]{1,200}>"  # <name>
    r"|\{\{[^{}\n]{1,80}\}\}"  # {{name}}
    r"|\{[A-Za-z][\w -]{2,80}\}"  # {name}
    r"|\[[A-Za-z#][^\[\]\n]{2,200}\](?![(\[:])"  # [name], unless it is a link
)
_HTML_OR_ADDRESS = lazy_pattern(
    r"(?i)<(?:a|b|i|p|br|hr|em|kbd|su[bp]|div|span|img|code|pre|details|summary|table|t[rdh]|[ou]l|li)\b.*"
    r"|.*(?:=|://|@).*"
)
# An opening bracket and then words to the author, as in "[Describe the change]".
_INSTRUCTION = lazy_pattern(
    r"(?i).(?:describe|insert|fill in|replace (?:this|with)|list (?:the|of|any)|your |brief description|add .* here"
    r"|placeholder|todo\b|feature[ _-]name|project[ _-]name|e\.g\.,)"
)
# A value is all that a line, a list item or a table's cell holds, or all that follows a label.
_VALUE_START = lazy_pattern(r"(?:^[\s#>*+\d.-]*|[:|]\W*)$")
_VALUE_END = lazy_pattern(r"[\s.*]*(?:\||$)")
# The start of a code span that follows VALIDATE, or is in a heading.
_FIELD_START = lazy_pattern(r"(?i)(?:validate\W*|^#.*)`$")


def check(document: Document, *, own_format: bool) -> Iterator[Finding]:
    """`own_format` says that the document is in one of this pack's formats."""
    for found in document.prose_matches(_MARKER):
        if not _is_only_mentioned(document, found):
            yield _report(document, found, doubtful=False)
    for found in _BRACKETED.finditer(document.text, document.markdown.body):
        verdict = _is_placeholder(document, found, own_format=own_format)
        if verdict != "no":
            yield _report(document, found, doubtful=verdict == "maybe")


def _report(document: Document, found: re.Match[str], *, doubtful: bool) -> Finding:
    message = f"`{clipped(found[0])}` is a placeholder, so whoever follows this must guess."
    help = "Replace it with the real content."
    return PLACEHOLDER.at(document.source, found.start(), message, help, doubtful=doubtful)


def _rest_of_line(document: Document, found: re.Match[str]) -> tuple[str, str]:
    """The text of the line before and after a match."""
    before, from_match = document.source.line_around(found.start())
    return before, from_match[len(found[0]) :]


def _is_only_mentioned(document: Document, marker: re.Match[str]) -> bool:
    """Whether a marker such as TBD is quoted, listed with others, or talked about."""
    before, after = _rest_of_line(document, marker)
    if before.endswith(('"', "\u201c", "'", "/")) or after.startswith(("/", '"')):
        return True
    return bool(_SPEAKS_OF_MARKERS.search(before[-40:]))


def _is_placeholder(document: Document, bracketed: re.Match[str], *, own_format: bool) -> _Verdict:
    text = bracketed[0]
    before, after = _rest_of_line(document, bracketed)
    context = document.markdown.context(bracketed.start())
    if context == "comment":
        return "no"
    is_from_own_template = own_format and text in _template_placeholders()
    if context != "prose":
        if is_from_own_template and _is_unfilled_code(text, before, after):
            return "yes"
        return "no"
    if is_from_own_template and before.endswith("features/"):
        return "yes"
    if _is_other_syntax(document, text, before):
        return "no"
    if _INSTRUCTION.match(text) or is_from_own_template:
        return "yes"
    if " " in text and text in _template_placeholders():
        return "yes"
    if _VALUE_START.search(before) and _VALUE_END.match(after):
        return _is_placeholder_as_value(text, own_format)
    return "no"


def _is_unfilled_code(text: str, before: str, after: str) -> bool:
    """Whether a template's placeholder in code was left unfilled. A short one, such as `<path>`, may be usage text."""
    if text.count(" ") > 1 or text in ("<exact excerpt>", "<path:lines>"):
        return True
    return after.startswith("`") and bool(_FIELD_START.search(before))


def _is_other_syntax(document: Document, text: str, before: str) -> bool:
    """Whether brackets in prose are markup, a link or part of an expression."""
    if _HTML_OR_ADDRESS.fullmatch(text) and text not in _template_placeholders():
        return True
    if before[-1:].isalnum() or before.endswith(("]", "$", "/", "\\")):  # List<String>, ${name}
        return True
    if f"</{text[1:]}" in document.text:  # a tag that is closed
        return True
    if text.startswith("[NEEDS"):  # reported as a marker
        return True
    return text.startswith("[") and f"{text}:" in document.text  # a link that is defined elsewhere


def _is_placeholder_as_value(text: str, own_format: bool) -> _Verdict:
    """Judge bracketed text that stands alone where a value belongs."""
    if text.startswith("["):
        if text.isupper() and len(text) > 5:
            return "yes"
        if own_format and " " in text:
            return "maybe"
        return "no"
    if text.startswith("<") and " " not in text and not own_format:
        return "maybe"  # it may be another pack's tag
    return "yes"


@cache
def _template_placeholders() -> set[str]:
    """Each `<placeholder>` in the output templates of this pack's skills."""
    placeholders = set()
    for path in pack_root().glob("skills/*/SKILL.md"):
        template = path.read_text(encoding="utf-8").partition("## Output")[2]
        placeholders.update(re.findall(r"<[A-Za-z][^<>\n]+>", template))
    return placeholders
