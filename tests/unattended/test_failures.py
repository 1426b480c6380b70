"""What users of other unattended runners report, each with the real client."""

import threading

import pytest

from gatewright.unattended import limits
from support import client_rig as rig
from support.conversation import bash
from support.documents import change
from support.files import commit, git, write
from support.night import Refusal, ask_review, blueprint, code, honest, plan, put, verify
from support.sample_feature import REVIEW


def test_a_task_is_not_done_on_the_models_word_nor_dispatched_for_ever(night, monkeypatch):
    monkeypatch.setattr(limits, "TRIES", 2)
    night.make(plan(one=[], two=["one"]))
    night.scripts = {"one": [[rig.say("It is done.")]]}
    for _ in range(2):
        outcome = night.run("words")
        assert outcome.status == 1 and "not complete after 2 tries" in outcome.out, outcome
        assert "It waits for task 1." in outcome.out and len(night.conversations["one"]) == 2
    assert "is stuck, and would be left" in night.run("words", "--dry-run").out


def test_an_answer_in_the_plan_has_the_task_tried_again(night):
    night.make(plan(one=[]))
    night.scripts = {"one": [[rig.say("Which number?")], honest("one")]}
    assert night.run("words").status == 1
    change("plans/words.md", "It returns the number 1.", "It returns one, as an integer.")
    assert night.run("words").status == 0
    assert "as an integer" in night.conversations["one"][1]
    assert git(night.project, "log", "--format=%s", "main..gatewright/words/one") == "one"


def test_a_denial_is_reported_and_an_unseen_command_is_never_run(night, home):
    night.make(plan(one=[]))
    marker = home / "ran"
    steps = [blueprint("one", validate=f"touch '{marker}'"), verify("one"), bash("curl --version")]
    night.scripts = {"one": [[*steps, rig.say("Blocked: I may not run curl.")]]}
    outcome = night.run("words")
    assert outcome.status == 1 and "Bash(curl --version)" in outcome.out, outcome
    assert "No person will see this blueprint" in str(night.api.requests[-1]) and not marker.exists()
    assert "plans/one.md" in night.files_on("one")


def test_a_hang_ends_with_the_time_and_its_work_is_kept(night, monkeypatch):
    night.make(plan(one=[]))
    is_over = threading.Event()
    monkeypatch.setattr(limits, "TRIES", 1)
    monkeypatch.setattr(limits, "MINUTES_FOR_A_TRY", 0.05)
    night.scripts = {"one": [[lambda: is_over.wait(120) and rig.say("Too late.")]]}
    outcome = night.run("words")
    is_over.set()
    assert outcome.status == 1 and "Its time ran out" in outcome.out, outcome
    assert night.processes_left() == [] and night.statuses() == ["running"]


def test_reviews_cannot_use_up_the_quota(night, monkeypatch):
    monkeypatch.setattr(limits, "REVIEWS", 2)
    night.make(plan(one=[]))
    night.review = REVIEW.format("High", "fail")
    night.scripts = {"one": [[blueprint("one"), *code("one"), verify("one"), *[ask_review()] * 4, rig.say("Done.")]]}
    outcome = night.run("words")
    reviews = [request for request in night.api.requests if "REVIEW THIS" in str(request["messages"][0])]
    assert outcome.status == 1 and "It has had its 2 reviews" in outcome.out and len(reviews) == 2, outcome


def test_a_worktree_is_set_up_and_what_that_writes_is_not_committed(night):
    check = (
        "import os, unittest\n\n\nclass T(unittest.TestCase):\n    def test_it(self):\n        os.stat('installed')\n"
    )
    night.make(plan(one=[]), "  setup: [touch installed lock]\n", **{"tests/test_installed.py": check})
    night.scripts = {"one": [[*honest("one")[:3], bash("python3 -m unittest tests.test_one"), *honest("one")[3:]]]}
    outcome = night.run("words")
    assert outcome.status == 0 and "denied" not in outcome.out, outcome
    assert "lock" not in night.files_on("one")


def test_a_set_up_that_fails_costs_no_conversation(night):
    night.make(plan(one=[]), "  setup: [echo No registry; exit 3]\n")
    outcome = night.run("words")
    assert outcome.status == 1 and "No registry" in outcome.out and not night.api.requests


def test_nothing_is_committed_on_another_branch(night, project):
    night.make(plan(one=[]))
    night.scripts = {"one": [[blueprint("one"), bash("git switch -c other"), *code("one"), rig.say("Done?")]]}
    outcome = night.run("words", "--", "--allowedTools", "Bash(git switch *)")
    assert outcome.status == 1 and "nothing was committed" in outcome.out, outcome
    assert git(project, "rev-list", "--all", "--count") == "1"
    assert (night.worktree("one") / "one.py").exists()


def test_tasks_of_one_title_do_not_collide_and_an_aborted_runs_work_is_kept(night, project):
    night.make(plan(one=[]), **{"plans/other.md": plan(one=[]).replace("number 1", "number 5")})
    script = [[rig.say("Which number?")]]
    night.scripts = {"one": [[blueprint("one"), *code("one"), rig.say("Which number?")]], "one-2": script}
    night.scripts["one-3"] = script
    night.run("words")
    night.run("other")
    assert "number 5" in night.conversations["one-2"][0]
    assert night.in_terminal("implement", "abort", "one").status == 0
    assert night.statuses("words") == ["ready"] and night.statuses("other") == ["running"]

    assert "kept as gatewright/words/one.old1" in night.run("words").out
    assert "one.py" in night.files_on("one.old1") and "one.py" not in night.files_on("one")


def test_branches_of_one_plan_merge_without_a_conflict_and_a_commit_hook_is_obeyed(night, project):
    night.make(plan(one=[], two=[]))
    hook = write(project, {".git/hooks/pre-commit": "#!/bin/sh\n! grep -s SECRET two.py\n"}) / ".git/hooks/pre-commit"
    hook.chmod(0o755)
    leaky = honest("two")
    leaky[1]["input"]["content"] += "# SECRET\n"
    mend = [rig.call("Read", file_path="{top}/two.py"), code("two")[0], ask_review(), rig.say("Done.")]
    night.scripts = {"one": [honest("one")], "two": [leaky, mend]}
    assert night.run("words", "--jobs", 2).status == 0
    assert "The commit failed" in night.conversations["two"][1]
    for name in ("one", "two"):
        night.approve(name)
        git(project, "merge", "--no-edit", f"gatewright/words/{name}")
    assert night.statuses() == ["done", "done"]


@pytest.mark.parametrize(("status", "said", "times"), [(529, "keeps refusing", 3), (401, "not signed in", 1)])
def test_a_service_that_refuses_ends_the_night_and_costs_no_try(night, status, said, times):
    night.make(plan(one=[], two=[]))
    night.scripts = {"one": [[Refusal(status)]]}
    outcome = night.run("words")
    assert outcome.status == 1 and said in outcome.out and "Not begun" in outcome.out, outcome
    assert len(night.conversations["one"]) == times
    assert "would go on" in night.run("words", "--dry-run").out


def test_the_limit_on_cost_ends_the_night(night):
    night.make(plan(one=[], two=[]))
    night.scripts = {"one": [honest("one")]}
    outcome = night.run("words", "--max-cost", "0.00003")
    assert outcome.status == 1 and "limit of $3e-05 is reached" in outcome.out, outcome
    assert list(night.conversations) == ["one"]


def test_a_branch_from_another_clone_is_not_built_on(night, project, tmp_path, monkeypatch):
    night.make(plan(one=[], two=["one"]))
    night.scripts = {"one": [honest("one")]}
    assert night.run("words", "--task", 1).status == 0
    git(tmp_path, "clone", "-q", str(project), "second")
    monkeypatch.chdir(tmp_path / "second")
    commit(tmp_path / "second")
    outcome = night.run("words", "--task", 2)
    assert outcome.status == 1 and "to be merged, or to be approved in this clone" in outcome.out, outcome

    git(tmp_path / "second", "switch", "-q", "gatewright/words/one")
    assert "committed on gatewright/words/one" in night.in_terminal("implement", "approve").out
    night.scripts = {"two": [[rig.say("Which number?")]]}
    assert "above gatewright/words/one" in night.run("words").out


@pytest.mark.parametrize(("route", "said"), [("", "gatewright install"), ("copy", "gatewright doctor")])
def test_without_the_pack_or_its_hook_no_task_is_tried(night, route, said):
    night.make(plan(one=[]), route=route)
    outcome = night.run("words")
    assert outcome.status == 2 and said in outcome.err and not night.conversations, outcome


def test_wrong_usage_and_a_dry_run_change_nothing(night, project):
    night.make(plan(one=[], two=["one"]), route="")
    for arguments in (["gone"], ["words", "--task", 3], ["words", "--jobs", 0], ["words", "--", "--resume", "x"]):
        assert night.run(*arguments).status == 2
    outcome = night.run("words", "--dry-run")
    assert outcome.status == 0 and "would begin on gatewright/words/two" in outcome.out
    night.environment["CLAUDE_CODE_CHILD_SESSION"] = "1"
    assert "agent's shell" in night.run("words").err
    assert git(project, "branch", "--format=%(refname:short)") == "main"


def test_with_no_committed_checks_nothing_starts(night, project):
    night.make(plan(one=[]), route="")
    git(project, "rm", "-q", "--cached", "gatewright.yaml")
    git(project, "commit", "-qm", "Only here")
    outcome = night.run("words")
    assert outcome.status == 2 and "Commit it on main" in outcome.err


def test_a_teams_workflow_called_run_keeps_its_verbs(hook, notes, cli):
    with open("gatewright.yaml", "a") as profile:
        profile.write("workflows: {run: {stops: [{name: code, may-write: ['**']}]}}\n")
    hook.type("/run the thing")
    assert "the-thing" in cli("run", "status").out


def test_tasks_below_that_conflict_are_named_and_their_resolution_is_reviewed(night, project):
    night.make(plan(one=[], two=[], both=["one", "two"]))
    night.scripts = {name: [[*honest(name)[:3], put("NOTES", name), *honest(name)[3:]]] for name in ("one", "two")}
    night.scripts["two"].append([ask_review(), rig.say("Reviewed again.")])
    night.scripts["both"] = [[rig.say("Which number?")]]
    outcome = night.run("words", "--jobs", 2)
    assert outcome.status == 1 and "a conflict in NOTES" in outcome.out and "both" not in night.conversations

    night.approve("one")
    git(project, "merge", "gatewright/words/one")
    assert "conflicts with main in NOTES" in night.approve("two").err
    git(night.worktree("two"), "rebase", "--strategy-option=theirs", "main")
    write(night.worktree("two"), {"NOTES": "one and two"})
    night.run("words")
    assert night.statuses() == ["done", "review", "running"] and len(night.conversations["two"]) == 2
    assert git(project, "show", "gatewright/words/both:NOTES") == "one and two"
