"""State that the released commit stored opens whole, and what was running finishes."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from gatewright.text.validation import schema
from gatewright.workflow.state import store
from support.conversation import Hook
from support.documents import change
from support.files import git, snapshot, write
from support.released import VERSION_2, Released
from support.sample_feature import PASSED, PLAN, SPEC, STEPS, at, carry_on, current, review
from support.team import AGENT, brief

STATE = Path(".git/gatewright")


@pytest.fixture
def released(tmp_path, notes):
    return Released(tmp_path / "released")


@pytest.mark.parametrize("step", ["brief", "plan", "tests", "finalise"])
def test_a_running_feature_is_still_held_and_finishes(released, hook, notes, cli, step):
    write(notes, {"mine.txt": "Earlier work\r\n"})
    at(step, released)
    log, table = released.run("feature", "log"), released.run("status").splitlines()[:8]
    assert (STATE / "features.json").exists() and hook.refusal("Bash", command="git push")
    assert cli("feature", "log").out == log and cli("status").out.splitlines()[:8] == table
    assert "Changed since" not in hook.stop() and (STATE / "features.v1.json").exists()
    jsonschema.validate(json.loads((STATE / "state.json").read_text()), schema("state"))
    carry_on(hook, step, "the end")
    assert "(finished)" in cli("status", "--all").out


def test_its_approvals_still_belong_to_their_content(released, hook, notes, cli):
    at("audit", released)
    write(notes, STEPS["audit"] | {"notes/export.py": "changed = True\n"})
    assert "notes/export.py" in hook.type("/feature approve")
    change(SPEC, "any editor", "a browser")
    assert "Spec" in current(cli)


def test_paused_aborted_and_finished_features_are_kept(released, cli):
    at("brief", released)
    for line in ("abort", "second one", "third one", *["approve anyway"] * 7):
        released.type(f"/feature {line}")
    headings = sorted(re.findall(r"(?m)^Feature .*", released.run("status", "--all")))
    assert sorted(re.findall(r"(?m)^Feature .*", cli("status", "--all").out)) == headings and len(headings) == 3
    assert "phase 1" in Hook().type("/feature resume export-notes")


def test_a_worktrees_own_state_joins_the_repositorys(released, notes, tmp_path, monkeypatch, cli):
    at("spec", released)
    git(notes, "worktree", "add", "-q", tmp_path / "second")
    monkeypatch.chdir(tmp_path / "second")
    released.session = "two"
    released.type("/feature export notes")
    for _ in range(2):
        released.type("/feature approve anyway")
    assert "until phase 3" in Hook("two").refusal("Write", file_path="a.py")
    assert sorted(re.findall(r"\[>\] \d (\w+)", cli("status").out)) == ["Implementation", "Spec"]
    assert "approved phase 3" in Hook("two").type("/feature approve anyway")


def test_an_orchestration_keeps_its_trail_and_artifacts(released, hook, notes, cli):
    released.type("/orchestrate count words")
    delegation = {"subagent_type": "gatewright-coder", "prompt": brief("coder")}
    released.event("PreToolUse", tool_name="Agent", tool_use_id="c", tool_input=delegation)
    artifact = re.search(r"art-\w+", released.run("artifact", "build", write(notes / "draft", {"counter.md": AGENT})))[
        0
    ]
    released.event("SubagentStop", agent_type="gatewright-auditor", last_assistant_message=f"verdict: pass {artifact}")
    status, inspected = released.run("status"), released.run("artifact", "inspect", artifact)
    assert hook.refusal("Write", file_path="a.py") and "auditor pass" in status
    assert cli("status").out == status and cli("artifact", "inspect", artifact).out == inspected


def test_a_migration_that_is_cut_short_adds_nothing_twice(released, cli):
    at("spec", released)
    Hook().stop()
    (STATE / "features.v1.json").rename(STATE / "features.json")
    assert cli("status").out.count("Feature") == 1


def test_damaged_old_state_is_reported_and_kept(released, cli):
    at("spec", released)
    (STATE / "features.json").write_text("{")
    assert "features.json is damaged" in cli("status").err and (STATE / "features.json").read_text() == "{"


def early_edit(released):
    call = {"tool_name": "Write", "tool_input": {"file_path": str(Path("a.py").absolute())}, "tool_use_id": "early"}
    return released.event("PreToolUse", **call)


def test_no_command_takes_the_hold_from_the_installed_hook(released, notes, cli):
    at("code", released)
    git(notes, "commit", "--allow-empty", "-m", "HEAD moves, which a command would note")
    stored = snapshot(STATE)
    shown = cli("status")
    assert "[>] 3" in shown.out and "gatewright install" in shown.err
    assert cli("feature", "log").status == cli("install", "--dry-run").status == 0
    assert "earlier release" in cli("doctor", "--quick").out
    assert snapshot(STATE) == stored

    for command in (["feature", "checks"], ["artifact", "build", write(notes.parent / "draft", {"counter.md": AGENT})]):
        refused = cli(*command)
        assert refused.status == 1 and "Run `gatewright install`" in refused.err
    assert not (STATE / "state.json").exists()
    assert '"deny"' in released.event("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})


def test_a_newer_hook_of_another_conversation_ends_no_hold_in_silence(released, notes):
    at("spec", released)
    other = Hook("two")
    assert "unfinished" in other.event("SessionStart", source="startup")["systemMessage"]
    assert '"deny"' in early_edit(released)

    other.type("/feature something else")
    assert "newer gatewright" in early_edit(released) and other.refusal("Write", file_path="a.py")
    assert Hook().refusal("Write", file_path="a.py") and not (STATE / "features.json").exists()
    assert "export-notes" in (STATE / "features.v1.json").read_text()


def test_the_next_format_too_is_left_to_the_hook(hook, cli, monkeypatch):
    at("code", hook)
    stored = (STATE / "state.json").read_bytes()
    with monkeypatch.context() as upgraded:
        upgraded.setattr(store, "FORMAT_VERSION", 3)
        assert "gatewright install" in cli("status").err and "gatewright install" in cli("feature", "checks").err
        assert (STATE / "state.json").read_bytes() == stored
        assert hook.refusal("Bash", command="git push") and cli("status").err == ""
    said = hook.event("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})["systemMessage"]
    assert "newer gatewright. Run `gatewright install`" in said


def test_the_last_releases_state_opens_whole(tmp_path, notes, hook, cli):
    released = Released(tmp_path / "released", commit=VERSION_2)
    at("code", released)
    write(notes, STEPS["code"])
    released.run("verify", PLAN)
    carry_on(released, "code", "audit")
    write(notes, STEPS["audit"])
    review(released, PASSED)
    released.session = "two"
    released.type("/orchestrate count words")
    delegation = {"subagent_type": "gatewright-coder", "prompt": brief("coder")}
    released.event("PreToolUse", tool_name="Agent", tool_use_id="c", tool_input=delegation)
    released.run("artifact", "build", write(tmp_path / "draft", {"counter.md": AGENT}))

    stored = json.loads((STATE / "state.json").read_text())
    assert len(stored["runs"]) == 2 and stored["artifacts"]
    assert set(stored["runs"]["feature/export-notes"]["evidence"]) == {"tasks", "checks", "proofs", "review"}
    assert cli("feature", "log").out == released.run("feature", "log")
    assert Hook("two").refusal("Write", file_path="a.py")
    assert "approved phase 5" in hook.type("/feature approve")
    carry_on(hook, "finalise", "the end")
    assert "finished" in cli("feature", "status").out

    after = json.loads((STATE / "state.json").read_text())
    assert after["artifacts"] == stored["artifacts"]
    assert after["runs"]["feature/export-notes"]["evidence"] == stored["runs"]["feature/export-notes"]["evidence"]


def test_the_last_releases_hook_holds_on_what_a_command_has_written(tmp_path, notes, hook, cli):
    released = Released(tmp_path / "released", commit=VERSION_2)
    at("code", released)
    git(notes, "switch", "-c", "work")
    git(write(notes, STEPS["code"]), "add", "notes")
    git(notes, "commit", "-m", "checkpoint")
    assert cli("verify", PLAN).status == 0 and '"mark"' in (STATE / "state.json").read_text()

    assert '"deny"' in released.event("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})
    call = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": "both"}
    released.event("PreToolUse", **call)
    hook.event("PreToolUse", **call)
    assert released.event("PostToolUse", **call) == ""
    assert "approved phase 3" in released.type("/feature approve")
    released.event("Stop")
    assert "notes/export.py" in json.loads((STATE / "state.json").read_text())["runs"]["feature/export-notes"]["work"]
