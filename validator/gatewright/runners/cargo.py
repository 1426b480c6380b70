"""Cargo's report: the line that Rust's test harness prints for each test."""

import os
import re
import shutil

from gatewright.runners.asking import Request
from gatewright.runners.console import plain
from gatewright.runners.results import Report

_PROGRAM = re.compile(r"(?m)^ +(?:Running (?:unittests )?(\S+) \(.*?([^/\\]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests \S+)$")
_NO_SUCH_TEST = re.compile(r"(?m)^error: no test target ")
_BEGIN = re.compile(r"(?m)^running \d+ tests?$")
_TOTAL = re.compile(r"(?m)^test result: \w+\. (\d+) passed;")
_TEST = re.compile(r"(?m)^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ?(.*)")
_FAILED_NAMES = re.compile(r"(?m)^failures:\n((?: {4}.+\n)+)\n\Z")
_CAPTURED = re.compile(r"(?m)^---- (.+) stdout ----\n")
_LINE_NUMBER = re.compile(r" ?\(line (\d+)\)")
_OVERFLOW = re.compile(r"(?m)^thread '(.+)'.* has overflowed its stack")
# An assertion with a message of its own looks like any other panic, so only the language's own panics are told apart.
_OTHER_PANIC = re.compile(
    r"(?m)panicked at .*\n(?:called `\w+::unwrap\(\)`|index out of bounds|attempt to |not (?:yet )?implemented)"
)


def ask(request: Request) -> None:
    """Put the wrapper before cargo. No variable makes `cargo test -q` name its tests."""
    if os.name == "posix" and shutil.which("cargo", path=request.original_environment.get("PATH", "")):
        request.prepend("PATH", str(request.make_wrapper("cargo").parent))


def read(request: Request) -> list[Report]:
    reports = []
    for _, printed in request.wrapper_reports("cargo"):
        reports += read_console(plain(printed))
        if _NO_SUCH_TEST.search(plain(printed)):
            reports.append(Report())
    return reports


def read_console(console: str) -> list[Report]:
    report = Report()
    has_begun = False
    position = 0
    while True:
        begin = _BEGIN.search(console, position)
        if not begin:
            return [report] if has_begun else []
        has_begun = True
        programs = _PROGRAM.findall(console, position, begin.start())
        place = ""
        if programs and programs[-1][0]:
            source, crate = programs[-1]
            place = f"{crate}/{source}::".replace("\\", "/")
        lines, total, position = _one_program(console, begin.end())
        count_before = len(report.results)
        _add_tests(report, place, lines, has_ended=bool(total))
        named = [result for result in report.results[count_before:] if result.outcome == "passed"]
        if total and len(named) < int(total[1]):
            return []  # the run was quiet, and not all tests are named


def _one_program(console: str, start: int) -> tuple[str, re.Match[str] | None, int]:
    """What a test program printed after its first line, its total, and where that ends. Nested runs are left out."""
    kept = ""
    depth = 0
    position = start
    for mark in re.compile(f"(?m){_BEGIN.pattern[4:]}|{_TOTAL.pattern[4:]}").finditer(console, start):
        if depth == 0:
            kept += console[position : mark.start()]
        position = mark.end()
        if mark[1] is None:
            depth += 1
        elif depth == 0:
            return kept, mark, position
        else:
            depth -= 1
    # It crashed, so what follows is the next program's.
    following = _PROGRAM.search(console, start)
    end = following.start() if following else len(console)
    return console[start:end], None, end


def _add_tests(report: Report, place: str, lines: str, *, has_ended: bool) -> None:
    listing, *captured = _CAPTURED.split(lines)
    messages = dict(zip(captured[::2], captured[1::2], strict=True))
    failed_names = _FAILED_NAMES.search(lines)
    failed = {name.strip() for name in failed_names[1].splitlines()} if failed_names else set()
    # With --nocapture a test's own output may stand where its outcome would, so the closing list decides.
    outcomes = dict(_TEST.findall(listing)) | dict.fromkeys(failed, "FAILED")
    crashed = _OVERFLOW.findall(lines)
    for name in sorted(outcomes.keys() | crashed, key=_order):
        # A doctest is named by its line, which moves with any change above it.
        stable_name = place + _LINE_NUMBER.sub("", name)
        outcome = outcomes.get(name, "")
        if name in crashed:
            report.add(stable_name, "errored", "The test has overflowed its stack.")
        elif outcome == "FAILED":
            message = messages.get(name, "").partition("\nfailures:\n")[0].strip()
            report.add(stable_name, "errored" if _OTHER_PANIC.search(message) else "failed", message)
        elif outcome.startswith("ignored"):
            report.add(stable_name, "skipped")
        elif has_ended or outcome == "ok":
            report.add(stable_name, "passed")


def _order(name: str) -> tuple[str, int]:
    number = _LINE_NUMBER.search(name)
    return _LINE_NUMBER.sub("", name), int(number[1]) if number else 0
