"""A run knows its task, and each task's status follows from the records."""

import json
from pathlib import Path

import pytest

from gatewright.workflow.git import branches
from gatewright.workflow.state import store
from support.conversation import Hook
from support.files import git, write
from support.sample_plan import (
    CSV,
    EXPORT,
    JSON,
    MENU,
    board,
    commit_all,
    commit_record,
    complete,
    here,
    start,
    statuses,
    task_list,
)

SLUG = "export-notes-as-json"


@pytest.fixture(autouse=True)
def saved_plan(notes):
    write(notes, {"plans/export.md": EXPORT, ".gitignore": "__pycache__/\n"})
    commit_all()


def test_a_task_goes_from_ready_to_done_in_both_clones(hook, notes, cli, tmp_path, monkeypatch):
    git(tmp_path, "clone", "-q", notes, "second")

    def in_second_clone():
        with monkeypatch.context() as moved:
            moved.chdir(tmp_path / "second")
            git(".", "fetch", "-q", "--prune")
            return board()[0].status, board()[0].branch

    assert statuses() == ["ready", "ready", "blocked"] and board()[2].waits_for == [1, 2]
    git(notes, "switch", "-q", "-c", "json")
    assert start(1).slug == SLUG and (board()[0].status, board()[0].branch) == ("running", "json")
    complete(hook, cli, SLUG)
    assert board()[0].status == "review" and board()[2].waits_for == [2]
    commit_all()
    assert in_second_clone() == ("review", "origin/json")

    for name in ("notes/export.py", "notes/unnamed.py"):
        write(notes, {name: "changed = True\n"})
        assert board()[0].status == "running"
        commit_all()
        assert in_second_clone() == ("running", "origin/json")
        git(notes, "reset", "-q", "--hard", "HEAD~")

    assert "is finished" in hook.type("/implement approve") and board()[0].status == "review"
    commit_all()
    git(notes, "switch", "-q", "main")
    git(notes, "merge", "--squash", "json")
    commit_all()
    git(notes, "branch", "-D", "json")
    assert board()[0].status == "done" and in_second_clone() == ("done", "origin/main")


def test_the_whole_task_is_the_request_even_in_a_run_from_a_record(hook, notes, tmp_path, monkeypatch):
    text = EXPORT.replace("The command works.", "It works. " * 400 + "THE END")
    write(notes, {"plans/export.md": text})
    commit_all()
    git(notes, "switch", "-q", "-c", "json")
    start(1)
    write(notes, {f"plans/{SLUG}.md": Path("plans/export-notes.md").read_text()})
    hook.type("/implement approve")
    assert "THE END" in json.dumps(hook.reply)
    given = hook.before("Agent", subagent_type="gatewright-reviewer", prompt="Review")
    assert "THE END" in given["updatedInput"]["prompt"]
    record = json.loads(Path(f"plans/{SLUG}/record.json").read_text())
    assert (record["task"]["plan"], record["task"]["title"]) == ("export", JSON) and "complete" not in record
    commit_all()

    git(tmp_path, "clone", "-q", notes, "second")
    monkeypatch.chdir(tmp_path / "second")
    teammate = Hook("two")
    teammate.type(f"/implement resume {SLUG}")
    assert "THE END" in json.dumps(teammate.reply) and store.read(here()).runs[f"implement/{SLUG}"].task.title == JSON


def test_a_run_starts_in_a_linked_worktree_and_spares_the_plans_file(notes, tmp_path, monkeypatch):
    git(notes, "worktree", "add", "-q", "-b", "work", tmp_path / "linked")
    write(notes, {"plans/search.md": task_list("Search", {"Search": ""})})
    commit_all()
    monkeypatch.chdir(tmp_path / "linked")
    run = start(1, "search", session="")
    assert run.documents.name(run.stops[0]) == "plans/search-2.md" and run.shown_status == "paused"
    monkeypatch.chdir(notes)
    assert [(each.status, each.branch, each.run_name) for each in board("search")] == [("running", "work", "search-2")]


def test_each_task_of_a_stack_has_its_own_branch(notes):
    commit_record("b-json", JSON, "finished")
    commit_record("a-csv", CSV, "finished", "b-json")
    git(notes, "update-ref", "refs/remotes/origin/b-json", "b-json")
    git(notes, "branch", "gatewright/export/offer-both-formats-in-one-menu", "a-csv")
    assert [(each.status, each.branch) for each in board()] == [
        ("review", "b-json"),
        ("review", "a-csv"),
        ("ready", ""),
    ]
    git(notes, "branch", "-D", "b-json")
    assert (board()[0].branch, board()[0].is_local) == ("origin/b-json", False)


def test_done_counts_the_local_default_branch_and_the_remote_one(notes):
    commit_record("json", JSON, "finished")
    git(notes, "update-ref", "refs/remotes/origin/main", "json")
    commit_record("main", CSV, "finished")
    assert statuses() == ["done", "done", "ready"]


def test_an_aborted_run_counts_for_nothing(hook, notes):
    commit_record("csv", CSV, "running")
    commit_record("above", MENU, "aborted", "csv")
    commit_record("csv", CSV, "aborted", "csv")
    git(notes, "switch", "-q", "-c", "json")
    start(1)
    write(notes, {f"plans/{SLUG}.md": Path("plans/export-notes.md").read_text()})
    hook.type("/implement approve")
    commit_all()
    hook.type("/implement abort")
    assert statuses() == ["ready", "ready", "blocked"]


def test_another_plans_task_of_the_same_title_is_another_task(notes):
    write(notes, {"plans/copy.md": EXPORT})
    commit_all()
    start(1, "copy")
    commit_record("csv", CSV, "finished", plan="copy")
    assert statuses() == ["ready", "ready", "blocked"] and statuses("copy") == ["running", "review", "blocked"]


def test_damage_and_cycles_get_a_message(notes):
    commit_record("json", JSON, "finished", stops="all")
    assert board()[0].status == "ready" and "record.json on json is damaged" in board()[0].problems[0]
    write(notes, {"plans/loop.md": task_list("Loop", {"Hen": "Egg", "Egg": "Hen", "Soup": "Hen", "Tea": "Kettle"})})
    hen, _, soup, tea = board("loop")
    assert statuses("loop") == ["blocked"] * 4 and "lead back to itself" in hen.problems[0]
    assert not soup.problems and "Kettle" in tea.problems[0]


def test_git_is_asked_as_often_for_many_branches_as_for_few(notes, monkeypatch):
    calls = []
    ask = branches.require_git
    monkeypatch.setattr(branches, "require_git", lambda *words, **more: calls.append(words) or ask(*words, **more))
    commit_record("json", JSON, "running", complete=True)
    assert statuses()[0] == "review"
    for_few = len(calls)
    for number in range(5):
        commit_record(f"csv-{number}", CSV, "running", complete=True, id=str(number))
    assert statuses() == ["review", "review", "ready"] and len(calls) == 2 * for_few
