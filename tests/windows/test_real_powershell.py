"""The real PowerShell, on Linux: it does what the reader says, and it runs the hook's command."""

import json
import shutil
import subprocess

import pytest

from gatewright.install.launching import hook_command
from support import client_rig as rig
from support.conversation import Conversation, denied
from support.files import DATA, snapshot, write
from support.powershell import HARMLESS, WRITING
from support.routes import set_up
from support.sample_feature import START
from support.windows import POWERSHELL, needs_the_installs

pytestmark = needs_the_installs

QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}


@pytest.fixture
def powershell(home):
    def run(script, folder, text="", **variables):
        return subprocess.run(
            [POWERSHELL, "-NoProfile", "-NonInteractive", "-Command", script],
            cwd=folder,
            env={"HOME": str(home), "PATH": rig.SYSTEM_PATH, **QUIET, **variables},
            input=text,
            capture_output=True,
            text=True,
            timeout=200,
            check=True,
        )

    return run


def test_each_command_changes_the_files_that_the_reader_names(powershell, tmp_path):
    expected = WRITING | {command: set() for command in HARMLESS}
    folders = {command: tmp_path / str(number) for number, command in enumerate(expected)}
    for folder in folders.values():
        write(folder, {name: (DATA / "notes" / name).read_bytes() for name in ("DESIGN.md", "notes/cli.py")})
    before = snapshot(tmp_path / "0").items()
    cases = json.dumps([[str(folder), command] for command, folder in folders.items()])
    loop = "foreach ($case in ConvertFrom-Json $env:CASES) { Set-Location $case[0]; Invoke-Expression $case[1] }"
    assert powershell(loop, tmp_path, CASES=cases).stderr.replace("not a git repository", "").count("Exception") == 0
    changed = {
        command: {name for name, content in before ^ snapshot(folder).items() if content is not False}
        for command, folder in folders.items()
    }
    assert changed == expected


def test_every_form_of_the_hooks_command_finds_its_launcher_or_says_so(powershell, tmp_path):
    root = write(
        tmp_path / "it's $here \u2019", {"bin/a.cmd": '#!/bin/sh\necho "$@"', "bin/b.cmd": "#!/bin/sh\nexit 2"}
    )
    for launcher in (root / "bin").iterdir():
        launcher.chmod(0o755)
    commands = [
        hook_command(str(root / "bin/a"), ["--prefix=a:"]),
        hook_command("bin/a", ["--prefix=a:"], under="ROOT"),
        hook_command("bin/a", ["--prefix=a:"], under="BELOW", looks_upward=True),
        hook_command("bin/a", ["--prefix=a:"], looks_upward=True),
        hook_command("bin/b", [], under="ROOT"),
        hook_command("bin/gone", [], looks_upward=True),
    ]
    lines = powershell("\n".join(commands), root / "bin", ROOT=str(root), BELOW=str(root / "bin")).stdout.splitlines()
    assert lines[:4] == ["hook --prefix=a:"] * 4
    assert ["could not run" in json.loads(line)["systemMessage"] for line in lines[4:]] == [True, True]


def test_the_client_holds_its_powershell_tool_with_a_hook_that_powershell_runs(home, notes):
    set_up("user", home, notes)
    plugin = home / ".claude/skills/gatewright-hooks"
    # Linux cannot run the batch file, which test_journey.py does. The other launcher takes its name, and loses its own.
    shutil.move(plugin / "bin/gatewright", plugin / "bin/gatewright.cmd")
    hooks = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]
    hooks = {event: hooks[event] for event in ("UserPromptExpansion", "PreToolUse")}
    for groups in hooks.values():
        groups[0]["hooks"][0]["shell"] = "powershell"
    (plugin / "hooks/hooks.json").write_text(json.dumps({"hooks": hooks}))
    write(home, {".claude/settings.json": json.dumps({"env": QUIET | {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}})})
    talk = Conversation(home, notes, path=f"{POWERSHELL.parent}:{rig.SYSTEM_PATH}")
    talk.flags.append("PowerShell")
    commands = ["Set-Content notes\\early.py x", "git status 2>$null"]
    run = talk.type(START, *(rig.call("PowerShell", command=command) for command in commands))
    assert denied(run) == [True, False] and "Denied by Gatewright: this would change `notes/early.py`" in run.seen
