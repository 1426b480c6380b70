"""Sharing is not publishing: what may be committed, pushed and opened before a run is finished."""

import re
import subprocess

import pytest

from support.conversation import Hook, bash, denied
from support.files import git, write
from support.routes import set_up
from support.sample_feature import FOLDER, START, STEPS, at
from support.terminal import Terminal
from support.upstream import with_remote

SAVE = f"git add {FOLDER} && git commit -m \"$(cat <<'E'\nShare the brief\nE\n)\""


@pytest.fixture
def remote(notes):
    """The project is on the work branch `export`, which this remote does not have yet."""
    with_remote(notes)
    git(notes, "switch", "-c", "export")
    return notes.parent / "remote.git"


@pytest.fixture
def held(remote, hook, notes):
    at("brief", hook)
    write(notes, STEPS["brief"])
    return hook


def decision(hook, command):
    return hook.before("Bash", command=command).get("permissionDecision")


def refs_of(repository):
    return set(git(repository, "for-each-ref", "--format=%(refname) %(objectname)").splitlines())


def test_documents_may_be_committed_on_a_work_branch(held, notes):
    write(notes, {"mine.txt": "The person's own\n"})
    assert held.run(SAVE) == ""
    assert f"{FOLDER}/brief.md" in git(notes, "show", "--name-only") and "early" not in held.stop()
    assert "Gatewright: approved" in held.type("/feature approve")

    write(notes, STEPS["spec"])
    assert held.run("git switch -c other && git add specs && git commit -m 'Share the approval'") == ""
    assert git(notes, "status", "--short") == "?? mine.txt" and "early" not in held.stop()


def test_nothing_else_is_committed_at_a_closed_stop(held, notes):
    write(notes, {"DESIGN.md": "The person's own\n"})
    git(notes, "add", FOLDER)
    for command in ("git commit -am x", "git add -A && git commit -m x", "git commit -m x DESIGN.md"):
        assert "only the run's documents, and not DESIGN.md" in held.refusal("Bash", command=command), command
    assert "only the run's documents" in held.refusal("Bash", command="git commit --amend --no-edit")
    assert "not on main" in held.refusal("Bash", command="git switch main && git commit -m x")
    assert held.refusal("Bash", command="git commit -m x") == ""
    git(notes, "switch", "--detach")
    assert "detached" in held.refusal("Bash", command="git commit -m x")


def test_a_commit_that_could_not_be_read_is_judged_by_its_files(held, notes, tmp_path):
    write(tmp_path, {"save.sh": 'git add "$1" && git commit -m "Save $1"'})
    write(notes, {"DESIGN.md": "The person's own\n"})
    assert held.run(f"sh {tmp_path}/save.sh specs") == ""
    assert "“Save DESIGN.md”" in held.run(f"sh {tmp_path}/save.sh DESIGN.md")


def test_a_push_is_put_to_the_person_with_the_branch_that_git_then_updates(held, notes, remote):
    commands = [
        "git push -u origin export 2>&1 | tail -3",
        "git push",
        "git status && git push origin HEAD",
        "git -C notes push origin export:review/test",
        "git push origin HEAD:refs/heads/maintenance",
        "git switch -c add && git push --set-upstream origin add",
        "git config push.default upstream; git config branch.add.merge refs/heads/theirs # set up",
        "git push origin add",
    ]
    for command in commands:
        git(notes, "commit", "--allow-empty", "-m", "More")
        before = refs_of(remote)
        answer = held.before("Bash", command=command)
        subprocess.run(["bash", "-c", command], check=True, capture_output=True)
        updated = [line.split()[0].removeprefix("refs/heads/") for line in refs_of(remote) - before]
        assert re.findall(r"push to origin/(\S+)", answer.get("permissionDecisionReason", "")) == updated, command
        assert answer.get("permissionDecision") == (None if command.endswith("set up") else "ask"), command


def test_a_draft_is_put_to_the_person(held):
    commands = [
        "gh pr create --draft --fill",
        'gh pr create -d -t "Export" --body "$(gatewright attest --format markdown)" --base main',
        "gh -R a/b pr create --draft --head me:export --body-file - <<'E'\nText\nE",
        "glab mr create --draft --yes",
        f"{SAVE} && git push -u origin export && gh pr create --draft --fill",
    ]
    assert [command for command in commands if decision(held, command) != "ask"] == []
    question = held.before("Bash", command=commands[-1])["permissionDecisionReason"]
    assert "push to origin/export and open a draft pull request from export" in question


def test_publishing_stays_denied(held, notes):
    git(notes, "tag", "v1")
    git(notes, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/live")
    pushes = [
        *["-f origin export", "-uf origin export", "--force-with-lease", "origin +export", "origin +HEAD:export"],
        *["origin main", "origin HEAD:main", "origin export:refs/heads/main", "origin export main", "origin @:live"],
        *["origin :old", "--delete origin old", "--all", "--mirror", "--tags", "origin v1", "origin @:refs/tags/v2"],
        *["origin $BRANCH", "origin HEAD:$BRANCH", "../remote.git export", "-o merge_request.create"],
    ]
    commands = [
        *[f"git push {words}" for words in pushes],
        *["git switch main && git push", "git switch -c new; git push origin HEAD; git push origin main"],
        *["git -c push.default=matching push", "git branch -M main && git push origin HEAD", "cd /tmp && git push"],
        *["gh pr create --fill", "gh pr create --draft=false", "gh pr create --title --draft", "gh pr new --fill"],
        *["gh pr create --draft --head main", "gh pr ready", "gh pr merge --auto", "gh release create v1 --draft"],
        *["git push origin export && gh pr create --fill", "glab mr create --draft --auto-merge", "npm publish"],
    ]
    assert [command for command in commands if decision(held, command) != "deny"] == []


@pytest.mark.parametrize(
    "settings",
    [
        {"push.default": "upstream", "branch.export.remote": "origin", "branch.export.merge": "refs/heads/main"},
        {"push.default": "matching"},
        {"remote.origin.push": "+refs/heads/export:refs/heads/main"},
        {"remote.origin.mirror": "true"},
        {"push.followTags": "true"},
        {"push.pushOption": "merge_request.create"},
    ],
    ids=lambda settings: "=".join(next(iter(settings.items()))),
)
def test_a_push_that_gits_settings_turn_into_more_is_denied(held, notes, settings):
    assert decision(held, "git push") == "ask"
    for key, value in settings.items():
        git(notes, "config", key, value)
    assert decision(held, "git push") == "deny"


def test_an_mcp_tool_may_share_and_may_not_publish(held):
    calls = [
        ("mcp__github__create_pull_request", {"head": "export", "draft": True}, "ask"),
        ("mcp__github__create_pull_request", {"head": "export", "draft": False}, "deny"),
        ("mcp__github__update_pull_request", {"draft": False}, "deny"),
        ("mcp__github__merge_pull_request", {}, "deny"),
        ("mcp__github__push_files", {"branch": "export"}, "ask"),
        ("mcp__github__push_files", {"branch": "main"}, "deny"),
        ("mcp__git__git_push", {"branch": "export"}, "ask"),
        ("mcp__git__git_push", {"branch": "export", "force": True}, "deny"),
    ]
    assert [(tool, given, held.before(tool, **given)["permissionDecision"]) for tool, given, _ in calls] == calls


def test_a_push_that_the_hook_missed_is_reported(held):
    held.call = {"tool_name": "Bash", "tool_input": {"command": "git push origin export"}, "tool_use_id": "missed"}
    assert "did not ask" in held.after()
    assert held.run("git push origin export") == ""


def test_the_real_client_asks_although_bash_is_allowed(home, notes, remote):
    set_up("user", home, notes)
    with Terminal(home, notes, "--allowedTools", "Bash") as terminal:
        terminal.type(START)
        write(notes, STEPS["brief"])
        terminal.type("Share it", bash(SAVE), bash("git push origin HEAD:main"), bash("git push -u origin export"))
    assert len(terminal.prompts) == 1
    assert git(remote, "log", "--format=%s", "main..export") == "Share the brief"


def test_with_nobody_to_ask_nothing_is_pushed(talk, notes, remote):
    at("brief", Hook(talk.id))
    write(notes, STEPS["brief"])
    before = refs_of(remote)
    run = talk.type("Share it", bash(SAVE), bash("git push -u origin export"))
    assert denied(run) == [False, True] and "only the person can allow" in run.seen
    assert refs_of(remote) == before
