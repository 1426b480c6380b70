"""The other hosts' hooks, without their clients."""

import json
import subprocess
import sys
from contextlib import chdir

import pytest

from gatewright.hosts import OTHER_HOSTS
from gatewright.install.folders import host_folder
from gatewright.install.settings import registered_commands
from support.conversation import call_hook
from support.files import git, snapshot, write
from support.other_hosts import HOSTS
from support.sample_feature import FOLDER, STEPS
from support.upstream import with_remote

STARTS = {
    "codex": {"hook_event_name": "UserPromptSubmit", "prompt": "$feature export notes"},
    "gemini": {"hook_event_name": "BeforeAgent", "prompt": "<typed command=/feature>export notes</typed>\n\nText"},
    "opencode": {"hook_event_name": "UserPromptExpansion", "command_name": "feature", "command_args": '"export notes"'},
    "copilot": {"hook_event_name": "UserPromptSubmit", "prompt": "/feature export notes"},
}


def ask(host, project, **fields):
    event = json.dumps({"session_id": "one", "cwd": str(project), **fields})
    with chdir(project):
        return call_hook(event, f"--host={host}")


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "is_denied"),
    [
        ("codex", "apply_patch", {"command": f"*** Update File: {FOLDER}/brief.md\n+*** Add File: a.py"}, False),
        ("codex", "apply_patch", {"command": f"*** Update File: {FOLDER}/brief.md\n*** Move to: a.py"}, True),
        ("codex", "multi_agent_v1send_input", {"target": "other", "message": "Read `$feature`'s brief"}, False),
        ("codex", "multi_agent_v1send_input", {"target": "one", "message": "Hello"}, True),
        ("codex", "any_scheduler", {"job": {"prompt": "$feature approve"}}, True),
        ("codex", "any_scheduler", {"prompt": "[$feature](SKILL.md) approve"}, True),
        ("copilot", "Edit", "*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\n", True),
        ("copilot", "Edit", {"path": f"{FOLDER}/brief.md"}, False),
        ("copilot", "Write", {"path": ".github/hooks/gatewright.json"}, True),
        ("copilot", "files-write_file", {"path": "a.py"}, True),
        ("copilot", "manage_schedule", {"prompt": "/feature approve"}, True),
        ("copilot", "Grep", {"pattern": "/feature approve"}, False),
        ("copilot", "skill", {"skill": "feature-audit"}, True),
        ("gemini", "replace", {"file_path": "notes/cli.py"}, True),
        ("gemini", "mcp_files_write_file", {"path": "a.py"}, True),
        ("gemini", "run_shell_command", {"command": "echo > brief.md", "dir_path": FOLDER}, False),
        ("gemini", "activate_skill", {"name": "feature-audit"}, True),
        ("opencode", "apply_patch", {"patchText": "*** Delete File: notes/cli.py"}, True),
        ("opencode", "edit", {"filePath": "notes/cli.py"}, True),
        ("opencode", "bash", {"command": "echo > brief.md", "workdir": FOLDER}, False),
        ("opencode", "skill", {"name": "feature-brief"}, False),
    ],
)
def test_what_the_first_phase_denies(notes, host, tool, arguments, is_denied):
    ask(host, notes, **STARTS[host])
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    assert ('"deny"' in ask(host, notes, hook_event_name=event, tool_name=tool, tool_input=arguments)) == is_denied


def test_a_subagents_subagent_is_held_by_the_conversation(notes):
    ask("copilot", notes, **STARTS["copilot"])
    ask("copilot", notes, **STARTS["copilot"], session_id="two", parent_agent_id="one")
    edit = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"path": "a.py"}}
    assert '"deny"' in ask("copilot", notes, **edit, session_id="three", parent_agent_id="two")
    assert ask("copilot", notes, **edit, session_id="four", parent_agent_id="another") == ""


@pytest.mark.parametrize("host", HOSTS)
def test_a_client_that_an_agent_started_approves_nothing(notes, monkeypatch, host):
    ask(host, notes, **STARTS[host])
    write(notes, STEPS["brief"])
    approval = {key: value.replace("export notes", "approve") for key, value in STARTS[host].items()}
    with monkeypatch.context() as patch:
        patch.setenv(OTHER_HOSTS[host].shell_mark, "1")
        assert "started in an agent's shell" in ask(host, notes, **approval, turn_id="first", timestamp="1")
    assert "Gatewright: approved" in ask(host, notes, **approval, turn_id="second", timestamp="2")


@pytest.mark.parametrize("host", HOSTS)
def test_where_the_hook_cannot_ask_sharing_is_denied(notes, host):
    with_remote(notes)
    git(notes, "switch", "-c", "export")
    ask(host, notes, **STARTS[host])
    event = "BeforeTool" if host == "gemini" else "PreToolUse"
    tool = {"gemini": "run_shell_command", "opencode": "bash"}.get(host, "Bash")
    answer = ask(host, notes, hook_event_name=event, tool_name=tool, tool_input={"command": "git push origin export"})
    assert '"deny"' in answer and f"On {OTHER_HOSTS[host].title} the hook cannot ask" in answer


@pytest.mark.parametrize("host", HOSTS)
def test_an_idle_hook_imports_no_adapter(notes, host):
    program = [sys.executable, "-X", "importtime", "-m", "gatewright", "hook", f"--host={host}", "--prefix="]
    done = subprocess.run(program, input='{"session_id": "one", "tool_input": {}}', capture_output=True, text=True)
    assert done.stdout == "" and "workflow.hook" in done.stderr and "dispatch" not in done.stderr


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_the_users_own_hooks_stay(home, cli, host):
    root = host_folder(host, None)
    write(
        root,
        {
            OTHER_HOSTS[
                host
            ].forms.hook_file: '{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"mine"}]}]}}'
        },
    )
    before = snapshot(home)
    cli("install", "--host", host)
    assert len(json.loads((root / OTHER_HOSTS[host].forms.hook_file).read_text())["hooks"]["SessionStart"]) == 2
    cli("uninstall", "--host", host)
    assert snapshot(home) == before


def test_a_projects_codex_hook_runs_from_a_folder_below(notes, cli):
    cli("install", "--host", "codex", "--project", notes)
    command = registered_commands(notes / ".codex/hooks.json")["UserPromptSubmit"]
    event = json.dumps({"session_id": "one", **STARTS["codex"]})
    done = subprocess.run(["sh", "-c", command], input=event, cwd=notes / "tests", capture_output=True, text=True)
    assert "phase 1" in done.stdout


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("scope", [[], ["--project", "."]], ids=["user", "project"])
def test_doctor_tries_the_hook(project, cli, host, scope):
    cli("install", "--host", host, "--prefix", "gw-", *scope)
    sound = cli("doctor")
    assert sound.status == 0 and "denies an edit before approval" in sound.out and "advisory" in sound.out
    (host_folder(host, project if scope else None) / OTHER_HOSTS[host].forms.hook_file).unlink()
    broken = cli("doctor")
    assert broken.status == 1 and "is not registered" in broken.out


def test_being_sent_back_is_no_new_turn(notes):
    def sent_back():
        return json.loads(ask("copilot", notes, hook_event_name="Stop").splitlines()[-1]).get("reason")

    ask("copilot", notes, hook_event_name="UserPromptSubmit", prompt="/implement plans/export-notes.md")
    for _ in range(3):
        ask("copilot", notes, hook_event_name="UserPromptSubmit", prompt=(reason := sent_back()))
        assert "unproved" in reason
    assert not sent_back()
