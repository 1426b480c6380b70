"""The launchers outlive the Python that installed them, and a clone that changes line ends."""

import json
import shutil
import sys

import pytest

from gatewright.install.launching import hook_command, plugin_hooks
from support.conversation import Conversation, bash, denied, shown
from support.files import REPOSITORY, commit, git, snapshot, write
from support.sample_feature import START, STEPS


def test_the_plugins_hooks_are_spelled_like_the_installed_ones():
    command = hook_command("bin/gatewright", ["--prefix=gatewright:"], under="CLAUDE_PLUGIN_ROOT")
    assert json.loads((REPOSITORY / "hooks/hooks.json").read_text())["hooks"] == plugin_hooks(command)


@pytest.fixture
def no_python(tmp_path):
    """A folder for the PATH, with no Python in it."""
    (folder := tmp_path / "bin").mkdir()
    for program in ("git", "bash"):
        (folder / program).symlink_to(shutil.which(program))
    return folder


@pytest.fixture
def runtime(talk, home, no_python):
    """Of an installation whose Python goes once a feature has begun."""
    talk.type(START, *(talk.write(name, text) for name, text in STEPS["brief"].items()))
    (folder := home / ".claude/gatewright/runtime").joinpath("interpreter").write_text("/gone/bin/python3.11\n")
    talk.path = str(no_python)
    return folder


def test_an_upgraded_python_holds_and_says_what_it_cannot_do(talk, runtime, no_python, cli):
    (no_python / "python3").symlink_to(sys._base_executable)
    assert (outcome := cli("doctor")).status == 1 and "/gone/bin/python3.11" in outcome.out

    for library in runtime.rglob("*.so"):  # to another minor version, a library built for this one is not there
        library.unlink()
    run = talk.type("/feature approve", bash("gatewright doctor"), talk.write("notes/early.py"))
    assert "approved phase 1" in shown(run) and denied(run) == [True, True]
    assert "this Python cannot load a library" in run.seen and "Traceback" not in run.seen

    shutil.rmtree(runtime / "markdown_it")
    write(talk.project, STEPS["spec"])
    assert "starts and approves nothing" in shown(talk.type("/feature approve"))


def test_a_removed_python_is_announced_and_installing_again_brings_the_hold_back(talk, runtime, cli):
    run = talk.type("Go on", talk.write("notes/free.py"))
    assert "The Python that installed Gatewright has gone, so no approval is being enforced" in shown(run)
    assert (outcome := cli("doctor")).status == 1 and "has gone" in outcome.out
    assert cli("install").status == 0
    assert denied(talk.type("Go on", talk.write("notes/early.py"))) == [True]


def test_a_clone_with_autocrlf_warns_until_the_tool_is_there_and_then_holds(home, notes, tmp_path, cli, monkeypatch):
    cli("install", "--project", notes)
    (notes / ".claude/gatewright/bin/gatewright").chmod(0o644)  # as a commit that is made on Windows has it
    commit(notes)
    git(tmp_path, "clone", "--config", "core.autocrlf=true", notes, clone := tmp_path / "clone")
    assert b"\r\n" in (clone / ".claude/commands/feature.md").read_bytes()
    monkeypatch.chdir(clone)

    run = Conversation(home, clone).type(START)
    assert "Gatewright's tool is not installed, so no approval is being enforced" in shown(run)
    assert cli("doctor").status == 1

    assert cli("install", "--project", clone).status == 0
    talk = Conversation(home, clone)
    assert denied(talk.type(START, talk.write("notes/early.py"))) == [True]
    assert cli("uninstall", "--project", clone).status == 0
    assert not any(content for name, content in snapshot(clone / ".claude").items() if "settings" not in name)
