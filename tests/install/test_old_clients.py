"""The oldest Claude Code that is supported, whose events have no prompt_id, and the one before it."""

import os
import sys

import pytest

from gatewright.rig.client import OLDEST_SUPPORTED
from gatewright.workflow.events import Event
from gatewright.workflow.hook import deduplication
from support import client_rig as rig
from support.conversation import Conversation, denied
from support.doctoring import outcome, put_on_path
from support.files import REPOSITORY, write
from support.routes import set_up
from support.sample_feature import STEPS, current


def use(version, home, monkeypatch):
    monkeypatch.setattr(rig, "CLIENT", str(REPOSITORY / f".tools/claude-{version}/node_modules/.bin/claude"))
    put_on_path(home, monkeypatch)


def age_claims(project):
    for path in (project / ".git/gatewright/events").iterdir():
        os.utime(path, (path.stat().st_mtime - 3600,) * 2)


@pytest.mark.external
def test_the_oldest_client_holds_and_one_approval_passes_one_stop(home, notes, cli, monkeypatch):
    use(OLDEST_SUPPORTED, home, monkeypatch)
    set_up("user", home, notes)
    report = cli("doctor")
    assert report.status == 0 and f"{OLDEST_SUPPORTED}, with your settings" in report.out
    set_up("project", home, notes)
    talk = Conversation(home, notes)
    assert denied(talk.type("/feature export notes", talk.write("early.py"))) == [True]
    for step in ("brief", "spec", "plan"):
        write(notes, STEPS[step])
    talk.type("/feature approve anyway")
    assert "2 Spec" in current(cli)
    age_claims(notes)
    talk.type("/feature approve anyway")
    assert "Implementation plan" in current(cli)


@pytest.mark.external
def test_an_older_client_is_named(home, notes, cli, monkeypatch):
    use("2.1.156", home, monkeypatch)
    for said in (cli("install"), cli("doctor")):
        assert said.status == 1 and "2.1.156 is older than" in said.out and "claude update" in said.out
    assert outcome(home, notes) == "warned"


def test_of_two_installations_that_meet_a_repeated_event_at_once_one_acts(notes, monkeypatch):
    event = Event({"hook_event_name": "UserPromptExpansion", "command_name": "feature", "command_args": "approve"}, "")

    def acts(installation):
        monkeypatch.setattr(sys, "argv", [installation])
        return deduplication.is_first_to_see(event, event.repository)

    assert [acts("user"), acts("project"), acts("project"), acts("user")] == [True, False, False, True]
    age_claims(notes)
    meanwhile = []
    monkeypatch.setattr(deduplication, "write_atomically", lambda *_: meanwhile.append(acts("user")))
    assert acts("project") and meanwhile == [False]


def test_the_manual_names_the_oldest_client():
    assert f"Claude Code {OLDEST_SUPPORTED} or later" in (REPOSITORY / "docs/install.md").read_text()
