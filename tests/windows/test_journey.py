"""An installation's life on Windows, with neither a POSIX shell nor git. On Linux, test_wine.py runs this file."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gatewright.install.launching import launcher_arguments
from gatewright.running import run_command
from gatewright.workflow.events import Event
from support.files import DATA, snapshot, write
from support.linting import SKILL, skill
from support.sample_feature import FOLDER, STEPS

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs a Windows Python")

PYTHON = f'"{sys.executable}"'


@pytest.fixture(autouse=True)
def bare_path(monkeypatch):
    monkeypatch.setenv("PATH", os.path.join(os.environ["SYSTEMROOT"], "system32"))


def start(arguments, text=""):
    done = subprocess.run(arguments, input=text, capture_output=True, encoding="utf-8", timeout=200, check=False)
    return done.returncode, done.stdout + done.stderr


def test_install_lint_doctor_denial_approval_and_uninstall(tmp_path, project, cli, monkeypatch):
    home = tmp_path / "Jos\xe9 (at home)"
    home.mkdir()
    monkeypatch.setenv("USERPROFILE", str(home))
    launcher = home / ".claude/skills/gatewright-hooks/bin/gatewright"

    def tell(name, **fields):
        event = {"session_id": "one", "cwd": str(project), "hook_event_name": name, **fields}
        status, output = start(launcher_arguments(launcher, "hook", "--prefix="), json.dumps(event))
        assert status == 0, output
        return output

    def is_denied(tool, **tool_input):
        return '"deny"' in tell("PreToolUse", tool_name=tool, tool_input=tool_input)

    shutil.copytree(DATA / "notes", project, dirs_exist_ok=True, copy_function=shutil.copyfile)
    assert (outcome := cli("install")).status == 0, outcome
    assert (outcome := cli("doctor")).status == 0 and "denies an edit before approval" in outcome.out, outcome
    write(tmp_path / "pack", {SKILL: skill("[a](\u0436.md)")})
    status, output = start(launcher_arguments(launcher, "lint", str(tmp_path / "pack")))
    assert status == 1 and "[broken-link]" in output and "\u0436.md" in output, output

    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    tell("UserPromptExpansion", command_name="feature", command_args="export notes")
    assert is_denied("Write", file_path=str(project / "notes" / "a.py"))
    assert is_denied("PowerShell", command="Set-Content notes\\a.py x")
    assert not is_denied("Write", file_path=str(project / FOLDER / "brief.md"))
    spec = next(iter(STEPS["spec"]))
    assert is_denied("Write", file_path=str(project / spec))
    write(project, {name: text.replace("\n", "\r\n") for name, text in STEPS["brief"].items()})
    by_agent = subprocess.run(
        launcher_arguments(launcher, "feature", "approve"), stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    assert by_agent.returncode == 1 and b"Only a person" in by_agent.stderr
    approval = tell("UserPromptExpansion", command_name="feature", command_args="approve")
    assert not is_denied("Write", file_path=str(project / spec)), approval

    (home / ".claude/gatewright/runtime/interpreter").write_text("C:\\gone\\python.exe\n")
    assert "no approval is being enforced" in tell("Stop")
    monkeypatch.setenv("PATH", str(Path(sys._base_executable).parent), prepend=os.pathsep)
    assert is_denied("Write", file_path=str(project / "notes" / "a.py"))

    assert cli("uninstall").status == 0 and snapshot(home / ".claude") == {}


def test_every_spelling_of_a_path_is_the_same_file(project):
    file = write(project, {"notes/a.py": ""}) / "notes" / "a.py"
    in_git_bash = f"/{file.drive[0].lower()}{file.as_posix()[2:]}"
    calls = [("Write", {"file_path": path}) for path in (in_git_bash, str(file).upper(), f"\\\\?\\{file}")] + [
        ("Bash", {"command": f"echo x > '{in_git_bash}'"}),
        ("Bash", {"command": f"cd '{in_git_bash.removesuffix('/a.py')}' && rm a.py 2>/dev/null"}),
        ("Bash", {"command": f"sed -i s/a/b/ '{file}'"}),
        ("PowerShell", {"command": f"'x' > '{file}' 2>nul"}),
    ]
    for tool, tool_input in calls:
        event = Event({"cwd": str(project), "tool_name": tool, "tool_input": tool_input}, "")
        assert [event.repository.relative(each.path) for each in event.writes] == ["notes/a.py"], tool_input


def test_a_check_runs_without_bash_or_says_that_it_cannot(project):
    passes, fails = f'{PYTHON} -c "print(1)"', f'{PYTHON} -c "raise SystemExit(3)"'
    assert run_command(f"{passes} && {passes} 2>&1", project, 60) == (0, "1\n1\n")
    assert run_command(f"{fails}\n{passes}", project, 60) == (3, "")
    where = f'{PYTHON} -c "import os; print(os.path.basename(os.getcwd()))"'
    assert run_command(f"(cd sub && {where})\n{where}", write(project, {"sub/a": ""}), 60) == (0, "sub\nproject\n")
    for unsafe in (f"{fails} | more", f"{PYTHON} -c 'exit(1)'", f"{passes}; {fails}"):
        status, output = run_command(unsafe, project, 60)
        assert status == 127 and "Git for Windows" in output


def test_what_a_check_leaves_running_is_ended(project):
    scripts = {
        "server.py": "import time\nheld = open('held', 'w')\ntime.sleep(300)",
        "check.py": "import os, subprocess, sys\nsubprocess.Popen([sys.executable, 'server.py'])\n"
        "while not os.path.exists('held'): pass",
    }
    assert run_command(f"{PYTHON} check.py", write(project, scripts), 60).status == 0
    for _ in range(600):  # Windows will not remove a file while a process has it open
        try:
            (project / "held").unlink()
            break
        except PermissionError:
            time.sleep(0.05)
    assert not (project / "held").exists()
    assert run_command(f"{PYTHON} server.py", project, 0.01).status is None
