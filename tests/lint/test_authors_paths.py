"""Paths that worked once, or that work only for whoever wrote them."""

import pytest

from gatewright import api
from support.files import commit, git, write
from support.linting import SKILL, findings, found, skill

COMMAND = ".claude/commands/draft.md"
PLUGIN = {
    "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
    "kit/scripts/sort.py": "",
    "kit/skills/tidy/SKILL.md": skill(),
    "kit/skills/tidy/scripts/merge.py": "",
    "tools/build.py": "",
}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("scripts/sort.py", "scripts/sort.py"),
        ("./kit/scripts/sort.py", "scripts/sort.py"),
        ("~/.claude/skills/tidy/scripts/merge.py", "skills/tidy/scripts/merge.py"),
    ],
)
def test_a_plugin_runs_its_script_from_where_it_was_written(project, written, meant):
    git(project, "init", "-q")
    [finding] = findings(project, PLUGIN | {"kit/commands/go.md": f"```sh\npython3 {written}\n```\n"})
    assert (finding.rule, finding.help) == ("path-not-shared", f"Write `${{CLAUDE_PLUGIN_ROOT}}/{meant}`.")


@pytest.mark.parametrize(
    "files",
    [
        {"kit/commands/go.md": "Run `python3 ${CLAUDE_PLUGIN_ROOT}/scripts/sort.py`.\n"},
        {"kit/commands/go.md": "```sh\ncd ${CLAUDE_PLUGIN_ROOT}\npython3 scripts/sort.py\n```\n"},
        {"kit/commands/go.md": "Run `python3 scripts/migrate.py` and `python3 tools/build.py`.\n"},
        {"kit/skills/tidy/SKILL.md": skill("Run `python3 scripts/merge.py`.")},
    ],
)
def test_a_script_that_is_found_or_is_the_users(project, files):
    git(project, "init", "-q")
    assert findings(project, PLUGIN | files) == []


@pytest.mark.parametrize(
    ("body", "is_reported"),
    [
        ("Read `/Users/kestrel/code/shop/src/store.py`.", True),
        ("Read `/Users/yourname/code/shop/src/store.py`.", False),
        ("Read `/home/vscode/shop/src/store.py`.", False),
        ("Read `/Users/kestrel/code/other/src/app.py`.", False),
        ('```json\n{"file": "/Users/kestrel/code/shop/src/store.py"}\n```', False),
    ],
)
def test_a_path_through_someones_home(project, body, is_reported):
    expected = [("path-not-shared", 5)] if is_reported else []
    assert found(project, {SKILL: skill(body), "src/store.py": ""}) == expected


def test_a_prompt_is_told_of_a_file_that_a_commit_deleted(project):
    commit(write(project, {COMMAND: "Read `src/old.py`.\n\nRead `src/any.py`.\n", "src/old.py": "", "src/a.py": ""}))
    (project / "src/old.py").unlink()
    commit(project)
    assert [(finding.rule, finding.line) for finding in api.lint().findings] == [("stale-path", 1)]


def test_a_prompt_is_told_of_a_missing_part_of_the_set_up(project):
    body = "Follow `.claude/rules/git.md`.\n\nA skill is `.claude/skills/name/SKILL.md`.\n"
    assert found(project, {COMMAND: body}) == [("stale-path", 1)]


def test_a_file_that_the_history_does_not_know_is_minor_unless_it_is_run(project):
    text = "See `src/old.py`.\n\nSee `src/next.py`.\n\n```sh\npython src/run.py\n```\n"
    commit(write(project, {"CLAUDE.md": text, "src/old.py": "", "src/a.py": ""}))
    (project / "src/old.py").unlink()
    commit(project)
    report = api.lint()
    assert ([finding.line for finding in report.findings], report.minor) == ([1, 6], 1)
