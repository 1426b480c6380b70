"""What Claude Code does to a body before the model sees it: it fills in arguments and runs inline shell commands."""

import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from gatewright.text.patterns import lazy_pattern

# The number in `$1`. One with decimals or thousands, as in `$1.50` or `$1,000`, is taken for a price.
_POSITION = r"(?P<index>0|[1-9]\d{0,5})(?!\w|\.\d|,\d{3}(?!\d))"
_POSITIONAL_PLACEHOLDER = lazy_pattern(rf"\${_POSITION}", re.ASCII)
# Claude Code leaves the fields of a simple awk program alone, as in `awk '{print $1}'`.
_SIMPLE_AWK = lazy_pattern(r"""awk (?:-F ?\S+ )?'\{ ?print \$\d+(?:,? ?\$\d+)* ?\}'""")
# It also leaves what looks like a spreadsheet's cell, as in `B$2` and `$AC$2`. This matches at the last dollar sign.
_AFTER_A_COLUMN = lazy_pattern(r"(?<=(?<![\w/-])[A-Z])|(?<=(?<![\w/-])[A-Z]{2})", re.ASCII)
_SHELL_FENCE = lazy_pattern(r"```!\s*(?P<command>.*?)```", re.DOTALL)
_SHELL_OR_CODE_SPAN = lazy_pattern(
    r"""
      !(?<!\S!)`(?P<command>[^`]+)`  # !`command`, after a space or at the start
    | `(?<!``)[^`\n]+`               # a code span, which is matched only to skip it
    """,
    re.VERBOSE,
)


class ShellCommand(NamedTuple):
    """A shell command in a body."""

    offset: int
    command: str
    is_fence: bool
    """Whether it is in a fenced block, rather than inline."""


def positional_placeholders(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    """Each `$N` that Claude Code replaces when it is given enough arguments."""
    for found in _POSITIONAL_PLACEHOLDER.finditer(text, start):
        if not _is_escaped(text, found.start()) and not _is_spared(text, found.start()):
            yield found


def argument_names(value: Any) -> list[str]:
    """The usable names in the value of an `arguments` key."""
    if isinstance(value, str):
        value = value.split()
    if not isinstance(value, list):
        return []
    return [name for name in value if isinstance(name, str) and name and not name.isdigit()]


def with_arguments(body: str, typed: str, names: list[str]) -> str:
    """A body with its placeholders filled in from what was typed after the command."""
    typed = typed.replace("!`", "\\! `")  # so that an argument cannot become an inline command
    words = _split_arguments(typed)
    used_arguments = False

    def replace(placeholder: re.Match[str]) -> str:
        nonlocal used_arguments
        written = placeholder[0]
        backslash = written.partition("$")[0]
        dollar = placeholder.start() + len(backslash)
        if _is_escaped(body, dollar):
            return written[1:]
        value = _argument_for(placeholder, typed, words, names)
        if value is None or (placeholder["index"] and _is_spared(body, dollar)):
            return written
        used_arguments = True
        return backslash + value

    filled = _placeholder_pattern(names).sub(replace, body)
    if typed and not used_arguments:
        return f"{filled}\n\nARGUMENTS: {typed}"
    return filled


def _split_arguments(typed: str) -> list[str]:
    try:
        return shlex.split(typed)
    except ValueError:
        return typed.split()


def _placeholder_pattern(names: list[str]) -> re.Pattern[str]:
    """A pattern for any placeholder, with the backslash before it if it has one."""
    any_name = "|".join(re.escape(name) for name in names)
    if not any_name:
        any_name = "(?!)"  # matches nothing
    forms = [
        rf"(?P<name>{any_name})(?![\w\[])",
        r"ARGUMENTS\[(?P<item>\d{1,6})\]",
        "ARGUMENTS",
        _POSITION,
        r"(?=\d)",  # a price is not filled in, but still loses a backslash that escapes it
    ]
    return re.compile(rf"\\?\$(?:{'|'.join(forms)})", re.ASCII)


def _argument_for(placeholder: re.Match[str], typed: str, words: list[str], names: list[str]) -> str | None:
    """The text that replaces a placeholder, or None if the placeholder stays as it is."""
    if placeholder[0].endswith("$"):  # a price
        return None
    if placeholder["name"]:
        index = names.index(placeholder["name"])
        if index >= len(words):
            return ""
        return words[index]
    number = placeholder["index"] or placeholder["item"]
    if not number:
        return typed
    if int(number) >= len(words):
        return None
    return words[int(number)]


def inline_shell(text: str, start: int = 0) -> Iterator[ShellCommand]:
    """The commands that run when the body is loaded. Only a code span in single backticks keeps one from running."""
    if "```!" in text:
        for found in _SHELL_FENCE.finditer(text, start):
            yield ShellCommand(found.start(), found["command"].strip(), is_fence=True)
    if "!`" in text:
        for found in _SHELL_OR_CODE_SPAN.finditer(text, start):
            command = found["command"]
            if command and command.strip():
                yield ShellCommand(found.start(), command.strip(), is_fence=False)


def _is_escaped(text: str, dollar: int) -> bool:
    """Whether exactly one backslash comes before the dollar sign at this offset."""
    return text.endswith("\\", 0, dollar) and not text.endswith("\\\\", 0, dollar)


def _is_spared(text: str, dollar: int) -> bool:
    """Whether Claude Code takes the `$N` at this offset for a cell's row or for a field in awk."""
    return bool(_AFTER_A_COLUMN.match(text, dollar)) or _is_in_simple_awk(text, dollar)


def _is_in_simple_awk(text: str, dollar: int) -> bool:
    start = text.rfind("awk ", max(0, dollar - 200), dollar)
    if start < 0:
        return False
    program = _SIMPLE_AWK.match(text, start)
    return program is not None and dollar < program.end()
