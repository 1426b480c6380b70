"""Asks the real Claude Code client about settings, permission rules, hooks, servers and instructions."""

import json
import random
import re

import pytest

from gatewright import api
from gatewright.hosts.claude import known, matchers, permissions
from support import client_rig as rig
from support.files import DATA, commit, write

SETTINGS = ".claude/settings.json"
SERVER = next(
    case for case in json.loads((DATA / "setup-cases.json").read_bytes()) if case["name"] == "mcp-json-syntax"
)
NOTES = {"srv.py": SERVER["files"]["srv.py"]}
VALUES = ["x", "true", True, False, 0, 7, 0.5, [], ["x"], [1], {}, {"a": "x"}, {"a": True}, None]
# These would take the run elsewhere, or change the model that shows whether the file was read.
DISRUPTIVE = re.compile(
    r"(?i).*(?:helper|model|login|version|auth|export|wrapper|agent|provider|marketplace|sandbox).*"
)
ECHO = {"type": "command", "command": "true"}
HOOK_TABLES = [
    *([], None, "x", [{"event": "PreToolUse"}], {"hooks": {"PreToolUse": [{"hooks": [ECHO]}]}}, {"PreToolUse": None}),
    *({event: groups} for event in ("PreToolUse", "PermissionRequest", "Stop", "preToolUse") for groups in [
        {}, [ECHO], [{"hooks": [ECHO], "matcher": None}], [{"hooks": [ECHO | {"timeout": "5"}]}],
        [{"hooks": [{"command": "true"}]}], [{"hooks": [ECHO | {"note": 1}]}], [{"hooks": [ECHO | {"async": "no"}]}],
    ]),
]  # fmt: skip


def save(project, files):
    write(
        project, {name: text if isinstance(text, str) else json.dumps(text, indent=1) for name, text in files.items()}
    )


def trust(home, project):
    write(home, {".claude.json": json.dumps({"projects": {str(project): {"hasTrustDialogAccepted": True}}})})


def complaints(home, project):
    return rig.manage(home, project, "doctor").stdout


@pytest.mark.parametrize("seed", range(8))
def test_seeded_settings_are_voided_just_when_lint_says(home, project, seed):
    chance, shapes = random.Random(seed), known.data("claude-settings")["properties"]
    keys = [key for key in shapes if not DISRUPTIVE.fullmatch(key) and key != "hooks"]
    trust(home, project)

    def is_said_void(settings):
        save(project, {SETTINGS: {"model": "claude-mark"} | settings})
        return any("whole file" in finding.message for finding in api.lint(SETTINGS).findings)

    drawn = [{key: chance.choice(VALUES)} for key in chance.sample(keys, 60)]
    drawn += [
        {"permissions": {key: chance.choice(VALUES)}} for key in ("allow", "defaultMode", "additionalDirectories")
    ]
    sound = {key: value for each in drawn if not is_said_void(each) for key, value in each.items()}
    unsound = chance.sample([each for each in drawn if is_said_void(each)], 2)
    tables = [{"hooks": table} for table in HOOK_TABLES[seed::8]]
    for settings in (sound, *unsound, *tables):
        expected = is_said_void(settings)
        assert (rig.run(home, project, "Hello").init["model"] != "claude-mark") == expected, settings


@pytest.mark.parametrize("use", ["allow", "deny"])
def test_seeded_permission_rules_are_skipped_just_when_lint_says(home, project, use):
    tools = ["Bash", "bash", "Read", "Write", "Edit", "Glob", "Grep", "WebFetch", "WebSearch", "Foo", "foo_bar", "*"]
    tools += ["Web*", "mcp__a", "mcp__*", "mcp__a__*", "mcp__a__b", "Agent", "Skill", "npm test"]
    endings = ["", ":*", "()", "(*)", "(:*)", "(git:*)", "(git *)", "(src/**)", "(a", "(a) ", "(a),Read", "(a(b))"]
    endings += ["(domain:a.b)", "(https://a.b)", "(a?)"]
    rules = random.Random(use).sample([tool + ending for tool in tools for ending in endings], 250)
    save(project, {SETTINGS: {"permissions": {use: rules}}})
    skipped = set(re.findall(r'Invalid permission rule "(.*?)" was skipped', complaints(home, project)))
    assert len(skipped) > 50
    differing = skipped ^ {rule for rule in rules if permissions.why_skipped(rule, use)}
    assert [rule for rule in differing if not permissions.why_unmatched(rule, use) and "mcp" not in rule] == []


DENIALS = {
    "Write": [
        "Write(src/**)", "Write(**)", "Write:*", "Edit(src/{n,m}.txt)", "Edit($PWD/src/**)", "Edit(src\\n.txt)",
        "Edit(src/n.txt, b)", "Edit(file_path:src/*)", "Read, Write", " Write", "Edit (src/**)", 'Edit("src/n.txt")',
        "Write(*)", "Edit(src/**)", "Edit(/src/n.txt)", "Edit(*.txt)", "Wri*",
    ],
    "Bash": [
        "Bash:*", "Bash(touch:* b)", "Bash(touch *:*)", "Bash(^touch.*)", "Bash(command:touch *)", "Bash(touch :*)",
        "Bash(touch *), Read(a)", "touch", "Bash(touch:*)", "Bash(touch * b)", "Bash(* b)",
        "Bash(touch * b:*)", "Bash(touch :* b:*)", "Bash(touch a:* b)",
    ],
}  # fmt: skip


@pytest.mark.parametrize("tool", DENIALS)
def test_a_deny_rule_denies_just_when_lint_finds_no_fault(home, project, tool):
    call = {"Write": {"file_path": str(project / "src/n.txt"), "content": "x"}, "Bash": {"command": "touch a b"}}[tool]

    def is_faulted(rules):
        save(project, {SETTINGS: {"permissions": {"deny": rules}}})
        return bool(api.lint(SETTINGS).findings)

    dead = [rule for rule in DENIALS[tool] if is_faulted([rule])]
    assert len(dead) > 5
    for rules in (dead, *([rule] for rule in DENIALS[tool] if rule not in dead)):
        is_faulted(rules)
        run = rig.run(home, project, "Go", rig.script(rig.call(tool, **call)), "--allowedTools", tool)
        assert bool(run.tool_results[0].get("is_error")) == (rules is not dead), rules


def test_seeded_matchers_and_conditions_fire_as_modelled(home, project):
    chance = random.Random(0)
    names = ["Write", "write", "Wri", "Bash", "Task", "mcp__notes", "mcp__notes__find", "mcp__notes__.*", "Wri.*", "*"]
    names += ["Write:.*", "Write(*.txt)", "Bash(git *)", "^Write$", "(?i)write", "(Bash)", 'tool == "Write"', "", "["]
    drawn = [chance.choice(["|", ",", " | ", " "]).join(chance.sample(names, 2)) for _ in range(60)]
    conditions = ["Write", "Write(*.txt)", "Bash(touch *)", "Bash(touch:*)", "write", "Write|Edit", "Write:*", "*"]
    conditions += ["Write(*.txt)|Edit(*.txt)", "Write(*.{txt,md})", "Write(*.txt", "touch *", "Write(*.txt|*.md)"]
    groups = [({"matcher": each}, {}) for each in dict.fromkeys(names + drawn)] + [({}, {"if": c}) for c in conditions]

    def logging(number, group, fields):
        return group | {
            "hooks": [{"type": "command", "command": f'cat >> "$CLAUDE_PROJECT_DIR/{number}.log"'} | fields]
        }

    table = [logging(number, *each) for number, each in enumerate(groups)]
    servers = {"mcpServers": {"notes": {"command": "python3", "args": ["srv.py"]}}}
    save(project, NOTES | {".mcp.json": servers, SETTINGS: {"hooks": {"PreToolUse": table}}})
    calls = [rig.call("Write", file_path=str(project / "n.txt"), content="x"), rig.call("Bash", command="touch a")]
    calls += [rig.call("mcp__notes__find"), rig.call("Agent", subagent_type="none", prompt="x", description="x")]
    rig.run(home, project, "Go", rig.script(*calls), "--allowedTools", "Write,Bash", "--mcp-config", ".mcp.json")
    for number, (group, _) in enumerate(groups):
        log = project / f"{number}.log"
        fired = set(re.findall(r'"tool_name":"(\w+)"', log.read_text())) if log.exists() else set()
        if group:
            assert fired == {call["name"] for call in calls if matchers.fits(group["matcher"], call["name"])}, group
        save(project, {SETTINGS: {"hooks": {"PreToolUse": [table[number]]}}})
        is_said_dead = any("never runs" in finding.message for finding in api.lint(SETTINGS).findings)
        assert is_said_dead == (not fired) or group.get("matcher") in drawn, table[number]
        assert not (is_said_dead and fired), table[number]


def test_the_variables_that_lint_calls_unset_are_unset(home, project):
    names = ["CLAUDE_TOOL_INPUT", "CLAUDE_FILE_PATHS", "TOOL_NAME", "CLAUDE_SESSION_ID", "CLAUDE_PLUGIN_ROOT"]
    names += ["CLAUDE_SKILL_DIR", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ID"]
    hooks = [{"type": "command", "command": f'printf %s "${name}" > {name}'} for name in names]
    save(project, {SETTINGS: {"hooks": {"PostToolUse": [{"hooks": hooks}]}}})
    rig.run(home, project, "Go", rig.script(rig.call("Bash", command="ls")))
    said = re.findall(r"does not set `\$(\w+)`", api.render(api.lint()))
    assert said == [name for name in names if not (project / name).read_text()] == names[:6]


REFUSALS = [
    {"command": "exit 2"},
    {"command": "exit 1"},
    {"command": "exit 2", "async": True},
    {"command": "exit 1", "onFailure": "block"},
    {"command": """echo '{"decision": "block"}'"""},
    {"command": """echo '{"decision": "deny"}'"""},
    {"command": """echo '{"hookSpecificOutput": {"permissionDecision": "deny"}}'"""},
    {"command": '"$CLAUDE_PROJECT_DIR/guard.sh"'},
    {"command": 'sh "$CLAUDE_PROJECT_DIR/guard.sh"'},
]


@pytest.mark.parametrize("fields", REFUSALS, ids=json.dumps)
def test_a_guard_blocks_just_when_lint_finds_no_fault(home, project, fields):
    table = {"PreToolUse": [{"hooks": [{"type": "command"} | fields]}]}
    save(project, {SETTINGS: {"hooks": table}, "guard.sh": "#!/bin/sh\nexit 2\n"})
    rig.run(home, project, "Go", rig.script(rig.call("Bash", command="touch made")), "--allowedTools", "Bash")
    assert (project / "made").exists() == bool(api.lint().findings)


def test_a_server_connects_just_when_lint_finds_no_fault(home, project):
    sound = {"command": "python3", "args": ["srv.py"]}
    changes = [
        {},
        {"command": "python3 srv.py"},
        {"args": "srv.py"},
        {"env": {"A": 1}},
        {"type": "local"},
        {"cwd": "/"},
    ]
    changes += [{"args": [f"${{{name}}}/srv.py"]} for name in ("CLAUDE_PROJECT_DIR", "CLAUDE_PROJECT_DIR:-.")]
    changes += [{"args": [f"${{{name}}}/srv.py"]} for name in ("workspaceFolder", "CLAUDE_PLUGIN_ROOT")]
    servers = {f"s{number}": sound | change for number, change in enumerate(changes)}
    save(project, NOTES | {".mcp.json": {"mcpServers": servers}, SETTINGS: {"enableAllProjectMcpServers": True}})
    trust(home, project)
    connected = {
        each["name"] for each in rig.run(home, project, "Hi").init["mcp_servers"] if each["status"] == "connected"
    }
    assert connected == servers.keys() - set(re.findall(r"not start `(\w+)`", api.render(api.lint()))) != set()


def test_a_plugin_loads_just_when_lint_finds_its_parts_well_formed(home, project):
    keys = ["skills", "commands", "agents", "hooks", "mcpServers", "outputStyles", "userConfig", "settings", "channels"]
    values = [None, True, [], {}, [3], {"a": "./a.md"}, {"a": {"content": "x"}}, {"a": {"command": "true"}}]
    parts = [{key: value} for key in keys for value in values]
    parts += [{"skills": [{"name": "a"}]}, {"userConfig": {"a": {"type": "string", "title": "A", "description": "A"}}}]
    manifests = {f"p{number}": part for number, part in enumerate(parts)}
    for name, part in manifests.items():
        save(project / name, {".claude-plugin/plugin.json": {"name": name} | part})
    flags = [f"--plugin-dir={project / name}" for name in manifests]
    loaded = {plugin["name"] for plugin in rig.run(home, home, "Hi", None, *flags).init["plugins"]}
    for name, part in manifests.items():
        assert (name in loaded) == ("not load this plugin" not in api.render(api.lint(name))), part


@pytest.mark.parametrize("keys", [{"version": "1"}, {"version": 1}, {"metadata": "x"}], ids=json.dumps)
def test_a_marketplace_is_added_just_when_lint_finds_no_error(home, project, keys):
    save(
        project, {".claude-plugin/marketplace.json": {"name": "shop", "owner": {"name": "Team"}, "plugins": []} | keys}
    )
    assert (rig.manage(home, project, "plugin", "marketplace", "add", "./").returncode == 0) == api.lint().passed()


@pytest.mark.parametrize(
    ("path", "keys"), [("hooks/hooks.json", {}), ("hooks/hooks.json", {"description": ["A."]}), ("settings.json", {})]
)
def test_a_plugins_hook_runs_just_when_lint_finds_no_fault(home, project, path, keys):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "echo MARK"}]}]}
    save(project / "kit", {".claude-plugin/plugin.json": {"name": "kit"}, path: {"hooks": hooks} | keys})
    assert ("MARK" in rig.run(home, project, "Hi", None, "--plugin-dir", "kit").seen) == (not api.lint().findings)


def test_a_plugins_deny_rule_denies_nothing(home, project):
    settings = {"permissions": {"deny": ["Bash(touch *)"]}}
    save(project / "kit", {".claude-plugin/plugin.json": {"name": "kit"}, "settings.json": settings})
    model = rig.script(rig.call("Bash", command="touch made"))
    rig.run(home, project, "Go", model, "--plugin-dir", "kit", "--allowedTools", "Bash")
    assert (project / "made").exists()
    assert [finding.rule for finding in api.lint().findings] == ["file-never-read"]
    save(project, {"kit/README.md": "Copy `settings.json` to your project."})
    assert api.lint().findings == []


def test_what_a_hook_prints_before_compaction_is_never_dropped(home, project):
    hook = {"type": "command", "command": """echo '{"additionalContext": "MARK"}'"""}
    save(project, {SETTINGS: {"hooks": {"PreCompact": [{"hooks": [hook]}]}}})
    session = rig.run(home, project, "Hi").init["session_id"]
    assert "MARK" in rig.run(home, project, "/compact", None, "--resume", session).seen
    assert api.lint().findings == []


def test_two_plugins_of_one_name_both_load(home, project):
    for shop in ("one", "two"):
        listing = {"name": shop, "owner": {"name": "Team"}, "plugins": [{"name": "kit", "source": "./kit"}]}
        save(project / shop, {".claude-plugin/marketplace.json": listing, f"kit/commands/{shop}.md": "Go.\n"})
        assert rig.manage(home, project, "plugin", "marketplace", "add", f"./{shop}").returncode == 0
        assert rig.manage(home, project, "plugin", "install", f"kit@{shop}").returncode == 0
    assert {"kit:one", "kit:two"} <= set(rig.run(home, project, "Hi").init["slash_commands"])


def test_a_plugins_tool_has_the_name_that_lint_suggests(home, project):
    server = {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/srv.py"]}
    agent = "---\nname: finder\ndescription: Finds.\ntools: mcp__my-notes__find\n---\nFind.\n"
    save(project, NOTES | {".claude-plugin/plugin.json": {"name": "kit.x"}, ".mcp.json": {"my-notes": server}})
    save(project, {"agents/finder.md": agent})
    [finding] = api.lint().findings
    assert finding.help.split("`")[1] in rig.run(home, home, "Hi", None, "--plugin-dir", str(project)).init["tools"]


def test_a_missing_import_is_reported_just_where_the_client_would_have_read_it(home, project):
    forms = ["@P", "See @P.", "@P, and", "(@P)", "`@P`", "```\n@P\n```", "<!-- @P -->", "- @P", "**@P**", "x@P"]
    forms += ["@./P#top", "| a |\n|---|\n| @P |", "# @P", '"@P"', "    @P", "> @P", "see:@P", "(see @P)", "@P:"]
    text = "\n\nText.\n\n".join(form.replace("P", f"docs/f{number}.md") for number, form in enumerate(forms))
    save(project, {"CLAUDE.md": text})
    reported = set(re.findall(r"docs/f(\d+)\.md` does not exist", api.render(api.lint())))
    save(project, {f"docs/f{number}.md": f"MARK{number}" for number in range(len(forms))})
    assert reported == set(re.findall(r"MARK(\d+)", rig.run(home, project, "Hi").seen)) != set()


def test_imports_end_where_lint_says(home, project):
    save(project, {"CLAUDE.md": "@d1.md"} | {f"d{hop}.md": f"MARK{hop} @d{hop + 1}.md" for hop in range(1, 7)})
    [finding] = api.lint().findings
    assert finding.path == f"d{max(re.findall(r'MARK([0-9])', rig.run(home, project, 'Hi').seen))}.md"


def test_a_rule_waits_for_its_files_just_when_lint_finds_no_fault(home, project):
    headers = ['globs: "**/*.go"', 'paths: ["**/*.go"]', "paths: **/*.go", "paths:\n  - **/*.go", 'path: "*.go"']
    headers += ['paths: "*.rs, *.go"', 'paths: "src/*.{go,rs}"', 'paths: "./src/*.go"', 'paths: "/src/*.go"']
    headers += ['paths: "*.rs *.go"', "paths: [*.go, *.rs]", "paths: 'src\\*.go'", 'applyTo: "*.go"', "paths: src"]
    save(project, {f".claude/rules/{n}.md": f"---\n{each}\n---\nMARK{n}\n" for n, each in enumerate(headers)})
    commit(write(project, {"src/a.go": "package a\n"}))
    run = rig.run(home, project, "Hi", rig.script(rig.call("Read", file_path=str(project / "src/a.go"))))
    first, last = (set(re.findall(r"MARK(\d+)", json.dumps(run.requests[at]))) for at in (0, -1))
    faulted = {finding.path.split("/")[-1][:-3] for finding in api.lint().findings}
    assert last - first == set(map(str, range(len(headers)))) - faulted != set()


@pytest.mark.parametrize("chosen", ["terse", "Very Terse", "very terse", "bare"])
def test_a_style_applies_just_when_lint_finds_no_fault(home, project, chosen):
    styles = {"terse.md": "---\nname: Very Terse\n---\nMARK\n", "bare.md": "MARK\n"}
    save(project, {f".claude/output-styles/{name}": text for name, text in styles.items()})
    save(project, {SETTINGS: {"outputStyle": chosen}})
    assert ("MARK" in rig.run(home, project, "Hi").seen) == (not api.lint().findings)


def test_an_entry_installs_just_when_lint_finds_no_error(home, project):
    changes = [{}, {"source": "p"}, {"source": "./gone"}, {"source": "./p/../p"}, {"author": "me"}, {"keywords": "a"}]
    changes += [{"skills": ["skills/a"]}, {"source": {"type": "github"}}, {"version": "2.0.0"}]
    changes += [{"skills": [{"name": "a"}]}, {"displayName": 3}]
    entries = [{"name": f"kit{number}", "source": "./p"} | change for number, change in enumerate(changes)]
    shop = {"name": "shop", "owner": {"name": "Team"}, "plugins": entries}
    save(project, {".claude-plugin/marketplace.json": shop, "p/skills/a/SKILL.md": "---\ndescription: A.\n---\nA.\n"})
    assert rig.manage(home, project, "plugin", "marketplace", "add", "./").returncode == 0
    for entry in entries:
        is_installed = rig.manage(home, project, "plugin", "install", f"{entry['name']}@shop").returncode == 0
        save(project / "alone", {".claude-plugin/marketplace.json": shop | {"plugins": [entry]}, "p/skills/a/x": ""})
        assert is_installed == api.lint("alone").passed(), entry


@pytest.mark.parametrize("part", [{"mcpServers": "./.mcp.json"}, {"skills": ["./skills/a"]}], ids=json.dumps)
def test_an_entry_that_is_not_strict_loads_just_when_lint_finds_no_error(home, project, part):
    entry = {"name": "kit", "source": "./p", "strict": False} | part
    shop = {"name": "shop", "owner": {"name": "Team"}, "plugins": [entry]}
    save(project, {".claude-plugin/marketplace.json": shop, "p/.claude-plugin/plugin.json": {"name": "kit"}})
    save(project, {"p/.mcp.json": {"mcpServers": {}}, "p/skills/a/SKILL.md": "---\ndescription: A.\n---\nA.\n"})
    rig.manage(home, project, "plugin", "marketplace", "add", "./")
    rig.manage(home, project, "plugin", "install", "kit@shop")
    assert ("kit:a" in rig.run(home, project, "Hi").init["slash_commands"]) == api.lint().passed()
