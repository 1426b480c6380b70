"""Kinds of fault that the shared loader cases and the rules' own examples do not reach."""

import pytest

from support.linting import SKILL, findings, skill

PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}'}
D = "description: Tidies.\n"


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({".claude/skill/tidy/SKILL.md": skill()}, "file-never-read"),
        ({".claude/Commands/tidy.md": "Tidy.\n"}, "file-never-read"),
        ({".claude/skills/tidy.md": skill()}, "file-never-read"),
        ({".claude/skills/synced/SKILL.md": skill()}, "file-never-read"),
        ({".claude-plugin/skills/tidy/SKILL.md": skill()} | PLUGIN, "file-never-read"),
        ({SKILL: "---\nname: tidy\n" + D + "Sort.\n"}, "header-not-found"),
        ({SKILL: skill(header=D + "v2: a: b")}, "header-invalid"),
        ({SKILL: skill(header="description: [beta] Tidies.").replace("\n", "\r\n")}, "header-spoilt-by-repair"),
        ({SKILL: skill(header='description: "Tidies C:\\new."')}, "value-altered"),
        ({SKILL: skill(header=D + "allowed-tools: Bash(git status")}, "misspelt-tool"),
        ({SKILL: skill("Fix $isue.", D + "arguments: [issue]")}, "variable-not-expanded"),
        ({SKILL: skill('```sh\ncd "$(dirname "$0")"\n```')}, "argument-replaced-by-accident"),
        ({SKILL: skill("In !`echo $(pwd)`")}, "shell-aborts-skill"),
        ({SKILL: skill("On !`cat /etc/hostname`")}, "shell-aborts-skill"),
        ({SKILL: skill("!`no-such-program`", D + "allowed-tools: Bash")}, "shell-aborts-skill"),
        ({"agents/a.md": "---\nname: a\n" + D + "permissionMode: plan\n---\nGo.\n"} | PLUGIN, "key-without-effect"),
        ({"hooks/hooks.json": '{"Stop": []}'} | PLUGIN, "invalid-manifest"),
    ],
)
def test_fires(project, files, rule):
    assert [finding.rule for finding in findings(project, files)] == [rule]


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: skill(header="description: Tidies. # TODO shorten")},
        {SKILL: skill(header="description: 'Tidies C:\\new.'")},
        {SKILL: skill("Compare $0 with $1, in $HOME, for $issue.", D + "arguments: [issue]")},
        {SKILL: skill("On !`cat /etc/hostname`", D + "allowed-tools: Bash(cat:*)")},
        {".claude/store/tidy/SKILL.md": skill()},
        {"SKILL.md": skill()} | PLUGIN,
    ],
)
def test_look_alike(project, files):
    assert findings(project, files) == []
