"""What lint leaves unsaid, says once, or says from memory."""

import io
import json

import pytest

from gatewright import api
from gatewright.text.globs import matches
from support.files import commit, git, snapshot, write
from support.linting import SKILL, findings, found, skill

KIT = {".claude-plugin/plugin.json": '{"name": "kit"}', "skills/tidy/SKILL.md": skill()}
NO_DESCRIPTION = "---\nname: x\n---\nBody.\n"
CUT = skill(header="description: Posts to #releases.")


@pytest.fixture
def house(project):
    files = {
        f".claude/skills/s{n}/SKILL.md": skill(header=f"description: Job {n}.\ntriggers: [a]", name=f"s{n}")
        for n in range(50)
    }
    return write(project, files | {SKILL: CUT})


def test_repeats_are_shown_once_and_counted(house, cli):
    shown = cli("lint").out
    assert shown.count("[unknown-key]") == 1 and "and 39 more in 39 files" in shown
    assert shown.splitlines()[-4:-2] == ["    1 error   value-cut-by-comment", "   50 warning unknown-key"]
    assert cli("lint", "--all").out.count("[unknown-key]") == 50
    assert len(json.loads(cli("lint", "--format", "json").out)["findings"]) == 51


def test_a_group_of_dead_links_names_each_target(project, cli):
    write(project, {SKILL: skill("\n\n".join(f"See [it](gone{n}.md)." for n in range(5)))})
    shown = cli("lint").out
    assert shown.count("[broken-link]") == 1 and all(f"`gone{n}.md`" in shown for n in range(5))


def test_errors_only_still_counts_warnings(house, cli):
    shown = cli("lint", "--errors-only")
    assert shown.status == 1 and "unknown-key" not in shown.out and "50 warnings (not shown)" in shown.out
    (house / SKILL).unlink()
    assert (cli("lint", "-q").status, cli("lint", "-q", "--strict").status) == (0, 1)


@pytest.mark.parametrize(
    "folder",
    ["tests/fixtures/a/.claude", "test/data", "src/__fixtures__/.claude", "testdata", "docs/ja-JP", "i18n/de", "zh-CN"],
)
def test_fixtures_and_translations_are_left_out_unless_named(project, folder):
    assert found(project, KIT | {f"{folder}/skills/x/SKILL.md": CUT + "See [it](gone.md).\n"}) == []
    assert "broken-link" in [finding.rule for finding in api.lint(folder).findings]


@pytest.mark.parametrize("folder", ["skills/test", "docs/ai/skills/x", "skills/fixtures", "skills/testing/e2e"])
def test_a_skill_may_be_called_like_a_fixture(project, folder):
    assert found(project, {f"{folder}/SKILL.md": CUT}) == [("value-cut-by-comment", 3)]


@pytest.mark.parametrize("folder", [".cursor", "extras/more", "templates/windsurf"])
def test_what_no_known_host_loads_has_only_its_references_checked(project, folder):
    files = {f"{folder}/skills/compact/SKILL.md": CUT + "See [it](gone.md).\n"} | (KIT if "extras" in folder else {})
    commit(project)
    assert found(project, files) == [("broken-link", 6)]


@pytest.mark.parametrize(
    ("line", "is_dead"),
    [
        ("Create routes: [routes](routes.md)", True),
        ("Create routes as in [routes](routes.md).", True),
        ("Add a route → [routes](routes.md)", True),
        ("Write tests according to [the guide](routes.md).", True),
        ("Clone the settings first.\n\nRun `python scripts/sort.py`.", True),
        ("See https://github.com/a/b.\n\nRun `python scripts/sort.py`.", True),
        ("Create [routes.md](routes.md).", False),
        ("Write the findings to [routes.md](routes.md).", False),
        ("Run `git clone URL`.\n\nRun `python scripts/sort.py`.", False),
    ],
)
def test_a_verb_excuses_only_the_file_that_it_makes(project, line, is_dead):
    assert bool(found(project, {SKILL: skill(line)})) == is_dead


def test_a_command_that_opens_the_skill_hides_it_on_purpose(project):
    assert found(project, KIT | {"commands/tidy.md": "Follow `skills/tidy/SKILL.md`.\n"}) == []


def test_a_marketplace_entry_names_the_skills_of_its_plugin(project):
    entry = {"name": "kit", "source": "./kit", "skills": ["./a", "./b"]}
    shop = json.dumps({"name": "shop", "owner": {"name": "Team"}, "plugins": [entry]})
    files = {"kit/a/SKILL.md": skill("Run /kit:b, not /kit:gone.", name="a"), "kit/b/SKILL.md": skill(name="b")}
    [finding] = findings(project, files | {".claude-plugin/marketplace.json": shop})
    assert "kit:gone" in finding.message


def test_a_baseline_knows_a_size_finding_after_an_edit(project, cli):
    lines = "".join(f"Step {number} of the job.\n" for number in range(1700))
    write(project, {SKILL: skill(lines), "AGENTS.md": lines * 2})
    write(project, {"gatewright.yaml": "lint:\n  rules: {lost-at-compaction: warning}\n"})
    assert "has 2 more" in cli("lint", "--baseline", "known.json", "--write-baseline").out
    write(
        project, {SKILL: skill("A new first line, and a long one.\n" + lines), "AGENTS.md": "Short.\n" * 9 + lines * 2}
    )
    assert cli("lint", "--strict", "--baseline", "known.json").status == 0
    write(project, {".claude/skills/other/SKILL.md": skill(lines, name="other")})
    assert cli("lint", "--strict", "--baseline", "known.json").status == 1


def pipe(monkeypatch, text):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


@pytest.mark.parametrize(
    ("path", "text", "rule"),
    [
        (SKILL, CUT, "value-cut-by-comment"),
        (".claude/settings.json", '{"verbose": "yes"}', "settings-voided"),
        ("CLAUDE.md", "See @docs/gone.md\n", "broken-import"),
        (".claude/skills/a/b/SKILL.md", skill(), "file-never-read"),
    ],
)
def test_standard_input_is_judged_by_where_it_would_lie(project, cli, monkeypatch, path, text, rule):
    pipe(monkeypatch, text)
    [piped] = json.loads(cli("lint", "-", "--stdin-filename", path, "--format", "json").out)["findings"]
    assert snapshot(project) == {} and (piped["path"], piped["rule"]) == (path, rule)
    assert api.lint(texts={path: text}).findings == findings(project, {path: text})


def test_text_from_memory_is_seen_from_other_files(project):
    write(project, {SKILL: skill("See [it](guide.md#order)."), ".claude/skills/tidy/guide.md": "# Other\n"})
    assert api.lint(".", texts={".claude/skills/tidy/guide.md": "# Order\n"}).findings == []
    assert [finding.rule for finding in api.lint().findings] == ["broken-anchor"]


def test_standard_input_is_repaired_to_standard_output(project, monkeypatch, capfd):
    from gatewright.cli import run

    before = snapshot(write(project, {SKILL: skill()}))
    pipe(monkeypatch, CUT)
    assert run(["lint", "-", "--stdin-filename", SKILL, "--fix"]) == 0
    assert capfd.readouterr().out == CUT.replace("Posts to #releases.", '"Posts to #releases."')
    assert snapshot(project) == before


def test_standard_input_needs_a_name(project, cli):
    outcome = cli("lint", "-")
    assert outcome.status == 2 and "--stdin-filename" in outcome.err


def test_claude_md_is_no_command(project):
    assert api.lint(write(project, {"CLAUDE.md": "The fee is $1 per run.\n"}) / "CLAUDE.md").kinds == {
        "instruction file": 1
    }


def test_a_file_that_a_clone_lacks_by_design_is_no_fault(project):
    files = {"CLAUDE.md": "Read @CLAUDE.local.md, [the build](dist/a.md) and [ours](lib/a.md).\n"}
    commit(write(project, files | {".gitignore": "CLAUDE.local.md\ndist/\n"}))
    assert found(project, {}) == [("broken-link", 1)]
    (project / "lib").mkdir()
    git(project, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    assert found(project, {}) == []


def test_a_second_key_in_json_loses_the_first(project):
    text = '{\n"permissions": {"deny": ["Read(.env)"]},\n"permissions": {"allow": ["Read"]}\n}'
    assert found(project, {".claude/settings.json": text}) == [("duplicate-key", 2)]


@pytest.mark.parametrize(
    ("pattern", "path", "fits"),
    [
        ("v[1-3]", "a/v2/x.md", True),
        ("v[1-3]", "a/v4/x.md", False),
        ("[!a]*/x.md", ".claude/x.md", True),
        ("{a,b}/**", "b/c/d", True),
        ("a/*.md", "a/b/c.md", False),
        ("./a/", "a/b", True),
    ],
)
def test_patterns(pattern, path, fits):
    assert matches(path, pattern) == fits


def hook(**fields):
    return {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "true"} | fields]}]}}


def server(**fields):
    return {"mcpServers": {"a": {"command": "node"} | fields}}


@pytest.mark.parametrize(
    ("faulty", "sound", "advice"),
    [
        (
            {"permissions": {"allow": ["bash(npm test)"]}},
            {"permissions": {"allow": ["Bash(npm test)"]}},
            "`Bash(npm test)`",
        ),
        (
            {"permissions": {"allow": ["Bash(npm run a)"], "deny": ["Bash(npm:*)"]}},
            {"permissions": {"allow": ["Bash(npmx a)"], "deny": ["Bash(npm:*)"]}},
            "Narrow",
        ),
        ({"model": "sonet"}, {"model": "our-gateway"}, "`sonnet`"),
        (
            {"statusLine": {"type": "command", "command": "sh .claude/a.sh"}},
            {"statusLine": {"type": "command", "command": "sh ~/a.sh"}},
            "Add the script",
        ),
        (hook(timeout=10000), hook(timeout=600), "`10`"),
        (
            hook(command="jq -r .file_path"),
            hook(command="jq .tool_input | jq -r .file_path"),
            "`.tool_input.file_path`",
        ),
        (server(env={"A": "$MY_TOKEN"}), server(env={"A": "${MY_TOKEN}"}), "`${MY_TOKEN}`"),
        (server(args=["./a.js"]), server(args=["--cwd", "tools", "./a.js"]), "Correct the path"),
        (server(args=["./a.js"], cwd="tools"), server(args=["a"], cwd="tools"), "ignores `cwd`"),
    ],
)
def test_a_slip_and_its_look_alike(project, faulty, sound, advice):
    path = ".mcp.json" if "mcpServers" in faulty else ".claude/settings.json"
    commit(project)
    [finding] = api.lint(texts={path: json.dumps(faulty)}).findings
    assert advice in finding.help and api.lint(texts={path: json.dumps(sound)}).findings == []
