"""What happens in the middle of a feature, in the real client."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support import client_rig as rig
from support.conversation import Conversation, Hook, bash, denied, shown
from support.documents import change
from support.files import git, write
from support.matrix import slow_except
from support.sample_feature import ADR, FOLDER, SPEC, START, STEPS, current, do, talk_at
from support.upstream import push, with_remote

[(BRIEF, BRIEF_TEXT)] = STEPS["brief"].items()
WORKTREE = ".claude/worktrees/aside"
ENTER = rig.call("EnterWorktree", name="aside")


def test_a_feature_follows_its_conversation_into_a_worktree(talk, notes, cli):
    run = talk.type(START, ENTER, talk.write(f"{WORKTREE}/{BRIEF}", BRIEF_TEXT), talk.write(f"{WORKTREE}/early.py"))
    assert denied(run) == [False, False, True] and "has moved to" in shown(run) and not (notes / BRIEF).exists()
    assert "approved phase 1" in shown(talk.type("/feature approve"))
    assert WORKTREE in cli("status").out and "Spec" in current(cli)


def test_the_code_stop_is_about_the_worktree(talk, notes, cli):
    failing = talk.write(f"{WORKTREE}/tests/test_new.py", "raise SystemExit(3)\n")
    run = talk_at("code", talk).type("Build it", ENTER, failing, rig.call("ExitWorktree", action="keep"))
    assert denied(run) == [False] * 3 and (notes / WORKTREE / SPEC).exists() and "stays in" in shown(run)
    run = talk.type("Check it", talk.write("notes/export.py"), bash("gatewright feature checks"))
    assert denied(run) == [True, True] and "failed with status" in run.seen


def test_a_worktree_that_is_removed_takes_no_approved_document_with_it(talk, notes, cli):
    talk.type(START, ENTER, talk.write(f"{WORKTREE}/{BRIEF}", BRIEF_TEXT))
    talk.type("/feature approve")
    git(notes, "worktree", "remove", "--force", "--force", WORKTREE)
    run = talk.type("Go on", talk.write("early.py"))
    assert denied(run) == [True] and "has gone" in shown(run)
    assert (notes / BRIEF).read_text() == BRIEF_TEXT and "Spec" in current(cli)


def test_a_fork_of_the_held_conversation_is_held_and_a_fork_of_another_is_not(talk, home, notes):
    other = Conversation(home, notes)
    other.type("Hello")
    talk.type(START)
    for parent, is_held in ((talk, True), (other, False)):
        flags = ("--resume", parent.id, "--fork-session", *parent.flags)
        run = rig.run(home, notes, "Go on", rig.script(talk.write("early.py")), *flags)
        assert denied(run) == [is_held] and ("goes on in this fork too" in shown(run)) == is_held
    assert denied(talk.type("Go on", talk.write("more.py"))) == [True]


@pytest.mark.parametrize("folder", ["project/notes", "elsewhere"])
def test_a_conversation_that_is_resumed_elsewhere_is_still_held(talk, notes, tmp_path, cli, folder):
    talk.type(START, talk.write(BRIEF, BRIEF_TEXT))
    early = talk.write("notes/early.py")
    talk.project = write(tmp_path / folder, {".keep": ""}) if folder == "elsewhere" else tmp_path / folder
    run = talk.type("Go on", early)
    assert denied(run) == [True] and ("Its files are in" in shown(run)) == (folder == "elsewhere")
    talk.type("/feature approve")
    assert "Spec" in current(cli)


def test_a_new_conversation_is_told_of_the_feature_and_the_old_one_that_it_has_left(talk, home, notes):
    talk.type(START)
    assert "`/feature resume export-notes`" in shown(talk.type("/clear"))
    other = Conversation(home, notes)
    run = other.type("Hello", other.write("other.py"), bash("gatewright feature approve anyway"))
    assert denied(run) == [False, True] and "export-notes is unfinished" in shown(run)
    assert "export-notes" not in json.dumps(run.requests[0])
    assert denied(other.type("/feature resume", other.write("more.py"))) == [True]
    run = talk.type("Hello", talk.write("more.py"))
    assert denied(run) == [False] and "resumed in another conversation" in shown(run)


def time_out(home, event):
    path = home / ".claude/skills/gatewright-hooks/hooks/hooks.json"
    registered = json.loads(path.read_text())
    registered["hooks"][event][0]["hooks"][0] |= {"command": "sleep 5", "timeout": 1}
    path.write_text(json.dumps(registered))


def test_a_write_that_passes_because_the_hook_timed_out_is_named(talk, home):
    time_out(home, "PreToolUse")
    run = talk_at("brief", talk).type("Go on", talk.write("notes/early.py"))
    assert "no answer in time" in shown(run) and "changed notes/early.py" in run.seen


def test_a_command_whose_hook_timed_out_is_said_to_have_done_nothing(talk, home):
    time_out(home, "UserPromptExpansion")
    run = talk.type(START, talk.write("notes/early.py"))
    assert denied(run) == [True] and "started and approved nothing" in shown(run)


CATCHING_UP = {
    "pull": ["git pull --rebase --autostash"],
    "stash": ["git stash -u && git pull && git stash pop"],
    "rebase": ["git switch -c work && git add -A && git commit -m wip", "git fetch && git rebase origin/main"],
    "merge": ["git switch -c work && git add -A && git commit -m wip", "git fetch && git merge origin/main"],
}
CASES = [f"{how} by {who}" for how in CATCHING_UP for who in ("agent", "person")]


@pytest.mark.parametrize(
    "case", slow_except(CASES, "pull by agent", "stash by person", "rebase by person", "merge by agent")
)
def test_upstream_changes_are_not_the_features(talk, notes, cli, case):
    how, by = case.split(" by ")
    commands = CATCHING_UP[how]
    colleague, original = with_remote(notes), Path("notes/cli.py").read_text()
    talk_at("audit", talk)
    do("audit", Hook(talk.id))
    checked = "open('../checked', 'w').close()\n"
    push(colleague, {"notes/cli.py": "# upstream's\n" + original, "tests/test_theirs.py": checked})
    if by == "person":
        subprocess.run(["bash", "-ec", "\n".join(commands)], check=True, capture_output=True)
    run = talk.type("Catch up", *map(bash, commands * (by == "agent")))
    assert not any(denied(run)) and "export-notes builds on other commits" in shown(run)
    assert "is not allowed at" not in run.seen and "Changed since" not in shown(run)
    assert "approved phase 5" in shown(talk.type("/feature approve")) and (notes.parent / "checked").exists()
    change("notes/cli.py", '"export"', '"changed after the audit"')
    assert "The work has changed since" in cli("status").out


def test_stashed_work_is_missed_and_its_approvals_return_with_it(talk, notes, cli):
    talk_at("audit", talk).type("Hello")
    git(notes, "stash", "-u")
    run = talk.type("Go on", talk.write("notes/export.py"))
    assert denied(run) == [True] and "was approved and is missing" in shown(run)
    git(notes, "stash", "pop")
    assert "Audit" in current(cli)


def test_a_hotfix_on_another_branch_during_a_pause(talk, notes, cli):
    talk_at("audit", talk).type("Save it", bash("git switch -c work && git add -A && git commit -m wip"))
    git(notes, "switch", "main")
    assert "lacks the commits of export-notes" in shown(talk.type("Hello"))
    run = talk.type("/feature pause", talk.write("hotfix.py"), bash("git add -A && git commit -m hotfix"))
    assert denied(run) == [False, False]
    git(notes, "rebase", "main", "work")
    talk.type("/feature resume")
    do("audit", Hook(talk.id))
    assert "approved phase 5" in shown(talk.type("/feature approve"))


@pytest.mark.parametrize("how", ["by the tool", "by hand"])
def test_a_spec_whose_number_was_taken_is_renumbered_with_its_approvals(talk, notes, cli, how):
    colleague, new = with_remote(notes), "specs/003-export-notes.md"
    talk_at("plan", talk)
    [(plan, text)] = STEPS["plan"].items()
    write(notes, {plan: text.replace("Problem:", f"See `{SPEC}`. Problem:")})
    Hook(talk.id).type("/feature approve")
    push(colleague, {"specs/002-theirs.md": "# ADR 002: Theirs\n"})
    git(notes, "pull")
    by_hand = f"mv {SPEC} {new} && sed -i 's/ADR 002/ADR 003/; s/002-export/003-export/' {new} {plan}"
    run = talk.type("Go on", bash("gatewright feature renumber" if how == "by the tool" else by_hand))
    assert denied(run) == [False] and "Code" in current(cli) and not (notes / SPEC).exists()
    assert (notes / new).read_text() == ADR.replace("ADR 002", "ADR 003") and new in (notes / plan).read_text()


def test_a_repository_that_is_moved_keeps_its_feature(talk, notes, tmp_path, cli, monkeypatch):
    talk_at("spec", talk).type("Hello")
    talk.project = Path(shutil.move(notes, tmp_path / "renamed"))
    monkeypatch.chdir(talk.project)
    assert denied(talk.type("Go on", talk.write("early.py"), talk.write(SPEC, ADR))) == [True, False]
    assert (talk.project / FOLDER).exists() and "Spec" in current(cli)
