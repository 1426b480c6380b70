"""Pairs of trees that differ in one thing: lint reports the first, and its maintainer would shrug at the second."""

import json

import pytest

from gatewright import api
from support.files import git, write
from support.linting import SKILL, findings, skill

AGENT = ".claude/agents/checker.md"
BLANK = "---\nname: [agent-name]\ndescription: [what it does]\n---\nWork.\n"
HIDDEN = skill(header="description: Rules.\nuser-invocable: false\ndisable-model-invocation: true")
FLAT = {"skills/translate.md": skill(name="translate")}
MARKETPLACE = {
    ".claude-plugin/marketplace.json": json.dumps(
        {"name": "shop", "owner": {"name": "K"}, "plugins": [{"name": n, "source": f"./{n}"} for n in ("one", "two")]}
    ),
    "one/.claude-plugin/plugin.json": '{"name": "one"}',
    "two/.claude-plugin/plugin.json": '{"name": "two"}',
    "two/skills/date-order/SKILL.md": skill(name="date-order"),
    "two/skills/date-order/references/zones.md": "Zones.\n",
}


def agent(keys="", body="Check it."):
    return f"---\nname: checker\ndescription: Checks a patch.\n{keys}\n---\n{body}\n"


def saying(body, header=None):
    return {SKILL: skill(body, header)}


def in_plugin(body):
    return MARKETPLACE | {"one/skills/tidy/SKILL.md": skill(body)}


def hook(event):
    group = {"hooks": [{"type": "command", "command": "sh $CLAUDE_PROJECT_DIR/guard.sh"}]}
    return {".claude/settings.json": json.dumps({"hooks": {event: [group]}}), "guard.sh": "true\n"}


def namesake(folder):
    return {"skills/work/tidy/SKILL.md": skill(), f"skills/{folder}/tidy/SKILL.md": skill()}


PAIRS = {
    "link to an ignored folder": (
        "broken-link",
        {"CLAUDE.md": "See [it](vendor/kit/).\n", ".gitignore": "vendor/other/\n"},
        {"CLAUDE.md": "See [it](vendor/kit/).\n", ".gitignore": "vendor/kit/\n"},
    ),
    "link to a usual document": (
        "broken-link",
        {AGENT: agent(body="Read the [rules](HOUSE_RULES.md).")},
        {AGENT: agent(body="Read the [rules](CODE_OF_CONDUCT.md).")},
    ),
    "blank agent": ("value-altered", {AGENT: BLANK}, {".claude/agents/agent.template.md": BLANK}),
    "a program's own skills": ("file-never-read", FLAT, FLAT | {"Cargo.toml": ""}),
    "file of another plugin's skill": (
        "missing-file",
        in_plugin("See `references/zones.md`."),
        in_plugin("See `date-order` and its `references/zones.md`."),
    ),
    "file of a skill from elsewhere": (
        "missing-file",
        saying("Follow `references/zones.md` in this skill."),
        saying("Follow `references/zones.md` in the date-order skill."),
    ),
    "folder made later": (
        "missing-file",
        in_plugin("Look in ${CLAUDE_PLUGIN_ROOT}/tasks/all.md first."),
        in_plugin("Look in ${CLAUDE_PLUGIN_ROOT}/tasks/ first."),
    ),
    "short lesson on skills": (
        "missing-file",
        saying("SKILL.md, SKILL.md and SKILL.md.\n\nIt reads `references/sales.md`."),
        saying("SKILL.md, SKILL.md and SKILL.md.\n\nIt reads `references/sales.md`.", "description: Creates skills."),
    ),
    "lesson on hooks": (
        "variable-not-expanded",
        saying("Run `sh ${CLAUDE_PLUGIN_ROOT}/a.sh`."),
        saying("Run `sh ${CLAUDE_PLUGIN_ROOT}/a.sh`.", "description: Helps to write a hook."),
    ),
    "sample code": (
        "argument-replaced-by-accident",
        saying('```tsx\n<Stack gap="$4" />\n```', "description: Lays out.\nargument-hint: screen"),
        saying('```tsx\n<Stack gap="$4" />\n```'),
    ),
    "skill of another plugin": (
        "unknown-skill",
        MARKETPLACE | {"one/agents/checker.md": agent("skills: [name-order]")},
        MARKETPLACE | {"one/agents/checker.md": agent("skills: [date-order]")},
    ),
    "skill read by its path": (
        "skill-unreachable",
        {SKILL: HIDDEN},
        {SKILL: HIDDEN, AGENT: agent(body=f"Read {SKILL} first.")},
    ),
    "archived namesake": ("duplicate-name", namesake("home"), namesake("deprecated")),
    "archived agent": (
        "unknown-skill",
        {"agents/work/checker.md": agent("skills: [tidy]")},
        {"agents/deprecated/checker.md": agent("skills: [tidy]"), "skills/sort/SKILL.md": skill(name="sort")},
    ),
    "triggers that are told anyway": (
        "unknown-key",
        saying("Sort.", "description: Tidies.\ntriggers: [tidy]"),
        saying("Sort.", "description: Use when asked to tidy.\ntriggers: [tidy]"),
    ),
    "agent that asks to be forked": (
        "key-of-other-kind",
        {AGENT: agent("context: inline")},
        {AGENT: agent("context: fork")},
    ),
    "path in the past": (
        "stale-path",
        {"CLAUDE.md": "`src/storage.py` is long.\n", "src/store.py": ""},
        {"CLAUDE.md": "`src/storage.py` was long.\n", "src/store.py": ""},
    ),
    "unquoted path in no guard": ("hook-command-fragile", hook("PreToolUse"), hook("Stop")),
    "a team's own /plan": (
        "name-hides-builtin",
        {".claude/commands/help.md": "Help.\n"},
        {".claude/commands/plan.md": "Plan.\n"},
    ),
}


@pytest.mark.parametrize(("rule", "fault", "look_alike"), PAIRS.values(), ids=PAIRS)
def test_pair(project, rule, fault, look_alike):
    for name in ("fault", "look-alike"):
        git(project, "init", "-q", name)
    assert rule in [finding.rule for finding in findings(project / "fault", fault)]
    assert findings(project / "look-alike", look_alike) == []


def test_a_link_to_what_a_script_fetches_is_not_dangling(project):
    git(project, "init", "-q")
    write(project, {SKILL: skill(), ".gitignore": "vendor/kit/\n"})
    (project / ".claude/skills/fetched").symlink_to("../../vendor/kit/fetched")
    (project / ".claude/skills/gone").symlink_to("../../vendor/gone")
    assert [finding.path for finding in api.lint().findings] == [".claude/skills/gone"]


def test_a_preloaded_skill_may_come_from_an_enabled_plugin(project):
    assert [finding.severity for finding in findings(project, {AGENT: agent("skills: [tidy]")})] == ["error"]
    settings = {".claude/settings.json": '{"enabledPlugins": {"kit@shop": true}}'}
    assert [finding.severity for finding in findings(project, settings)] == ["warning"]


@pytest.mark.parametrize(
    ("line", "rule"), [("Agent name: $1", "argument-off-by-one"), ("Postage: $1", "argument-replaced-by-accident")]
)
def test_a_labelled_argument_is_not_to_be_escaped(project, line, rule):
    assert [finding.rule for finding in findings(project, saying(line))] == [rule]


def test_a_long_skill_is_reported_only_on_request(project):
    assert findings(project, saying("Sort the entries.\n" * 1800)) == []
