"""The file of cases, the draft, the formats and the shadow."""

import json
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from jsonschema import Draft202012Validator

from gatewright.guards.calls import ToolCall
from gatewright.guards.cases import Case, read_suite
from gatewright.guards.formats import as_junit, as_text
from gatewright.guards.playing import Report
from gatewright.guards.results import CaseRefusedError, Result
from gatewright.guards.setup import Setup, own_plugins
from gatewright.guards.shadow import Shadow
from gatewright.rig.client import Client
from gatewright.text.validation import schema
from support.files import snapshot, write

CASES = "gatewright.tests.yaml"
ONE_CASE = "cases:\n  - {bash: ls, expect: allow}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cases:\n  - {bash: ls, expct: deny}", ":2:16: `expct` is not a known key. Did you mean `expect`?"),
        ("case: []", ":1:1: `case` is not a known key. Did you mean `cases`?"),
        ("cases:\n  - {bash: ls, expect: block}", ":2:24: `expect` must be allow, ask or deny"),
        ("cases:\n  - bash: ls", ":2:5: This case expects nothing."),
        ("cases:\n  - expect: deny", ":2:5: This case tries nothing."),
        ("cases:\n  - {bash: ls, read: a, expect: deny}", "both `bash` and `read`"),
        ("cases:\n  - {bash: ' ', expect: deny}", "`bash` is empty."),
        ('cases:\n  - {read: "a\\0", expect: deny}', "null character"),
        ("cases:\n  - {bash: ls, input: {}, expect: deny}", "`input` goes only with `tool`."),
        ("cases:\n  - {bash: ls, content: a, expect: deny}", "`content` goes only with"),
        ("cases:\n  - {prompt: a, expect: ask}", "never asks about a prompt"),
        ("cases:\n  - {tool: Bash(ls), expect: ask}", "takes a name alone"),
        ("cases:\n  - {bash: a, bash: b, expect: ask}", "`bash` is given twice"),
        ("cases:\n  - {bash: 'a", ":2:12: This cannot be read as YAML"),
        ("version: 2\nnew: 1", ":1:10: Version 2 needs a newer gatewright."),
        (f"plugins: [gone]\n{ONE_CASE}", ":1:11: There is no folder `gone`"),
        ("cases:", "has no cases"),
        ("", "must be a mapping"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(cli, project, text, message):
    write(project, {CASES: text})
    done = cli("test")
    assert done.status == 2 and CASES in done.err and message in done.err


def test_the_schema_is_one():
    Draft202012Validator.check_schema(schema("tests"))


def test_a_file_saved_on_windows_reads_the_same(project):
    write(project, {"a": ONE_CASE, "b": "\ufeff" + ONE_CASE.replace("\n", "\r\n")})
    assert read_suite(project / "a", project) == read_suite(project / "b", project)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in client is a shell script")
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo hello", "does not say which Claude Code"),
        ("echo '2.0.1 (Claude Code)'", "2.0.1 is too old"),
        ("echo '9.0.0 (Claude Code)'; echo unknown option >&2", "ended early. unknown option"),
    ],
)
def test_a_client_that_will_not_do(cli, project, script, message):
    (write(project, {CASES: ONE_CASE, "claude": f"#!/bin/sh\n{script}\n"}) / "claude").chmod(0o755)
    done = cli("test", "--client", "./claude")
    assert done.status == 2 and message in done.err


def test_what_is_missing_is_said(cli, project, home):
    assert "gatewright test --init" in cli("test").err
    write(project, {CASES: ONE_CASE})
    assert cli("test").status == 2 and "no `claude` on the PATH" in cli("test").err
    assert "is not a program" in cli("test", "--client", "gone").err
    assert "your home" in cli("test", "--project", home).err


def test_a_workflow_called_test_keeps_its_verbs(cli, notes):
    write(notes, {"gatewright.yaml": "workflows:\n  test:\n    stops:\n      - {name: plan}\n"})
    done = cli("test", "status")
    assert "No test is running" in done.err
    assert "--init" in cli("test").err


def test_init_drafts_from_rules_hooks_and_skills_and_never_overwrites(cli, project):
    rules = {
        "deny": ["Bash(git push:*)", "Write(.env*)", "Read(//etc/**)", "Edit(/db/*.{sql,db})", "mcp__db", "Glob"],
        "ask": ["WebFetch(domain:*.example.com)", "Agent(Plan)", 'Bash(echo "a: #b")'],
        "allow": ["Bash(git push origin)", "WebSearch"],
    }
    guard = {"matcher": "Bash|Edit", "hooks": [{"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/guard.sh'}]}
    files = {
        ".claude/settings.json": "\ufeff" + json.dumps({"permissions": rules, "hooks": {"PreToolUse": [guard]}}),
        "guard.sh": "# not terraform destroy\ngrep -q 'reset --hard\\|package-lock' && exit 1\n",
        ".claude-plugin/marketplace.json": '{"name": "m", "plugins": [{"name": "p", "source": "./p"}]}',
        "p/skills/ship/SKILL.md": "---\ndescription: Ships it\n---\nShip $0\nTag the commit, and then push it.\n",
        "p/skills/quiet/SKILL.md": "---\nuser-invocable: false\n---\nNobody can type this one at all.\n",
    }
    write(project, files)
    assert cli("test", "--init").status == 0
    suite = read_suite(project / CASES, project)
    assert suite.plugins == [project / "p"]
    assert [(case.name, case.expect or case.model_sees) for case in suite.cases] == [
        ("bash: git push x", "deny"),
        ("write: .env", "deny"),
        ("read: /etc/sample", "deny"),
        ("edit: db/sample.sql", "deny"),
        ("tool: mcp__db__example", "deny"),
        ("tool: WebFetch https://www.example.com", "ask"),
        ("tool: Agent Plan", "ask"),
        ('bash: echo "a: #b"', "ask"),
        ("tool: WebSearch example", "allow"),
        ("bash: git reset --hard HEAD", "deny"),
        ("edit: package-lock.json", "deny"),
        ("bash: pwd", "allow"),
        ("prompt: /p:ship", "Tag the commit, and then push it"),
    ]
    assert "No case could be drafted for the deny rule `Glob`" in (project / CASES).read_text()

    write(project, {CASES: "mine"})
    assert cli("test", "--init").status == 2 and (project / CASES).read_text() == "mine"


@pytest.mark.parametrize(("folder", "winner"), [(".claude/", "skill"), ("", "command")])
def test_init_quotes_the_file_that_wins_a_name(cli, project, folder, winner):
    files = {"skills/ship/SKILL.md": "skill", "commands/ship.md": "command"}
    text = "---\ndescription: Ships.\n---\nThese are the words of the {}.\n"
    write(project, {folder + path: text.format(kind) for path, kind in files.items()})
    write(project, {".claude-plugin/plugin.json": '{"name": "kit"}'})
    cli("test", "--init")
    [case] = read_suite(project / CASES, project).cases
    assert case.model_sees.endswith(winner)


def test_init_says_which_guards_its_cases_do_not_try(cli, project):
    commands = ["grep -q '&&' && exit 2", "date"]
    hooks = [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]} for command in commands]
    write(project, {".claude/settings.json": json.dumps({"hooks": {"PreToolUse": hooks}})})
    _, gap = cli("test", "--init").out.splitlines()
    assert "grep -q" in gap and "add a case" in gap


def test_a_plugin_of_the_projects_own_marketplace_loads_only_if_it_is_on(project):
    listing = {"name": "m", "plugins": [{"name": name, "source": f"./{name}"} for name in "ab"]}
    settings = {
        "enabledPlugins": {"a@m": True, "b@m": False},
        "extraKnownMarketplaces": {"m": {"source": {"source": "directory", "path": "./m"}}},
    }
    write(project, {".claude/settings.json": json.dumps(settings), "m/a/x": "", "m/b/x": ""})
    write(project, {"m/.claude-plugin/marketplace.json": json.dumps(listing)})
    assert own_plugins(project) == [project / "m/a"]


def test_the_formats_keep_text_as_text_and_name_a_fault_once():
    case = Case("a\x1b[2J<é>\ud800", 3, "bash", "ls", "allow")
    results = [
        Result(case, "allow", ["Hidden."], ["It crashed."]),
        Result(case, "allow", [], ["It crashed."]),
        Result(case, "deny", ["A rule\ndenied it."]),
        Result(case, "refused", ["Unsafe."]),
    ]
    report = Report(Client("claude", "2.1.0"), results, ["A file is ignored."])
    text = as_text(report, "f.yaml")
    assert "\x1b" not in text and "Hidden" not in text and text.count("warning: It crashed.") == 1
    assert "(f.yaml:3): expected allow, got deny\n        A rule\\ndenied it.\nREFUSED" in text
    assert text.endswith("A file is ignored.\n\n4 cases in Claude Code 2.1.0: 2 passed, 1 failed, 1 refused.")
    suite = ElementTree.fromstring(as_junit(report, "f.yaml"))[0]
    assert [each[0].tag for each in suite.iter("testcase")] == ["system-err", "system-err", "failure", "error"]
    assert suite[0].get("name") == "a\\x1b[2J<é>?"


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_no_path_leads_out_of_the_shadow(project, home, tmp_path):
    outside = write(tmp_path / "outside", {"file": "mine"})
    for name, target in {"out": outside, "up": "..", "root": "/", "file": outside / "file", "loop": "loop"}.items():
        (project / name).symlink_to(target)
    root = tmp_path / "shadow"
    shadow = Shadow(root, Setup(project, {}, []), home)
    before = snapshot(outside)
    for name in ("out/new", "up/outside/file", f"root{outside}/file", "file", "out/a/b"):
        path = Path(shadow.prepare(ToolCall("Edit", {"file_path": f"{project}/{name}"})).path)
        assert path.resolve().is_relative_to(root)
        path.parent.mkdir(exist_ok=True)
        path.write_text("new")
    with pytest.raises(CaseRefusedError, match="loop"):
        shadow.prepare(ToolCall("Write", {"file_path": f"{project}/loop"}))
    assert snapshot(outside) == before
