"""Taking a plan's tasks by `next` and `task N`, the board, and the issue that a pull request closes."""

import json
import shutil
from pathlib import Path

import pytest

from gatewright.text.validation import violations
from gatewright.workflow.plans.choosing import TaskRequest, task_request
from gatewright.workflow.plans.issues import note_issues
from gatewright.workflow.plans.keeping import keep
from gatewright.workflow.plans.task_lists import find_plan
from support.conversation import Hook
from support.files import git, write
from support.sample_blueprint import PLAN
from support.sample_plan import (
    CSV,
    EXPORT,
    JSON,
    MENU,
    board,
    commit_all,
    commit_record,
    here,
    statuses,
    task_list,
)


@pytest.fixture(autouse=True)
def saved_plan(notes):
    write(notes, {"plans/export.md": EXPORT, ".gitignore": "__pycache__/\n"})
    commit_all()


def test_what_names_a_task_and_what_only_looks_so():
    meanings = {
        "Next.": TaskRequest(None),
        "the next task in the plan": TaskRequest(None),
        "next in  export": TaskRequest(None, "export"),
        "Task #2 of `plans/v1.2.md`": TaskRequest(2, "plans/v1.2.md"),
        "task 2 of the export plan anyway": TaskRequest(2, "export", is_insisted_on=True),
        "task 2, and keep it small": TaskRequest(2, remark="and keep it small"),
        "next page button": None,
        "next, rename the module": None,
        "task 3 times out": None,
        "Task 1: Other work\n\nFrom another plan.": None,
    }
    assert {text: task_request(here(), text) for text in meanings} == meanings


def test_next_takes_each_ready_task_in_turn_and_then_says_why_not(hook, notes):
    assert f"task 1 of the plan export, “{JSON}”" in hook.type("/implement next")
    assert json.dumps(hook.reply).count("Notes are UTF-8.") == 1
    assert "Did you mean `/implement approve`" in hook.type("/implement next")
    assert "this conversation is busy with" in hook.type("/implement task 2")
    other = Hook("two")
    assert "export-notes-as-csv is at phase 1 of 6" in other.type("/feature next in export")
    assert "3 is blocked, and waits for tasks 1, 2" in Hook("three").type("/implement next")
    assert "export-notes-as-json is at" in Hook("four").type("/implement task 1")
    assert [each.run_name for each in board()] == ["export-notes-as-json", "export-notes-as-csv", ""]


def test_a_number_means_the_latest_plan_unless_another_is_named(hook):
    keep(here(), task_list("Search", {"Find a word": ""}))
    assert "search has 1 task, and no task 2" in hook.type("/implement task 2")
    assert "The plans are export, search" in hook.type("/implement task 1 of exprot")
    assert "takes one task" in hook.type("/implement task 1 of export and 2")
    assert CSV in hook.type("/implement --quick task 2 of export, with no header")
    assert "The person added: with no header" in json.dumps(hook.reply)


@pytest.mark.parametrize("command", ["/implement", "/blueprint"])
def test_a_task_that_cannot_start_says_why(hook, notes, command):
    assert "waits for tasks 1, 2" in hook.type(f"{command} task 3") and hook.reply["decision"] == "block"
    commit_record("main", JSON, "finished")
    commit_record("csv", CSV, "running")
    assert "is done on main" in hook.type(f"{command} task 1")
    said = hook.type(f"{command} task 2")
    assert "is running on csv. Next: `git switch csv`, then `/implement resume export-notes-as-csv`" in said
    commit_record("csv", CSV, "finished")
    assert "needs task 2, which is in review on csv, and this tree lacks" in hook.type(f"{command} next")
    assert statuses() == ["done", "review", "ready"]
    git(notes, "switch", "-q", "-c", "menu", "csv")
    assert f"this is task 3 of the plan export, “{MENU}”." in hook.type(f"{command} next")


def test_the_person_may_insist_on_a_blocked_task(hook):
    assert "`/implement task 3 of export anyway`" in hook.type("/implement task 3")
    hook.type("/implement task 3 of export anyway")
    assert statuses() == ["ready", "ready", "running"]


def write_blueprint(hook):
    hook.type("/blueprint task 2")
    assert "plans/export-notes-as-csv.md" in json.dumps(hook.reply) and f"Task: {CSV} (plan export)" in str(hook.reply)
    hook.before("Write", file_path=str(Path("plans/csv.md").resolve()))
    shutil.copy(PLAN, "plans/csv.md")
    hook.after()


def test_a_tasks_blueprint_counts_for_it(hook):
    write_blueprint(hook)
    assert "approved plans/csv.md as it stands" in Hook("two").type("/implement plans/csv.md")
    assert statuses() == ["ready", "running", "blocked"] and board()[1].record.task.title == CSV
    assert "this is task" not in Hook("three").type(f"/implement {PLAN}")


def test_a_tasks_blueprint_is_found_and_is_not_approved_unseen(hook):
    write_blueprint(hook)
    other = Hook("two")
    assert "written already, as plans/csv.md" in other.type("/implement task 2")
    assert other.refusal("Write", file_path="a.py") and "approved phase 1" in other.type("/implement approve")


def test_a_line_in_a_blueprint_names_its_task_in_any_clone(hook, notes, cli):
    text = Path(PLAN).read_text().replace("\n## ", f"\nTask: {CSV} (plan export)\n\n## ", 1)
    write(notes, {"plans/csv.md": text})
    assert cli("check", "plans/csv.md", "--strict").status == 0
    hook.type("/implement plans/csv.md")
    assert statuses() == ["ready", "running", "blocked"]


def test_the_blueprint_of_a_merged_task_is_not_carried_out_again(hook):
    shutil.copy(PLAN, "plans/export-notes-as-json.md")
    Path(PLAN).unlink()
    commit_record("main", JSON, "finished", documents={"plans/export-notes-as-json.md": "0" * 64})
    assert "is done on main" in hook.type("/implement plans/export-notes-as-json.md")
    assert "say what to do" in hook.type("/implement")


def test_a_stack_is_built_off_the_default_branch_and_merged_in_order(hook, notes, cli):
    commit_record("json", JSON, "finished")
    commit_record("csv", CSV, "finished")
    assert "`git switch --no-track -c offer-both-formats-in-one-menu json`" in hook.type("/implement next")
    git(notes, "switch", "-q", "-c", "menu", "json")
    assert "`git merge csv`" in hook.type("/implement next")
    commit_record("menu", MENU, "finished", "json")
    assert "Next: merge menu, after tasks 1, 2" in cli("status").out


def test_the_board_in_each_form(notes, cli):
    commit_record("json", JSON, "finished")
    assert cli("status").out.splitlines()[1:] == [
        "Plan export (plans/export.md): 0 of 3 done",
        f"  review   1. {JSON} (on json)",
        "              Next: merge json",
        f"  ready    2. {CSV}",
        "              Next: `/implement task 2 of export`",
        f"  blocked  3. {MENU} (waits for 2)",
        "Type a /command in your agent, on a new branch. `gatewright status --task N` prints a task.",
    ]
    data = json.loads(cli("status", "--format", "json").out)
    first, _, last = data["plans"][0]["tasks"]
    assert not list(violations(data, "status")) and first["branch"] == "json"
    assert (last["status"], last["branch"], last["depends_on"], last["waits_for"]) == ("blocked", None, [1, 2], [2])
    page = cli("status", "--format", "markdown").out
    assert f"| 2 | {CSV} | ready |  |  | `/implement task 2 of export` |" in page and "t1 --> t3\n  t2 --> t3" in page

    for title in (JSON, CSV, MENU):
        commit_record("main", title, "finished")
    assert "Plan export" not in cli("status").out and "3 of 3 done" in cli("status", "export").out


def test_a_broken_profile_hides_no_run(hook, notes, cli):
    hook.type("/implement --quick next")
    write(notes, {"gatewright.yaml": "project: ["})
    assert "[>] 1 Quick change" in cli("status").out and "The plans cannot be shown" in cli("status").out
    outcome = cli("status", "--format", "json")
    assert len(json.loads(outcome.out)["runs"]) == 1 and "gatewright.yaml" in outcome.err


def test_a_title_stays_text(notes, cli):
    keep(here(), task_list("Odd", {'Say "hi"] --> x | <b>@ada</b> \x1b[2J': ""}))
    page = cli("status", "odd", "--format", "markdown").out
    row, node = [line for line in page.splitlines() if "Say" in line]
    assert "\x1b" not in page + cli("status").out and "<b>" not in page and "@ada" not in page
    assert row.replace("\\|", "").count("|") == 7 and node.count('"') == 2 and "-->" not in node


def test_status_prints_no_task_list_from_outside_the_project_unasked(hook):
    assert hook.is_permitted("Bash", command="gatewright status export --task 2")
    assert not hook.is_permitted("Bash", command="gatewright status ../other/tasks.md --plan")


def test_a_pull_request_closes_its_issue_from_another_clone(notes, cli, tmp_path, monkeypatch):
    keep(here(), task_list("Search", {"Find a word": "", "Rank the hits": ""}))
    assert note_issues(here(), find_plan(here(), "search"), {"Find a word": 7}, "") == ""
    note_issues(here(), find_plan(here(), "search"), {"Rank the hits": 8}, "team/tracker")
    assert "plans/search.issues.json" in cli("save-plan").out
    commit_all()
    git(tmp_path, "clone", "-q", notes, "second")
    monkeypatch.chdir(tmp_path / "second")

    def pull_request(title, status, **fields):
        commit_record("work", title, status, plan="search", **fields)
        git(".", "switch", "-q", "work")
        return cli("attest", "--format", "markdown").out

    assert "\nCloses #7\n" in pull_request("Find a word", "finished")
    assert "\nPart of team/tracker#8\n" in pull_request("Rank the hits", "running")
    assert "#7" not in pull_request("Find a word", "aborted")
    unknown = {"plan": "other", "title": "Other"}
    assert "\nCloses #9\n" in pull_request("Other", "finished", task=unknown | {"issue": "#9"})
    assert "Closes" not in pull_request("Other", "finished", task=unknown | {"issue": "#9 @all"})
