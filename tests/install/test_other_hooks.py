"""The hook holds /feature in the other hosts' real clients. Whole runs are in test_whole_runs.py."""

import json

import pytest

from gatewright.hosts import OTHER_HOSTS
from gatewright.install.installer import install
from support.other_conversation import OtherConversation, run_in
from support.other_hosts import HOSTS
from support.other_models import Call
from support.sample_feature import FOLDER, STEPS

pytestmark = pytest.mark.external

[(BRIEF, BRIEF_TEXT)] = STEPS["brief"].items()


@pytest.mark.slow
@pytest.mark.parametrize("host", HOSTS)
def test_two_installations_count_one_approval(home, notes, host):
    install(host, None, None)
    install(host, notes, None)
    command = "/workspace.feature" if host == "gemini" else OTHER_HOSTS[host].as_typed("feature")  # which renames both
    with OtherConversation(host, home, notes) as chat:
        chat.type(f"{command} export notes")
        chat.type(f"{command} approve anyway")
    assert run_in(notes).current_stop.name == "spec"


@pytest.mark.parametrize("host", HOSTS)
def test_an_idle_hook_blocks_nothing_and_a_persons_workflows_are_unlisted(home, notes, host):
    install(host, None, None)
    with OtherConversation(host, home, notes) as chat:
        seen = chat.type("Hello", chat.write("free.py"))
        assert (notes / "free.py").exists() and not (notes / ".git/gatewright").exists()
        assert "feature-brief" in seen and "project-profile" not in seen and "Gatewright" not in seen


def test_a_linked_mention_holds_codex_and_its_model_cannot_send_itself_an_approval(home, notes):
    install("codex", None, None)
    with OtherConversation("codex", home, notes) as chat:
        link = f"[$feature]({home}/.codex/skills/feature/SKILL.md)"
        assert "Gatewright holds the stops" in chat.type(f"{link} export notes", chat.write(BRIEF, BRIEF_TEXT))
        message = {"target": run_in(notes).data.sessions[0], "message": "$feature approve"}
        assert "only the person" in chat.type("Go on", Call("send_input", message, "multi_agent_v1"))
    assert run_in(notes).current_stop.name == "brief"


def test_codex_holds_nothing_until_its_hooks_are_trusted(home, notes):
    install("codex", None, None)
    with OtherConversation("codex", home, notes, is_trusted=False) as chat:
        seen = chat.type("$feature export notes", chat.write("edit.py"))
    assert "advisory" in seen and "Gatewright holds" not in seen
    assert (notes / "edit.py").exists() and not (notes / FOLDER).exists()


def test_opencodes_shell_finds_the_tool_by_name_as_claude_codes_skills_expect(home, notes):
    install("opencode", None, None)
    with OtherConversation("opencode", home, notes) as chat:
        assert "No workflow is running" in chat.type("Hello", chat.shell("gatewright status"))


def test_copilot_in_a_terminal_starts_below_the_root_and_tells_the_person(home, notes):
    """Only there does it expand a command, and show what a hook says."""
    install("copilot", notes, None)
    with OtherConversation("copilot", home, notes / "tests") as chat, chat.terminal("--allow-all") as terminal:
        terminal("/feature export notes", chat.write("edit.py"), until="export-notes is at phase 1")
        terminal("/feature approve", until="Not approved")
        assert "would change `tests/edit.py`" in json.dumps(chat.requests)
    assert run_in(notes).current_stop.name == "brief" and not (notes / "tests/edit.py").exists()


@pytest.mark.parametrize("hosts", [["claude-code"], ["claude-code", "copilot"]], ids="+".join)
def test_a_projects_install_for_claude_code_holds_copilot_too(home, notes, hosts):
    for host in hosts:
        install(host, notes, None)
    with OtherConversation("copilot", home, notes) as chat:
        assert "Denied by Gatewright: this would change" in chat.type("/feature export notes", chat.write("edit.py"))
        chat.type("/feature approve anyway")
    assert run_in(notes).current_stop.name == "spec" and not (notes / "edit.py").exists()


def test_copilot_holds_nothing_in_a_project_that_is_not_trusted(home, notes):
    install("copilot", notes, None)
    with OtherConversation("copilot", home, notes, is_trusted=False) as chat:
        assert "Gatewright holds" not in chat.type("/feature export notes", chat.write("edit.py"))
    assert (notes / "edit.py").exists()
