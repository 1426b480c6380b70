"""`lint --base`: what a change brought, and the mentions of what it removed."""

import json
import os
import shutil

import pytest

from gatewright import api
from support.files import commit, git, snapshot, write
from support.linting import SKILL, skill

OTHER = ".claude/skills/other/SKILL.md"
FAULTY = "Sort the entries by date, with the newest first.\n\nSee [the guide](gone.md).\n\nThen stop."
KIT = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    "skills/ship/SKILL.md": skill("Tag the release, and push the tag.", "description: Tidies the changelog.", "ship"),
    "skills/keep/SKILL.md": skill(header="description: Stays.", name="keep"),
    "commands/sync-notes.md": "---\ndescription: Syncs.\n---\nSync.\n",
    "agents/checker.md": "---\nname: checker\ndescription: Checks.\n---\nCheck.\n",
}


def new(*paths, **options):
    findings = api.lint(*paths, base="main", **options).findings
    return [(finding.path, finding.line, finding.rule) for finding in findings]


def branch(project, files):
    commit(write(project, files))
    git(project, "checkout", "-qb", "work")


def remove_from_kit(project, files):
    branch(project, KIT | files)
    git(project, "rm", "-qr", "skills/ship", "commands", "agents")


@pytest.mark.parametrize(
    "after",
    [
        {SKILL: skill("A new line.\n\n" + FAULTY)},
        {SKILL: skill(FAULTY.replace("See", "Now read"))},
        {SKILL: skill(FAULTY).replace("\n", "\r\n")},
        {OTHER: skill(FAULTY.replace("See", "Read"), "description: Tidies the changelog.", "other")},
        {SKILL: skill("Read [more](more.md)."), SKILL.replace("SKILL", "more"): FAULTY},
    ],
    ids=["lower", "reworded", "crlf", "renamed", "to another file"],
)
def test_a_finding_that_moved_is_not_new(project, after):
    branch(project, {SKILL: skill(FAULTY)})
    shutil.rmtree(project / ".claude")
    write(project, after)
    assert len(api.lint().findings) == 1 and new() == []


def test_a_copy_of_an_old_finding_is_new(project):
    branch(project, {SKILL: skill(FAULTY)})
    write(project, {SKILL: skill("See [the guide](gone.md).\nFirst.\n\n" + FAULTY)})
    write(project, {OTHER: skill(FAULTY, "description: Other.", name="other")})
    assert new() == [(OTHER, 7, "broken-link"), (SKILL, 5, "broken-link")]
    assert new(OTHER) == [(OTHER, 7, "broken-link")]


def test_what_the_change_causes_in_an_unchanged_file_is_new(project, cli):
    guide = SKILL.replace("SKILL", "guide")
    branch(project, {SKILL: skill("See [a](guide.md) and [b](gone.md)."), guide: ""})
    (project / guide).unlink()
    outcome = cli("lint", "--base", "main")
    assert outcome.status == 1 and "`guide.md` does not" in outcome.out and "`gone.md`" not in outcome.out
    assert "new since main" in outcome.out and "already had 1 more" in outcome.out
    assert json.loads(cli("lint", "--base=main", "--format=json").out)["base"]["left_out"] == 1


def test_the_base_is_where_the_branch_began(project):
    branch(project, {SKILL: skill(FAULTY), "README.md": "Type `/other`.\n"})
    git(project, "checkout", "-q", "main")
    commit(write(project, {SKILL: skill(), OTHER: skill(name="other")}))
    git(project, "checkout", "-q", "work")
    assert new() == []


def test_a_warning_that_becomes_an_error_is_new_and_a_bad_old_configuration_is_no_obstacle(project):
    branch(project, {SKILL: skill("A\u200b b."), "gatewright.yaml": "lnit: {}\n"})
    write(project, {"gatewright.yaml": "lint: {}\n"})
    assert new() == []
    write(project, {"gatewright.yaml": "lint: {rules: {invisible-character: error}}\n"})
    assert new() == [(SKILL, 5, "invisible-character")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", "Then type /ship."),
        ("README.md", "\ufeffRun `/kit:ship v2`.\r\n"),
        ("README.md", "```\n/sync-notes\n```"),
        ("README.md", "## Skills\n\n- **ship** - Releases."),
        ("README.md", "| Agent | Job |\n| --- | --- |\n| checker | Checks |"),
        ("README.md", "Use the ship skill."),
        ("README.md", "Try `sync-notes` too."),
        ("README.md", "Run /ship to list what was removed."),
        ("README.md", "Copy it to `~/.claude/skills/ship`."),
        ("README.md", "```\nkit/\n├── skills/\n│   ├── keep/\n│   │   └── SKILL.md\n│   └── ship/  # Tags\n```"),
        ("README.md", "```\n~/.claude/commands/\n|-- sync-notes.md\n```"),
        ("docs/changes.md", "# Making changes\n\nType `/ship`."),
        ("legacy-tools/README.md", "Type `/ship`."),
        ("docs/guide.rst", "See ../commands/sync-notes.md."),
        ("skills/keep/SKILL.md", skill("See [it](../ship/SKILL.md).", name="keep")),
        ("skills/keep/SKILL.md", skill('```\nTask(subagent_type="checker")\n```', name="keep")),
        ("skills/keep/SKILL.md", skill(header="description: A.\nallowed-tools: Skill(ship)", name="keep")),
        ("docs/example.md", "---\nskills:\n  - keep\n  - ship\n---\n"),
        (".claude/agents/mine.md", "---\nname: mine\ndescription: A.\nskills: [ship]\n---\nGo.\n"),
        (".claude/settings.json", '{"permissions": {"deny": ["Skill(ship *)"]}}'),
        (".claude/settings.json", '{"permissions": {"deny": ["Agent(checker)"]}}'),
        (".claude/settings.json", '{"permissions": {"deny": ["Agent(kit:checker)"]}}'),
        ("hooks/hooks.json", '{"hooks": {"SubagentStop": [{"matcher": "a|checker", "hooks": []}]}}'),
        ("hooks/start.sh", 'cat "${CLAUDE_PLUGIN_ROOT}/skills/ship/SKILL.md"'),
        ("hooks/start.sh", 'echo "Next, run /ship"'),
        ("hooks/guard.py", 'if event["agent_type"] == "checker":'),
        (".github/workflows/ci.yml", 'prompt: "/ship"'),
        ("package.json", '{"files": ["./skills/ship"]}'),
    ],
)
def test_a_mention_of_what_was_removed_is_reported_once(project, path, text):
    remove_from_kit(project, {path: text})
    assert [found_in for found_in, _, _ in new()] == [path]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("README.md", "```\n├── skills/\n│   └── keep/\n└── src/\n    └── ship/\n```"),
        ("README.md", "We ship on Fridays, after the spell checker. Run `ship` or the ship command."),
        ("README.md", "POST /ship, the `/ship` route, [a](/ship), `/ship/1`, `/api/ship` and https://a.dev/ship."),
        ("README.md", "Run `/shipping`, `/ship-it`, `/other:ship` or `npm run kit:ship`."),
        (
            "README.md",
            "See `src/ship/a.py`, `lib/commands/sync-notes.md` and https://github.com/a/b/tree/main/skills/ship",
        ),
        ("README.md", "Install the `sync-notes` CLI, and check `sync-notes`."),
        ("README.md", "## Steps\n\n- ship: on Friday"),
        ("README.md", "## Changelog\n\n### Added\n\n- `/ship`"),
        ("README.md", "`/release` (formerly `/ship`)"),
        ("README.md", "<!-- gatewright: ignore removed-name -->\nType `/ship`."),
        ("docs/changes.md", "## [1.2.0] - 2025-01-02\n\n- Added `/ship`."),
        ("skills/keep/CHANGELOG.md", "Added `/ship`."),
        ("CHANGELOG.md", "Added `/ship`, in skills/ship/SKILL.md."),
        ("docs/plans/2025-01-02-first.md", "Add `/ship`."),
        ("src/app.js", 'app.get("/ship", handler); fetch("/sync-notes")'),
        ("tests/fixtures/a.md", "Type `/ship`."),
        ("hooks/hooks.json", '{"hooks": {"Notification": [{"matcher": "checker", "hooks": []}]}}'),
    ],
)
def test_a_look_alike_is_no_mention(project, path, text):
    remove_from_kit(project, {path: text})
    assert new() == []


def test_a_bare_name_is_found_in_a_file_that_had_marked_it_as_one(project):
    bare = "Then sync-notes pushes, and we ship.\n"
    remove_from_kit(project, {"README.md": f"Type `/sync-notes` or `/ship`.\n{bare}", "docs/other.md": bare})
    write(project, {"README.md": bare})
    assert new() == [("README.md", 1, "removed-name")]


def test_a_rename_gives_the_new_name_and_may_be_told_of(project):
    branch(project, KIT | {"README.md": "Type `/kit:ship`.\n"})
    git(project, "mv", "skills/ship", "skills/release")
    write(project, {"skills/release/SKILL.md": KIT["skills/ship/SKILL.md"].replace("ship", "release")})
    write(project, {"docs/news-flash.md": "We renamed `/ship`.\n\n`/ship` -> `/release`\n"})
    assert [(finding.path, finding.help) for finding in api.lint("skills", base="main").findings] == [
        ("README.md", "Write `kit:release`.")
    ]


def test_a_renamed_file_is_searched_as_the_old_text_that_it_is(project):
    branch(project, {".claude/commands/tidy.md": "Type `/tidy` to list what was removed.\n"})
    git(project, "mv", ".claude/commands/tidy.md", ".claude/commands/sweep.md")
    assert new() == [(".claude/commands/sweep.md", 1, "removed-name")]


def test_a_clone_that_lacks_the_old_files_is_explained(project, cli):
    branch(project, {SKILL: skill(FAULTY)})
    blob = git(project, "rev-parse", f"HEAD:{SKILL}")
    (project / ".git/objects" / blob[:2] / blob[2:]).unlink()
    outcome = cli("lint", "--base", "main")
    assert outcome.status == 2 and "partial clone" in outcome.err


def test_a_command_that_becomes_a_skill_loses_only_its_path(project):
    branch(project, {".claude/commands/tidy.md": skill(), "README.md": "`/tidy`\n\n.claude/commands/tidy.md\n"})
    shutil.rmtree(project / ".claude")
    write(project, {SKILL: skill()})
    assert new() == [("README.md", 3, "removed-name")]


def test_another_projects_skill_neither_excuses_a_mention_nor_is_one(project):
    pack = {SKILL: skill(), "README.md": "Type `/tidy`.\n"}
    branch(project, {f"{folder}/{path}": text for folder in "ab" for path, text in pack.items()})
    shutil.rmtree(project / "a/.claude")
    assert new() == new("a") == [("a/README.md", 1, "removed-name")]


def test_a_skill_that_is_only_excluded_is_not_removed(project):
    branch(project, KIT | {"README.md": "Type `/ship`.\n"})
    write(project, {"gatewright.yaml": "lint: {exclude: [skills/ship/**]}\n"})
    assert new() == []


def test_only_new_findings_are_repaired(project, cli):
    old = skill(header="description: Posts to #releases.")
    branch(project, {SKILL: old})
    write(project, {OTHER: skill(header="description: Posts to #news.", name="other")})
    assert cli("lint", "--base", "main", "--fix").status == 0
    assert (project / SKILL).read_text() == old and '"Posts to #news."' in (project / OTHER).read_text()


@pytest.mark.skipif(os.name == "nt", reason="the traps are shell scripts")
def test_nothing_is_run_and_nothing_is_touched(project, tmp_path, monkeypatch, cli):
    remove_from_kit(project, {".gitattributes": "*.md filter=trap diff=trap\n", "README.md": "`/ship`", SKILL: "---\n"})
    trap = write(tmp_path, {"traps/post-index-change": f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n"}) / "traps"
    (trap / "post-index-change").chmod(0o755)
    for key in ("filter.trap.smudge", "filter.trap.clean", "diff.trap.textconv", "core.fsmonitor"):
        git(project, "config", key, str(trap / "post-index-change"))
        git(project, "config", "--global", key, str(trap / "post-index-change"))
    git(project, "config", "core.hooksPath", str(trap))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))  # as in a commit hook
    before = snapshot(project)
    assert new() == [("README.md", 1, "removed-name")] and cli("inspect", "--base", "main").status == 0
    assert snapshot(project) == before and not (tmp_path / "ran").exists()


def test_what_lies_in_a_submodule_or_behind_a_link_is_not_new(project, tmp_path):
    commit(write(tmp_path / "shared", {"SKILL.md": skill(FAULTY)}))
    commit(project)
    git(project, "-c", "protocol.file.allow=always", "submodule", "add", str(tmp_path / "shared"), "a/skills/tidy")
    (project / ".claude/skills").mkdir(parents=True)
    (project / ".claude/skills/tidy").symlink_to("../../../shared")
    branch(project, {})
    assert len(api.lint().findings) == 2 and new() == []


def test_a_base_that_cannot_be_used_is_explained(project, tmp_path, cli):
    write(project, {SKILL: skill()})
    assert "not in a git repository" in cli("lint", "--base", "main").err
    branch(project, {})
    git(project, "commit", "--allow-empty", "-m", "More")
    for ref in ("nope", "", "--output=x"):
        outcome = cli("lint", f"--base={ref}")
        assert outcome.status == 2 and f"no commit `{ref}`" in outcome.err

    clone = tmp_path / "clone"
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", project.as_uri(), "clone")
    assert "Did you mean `origin/main`?" in cli("lint", clone, "--base", "main").err
    for ref in ("origin/main", "HEAD~1"):
        outcome = cli("lint", clone, "--base", ref)
        assert outcome.status == 2 and "git fetch --unshallow" in outcome.err


@pytest.mark.parametrize(
    ("rule", "is_dead"),
    [
        ("Skill(kit:old-job)", True),
        ("Skill(kit:old-job *)", True),
        ("Agent(kit:ship)", True),
        ("Skill(kit:ship)", False),
        ("Skill(kit:sync:*)", False),
        ("Skill(kit:*)", False),
        ("Agent(kit:checker)", False),
        ("Skill(other:job)", False),
        ("Skill(job)", False),
    ],
)
def test_a_rule_for_a_name_that_the_plugin_lacks_needs_no_base(project, rule, is_dead):
    write(project, KIT | {".claude/settings.json": json.dumps({"permissions": {"deny": [rule]}})})
    assert [finding.rule for finding in api.lint().findings] == ["permission-matches-nothing"] * is_dead


def test_a_new_name_is_given_only_once_it_loads(project):
    def manifest(name):
        return {".claude-plugin/plugin.json": json.dumps({"name": "kit", "commands": [f"./commands/{name}/{name}.md"]})}

    def advice():
        return [(each.rule, each.help) for each in api.lint(base="main").findings if each.path.endswith("SKILL.md")]

    caller = {"skills/tidy/SKILL.md": skill("Then run `/kit:sync-notes`.")}
    branch(project, manifest("sync-notes") | caller | {"commands/sync-notes/sync-notes.md": "Sync the notes.\n"})
    (project / "commands/pull").mkdir()
    git(project, "mv", "commands/sync-notes/sync-notes.md", "commands/pull/pull.md")
    assert advice() == [("removed-name", "Write its new name, once Claude Code loads `commands/pull/pull.md`.")]
    write(project, manifest("pull"))
    assert advice() == [("removed-name", "Write `kit:pull`.")]
