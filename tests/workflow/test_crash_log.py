"""A hook that crashes says so in one line, keeps the traceback, and blocks nothing."""

import io
import json
import sys

import pytest

from gatewright.__main__ import main
from gatewright.workflow.hook import host_events
from support.files import write

LOG = ".local/state/gatewright/logs/hook-crash.log"


@pytest.fixture
def crash(project, monkeypatch, capsys):
    """Gives an event to a hook that has a bug, and returns what the person is told."""

    def faulty_answer(*_):
        raise KeyError("line one\nline two")

    def give_event():
        event = {"session_id": "one", "cwd": str(project), "hook_event_name": "SessionStart"}
        monkeypatch.setattr(host_events, "answer", faulty_answer)
        monkeypatch.setattr(sys, "argv", ["gatewright", "hook"])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(event).encode())))
        assert main() == 0
        printed = capsys.readouterr()
        reply = json.loads(printed.out)
        assert printed.err == "" and list(reply) == ["systemMessage"]
        return reply["systemMessage"]

    return give_event


def test_a_crash_names_a_log_that_holds_its_traceback(crash, home):
    said = crash()
    assert "no approval is being enforced" in said and str(home / LOG) in said
    assert "Traceback" not in said and "\n" not in said
    log = (home / LOG).read_text()
    assert "Traceback" in log and "in faulty_answer" in log and "KeyError" in log


def test_a_crash_is_reported_though_no_log_can_be_written(crash, home):
    write(home, {".local": "A file stands where the folder would be.\n"})
    said = crash()
    assert "no approval is being enforced" in said and "KeyError" in said and "could not be written" in said


def test_a_hook_that_works_leaves_no_log(hook, home):
    assert "phase 1" in hook.type("/feature export notes")
    assert not (home / LOG).exists()
