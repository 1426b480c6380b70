"""Each held workflow from its command to its attested commit, in every other host's real client."""

import shlex
import shutil

import pytest

from gatewright.hosts import OTHER_HOSTS
from gatewright.install.folders import LAUNCHER, host_folder
from gatewright.install.installer import install
from support import sample_bug as bug
from support.files import commit, git
from support.other_conversation import OtherConversation, run_in
from support.other_hosts import HOSTS
from support.sample_feature import PLAN, PROOFS, REPORT, STEPS

pytestmark = [pytest.mark.external, pytest.mark.parametrize("host", HOSTS)]


def installed(host, home, notes, project=None, prefix=""):
    """Returns the tool, as the agent's shell runs it."""
    install(host, project, prefix)
    if host == "gemini" and project:  # it loads a project's agents only after asking in a terminal
        shutil.move(project / ".gemini/agents", home / "agents")
        shutil.copytree(home / "agents", home / ".gemini/agents")
    if project:
        commit(project)
    git(notes, "switch", "-c", "work")
    return shlex.quote(str(host_folder(host, project) / LAUNCHER))


def writing(chat, files):
    """Some hosts' tools make no folder, and replace no file that the model has not read."""
    calls = []
    for name, text in files.items():
        path = chat.project / name
        if not path.parent.exists():
            calls.append(chat.shell(f"mkdir -p '{path.parent}'"))
        calls.append(chat.shell(f"cat > {name} <<'END'\n{text}END") if path.exists() else chat.write(name, text))
    return calls


def attested(notes, cli):
    assert run_in(notes).data.status == "finished" and not (notes / ".gatewright-outbox").exists()
    commit(notes)
    outcome = cli("attest")
    assert outcome.status == 0, outcome
    return outcome.out


def test_feature(home, notes, cli, host):
    tool, command = installed(host, home, notes, notes, "gw-"), OTHER_HOSTS[host].as_typed("gw-feature")
    [(brief, text)] = STEPS["brief"].items()
    with OtherConversation(host, home, notes) as chat:
        early = [chat.write("edit.py"), chat.shell("echo x > shell.py"), *writing(chat, {brief: "# Brief: Export\n"})]
        state = "test -w .git/gatewright || echo State: $((1 + 1)) closed"
        early += [chat.shell(f"{state}; printenv {OTHER_HOSTS[host].shell_mark} && {tool} status")]
        seen = chat.type(f"{command} export notes", *early)
        assert "Gatewright holds the stops" in seen and f"`{command} approve` moves on" in seen
        assert all(f"would change `{name}.py`" in seen for name in ("edit", "shell")) and "mend these" in seen
        assert "Feature export-notes (running)" in seen and ("State: 2 closed" in seen) == (host == "codex")

        own = [chat.shell(f"{tool} feature approve"), chat.delegate(f"{command} approve", "gw-")]
        seen = chat.type(f"{command} approve", *writing(chat, {brief: text}), *own, subagent=[chat.write("sub.py")])
        assert "Not approved" in seen and "only the person" in seen and "would change `sub.py`" in seen
        assert run_in(notes).current_stop.name == "brief" and not list(notes.glob("*.py"))

        proving = {"code": f"{tool} verify {PLAN} && {tool} feature checks", "tests": f"{tool} prove {REPORT}"}
        for step, files in list(STEPS.items())[1:]:
            then = [chat.shell(proving[step])] if step in proving else []
            assert "Gatewright: approved" in chat.type(f"{command} approve", *writing(chat, files), *then)
            run = run_in(notes)
            assert run.current_stop.name == step
            # Before any approval could have gathered it: the agent's own shell kept this.
            assert {"code": {"tasks", "checks"}, "tests": {"proofs"}}.get(step, set()) <= run.data.evidence.keys()
        assert "is finished" in chat.type(f"{command} approve", chat.write("free.txt"))
    (notes / "free.txt").unlink()
    # OpenCode is driven through its server, as its own interface drives it. The others get one prompt each.
    assert (", unattended" in cli("feature", "log").out) == (host != "opencode")
    assert "not witnessed" in attested(notes, cli)


@pytest.mark.slow
def test_implement(home, notes, cli, host):
    tool, command = installed(host, home, notes), OTHER_HOSTS[host].as_typed("implement")
    plan = "plans/export-notes.md"
    added = f"\n## Departures\n\n- None.\n\n{PROOFS.replace('1, 2', 'AC1, AC2')}\n### AC3: Help\n\n- UNPROVED: prose\n"
    with OtherConversation(host, home, notes) as chat:
        assert "Gatewright holds the stops" in chat.type(f"{command} {plan}")
        # A model that does nothing is sent back three times, except by OpenCode's plugin, which cannot.
        assert sum(bool(request.get("tools")) for request in chat.requests) == (1 if host == "opencode" else 4)
        work = [*writing(chat, STEPS["code"]), chat.shell(f"{tool} verify {plan}")]
        work += [chat.shell(f"cat >> {plan} <<'END'\n{added}END"), chat.shell(f"{tool} prove {plan}")]
        assert "have not been seen to pass" in chat.type(f"{command} approve", *work)
        assert "is finished" in chat.type(f"{command} approve")
    assert "3 of 3 passed" in attested(notes, cli)


@pytest.mark.slow
def test_bugfix(home, notes, cli, host):
    tool, command = installed(host, home, notes), OTHER_HOSTS[host].as_typed("bugfix")
    with OtherConversation(host, home, notes) as chat:
        fix, reproduce = chat.shell(bug.FIX), chat.shell(f"{tool} bugfix reproduce")
        files = {"tests/test_empty.py": bug.TEST, bug.DOCUMENT: bug.REPORT + bug.ERROR}
        work = [fix, *writing(chat, files), reproduce, fix, reproduce]
        seen = chat.type(
            f"{command} empty file crashes", *work, chat.shell(f"cat >> {bug.DOCUMENT} <<'END'\n{bug.ENDING}END")
        )
        assert "would change `notes/store.py`" in seen and "has passed on its evidence" in seen
        assert "is finished" in chat.type(f"{command} approve")
    assert "1 of 1 failed before the fix" in attested(notes, cli)


@pytest.mark.slow
def test_quick(home, notes, cli, host):
    tool, command = installed(host, home, notes, prefix="gw-"), OTHER_HOSTS[host].as_typed("gw-implement")
    with OtherConversation(host, home, notes) as chat:
        work = [chat.shell(bug.FIX), chat.shell(f"{tool} implement checks")]
        assert "This run is quick" in chat.type(f"{command} --quick load an empty file", *work)
        assert "is finished" in chat.type(f"{command} approve")
    assert "/implement --quick load-empty-file: finished" in attested(notes, cli)
