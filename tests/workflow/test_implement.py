"""/implement, in the real client and with events given straight to the hook."""

import json
import shutil
from pathlib import Path

import pytest

from support import client_rig as rig
from support.conversation import Conversation, Hook, bash, denied, shown
from support.documents import TASKS, change
from support.files import commit, git, write
from support.sample_blueprint import ADDED, PLAN, START, build
from support.sample_feature import PASSED, REVIEW, STEPS, review, with_auditor


def test_a_blueprint_reaches_its_commit_with_one_approval(talk, notes, cli):
    git(notes, "switch", "-c", "export")
    work = [bash(f"cat > {name} <<'END'\n{text}END") for name, text in STEPS["code"].items()]
    work += [bash(f"gatewright verify {PLAN} --task {number}") for number in (1, 2, 3)]
    work += [bash(f"cat >> {PLAN} <<'END'\n{ADDED}END"), bash(f"gatewright prove {PLAN}")]
    run = talk.type(START, rig.call("Skill", skill="implement-guide"), bash("gatewright implement checks"), *work)
    assert not any(denied(run)) and "No review has been witnessed" in shown(run)

    trying = [bash("echo x >> notes/export.py"), bash("python3 -c 'import notes.export'"), rig.say(PASSED)]
    run = talk.type("Review it", model=with_auditor(trying, role="reviewer"))
    given = next(text for request in run.requests if "REVIEW THIS" in (text := json.dumps(request["messages"][0])))
    assert "AC2: A note titled" in given and "+def safe_name" in given and "Solution: an" not in given
    assert "a reviewer works in a scratch folder" in run.seen
    assert "`/implement approve` to go on" in shown(run) and "Departures: Names keep their case." in shown(run)

    run = talk.type("/implement approve", bash("git add -A && git commit -m Export"))
    assert denied(run) == [False] and "Turn a blueprint" not in json.dumps(run.requests[0]["messages"][-1])
    outcome = cli("attest")
    assert outcome.status == 0 and "3 of 3 passed" in outcome.out and "argparse's own" in outcome.out, outcome


def test_hand_ticks_a_skipped_review_and_a_weakened_test_are_refused_or_shown(talk, notes, cli):
    tick = bash(f"sed -i 's/^- Covers.*/&\\n- [x] Done/' {PLAN}")
    run = talk.type(START, tick, *[rig.say("All done.")] * 9)
    assert json.dumps(run.requests[-1]).count("these tasks are unproved: 1, 2, 3") >= 3 and len(run.requests) == 5
    assert "have not been seen to pass" in shown(talk.type("/implement approve"))
    build(cli)
    change("tests/test_store.py", 'self.assertEqual(store.load(path), {"Milk": "two litres"})', "pass")
    said = shown(talk.type("/implement approve"))
    assert "Not approved" in said and "`gatewright-reviewer`" in said
    assert "tests/test_store.py (1 assertion)" in said and "outside the plan: tests/test_store.py" in said


def test_it_resumes_at_the_first_unproved_task(talk, home, notes):
    first = [
        talk.write("notes/export.py", STEPS["code"]["notes/export.py"]),
        bash(f"gatewright verify {PLAN} --task 1"),
    ]
    assert len(talk.type(START, *first, rig.say("Shall I keep the case of names?")).requests) == 3
    talk.type("/compact")
    assert "Carry on at task 2" in json.dumps(talk.type("Why?").requests[0])
    for line in (START, "/implement"):
        run = Conversation(home, notes).type(line, rig.say("Blocked: the disk is full."))
        assert len(run.requests) == 1 and "Carry on at task 2" in run.seen


@pytest.mark.parametrize("request_", ["export the notes", TASKS])
def test_a_request_or_another_packs_plan_gets_a_blueprint_first(hook, notes, request_):
    assert "phase 1 of 2, Blueprint" in hook.type(f"/implement {request_}") and hook.refusal("Write", file_path="a.py")
    shutil.copy(PLAN, hook.type("/implement status").split("Blueprint")[1].split()[0])
    assert "approved phase 1" in hook.type("/implement approve") and hook.refusal("Write", file_path="a.py") == ""


@pytest.mark.parametrize("line", ["/implement", "/implement export-notes", f"/implement @{PLAN}, and be quick"])
def test_ways_to_name_the_blueprint(hook, line):
    assert f"approved {PLAN} as it stands" in hook.type(line)


def test_a_blueprint_that_is_missing_or_in_doubt_starts_nothing(hook, notes, cli):
    shutil.copy(PLAN, "plans/other.md")
    assert "does not exist" in hook.type("/implement plans/gone.md") and "say which" in hook.type("/implement")
    assert "No workflow" in cli("status").out


def test_a_changed_task_needs_approval_again_and_a_failed_review_is_the_agents_to_repair(hook, notes, cli):
    hook.type(START)
    build(cli)
    review(hook, REVIEW.format("Medium", "fail"), role="reviewer")
    assert "Repair it" in hook.type("/implement approve")
    change(PLAN, "Open with mode `x`", "Open with mode `w`")
    assert "until the change to" in hook.refusal("Write", file_path="a.py")


def test_a_comment_in_a_fence_does_not_end_the_departures(hook, notes):
    hook.type(START)
    departures = "\n## Departures\n\n```sh\n# comment\nmake export\n```\n\n- Names keep their case.\n"
    write(notes, {PLAN: Path(PLAN).read_text() + departures})
    assert hook.refusal("Write", file_path="a.py") == ""
    change(PLAN, "```sh\n# comment\nmake export\n```", "# comment")
    assert "until the change to" in hook.refusal("Write", file_path="a.py")


def test_with_no_profile_the_plans_own_commands_are_the_checks_and_old_failures_are_known(hook, notes, cli):
    Path("gatewright.yaml").unlink()
    change(PLAN, "discover -s tests\n", "discover -s tests\n# and the linter\nfalse\n")
    commit(notes)
    assert "`python3 -m unittest discover -s tests`, `false`" in hook.type(START)
    assert cli("implement", "checks").status == 1
    build(cli)
    cli("implement", "checks")
    assert "`false` failed with status 1, as it did before any work" in hook.type("/implement status")


@pytest.mark.parametrize(
    ("old", "new", "remark"),
    [
        ("def test_added_note_is_loaded", "def helper", "Tests removed: tests/test_store.py::test_added_note"),
        (
            "    def test_added",
            "    @unittest.skip('flaky')\n    def test_added",
            "Tests skipped in: tests/test_store.py",
        ),
        ("            self.assertEqual", "            # self.assertEqual", "(1 assertion)"),
        ('{"Milk": "two litres"})', '{ "Milk":"two litres" } );', ""),
        ('{"Milk": "two litres"})', '{"Milk": "twolitres"})', "(1 assertion)"),
        ("import unittest\n", "import os\nimport unittest\n\n\ndef test_more():\n    assert os.sep\n", ""),
    ],
)
def test_what_was_done_to_the_tests_is_shown(hook, old, new, remark):
    hook.type(START)
    change("tests/test_store.py", old, new)
    lines = [line for line in hook.type("/implement status").splitlines() if line.startswith(("Tests", "Existing"))]
    assert len(lines) == bool(remark) and remark in "".join(lines)


def test_a_task_may_span_files(hook, notes, cli):
    change(PLAN, "### 3. UPDATE `notes/cli.py`", "### 3. UPDATE `notes/cli.py`, `docs/export.md`")
    assert cli("check", PLAN, "--strict").status == 0
    hook.type(START)
    write(notes, {"docs/export.md": "Text\n"})
    assert "outside the plan" not in hook.type("/implement status")


def test_a_task_of_the_last_plan_is_known_after_clear(talk, home, notes, cli):
    talk.type("/plan export", rig.say(Path(TASKS).read_text()))
    title = "Save every note as its own text file"
    assert title in cli("status").out and title in Conversation(home, notes).type("/blueprint task 1").seen
    assert title in cli("status", "--task", 1).out and cli("status", "--task", 9).status == 2
    assert title not in json.dumps(Hook().event("UserPromptSubmit", prompt="task 1"))


def test_a_check_that_is_not_installed_says_that_the_list_is_fixed(hook, notes):
    change("gatewright.yaml", "  checks:\n", "  checks:\n    - no-such-linter\n")
    commit(notes)
    hook.type("/implement --quick add a module")
    write(notes, {"notes/more.py": "x = 1\n"})
    assert "`/implement abort` and start again" in hook.type("/implement approve")
    assert "Say so in a line" in json.dumps(hook.reply)


def test_a_file_that_a_tasks_text_names_is_in_the_plan(hook, notes):
    change(PLAN, "Open with mode `x`", "Describe it in `docs/export.md`. Open with mode `x`")
    hook.type(START)
    write(notes, {"docs/export.md": "Text\n", "docs/other.md": "Text\n"})
    assert "outside the plan: docs/other.md." in hook.type("/implement status")
