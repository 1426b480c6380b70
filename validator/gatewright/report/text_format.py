"""A report as text for a terminal."""

import re
from collections import Counter, defaultdict

from gatewright.report import style
from gatewright.report.finding import Finding, Report, Severity
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import counted, display_width, one_line

_MIN_GROUP_SIZE = 4
_MAX_REPEATS_SHOWN = 10
# The parts in which two messages of one sort may differ: names, quotations, numbers and the targets of links.
_PARTICULARS = lazy_pattern(r"`[^`]*`|“[^”]*”|\d[\d,]*|(?<=link to )\S+")


def render_text(report: Report, *, colour: bool, brief: bool) -> str:
    paragraphs = []
    if brief:
        for first, *repeats in _group_repeats(report.findings):
            lines = _finding_lines(first, colour) + _repeat_lines(first, repeats)
            paragraphs.append("\n".join(lines))
        if len(report.findings) > 1:
            paragraphs.append(_counts_by_rule(report))
    else:
        for finding in report.findings:
            paragraphs.append("\n".join(_finding_lines(finding, colour)))
    paragraphs.append(summary(report))
    return "\n\n".join(paragraphs)


def summary(report: Report) -> str:
    """The last line of a report."""
    checked = counted(report.files, "file")
    if report.kinds:
        kinds = ", ".join(counted(number, kind) for kind, number in report.kinds.items())
        checked += f" ({kinds})"
    warnings = counted(report.warnings, "warning")
    if report.unshown:
        warnings += " (not shown)"

    sentences = [f"Checked {checked}: {counted(report.errors, 'error')}, {warnings}."]
    if report.comparison:
        ref, commit, left_out = report.comparison
        sentences.append(f"That is what is new since {one_line(ref)} ({commit[:7]}).")
        if left_out:
            sentences.append(f"The base already had {left_out:,} more.")
    if report.citations:
        sentences.append(f"Looked up {counted(report.citations, 'citation')} of lines.")
    if report.fixed:
        sentences.append(f"Repaired {counted(report.fixed, 'file')}.")
    if report.baselined:
        sentences.append(f"The baseline has {report.baselined} more.")
    if report.minor:
        sentences.append(f"--pedantic adds {counted(report.minor, 'minor finding')}.")
    fixable = [finding for finding in report.findings if finding.fixable]
    if fixable:
        sentences.append(f"--fix repairs {len(fixable)}.")
    return " ".join(sentences)


def _finding_lines(finding: Finding, colour: bool) -> list[str]:
    def paint(text: str, role: style.Role) -> str:
        if not colour:
            return text
        return style.paint(text, role)

    place = paint(f"{one_line(finding.path)}:{finding.line}:{finding.column}:", "strong")
    severity = paint(finding.severity, finding.severity)
    lines = [f"{place} {severity} [{finding.rule}] {one_line(finding.message)}"]
    if finding.minor:
        lines[0] += paint(" (minor)", "quiet")
    if finding.excerpt.strip():
        excerpt = finding.excerpt.replace("\t", " ")
        numbered_margin = paint(f"{finding.line:>5} |", "quiet")
        lines.append(f"{numbered_margin} {one_line(excerpt)}")

        margin = paint("      |", "quiet")
        indent = " " * display_width(one_line(excerpt[: finding.caret]))
        caret = paint("^", finding.severity)
        lines.append(f"{margin} {indent}{caret}")
    lines.append(f"      {paint('help:', 'quiet')} {one_line(finding.help)}")
    return lines


def _group_repeats(findings: list[Finding]) -> list[list[Finding]]:
    """Put together the findings that are likely to have one cause, in the order of each group's first.

    Findings with the same message make a group. Of the rest, so do those that differ only in a name or a number.
    """
    by_message = defaultdict(list)
    for finding in findings:
        by_message[finding.rule, finding.severity, finding.minor, finding.message].append(finding)

    groups = []
    by_wording = defaultdict(list)
    for same in by_message.values():
        if len(same) >= _MIN_GROUP_SIZE:
            groups.append(same)
            continue
        for finding in same:
            wording = _PARTICULARS.sub("", finding.message)
            by_wording[finding.rule, finding.severity, finding.minor, wording].append(finding)

    for similar in by_wording.values():
        if len(similar) >= _MIN_GROUP_SIZE:
            groups.append(sorted(similar, key=_place))
        else:
            groups.extend([finding] for finding in similar)
    return sorted(groups, key=lambda group: _place(group[0]))


def _place(finding: Finding) -> tuple[str, int, int]:
    return finding.path, finding.line, finding.column


def _repeat_lines(first: Finding, repeats: list[Finding]) -> list[str]:
    """A line for each repeat of a finding, with its place and the names in which it differs."""
    lines = []
    for finding in repeats[:_MAX_REPEATS_SHOWN]:
        names = [name for name in re.findall("`[^`]*`", finding.message) if name not in first.message]
        line = f"      also: {finding.path}:{finding.line}:{finding.column} {' '.join(names)}"
        lines.append(one_line(line.rstrip()))
    unshown = repeats[_MAX_REPEATS_SHOWN:]
    if unshown:
        paths = {finding.path for finding in unshown}
        lines.append(f"      and {len(unshown)} more in {counted(len(paths), 'file')}, which --all shows")
    return lines


def _counts_by_rule(report: Report) -> str:
    """A table of the rules that fired: errors before warnings, and the commonest first."""
    counts = Counter((finding.severity, finding.rule) for finding in report.findings)

    def order(key: tuple[Severity, str]) -> tuple[str, int, str]:
        severity, rule = key
        return severity, -counts[key], rule

    lines = [f"{counts[severity, rule]:>5} {severity:<7} {rule}" for severity, rule in sorted(counts, key=order)]
    return "\n".join(lines)
