import json
import os
import shutil

import pytest

from gatewright import api
from gatewright.install import installer, sources
from gatewright.install.manifest import digest
from gatewright.pack import PACK_FOLDERS
from support.files import REPOSITORY, snapshot, write
from support.homes import REAL_HOME, require_throwaway

PLAN = ".claude/skills/plan/SKILL.md"


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Switches the pack for one in which /plan and /approach have changed and /blueprint is gone."""

    def release():
        pack = tmp_path / "release"
        for folder in PACK_FOLDERS:
            shutil.copytree(REPOSITORY / folder, pack / folder)
        write(pack, {"skills/plan/SKILL.md": "New plan\n", "skills/approach/SKILL.md": "New approach\n"})
        shutil.rmtree(pack / "skills/blueprint")
        monkeypatch.setattr(sources, "pack_root", lambda: pack)

    return release


def test_the_suite_cannot_use_the_real_home(home):
    assert os.path.expanduser("~") == str(home) and "CLAUDE_CONFIG_DIR" not in os.environ
    with pytest.raises(AssertionError):
        require_throwaway(REAL_HOME)


def test_install_twice_then_uninstall(home, cli):
    first = cli("install")
    assert first.status == 0 and "hides" in first.out and "Shift+Tab" in first.out
    assert (home / PLAN).read_bytes() == (REPOSITORY / "skills/plan/SKILL.md").read_bytes()
    installed = snapshot(home)
    assert "up to date" in cli("install").out and snapshot(home) == installed
    assert cli("uninstall").status == 0 and snapshot(home) == {}
    assert "not installed" in cli("uninstall").out


def test_uninstall_leaves_the_users_files_and_empty_folders(home, cli):
    write(home, {".claude/skills/mine/SKILL.md": "Mine\n", ".claude/settings.json": "{ }"})
    (home / ".claude/commands").mkdir()
    before = snapshot(home)
    assert (cli("install").status, cli("uninstall").status) == (0, 0)
    assert snapshot(home) == before


def test_config_dir_is_honoured(home, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    cli("install")
    assert (tmp_path / "config/commands/feature.md").exists() and snapshot(home) == {}


def test_uninstall_names_the_hosts_that_it_leaves(cli):
    cli("install", "--host", "gemini")
    assert "--host gemini" in cli("uninstall").out


def test_dry_run_changes_nothing(home, cli):
    assert "write skills/plan/SKILL.md" in cli("install", "--dry-run").out
    assert snapshot(home) == {}


@pytest.mark.parametrize("theirs", [PLAN, ".claude/commands/plan.md", ".claude/skills/feature/SKILL.md"])
def test_a_clash_is_named_and_a_prefix_avoids_it(home, cli, theirs):
    before = snapshot(write(home, {theirs: "---\ndescription: Mine.\n---\nMine.\n"}))
    refusal = cli("install")
    assert refusal.status == 1 and theirs in refusal.err and "--prefix gw-" in refusal.err
    assert snapshot(home) == before
    assert cli("install", "--prefix", "gw-").status == 0
    assert "`gw-feature-guide`" in (home / ".claude/commands/gw-feature.md").read_text()
    feature = (home / ".claude/skills/gw-feature-guide/SKILL.md").read_text()
    assert "`/gw-feature approve`" in feature and "`gw-feature-brief`" in feature and "<folder>/plan.md" in feature
    assert [finding for finding in api.lint(home).findings if theirs not in finding.path] == []
    assert "up to date" in cli("install").out
    cli("uninstall")
    assert snapshot(home) == before


@pytest.mark.parametrize("prefix", ["../", "My ", "a" * 25])
def test_a_prefix_must_be_a_plain_name(home, cli, prefix):
    refusal = cli("install", "--prefix", prefix)
    assert refusal.status == 2 and "A prefix is" in refusal.err and snapshot(home) == {}


def test_a_file_in_the_way_of_a_folder_stops_the_install(home, cli):
    before = snapshot(write(home, {".claude/skills/plan": "Mine.\n"}))
    refusal = cli("install")
    assert refusal.status == 1 and "Nothing was installed" in refusal.err and snapshot(home) == before


def test_an_upgrade_keeps_what_the_user_changed(home, cli, next_release):
    cli("install")
    write(home, {PLAN: "My plan\n"})
    next_release()
    assert "kept skills/plan/SKILL.md" in cli("install").out
    assert (home / ".claude/skills/approach/SKILL.md").read_text() == "New approach\n"
    assert not (home / ".claude/skills/blueprint").exists()
    assert "kept skills/plan/SKILL.md" in cli("uninstall").out
    assert {name: data for name, data in snapshot(home).items() if data} == {PLAN: b"My plan\n"}


@pytest.mark.parametrize(
    ("command", "name"),
    [
        pytest.param("install", PLAN, id="changed-by-upgrade"),
        pytest.param("install", ".claude/skills/blueprint/SKILL.md", id="dropped-by-upgrade"),
        pytest.param("uninstall", PLAN, id="uninstall"),
    ],
)
def test_a_users_link_is_never_taken_for_our_file(home, tmp_path, cli, next_release, command, name):
    cli("install")
    # The link leads to the very bytes that were installed, so the hash alone would call it ours.
    link = home / name
    installed = link.read_bytes()
    target = link.rename(tmp_path / "in-my-dotfiles.md")
    link.symlink_to(target)
    next_release()

    outcome = cli(command)

    assert link.is_symlink()
    assert target.read_bytes() == installed
    assert outcome.status == 0
    assert f"kept {name.removeprefix('.claude/')}" in outcome.out


@pytest.mark.parametrize("then", ["install", "uninstall"])
def test_an_interrupted_install_can_be_finished_or_undone(home, cli, monkeypatch, then):
    real, budget = installer.write_atomically, iter(range(3))

    def failing(*arguments):
        if next(budget, None) is None:
            raise OSError("No space left on device")
        real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(installer, "write_atomically", failing)
        assert cli("install").status == 2
    assert cli(then).status == 0
    assert (home / PLAN).exists() == (then == "install")
    cli("uninstall")
    assert snapshot(home) == {}


@pytest.mark.parametrize("change", [{"version": 3}, {"files": {"../outside": []}}, {"files": 3}])
def test_a_manifest_that_cannot_be_trusted_stops_everything(home, cli, change):
    cli("install")
    path = home / ".claude/gatewright/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    before = snapshot(home)
    assert (cli("uninstall").status, cli("install").status) == (1, 1)
    assert snapshot(home) == before


def test_a_manifest_cannot_claim_a_file_by_its_absolute_path(home, cli):
    cli("install")
    mine = write(home, {"mine.md": "Mine.\n"}) / "mine.md"
    path = home / ".claude/gatewright/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"files": {str(mine): [digest(mine.read_bytes())]}}))
    assert "is damaged" in cli("uninstall").err and mine.exists()


@pytest.mark.parametrize(
    "original", [None, "", '\ufeff{\r\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}']
)
def test_a_projects_settings_get_their_very_bytes_back(project, cli, original):
    before = snapshot(write(project, {} if original is None else {".claude/settings.json": original}))
    cli("install", "--project", ".")
    merged = (project / ".claude/settings.json").read_text()
    cli("install", "--project", ".")
    assert (project / ".claude/settings.json").read_text() == merged and ("mine" in merged) == bool(original)
    assert api.lint(project).findings == []
    cli("uninstall", "--project", ".")
    assert snapshot(project) == before


def test_settings_changed_since_install_lose_only_our_hooks(project, cli):
    cli("install", "--project", ".")
    path = project / ".claude/settings.json"
    settings = json.loads(path.read_text()) | {"model": "opus"}
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "mine"})
    path.write_text(json.dumps(settings))
    cli("uninstall", "--project", ".")
    assert json.loads(path.read_text()) == {
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]},
        "model": "opus",
    }


@pytest.mark.parametrize("text", ["{oops", "[]", '{"hooks": {"Stop": 3}}'])
def test_settings_that_cannot_be_merged_stop_the_install(project, cli, text):
    before = snapshot(write(project, {".claude/settings.json": text}))
    assert cli("install", "--project", ".").status == 1 and snapshot(project) == before


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_a_link_to_settings_that_do_not_exist_yet_survives(home, tmp_path, cli, name):
    project = tmp_path / "linked"
    target = tmp_path / "dotfiles.json"
    link = project / ".claude" / name
    link.parent.mkdir(parents=True)
    link.symlink_to(target)
    assert cli("install", "--project", str(project)).status == 0
    assert "gatewright" in target.read_text()

    assert cli("uninstall", "--project", str(project)).status == 0

    assert link.is_symlink()
    assert json.loads(target.read_text()) == {}
