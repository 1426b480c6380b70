"""What a person is told says what happened and what to type."""

from pathlib import Path

import pytest

from support import sample_blueprint
from support.files import commit, git, write
from support.sample_bug import DOCUMENT, ERROR, REPORT, START, fix, reproduce


def resave_as_utf16(name):
    Path(name).write_text(Path(name).read_text(encoding="utf-8"), encoding="utf-16")


def test_an_approval_shows_the_evidence_that_it_gathered(hook):
    reproduce(hook)
    fix(hook)
    assert "Approving first runs the test" in hook.stop()
    gathered, _, approved = hook.type("/bugfix approve").partition("approved phase 2 of 2")
    assert "test_empty failed before the fix, and passes now." in gathered and "discover -s tests` passed." in gathered
    assert "is finished" in approved


def test_an_approval_that_runs_nothing_says_nothing_of_it(hook):
    reproduce(hook)
    fix(hook)
    hook.run("gatewright bugfix reproduce")
    hook.run("gatewright bugfix checks")
    said = hook.type("/bugfix approve")
    assert "is finished" in said and "had not been run" not in said


def test_the_end_of_a_turn_names_each_thing_that_is_missing(hook):
    hook.type(sample_blueprint.START)
    said = hook.event("Stop", last_assistant_message="Which name do you want?")
    assert "Also: These tasks have not been seen to pass" in str(said) and "Also: No review" in str(said)


def test_a_report_in_utf16_is_not_said_to_name_no_test(hook, notes, cli):
    hook.type(START)
    assert "names no test" not in hook.stop()
    write(notes, {DOCUMENT: REPORT + ERROR})
    resave_as_utf16(DOCUMENT)
    for said in (hook.stop(), cli("bugfix", "reproduce").out, cli("status").out, cli("prove", DOCUMENT).err):
        assert said.count(f"{DOCUMENT} is UTF-16, not UTF-8. Save it as UTF-8.") == 1 and "names no test" not in said


def test_an_approved_blueprint_in_utf16_keeps_its_approval_and_cannot_pass(hook, cli):
    hook.type(sample_blueprint.START)
    sample_blueprint.build(cli)
    resave_as_utf16(sample_blueprint.PLAN)
    said = hook.type("/implement approve")
    assert "Not approved: phase 2 of 2" in said and "is UTF-16" in said and "no proof" not in said


def test_the_way_back_to_the_runs_own_branch_is_no_news(hook, notes):
    git(notes, "branch", "elsewhere")
    git(notes, "switch", "-c", "work")
    commit(write(notes, {"earlier.txt": "x\n"}))
    reproduce(hook)
    hook.run("git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Test")
    assert "Switch back to work" in hook.run("git switch -q elsewhere")
    assert "git is now on" not in hook.run("git switch -q work")


@pytest.mark.parametrize(
    "profile", ["project:\n\tchecks: [a]\n", "project:\n  plans: a\n\tspecs: b\n", "project:\n  checks:\n  \t- a\n"]
)
def test_status_shows_a_run_at_its_blueprint_and_the_tab_in_the_profile(hook, notes, cli, profile):
    hook.type("/implement add a flag")
    write(notes, {"gatewright.yaml": profile})
    for outcome in (cli("status"), cli("implement", "status")):
        assert outcome.status == 0 and "[>] 1 Blueprint" in outcome.out and "found a tab" in outcome.out


def test_a_harmless_tab_is_not_blamed_for_another_fault(notes, cli):
    write(notes, {"gatewright.yaml": "project:\n  checks: [a,\tb}\n"})
    said = cli("doctor", "--quick").out
    assert "cannot be read as YAML" in said and "found a tab" not in said
