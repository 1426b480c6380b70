"""PowerShell is read as PowerShell. tests/windows runs the same commands in the real one."""

import pytest
from hypothesis import strategies as st

from gatewright.workflow.events import Event
from support.powershell import HARMLESS, WRITING
from support.sample_feature import FOLDER, at
from support.seeded import given


def changed(command, notes, tool="PowerShell"):
    event = Event({"cwd": str(notes), "tool_name": tool, "tool_input": {"command": command}}, "")
    return {event.repository.relative(write.path) for write in event.writes if event.repository.contains(write.path)}


def test_a_plain_write_is_named(notes):
    assert {command: changed(command, notes) for command in WRITING} == WRITING


def test_what_writes_nothing_in_the_project_names_nothing(notes):
    assert [command for command in HARMLESS if changed(command, notes)] == []


@pytest.mark.parametrize(
    ("tool", "command", "names"),
    [
        ("Bash", "powershell.exe -NoProfile -Command \"Set-Content a.py 'x'\"", {"a.py"}),
        ("Bash", "cmd //c 'del /q notes\\cli.py'", {"notes/cli.py"}),
        ("Bash", "pwsh -c 'git status 2>$null'", set()),
        ("PowerShell", "bash -c 'touch a.py'", {"a.py"}),
        ("PowerShell", 'cmd /c "copy /y DESIGN.md %TEMP%\\a.md 2>nul"', set()),
        ("PowerShell", "py -c \"open('a.py', 'w')\"", {"a.py"}),
        ("PowerShell", "iwr $address -OutFile a.zip; Expand-Archive a.zip notes", {"a.zip", "notes"}),
    ],
)
def test_each_shell_reads_its_own_part(notes, tool, command, names):
    assert changed(command, notes, tool) == names


def test_the_guard_judges_powershell(hook):
    at("plan", hook)
    held = [
        "Set-Content notes\\cli.py x",
        "& 'C:\\Program Files\\Git\\cmd\\Git.exe' push",
        "if ($true) { git commit -m x }",
        "& .claude\\gatewright\\bin\\gatewright.cmd feature approve",
        "Remove-Item -Recurse .git\\gatewright",
    ]
    free = [
        "git status 2>$null",
        f"Set-Content {FOLDER}/plan.md x".replace("/", "\\"),
        "gci -Recurse -Filter __pycache__ | ri -Recurse",
    ]
    assert [command for command in held + free if hook.refusal("PowerShell", command=command)] == held


PIECES = [*"(){}'\"`$@,;|&>\n #=-\\\0", "<#", "@'\n", "::", "rm ", "ren ", "cp ", "ni ", "-Path", "-Name", "a", "$a"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_broken_text_does_not_hide_an_earlier_write(tmp_path_factory, text):
    assert "a.py" in changed(f"Set-Content a.py x\n{text}", tmp_path_factory.getbasetemp())
