"""The user's settings files: nothing of them is copied, opened up or lost."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import strategies as st

from gatewright.install import jsonc, settings
from support.files import git, snapshot, write
from support.released import Released
from support.seeded import given

TOKEN = "made-up-token-4711"
PRIVATE = f'{{\r\n\t"env": {{ "TOKEN": "{TOKEN}" }},\r\n\t"hooks": {{"Stop": []}}\r\n}}'
GROUP = {"matcher": "Write", "hooks": [{"type": "command", "command": "'a//b/gatewright/bin/gatewright' hook"}]}
HOOKS = {"Stop": [GROUP], "PreToolUse": [GROUP]}
PATH = Path("settings.json")
SHAPES = [
    "",
    "{ }",
    '{ "url" : "http://a/*b*/" }',
    '{ "hooks" : { } , "a" : [ 1 , { } ] }',
    '{ "hooks" : { "Stop" : [ ] } }',
    '{ "hooks" : { } , "hooks" : { "Stop" : [ { "hooks" : [ ] } , 3 ] , "Other" : [ ] } }',
]
GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", "\n\n  ", ' // "a", }\n', "/* ], */", "// b\r\n  "])


def holders_of_the_token(folder):
    return [name for name, data in snapshot(folder).items() if data and TOKEN.encode() in data]


def meaning(text):
    return json.loads(jsonc.without_comments(text).removeprefix("\ufeff"))


@given(st.sampled_from(SHAPES), st.sampled_from(["", "\ufeff"]), st.data())
def test_taking_hooks_out_undoes_putting_them_in(shape, mark, data):
    text = mark + "".join(data.draw(GAPS) + token for token in [*shape.split(), ""])
    empty = settings.empty_parts(PATH, text)
    merged = settings.with_hooks(PATH, text, HOOKS, empty)
    assert [meaning(merged)["hooks"][event][-1] for event in HOOKS] == [GROUP, GROUP]
    assert settings.with_hooks(PATH, merged, HOOKS, empty) == merged
    assert settings.without_hooks(PATH, merged, empty) == text


def test_a_comment_written_among_our_hooks_stays():
    merged = settings.with_hooks(PATH, '{"a": 1}', HOOKS, []).replace('"Write",', '"Write", // mine', 1)
    left = settings.without_hooks(PATH, merged, [])
    assert "// mine" in left and meaning(left) == {"a": 1}


def test_geminis_comments_and_privacy_survive(home, cli):
    text = f'// Mine\n{{\n    "token": "{TOKEN}" // private\n    /* more */\n}}\n'
    path = write(home, {".gemini/settings.json": text}) / ".gemini/settings.json"
    path.chmod(0o600)
    assert cli("install", "--host", "gemini").status == 0
    assert f'"{TOKEN}", // private\n    /* more */\n    "hooks": {{' in path.read_text()
    assert holders_of_the_token(home) == [".gemini/settings.json"] and path.stat().st_mode & 0o777 == 0o600
    assert cli("uninstall", "--host", "gemini").status == 0
    assert path.read_text() == text and path.stat().st_mode & 0o777 == 0o600


def test_comments_are_named_where_the_host_would_ignore_the_file(project, cli):
    before = snapshot(write(project, {".claude/settings.json": "{} // mine\n"}))
    refusal = cli("install", "--project", ".")
    assert refusal.status == 1 and "has comments" in refusal.err and snapshot(project) == before


def test_the_personal_settings_file_is_never_staged(notes, cli):
    before = snapshot(notes)
    cli("install", "--project", ".")
    added = git(notes, "ls-files", "--others", "--exclude-standard")
    assert (notes / ".claude/settings.local.json").exists() and "settings.json" in added and ".local" not in added
    cli("uninstall", "--project", ".")
    assert snapshot(notes) == before


@pytest.mark.parametrize("steps", [["install", "uninstall"], ["uninstall"]], ids=" ".join)
def test_an_install_by_the_released_commit_is_cleaned_up(project, home, tmp_path, cli, steps):
    before = snapshot(write(project, {".claude/settings.json": PRIVATE}))
    released = Released(tmp_path / "released")
    released.run("install", "--project", ".")
    assert ".claude/gatewright/manifest.json" in holders_of_the_token(project)
    assert "manifest.json contains a copy of settings.json" in cli("doctor").out
    first = cli(steps[0], "--project", ".")
    assert first.status == 0 and "replace any token" in first.out and "kept" not in first.out
    assert holders_of_the_token(project) == [".claude/settings.json"]
    for step in steps[1:]:
        assert cli("doctor").status == 0 and cli(step, "--project", ".").status == 0
    assert snapshot(project) == before and snapshot(home) == {}


def test_an_upgrade_names_another_hosts_old_manifest(home, project, tmp_path, cli):
    before = snapshot(write(home, {".gemini/settings.json": PRIVATE}))
    Released(tmp_path / "released").run("install", "--host", "claude-code", "--host", "gemini")
    upgrade = cli("install")
    assert upgrade.status == 0 and "run `gatewright install --host gemini` again" in upgrade.out
    cli("uninstall", "--host", "claude-code", "--host", "gemini")
    assert snapshot(home) == before


DIE_AT = """
import os, signal, sys
from gatewright.__main__ import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the suite may have been started with nohup
name, ending = sys.argv.pop(1), int(sys.argv.pop(1))
setattr(os, name, lambda *arguments: os.kill(os.getpid(), ending))
sys.exit(main())
"""


def temporary_files(folder):
    return [path.name for path in folder.rglob("*") if path.suffix in (".tmp", ".new", ".old")]


@pytest.mark.parametrize(
    ("call", "ending", "is_left"),
    [
        ("utime", signal.SIGTERM, False),
        ("replace", signal.SIGHUP, False),
        ("fsync", signal.SIGKILL, not hasattr(os, "O_TMPFILE")),
        ("replace", signal.SIGKILL, True),
        ("utime", signal.SIGKILL, True),
    ],
)
def test_a_killed_install_leaves_nothing_that_the_next_run_does_not_remove(home, cli, call, ending, is_left):
    command = [sys.executable, "-c", DIE_AT, call, str(int(ending)), "install"]
    done = subprocess.run(command, env={"HOME": str(home)}, capture_output=True, text=True)
    assert done.returncode in (130, -ending) and done.stderr == ""
    assert bool(temporary_files(home)) == is_left
    if is_left:
        cli("uninstall")
        assert temporary_files(home) == []


def test_a_clone_with_other_line_ends_is_mended(project, cli):
    cli("install", "--project", ".")
    launcher = project / ".claude/gatewright/bin/gatewright"
    sound = launcher.read_bytes()
    launcher.write_bytes(sound.replace(b"\n", b"\r\n"))
    launcher.chmod(0o644)
    shutil.rmtree(project / ".claude/gatewright/runtime")
    assert cli("install", "--project", ".").status == 0
    assert launcher.read_bytes() == sound and os.access(launcher, os.X_OK)
