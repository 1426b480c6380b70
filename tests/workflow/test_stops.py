"""What an approval is of, and what it needs, with events given straight to the hook."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from gatewright import api
from gatewright.text.validation import schema
from gatewright.workflow.state import store
from support.conversation import Hook
from support.documents import change
from support.files import commit, git, write
from support.sample_feature import FINAL_ADR, FOLDER, SPEC, START, STEPS, TEST, at, carry_on, current, do

STATE = Path(".git/gatewright/state.json")


def test_ticks_and_repaired_lines_reopen_nothing(hook, notes, cli):
    plan = f"{FOLDER}/plan.md"
    at("plan", hook)
    write(notes, STEPS["plan"])
    change(plan, "\n", f"\n\nBase commit: {git(notes, 'rev-parse', 'HEAD')}\n")
    hook.type("/feature approve")
    write(notes, STEPS["code"])
    change("notes/store.py", "import json", "import json\nimport os")
    assert cli("verify", plan, "--task", 1).status == 0 and api.check(plan, fix=True).fixed == 1
    assert hook.refusal("Write", file_path="a.py") == ""
    write(notes, {SPEC: FINAL_ADR})
    assert "until the change to" in hook.refusal("Write", file_path="a.py") and "+Implemented" in hook.stop()


def test_phase_6_may_complete_the_spec_and_not_rewrite_it(hook, notes):
    assert "not Implemented" in at("finalise", hook).type("/feature approve")
    assert hook.refusal("Write", file_path="README.md") == ""
    write(notes, {SPEC: FINAL_ADR.replace("any editor", "a browser")})
    assert "phase 2" in hook.stop()


def test_checks_are_evidence_for_one_tree(hook, notes, cli):
    do("tests", at("tests", hook))
    assert cli("feature", "checks").status == 0 and "passed" in hook.stop()
    write(notes, {"tests/test_export.py": TEST.format(False), "gatewright.yaml": "project: {checks: ['true']}"})
    assert "Approving first runs the project's checks" in hook.stop()
    assert "failed with status 1" in hook.type("/feature approve")


def test_code_changed_after_its_tests_blocks_the_audit(hook, notes):
    at("audit", hook)
    write(notes, STEPS["audit"] | {"notes/export.py": "changed = True\n"})
    assert "notes/export.py" in hook.type("/feature approve")


def test_spec_numbers_avoid_other_branches_and_worktrees(hook, notes, tmp_path, monkeypatch):
    git(notes, "checkout", "-qb", "other")
    write(notes, {"specs/004-other.md": "x"})
    git(notes, "add", "-A")
    git(notes, "commit", "-qm", "Other")
    git(notes, "checkout", "-q", "main")
    git(notes, "worktree", "add", "-q", "--detach", tmp_path / "second")
    assert "specs/005-export-notes.md" in at("spec", hook).type("/feature status")
    monkeypatch.chdir(tmp_path / "second")
    other = Hook("two")
    assert other.refusal("Write", file_path="a.py") == ""
    other.type("/feature import notes")
    other.type("/feature approve anyway")
    assert "specs/006-import-notes.md" in other.type("/feature status")


def test_a_folder_without_git(project, cli):
    hook = Hook()
    write(project, {"old.py": ""})
    hook.type(START)
    write(project, {"new.py": ""})
    assert "not reverted: new.py." in hook.stop()
    commit(project)
    assert "[>] 1 Brief" in cli("status").out and "state.json" not in git(project, "ls-files")


@pytest.mark.parametrize(
    ("on_terminal", "variables", "status"),
    [
        (True, {}, 0),
        (False, {}, 1),
        (True, {"CLAUDECODE": "1"}, 0),
        (True, {"CLAUDE_CODE_CHILD_SESSION": "1"}, 1),
        (True, {"CLAUDE_CODE_SESSION_ID": "one"}, 1),
    ],
    ids=["a terminal", "no terminal", "an IDE's terminal", "the agent's terminal", "an older client's"],
)
def test_only_a_person_approves_from_a_shell(hook, notes, on_terminal, variables, status):
    at("brief", hook)
    write(notes, STEPS["brief"])
    stdin = os.openpty()[1] if on_terminal else subprocess.DEVNULL
    command = [sys.executable, "-m", "gatewright", "feature", "approve"]
    assert subprocess.run(command, stdin=stdin, env=os.environ | variables, check=False).returncode == status


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"version": 2, "runs": {"a": {}}}', '{"version": 9}'])
def test_damaged_state_is_reported_and_kept(hook, cli, damage):
    at("brief", hook)
    STATE.write_text(damage)
    hook.type(START)
    for reply in (hook.event("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"}), hook.reply):
        assert "No approval is being enforced" in reply["systemMessage"] and "deny" not in json.dumps(reply)
    assert "state.json" in cli("status").err and STATE.read_text() == damage


def test_a_value_of_the_wrong_type_is_damage(hook, cli):
    at("spec", hook)
    sound = STATE.read_text()

    def store_run(fields):
        state = json.loads(sound)
        state["runs"]["feature/export-notes"].update(fields)
        STATE.write_text(json.dumps(state))
        return STATE.read_text()

    for fields in [
        {"sessions": "one"},
        {"sessions": [1]},
        {"status": "asleep"},
        {"can_witness": 1},
        {"slug": None},
        {"approvals": {"brief": {"tree": 1}}},
    ]:
        stored = store_run(fields)
        assert "state.json is damaged" in hook.stop() and "state.json is damaged" in cli("status").err, fields
        assert STATE.read_text() == stored

    store_run({"from_a_later_release": [1]})
    assert "paused" in hook.type("/feature pause") and "from_a_later_release" in STATE.read_text()


def test_a_document_that_changes_while_it_is_checked_is_not_approved(hook, notes, cli, monkeypatch):
    do("brief", at("brief", hook))
    transaction = store.transaction

    def after_an_edit(repository):
        write(notes, {f"{FOLDER}/brief.md": STEPS["brief"][f"{FOLDER}/brief.md"] + "\nAnd one thing more.\n"})
        return transaction(repository)

    with monkeypatch.context() as patch:
        patch.setattr(store, "transaction", after_an_edit)
        assert "changed while it was being checked" in hook.type("/feature approve")
    assert "approved" not in cli("feature", "log").out
    assert "Gatewright: approved" in hook.type("/feature approve")


def test_a_run_that_is_aborted_while_it_is_checked_is_not_approved(hook, cli, monkeypatch):
    do("brief", at("brief", hook))
    transaction = store.transaction

    def after_an_abort(repository):
        monkeypatch.setattr(store, "transaction", transaction)
        assert "aborted" in hook.type("/feature abort")
        return transaction(repository)

    monkeypatch.setattr(store, "transaction", after_an_abort)
    assert "changed while it was being checked" in hook.type("/feature approve")
    assert not json.loads(STATE.read_text())["runs"]["feature/export-notes"].get("approvals")


def test_the_state_fits_its_schema(hook):
    at("finalise", hook).type("/feature back")
    jsonschema.validate(json.loads(STATE.read_text()), schema("state"))


@pytest.mark.parametrize(
    ("old", "new", "reopens"),
    [
        ("db.internal.example:443", "db.internal.example:80", True),
        ("`api.acme.dev:443`", "`api.acme.dev:80`", True),
        ("`settings.py:443`", "`settings.py:80`", True),  # there is no such file
        ("- [x] Encrypt the files", "- [ ] Encrypt the files", True),
        ("`notes/cli.py:9-22`", "`notes/cli.py:9-21`", False),
        ("`cli.py` (lines 9-22)", "`cli.py` (lines 10-22)", False),
        ("lines 9-22 of `notes/cli.py`", "lines 10-22 of `notes/cli.py`", False),
    ],
)
def test_only_a_line_number_in_a_real_file_may_move(hook, notes, cli, old, new, reopens):
    at("spec", hook)
    write(notes, {SPEC: STEPS["spec"][SPEC].replace("## Decision\n", f"## Decision\n\n{old}\n")})
    hook.type("/feature approve anyway")
    change(SPEC, old, new)
    assert ("Spec" in current(cli)) == reopens


@pytest.mark.parametrize("filler", ["word " * 150, "x" * 700])
def test_a_change_in_a_long_line_is_shown(hook, notes, filler):
    at("spec", hook)
    write(notes, {SPEC: STEPS["spec"][SPEC].replace("any editor", f"{filler}always{filler}")})
    hook.type("/feature approve")
    change(SPEC, "always", "never")
    old, new = (line for line in hook.stop().splitlines() if line[0] in "-+")
    assert "always" in old and "never" in new and len(new) < 120


def test_status_shows_all_of_a_long_change(hook):
    at("plan", hook)
    change(SPEC, "## Decision\n", "## Decision\n" + "".join(f"Rule {number}.\n" for number in range(30)))
    assert "10 more lines" in hook.stop() and "+Rule 29." in hook.type("/feature status")


def test_a_document_saved_with_crlf_and_a_bom_keeps_its_approval(hook, notes, cli):
    at("plan", hook)
    write(notes, {SPEC: "\ufeff" + STEPS["spec"][SPEC].replace("\n", "\r\n")})
    assert "Implementation plan" in current(cli)


def test_the_stop_line_invites_only_an_approval_that_could_succeed(hook, notes, cli):
    assert "not ready" in at("brief", hook).stop() and "approve" not in hook.stop()
    write(notes, STEPS["brief"])
    assert "`/feature approve` to go on" in hook.stop()
    carry_on(hook, "brief", "code")
    do("code", hook)
    write(notes, {"tests/test_more.py": TEST.format(False)})
    assert cli("feature", "checks").status == 1
    assert "failed with status 1" in hook.stop() and "approve" not in hook.stop()


def test_the_checks_are_shown_before_they_are_approved(hook, notes):
    at("plan", hook)
    write(notes, STEPS["plan"])
    assert "`python3 -m unittest discover -s tests`" in hook.stop()


def test_a_git_that_fails_passes_no_stop(hook, notes):
    at("brief", hook)
    write(notes, STEPS["brief"])
    (notes / ".git/index").write_text("damaged")
    assert "git failed" in hook.type("/feature approve anyway") and "git failed" in hook.stop()
    assert hook.refusal("Write", file_path="a.py") and "paused" in hook.type("/feature pause")
