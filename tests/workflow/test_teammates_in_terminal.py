"""With agent teams on, a named agent counts as what it is. Only the interactive client makes teammates."""

import json
import re
import uuid

import pytest

from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from support import client_rig as rig
from support.conversation import Hook, bash
from support.files import write
from support.routes import set_up
from support.sample_feature import FAILED, PASSED, STEPS, at
from support.team import AGENT, brief
from support.terminal import Terminal


@pytest.fixture
def session(home, notes):
    set_up("user", home, notes)
    return str(uuid.uuid4())


def with_teams(home, notes, session):
    settings = json.dumps({"env": {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"}})
    return Terminal(home, notes, "--session-id", session, "--settings", settings, "--allowedTools", "Bash")


def named(name, agent, prompt=""):
    return rig.call("Agent", subagent_type=agent, name=name, prompt=f"{prompt}TEAMMATE {name}", description="Work")


def play(terminal, calls, teammates):
    """One turn of the main agent. `teammates` has a model for each name."""
    lead = rig.script(*calls)

    def model(request):
        name = re.search(r"TEAMMATE ([\w-]+)", json.dumps(request["messages"][0]))
        return teammates[name[1]](request) if name else lead(request)

    terminal.model = model
    terminal.enter("Proceed")


def state(notes):
    return store.read(Repository(str(notes)))


def verdicts(notes):
    [run] = state(notes).runs.values()
    return [each["verdict"] for each in run.evidence.get("review", {}).get("rounds", []) if not each["is_void"]]


def test_a_named_reviewer_is_witnessed_and_a_namesake_is_not(home, notes, session):
    at("audit", Hook(session))
    write(notes, STEPS["audit"])
    teammates = {
        "gatewright-auditor": rig.script(rig.say(PASSED)),
        "ann": rig.script(bash("echo x > notes/ann.py"), rig.say(FAILED), rig.say(PASSED)),
    }
    with with_teams(home, notes, session) as terminal:
        play(terminal, [named("gatewright-auditor", "general-purpose")], teammates)
        # The host lists an idle teammate as running, which must not silence the stop.
        terminal.wait_until(lambda: "No review has been witnessed" in terminal.text or verdicts(notes))
        assert verdicts(notes) == []

        play(terminal, [named("ann", "gatewright-auditor")], teammates)
        terminal.wait_until(lambda: verdicts(notes))
        assert verdicts(notes) == ["fail"] and "a reviewer works in a scratch folder" in str(terminal.api.requests)

        terminal.wait_for("The reviewer failed this work")
        play(terminal, [rig.call("SendMessage", to="ann", message="Look again", summary="Again")], teammates)
        terminal.wait_until(lambda: len(verdicts(notes)) > 1)
    assert verdicts(notes) == ["fail", "pass"] and not (notes / "notes/ann.py").exists()
    assert "Gatewright: approved" in Hook(session).type("/feature approve")


def test_a_verdict_counts_by_the_role_and_not_by_the_name(home, notes, session, cli):
    Hook(session).type("/orchestrate count words")
    artifact = re.search(r"art-\w+", cli("artifact", "build", write(notes / "draft", {"counter.md": AGENT})).out)[0]
    teammates = {name: rig.script(rig.say(f"verdict: pass {artifact}")) for name in ("gatewright-auditor", "eve")}
    calls = [
        named("gatewright-auditor", "gatewright-coder", brief("coder")),
        named("eve", "gatewright-evaluator", brief("evaluator")),
    ]

    def trail():
        [run] = state(notes).runs.values()
        return [entry.event for entry in run.trail]

    with with_teams(home, notes, session) as terminal:
        play(terminal, calls, teammates)
        terminal.wait_until(lambda: trail().count("finished") >= 2)
    assert "evaluator pass, auditor none" in cli("status").out and "interrupted" not in trail()
