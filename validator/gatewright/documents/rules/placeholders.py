"""Template text that was never replaced."""

import re
from collections.abc import Iterator
from functools import cache

from gatewright.documents.document import Document
from gatewright.documents.rules.specimens import plan
from gatewright.pack import pack_root
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.terminal import clipped

PLACEHOLDER = Rule(
    "placeholder-left",
    "error",
    "A placeholder or a template's instruction still stands where the content should be.",
    bad=plan("Errors are handled by: TBD"),
    good=plan("Remove the TODO comment, and return a List<String> for `notes show <title>`.\n\n- [ ] [Docs](store.py)"),
    command="check",
)

_MARKER = re.compile(
    r"\b(?:TBD|TBC|TKTK)\b|\b(?:TODO|FIXME|XXX)(?=:|\W*$)(?<![a-z] TODO)|\[NEEDS CLARIFICATION|(?i:\blorem ipsum)"
    r"|\?\?\?"
    r"|(?i:\bfill (?:this )?in later\b)",
    re.MULTILINE,
)
_BRACKETED = re.compile(
    r"<[A-Za-z][^<>\n]{1,200}>|\{\{[^{}\n]{1,80}\}\}|\{[A-Za-z][\w -]{2,80}\}|\[[A-Za-z#][^\[\]\n]{2,200}\](?![(\[:])"
)
_HTML = re.compile(
    r"(?i)<(?:a|b|i|p|br|hr|em|kbd|su[bp]|div|span|img|code|pre|details|summary|table|t[rdh]|[ou]l|li)\b.*|.*(?:=|://|@).*"
)
_INSTRUCTION = re.compile(
    r"(?i).(?:describe|insert|fill in|replace (?:this|with)|list (?:the|of|any)|your |brief description|add .* here"
    r"|placeholder|todo\b|feature[ _-]name|project[ _-]name|e\.g\.,)"
)


@cache
def _template_placeholders() -> set[str]:
    outputs = (
        path.read_text(encoding="utf-8").partition("## Output")[2] for path in pack_root().glob("skills/*/SKILL.md")
    )
    return {found for output in outputs for found in re.findall(r"<[A-Za-z][^<>\n]+>", output)}


def check(document: Document, *, own: bool) -> Iterator[Finding]:
    def left(found: re.Match[str], doubtful: bool = False) -> Finding:
        message = f"`{clipped(found[0])}` is a placeholder, so whoever follows this must guess."
        return PLACEHOLDER.at(
            document.source, found.start(), message, "Replace it with the real content.", doubtful=doubtful
        )

    for found in document.prose_matches(_MARKER):
        before, after = document.source.line_around(found.start())
        is_mentioned = before[-1:] in ('"', "\u201c", "'", "/") or re.search(
            r"(?i)\b(?:no|any|without|placeholders?)\b", before[-40:]
        )
        if not is_mentioned and not after[len(found[0]) :].startswith(("/", '"')):
            yield left(found)
    for found in _BRACKETED.finditer(document.text, document.markdown.body):
        if verdict := _bracketed(document, found, own):
            yield left(found, doubtful=verdict == "perhaps")


def _bracketed(document: Document, found: re.Match[str], own: bool) -> str:
    text, context = found[0], document.markdown.context(found.start())
    before, after = document.source.line_around(found.start())
    after = after[len(text) :]
    is_ours = text in _template_placeholders()
    if context != "prose":
        is_whole_span = before.endswith("`") and after.startswith("`")
        is_instruction = text.count(" ") > 1 or text in ("<exact excerpt>", "<path:lines>")
        is_field = is_whole_span and re.search(r"(?i)(?:validate\W*|^#.*)`$", before)
        return "surely" if own and is_ours and context != "comment" and (is_instruction or is_field) else ""
    if own and is_ours and before.endswith("features/"):
        return "surely"
    if (_HTML.fullmatch(text) and not is_ours) or before[-1:].isalnum() or before.endswith(("]", "$", "/", "\\")):
        return ""
    if (
        f"</{text[1:]}" in document.text
        or text.startswith("[NEEDS")
        or (f"{text}:" in document.text and text[0] == "[")
    ):
        return ""
    stands_alone = re.search(r"(?:^[\s#>*+\d.-]*|[:|]\W*)$", before) and re.match(r"[\s.*]*(?:\||$)", after)
    if _INSTRUCTION.match(text) or (text[0] == "<" and (is_ours and (own or " " in text))):
        return "surely"
    if stands_alone and (text[0] != "[" or (text.isupper() and len(text) > 5)):
        return "surely" if own or " " in text or text[0] != "<" else "perhaps"
    return "perhaps" if stands_alone and own and " " in text else ""
