"""Faults that do little harm: lint counts them, and shows them only to someone who asks."""

import json

import pytest

from gatewright import api
from support.files import commit, git, write
from support.linting import SKILL, findings, saying, skill

GUIDE = SKILL.replace("SKILL.md", "references/guide.md")
AGENT = ".claude/agents/checker.md"
SCRIPTS = {SKILL.replace("SKILL.md", "scripts/sort.py"): ""}
MANIFEST = ".claude-plugin/plugin.json"
PLUGIN = {MANIFEST: '{"name": "kit"}'}
DEAD_LINK = skill("See [the order](order.md).")
MANUAL = "Sort the entries.\n" * 200
STRAY_COLOUR = {AGENT: "---\nname: checker\ndescription: Checks a patch.\ncolor: Blue\n---\nCheck it.\n"}


def agent(keys, path=AGENT):
    return {path: f"---\nname: checker\ndescription: Checks a patch.\n{keys}\n---\nCheck it.\n"}


def with_guide(text):
    return saying("Read `references/guide.md`.") | {GUIDE: text}


def described(text):
    return saying("Sort.", f"description: {text}")


def settings(**keys):
    return {".claude/settings.json": json.dumps(keys)}


def unquoted_hook(readme):
    group = {"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/guard.sh"}]}
    return PLUGIN | {"hooks/hooks.json": json.dumps({"hooks": {"Stop": [group]}}), "guard.sh": "", "README.md": readme}


def ending(script):
    group = {"hooks": [{"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/end.sh"', "timeout": 30}]}
    return PLUGIN | {"hooks/hooks.json": json.dumps({"hooks": {"SessionEnd": [group]}}), "end.sh": script}


def shop(**entry):
    entries = [{"name": "one", "source": "./one"} | entry, {"name": "two", "source": "./two"}]
    return {
        ".claude-plugin/marketplace.json": json.dumps({"name": "shop", "owner": {"name": "K"}, "plugins": entries}),
        "one/.claude-plugin/plugin.json": '{"name": "one", "version": "1.10.0"}',
        "two/.claude-plugin/plugin.json": '{"name": "two"}',
    }


def in_plugin(body):
    return PLUGIN | {"skills/tidy/SKILL.md": skill(body)}


def described_alike(body):
    header = "description: Tidies."
    return {SKILL: skill(MANUAL, header), ".claude/skills/sort/SKILL.md": skill(body, header, "sort")}


def installed(name):
    return {SKILL: DEAD_LINK, "skills-lock.json": json.dumps({"version": 1, "skills": {name: {"source": "a/b"}}})}


# The rule, a tree in which its fault matters, and a like tree in which it is minor.
PAIRS = {
    "skill from another repository": ("broken-link", installed("other"), installed("tidy")),
    "copy for another program": (
        "broken-link",
        {".cursor/skills/tidy/SKILL.md": DEAD_LINK},
        {".cursor/skills/tidy/SKILL.md": DEAD_LINK, SKILL: skill()},
    ),
    "template": ("broken-link", {f"app/{SKILL}": DEAD_LINK}, {f"templates/{SKILL}": DEAD_LINK}),
    "link out of the repository": (
        "broken-link",
        saying("See [it](../../../order.md)."),
        saying("See [it](../../../../order.md)."),
    ),
    "link to a folder of a larger manual": (
        "broken-link",
        with_guide("See [it](../dates.md)."),
        with_guide("See [it](../dates/)."),
    ),
    "table of contents": ("broken-anchor", saying("1. [Order](#order)"), saying("1. [Order](#order)\n" + MANUAL)),
    "price in a manual": (
        "argument-replaced-by-accident",
        saying("It costs $2 a month."),
        saying(MANUAL + "It costs $2 a month."),
    ),
    "seventh word": ("argument-replaced-by-accident", saying("It costs $5 a month."), saying("It costs $6 a month.")),
    "sample in another language": (
        "argument-replaced-by-accident",
        saying("Sort $ARGUMENTS.\n\n```sh\nawk '$1 > 3'\n```"),
        saying('Sort $ARGUMENTS.\n\n```tsx\n<Stack gap="$1" />\n```'),
    ),
    "cut remark": (
        "description-cut",
        described("Tidies. " * 200 + "Use when asked."),
        described("Use when asked. " + "Tidies. " * 200),
    ),
    "triggers beside a full description": (
        "unknown-key",
        saying("Sort.", "description: Tidies.\ntriggers: [a]"),
        saying("Sort.", f"description: {'Tidies the changelog. ' * 4}\ntriggers: [a]"),
    ),
    "a project's own section": ("unknown-key", settings(sparkle=True), settings(sparkle={"depth": 1})),
    "retired tool": ("unknown-tool", agent("tools: Read, MultiEdit"), agent("tools: Write, MultiEdit")),
    "colour": ("invalid-value", agent("memory: projcet"), STRAY_COLOUR),
    "agent that others name": (
        "missing-description",
        PLUGIN | {"agents/checker.md": "Check it.\n"},
        PLUGIN | {"agents/checker.md": "Check it.\n", "commands/go.md": "Act as the checker.\n"},
    ),
    "unquoted path": ("hook-command-fragile", unquoted_hook("Runs on Windows."), unquoted_hook("Runs on macOS.")),
    "entry that lags": ("versions-differ", shop(version="2.0.0"), shop(version="1.9.0")),
    "reserved name in use": (
        "invalid-manifest",
        {MANIFEST: '{"name": "claude-kit"}'},
        {MANIFEST: '{"name": "claude-kit", "version": "1.0.0"}'},
    ),
    "name in sample output": ("unknown-command", in_plugin("Run `/kit:log`."), in_plugin("```\n/kit:log\n```")),
    "topics for a scope": (
        "rule-always-loaded",
        {".claude/rules/db.md": "---\napplies_to: [db/**]\n---\nBack up.\n"},
        {".claude/rules/db.md": "---\napplies_to: [database]\n---\nBack up.\n"},
    ),
    "import of a rule": (
        "broken-import",
        {".claude/CLAUDE.md": "@docs/git.md\n", "docs/git.md": "Commit.\n"},
        {".claude/CLAUDE.md": "@.claude/rules/git.md\n", ".claude/rules/git.md": "Commit.\n"},
    ),
    "a skill's own baseDir": (
        "variable-not-expanded",
        saying("Read {baseDir}/references/guide.md.") | {GUIDE: ""},
        saying("Write to {baseDir}/features/."),
    ),
    "download": ("broken-link", {f"kit/{SKILL}": DEAD_LINK}, {f"kit-main/{SKILL}": DEAD_LINK}),
    "retired skill": (
        "broken-link",
        saying("See [it](a.md).", "description: Deprecated calls are found."),
        saying("See [it](a.md).", "description: DEPRECATED - use sort."),
    ),
    "form for the next skill": ("broken-link", {"skills/tidy/SKILL.md": DEAD_LINK}, {"template/SKILL.md": DEAD_LINK}),
    "agent that the body starts": (
        "key-without-effect",
        saying("Look round.", "description: Tidies.\nagent: Explore"),
        saying("Start Explore.", "description: Tidies.\nagent: Explore"),
    ),
    "server that is only named": (
        "key-without-effect",
        PLUGIN | agent("mcpServers: [{notes: {command: notes}}]", "agents/checker.md"),
        PLUGIN | agent("mcpServers: [notes]", "agents/checker.md"),
    ),
    "tool that is only approved": (
        "unknown-tool",
        agent("tools: Read, Telescope"),
        saying("Sort.", "description: Tidies.\nallowed-tools: Read, Telescope"),
    ),
    "built-in that teams replace": (
        "name-hides-builtin",
        {".claude/commands/compact.md": "Go.\n"},
        {".claude/commands/review.md": "Go.\n"},
    ),
    "skill for a test": ("broken-link", {SKILL: DEAD_LINK}, {".claude/skills/_test-build/SKILL.md": DEAD_LINK}),
    "link in a long page": ("broken-link", with_guide("See [it](a.md)."), with_guide("See [it](a.md).\n" + MANUAL)),
    "script among a project's commands": (
        "missing-file",
        saying("```sh\npython scripts/train.py\n```") | SCRIPTS,
        saying("```sh\npython scripts/train.py\ndocker build .\n```") | SCRIPTS,
    ),
    "commands fenced for their output": (
        "shell-runs-by-accident",
        saying("```\n!`date`\n```"),
        saying("On !`date`\n\n```\n!`date`\n```"),
    ),
    "last word of a description": (
        "value-cut-by-comment",
        described("Tidies as in #4."),
        described("Tidies the changelog. " * 3 + "As in #4."),
    ),
    "built-in that a plugin's source hides": (
        "name-hides-builtin",
        {".claude/commands/doctor.md": "Go.\n"},
        {".claude/commands/doctor.md": "Go.\n", MANIFEST: '{"name": "kit", "commands": "./.claude/commands"}'},
    ),
    "anchor that spells its heading": (
        "broken-anchor",
        saying("## Q & A\n\n[More](#answers)"),
        saying("## 2. Q & A\n\n[More](#q-a)"),
    ),
    "plugin copied among skills": (
        "broken-link",
        {f"plugins/kit/{path}": text for path, text in in_plugin("See [it](a.md).").items()} | {SKILL: skill()},
        {f"skills/kit/{path}": text for path, text in in_plugin("See [it](a.md).").items()} | {SKILL: skill()},
    ),
    "agent that is read by its path": (
        "agent-dropped",
        {AGENT: "# Checks\n"},
        {AGENT: "# Checks\n", ".claude/commands/go.md": f"Go through {AGENT}.\n"},
    ),
    "built-in that the project documents": (
        "name-hides-builtin",
        {".claude/commands/help.md": "Go.\n", "README.md": "Type `/go`.\n"},
        {".claude/commands/help.md": "Go.\n", "README.md": "Type `/help`.\n"},
    ),
    "quick hook at the end": ("key-without-effect", ending("curl localhost"), ending("rm -f mark")),
    "words that explain a hint": (
        "argument-replaced-by-accident",
        saying("It costs $1 a month.", 'description: Tidies.\nargument-hint: "[from] [to]"'),
        saying("It costs $1 a month.", 'description: Tidies.\nargument-hint: "[from] - the first version"'),
    ),
    "saved answer": (
        "permission-matches-nothing",
        {".claude/settings.local.json": '{"permissions": {"deny": ["Write(a)"]}}'},
        {".claude/settings.local.json": '{"permissions": {"allow": ["Write(a)"]}}'},
    ),
    "a program's own page": (
        "missing-description",
        {"skills/map/SKILL.md": "# Maps\n"},
        {"skills/map/SKILL.md": "# Maps\n", "package.json": "{}"},
    ),
    "command that misspells itself": (
        "unknown-command",
        {".claude/commands/new-item.md": "Go.\n", ".claude/commands/go.md": "Type `/new_item`.\n"},
        {".claude/commands/new-item.md": "You typed `/new_item`.\n"},
    ),
    "marketplace within another": (
        "invalid-manifest",
        {"one/.claude-plugin/marketplace.json": '{"name": "old", "plugins": []}'},
        {"one/.claude-plugin/marketplace.json": '{"name": "old", "plugins": []}'} | shop(),
    ),
    "sum in sample output": (
        "argument-replaced-by-accident",
        saying("Sort $ARGUMENTS. It costs $0 a month.\n" + MANUAL),
        saying("Sort $ARGUMENTS.\n\n```\nIt costs $0 a month.\n```\n" + MANUAL),
    ),
    "another name for Bash": ("unknown-tool", agent("tools: Read, Terminal"), agent("tools: Bash, Terminal")),
    "index of the agents": (
        "agent-dropped",
        {".claude/agents/planner.md": "# Planner\n"},
        {".claude/agents/index.md": "# Agents\n"},
    ),
    "report among the agents": (
        "broken-link",
        {AGENT: agent("")[AGENT] + "See [it](./order.md).\n"},
        agent("") | {".claude/agents/reports/monday.md": "See [it](./order.md).\n"},
    ),
    "command that a skill hides": (
        "broken-link",
        {".claude/commands/tidy.md": "Use the tidy skill. See [it](./order.md).\n"},
        {".claude/commands/tidy.md": "Use the tidy skill. See [it](./order.md).\n", SKILL: skill()},
    ),
    "index with a header of its own": (
        "agent-dropped",
        {".claude/agents/ROUTES.md": "---\ntools: Read\n---\nRoutes.\n"},
        {".claude/agents/ROUTES.md": "---\ntitle: Routes\n---\nRoutes.\n"},
    ),
    "a program's twin of an agent": (
        "agent-dropped",
        agent("") | {"agents/planner.md": "---\nname: planner\n---\nPlan.\n"},
        agent("") | {"agents/checker.md": "---\nname: checker\n---\nCheck.\n"},
    ),
    "page that another skill reads": (
        "missing-description",
        {"skills/map/SKILL.md": "# Maps\n", "skills/tidy/SKILL.md": skill()},
        {"skills/map/SKILL.md": "# Maps\n", "skills/tidy/SKILL.md": skill("Read `../map/SKILL.md`.")},
    ),
    "servers that start anyway": (
        "key-in-wrong-place",
        settings(mcpServers={"a": {"command": "a"}}) | {".mcp.json": '{"mcpServers": {"b": {"command": "b"}}}'},
        settings(mcpServers={"a": {"command": "a"}}) | {".mcp.json": '{"mcpServers": {"a": {"command": "a"}}}'},
    ),
    "mode for those who copy the agent": (
        "key-without-effect",
        PLUGIN | agent("permissionMode: acceptEdits", "agents/checker.md"),
        PLUGIN | agent("permissionMode: acceptEdits", "agents/checker.md") | {"README.md": "Copy to .claude/agents"},
    ),
    "planner that is meant to write": (
        "key-without-effect",
        PLUGIN | agent("permissionMode: plan\ntools: Bash", "agents/checker.md"),
        PLUGIN | agent("permissionMode: plan\ntools: Write", "agents/checker.md"),
    ),
    "says that it replaces a built-in": (
        "name-hides-builtin",
        {".claude/commands/compact.md": "Sum up.\n"},
        {".claude/commands/compact.md": "This overrides the built-in command.\n"},
    ),
    "one of several options": (
        "argument-replaced-by-accident",
        saying("It costs $1 a month.", 'description: Tidies.\nargument-hint: "[--all] [--new]"'),
        saying("It costs $1 a month.", 'description: Tidies.\nargument-hint: "[--all | --new]"'),
    ),
    "second name for a skill": (
        "duplicate-description",
        described_alike("Merge them."),
        described_alike(MANUAL),
    ),
    "toolkit copied among the skills": (
        "broken-link",
        {"kit/.agents/skills/tidy/SKILL.md": DEAD_LINK},
        {".claude/skills/kit/.agents/skills/tidy/SKILL.md": DEAD_LINK},
    ),
    "link into the source of a copied manual": (
        "broken-link",
        with_guide("See [it](../../dates/SKILL.md)."),
        with_guide("See [it](../../packages/dates/src/docs/order.md)."),
    ),
    "skill that an agent preloads": (
        "missing-description",
        {SKILL: "# Tidy\n"} | agent(""),
        {SKILL: "# Tidy\n"} | agent("skills: [tidy]"),
    ),
    "skill that is said to be optional": (
        "unknown-skill",
        saying("## Help\n\nCall Skill(date-order).\n\n## More\n\nThese skills are optional."),
        saying("## Help\n\nCall Skill(date-order).\n\nThese skills are optional."),
    ),
    "list of servers under a misspelt key": (
        "misspelt-key",
        agent("mcp-servers: {notes: {command: notes}}"),
        agent("mcp-servers: [notes]"),
    ),
    "notice above the header": (
        "header-not-found",
        {SKILL: "> Notice: read this.\n" + skill()},
        {SKILL: "> Deprecated: do not use this.\n" + skill()},
    ),
    "agent for Codex": (
        "file-never-read",
        PLUGIN | {"agents/checker.txt": "Check it.\n"},
        PLUGIN | {"agents/checker.toml": 'description = "Checks."\n'},
    ),
    "table of inline commands": (
        "shell-runs-by-accident",
        saying("```\nAs in:\nnow !`date`\n```", "description: Tidies.\nallowed-tools: Bash"),
        saying("```\nNow: !`date`\n```", "description: Tidies.\nallowed-tools: Bash"),
    ),
    "denial of a tool that the agent lacks": (
        "misspelt-key",
        agent("tools: Read, Bash\ndisallowed-tools: Bash"),
        agent("tools: Read\ndisallowed-tools: Bash"),
    ),
    "hidden skill that an agent preloads": (
        "duplicate-name",
        in_plugin("Sort.") | {"commands/tidy.md": "Go.\n"} | agent("", "agents/a.md"),
        in_plugin("Sort.") | {"commands/tidy.md": "Go.\n"} | agent("skills: [tidy]", "agents/a.md"),
    ),
    "hidden skill that its command does not need": (
        "duplicate-name",
        in_plugin("Sort.") | {"commands/tidy.md": "Use the tidy skill.\n", "commands/a.md": "Read ../tidy/SKILL.md\n"},
        in_plugin("Sort.") | {"commands/tidy.md": "Go.\n", "commands/a.md": "Read ../tidy/SKILL.md\n"},
    ),
    "plugin for another host": (
        "broken-link",
        shop() | {f"plugins-new/kit/{MANIFEST}": PLUGIN[MANIFEST], "plugins-new/kit/skills/tidy/SKILL.md": DEAD_LINK},
        shop()
        | {f"plugins-codex/kit/{MANIFEST}": PLUGIN[MANIFEST], "plugins-codex/kit/skills/tidy/SKILL.md": DEAD_LINK},
    ),
    "soft hyphen": ("invisible-character", saying("Sort the en\u200btries."), saying("Sort the en\xadtries.")),
}


@pytest.mark.parametrize(("rule", "harmful", "minor"), PAIRS.values(), ids=PAIRS)
def test_pair(project, rule, harmful, minor):
    for name in ("harmful", "minor"):
        git(project, "init", "-q", name)
    assert [finding.rule for finding in findings(project / "harmful", harmful)] == [rule]
    assert findings(project / "minor", minor) == []
    on_request = findings(project / "minor", minor, pedantic=True)
    assert [(finding.rule, finding.severity) for finding in on_request] == [(rule, "warning")]


def test_the_summary_counts_them_and_they_fail_only_a_pedantic_run(project, cli):
    write(project, STRAY_COLOUR)
    plain = cli("lint", "--strict")
    assert plain.status == 0 and "0 warnings. --pedantic adds 1 minor finding." in plain.out
    pedantic = cli("lint", "--strict", "--pedantic")
    assert pedantic.status == 1 and "(minor)" in pedantic.out and "--pedantic" not in pedantic.out


def test_only_what_is_reported_is_repaired(project):
    write(project, STRAY_COLOUR)
    assert api.lint(fix=True).fixed == 0
    assert api.lint(fix=True, pedantic=True).fixed == 1
    assert "color: blue" in (project / AGENT).read_text()


@pytest.mark.parametrize(
    ("setting", "severities"),
    [("pedantic: [invalid-value]", ["warning", "error"]), ("rules: {invalid-value: error}", ["error"])],
)
def test_the_configuration_asks_for_those_of_one_rule(project, setting, severities):
    files = STRAY_COLOUR | saying("Sort.", "description: Tidies.\nuser-invocable: ture")
    found = findings(project, files | {"gatewright.yaml": f"lint:\n  {setting}\n"})
    assert [finding.severity for finding in found] == severities


def test_a_misspelt_rule_in_that_list_is_refused(project, cli):
    write(project, STRAY_COLOUR | {"gatewright.yaml": "lint:\n  pedantic: [invalid-valeu]\n"})
    refused = cli("lint")
    assert refused.status == 2 and "Did you mean `invalid-value`?" in refused.err


def test_the_json_marks_them(project, cli):
    write(project, STRAY_COLOUR | {SKILL: DEAD_LINK})
    listed = json.loads(cli("lint", "--pedantic", "--format", "json").out)["findings"]
    assert [finding.get("minor") for finding in listed] == [True, None]


def test_a_suppression_of_one_is_in_use(project):
    report = api.lint(write(project, agent("# gatewright: ignore invalid-value\ncolor: Blue")))
    assert (report.findings, report.minor) == ([], 0)


def test_a_file_that_is_never_read_has_one_fault_that_matters(project):
    report = api.lint(write(project, {".claude/skills/docs/tidy/SKILL.md": DEAD_LINK}))
    assert ([finding.rule for finding in report.findings], report.minor) == (["file-never-read"], 1)


def test_a_strangers_pack_cannot_set_itself_aside(project):
    assert [finding.severity for finding in findings(project, installed("tidy"), isolated=True)] == ["error"]


def test_a_file_in_a_submodule_that_is_not_checked_out_is_not_missing(project):
    commit(write(project, in_plugin("Run `python ${CLAUDE_PLUGIN_ROOT}/parts/sort/main.py`.")))
    assert [finding.rule for finding in api.lint().findings] == ["missing-file"]
    (project / "parts/sort").mkdir(parents=True)
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},parts/sort")
    assert api.lint(pedantic=True).findings == []


def test_a_secret_is_reported_wherever_it_lies(project):
    git(project, "init", "-q")
    found = findings(project, {f"templates/{SKILL}": skill("Use ghp_" + "k3Jd9sLq0Zx7Vb2Nm5Rt8Wy1Pc4Hf6Ga9Ue2.")})
    assert [finding.rule for finding in found] == ["pasted-secret"]


def test_a_change_is_told_only_of_its_own(project):
    commit(write(project, STRAY_COLOUR))
    write(project, saying("1. [Order](#order)\n" + MANUAL))
    assert api.lint(base="HEAD").findings == []
    assert [finding.rule for finding in api.lint(base="HEAD", pedantic=True).findings] == ["broken-anchor"]
