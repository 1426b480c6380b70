"""An artifact after its verdicts: the request that the person reads, an update, and what reaches other clones."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from gatewright.text.validation import schema
from gatewright.workflow import actor
from gatewright.workflow.commands import slash_command
from support.conversation import Hook
from support.files import commit, git, snapshot, write
from support.promotion import Promotion
from support.released import VERSION_2, Released
from support.team import AGENT, SCRIPT

FIRST = {"counter.md": AGENT, "count.py": SCRIPT}
SECOND = {"counter.md": AGENT.replace("word counter", "line counter"), "lines.py": SCRIPT}
OTHER = {"other.md": AGENT.replace("name: counter", "name: other")}
INSTALLED = Path(".claude/agents/counter.md")
PROVENANCE = Path(".claude/provenance/agent-counter.json")


@pytest.fixture
def promote(hook, cli):
    hook.type("/orchestrate count words")
    return Promotion(hook, cli)


def test_a_request_shows_the_text_the_tools_and_the_destination(promote, hook, cli):
    promote.requested(FIRST | {"counter.md": AGENT.replace("tools: Bash", "tools: Read, Grep, Bash")})
    write(Path("draft"), {"counter.md": "Not what was frozen."})
    for screen in (hook.stop(), hook.type("/orchestrate status"), cli("status").out):
        assert "│ You are the word counter." in screen and ".claude/agent-files/counter/count.py" in screen
        assert re.search(r"Tools: +Read, Bash\n", screen) and re.search(rf"Destination: +{INSTALLED}\n", screen)


@pytest.mark.parametrize(
    ("files", "tools"),
    [
        ({"a.md": AGENT.replace("tools: Bash\n", "").replace("[run]", "[network, run, write]")}, "every tool"),
        ({"SKILL.md": AGENT.replace("tools: Bash", "allowed-tools: Bash(wc *)")}, "with no prompt: Bash(wc *)"),
    ],
)
def test_a_request_says_what_the_header_grants(promote, hook, files, tools):
    promote.requested(files)
    assert f"{tools}\n  Capabilities" in hook.stop()


def test_a_long_text_is_cut_short_and_cannot_drive_the_terminal(promote, hook, cli):
    rules = "".join(f"Rule {number}.\n" for number in range(300))
    promote.requested({"counter.md": f"{AGENT}\x1b[2J\n{rules}"})
    assert "Read 108 more lines" in hook.stop() and "│ \\x1b[2J" in hook.stop()
    assert len(cli("status").out.splitlines()) <= 24 and "Rule 299." in cli("status", "--all").out


def test_a_bare_approval_grants_the_only_request(promote, hook):
    assert "No request is waiting" in hook.type("/orchestrate approve")
    artifact, request = promote.requested(FIRST)
    other, other_request = promote.requested(OTHER)
    assert f"{request} (counter), {other_request} (other)" in hook.type("/orchestrate approve")
    assert [promote.as_builder("install", each).status for each in (artifact, other)] == [1, 1]

    hook.type(f"/orchestrate approve {other_request}")
    answer = hook.type("/orchestrate approve, it reads well")
    assert f"approved {request}" in answer and str(INSTALLED) in answer
    assert promote.as_builder("install", artifact).status == 0


def test_a_bare_approval_that_was_typed_before_the_request_was_shown_grants_nothing(promote, hook, monkeypatch):
    artifact, request = promote.requested(FIRST)
    monkeypatch.setattr(slash_command, "queued_at", lambda event: 1)
    assert "while the agent was working" in hook.type("/orchestrate approve")
    assert promote.as_builder("install", artifact).status == 1
    assert f"approved {request}" in hook.type(f"/orchestrate approve {request}")


def test_a_bare_approval_in_a_terminal_is_the_persons(promote, cli, monkeypatch):
    artifact, request = promote.requested(FIRST)
    assert "Only a person" in cli("artifact", "approve").err
    monkeypatch.setattr(actor, "_has_terminal", lambda: True)
    assert f"Approved {request}" in cli("artifact", "approve").out and cli("artifact", "install", artifact).status == 0
    assert json.loads(PROVENANCE.read_text())["approval"]["how"] == "in a terminal"


def test_a_newer_version_withdraws_the_request_for_an_older(promote, hook):
    _, withdrawn = promote.requested(FIRST)
    _, request = promote.requested(SECOND)
    assert "no pending request" in hook.type(f"/orchestrate approve {withdrawn}")
    assert f"approved {request}" in hook.type("/orchestrate approve")


def test_a_request_that_has_since_been_failed_is_not_approved(promote, hook):
    artifact, _ = promote.requested(FIRST)
    promote.judge("auditor", f"verdict: fail {artifact}")
    assert "It cannot be approved" in hook.stop() and "is not approved" in hook.type("/orchestrate approve")


def test_an_update_replaces_every_file_and_a_rollback_restores_them(promote, hook):
    first = promote.install(FIRST)
    before = snapshot(".claude")
    second, _ = promote.requested(SECOND)
    assert f"an update of the installed {first}" in promote.built and snapshot(".claude") == before
    request = hook.stop()
    assert "│ -You are the word counter." in request and "│ +++ (removed)" in request and "│ +import sys" in request

    hook.type("/orchestrate approve")
    assert promote.as_builder("install", second).status == 0
    assert INSTALLED.read_text() == SECOND["counter.md"] and set(snapshot(".claude/agent-files/counter")) == {
        "lines.py"
    }
    assert "has not passed its smoke test" in hook.refusal("Agent", subagent_type="counter", prompt="Count")
    jsonschema.validate(json.loads(Path(".git/gatewright/state.json").read_text()), schema("state"))

    assert "has taken its place" in promote.as_builder("rollback", first).err
    assert f"restored {first}" in promote.as_builder("rollback", second).out and snapshot(".claude") == before


def test_an_update_loses_no_edit(promote):
    promote.install(FIRST)
    second = promote.up_to_install(SECOND)
    edited = AGENT + "Skip headings.\n"
    INSTALLED.write_text(edited)
    assert "the change would be lost" in promote.as_builder("install", second).err and INSTALLED.read_text() == edited
    promote.build(SECOND)
    assert "the change would be lost" in promote.built
    assert promote.install({"counter.md": edited}) in PROVENANCE.read_text()


def test_building_says_that_a_name_is_taken(promote, notes):
    write(notes, {INSTALLED: AGENT})
    promote.build(SECOND)
    assert "Cannot be installed." in promote.built and "was not installed as an artifact" in promote.built


def test_an_approval_covers_only_the_change_that_was_shown(promote):
    second = promote.up_to_install(SECOND)
    promote.install(FIRST)
    assert "needs the person's approval" in promote.as_builder("install", second).err
    assert INSTALLED.read_text() == AGENT


def test_another_clone_reads_the_verdicts_and_updates_it(promote, notes, cli, monkeypatch):
    first = promote.install(FIRST)
    promote.judge("evaluator", f"smoke: fail {first}")
    committed = json.loads(PROVENANCE.read_text())
    jsonschema.validate(committed, schema("provenance"))
    assert committed["approval"]["by"] == "Test <test@example.com>" and str(notes) not in PROVENANCE.read_text()
    commit(notes)

    git(notes.parent, "clone", "-q", "--config", "core.autocrlf=true", str(notes), "clone")
    monkeypatch.chdir(notes.parent / "clone")
    for shown in (cli("artifact", "list").out, cli("artifact", "inspect", first).out):
        assert f"{first}: installed; evaluator pass, auditor pass, smoke fail" in shown
    assert "Revert the commit" in cli("artifact", "rollback", first).err
    colleague = Promotion(Hook("two"), cli)
    colleague.hook.type("/orchestrate count lines")
    second = colleague.install(SECOND)
    commit(Path.cwd())

    monkeypatch.chdir(notes)
    git(notes, "pull", "-q", "../clone")
    status = cli("status").out
    assert f"{first}: replaced by {second}" in status and f"{second}: installed" in status


def test_what_a_released_version_installed_can_be_updated(hook, cli, tmp_path):
    released = Released(tmp_path / "released", commit=VERSION_2)
    released.type("/orchestrate count words")
    first = re.search(r"art-\w+", released.run("artifact", "build", write(Path("draft"), FIRST)))[0]
    for role in ("evaluator", "auditor"):
        released.event("SubagentStop", agent_type=f"gatewright-{role}", last_assistant_message=f"verdict: pass {first}")
    call = {"tool_name": "Bash", "tool_input": {"command": f"gatewright artifact install {first}"}}
    released.event("PreToolUse", agent_type="gatewright-builder", agent_id="b", **call)
    released.run("artifact", "install", first)
    released.type("/orchestrate approve " + re.search(r"req-\w+", released.run("status"))[0])
    released.event("PreToolUse", agent_type="gatewright-builder", agent_id="b", **call)
    assert "Installed" in released.run("artifact", "install", first)
    before = snapshot(".claude")

    promote = Promotion(hook, cli)
    second = promote.install(SECOND)
    assert json.loads(PROVENANCE.read_text())["replaces"] == first
    assert promote.as_builder("rollback", second).status == 0 and snapshot(".claude") == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: "<<<<<<< HEAD\n" + text,
        lambda text: text.replace("agent-files/counter/count.py", "agent-files/counter/../../../AGENTS.md"),
        lambda text: text.replace("agent-files/counter/count.py", "settings.json"),
    ],
    ids=["a conflict", "a path that leads out", "another file"],
)
def test_a_damaged_provenance_refuses_an_update_and_keeps_the_hold(promote, hook, cli, spoil):
    promote.install(FIRST)
    PROVENANCE.write_text(spoil(PROVENANCE.read_text()))
    before = snapshot(".claude")
    assert "agent-counter.json is damaged" in promote.as_builder("install", promote.judged(SECOND)).err
    assert "is damaged" in cli("artifact", "list").out and snapshot(".claude") == before
    assert "the planner writes no code" in hook.refusal("Write", file_path="a.py")


def test_no_agent_writes_a_provenance(promote, hook):
    assert "only Gatewright records" in hook.refusal("Write", "gatewright-coder", file_path=str(PROVENANCE))
    assert hook.refusal("Write", "gatewright-coder", file_path="provenance/a.json") == ""


def test_an_install_says_when_git_ignores_it(promote, notes):
    write(notes, {".gitignore": ".claude/\n"})
    assert "Git ignores" in promote.as_builder("install", promote.up_to_install(FIRST)).out
