"""A rule described in Markdown, for the terminal and for docs/rules.md."""

from difflib import SequenceMatcher
from itertools import groupby

from gatewright.report.rules import Example, Rule
from gatewright.text.terminal import clipped, printable

_FILES_SHOWN = 3
_LINES_SHOWN = 12


def explanation(rule: Rule) -> str:
    command = " ".join(["gatewright", rule.command, *(f"--host {host}" for host in rule.hosts)])
    return "\n\n".join(
        [
            f"## {rule.id}",
            f"{rule.explanation} Default: {rule.severity}, in `{command}`.",
            "Bad:",
            _example(rule.bad, rule.good),
            "Good:",
            _example(rule.good, rule.bad),
        ]
    )


def _example(files: Example, counterpart: Example) -> str:
    lines = []
    for path, text in list(files.items())[:_FILES_SHOWN]:
        shown = _printable_lines(text)
        if len(shown) > _LINES_SHOWN and path in counterpart:
            shown = _only_differences(shown, _printable_lines(counterpart[path]))
        if len(shown) > _LINES_SHOWN:
            shown = [*shown[:_LINES_SHOWN], "..."]
        lines += [f"==> {path}", *shown]
    if len(files) > _FILES_SHOWN:
        lines.append(f"(and {len(files) - _FILES_SHOWN} files more)")
    return "\n".join(f"    {line}".rstrip() for line in lines)


def _printable_lines(text: str) -> list[str]:
    """With invisible characters spelt out, and a line that is repeated many times given once."""
    shown = printable(text.replace("\ufeff", "\\ufeff")).encode("utf-8", "backslashreplace").decode()
    lines = []
    for line, group in groupby(shown.splitlines()):
        repeats = len(list(group))
        if repeats < 3:
            lines += [clipped(line, 110)] * repeats
        else:
            lines += [line, f"(and {repeats - 1} lines more)"]
    return lines


def _only_differences(lines: list[str], other: list[str]) -> list[str]:
    """The parts of a long example in which it differs from its counterpart."""
    shown = []
    for group in SequenceMatcher(None, lines, other).get_grouped_opcodes(2):
        start = group[0][1]
        end = group[-1][2]
        shown += ["...", *lines[start:end]]
    return shown or lines
