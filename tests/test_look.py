"""Colour and progress appear on a terminal, and nowhere else."""

import os
import re
import select
import sys
import termios
from contextlib import contextmanager

import pytest

from gatewright import activity
from gatewright.cli import console, run
from gatewright.report.style import highlighted
from gatewright.runners import run as runners
from support.files import write

COLOUR = r"\x1b\[[\d;]*m"
PLAN = """\
# Blueprint: Nothing

## Step-by-Step Tasks

### 1. UPDATE `a.txt`

- VALIDATE: `grep -q yes a.txt`

### 2. UPDATE `b.txt`

- VALIDATE: `cat b.txt && grep -q yes b.txt`
"""


class Screen:
    def __init__(self, reader):
        self._reader = reader
        self._data = b""

    def text(self, until=""):
        """All that has been written. It waits for `until`."""
        while select.select([self._reader], [], [], 0 if until.encode() in self._data else 30)[0]:
            self._data += os.read(self._reader, 65536)
        return self._data.decode()


@contextmanager
def terminal_as(monkeypatch, name, columns=80):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    reader, writer = os.openpty()
    termios.tcsetwinsize(writer, (24, columns))
    with open(writer, "w", encoding="utf-8") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, name, stream)
        yield Screen(reader)
    os.close(reader)


@pytest.fixture
def plan(project):
    write(project, {"plan.md": PLAN, "a.txt": "yes\n", "b.txt": "passed\n\x1b[2J\n"})


def test_a_terminal_gets_the_same_text_in_colour(cli, plan, monkeypatch):
    piped = cli("verify", "plan.md").out
    with terminal_as(monkeypatch, "stdout") as screen:
        run(["verify", "plan.md"])
        shown = screen.text(until="These tasks failed").replace("\r\n", "\n")
    assert "\x1b" not in piped and re.sub(COLOUR, "", shown) == piped
    assert shown.count("\x1b[1;32mpassed\x1b[0m") == 1 and "\x1b[1;31mfailed\x1b[0m with status 1" in shown


@pytest.mark.parametrize("variable", [("NO_COLOR", "1"), ("TERM", "dumb")])
def test_colour_can_be_refused(plan, monkeypatch, variable):
    with terminal_as(monkeypatch, "stdout") as screen:
        monkeypatch.setenv(*variable)
        run(["verify", "plan.md"])
        shown = screen.text(until="These tasks failed")
    assert "passed" in shown and "\x1b" not in shown


@pytest.mark.parametrize("line", ["okay then", "  passed over", "a `lone tick", "$HOME"])
def test_what_only_resembles_a_mark_gets_no_colour(line):
    assert highlighted(line) == line


def test_slow_work_shows_its_command_on_standard_error_and_clears_the_line(plan, monkeypatch, capfd):
    monkeypatch.setattr(console, "_SECONDS_BEFORE_PROGRESS", 0)
    with terminal_as(monkeypatch, "stderr") as screen:

        def run_once_shown(*arguments, run_command=runners.run_command):
            screen.text(until="Running grep -q yes a.txt")
            return run_command(*arguments)

        monkeypatch.setattr(runners, "run_command", run_once_shown)
        assert run(["verify", "plan.md", "--task", "1"]) == 0
        shown = screen.text()
    assert "Running grep -q yes a.txt (" in shown and "\n" not in shown
    assert "Running" not in capfd.readouterr().out and not activity.current()


def test_progress_is_one_line_of_text_that_fits_and_is_erased(monkeypatch):
    monkeypatch.setattr(console, "_SECONDS_BEFORE_PROGRESS", 0)
    with terminal_as(monkeypatch, "stderr", columns=40) as screen:
        with activity.doing("a\n\x1b[2J" + "語" * 40), console.progress("Working"):
            screen.text(until="s)")
        frames = re.sub(COLOUR, "", screen.text(until="\x1b[0m\r\x1b[K")).split("\r\x1b[K")
    assert frames[1].startswith("a\\n\\x1b[2J語") and len(frames[1]) + frames[1].count("語") < 40
    assert frames[-1] == ""


def test_a_pipe_gets_no_progress(cli, plan, monkeypatch):
    monkeypatch.setattr(console, "_SECONDS_BEFORE_PROGRESS", 0)
    assert cli("verify", "plan.md").err == ""
