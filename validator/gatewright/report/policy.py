"""Which findings stand, and how severely: the configuration's `rules`, and suppressions in the file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import LOADED, Rule, rule_ids
from gatewright.text.markdown import Markdown
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import did_you_mean

UNUSED_SUPPRESSION = Rule(
    "unused-suppression",
    "warning",
    "A suppression silences nothing. Left in place, it would hide the next real finding there.",
    bad=skill_saying("<!-- gatewright: ignore broken-link -->\nSort the entries."),
    good=skill_saying("<!-- gatewright: ignore broken-link -- made by the build -->\nSee [the index](index.md)."),
)

# As in `<!-- gatewright: ignore broken-link, unknown-key`, or `# gatewright: ignore-file unknown-key` in a header.
_DIRECTIVE = lazy_pattern(
    r"(?P<opener><!--|#)[ \t]*gatewright:[ \t]*ignore(?P<whole_file>-file)?[ \t]+"
    r"(?P<rules>\w+(?:-\w+)*(?:[ \t]*,[ \t]*\w+(?:-\w+)*)*)",
    re.IGNORECASE,
)
_MEANT_AS_DIRECTIVE = lazy_pattern(r"<!-- *gatewright: *(?:ign|disable|allow|skip)", re.IGNORECASE)


class _Suppression(NamedTuple):
    """One rule that a directive names, the offset of that name, and the lines on which the rule is silenced."""

    rule: str
    offset: int
    lines: range

    def covers(self, finding: Finding) -> bool:
        return finding.rule == self.rule and finding.line in self.lines


def apply_policy(findings: Iterable[Finding], markdown: Markdown, levels: Mapping[str, str]) -> list[Finding]:
    """Apply one file's suppressions and the configured levels to that file's findings."""
    if not _may_have_directive(markdown):
        return apply_levels(findings, levels)

    suppressions = list(_read_suppressions(markdown))
    used: set[_Suppression] = set()
    standing = []
    for finding in findings:
        covering = [suppression for suppression in suppressions if suppression.covers(finding)]
        used.update(covering)
        if not covering:
            standing.append(finding)

    standing.extend(_check_malformed_directives(markdown))
    for suppression in suppressions:
        if suppression not in used and not _may_be_unused(suppression.rule, levels):
            standing.append(_report_unused(markdown, suppression))
    return apply_levels(standing, levels)


def _may_have_directive(markdown: Markdown) -> bool:
    """A quick test that clears most files. A directive is in the header, or else in an HTML comment."""
    source = markdown.source
    if source.has(b"<!--"):
        return b"gatewright:" in source.data.lower()
    return "gatewright:" in source.text[: markdown.body].lower()


def apply_levels(findings: Iterable[Finding], levels: Mapping[str, str]) -> list[Finding]:
    """Give each finding the severity that is configured for its rule, and drop those of rules that are off."""
    kept = []
    for finding in findings:
        level = levels.get(finding.rule)
        if level is None:
            if not _is_off_by_default(finding.rule):
                kept.append(finding)
        elif level == "error" and not finding.minor:
            kept.append(replace(finding, severity="error"))
        elif level != "off":
            kept.append(replace(finding, severity="warning"))
    return kept


def _is_off_by_default(rule_id: str) -> bool:
    rule = LOADED.get(rule_id)
    return rule is not None and rule.severity == "off"


def _read_suppressions(markdown: Markdown) -> Iterator[_Suppression]:
    source = markdown.source
    for directive in _DIRECTIVE.finditer(source.text):
        if not _is_in_comment(markdown, directive):
            continue
        if directive["whole_file"]:
            lines = range(1, len(source.lines) + 1)
        else:
            lines = _covered_lines(markdown, directive.start())
        for name in re.finditer(r"[\w-]+", directive["rules"]):
            yield _Suppression(name[0].lower(), directive.start("rules") + name.start(), lines)


def _is_in_comment(markdown: Markdown, directive: re.Match[str]) -> bool:
    """Whether a directive is in the header or in an HTML comment, as opposed to shown in the text."""
    if directive.start() < markdown.body:
        return True
    return directive["opener"] == "<!--" and markdown.context(directive.start()) == "comment"


def _covered_lines(markdown: Markdown, offset: int) -> range:
    """The lines that the directive at this offset covers.

    After other text, it covers its own line. Alone, it covers the next line of text, or a whole fence that begins
    there.
    """
    source = markdown.source
    first, _ = source.position(offset)
    before, _ = source.line_around(offset)
    if before.strip():
        return range(first, first + 1)

    last = first
    while last < len(source.lines):
        line = source.lines[last - 1].strip()
        if line and not _DIRECTIVE.match(line):
            break
        last += 1
    if offset >= markdown.body:
        fence = markdown.fence_at(source.offset(last))
        if fence:
            last, _ = source.position(fence.end - 1)
    return range(first, last + 1)


def _check_malformed_directives(markdown: Markdown) -> Iterator[Finding]:
    source = markdown.source
    for found in _MEANT_AS_DIRECTIVE.finditer(source.text):
        offset = found.start()
        if not _DIRECTIVE.match(source.text, offset) and markdown.context(offset) == "comment":
            help = "Write `<!-- gatewright: ignore RULE -->`."
            yield UNUSED_SUPPRESSION.at(source, offset, "This suppresses nothing.", help)


def _may_be_unused(rule_id: str, levels: Mapping[str, str]) -> bool:
    """Whether a suppression of this rule may be needed under another configuration or installation."""
    if levels.get(rule_id) == "off":
        return True
    rule = LOADED.get(rule_id)
    return rule is not None and rule.depends_on_installation


def _report_unused(markdown: Markdown, suppression: _Suppression) -> Finding:
    if suppression.rule in rule_ids():
        message = f"Nothing here breaks `{suppression.rule}`."
        help = "Remove the suppression."
    else:
        message = f"There is no rule `{suppression.rule}`, so this suppresses nothing."
        help = did_you_mean(suppression.rule, rule_ids()) or "`gatewright explain` lists the rules."
    return UNUSED_SUPPRESSION.at(markdown.source, suppression.offset, message, help)
