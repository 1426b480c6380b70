"""Whether Claude Code finds the header, and gets from it the values that the author wrote."""

from collections.abc import Iterator
from typing import Any

from gatewright.hosts.claude.header import quoted_by_repair, read_header
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.rules.quoting import QUOTE_IT, invalid_entries, quote_invalid_values, quote_value
from gatewright.lint.unit import Unit
from gatewright.report.examples import SKILL, skill, skill_with
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.header import TEXT_KEYS, Entry, Header
from gatewright.text.patterns import lazy_pattern
from gatewright.text.source import Edit
from gatewright.text.terminal import clipped
from gatewright.text.validation import schema
from gatewright.text.yaml_values import as_text

HEADER_NOT_FOUND = Rule(
    "header-not-found",
    "error",
    "The header is not where Claude Code looks for it. Exactly `---` must be the first line, and another must close "
    "it. Otherwise the keys are sent to the model as text.",
    bad={SKILL: "\n" + skill()[SKILL]},
    good=skill(body="Sort the entries.\n\n---\n\nname: is a key in the changelog."),
)
HEADER_ENDS_EARLY = Rule(
    "header-ends-early",
    "error",
    "Three dashes inside the header end it. Claude Code stops at the next `---` anywhere, even in the middle of a "
    "line or inside quotes.",
    bad=skill("description: Tidies the log --- use with care."),
    good=skill("description: Tidies the log -- use with care."),
)
HEADER_INVALID = Rule(
    "header-invalid",
    "error",
    "Claude Code cannot parse the header, even after its own repair. A skill still loads, with every key lost; an "
    "agent is dropped.",
    bad=skill("description: Tidies the following:"),
    good=skill("description: Use when: a release is near."),
)
SPOILT_BY_REPAIR = Rule(
    "header-spoilt-by-repair",
    "error",
    "Claude Code's repair of one line spoils another. When a header is not YAML, the host quotes every one-line "
    "value with a special character in it, which turns comments into text and breaks block scalars.",
    bad=skill("description: >\n  Tidies the changelog.\nargument-hint: [from] [to]"),
    good=skill('description: >\n  Tidies the changelog.\nargument-hint: "[from] [to]"'),
)
CUT_BY_COMMENT = Rule(
    "value-cut-by-comment",
    "error",
    "A space and `#` cut an unquoted value short. YAML takes the rest of the line for a comment.",
    bad=skill("description: Posts notes to #releases."),
    good=skill("description: Posts notes on C# and issue#4."),
)
VALUE_ALTERED = Rule(
    "value-altered",
    "error",
    "YAML reads part of an unquoted value as syntax. A leading `&word` or `!word` vanishes, and text in brackets or "
    "braces becomes a list or a mapping.",
    bad=skill("description: !important tidies the changelog."),
    good=skill("description: Important! Tidies [old] entries & more."),
)
DUPLICATE_KEY = Rule(
    "duplicate-key",
    "warning",
    "A key is given twice. Claude Code keeps the last; Codex and OpenCode drop the skill.",
    bad=skill_with("description: Sorts it too."),
    good=skill_with("metadata:\n  description: For the catalogue."),
)

_MOST_OF_A_VALUE = 0.9
_INDENT_IT = "Indent this line under its key, or close the header above it."
_NEW_PARAGRAPH = lazy_pattern(r"\n\n[^\s<]")
_UNINDENTED_LINE = lazy_pattern(r"\n(?=[^\s#\]}-])")
# The backslash in a Windows path such as `C:\temp`, where YAML reads `\t` as a tab.
_ESCAPE_IN_PATH = lazy_pattern(r":(?<=\b[A-Z]:)(?P<backslash>\\)[abefnrtv]")
_COMMENT_START = lazy_pattern(r"(?:^|(?<=\s))#(?P<attached>\S?)")


def check(unit: Unit) -> Iterator[Finding]:
    header = unit.written_header
    claude = unit.claude
    if not header or not (header.entries or claude.outcome.failed):
        return
    if not claude.bounds:
        yield _not_found(unit, header)
    elif claude.bounds.end < _intended_end(header) and not _is_closed_on_last_line(unit, header, claude.bounds.end):
        yield _ends_early(unit, header, claude.bounds.end)
    elif claude.outcome.failed or not claude.fields:
        yield from _explain_parse_failure(unit, header)
    else:
        yield from _check_duplicate_keys(unit)
        yield from _check_values(unit, header)


def header_offset(unit: Unit, line: int, column: int) -> int:
    """The offset in the file of a line and column in the header, as the host parsed it."""
    first_line = 1
    if unit.claude.bounds:
        first_line, _ = unit.source.position(unit.claude.bounds.start)
    return unit.source.offset(first_line + line - 1, column)


def _intended_end(header: Header) -> int:
    if header.close is None:
        return header.body
    return header.close


def _is_closed_on_last_line(unit: Unit, header: Header, end: int) -> bool:
    """Whether the only closing dashes follow the last value without a line break, so that nothing is lost."""
    return header.close is None and unit.source.text[end : header.body].strip() == "---"


def _consequence(unit: Unit) -> str:
    """What Claude Code does with this file when it cannot read the header."""
    if unit.kind == "rule file":
        return "it loses `paths`, and loads this rule in every conversation"
    if unit.kind == "output style":
        return "it loses every key, and names this style after its file"
    if unit.kind == "agent" and unit.pack.plugin:
        return "the agent loses every key and gets every tool"
    if unit.kind == "agent":
        return "it drops this agent"

    if unit.pack.plugin:
        return f"it loses every key, and does not tell the model of this {unit.kind}"

    loss = f"it loses every key and describes this {unit.kind} as “{clipped(unit.claude.description, 40)}”"
    if unit.entry("disable-model-invocation"):
        loss += ", which the model can now start"
    return loss


def _not_found(unit: Unit, header: Header) -> Finding:
    text = unit.source.text
    above = text[: header.start]
    first_line = text[header.start :].partition("\n")[0]
    opener = first_line.strip()
    edits = []
    if above.strip():
        cause = "there is text above it"
        help = "Move that text below the header."
    elif above or first_line[0] in " \t":
        cause = "the file begins with a blank line or a space"
        help = "Make `---` the very first characters."
        edits = [Edit(0, text.index(opener), "")]
    elif opener != "---":
        cause = f"it opens with `{clipped(opener)}`"
        help = "Open and close it with exactly `---`."
    else:
        cause = "nothing closes it"
        help = "Add a line with `---` after the last key."
    message = f"Claude Code does not see this header, because {cause}: {_consequence(unit)}."
    return HEADER_NOT_FOUND.at(unit.source, 0, message, help, edits=edits)


def _ends_early(unit: Unit, header: Header, end: int) -> Finding:
    lost = [entry.key for entry in header.entries if entry.start > end]
    missed_key = unit.claude.agent_fault[0] if unit.claude.agent_fault else None
    if unit.claude.outcome.failed or missed_key in lost:
        consequence = _consequence(unit)
    else:
        consequence = "the rest spills into the body"
        if lost:
            consequence += " and it loses " + ", ".join(f"`{key}`" for key in lost)
    message = f"Claude Code ends the header at these dashes, so {consequence}."
    return HEADER_ENDS_EARLY.at(unit.source, end, message, "Use other punctuation. Quotes do not protect them.")


def _explain_parse_failure(unit: Unit, header: Header) -> Iterator[Finding]:
    message = f"Claude Code cannot parse this header, so {_consequence(unit)}."
    beyond_repair = [entry for entry in header.entries if not read_header(entry.text).fields]
    for entry in beyond_repair:
        offset, help = _locate_fault(entry)
        if help == _INDENT_IT and entry is not beyond_repair[0]:
            continue  # what looks like a further key is more of the same unindented text
        if entry is header.entries[-1] and _NEW_PARAGRAPH.search(entry.written):
            offset = header.start
            help = "It runs on into the body. Add a line with `---` after the last key."
        yield HEADER_INVALID.at(unit.source, offset, message, help, edits=quote_value(entry))
    if beyond_repair:
        return

    invalid = invalid_entries(header)
    if invalid:
        yield from _explain_failed_repair(unit, header, invalid)
        return

    error = unit.claude.outcome.error
    offset = header.start
    if error:
        offset = header_offset(unit, *error.position)
    help = f"Write one `key: value` to a line ({error or 'no key found'})."
    yield HEADER_INVALID.at(unit.source, offset, message, help)


def _explain_failed_repair(unit: Unit, header: Header, invalid: list[Entry]) -> Iterator[Finding]:
    """Each invalid entry could be repaired alone, but the repair breaks an entry that was sound."""
    spoilt = "the header"
    for entry in header.entries:
        first_line = entry.text.partition("\n")[0]
        if entry not in invalid and quoted_by_repair(first_line) is not None:
            spoilt = f"`{entry.key}`"
            break

    message = f"This value is not YAML, and Claude Code's repair of it fails on {spoilt}, so {_consequence(unit)}."
    for entry in invalid:
        yield SPOILT_BY_REPAIR.at(unit.source, entry.value_start, message, QUOTE_IT, edits=quote_value(entry))


def _locate_fault(entry: Entry) -> tuple[int, str]:
    """The offset at which an entry goes wrong, and the remedy."""
    first_line, *other_lines = entry.written.split("\n")
    if first_line and entry.source_text[entry.value_start - 1] == ":":
        return entry.value_start, "Put a space after the colon."
    if not other_lines and first_line.startswith(("'", '"')):
        return entry.value_start, QUOTE_IT + ' Write a double quote inside it as \\".'
    if not other_lines:
        return entry.value_start, QUOTE_IT

    unindented = _UNINDENTED_LINE.search(entry.written)
    if unindented and first_line.startswith('"') and not first_line[1:].rstrip().endswith('"'):
        return entry.value_start + unindented.end(), "Indent every line of this quoted value."
    if unindented:
        return entry.value_start + unindented.end(), _INDENT_IT
    if first_line and not entry.is_block_scalar:
        return entry.value_start, f"Write `{entry.key}: |` and indent all of the text below it."

    error = read_header(entry.text).error
    offset = entry.start
    if error:
        line, column = error.position
        lines_above = entry.text.split("\n")[: line - 1]
        offset += sum(len(text) + 1 for text in lines_above) + column - 1
    return min(offset, entry.end), f"Quote this value or mend its indentation ({error})."


def _check_duplicate_keys(unit: Unit) -> Iterator[Finding]:
    for path, (line, column) in unit.claude.outcome.parsed.duplicates:
        message = f"`{clipped(str(path[-1]))}` is given twice, and Claude Code keeps only the last."
        yield DUPLICATE_KEY.at(
            unit.source, header_offset(unit, line, column), message, "Remove one of them.", minor=path == ("color",)
        )


def _check_values(unit: Unit, header: Header) -> Iterator[Finding]:
    """Compare the value that Claude Code gets for each key with what the author wrote."""
    fields = unit.claude.fields
    last_entries = {entry.key: entry for entry in header.entries}
    for key, entry in last_entries.items():
        if key not in fields:
            continue
        if key in TEXT_KEYS:
            yield from _check_backslashes(unit, entry)
            if not _is_read_as_meant(entry, fields[key]):
                yield from _explain_altered_text(unit, header, entry, fields[key])
        elif unit.claude.outcome.repaired and entry.is_valid and fields[key] != entry.parsed_alone:
            yield _spoilt_value(unit, header, key, entry)


def _spoilt_value(unit: Unit, header: Header, key: str, entry: Entry) -> Finding:
    invalid = invalid_entries(header)
    cause = "another line"
    if invalid:
        cause = f"`{invalid[0].key}`"
    text = clipped(as_text(unit.claude.fields[key]))
    return SPOILT_BY_REPAIR.at(
        unit.source,
        entry.value_start,
        f"Because {cause} is not YAML, Claude Code reads `{key}` as the text “{text}”.",
        f"Put the value of {cause} in double quotes.",
        edits=quote_invalid_values(header),
        minor=not _has_effect(unit, key),
    )


def _has_effect(unit: Unit, key: str) -> bool:
    if key in ("metadata", "license") or unit.kind not in PROMPTS:
        return False
    return key in schema(unit.kind)["properties"]


def _check_backslashes(unit: Unit, entry: Entry) -> Iterator[Finding]:
    if not entry.written.startswith('"') or ":\\" not in entry.written:
        return
    match = _ESCAPE_IN_PATH.search(entry.written)
    if match:
        message = "Inside double quotes a backslash is an escape, so Claude Code reads a control character here."
        offset = entry.value_start + match.start("backslash")
        yield VALUE_ALTERED.at(unit.source, offset, message, "Use single quotes.")


def _is_read_as_meant(entry: Entry, value: Any) -> bool:
    written = entry.written
    if not written or value == written or written.startswith(('"', "'", "|", ">")):
        return True
    if isinstance(value, list | dict) and written.startswith("\n"):
        return True  # a list or a table on lines of its own, whose comments are comments
    if as_text(value).split() == entry.intended_value.split():
        return True
    return entry.key == "argument-hint" and isinstance(value, list)


def _explain_altered_text(unit: Unit, header: Header, entry: Entry, value: Any) -> Iterator[Finding]:
    written = entry.written
    comment = _COMMENT_START.search(entry.without_comment)
    if comment:
        effect = f"gets no `{entry.key}`"
        if value:
            effect = f"gets only “{clipped(as_text(value))}”"
        message = f"YAML reads the rest of this line as a comment, so Claude Code {effect}."
        offset = entry.value_start + comment.start()
        doubtful = not comment["attached"] or entry.key in ("compatibility", "license")  # these are only for people
        minor = entry.key == "description" and _loses_little(unit, entry, as_text(value))
        edits = quote_value(entry)
        yield CUT_BY_COMMENT.at(unit.source, offset, message, QUOTE_IT, edits=edits, doubtful=doubtful, minor=minor)
    elif written.startswith(("&", "!")) and not written.startswith("!!") and not _has_alias(header, entry):
        word = written.split()[0]
        message = f"YAML reads `{clipped(word)}` as syntax, so Claude Code loses it from `{entry.key}`."
        yield VALUE_ALTERED.at(unit.source, entry.value_start, message, QUOTE_IT, edits=quote_value(entry))
    elif written.startswith(("[", "{")) and entry.key == "description":
        shape = "list" if isinstance(value, list) else "mapping"
        effect = "ignores the description"
        if unit.claude.agent_fault:
            effect = "drops this agent"
        message = f"YAML reads this as a {shape}, so Claude Code {effect}."
        yield VALUE_ALTERED.at(unit.source, entry.value_start, message, QUOTE_IT, edits=quote_value(entry))


def _loses_little(unit: Unit, entry: Entry, kept: str) -> bool:
    """Whether a description that is cut short loses only its last few words, or is shown only in a menu."""
    if not kept:
        return False
    return len(kept) >= _MOST_OF_A_VALUE * len(entry.written) or not unit.claude.model_may_call


def _has_alias(header: Header, entry: Entry) -> bool:
    """Whether a `*name` elsewhere in the header shows that this value's `&name` is meant as an anchor."""
    anchor = entry.written.split()[0]
    alias = f"*{anchor[1:]}"
    return any(other.written.strip() == alias for other in header.entries)
