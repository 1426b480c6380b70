"""Pairs of files that look alike. The first fails in the host, and the second works or was never meant for it."""

import json

import pytest

from gatewright import api
from support.files import commit, git, write
from support.linting import SKILL, findings, skill

DEAD_LINK = skill("See [the order](order.md).")
LONG_BODY = "Sort the entries.\n" * 20
AGENT = "---\nname: checker\ndescription: Checks a patch.\n---\nCheck it.\n"
COMMAND = "---\ndescription: Drafts.\n---\nDraft it.\n"


def shop(folder="", **entry):
    entries = [{"name": "kit", "source": "./kit"} | entry]
    listing = json.dumps({"name": "shop", "owner": {"name": "K"}, "plugins": entries})
    return {f"{folder}.claude-plugin/marketplace.json": listing}


def with_server(*arguments):
    servers = json.dumps({"mcpServers": {"notes": {"command": "bun", "args": arguments}}})
    return shop() | {"kit/.mcp.json": servers, "kit/server.ts": ""}


def with_note(header):
    return {".claude/agents/checker/AGENT.md": AGENT, ".claude/agents/checker/notes/zones.md": f"---\n{header}\n---\n"}


def with_header(keys):
    return {SKILL: skill(header=f"description: Tidies.\n{keys}")}


def plugin_at(folder):
    return {f"{folder}/.claude-plugin/plugin.json": '{"name": "kit"}', f"{folder}/skills/tidy/SKILL.md": DEAD_LINK}


def gemini_command(prompt):
    return {".gemini/commands/draft.toml": f'description = "Drafts."\nprompt = "{prompt}"\n'}


def nested(name):
    return {SKILL: skill(), ".claude/skills/trials/snapshot/SKILL.md": skill(name=name)}


def agent_with(keys):
    return {".claude/agents/checker.md": AGENT.replace("patch.\n", f"patch.\n{keys}\n")}


def agent_with_hook(event):
    return agent_with(f"hooks:\n  {event}: [echo ready]")


def twins(second_body):
    return {"skills/work/tidy/SKILL.md": skill(LONG_BODY), "skills/home/tidy/SKILL.md": skill(second_body)}


def guarded(command):
    return with_header("hooks: " + json.dumps({"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}))


def with_persona(mention):
    return {SKILL: skill(f"Read {mention}."), ".claude/skills/cast/critic.md": skill(name="critic")}


def home_allowing(rule):
    settings = json.dumps({"permissions": {"allow": [rule]}})
    return {"commands/draft.md": COMMAND + "!`python3 -c 1`\n", "settings.json": settings}


def with_scheme(other_keys):
    header = "description: Job {}.\nclaude_tools: Read\n" + other_keys
    return {f".claude/skills/s{n}/SKILL.md": skill(header=header.format(n), name=f"s{n}") for n in range(2)}


PAIRS = {
    "server that is told its folder": (
        "server-never-starts",
        with_server("server.ts"),
        with_server("--cwd", "${CLAUDE_PLUGIN_ROOT}", "server.ts"),
    ),
    "comment in a list": (
        "value-cut-by-comment",
        with_header("when_to_use: After a post to #releases"),
        with_header("compatibility:\n  tools:\n    - think  # for plans\n    - search"),
    ),
    "note beside an agent": ("agent-dropped", with_note("description: Zones."), with_note("updated: today")),
    "page of an agent's folder": (
        "agent-dropped",
        {".claude/agents/checker/checker.md": AGENT, ".claude/agents/checker/cases.md": "# Cases\n"},
        {".claude/agents/checker/AGENT.md": AGENT, ".claude/agents/checker/cases.md": "# Cases\n"},
    ),
    "data in a folder among the agents": (
        "file-never-read",
        {".claude/agents/cases.yaml": "description: Cases.\n"},
        {".claude/agents/eval/cases.yaml": "description: Cases.\n"},
    ),
    "snapshot of a skill": ("file-never-read", nested("sort"), nested("tidy")),
    "hidden folder of skills": (
        "file-never-read",
        {".claude/skills/sort/sort.md": skill(name="sort")},
        {".claude/skills/.migrated/sort.md": skill(name="sort")},
    ),
    "plugin that the host fetched": (
        "broken-link",
        plugin_at("plugins/cache/shop/kit") | shop(source="./plugins/cache/shop/kit"),
        plugin_at("plugins/cache/shop/kit") | {SKILL: skill()},
    ),
    "marketplace among examples": (
        "broken-link",
        shop(source="./examples/kit") | plugin_at("examples/kit"),
        shop("examples/") | plugin_at("examples/kit"),
    ),
    "form at a marketplace's top": (
        "broken-link",
        shop(source="./") | {"tidy/SKILL.md": DEAD_LINK},
        shop(source="./") | {"template/SKILL.md": DEAD_LINK},
    ),
    "catalogue of a collection": (
        "broken-link",
        {"commands/draft.md": COMMAND, "commands/list.md": "See [it](./gone.md).\n"},
        {"commands/draft.md": COMMAND, "commands/CATALOG.md": "See [it](./gone.md).\n"},
    ),
    "Spec Kit's instructions": (
        "host-drops-file",
        {".github/agents/checker.md": "# Checker\n"},
        {".github/agents/checker.md": AGENT, ".github/agents/copilot-instructions.md": "# Guidelines\n"},
    ),
    "command that writes a README": (
        "accidental-command",
        {".claude/commands/readme.md": "# Our commands\n"},
        {".claude/commands/readme.md": "Update the README.\n"},
    ),
    "arguments in both spellings": (
        "variable-not-expanded",
        gemini_command("Draft $ARGUMENTS."),
        gemini_command("Draft $ARGUMENTS. They are: {{args}}"),
    ),
    "test of whether a variable is set": (
        "variable-not-expanded",
        {SKILL: skill('```sh\ncd "$CLAUDE_SKILL_DIR"\n```')},
        {SKILL: skill('```sh\n[ -z "$CLAUDE_SKILL_DIR" ] && cd\n```')},
    ),
    "key that asks for the default": ("unknown-key", with_header("invocable: false"), with_header("invocable: true")),
    "playbook among agents": (
        "host-drops-file",
        {".github/agents/playbook.md": "# Playbook\n"},
        {".github/agents/PLAYBOOK.md": "# Playbook\n"},
    ),
    "index of a group of commands": (
        "accidental-command",
        {".claude/commands/README.md": "# Commands\n"},
        {".claude/commands/git/README.md": "# Commands\n"},
    ),
    "hooks for another program": ("hook-never-runs", agent_with_hook("before"), agent_with_hook("pre")),
    "copy of a skill": ("duplicate-name", twins("Merge the entries.\n" * 20), twins(LONG_BODY)),
    "dashes after the last value": (
        "header-ends-early",
        {SKILL: "---\ndescription: Tidies.---\nversion: 1\n---\nSort.\n"},
        {SKILL: "---\ndescription: Tidies.\nversion: 1---\n\nSort.\n"},
    ),
    "report that an agent wrote": (
        "agent-dropped",
        {".claude/agents/audit/june.md": "# June\n"},
        {".claude/agents/reports/june.md": "# June\n"},
    ),
    "home that was not expanded": ("broken-link", {f"app/{SKILL}": DEAD_LINK}, {f"~/{SKILL}": DEAD_LINK}),
    "reminder that is lost on resume": ("hook-lost-on-resume", guarded("exit 2"), guarded("echo Sort first >&2")),
    "page that a skill names": ("file-never-read", with_persona("the critic"), with_persona("`../cast/critic.md`")),
    "settings of a home": ("shell-aborts-skill", home_allowing("Bash(make *)"), home_allowing("Bash(python3 *)")),
    "instructions among templates": (
        "broken-import",
        {"apps/web/CLAUDE.md": "Follow @style.md\n"},
        {"app-templates/web/CLAUDE.md": "Follow @style.md\n"},
    ),
    "project kept for reading": (
        "broken-link",
        {f"apps/kit/{SKILL}": DEAD_LINK},
        {f"reference/kit/{SKILL}": DEAD_LINK},
    ),
    "snapshot far from the skills": (
        "broken-link",
        {"skills/sort/SKILL.md": skill(name="sort"), "tools/a/skills/tidy/SKILL.md": DEAD_LINK},
        {"skills/sort/SKILL.md": skill(name="sort"), "tools/a/trials/tidy/SKILL.md": DEAD_LINK},
    ),
    "copy for another vendor": (
        "unknown-model",
        {"public/ours/agents/checker.md": AGENT.replace("patch.\n", "patch.\nmodel: gpt-4o\n")},
        {"public/openai/agents/checker.md": AGENT.replace("patch.\n", "patch.\nmodel: gpt-4o\n")},
    ),
    "parameters of any script": (
        "argument-off-by-one",
        {".claude/commands/draft.md": "Study $ARGUMENTS. Use: `$1`, `$2`.\n"},
        {".claude/commands/draft.md": "Study $ARGUMENTS. Use: `$1`, `$2`, etc.\n"},
    ),
    "name with a second suffix": (
        "key-without-effect",
        {".claude/commands/team-lead.agent.md": "---\nname: pm\n---\nPlan.\n"},
        {".claude/commands/team-pm.agent.md": "---\nname: pm\n---\nPlan.\n"},
    ),
    "key of a scheme": ("unknown-key", with_scheme(""), with_scheme("version: 1\nauthor: K")),
}


@pytest.mark.parametrize(("rule", "fault", "look_alike"), PAIRS.values(), ids=PAIRS)
def test_pair(project, rule, fault, look_alike):
    for name in ("fault", "look-alike"):
        git(project, "init", "-q", name)
    assert {finding.rule for finding in findings(project / "fault", fault)} == {rule}
    assert findings(project / "look-alike", look_alike) == []


@pytest.mark.parametrize("entry", [{"skills": ["./skills/tidy"]}, {"source": "./kit/plugin"}])
def test_a_manifest_may_name_what_is_in_a_submodule_that_is_not_checked_out(project, entry):
    commit(write(project, shop(**entry)))
    (project / "kit").mkdir()
    assert [finding.rule for finding in api.lint().findings] == ["invalid-manifest"]
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},kit")
    assert api.lint(pedantic=True).findings == []


def test_a_plugin_that_is_not_checked_out_may_have_any_name(project):
    entries = [{"name": name, "source": f"./{name}"} for name in ("kit", "more")]
    listing = json.dumps({"name": "shop", "owner": {"name": "K"}, "plugins": entries})
    write(project, {".claude-plugin/marketplace.json": listing, "kit/commands/draft.md": "Run `/more:sort`.\n"})
    (project / "more").mkdir()
    assert api.lint().findings == []
    assert [finding.rule for finding in findings(project, {"more/commands/tidy.md": "Tidy.\n"})] == ["unknown-command"]


def test_a_picture_that_a_symbolic_link_loses_is_minor(project):
    write(project, {"kit/tidy/SKILL.md": skill("![Steps](steps.svg) [Order](order.md)")})
    write(project, {"kit/tidy/steps.svg": "", "kit/tidy/order.md": ""})
    (project / SKILL).parent.mkdir(parents=True)
    (project / SKILL).symlink_to(project / "kit/tidy/SKILL.md")
    assert [finding.minor for finding in api.lint(SKILL, pedantic=True).findings] == [True, False]


@pytest.mark.parametrize(("body", "severity"), [("Study $1.", "error"), ("- `$1`: the path", "warning")])
def test_an_argument_that_is_only_described_is_a_warning(project, body, severity):
    [finding] = findings(project, {".claude/commands/draft.md": body})
    assert (finding.rule, finding.severity) == ("argument-off-by-one", severity)


@pytest.mark.parametrize("body", ["$2  Delay in seconds", "PostgreSQL takes its arguments as `$1, $2`, or $1."])
def test_another_programs_parameters_are_not_to_be_renumbered(project, body):
    [finding] = findings(project, {SKILL: skill(body)})
    assert finding.rule == "argument-replaced-by-accident"


@pytest.mark.parametrize(("body", "rules"), [("Sort.\rStop.\n", ["invisible-character"]), ("Sort.\r\r\n", [])])
def test_a_carriage_return_matters_only_if_it_joins_two_lines(project, body, rules):
    assert [finding.rule for finding in findings(project, {SKILL: skill(body)})] == rules


def test_the_agent_of_a_skill_that_cannot_start_is_never_needed(project):
    keys = "context: fork\nagent: gone\nuser-invocable: false\ndisable-model-invocation: true"
    assert [finding.rule for finding in findings(project, with_header(keys))] == ["skill-unreachable"]


def test_jq_on_a_variable_does_not_read_the_event(project):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR/guard.sh"'}]}]}
    script = 'echo "$CLAUDE_TOOL_INPUT" | jq -r .command\n'
    [finding] = findings(project, {".claude/settings.json": json.dumps({"hooks": hooks}), "guard.sh": script})
    assert "does not set `$CLAUDE_TOOL_INPUT`" in finding.message


def test_another_host_has_one_fault_to_find_in_a_file_that_it_never_reads(project):
    assert [finding.rule for finding in findings(project, {".opencode/skills/tidy.md": DEAD_LINK})] == [
        "host-drops-file"
    ]


def test_a_flat_skill_may_be_a_spare_copy_of_a_command(project):
    assert [finding.rule for finding in findings(project, {".claude/skills/draft.md": COMMAND})] == ["file-never-read"]
    assert findings(project, {".claude/commands/draft.md": COMMAND}) == []


def test_an_agent_whose_name_repeats_its_plugins_prefix_is_told_so(project):
    files = {
        "kit/agents/a.md": AGENT.replace("checker", "kit:checker"),
        "kit/commands/go.md": "Use the `kit:checker` agent.",
    }
    [finding] = findings(project, shop() | files)
    assert "Remove the prefix" in finding.help


def test_a_quoted_value_of_several_lines_needs_them_all_indented(project):
    header = 'description: "Tidies.\n\n{0}<example>\n{0}Context: a log\n{0}</example>"\nmodel: opus'
    [finding] = findings(project, {SKILL: skill(header=header.format(""))})
    assert "every line" in finding.help
    assert findings(project, {SKILL: skill(header=header.format("  "))}) == []


def test_a_link_that_dangles_is_nobodys_namesake(project):
    write(project, {".gemini/skills/sort/SKILL.md": skill()})
    (project / ".gemini/skills/tidy").mkdir()
    (project / ".gemini/skills/tidy/SKILL.md").symlink_to("gone.md")
    assert [finding.rule for finding in api.lint().findings] == ["file-unreadable"]
