"""Refuses proofs that would hold and yet show nothing of what the code does."""

import re
from pathlib import Path, PurePath

from gatewright.config import Config
from gatewright.documents.proofs import Proof
from gatewright.text.file_names import is_test
from gatewright.text.rust_tests import inline_tests
from gatewright.text.shell import split_commands

_PROSE_FILE = re.compile(r"(?i)\.(?:mdx?|markdown|rst|txt|adoc|org|tex|[1-9])$|(?:^|/)(?:readme|licen[sc]e|changelog)$")
_PYTHON_OR_JAVASCRIPT_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?)$")
# Programs that read a file's text, and shell builtins that run nothing.
_TEXT_TOOL = re.compile(
    r"[ef]?grep|rg|ag|diff|cmp|comm|cat|head|tail|sed|awk|wc|cut|tr|sort|uniq|(?:md5|sha\d*|ck)sum|git"
    r"|test|\[\[?|echo|printf|cd|true|false|exit|set"
)
# The words before the program in `env LANG=C grep`.
_WRAPPER = re.compile(r"env|command|\w+=.*")
# The program in `$(./app)`. `$(...)` is what `split_commands` leaves of a substitution that it has read.
_SUBSTITUTED_PROGRAM = re.compile(r"(?:\$\(|`)\s*(?!\.\.\.)([^\s)`]+)")


class UnsoundError(Exception):
    """A proof does not hold. The message says why, and what to do."""


def refuse_test_file(name: str, original: Path, config: Config) -> None:
    """`name` starts from the project's root, and `original` is the file in the person's own tree."""
    if is_test(name) or config.declares_as_test(str(original)):
        raise UnsoundError(f"The break is in {name}, which belongs to the tests. Break the code that they test.")


def refuse_inline_test(path: str, text: str, start: int, end: int) -> None:
    """Refuse a break in Rust's unit tests, which are kept in the file that they test."""
    if not path.endswith(".rs"):
        return
    for tests in inline_tests(text):
        if tests.start < end and start < tests.end:
            raise UnsoundError(f"The break is in the tests of {path}. Break the code that they test.")


def refuse_text_search(proof: Proof) -> None:
    """Refuse a test that reads the broken code and does not run it. Prose can only be read, so that is allowed."""
    code_paths = [hunk.path for hunk in proof.breaks if not _PROSE_FILE.search(hunk.path)]
    if not code_paths:
        return
    programs = _programs(proof.command)
    uses_only_text_tools = all(_TEXT_TOOL.fullmatch(program) for program in programs)
    reads_inline = len(programs) == 1 and all(_is_only_read(path, proof.command) for path in code_paths)
    if uses_only_text_tools or reads_inline:
        raise UnsoundError("TEST only reads the text of the code, so any edit would fail it. Name a test that runs it.")


def _is_only_read(path: str, command: str) -> bool:
    """Whether an inline script opens a module and never runs it: `python -c "assert 'x' in open('app.py').read()"`."""
    if not _PYTHON_OR_JAVASCRIPT_FILE.search(path):
        return False
    opening = rf"""(?:open|Path|readFileSync)\(\\?['"](?:\./)?{re.escape(path)}"""
    rest, times_opened = re.subn(opening, "", command)
    module = re.escape(PurePath(path).stem)
    return times_opened > 0 and not re.search(rf"\b(?:exec|eval|{module})\b", rest)


def _programs(script: str) -> list[str]:
    """The program of each command in a shell script, those in substitutions included."""
    programs = []
    for command in split_commands(script):
        programs += _SUBSTITUTED_PROGRAM.findall(command.stdin)  # a here-document comes as it was written
        words = [word for word in command.words if not _WRAPPER.fullmatch(word)]
        if not words:
            continue
        program = words[0]
        # Any other folder is kept, since `scripts/test` is the project's own program whatever its name.
        if program.startswith(("/bin/", "/usr/bin/")):
            program = PurePath(program).name
        programs.append(program)
    return programs
