"""A rule described in Markdown, for the terminal and for docs/rules.md."""

from itertools import groupby

from gatewright.report.rules import Example, Rule
from gatewright.text.terminal import clipped, printable

_FILES_SHOWN = 3


def explanation(rule: Rule) -> str:
    under = f" With `--host {rule.hosts[0]}`:" if rule.hosts else ""
    return "\n\n".join(
        [
            f"## {rule.id}",
            f"{rule.explanation} Default: {rule.severity}.",
            f"Bad.{under}",
            _example(rule.bad),
            "Good.",
            _example(rule.good),
        ]
    )


def _example(files: Example) -> str:
    lines = []
    for path, text in list(files.items())[:_FILES_SHOWN]:
        lines.append(f"==> {path}")
        shown = printable(text.replace("\ufeff", "\\ufeff")).encode("utf-8", "backslashreplace").decode()
        for line, run in groupby(shown.splitlines()):
            repeats = len(list(run))
            lines += [clipped(line, 110)] * repeats if repeats < 3 else [line, f"(and {repeats - 1} lines more)"]
    if len(files) > _FILES_SHOWN:
        lines.append(f"(and {len(files) - _FILES_SHOWN} files more)")
    return "\n".join(f"    {line}".rstrip() for line in lines)
