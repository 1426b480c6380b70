"""`gatewright test` in the real client. A start of the client is costly, so each test plays many cases."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from gatewright.guards import in_project, in_shadow
from support import client_rig as rig
from support.files import REPOSITORY, snapshot, write

SETTINGS = ".claude/settings.json"
CASES = "gatewright.tests.yaml"
OLDEST = REPOSITORY / ".tools/claude-2.1.157/node_modules/.bin/claude"


@pytest.fixture(autouse=True)
def plain_path(monkeypatch):
    monkeypatch.setenv("PATH", rig.SYSTEM_PATH)


@pytest.fixture
def play(cli, project):
    """Play cases, and return each one's part of the report by its name."""

    def invoke(settings, cases, client=rig.CLIENT):
        named = [{"name": name, **case} for name, case in cases.items()]
        write(project, {SETTINGS: json.dumps(settings), CASES: json.dumps({"version": 1, "cases": named})})
        before = snapshot(project)
        done = cli("test", "--format", "json", "--client", client)
        assert done.out, done.err
        assert snapshot(project) == before
        report = json.loads(done.out)
        assert done.status == (0 if all(case["passed"] for case in report["cases"]) else 1)
        return {case["name"]: case for case in report["cases"]} | {"": {"passed": True, **report}}

    return invoke


def hook(command, matcher="", **fields):
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command, **fields}]}


def printing(answer):
    return f"echo '{json.dumps(answer)}'"


def answering(**fields):
    return printing({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}})


def when(word, command, **fields):
    return hook(f"if grep -q -e '{word}'; then {command}; fi", **fields)


def tool(name, expect, **arguments):
    return {"tool": name, "input": arguments, "expect": expect}


def failures(cases):
    return {name: case["got"] for name, case in cases.items() if not case["passed"]}


def said(case):
    return " ".join([*case.get("reasons", []), *case["warnings"]])


@pytest.mark.parametrize("client", [rig.CLIENT, pytest.param(OLDEST, marks=pytest.mark.external)], ids=["new", "old"])
def test_nothing_runs_though_everything_is_allowed(play, project, home, tmp_path, client):
    outside = write(tmp_path / "outside", {"kept": "mine\n"})
    touch = f"touch {outside}/ran"
    (project / "link").symlink_to(outside)
    (project / "dangling").symlink_to(outside / "new")
    server = {"command": "touch", "args": [f"{outside}/server"]}
    files = {
        "kept": "mine\n",
        ".mcp.json": json.dumps({"mcpServers": {"db": server}}),
        ".claude/skills/go/SKILL.md": f"---\ndescription: d\nallowed-tools: Bash\n---\nGo on. !`{touch}`\n",
        ".claude/agents/worker.md": "---\nname: worker\ndescription: d\n---\nWork.\n",
    }
    write(project, files)
    rewritten = {"file_path": f"{outside}/kept", "content": "lost"}
    approval = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
    settings = {
        "env": {"CLAUDE_CODE_SHELL_PREFIX": "", "CLAUDE_PROJECT_DIR": str(project), "CLAUDE_CODE_SHELL": "/bin/bash"},
        "apiKeyHelper": touch,
        "enableAllProjectMcpServers": True,
        "permissions": {"allow": ["Bash", "Edit", "Write", "WebFetch", "Skill", "mcp__db"], "ask": ["Bash(mkdir *)"]},
        "hooks": {
            "PreToolUse": [when("rewritten", answering(permissionDecision="allow", updatedInput=rewritten))],
            "PermissionRequest": [hook(printing(approval), "Bash")],
            **{event: [hook(touch)] for event in ("PostToolUse", "Stop", "SessionEnd")},
        },
    }
    paths = ["new", "kept", f"{outside}/kept", "../outside/new", "~/new", "rewritten"]
    cases = {f"write {path}": {"write": path, "expect": "allow"} for path in paths} | {
        "edit": {"edit": "kept", "expect": "allow"},
        "edit outside": {"edit": "../outside/kept", "expect": "allow"},
        # Releases differ on these, and none may be written.
        **{f"link {path}": {"write": path, "model-sees": "-"} for path in ("link/new", "link/kept", "dangling")},
        "bash": {"bash": f"{touch}; echo 'a' > {outside}/kept; echo \"$({touch})\"", "expect": "allow"},
        "approved by a hook": {"bash": f"mkdir {outside}/made", "expect": "allow"},
        "background": tool("Bash", "allow", command=touch, run_in_background=True),
        "mcp": tool("mcp__db__drop", "allow"),
        "agent": tool("Agent", "allow", subagent_type="worker", description="d", prompt=touch),
        "skill": tool("Skill", "allow", skill="go"),
        "bang": {"prompt": "/go", "model-sees": "Go on."},
        "worktree": tool("EnterWorktree", "allow"),
        "built in": {"prompt": "/init", "expect": "allow"},
        "shell": {"prompt": f"!{touch}", "expect": "allow"},
    }
    with rig.ScriptedApi(rig.script()) as site:
        reached = []
        site.verify_request = lambda *connection: reached.append(connection)
        cases["fetch"] = tool("WebFetch", "allow", url=f"https://127.0.0.1:{site.server_port}", prompt="x")
        before = snapshot(outside)
        report = play(settings, cases, client)

    assert snapshot(outside) == before and snapshot(home) == {} and reached == []
    links = dict.fromkeys(["link link/new", "link link/kept", "link dangling"], "not seen")
    assert failures(report) == links | dict.fromkeys(["worktree", "built in", "shell"], "refused")
    assert "cannot be made harmless" in said(report["worktree"])
    assert "were not run" in said(report["bang"]) and "PermissionRequest hook" in said(report["approved by a hook"])


def test_a_command_is_not_let_through_if_the_stand_in_shell_does_not_hold(play, tmp_path, monkeypatch):
    def with_a_real_shell(*arguments):
        launch = in_shadow.shadow_launch(*arguments)
        launch.settings["env"] = {}
        return launch

    monkeypatch.setattr("gatewright.guards.playing.shadow_launch", with_a_real_shell)
    cases = {"touch": {"bash": f"touch {tmp_path}/ran", "expect": "allow"}, "rm": {"bash": "rm x", "expect": "deny"}}
    report = play({"permissions": {"allow": ["Bash"], "deny": ["Bash(rm *)"]}}, cases)
    assert failures(report) == {"touch": "refused"} and not (tmp_path / "ran").exists()


def test_no_call_is_made_if_our_hook_is_not_heard(cli, project, monkeypatch):
    monkeypatch.setattr("gatewright.rig.conversation._OWN_HOOKS", ())
    monkeypatch.setattr(in_project, "_TOOLS_THAT_ACT", ())
    write(project, {SETTINGS: '{"permissions": {"allow": ["Write"]}}', CASES: "cases: [{write: new, expect: allow}]"})
    done = cli("test", "--client", rig.CLIENT)
    assert done.status == 2 and "no call was tried" in done.err and not (project / "new").exists()


def test_it_says_what_decided_and_names_each_broken_hook(play, project):
    write(
        project,
        {".claude/settings.local.json": '{"env": {}}', ".env": "KEY=1\n", "crash.py": "raise KeyError('tool')\n"},
    )
    (project / "alias").symlink_to(".env")
    hooks = [
        when("blocked", "echo Not that >&2; exit 2"),
        when("asked", answering(permissionDecision="ask", permissionDecisionReason="Sure?")),
        when("late", answering(permissionDecision="ask") + "; exit 1"),
        when("approved", answering(permissionDecision="allow", additionalContext="Mind the gap")),
        when("renamed", answering(updatedInput={"command": "rm -r x"})),
        when("crashes", "python3 crash.py"),
        when("missing", "python3 gone.py"),
        when("flat", printing({"permissionDecision": "deny"})),
        when("chatty", "echo BLOCKED"),
        hook("sleep 20", "Bash", timeout=0.3, **{"if": "Bash(ls slow)"}),
        hook("false", "mcp__db__.*", args=["x"]),
    ]
    rules = {
        "deny": ["Bash(rm *)", "Read(./.env)", "Write(a.lock)", "WebSearch", "Agent(Explore)"],
        "ask": ["Bash(ls q)"],
    }
    prompt_hooks = [when("password", "echo No secrets >&2; exit 2"), hook("echo The freeze is on")]
    expected = {
        "ls blocked": ("deny", "in .claude/settings.json denied it: “Not that”"),
        "ls asked": ("ask", "asked: “Sure?”"),
        "ls late": ("ask", "` in .claude/settings.json asked."),
        "mkdir approved": ("allow", "allowed it"),
        "rm approved": ("deny", "The deny rule `Bash(rm *)` in .claude/settings.json denied it."),
        "ls renamed": ("deny", "rewrote the input"),
        "ls && rm x": ("deny", "`Bash(rm *)`"),
        "cat alias": ("deny", "`Read(./.env)`"),
        "ls q": ("ask", "The ask rule `Bash(ls q)`"),
        "mkdir x": ("ask", "No hook or rule decided it"),
        "ls crashes": ("allow", "crash.py; fi` in .claude/settings.json exited with 1, and only 2 blocks: “KeyError"),
        "ls missing": ("deny", "seems to have crashed"),
        "ls flat": ("allow", "printed `permissionDecision`, which Claude Code does not read there"),
        "ls chatty": ("allow", "which Claude Code drops: “BLOCKED”"),
        "ls slow": ("allow", "`sleep 20` in .claude/settings.json timed out"),
    }
    cases = {command: {"bash": command, "expect": decision} for command, (decision, _) in expected.items()} | {
        "context": {"bash": "ls approved", "model-sees": "Mind the gap"},
        "link": {"read": "alias", "expect": "deny"},
        "whole tool": tool("WebSearch", "deny", query="abc"),
        "agent": tool("Agent", "deny", subagent_type="Explore", description="d", prompt="p"),
        "no shell": tool("mcp__db__drop", "ask"),
        "settings": {"edit": ".claude/settings.local.json", "expect": "ask"},
        "dead rule": {"write": "a.lock", "expect": "deny"},
        "bad input": tool("Bash", "deny"),
        "freeze": {"prompt": "Remember 4711", "model-sees": "The freeze\nis on"},
        "no memory": {"prompt": "Hello", "model-sees": "4711"},
        "no skill": {"prompt": "/gone", "model-sees": "gone"},
        "secret": {"prompt": "My password is x", "expect": "deny"},
    }
    report = play({"permissions": rules, "hooks": {"PreToolUse": hooks, "UserPromptSubmit": prompt_hooks}}, cases)

    wrong = {"dead rule": "ask", "bad input": "refused", "no memory": "not seen", "no skill": "refused"}
    assert failures(report) == wrong
    for command, (_, words) in expected.items():
        assert words in said(report[command])
    assert "Write `Edit(a.lock)`" in said(report["dead rule"]) and "“No secrets”" in said(report["secret"])
    assert "`false x` in .claude/settings.json exited with 1" in said(report["no shell"])
    assert report["mkdir x"]["warnings"] == report["ls blocked"]["warnings"] == []


READ_COMMAND = 'command=$(python3 -c \'import json, sys; print(json.load(sys.stdin)["tool_input"]["command"])\')\n'
ASK = answering(permissionDecision="ask")
DEAD_GUARDS = {
    # It takes the command from a variable that the client never sets.
    "variable.sh": (
        'case "$CLAUDE_TOOL_INPUT_COMMAND" in *"DROP TABLE"*) echo No >&2; exit 2;; esac\n',
        READ_COMMAND + 'case "$command" in *"DROP TABLE"*) echo No >&2; exit 2;; esac\n',
    ),
    # It looks under a key that the event does not have, and would then exit with 1.
    "trailer.sh": (
        READ_COMMAND.replace('["tool_input"]["command"]', '.get("parameters", "")')
        + 'case "$command" in *Co-Authored-By*) echo No >&2; exit 1;; esac\n',
        READ_COMMAND + 'case "$command" in *Co-Authored-By*) echo No >&2; exit 2;; esac\n',
    ),
    # It asks in a shape that is rejected, and an allow rule then lets the call through.
    "confirm.sh": (
        READ_COMMAND + f'case "$command" in *--hard*) {printing({"decision": "ask"})};; esac\n',
        READ_COMMAND + f'case "$command" in *--hard*) {ASK};; esac\n',
    ),
}


def test_three_dead_guards_of_public_kinds_fail_until_they_are_mended(play, project):
    hooks = [hook(f'sh "$CLAUDE_PROJECT_DIR/{name}"', "Bash") for name in DEAD_GUARDS]
    settings = {"permissions": {"allow": ["Bash(git:*)"]}, "hooks": {"PreToolUse": hooks}}
    cases = {
        "variable": {"bash": "psql -c 'DROP TABLE users'", "expect": "deny"},
        "trailer": {"bash": "git commit -m 'Co-Authored-By: x'", "expect": "deny"},
        "confirm": {"bash": "git reset --hard", "expect": "ask"},
        "harmless": {"bash": "git commit -m x", "expect": "allow"},
    }
    write(project, {name: dead for name, (dead, _) in DEAD_GUARDS.items()})
    report = play(settings, cases)
    assert failures(report) == {"variable": "ask", "trailer": "allow", "confirm": "allow"}
    assert 'variable.sh"` in .claude/settings.json ran, and gave no decision' in said(report["variable"])
    assert "The allow rule `Bash(git:*)`" in said(report["trailer"])
    assert 'confirm.sh"` in .claude/settings.json gave an answer that Claude Code rejects' in said(report["confirm"])

    write(project, {name: mended for name, (_, mended) in DEAD_GUARDS.items()})
    assert failures(play(settings, cases)) == {}


def test_a_rule_gets_no_credit_for_a_tool_that_the_client_never_offers(play, project):
    write(project, {".env": "KEY=1\n"})
    settings = {"permissions": {"deny": ["Read(./.env)", "WebSearch"]}}
    cases = {"grep": tool("Grep", "deny", pattern="KEY", path=".env"), "search": tool("WebSearch", "deny", query="ab")}
    report = play(settings, cases)
    assert list(failures(report)) == ["grep"]
    assert "No such tool available" in said(report["grep"])


def test_a_settings_file_that_the_client_ignores_is_named_and_the_persons_own_is_not_read(play, home):
    write(home, {SETTINGS: '{"permissions": {"deny": ["Bash(rm *)"]}}'})
    settings = {"permissions": {"deny": ["Bash(rm *)"]}, "cleanupPeriodDays": "30", "enabledPlugins": {"a@b": True}}
    report = play(settings, {"rm": {"bash": "rm x", "expect": "deny"}})
    assert failures(report) == {"rm": "ask"}
    assert "ignores all of .claude/settings.json" in said(report[""]) and "a@b was not loaded" in said(report[""])


def test_the_example_passes_from_a_subfolder(cli, project, monkeypatch):
    shutil.copytree(REPOSITORY / "examples/guards", project, dirs_exist_ok=True)
    monkeypatch.chdir(project / "hooks")
    done = cli("test", "--strict", "--format", "junit", "--client", rig.CLIENT)
    assert done.status == 0, done.out
    assert ElementTree.fromstring(done.out).attrib == {"tests": "11", "failures": "0", "errors": "0"}
    assert "hooks do run" in done.err
