"""Go's report: the lines that a test program prints with -test.v."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from gatewright.runners.asking import Request
from gatewright.runners.results import Report, TestOutcome

_OUTCOMES: dict[str, TestOutcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
# A test's own output need not end its line before these.
_TURN = re.compile(r"(?:^|(?<=\S))=== (RUN|PAUSE|CONT|NAME) +(\S*)$")
_END = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_BENCHMARK = re.compile(r"(Benchmark\S*?)(?:-\d+)?\s+\d+\s+[\d.]+ \S+/op")
_CRASH = re.compile(r"(?m)^(?:panic|fatal error): .*")
_PACKAGE = re.compile(r"(?m)^(?:ok  |\?   )\t\S+.*")


def ask(request: Request) -> None:
    """Have Go run each test program through the wrapper. -json would also change what `go list` and `go env` print."""
    flags = ["-test.count=1"]  # or Go's cache would stand in for a run
    if os.name == "posix" and not re.search(r"[\s'\"]", str(request.folder)):
        flags.append(f"-exec={request.make_wrapper('go')}")
    else:
        flags.append("-test.v")
    if not request.original_environment.get("GOFLAGS"):
        flags += _stored_flags(request.original_environment)
    request.prepend("GOFLAGS", " ".join(flags), " ")
    if _is_build_cache_read_only(request.original_environment):
        request.set("GOCACHE", os.path.join(tempfile.gettempdir(), f"gatewright-go-build-{os.getuid()}"))


def _is_build_cache_read_only(environment: Mapping[str, str]) -> bool:
    """As it is in an agent's sandbox. Go cannot build without it."""
    if os.name != "posix":
        return False
    home = environment.get("HOME", "")
    caches = environment.get("XDG_CACHE_HOME") or f"{home}/.cache"
    if sys.platform == "darwin":
        caches = f"{home}/Library/Caches"
    cache = Path(environment.get("GOCACHE") or f"{caches}/go-build").absolute()
    nearest = next(folder for folder in (cache, *cache.parents) if os.path.exists(folder))
    return not os.access(nearest, os.W_OK)


def _stored_flags(environment: Mapping[str, str]) -> list[str]:
    """What `go env -w GOFLAGS=...` has stored, which the variable would hide."""
    home = environment.get("HOME", "")
    if sys.platform == "win32":
        settings = environment.get("APPDATA", "")
    elif sys.platform == "darwin":
        settings = f"{home}/Library/Application Support"
    else:
        settings = environment.get("XDG_CONFIG_HOME") or f"{home}/.config"
    try:
        text = Path(environment.get("GOENV") or f"{settings}/go/env").read_text("utf-8", "replace")
    except OSError:
        return []
    return re.findall(r"(?m)^GOFLAGS=(.+)", text)[-1:]


def read(request: Request) -> list[Report]:
    # Packages run side by side, so only their folders give them a stable order.
    runs = sorted(request.wrapper_reports("go"), key=lambda run: run[0])
    return [_report(printed, "" if folder == "." else f"{folder}::") for folder, printed in runs]


def read_console(console: str) -> list[Report]:
    if re.search(r"(?m)^=== RUN ", console):
        return [_report(console, "")]
    packages = _PACKAGE.findall(console)
    is_idle = all(line.endswith(("[no test files]", "[no tests to run]")) for line in packages)
    if packages and is_idle and "--- FAIL: " not in console:
        return [Report()]
    return []


def _read_lines(printed: str) -> tuple[list[tuple[str, TestOutcome, str]], list[str]]:
    """The name, outcome and output of each test that ended, and the names of those that were still running."""
    running: dict[str, list[str]] = {}
    paused = set()
    ended: list[tuple[str, TestOutcome, str]] = []
    current = ""
    for line in re.sub("[\x0e\x0f\x16]", "", printed).splitlines():  # these mark lines for -json
        turn, end, benchmark = _TURN.search(line), _END.search(line), _BENCHMARK.match(line)
        if turn:
            current = turn[2]
            paused.discard(current)
            if turn[1] == "RUN":
                running[current] = []
            elif turn[1] == "PAUSE":
                paused.add(current)
        elif end and end[2] in running:
            ended.append((end[2], _OUTCOMES[end[1]], "\n".join(running.pop(end[2]))))
        elif benchmark:
            ended.append((benchmark[1], "passed", ""))
        elif current in running:
            running[current].append(line.strip())
    return ended, [name for name in running if name not in paused]


def _report(printed: str, place: str) -> Report:
    ended, unfinished = _read_lines(printed)
    crash = _CRASH.search(printed)
    # Go passes a test whose subtests were all skipped, or were all left out by -run.
    parents = {name.rpartition("/")[0] for name, _, _ in ended}
    busy_parents = {name.rpartition("/")[0] for name, outcome, _ in ended if outcome != "skipped"}
    idle = parents - busy_parents
    is_one_package = len(_PACKAGE.findall(printed)) <= 1
    matched_nothing = is_one_package and "\ntesting: warning: no tests to run\n" in printed
    report = Report()
    for name, outcome, message in ended:
        if outcome == "passed" and (name in idle or matched_nothing):
            report.add(place + name, "skipped")
        elif outcome != "failed":
            report.add(place + name, outcome)
        elif crash and _has_panicked(name, printed[: crash.start()]):
            report.add(place + name, "errored", crash[0])
        else:
            report.add(place + name, "failed", message)
    for name in unfinished:
        report.add(place + name, "errored", crash[0] if crash else "The test program ended during this test.")
    if crash and not report.results:
        report.add_load_failure(printed)
    return report


def _has_panicked(name: str, before_the_panic: str) -> bool:
    """Go names a test that panics, and those that it is part of, just before it prints the panic."""
    last_lines = re.split(r"=== \w+ .*\n", before_the_panic)[-1]
    return f"--- FAIL: {name} (" in last_lines


def without_json(output: str) -> str:
    """The output with the events of `go test -json` turned back into the text that they carry."""
    return re.sub(r'(?m)^\{"(?:Time|ImportPath|Action)":.*\}\r?\n', _event_text, output)


def _event_text(line: re.Match[str]) -> str:
    try:
        event = json.loads(line[0])
    except ValueError:
        return line[0]
    if "Action" not in event:
        return line[0]
    return str(event.get("Output", ""))
