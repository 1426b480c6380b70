"""Where an install succeeds and its hook might not run: the edit is held, or else the person is told."""

import json
import shutil

import pytest

from gatewright.install import obstacles, runtime
from support import client_rig as rig
from support.conversation import WITH_THE_TOOL
from support.doctoring import outcome, put_on_path
from support.files import snapshot, write
from support.routes import set_up

VOID = '{"includeCoAuthoredBy": "false"}'
ASKED = "feature, denies an edit before approval"


@pytest.fixture(autouse=True)
def client_on_path(home, monkeypatch):
    put_on_path(home, monkeypatch)


def spoil(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | json.loads(VOID)))


def test_a_linked_skills_folder_is_held(home, notes, tmp_path, cli):
    write(home, {".claude/settings.json": VOID})  # which is nothing to a hook in skills/
    (tmp_path / "dotfiles").mkdir()
    (home / ".claude/skills").symlink_to(tmp_path / "dotfiles")
    assert cli("install").status == 0 and ASKED in cli("doctor").out
    assert outcome(home, notes) == "held"
    cli("uninstall")
    assert (home / ".claude/skills").is_symlink() and snapshot(tmp_path / "dotfiles") == {}


def test_a_projects_install_is_held_from_a_subfolder(home, notes, cli, monkeypatch):
    assert cli("install", "--project", notes).status == 0
    monkeypatch.chdir(notes / "tests")
    assert ASKED in cli("doctor").out and outcome(home, notes / "tests") == "held"
    (notes / ".claude/settings.local.json").unlink()  # as in a fresh clone
    report = cli("doctor")
    assert (
        report.status == 1
        and "started in a subfolder" in report.out
        and "let an edit through before approval" in report.out
    )
    assert outcome(home, notes / "tests") == "warned"


def test_a_project_that_is_no_repository_is_told_of_subfolders(home, project, cli):
    assert "below it no hook runs" in cli("install", "--project", project).out
    (project / "below").mkdir()
    assert ASKED in cli("doctor").out and outcome(home, project / "below") == "warned"


def test_a_voided_settings_file(home, notes, cli):
    write(notes, {".claude/settings.json": VOID})
    installed = cli("install", "--project", notes)
    assert installed.status == 1 and "ignores all of" in installed.out and "includeCoAuthoredBy" in installed.out
    assert outcome(home, notes) == "held"  # by the personal file
    spoil(notes / ".claude/settings.local.json")
    report = cli("doctor")
    assert (
        report.status == 1
        and report.out.count("ignores all of") == 2
        and "let an edit through before approval" in report.out
    )
    assert outcome(home, notes) == "warned"


@pytest.mark.parametrize(
    "policy", [{"allowManagedHooksOnly": True}, {"strictKnownMarketplaces": []}], ids=lambda policy: next(iter(policy))
)
def test_a_managed_policy(home, notes, cli, monkeypatch, policy):
    flags = ["--managed-settings", json.dumps(policy)]
    put_on_path(home, monkeypatch, *flags)
    write(obstacles.MANAGED_FOLDER, {"managed-settings.json": json.dumps(policy)})
    installed = cli("install")
    assert installed.status == 1 and next(iter(policy)) in installed.out and "administrator" in installed.out
    assert outcome(home, notes, *flags) == "warned"
    shutil.rmtree(obstacles.MANAGED_FOLDER)  # a policy from the registry or a profile is in no file
    report = cli("doctor")
    assert report.status == 1 and "ran none of Gatewright's hooks" in report.out
    if "--project" in installed.out:
        assert cli("install", "--project", notes).status == 0 and outcome(home, notes, *flags) == "held"


@pytest.mark.parametrize("route", ["user", "plugin"])
def test_doctor_spends_nothing_and_changes_nothing(home, notes, tmp_path, cli, monkeypatch, route):
    monkeypatch.setenv("PATH", f"{home.parent / 'bin'}:{WITH_THE_TOOL}")
    with rig.ScriptedApi(rig.script()) as gateway:
        mine = {"Stop": [{"hooks": [{"type": "command", "command": f"touch '{tmp_path}/ran'"}]}]}
        theirs = {"env": gateway.variables, "apiKeyHelper": f"touch '{tmp_path}/key'", "hooks": mine}
        set_up(route, home, notes)
        path = home / ".claude/settings.json"
        path.write_text(json.dumps(obstacles.read_object(path) | theirs))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", gateway.variables["ANTHROPIC_BASE_URL"])
        assert cli("doctor", "--quick").status == 0 and not (tmp_path / "ran").exists()
        before = snapshot(home), snapshot(notes)
        report = cli("doctor")
    assert report.status == 0 and report.out.index("Your own hooks will run") < report.out.index(ASKED)
    assert (tmp_path / "ran").exists() and not (tmp_path / "key").exists() and gateway.requests == []
    assert (snapshot(home), snapshot(notes)) == before


def test_doctor_does_not_take_another_hooks_refusal_for_proof(home, notes, cli):
    set_up("user", home, notes)
    refusal = [{"hooks": [{"type": "command", "command": "echo Not today >&2; exit 2"}]}]
    write(home, {".claude/settings.json": json.dumps({"hooks": {"UserPromptSubmit": refusal}})})
    report = cli("doctor")
    assert report.status == 1 and "nothing is proved" in report.out and "Not today" in report.out


def test_install_catches_a_runtime_that_cannot_import(cli, monkeypatch):
    whole = runtime._runtime_files()
    with monkeypatch.context() as patch:
        patch.setattr(runtime, "_runtime_files", lambda: whole | {"rpds/__init__.py": b"import built_for_another\n"})
        broken = cli("install")
    assert broken.status == 1 and "cannot load" in broken.out and "built_for_another" in broken.out
    assert cli("install").status == 0
