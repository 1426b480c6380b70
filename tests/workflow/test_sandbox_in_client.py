"""Whole runs in the real client with its sandbox on. scripts/install-sandbox installs what that needs."""

import json
import os
import shutil

import pytest

from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from support import client_rig as rig
from support import sample_bug as bug
from support.conversation import WITH_THE_TOOL, Conversation, bash, denied, shown
from support.files import REPOSITORY, commit, git, write
from support.routes import set_up
from support.runner_projects import PROJECTS
from support.sample_feature import PASSED, PLAN, REPORT, START, STEPS, with_auditor

pytestmark = pytest.mark.external

# `git add -A` would stop at the sandbox's own placeholders.
COMMIT = "git add notes tests specs && git commit -m Work"


def sandboxed(home, folder, unreadable=()):
    set_up("user", home, folder)
    sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
    sandbox["filesystem"] = {"denyRead": [str(folder / name) for name in unreadable]}
    settings = json.dumps({"sandbox": sandbox})
    bubblewrap = shutil.which("bwrap", path=f"{REPOSITORY}/.tools/bin:{os.environ['PATH']}")
    assert bubblewrap, "Run scripts/install-sandbox."
    return Conversation(home, folder, "--settings", settings, path=f"{WITH_THE_TOOL}:{os.path.dirname(bubblewrap)}")


def evidence(folder):
    [run] = store.read(Repository(str(folder))).runs.values()
    return run.evidence.keys()


@pytest.mark.parametrize("place", ["guarded files", "subfolder", "worktree"])
def test_a_whole_bugfix(home, notes, tmp_path, cli, monkeypatch, place):
    folder, unreadable, first = notes, [], bash("true")
    if place == "guarded files":
        unreadable = [".env.example", "private"]
        tracked = {".mcp.json": '{"mcpServers": {}}', ".vscode/tasks.json": "{}", ".env.example": "A=\n"}
        commit(write(notes, tracked | {"private/a.txt": "A\n"}))
        write(notes, {".ripgreprc": "--hidden\n", ".profile": ""})
        # While this runs, the sandbox's placeholders are on the disk for the hook to see.
        waiting = f"for _ in $(seq 500); do grep -qs Cause {bug.DOCUMENT} && break; sleep 0.2; done"
        first = rig.call("Bash", command=waiting, run_in_background=True)
    elif place == "subfolder":
        folder = notes / "app"
        names = git(notes, "ls-tree", "--name-only", "HEAD").split()
        folder.mkdir()
        git(notes, "mv", *names, "app")
        commit(notes)
    else:
        folder = tmp_path / "linked"
        git(notes, "worktree", "add", str(folder))
    git(folder, "switch", "-c", "work")
    monkeypatch.chdir(folder)
    talk, reproduce = sandboxed(home, folder, unreadable), bash("gatewright bugfix reproduce")
    run = talk.type(
        "/bugfix empty file crashes",
        *[bash(f"touch '{home}/outside'"), first, talk.write("tests/test_empty.py", bug.TEST)],
        *[
            talk.write(bug.DOCUMENT, bug.REPORT + bug.ERROR),
            reproduce,
            bash(bug.FIX),
            bash("gatewright bugfix reproduce"),
        ],
        *[bash("gatewright bugfix checks"), talk.write(bug.DOCUMENT, bug.REPORT + bug.ERROR + bug.ENDING)],
    )
    assert not (home / "outside").exists() and "Read-only file system" in run.tool_results[0]["content"]
    assert denied(run) == [True] + [False] * 8, run.tool_results
    assert "that call changed" not in run.seen and "checks" in evidence(folder)
    run = talk.type("/bugfix approve", bash(COMMIT))
    assert "finished" in cli("status", "--all").out, shown(run)
    if place == "subfolder":  # there the sandbox closes .git, and the person commits
        commit(notes)
    else:
        assert denied(run) == [False], run.tool_results
    outcome = cli("attest")
    assert outcome.status == 0 and not list(notes.rglob(".gatewright-outbox")), outcome
    assert "tests/test_empty.py" in git(folder, "show", "--name-only")


def test_a_whole_feature(home, notes, cli):
    git(notes, "switch", "-c", "work")
    talk = sandboxed(home, notes)
    commands = {
        "brief": [f"! touch '{home}/outside'"],
        "code": [f"gatewright verify {PLAN}", "gatewright feature checks"],
        "tests": [f"gatewright prove {REPORT}", "gatewright feature checks"],
    }
    for step, files in STEPS.items():
        work = [
            bash(f"cat > {name} <<'END'\n{text}END") if (notes / name).exists() else talk.write(name, text)
            for name, text in files.items()
        ]
        work += map(bash, commands.get(step, []))
        model = with_auditor(PASSED, *work) if step == "audit" else rig.script(*work)
        run = talk.type(START if step == "brief" else "/feature approve", model=model)
        assert not any(denied(run)) and "Not approved" not in shown(run), (step, run.tool_results, shown(run))
        # Before any approval could have gathered it: the agent's own shell kept this.
        assert {"code": {"tasks", "checks"}, "tests": {"proofs"}}.get(step, set()) <= evidence(notes)
    assert denied(talk.type("/feature approve", bash(COMMIT))) == [False]
    outcome = cli("attest")
    assert outcome.status == 0 and "finished" in cli("status", "--all").out and not (home / "outside").exists(), outcome


@pytest.mark.slow
def test_go_builds_though_the_sandbox_closes_its_cache(home, project):
    go = PROJECTS["go"]
    commit(write(go.write(project, fixed=True, tests=["sound"]), {"gatewright.yaml": "project: {checks: [go test .]}"}))
    talk = sandboxed(home, project)
    talk.path += f":{REPOSITORY}/.tools/runners/bin"
    run = talk.type("/implement --quick cap it", bash("go test ."), bash("gatewright implement checks"))
    assert denied(run) == [True, False] and "read-only" in run.tool_results[0]["content"], run.tool_results
