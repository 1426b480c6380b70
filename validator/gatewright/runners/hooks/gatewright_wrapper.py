"""Stands before `cargo`, or before a test program of Go, makes it print a line for each test, and keeps those lines.

The tool's own Python runs it, as `gatewright_wrapper.py go|cargo ARGUMENTS`, and never on Windows.
"""

import json
import os
import re
import select
import signal
import subprocess
import sys
import time
from typing import NoReturn

_REQUEST = "GATEWRIGHT_TEST_REPORT"
_STDOUT = 1
_STDERR = 2
_VERBOSE_GO_LINE = re.compile(rb"(?m)^(?:=== (?:RUN|PAUSE|CONT|NAME) | *--- (?:PASS|SKIP): ).*\n")


def wrap_go(command: list[str]) -> NoReturn:
    program, *arguments = command
    is_test = any(argument.startswith("-test.") for argument in arguments)  # `go run` comes here too
    if not is_test or _REQUEST not in os.environ:
        _become(command)
    arguments = [argument for argument in arguments if argument != "-test.v=false"]
    if any(argument.startswith("-test.v=") for argument in arguments):
        _run_and_keep([program, *arguments], "go")
    _run_and_keep([program, "-test.v=true", *arguments], "go", hidden=_VERBOSE_GO_LINE)


def wrap_cargo(arguments: list[str]) -> NoReturn:
    here = os.path.dirname(__file__)
    os.environ["PATH"] = os.pathsep.join(folder for folder in os.get_exec_path() if folder != here)
    words = [argument for argument in arguments if not argument.startswith(("-", "+"))]
    if words[:1] not in (["test"], ["t"]) or _REQUEST not in os.environ:
        _become(["cargo", *arguments])
    # A quiet run prints a dot in place of each test's name.
    arguments = [argument for argument in arguments if argument not in ("-q", "--quiet")]
    _run_and_keep(["cargo", *arguments], "cargo")


def _become(command: list[str]) -> NoReturn:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the program would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execvp(command[0], command)


def _run_and_keep(command: list[str], runner: str, hidden: re.Pattern[bytes] | None = None) -> NoReturn:
    """Run it in the command's own environment. The report is the working folder, and then all that it printed."""
    request = json.loads(os.environ.pop(_REQUEST))
    for name, added in request["added"].items():
        if added["text"] in os.environ.get(name, ""):
            parts = os.environ.pop(name).split(added["text"])
            rest = "".join(part.removeprefix(added["separator"]) for part in parts)
            if rest:
                os.environ[name] = rest
    errors = subprocess.STDOUT if os.path.sameopenfile(_STDOUT, _STDERR) else subprocess.PIPE
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, bufsize=0, close_fds=False)
    printed = _pass_on(process, hidden)
    try:
        with open(os.path.join(request["reports"], f"{time.time_ns()}-{os.getpid()}.{runner}"), "wb") as report:
            report.write(os.getcwdb() + b"\n" + printed)
    except OSError:
        pass  # there is then no report, and the person is told so
    status = process.wait()
    sys.exit(status if status >= 0 else 128 - status)


def _pass_on(process: subprocess.Popen[bytes], hidden: re.Pattern[bytes] | None) -> bytes:
    """Copy the process's output to this one's until it ends, and return all of it."""
    streams = {_STDERR: process.stderr, _STDOUT: process.stdout}
    targets = {stream.fileno(): target for target, stream in streams.items() if stream}
    printed = bytearray()
    unfinished = dict.fromkeys(targets, b"")
    while targets:
        has_ended = process.poll() is not None
        ready, _, _ = select.select(list(targets), [], [], 0.1)
        if has_ended and not ready:
            ready = list(targets)  # something that it left running holds the pipes open
            for source in ready:
                _write(targets.pop(source), unfinished[source])
            break
        for source in ready:
            data = os.read(source, 1 << 16)
            printed += data
            lines, newline, unfinished[source] = (unfinished[source] + data).rpartition(b"\n")
            _write(targets[source], hidden.sub(b"", lines + newline) if hidden else lines + newline)
            if not data:
                _write(targets.pop(source), unfinished[source])
    return bytes(printed)


def _write(target: int, data: bytes) -> None:
    try:
        while data:
            data = data[os.write(target, data) :]
    except BrokenPipeError:
        pass  # as after `| grep -q`, which has seen enough


if __name__ == "__main__":
    {"go": wrap_go, "cargo": wrap_cargo}[sys.argv[1]](sys.argv[2:])
