"""Asks the real Claude Code client, and compares with `preview`."""

import json
import random
import re

import pytest

from gatewright import api
from support import client_rig as rig
from support.files import DATA, write
from support.header_lines import DESCRIPTIONS, OTHER_LINES
from support.linting import skill
from support.loader_cases import lay_out
from support.matrix import slow_except

PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}'}

CASES = json.loads((DATA / "loader-cases.json").read_bytes())
NOT_TYPED = ("utf16", "fork-known-agent")  # the first arrives as garbage, the second goes to a subagent
BODY_PIECES = [
    *["$0", "$1", "$2", "$7", "$1.50", "$1,000", "$1,5", "\\$1", "\\\\$1", "${1}", "$1st", '"$1"', "$01", "\\$1.50"],
    *["$ARGUMENTS", "$ARGUMENTS[1]", "$ARGUMENTS[9]", "\\$ARGUMENTS", "${ARGUMENTS}", "$first", "$second", "$firstly"],
    *["awk '{print $1}'", "awk -F: '{ print $1, $0 }'", "awk 'NR==1 {print $1}'", "\n```\n$1\n```\n", "$HOME", "$"],
    *["$C$2", "B$1", "$A$1:$A$2", "US$1", "ABC$1", "b$1", "-B$1", "/B$1", "xB$1", "B\\$1", "B$ARGUMENTS", "B$1$0"],
    *["${CLAUDE_SKILL_DIR}/a", "$CLAUDE_SKILL_DIR", "${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PROJECT_DIR}", "`:w !` `x`"],
]


def sent_body(run):
    """What followed the typed command, without the line that the client puts first."""
    after = [text for text in run.texts if "<command-name>" in text]
    body = run.texts[run.texts.index(after[-1]) + 1]
    return re.sub(r"\ABase directory for this skill: .*\n\n", "", body)


def is_listed(run, line):
    return any(f"\n{line}\n" in f"{text}\n" for text in run.texts)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_shared_case(home, project, case):
    root, seen = lay_out(case, project), case["observed"]["claude-code"]
    preview = api.preview(root / case["file"], *(seen.get("typed") or "").split()[1:])
    is_typed = preview.person_may_call and preview.listing and not preview.shell and case["id"] not in NOT_TYPED
    flags = ["--plugin-dir", str(project)] if case.get("plugin") else []
    run = rig.run(home, project, seen["typed"] if is_typed else "Hello", None, *flags)
    if not preview.loaded:
        assert not re.search(r"- (?:tidy|checker|kit:checker|2024): (?:Tidies|Checks)", run.seen)
    elif not preview.listing:
        assert f"\\n- {preview.name}:" not in run.seen
    elif case["id"] != "listing-overflow":
        assert is_listed(run, preview.listing) or case["id"] == "utf16"
    if is_typed:
        assert sent_body(run).rstrip("\n") == preview.body.rstrip("\n")


@pytest.mark.parametrize("seed", slow_except(range(6), 0, 1, 2))
def test_generated_headers(home, project, seed):
    chance, files = random.Random(seed), {}
    for number in range(150):
        lines = [f"name: n{number}x", chance.choice(DESCRIPTIONS), *chance.sample(OTHER_LINES, chance.randrange(4))]
        chance.shuffle(lines)
        text = "\n".join(["---", *lines, "---", "Body.", ""]).replace("\n", chance.choice(["\n", "\n", "\r\n"]))
        files[f".claude/agents/n{number}x.md" if number % 3 == 0 else f".claude/skills/n{number}x/SKILL.md"] = text
    run = rig.run(home, write(project, files), "Hello")
    wrong = []
    for path, text in files.items():
        preview, name = api.preview(path), re.search(r"n\d+x", path)[0]
        listed = is_listed(run, preview.listing) if preview.listing else f"\\n- {name}" not in run.seen
        if not listed or preview.person_may_call != (name in run.init["slash_commands"]):
            wrong.append((text, preview.listing, re.findall(rf"- {name}.*", "\n".join(run.texts))))
    assert wrong == [], "\n".join(map(repr, wrong))


@pytest.mark.parametrize("seed", range(8))
def test_generated_bodies(home, project, seed):
    chance = random.Random(seed)
    body = " and ".join(chance.sample(BODY_PIECES, chance.choice([2, 20])))
    typed = chance.choice(["alpha beta", '"two words" b c', "it's $1 here", "one", ""])
    header = "description: Tidies.\n" + chance.choice(["", "arguments: [first, second]\n"])
    write(project, {".claude/skills/tidy/SKILL.md": f"---\n{header}---\nUse {body}.\n"})
    run = rig.run(home, project, f"/tidy {typed}".strip())
    assert sent_body(run).rstrip("\n") == api.preview(".claude/skills/tidy", typed).body.rstrip("\n")


@pytest.mark.parametrize(
    ("typed", "works"), [("kit:short", True), ("kit:flow:job", True), ("kit:whole", True), ("kit:flow:short", False)]
)
def test_a_plugins_command_answers_to_its_name(home, project, typed, works):
    names = {"long": "short", "flow/work": "job", "part": "kit:whole"}
    files = {f"commands/{path}.md": f"---\nname: {name}\n---\nCOMMAND PROMPT\n" for path, name in names.items()}
    write(project, files | {".claude-plugin/plugin.json": '{"name": "kit"}', "commands/a.md": f"Run `/{typed}`.\n"})
    run = rig.run(home, project, f"/{typed}", None, "--plugin-dir", str(project))
    assert ("COMMAND PROMPT" in run.seen) == works
    assert api.lint().passed(strict=True) == works


@pytest.mark.parametrize(
    ("manifest", "path", "name"),
    [
        ({"commands": ["./commands/job/job.md"]}, "commands/job/job.md", "job"),
        ({"commands": ["./commands/"]}, "commands/job/job.md", "job:job"),
        ({"commands": {"job": {"source": "./more/work.md"}}}, "more/work.md", "job"),
        ({"commands": "./.claude/commands"}, ".claude/commands/job.md", "job"),
        ({}, "SKILL.md", "job"),
        ({"commands": ["./skills/job/"]}, "skills/job/SKILL.md", "job"),
    ],
)
def test_the_name_that_a_manifest_gives(home, project, manifest, path, name):
    caller = f"---\nname: a\ndescription: Works.\n---\nRun `/kit:{name}`, and then `/kit:other`.\n"
    files = {".claude-plugin/plugin.json": json.dumps({"name": "kit"} | manifest), "agents/a.md": caller}
    write(project, files | {path: "---\nname: job\ndescription: Does it.\n---\nWork.\n"})
    run = rig.run(home, project, "Hello", None, "--plugin-dir", str(project))
    assert [command for command in run.init["slash_commands"] if command.startswith("kit:")] == [f"kit:{name}"]
    assert ["`kit:other`" in finding.message for finding in api.lint().findings] == [True]


@pytest.mark.parametrize(("listed", "works"), [("./more/job", True), ("./more/job/SKILL.md", False)])
def test_a_manifest_lists_a_skill_by_its_folder(home, project, listed, works):
    manifest = json.dumps({"name": "kit", "skills": [listed]})
    write(project, {".claude-plugin/plugin.json": manifest, "more/job/SKILL.md": "---\ndescription: Does it.\n---\n"})
    run = rig.run(home, project, "Hello", None, "--plugin-dir", str(project))
    assert ("kit:job" in run.init["slash_commands"]) == works
    assert [finding.rule for finding in api.lint().findings] == ([] if works else ["invalid-manifest"])


@pytest.mark.parametrize("is_plugin", [False, True])
def test_a_skill_among_commands_hides_its_other_files(home, project, is_plugin):
    top, prefix = ("", "kit:") if is_plugin else (".claude/", "")
    names = ["job", "job:beside", "job:more:below"]
    files = {f"{top}commands/job/{path}": "Work.\n" for path in ("SKILL.md", "beside.md", "more/below.md")}
    caller = "".join(f'Call Skill("{prefix}{name}").\n' for name in names)
    write(project, files | {f"{top}commands/a.md": caller} | (PLUGIN if is_plugin else {}))
    run = rig.run(home, project, "Hello", None, *(["--plugin-dir", str(project)] if is_plugin else []))
    missing = [line for line, name in enumerate(names, 1) if prefix + name not in run.init["slash_commands"]]
    assert [finding.line for finding in api.lint().findings] == missing == ([2, 3] if is_plugin else [2])


def test_a_manifest_may_list_the_skill_of_a_plugin_inside_it(home, project):
    manifest = json.dumps({"name": "kit", "skills": ["./inner/skills/job"]})
    inner = {"inner/.claude-plugin/plugin.json": '{"name": "inner"}', "inner/skills/job/SKILL.md": skill(name="job")}
    write(project, inner | {".claude-plugin/plugin.json": manifest, "commands/a.md": "Run `/kit:job`.\n"})
    assert "kit:job" in rig.run(home, project, "Hello", None, "--plugin-dir", str(project)).init["slash_commands"]
    assert api.lint().findings == []


@pytest.mark.parametrize(
    ("keys", "tools"),
    [
        ("memory: project", ["Edit", "Grep", "Read", "Write"]),
        ("memory: local\ndisallowedTools: Write", ["Edit", "Grep", "Read"]),
        ("memory: none", ["Grep"]),
    ],
)
def test_memory_gives_an_agent_tools_that_write(home, project, keys, tools):
    agent = f"---\nname: a\ndescription: Works.\ntools: Grep\n{keys}\n---\nAGENT PROMPT\n"
    write(project, {".claude/agents/a.md": agent})
    delegation = rig.call("Agent", subagent_type="a", prompt="Go.", description="Work", run_in_background=False)
    run = rig.run(home, project, "Hello", rig.script(delegation))
    [request] = [request for request in run.requests if "AGENT PROMPT" in json.dumps(request["system"])]
    assert sorted(tool["name"] for tool in request["tools"]) == tools
    assert sorted(api.preview(".claude/agents/a.md").tools) == tools
    assert is_listed(run, api.preview(".claude/agents/a.md").listing)


@pytest.mark.parametrize(("called", "works"), [("Code_Checker", True), ("code-chekcer", False)])
def test_the_agent_tool_forgives_case_and_separators(home, project, called, works):
    agent = "---\nname: code-checker\ndescription: Works.\n---\nAGENT PROMPT\n"
    write(project, {".claude/agents/a.md": agent, ".claude/commands/a.md": f'Use subagent_type: "{called}".\n'})
    delegation = rig.call("Agent", subagent_type=called, prompt="Go.", description="Work", run_in_background=False)
    run = rig.run(home, project, "Hello", rig.script(delegation))
    assert any("AGENT PROMPT" in json.dumps(request["system"]) for request in run.requests) == works
    assert api.lint().passed(strict=True) == works


@pytest.mark.parametrize(("called", "works"), [("kit:checker", True), ("checker", False)])
@pytest.mark.parametrize("is_fork", [False, True])
def test_a_plugins_agent_needs_its_prefix(home, project, called, works, is_fork):
    caller = f"context: fork\nagent: {called}\n---\nGo." if is_fork else f'---\nUse subagent_type: "{called}".'
    files = {"agents/a.md": "---\nname: checker\ndescription: Works.\n---\nAGENT PROMPT\n"}
    write(project, PLUGIN | files | {"skills/job/SKILL.md": f"---\ndescription: Does it.\n{caller}\n"})
    delegation = rig.call("Agent", subagent_type=called, prompt="Go.", description="Work", run_in_background=False)
    run = rig.run(home, project, "/kit:job", None if is_fork else rig.script(delegation), "--plugin-dir", str(project))
    assert ("AGENT PROMPT" in run.seen) == works
    assert [finding.rule for finding in api.lint().findings] == ([] if works else ["unknown-agent"])


@pytest.mark.parametrize("others", [[], ["skills/other/SKILL.md"]])
def test_a_plugins_folder_of_skills_may_be_one_skill(home, project, others):
    files = dict.fromkeys(others, "---\ndescription: Does more.\n---\n")
    write(project, PLUGIN | files | {"skills/SKILL.md": "---\nname: job\ndescription: Does it.\n---\n"})
    run = rig.run(home, project, "Hello", None, "--plugin-dir", str(project))
    assert [command for command in run.init["slash_commands"] if command.startswith("kit:")] == ["kit:job"]
    assert [(finding.path, finding.severity) for finding in api.lint().findings] == [(path, "error") for path in others]


@pytest.mark.parametrize(
    ("keys", "folder", "loads"),
    [
        ({}, "more", True),
        ({}, "skills", False),
        ({"skills": "./more"}, "more", False),
        ({"skills": "./"}, "skills", True),
    ],
)
def test_a_skill_at_a_plugins_root_gives_way_to_others(home, project, keys, folder, loads):
    files = {"SKILL.md": "---\nname: job\ndescription: Does it.\n---\n", f"{folder}/notes.txt": ""}
    write(project, files | {".claude-plugin/plugin.json": json.dumps({"name": "kit"} | keys)})
    run = rig.run(home, project, "Hello", None, "--plugin-dir", str(project))
    assert ("kit:job" in run.init["slash_commands"]) == loads
    assert [finding.rule for finding in api.lint().findings] == ([] if loads else ["file-never-read"])


@pytest.mark.parametrize(("name", "gets_the_skill"), [("tidy", True), ("kit:tidy", True), ("", False)])
def test_an_agent_preloads_a_skill_that_a_command_hides(home, project, name, gets_the_skill):
    files = {"skills/tidy/SKILL.md": skill("SKILL BODY"), "commands/tidy.md": "COMMAND BODY\n"}
    write(project, PLUGIN | files | {"agents/a.md": f"---\ndescription: Works.\nskills: [{name}]\n---\nWork.\n"})
    delegation = rig.call("Agent", subagent_type="kit:a", prompt="Go.", description="Work", run_in_background=False)
    run = rig.run(home, project, "Hello", rig.script(delegation), "--plugin-dir", str(project))
    assert ("SKILL BODY" in run.seen) == gets_the_skill == api.lint().passed()


def test_a_plugin_lists_only_what_describes_itself(home, project):
    headers = ["model: opus", "description:", "description: [a]", 'description: a:\n  b: "', "when_to_use: W"]
    texts = ["# Title\n", *(f"---\n{header}\n---\n# Title\n" for header in [*headers, "description: D"])]
    files = {f"skills/s{number}/SKILL.md": text for number, text in enumerate(texts)}
    files |= {f"commands/c{number}.md": text for number, text in enumerate(texts)}
    for number, tags in enumerate(["<example>a < b <3</example> <b>", "<example>", "<commentary></example>"]):
        files[f"agents/a{number}.md"] = f"---\ndescription: Works. {tags}\n---\n"
    run = rig.run(home, write(project, PLUGIN | files), "Hello", None, "--plugin-dir", str(project))
    listed = re.findall(r"(?m)^- kit:.*", "\n".join(run.texts))
    assert len(listed) == 7 and set(listed) == {api.preview(path).listing for path in files} - {None}
    assert "left out of the list" in api.lint("skills/s0").findings[0].message
    assert "does not tell the model" in api.lint("skills/s4").findings[0].message


@pytest.mark.parametrize(
    ("joint", "ending", "works"), [("&&", "", True), ("&&", ":*", True), ("&&", " *", False), ("|", "", False)]
)
def test_a_rule_may_spell_out_a_list_of_commands(home, project, joint, ending, works):
    line = f"python3 -c 1 {joint} python3 -c 2"
    write(project, {".claude/commands/a.md": f"---\nallowed-tools: Bash({line}{ending})\n---\nPROMPT !`{line}`\n"})
    assert ("PROMPT" in "".join(rig.run(home, project, "/a").texts)) == works
    assert ("shell-aborts-skill" not in [finding.rule for finding in api.lint().findings]) == works


@pytest.mark.parametrize(("command", "works"), [("git remote -v", True), ("git remote get-url origin", False)])
def test_only_the_list_of_remotes_is_read_only(home, project, command, works):
    write(project, {".claude/commands/a.md": f"COMMAND PROMPT !`{command} || true`\n"})
    assert ("COMMAND PROMPT" in rig.run(home, project, "/a").seen) == works
    assert api.lint().passed() == works


@pytest.mark.parametrize(("rule", "works"), [("Bash(touch:*)", True), ("Bash(mkdir:*)", False)])
def test_a_projects_allow_rule_covers_an_inline_command(home, project, rule, works):
    write(home, {".claude.json": json.dumps({"projects": {str(project): {"hasTrustDialogAccepted": True}}})})
    settings = json.dumps({"permissions": {"allow": [rule]}})
    write(project, {".claude/settings.json": settings, ".claude/commands/a.md": "COMMAND PROMPT !`touch mark`\n"})
    assert ("COMMAND PROMPT" in rig.run(home, project, "/a").seen) == works
    assert api.lint().passed(strict=True) == works


@pytest.mark.parametrize("is_in_plugin", [False, True])
def test_a_plugins_agent_loses_its_mode_and_its_hooks(home, project, is_in_plugin):
    keys = "permissionMode: acceptEdits\nhooks:\n  PreToolUse:\n    - hooks: [{type: command, command: touch hooked}]"
    agent = f"---\nname: a\ndescription: Works.\n{keys}\n---\nWork.\n"
    pack = home / ("kit" if is_in_plugin else ".claude")
    write(home, {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', f"{pack.name}/agents/a.md": agent})
    called = "kit:a" if is_in_plugin else "a"
    delegation = rig.call("Agent", subagent_type=called, prompt="Go.", description="Work", run_in_background=False)
    model = rig.script(delegation, rig.call("Write", file_path=str(project / "written"), content="x"))
    rig.run(home, project, "Hello", model, "--plugin-dir", str(home / "kit"))
    without_effect = [name for name in ("hooked", "written") if not (project / name).exists()]
    reported = [finding for finding in api.lint(pack).findings if finding.rule == "key-without-effect"]
    assert len(without_effect) == len(reported) == (2 if is_in_plugin else 0)


@pytest.mark.parametrize(
    "keys",
    ["tools: Read, Serach, Task, KillBash", "tools: [Grep, Bash(ls *)]", "tools: Read Edit\ndisallowedTools: Edit"],
)
def test_an_agents_real_tools(home, project, keys):
    write(project, {".claude/agents/a.md": f"---\nname: a\ndescription: Works.\n{keys}\n---\nAGENT PROMPT\n"})
    delegation = rig.call("Agent", subagent_type="a", prompt="Go.", description="Work", run_in_background=False)
    run = rig.run(home, project, "Hello", rig.script(delegation))
    [request] = [request for request in run.requests if "AGENT PROMPT" in json.dumps(request["system"])]
    assert {tool["name"] for tool in request["tools"]} == set(api.preview(".claude/agents/a.md").tools)
