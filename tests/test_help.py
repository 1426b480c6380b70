"""Help, suggestions and shell completion."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from gatewright.catalogue import all_rules
from gatewright.cli.commands import COMMANDS, GROUPS
from gatewright.cli.parsers import parser_of
from support.files import write


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"]])
def test_the_overview_lists_every_command_under_its_job(cli, project, arguments):
    status, out, err = cli(*arguments)
    assert (status, err) == (0, "")
    for title, commands in GROUPS.items():
        paragraph = out.partition(f"\n{title}:\n")[2].partition("\n\n")[0]
        assert [line.split()[0] for line in paragraph.splitlines()] == list(commands)
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_examples_that_parse(cli, project, name):
    outcome = cli("help", name)
    assert outcome.status == 0 and outcome == cli(name, "--help")
    examples = re.findall(r"^  gatewright (.*)", outcome.out.partition("\nexamples:\n")[2], re.MULTILINE)
    assert examples
    for example in examples:
        command, *arguments = shlex.split(re.split(" > | -- ", example)[0])
        assert command == name
        parsed = parser_of(name).parse_all(arguments)
        assert getattr(parsed, "rule", None) in (None, *all_rules())


def test_a_verb_has_help_too(cli, project):
    assert "anyway" in cli("help", "bugfix", "approve").out


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("lnit", "Did you mean `lint`?"),
        ("stauts --all", "Did you mean `status`?"),
        ("save_plan", "Did you mean `save-plan`?"),
        ("help doctr", "Did you mean `doctor`?"),
        ("help feature aprove", "Did you mean `approve`?"),
        ("feature aprove", "Did you mean `approve`?"),
        ("lint --strct", "Did you mean `--strict`?"),
        ("lint --format jsno", "Did you mean `json`?"),
        ("bugfix checks --timeuot=3", "Did you mean `--timeout`?"),
        ("approve", "`gatewright feature approve`"),
        ("finish", "`gatewright orchestrate finish`"),
        ("plan add an export", "/plan is typed in a conversation"),
        ("/feature", "/feature is typed in a conversation"),
        ("bugfix the total is wrong", "typing /bugfix in your coding agent"),
        ("version", "`gatewright --version`"),
        ("--strict lint", "The command comes first"),
        ("zzz\x1b[2J", "There is no command `zzz\\x1b[2J`. `gatewright help` lists them."),
    ],
)
def test_a_mistake_is_told_what_to_type(cli, project, typed, hint):
    status, out, err = cli(*typed.split())
    assert (status, out) == (2, "") and hint in err


@pytest.mark.parametrize("name", ["help", "completion"])
def test_a_teams_workflow_with_the_name_of_a_new_command_keeps_its_verbs(hook, notes, cli, name):
    write(notes, {"gatewright.yaml": f"workflows:\n  {name}:\n    stops: [{{name: draft, document: draft.md}}]\n"})
    hook.type(f"/{name} the new people")
    assert "[>]" in cli(name, "status").out
    assert "Set up:" in cli("help").out and cli("completion", "bash").status == 0


def test_a_teams_workflow_has_help(notes, cli):
    write(notes, {"gatewright.yaml": "workflows:\n  ship:\n    stops: [{name: draft, document: draft.md}]\n"})
    assert "gatewright ship approve" in cli("help", "ship").out


_ASK_BASH = """
source "$1"; read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
$(complete -p gatewright | sed 's/.*-F \\([^ ]*\\).*/\\1/') gatewright "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs bash 4")
def test_bash_completes_commands_verbs_options_and_paths(cli, project):
    write(project, {"script": cli("completion", "bash").out, "plan.md": ""})
    for typed, word in {
        "doc": "doctor",
        "bugfix app": "approve",
        "lint --stri": "--strict",
        "lint --host cod": "codex",
        "check pl": "plan.md",
        "explain file-unr": "file-unreadable",
        "help unin": "uninstall",
    }.items():
        command = ["bash", "--norc", "-c", _ASK_BASH, "bash", "./script", f"gatewright {typed}"]
        assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == [word]


def test_lint_loads_no_library_for_completion_or_progress(project):
    write(project, {"CLAUDE.md": "Be brief.\n"})
    program = "import sys; from gatewright.cli import run; run(['lint']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "gatewright.cli.lint" in loaded and not {"shtab", "gatewright.cli.help"} & set(loaded)
