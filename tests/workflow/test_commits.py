"""Whose commit it is, however git stores its refs, and in a plain folder of several repositories."""

import os
import shutil
import subprocess

import pytest

from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository
from support import conversation
from support.conversation import Hook
from support.files import DATA, REPOSITORY, commit, git, write
from support.sample_feature import STEPS, at
from support.upstream import push, with_remote

NEW_GIT = REPOSITORY / ".tools/git/bin"
COMMIT = "git commit --allow-empty -m early"
LONG_AGO = "GIT_AUTHOR_DATE='2001-01-01 00:00' GIT_COMMITTER_DATE='2001-01-01 00:00'"


@pytest.fixture(params=["files", "no reflog", pytest.param("reftable", marks=pytest.mark.external)])
def storage(request, home, monkeypatch):
    """Applies to each repository that is made afterwards."""
    if request.param == "no reflog":
        write(home, {".gitconfig": "[core]\nlogAllRefUpdates = false\n"})
    if request.param == "reftable":
        assert (NEW_GIT / "git").exists(), "Run scripts/install-git"
        monkeypatch.setenv("PATH", f"{NEW_GIT}:{os.environ['PATH']}")
        monkeypatch.setattr(conversation, "WITH_THE_TOOL", f"{NEW_GIT}:{conversation.WITH_THE_TOOL}")
        monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    return request.param


@pytest.fixture
def held(storage, hook, notes):
    if storage == "no reflog":
        git(notes, "config", "core.logAllRefUpdates", "false")
    assert (notes / ".git/logs/HEAD").exists() == (storage == "files")
    assert (notes / ".git/reftable").exists() == (storage == "reftable")
    return hook


def run_script(hook, tmp_path, script):
    """What the agent is told after a call whose commands the guard cannot read."""
    write(tmp_path, {"script.sh": script})
    return hook.run(f"sh {tmp_path}/script.sh")


def test_the_persons_commits_are_never_blamed_on_the_agent(held, notes, tmp_path):
    at("brief", held)
    git(notes, "commit", "--allow-empty", "-m", "between turns")
    held.event("UserPromptSubmit", prompt="Go on")
    assert held.run("ls") == ""
    git(notes, "commit", "--allow-empty", "-m", "between calls")
    assert held.run("ls") == ""
    git(notes, "update-ref", "HEAD", git(notes, "commit-tree", "-p", "HEAD", "-m", "between more", "HEAD^{tree}"))
    told = run_script(held, tmp_path, COMMIT)
    assert "early" in told and "between" not in told and "between" not in held.stop()


def test_the_persons_commit_on_a_nested_branch_is_not_blamed_on_the_next_call(held, notes):
    at("brief", held).run("git switch -c team/work")
    git(write(notes, {"mine.txt": ""}), "add", "mine.txt")
    git(notes, "commit", "-m", "Mine")
    assert held.run("ls") == ""


def test_a_calls_commit_is_always_named(held, notes, tmp_path):
    with_remote(notes)
    at("brief", held)
    scripts = {
        "backdated": f"{LONG_AGO} git commit --allow-empty -m backdated",
        "amended": "git commit --allow-empty --amend -m amended",
        "plumbed": "git update-ref HEAD $(git commit-tree -p HEAD -m plumbed HEAD^{tree})",
        "aside": "git switch -c other; git commit --allow-empty -m aside; git switch main",
        "pushed": "git commit --allow-empty -m pushed; git push",
        "detached": "git switch --detach; git commit --allow-empty -m detached",
    }
    assert [name for name, script in scripts.items() if f"“{name}”" not in run_script(held, tmp_path, script)] == []


def test_catching_up_and_switching_make_no_commit(held, notes):
    colleague = with_remote(notes)
    git(notes, "switch", "-c", "older")
    commit(write(notes, {"older.py": ""}))
    git(notes, "switch", "main")
    commit(write(notes, {"DESIGN.md": "Mine\n"}))
    at("brief", held)
    push(colleague, {"theirs.py": ""})
    for command in ("git pull --rebase", "git switch older", "git switch main", "git switch -c work"):
        assert "not allowed" not in held.run(command), command

    git(notes, "switch", "main")
    push(colleague, {"DESIGN.md": "Theirs\n"})
    assert "git rebase --abort" in held.run("git pull --rebase")
    told = held.run("echo Both > DESIGN.md && git add DESIGN.md && GIT_EDITOR=true git rebase --continue")
    assert "not allowed" not in told and "--abort" not in held.stop()


def test_a_merge_that_has_stopped_is_seen_though_nothing_conflicts(held, notes):
    git(notes, "switch", "-c", "other")
    commit(write(notes, {"other.py": ""}))
    git(notes, "switch", "main")
    git(notes, "merge", "--no-ff", "--no-commit", "other")
    assert Status(Repository(str(notes))).operation == "merge"
    git(notes, "merge", "--abort")
    assert Status(Repository(str(notes))).operation == ""


def test_a_checkpoint_is_free_until_it_reaches_the_trunk(held, notes, cli):
    at("code", held)
    write(notes, STEPS["code"])
    assert held.run("git switch -c work && git add notes && git commit -m wip") == ""
    assert "“wip”" in held.run("git switch main && git rebase work")


def test_git_is_not_asked_before_a_call_unless_it_has_been_at_work(held, notes, monkeypatch):
    def forbidden(*arguments, **options):
        raise AssertionError(arguments)

    at("brief", held)
    for _ in ("at the start", "after a call"):
        git(notes, "status")  # as an editor does all the time
        with monkeypatch.context() as patch:
            patch.setattr(subprocess, "run", forbidden)
            assert held.refusal("Bash", command="ls") == ""
        held.run("git switch -c work")


@pytest.fixture
def plain_folder(storage, project):
    shutil.copytree(DATA / "notes", project, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("api", "libs/web"):
        commit(write(project / name, {"a.py": ""}))
    return Hook(project=project)


def test_each_repository_in_a_plain_folder_is_judged_by_its_own_branch(plain_folder, project, tmp_path):
    hook = at("code", plain_folder)
    assert "not on main" in hook.refusal("Bash", command=f"cd api && {COMMIT}")
    assert hook.run(f"cd api && git switch -c work && {COMMIT}") == hook.run(f"cd api && {COMMIT}") == ""
    git(project / "libs/web", "commit", "--allow-empty", "-m", "the person's")
    commit(write(project / "new", {"a.py": ""}))
    assert hook.run("ls") == ""

    told = run_script(hook, tmp_path, f"cd libs/web; {COMMIT}")
    assert "“early” in libs/web" in told and "person's" not in told and "Committed too early" in hook.stop()
    assert hook.run("git -C libs/web reset --soft HEAD~") == "" and "Committed too early" not in hook.stop()
    assert "“early” in api" in hook.run("cd api && git switch main && git rebase work")
