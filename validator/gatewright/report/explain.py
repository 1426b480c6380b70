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


def _example(files: Example, other: Example) -> str:
    lines = []
    for path, text in list(files.items())[:_FILES_SHOWN]:
        shown = _lines(text)
        if len(shown) > _LINES_SHOWN and path in other:
            shown = _differences(shown, _lines(other[path]))
        lines += [f"==> {path}", *(shown if len(shown) <= _LINES_SHOWN else [*shown[:_LINES_SHOWN], "..."])]
    if len(files) > _FILES_SHOWN:
        lines.append(f"(and {len(files) - _FILES_SHOWN} files more)")
    return "\n".join(f"    {line}".rstrip() for line in lines)


def _lines(text: str) -> list[str]:
    lines = []
    shown = printable(text.replace("\ufeff", "\\ufeff")).encode("utf-8", "backslashreplace").decode()
    for line, run in groupby(shown.splitlines()):
        repeats = len(list(run))
        lines += [clipped(line, 110)] * repeats if repeats < 3 else [line, f"(and {repeats - 1} lines more)"]
    return lines


def _differences(lines: list[str], other: list[str]) -> list[str]:
    """Of a long example, only where it differs from its counterpart."""
    groups = SequenceMatcher(None, lines, other).get_grouped_opcodes(2)
    return [line for group in groups for line in ["...", *lines[group[0][1] : group[-1][2]]]] or lines
