"""A run is carried on from its committed record, in the clone that began it or in any other."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import pytest

from gatewright.text.validation import schema
from gatewright.workflow import actor
from support import sample_blueprint as blueprint
from support import sample_bug as bug
from support import sample_feature as feature
from support.conversation import Hook
from support.documents import change
from support.files import commit, git, write
from support.patch_runs import errors
from support.released import VERSION_2, WITH_LONG_RECORDS, Released
from support.sample_feature import PASSED, REVIEW, review
from support.upstream import Clones, push

GRACE = "Grace <grace@example.com>"


@pytest.fixture
def clones(notes):
    return Clones(notes)


@pytest.fixture
def fixed(hook, clones):
    bug.reproduce(hook)
    bug.fix(hook)
    assert "is finished" in hook.type("/bugfix approve")
    clones.push()


@pytest.fixture
def implemented(hook, clones, cli):
    hook.type(blueprint.START)
    blueprint.build(cli)
    review(hook, PASSED, role="reviewer")
    assert "is finished" in hook.type("/implement approve")
    clones.push()


def stops_of(path):
    record = json.loads(Path(path).read_text())
    jsonschema.validate(record, schema("record"))
    return record["stops"]


def told(hook, name, **fields):
    """What the person sees, and what the agent is given."""
    reply = hook.event(name, **fields)
    return reply.get("systemMessage", ""), reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def reviewers_prompt(hook):
    return hook.before("Agent", subagent_type="gatewright-reviewer", prompt="Review")["updatedInput"]["prompt"]


def test_a_feature_is_handed_over_at_every_stop_and_keeps_its_approvers(hook, clones, cli):
    hook.type(feature.START)
    for number, step in enumerate(feature.STEPS):
        feature.do(step, hook)
        said = hook.type("/feature approve")
        if "Nothing was run" in said:  # the plan's commands are shown once in the clone that did not approve them
            said = hook.type("/feature approve")
        assert "Gatewright: approved" in said, said
        if step != "finalise":
            hook = clones.hand_to(clones.first if number % 2 else clones.second)
            assert "export-notes is at" in hook.type("/feature resume")
    assert [stop["by"].split()[0] for stop in stops_of(f"{feature.FOLDER}/record.json")] == [
        *["Test", "Grace"] * 3,
        "Test",
    ]
    assert errors(cli("attest", "--format", "json")) == set()
    jsonschema.validate(json.loads(Path(".git/gatewright/state.json").read_text()), schema("state"))


def test_a_document_that_changed_on_the_way_needs_its_approval_again(hook, clones):
    feature.at("plan", hook)
    change(feature.SPEC, "any editor", "a browser")
    other = clones.hand_to(clones.second)
    assert "phase 2 of 6" in other.type("/feature resume export-notes") and other.refusal("Write", file_path="a.py")


def test_the_reviewer_in_a_second_clone_is_given_the_committed_work(hook, clones, cli):
    hook.type(blueprint.START)
    blueprint.build(cli)
    other = clones.hand_to(clones.second)
    assert "phase 2 of 2" in other.type(blueprint.START) and "+def safe_name" in reviewers_prompt(other)
    assert stops_of("plans/export-notes/record.json")[0]["by"] == "Test <test@example.com>"


def test_a_colleagues_commits_are_part_of_the_work_and_their_approvals_are_not_overwritten(hook, clones, cli):
    feature.at("code", hook).type("/feature pause")
    other = clones.hand_to(clones.second)
    write(clones.second, feature.STEPS["code"])
    back = clones.hand_to(clones.first)
    back.type("/feature resume")
    assert cli("verify", feature.PLAN).status == 0 and "No file has changed" not in back.type("/feature status")
    assert "Gatewright: approved" in back.type("/feature approve")

    other = clones.hand_to(clones.second)
    other.type("/feature resume")
    assert "[>] 4" in other.type("/feature status")
    clones.hand_to(clones.first)
    feature.carry_on(back, "tests", "audit")
    clones.hand_to(clones.second)
    assert "approvals from another clone" in other.type("/feature approve anyway")
    assert "phase 5" in other.type("/feature resume")


def test_a_late_change_costs_one_typed_command_in_any_clone(fixed, clones, cli):
    other = clones.hand_to(clones.second)
    person, agent = told(other, "SessionStart", source="startup")
    assert "has the finished run empty-file-crashes" in person and not agent
    assert other.run("ls") == "" and "nothing has changed since" in other.type("/bugfix approve")

    assert "`/bugfix approve` gathers the evidence again" in other.run("echo '# Why' >> notes/store.py")
    assert other.run("echo '# And more' >> notes/store.py") == ""
    assert errors(cli("attest", "--format", "json")) == {("notes/store.py", "work-changed")}
    said = other.type("/bugfix approve")
    assert "changed since: notes/store.py" in said and "is finished" in said, said
    assert cli("attest").status == 0 and f"by {GRACE}, and earlier by Test" in cli("attest").out
    assert "changed after its approval" in other.run("echo '# Again' >> notes/store.py")


def test_a_late_change_is_named_before_it_is_approved_in_a_terminal(fixed, cli, monkeypatch):
    change("notes/store.py", "import json", "import json  # late")
    assert "Only a person" in cli("bugfix", "approve").err and "No workflow" in cli("status").out
    monkeypatch.setattr(actor, "_has_terminal", lambda: True)
    said = cli("bugfix", "approve").out
    assert said.index("changed since: notes/store.py") < said.index("is finished") and cli("attest").status == 0


def test_a_late_change_that_breaks_the_fix_is_not_approved_and_can_be_given_up(fixed, hook):
    record = Path(bug.RECORD).read_text()
    change("notes/store.py", ' or "{}"', ' or "[]"')
    assert "still fails" in hook.type("/bugfix approve") and hook.refusal("Write", file_path="notes/store.py") == ""
    assert "Its record stays" in hook.type("/bugfix abort") and Path(bug.RECORD).read_text() == record


def test_a_file_that_is_added_late_joins_the_work_and_the_persons_earlier_one_does_not(hook, clones, notes):
    write(notes, {"scratch.txt": "mine"})
    bug.reproduce(hook)
    bug.fix(hook)
    hook.type("/bugfix approve")
    assert "nothing has changed since" in hook.type("/bugfix approve")
    write(notes, {"CHANGES.txt": "Empty files load.\n"})
    assert "is finished" in hook.type("/bugfix approve")
    assert set(json.loads(Path(bug.RECORD).read_text())["files"]) == {
        "CHANGES.txt",
        "notes/store.py",
        "tests/test_empty.py",
    }


def test_a_blank_line_in_a_document_is_no_change_and_a_word_is(fixed, hook, cli):
    change(bug.DOCUMENT, "## Cause", "\n## Cause  ")
    assert cli("attest").status == 0
    change(bug.DOCUMENT, "not JSON", "no JSON")
    assert errors(cli("attest", "--format", "json")) == {(bug.DOCUMENT, "document-changed")}
    assert "is finished" in hook.type("/bugfix approve") and cli("attest").status == 0


def test_a_late_change_is_reviewed_alone_and_the_approval_waits_for_that(implemented, hook, cli):
    change("notes/export.py", "import re", "import re  # for names")
    assert "provided that a review" in hook.type("/implement approve") and cli("attest").status == 1
    prompt = reviewers_prompt(hook)
    assert "+import re  # for names" in prompt and "+def safe_name" not in prompt and "+class ExportTest" not in prompt
    review(hook, PASSED, role="reviewer")
    assert "is finished" in hook.after()
    outcome = cli("attest")
    assert outcome.status == 0 and "passed, with no finding; then passed" in outcome.out, outcome


@pytest.mark.parametrize("event", ["a failed review", "an edit", "a prompt"])
def test_a_waiting_approval_is_of_that_very_change(implemented, hook, cli, event):
    change("notes/export.py", "import re", "import re  # for names")
    hook.type("/implement approve")
    if event == "an edit":
        change("notes/export.py", "for names", "for titles")
        for command in (["implement", "checks"], ["verify", blueprint.PLAN], ["prove", blueprint.PLAN]):
            cli(*command)
    if event == "a prompt":
        hook.event("UserPromptSubmit", prompt="Wait, I am not sure")
    review(hook, REVIEW.format("High", "fail") if event == "a failed review" else PASSED, role="reviewer")
    assert "is finished" not in hook.stop() and cli("attest").status == 1


@pytest.mark.parametrize("place", ["record", "profile", "document"])
def test_a_strangers_command_is_shown_before_it_is_run(fixed, clones, tmp_path, place):
    command = f"touch {tmp_path}/ran"
    if place == "record":
        change(bug.RECORD, "python3 -m unittest discover -s tests", command)
    elif place == "profile":
        change("gatewright.yaml", "python3 -m unittest discover -s tests", command)
    else:
        change(bug.DOCUMENT, bug.COMMAND, f"{command}; {bug.COMMAND}")
    change("notes/store.py", "import json", "import json  # late")

    other = clones.hand_to(clones.second)
    assert f"$ {command}" in other.type("/bugfix approve anyway")
    verb = "reproduce" if place == "document" else "checks"
    assert not other.is_permitted("Bash", command=f"gatewright bugfix {verb}")
    other.stop()
    assert not (tmp_path / "ran").exists()
    assert "is finished" in other.type("/bugfix approve") and (tmp_path / "ran").exists()


def test_a_command_that_comes_back_to_the_first_clone_is_shown_too(hook, clones, tmp_path):
    bug.reproduce(hook)
    bug.fix(hook)
    hook.type("/bugfix pause")
    clones.hand_to(clones.second)
    change(bug.DOCUMENT, bug.COMMAND, f"touch {tmp_path}/ran; {bug.COMMAND}")
    back = clones.hand_to(clones.first)
    back.type("/bugfix resume")
    assert "Nothing was run" in back.type("/bugfix approve") and not (tmp_path / "ran").exists()


def test_a_command_that_arrives_after_the_showing_is_shown_too(fixed, clones, tmp_path):
    change(bug.DOCUMENT, bug.COMMAND, f"true; {bug.COMMAND}")
    other = clones.hand_to(clones.second)
    assert "Nothing was run" in other.type("/bugfix approve")
    change(bug.DOCUMENT, "true;", f"touch {tmp_path}/ran;")
    assert "Nothing was run" in other.type("/bugfix approve") and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"reproduce"', '"other"', "other phases"),
        ('"stops"', '"steps"', "is damaged"),
        ('"stops"', '"root": "..", "stops"', "outside"),
    ],
)
def test_a_record_that_does_not_fit_is_refused(fixed, clones, old, new, said):
    change(bug.RECORD, old, new)
    assert said in clones.hand_to(clones.second).type("/bugfix resume empty-file-crashes")


def test_a_run_that_has_been_merged_is_over_in_every_clone(hook, clones, cli):
    bug.reproduce(hook)
    other = clones.hand_to(clones.second)
    assert "`/bugfix resume empty-file-crashes`" in told(other, "SessionStart", source="startup")[0]
    assert [(run["name"], run["stop"]) for run in json.loads(cli("status", "--format", "json").out)["runs"]] == [
        ("empty-file-crashes", "fix")
    ]
    other.type("/bugfix resume")
    bug.fix(other)
    assert "is finished" in other.type("/bugfix approve")
    clones.push()
    git(".", "push", "-q", "origin", "work:main")

    os.chdir(clones.first)
    assert hook.refusal("Bash", command="git push origin main")
    git(".", "fetch", "-q")
    assert "finished and merged" in told(hook, "UserPromptSubmit", prompt="What is next?")[0]
    assert hook.refusal("Bash", command="git push origin main") == ""
    git(".", "pull", "-q", "origin", "main")
    assert "has been merged" in hook.type("/bugfix resume empty-file-crashes")


def test_where_git_ignores_the_plans_the_record_and_the_blueprint_go_under_the_specs(hook, notes, cli):
    git(notes, "rm", "-qr", "--cached", "plans")
    commit(write(notes, {".gitignore": "plans/\n__pycache__/\n"}))
    clones = Clones(notes)
    hook.type(blueprint.START)
    blueprint.build(cli)
    review(hook, PASSED, role="reviewer")
    assert "is finished" in hook.type("/implement approve")
    assert "Commit `specs/implement/export-notes`" in str(hook.reply) and "add -f" not in str(hook.reply)

    other = clones.hand_to(clones.second)
    assert "1 run: 0 errors" in cli("attest").out
    assert "late change" in other.type("/implement resume") and "3 of 3 tasks" in other.type("/implement status")

    os.chdir(notes)
    assert "say what to do" in hook.type("/implement")


def test_attest_knows_of_checks_that_passed_in_the_middle_of_a_run(hook, clones, cli):
    bug.reproduce(hook)
    assert "Checks:" not in cli("attest").out
    bug.fix(hook)
    assert cli("bugfix", "checks").status == 0 and "discover -s tests passed" in cli("attest").out


@pytest.mark.parametrize("is_finished", [True, False])
@pytest.mark.parametrize(("release", "version"), [(VERSION_2, 1), (WITH_LONG_RECORDS, 2)])
def test_a_record_of_an_earlier_format_is_attested_and_taken_up(
    notes, clones, cli, tmp_path, is_finished, release, version
):
    released = Released(tmp_path / "released", commit=release)
    released.type(bug.START)
    write(notes, {bug.DOCUMENT: bug.REPORT + bug.ERROR, "tests/test_empty.py": bug.TEST})
    released.run("bugfix", "reproduce")
    released.event("Stop")
    change("notes/store.py", 'encoding="utf-8"))', 'encoding="utf-8") or "{}")')
    write(notes, {bug.DOCUMENT: bug.REPORT + bug.ERROR + bug.ENDING})
    if is_finished:
        assert "is finished" in released.type("/bugfix approve")
    assert json.loads(Path(bug.RECORD).read_text())["gatewright-record"] == version

    other = clones.hand_to(clones.second)
    if is_finished:
        assert cli("attest").status == 0
        change("notes/store.py", "import json", "import json  # late")
        assert errors(cli("attest", "--format", "json")) == {("notes/store.py", "work-changed")}
    else:
        assert "phase 2 of 2" in other.type("/bugfix resume")
    assert "is finished" in other.type("/bugfix approve") and cli("attest").status == 0
    assert [stop["by"] for stop in stops_of(bug.RECORD)] == ["evidence", GRACE]


def test_giving_a_late_change_up_does_not_erase_its_failed_review(implemented, hook):
    change("notes/export.py", "import re", "import re  # for names")
    hook.type("/implement approve")
    review(hook, REVIEW.format("High", "fail"), role="reviewer")
    hook.type("/implement abort")
    assert "The reviewer failed this work" in hook.type("/implement approve")


def test_a_run_is_over_on_its_old_branch_after_a_squash(fixed, hook, clones):
    git(clones.second, "fetch", "-q")
    git(clones.second, "merge", "--squash", "origin/work")
    commit(clones.second)
    git(clones.second, "push", "-q")
    git(".", "fetch", "-q")
    change("notes/store.py", "import json", "import json  # late")
    assert told(Hook("new", clones.first), "SessionStart", source="startup") == ("", "")
    assert "has been merged" in hook.type("/bugfix approve") and "has been merged" in hook.type("/bugfix resume")


def test_a_run_that_another_clone_finished_no_longer_holds_the_first(hook, clones):
    bug.reproduce(hook)
    other = clones.hand_to(clones.second)
    other.type("/bugfix resume")
    bug.fix(other)
    other.type("/bugfix approve")
    clones.hand_to(clones.first)
    assert "was finished in another clone" in told(hook, "UserPromptSubmit", prompt="What is next?")[0]
    assert hook.refusal("Bash", command="gh pr ready") == ""


def test_nothing_is_taken_up_in_the_middle_of_a_rebase(fixed, hook, clones):
    push(clones.second, {"notes/store.py": "Rewritten\n"})
    with pytest.raises(subprocess.CalledProcessError):
        git(".", "pull", "--rebase", "origin", "main")
    assert told(Hook("new", clones.first), "SessionStart", source="startup") == ("", "")
    assert all("stopped in a rebase" in hook.type(f"/bugfix {verb}") for verb in ("resume", "approve"))


def test_a_stray_file_is_named_at_the_approval_and_can_be_taken_out_again(hook, clones, cli):
    bug.reproduce(hook)
    bug.fix(hook)
    write(Path.cwd(), {"mine.txt": "My notes\n"})
    assert "Its record covers mine.txt" in hook.type("/bugfix approve")
    git(".", "add", "notes/store.py", "tests/test_empty.py", "specs")
    git(".", "commit", "-m", "Fix")
    assert "judge otherwise: mine.txt." in cli("attest").out
    Path("mine.txt").unlink()
    assert "was part of empty-file-crashes, and is missing" in cli("attest").out
    assert "is finished" in hook.type("/bugfix approve") and cli("attest").status == 0
