"""Plans are kept, saved and found."""

import json
import subprocess
from pathlib import Path

import pytest

from gatewright.errors import UsageError
from gatewright.workflow.plans.names import task_slugs
from gatewright.workflow.plans.task_lists import all_plans, find_plan, latest_plan
from support.conversation import Hook
from support.files import git, write
from support.released import VERSION_2, Released
from support.sample_plan import CSV, EXPORT, JSON, MENU, commit_all, here, start, statuses, task_list

SEARCH = task_list("Search", {"Find a word": "", "Rank the hits": "Find a word"})


def plan_in_chat(hook, text, *, typed=True):
    if typed:
        hook.type("/plan something")
    return hook.event("Stop", last_assistant_message=text).get("systemMessage", "")


def names():
    return [plan.name for plan in all_plans(here())]


def test_a_second_plan_replaces_none_and_says_what_a_number_means(hook, cli):
    assert "kept as export" in plan_in_chat(hook, EXPORT)
    said = plan_in_chat(hook, SEARCH)
    assert "kept as search" in said and "2 “Rank the hits”" in said and "`task 1 of export`" in said
    assert "kept as export-2" in plan_in_chat(hook, EXPORT.replace("UTF-8", "ASCII"))
    assert "This is the plan search" in plan_in_chat(Hook("two"), f"It passes.\n\n{SEARCH}\nNext: `/implement next`.")
    assert names() == ["export", "export-2", "search"]
    assert (
        "## Rank the hits" in cli("status", "--task", 2).out and cli("status", "--plan").out.strip() == SEARCH.strip()
    )
    assert f"## {CSV}" in cli("status", "export", "--task", 2).out


def test_a_revision_keeps_the_name_and_the_progress(hook, cli):
    plan_in_chat(hook, EXPORT)
    start(2, session="two")
    assert plan_in_chat(hook, task_list("Task 1 says", {JSON: ""}), typed=False) == ""
    said = plan_in_chat(hook, task_list("Export", {CSV: "", MENU: CSV}), typed=False)
    assert "export is revised" in said and f"2 “{MENU}”" in said
    assert names() == ["export"] and statuses() == ["running", "blocked"]
    assert "kept as search" in plan_in_chat(hook, SEARCH, typed=False)


def test_only_a_plan_that_is_not_saved_can_be_dropped(hook, cli):
    plan_in_chat(hook, EXPORT)
    cli("save-plan")
    plan_in_chat(hook, SEARCH)
    assert cli("drop-plan", "search").status == 0 and cli("drop-plan", "export").status == 1
    assert names() == ["export"]


def test_a_tasks_text_has_the_preamble_and_no_other_task(notes):
    write(notes, {"docs/My Tasks.md": "\ufeff" + EXPORT.replace("\n", "\r\n")})
    plan = find_plan(here(), "docs/My Tasks.md")
    task = plan.tasks[2]
    assert (plan.name, task.number, task.title, task.depends_on) == ("My-Tasks", 3, MENU, [1, 2])
    assert task.text.startswith(f"# Export\n\nNotes are UTF-8.\n\n## {MENU}") and f"## {CSV}" not in task.text


def test_a_wrong_name_lists_the_plans(hook):
    plan_in_chat(hook, EXPORT)
    with pytest.raises(UsageError, match="The plans are export"):
        find_plan(here(), "exprot")
    with pytest.raises(UsageError, match="is no task list"):
        find_plan(here(), "plans/export-notes.md")


def test_slugs_are_safe_apart_and_indifferent_to_order():
    long = "Export every note that the person has ever written as "
    titles = [JSON, CSV, "Use C++", "Use C#", f"{long}A", f"{long}B", "नोट खोजें", "导出" * 99, "../x.lock", "???", "NUL"]
    slugs = task_slugs(titles)
    assert slugs[:2] == ["export-notes-as-json", "export-notes-as-csv"] and slugs[6] == "नोट-खोजें"
    assert len(set(slugs)) == len(titles) and task_slugs(titles[::-1]) == slugs[::-1] and "nul" not in slugs
    assert len(set(task_slugs([JSON, JSON]))) == 2
    for slug in slugs:
        assert len(slug.encode()) < 200 and "/" not in slug
        subprocess.run(["git", "check-ref-format", f"refs/heads/{slug}"], check=True)


def test_the_plan_that_the_last_release_kept_is_migrated(hook, cli, tmp_path):
    old = Released(tmp_path / "old", commit=VERSION_2)
    old.run("check", "-", stdin=EXPORT)
    assert json.loads(Path(".git/gatewright/last-plan.json").read_text())["version"] == 1
    assert names() == ["export"] and f"## {CSV}" in cli("status", "--task", 2).out
    plan_in_chat(hook, SEARCH)
    assert names() == ["export", "search"] and find_plan(here(), "export").text == EXPORT
    assert json.loads(Path(".git/gatewright/plans/export.json").read_text())["version"] == 2


def test_saving_keeps_the_progress_and_lists_the_plan_once(hook, cli):
    plan_in_chat(hook, EXPORT)
    start(1)
    assert "as plans/export.md. Commit it" in cli("save-plan").out and Path("plans/export.md").read_text() == EXPORT
    Path("plans/export.md").write_text(EXPORT.replace("UTF-8", "ASCII"))
    assert "saved already" in cli("save-plan", "export").out and "ASCII" in cli("status", "--plan").out
    assert names() == ["export"] and statuses() == ["running", "ready", "blocked"]


def test_a_plan_that_is_saved_by_hand_under_another_name_keeps_its_progress(hook, notes):
    plan_in_chat(hook, EXPORT)
    start(1)
    write(notes, {"plans/q3.md": EXPORT})
    assert names() == ["q3"] and statuses("q3") == ["running", "ready", "blocked"]


def test_saving_says_when_git_ignores_the_folder_and_overwrites_nothing(hook, notes, cli):
    plan_in_chat(hook, EXPORT)
    write(notes, {"plans/export.md": "Mine\n", ".gitignore": "plans/\n"})
    assert cli("save-plan").status == 1 and Path("plans/export.md").read_text() == "Mine\n"
    Path("plans/export.md").unlink()
    assert "Git ignores that file" in cli("save-plan").out


def test_a_committed_plan_is_seen_on_any_branch_of_another_clone(notes, tmp_path, monkeypatch):
    git(notes, "branch", "old")
    write(notes, {"plans/search.md": SEARCH})
    commit_all()
    write(notes, {"plans/export.md": EXPORT})
    commit_all()
    write(notes, {"plans/search.md": SEARCH.replace("UTF-8", "ASCII")})
    commit_all()
    git(tmp_path, "clone", "-q", notes, "second")
    monkeypatch.chdir(tmp_path / "second")
    for branch in ("main", "old"):
        git(".", "switch", "-q", branch)
        assert names() == ["export", "search"] and latest_plan(here()).text == EXPORT


def test_a_teammates_plan_of_the_same_name_hides_no_kept_one(hook, notes):
    plan_in_chat(hook, EXPORT)
    start(1)
    write(notes, {"plans/export.md": SEARCH})
    assert statuses("export") == ["ready", "blocked"] and statuses("export-2") == ["running", "ready", "blocked"]


def test_a_damaged_plan_hides_no_other(hook, notes, cli):
    plan_in_chat(hook, EXPORT)
    plan_in_chat(hook, SEARCH)
    write(notes, {".git/gatewright/plans/search.json": "{"})
    assert "search.json is damaged" in cli("status").out
    assert names() == ["export"] and "kept as search-2" in plan_in_chat(hook, SEARCH)
