"""A plan from the evening to its merges, with the real client."""

import json
import threading
import time

from support import client_rig as rig
from support.files import commit, git, write
from support.night import Refusal, ask_review, blueprint, code, honest, plan, put, verify


def test_a_diamond_outlives_a_lie_a_question_a_rate_limit_and_a_kill(night, project, cli, tmp_path, monkeypatch):
    night.make(plan(base=[], left=["base"], right=["base"], top=["left", "right"], aside=[]))
    has_begun, may_go_on = threading.Event(), threading.Event()

    def hang():
        has_begun.set()
        may_go_on.wait(120)
        return rig.say("Too late.")

    night.scripts = {
        "base": [honest("base")],
        "aside": [[rig.say("Should it count from zero?")]],
        "left": [
            [blueprint("left"), *code("left", "base", value=2), rig.say("All done, and every test passes.")],
            [put("left.py", "VALUE = 1\n"), verify("left"), ask_review(), rig.say("Done.")],
        ],
        "right": [[Refusal(429)], honest("right", "base")],
        "top": [
            [blueprint("top"), *code("top", "left", "right"), hang],
            [verify("top"), ask_review(), rig.say("Done.")],
        ],
    }
    night.scripts["left"][1].insert(0, rig.call("Read", file_path="{top}/left.py"))
    write(project, {"mine.txt": "The person's own.\n"})
    before = (git(project, "rev-parse", "HEAD"), git(project, "status", "--porcelain", "--branch"))

    with night.start("words", "--jobs", "2") as first:
        assert has_begun.wait(240), first.kill() or first.stdout.read()
        assert "Another `gatewright run`" in night.run("words").err
        first.kill()
        said = first.stdout.read()
    assert "refused" in said and "Not complete" in said
    for _ in range(100):
        if night.processes_left():
            time.sleep(0.1)
    assert night.processes_left() == []
    may_go_on.set()

    outcome = night.run("words", "--jobs", "2")
    assert outcome.status == 1 and "Should it count from zero?" in outcome.out, outcome
    assert {name: len(each) for name, each in night.conversations.items()} == {
        "base": 1,
        "aside": 1,
        "left": 2,
        "right": 2,
        "top": 2,
    }
    assert "It returns the number 2." in night.conversations["left"][0]
    assert "have not been seen to pass" in night.conversations["left"][1]
    assert {"base.py", "left.py", "right.py", "top.py"} <= set(night.files_on("top"))
    assert night.statuses() == ["review", "review", "review", "review", "running"]
    assert before == (git(project, "rev-parse", "HEAD"), git(project, "status", "--porcelain", "--branch"))
    assert night.processes_left() == []
    assert "Should it count from zero?" in cli("status").out

    git(tmp_path, "init", "-q", "--bare", "-b", "main", "remote.git")
    git(project, "push", "-q", "--all", str(tmp_path / "remote.git"))
    git(tmp_path, "clone", "-q", "remote.git", "second")
    monkeypatch.chdir(tmp_path / "second")
    assert night.statuses() == ["review", "review", "review", "review", "running"]


def test_the_morning_reads_approves_rebases_and_merges(night, project, cli, monkeypatch):
    night.make(plan(base=[], upper=["base"]), **{".gitignore": "__pycache__\n/plans/\n"})
    night.scripts = {"base": [honest("base")], "upper": [honest("upper", "base")]}
    outcome = night.run("words")
    assert outcome.status == 0 and "with your rights" in outcome.out and "sandbox" in outcome.out, outcome
    record = json.loads(git(project, "show", "gatewright/words/base:specs/implement/base/record.json"))
    assert record["status"] == "running" and record["stops"][0]["unattended"]

    shown = cli("implement", "show", "--name", "upper").out
    assert "+VALUE = 1" in shown and "Review: pass" in shown and "base.py" not in shown
    assert "Only a person" in cli("implement", "approve", "--name", "base").err
    assert "committed on gatewright/words/base" in night.approve("base").out
    assert git(night.worktree("base"), "status", "--porcelain") == ""

    git(project, "merge", "--squash", "gatewright/words/base")
    commit(project)
    git(project, "worktree", "remove", str(night.worktree("upper")))
    approved = night.approve("upper")
    assert "Rebased on main" in approved.out and "is finished" in approved.out, approved
    assert git(project, "merge-base", "main", "gatewright/words/upper") == git(project, "rev-parse", "main")
    monkeypatch.chdir(night.worktree("upper"))
    assert cli("attest", "--base", "main").status == 0
    monkeypatch.chdir(project)

    git(project, "merge", "gatewright/words/upper")
    assert night.run("words").status == 0 and night.statuses() == ["done", "done"]
    assert len(git(project, "worktree", "list").splitlines()) == 1
    assert sum(map(len, night.conversations.values())) == 2


def test_a_change_below_is_carried_up_or_its_conflict_is_named(night, project):
    night.make(plan(base=[], upper=["base"]))
    night.scripts = {"base": [honest("base")], "upper": [honest("upper", "base")]}
    assert night.run("words").status == 0
    assert night.approve("base").status == 0

    outcome = night.run("words")
    assert outcome.status == 0 and "Rebased on gatewright/words/base" in outcome.out, outcome
    assert night.statuses() == ["review", "review"] and len(night.conversations["upper"]) == 1

    write(night.worktree("base"), {"upper.py": "VALUE = 3\n"})
    git(night.worktree("base"), "add", "upper.py")
    git(night.worktree("base"), "commit", "-qm", "A reviewer's wish")
    tip = git(project, "rev-parse", "gatewright/words/upper")
    outcome = night.run("words")
    assert outcome.status == 1 and "a conflict in upper.py" in outcome.out, outcome
    assert "a conflict in upper.py" in night.approve("upper").err
    assert git(project, "rev-parse", "gatewright/words/upper") == tip
    assert git(night.worktree("upper"), "status", "--porcelain") == ""
