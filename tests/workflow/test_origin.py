"""An approval says how it was given, and none comes from a client that an agent started."""

import os
import shlex
import subprocess
import sys
import uuid

import pytest

from gatewright.workflow import processes
from support import client_rig as rig
from support.conversation import Hook, bash
from support.files import commit, write
from support.routes import set_up
from support.sample_feature import START, STEPS, at, current
from support.terminal import Terminal

REFUSED = "started in an agent's shell"
CLIENT = shlex.quote(rig.CLIENT)
KEPT = ("PATH", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
WITHOUT_MARKS = " ".join(["env -i", *(f'{name}="${name}"' for name in ("HOME", *KEPT))])

SDK = """
import asyncio, sys
from claude_agent_sdk import ClaudeAgentOptions, query

async def main():
    options = ClaudeAgentOptions(cli_path=sys.argv[1], session_id=sys.argv[2], setting_sources=["user"])
    async for _ in query(prompt="/feature approve", options=options):
        pass

asyncio.run(main())
"""


@pytest.fixture
def waiting(home, notes):
    """The id of a conversation whose brief waits for approval."""
    set_up("user", home, notes)
    session = str(uuid.uuid4())
    at("brief", Hook(session))
    write(notes, STEPS["brief"])
    return session


def last_entry(cli):
    return cli("feature", "log").out.splitlines()[-1]


def approving(session):
    return f"{CLIENT} -p '/feature approve' --session-id {session} < /dev/null"


def output_of(home, folder, command):
    """What an agent that no run holds gets back from its shell."""
    run = rig.run(home, folder, "Go on", rig.script(bash(command)), "--allowedTools", "Bash")
    return run.tool_results[0]["content"]


@pytest.mark.parametrize("route", ["print", "print in an IDE", "SDK"])
def test_an_approval_from_a_program_passes_as_unattended(waiting, home, notes, cli, route):
    command = shlex.split(approving(waiting))[:-2]
    if route == "SDK":
        command = [sys.executable, "-c", SDK, rig.CLIENT, waiting]
    with rig.ScriptedApi(rig.script()) as api:
        environment = api.environment(home)
        if "IDE" in route:
            environment |= {"CLAUDE_CODE_ENTRYPOINT": "claude-vscode", "CLAUDECODE": "1"}
        # With an IDE's entry point the client wants a login for the model's turn, but by then the hook has answered.
        subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check="IDE" not in route, timeout=180)
    assert "Brief" not in current(cli)
    assert "unattended" in last_entry(cli) and "typed" not in last_entry(cli)


def test_an_approval_in_the_interactive_client_is_typed(waiting, home, notes, cli):
    with Terminal(home, notes, "--session-id", waiting) as terminal:
        terminal.type("/feature approve")
    assert "Brief" not in current(cli)
    assert "typed" in last_entry(cli) and "unattended" not in last_entry(cli)


@pytest.mark.parametrize("prefix", ["", WITHOUT_MARKS], ids=["inherited", "unset"])
def test_an_agent_cannot_approve_through_a_script_that_starts_a_client(waiting, home, notes, tmp_path, cli, prefix):
    write(tmp_path, {"next.sh": f"cd '{notes}' && {approving(waiting)}"})
    assert REFUSED in output_of(home, tmp_path, f"{prefix} sh next.sh")
    assert "Brief" in current(cli)


def test_another_home_does_not_hide_an_agent_that_works_in_the_project(waiting, home, notes, tmp_path, cli):
    agents_home = home.parent / "another home"
    agents_home.mkdir()
    assert REFUSED in output_of(agents_home, notes, f"{WITHOUT_MARKS} HOME='{home}' {approving(waiting)}")
    assert "Brief" in current(cli)


def test_an_agent_may_test_a_client_that_has_its_own_home_and_project(waiting, home, notes, tmp_path, cli):
    agents_home, agents_project = home.parent / "another home", write(tmp_path / "another project", {"a.py": ""})
    agents_home.mkdir()
    commit(agents_project)
    output_of(agents_home, agents_project, f"cd '{notes}' && {WITHOUT_MARKS} HOME='{home}' {approving(waiting)}")
    assert "Brief" not in current(cli)


def test_it_is_refused_although_no_run_is_held(home, notes, cli):
    set_up("user", home, notes)
    commands = ["/bugfix approve", "/implement plans/export-notes.md"]  # naming a blueprint approves it
    script = "; ".join(f"{CLIENT} -p '{command}' < /dev/null" for command in commands)
    assert output_of(home, notes, script).count(REFUSED) == 2
    assert "export-notes" not in cli("status").out


def test_such_a_client_may_start_and_look_but_gives_none_of_the_persons_verbs(hook, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_EXECPATH", "claude")
    assert "phase 1" in hook.type(START) and "Brief" in hook.type("/feature status")
    for words in ("approve", "approve anyway", "back", "pause", "resume", "abort", "new other work"):
        assert REFUSED in hook.type(f"/feature {words}"), words
    assert REFUSED not in hook.type("/orchestrate some work") and REFUSED in hook.type("/orchestrate new other work")
    assert hook.refusal("Write", file_path="a.py")


def test_a_terminal_that_an_agent_makes_is_not_the_persons(waiting, home, notes, tmp_path, cli):
    tool = [sys.executable, "-m", "gatewright", "feature", "approve"]
    write(tmp_path, {"next.py": f"import pty\npty.spawn({tool!r})"})
    assert "Only a person" in output_of(home, notes, f"{WITHOUT_MARKS} '{sys.executable}' {tmp_path}/next.py")
    assert "Brief" in current(cli)


@pytest.mark.parametrize("read", [processes._read_from_proc, processes._read_from_ps])
def test_a_process_is_read_alike_with_and_without_proc(home, tmp_path, read):
    if not os.path.exists("/proc/self" if read is processes._read_from_proc else "/bin/ps"):
        pytest.skip("this system does not show processes that way")
    environment = {"HOME": str(home), "PWD": str(tmp_path), "OTHER": "not asked for"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(["/bin/cat", "-u"], env=environment, cwd=tmp_path, **pipes) as child:
        child.stdin.write(b"started\n")
        child.stdout.readline()
        process = read(child.pid, ["HOME"])
    assert process == (os.getpid(), ["/bin/cat", "-u"], {"HOME": str(home)}, str(tmp_path))
