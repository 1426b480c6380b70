"""The tutorial's commands, run as written, and the README's ways to install."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gatewright.workflow.records.reading import parse_record
from support import client_rig as rig
from support.conversation import Conversation, bash, denied, shown
from support.files import REPOSITORY, commit, git, write
from support.routes import copy_of_checkout

STEPS = re.findall(r"(?s)```(sh|text)\n(.*?)```", (REPOSITORY / "docs/tutorial.md").read_text())
TEST = """

class AppendTest(Case):
    def test_log_without_final_newline(self):
        self.log.write_text("2025-03-03,website,90")
        self.hours("add", "2025-03-04", "website", "30")
        self.assertEqual(self.hours("report"), (0, "website 2:00\\n"))
"""
OLD_CODE = '    with path.open("a", encoding="ascii") as file:\n'
NEW_CODE = f"""\
    is_ended = not path.exists() or path.read_bytes()[-1:] in (b"", b"\\n")
{OLD_CODE}        if not is_ended:
            file.write("\\n")
"""
# Stands for GitHub: a bare repository, and the three things that the tutorial asks of it.
GH = """#!/bin/sh
set -e
case "$1 $2" in
"repo create") git init -q --bare -b main ~/github.git && git remote add origin ~/github.git ;;
"pr create") cat >~/pull-request.md ;;
"pr merge") git push -q origin "$(git commit-tree -p main -m Squashed 'HEAD^{tree}'):refs/heads/main" ;;
*) exit 1 ;;
esac
"""


def shell(script, folder, environment):
    """Returns what it printed, and keeps its folder and PATH for the next."""
    ending = 'printf "\\0%s\\0%s" "$PWD" "$PATH"'
    arguments = ["bash", "-eo", "pipefail", "-c", f"{script}\n{ending}"]
    done = subprocess.run(arguments, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{script}\n{done.stdout}{done.stderr}"
    printed, folder, environment["PATH"] = done.stdout.split("\0")
    return printed, Path(folder)


@pytest.fixture
def newcomer(home, tmp_path):
    """An environment with Python, git and the means to reach a package index, and nothing of Gatewright's."""
    programs = write(tmp_path / "programs", {"gh": GH})
    (programs / "gh").chmod(0o755)
    (programs / "python3").symlink_to(Path(sys.executable).resolve())
    write(home, {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
    index = {name: value for name, value in os.environ.items() if re.match("(?i)pip_|uv_|ssl_|.*_proxy$", name)}
    return index | {"HOME": str(home), "PATH": f"{programs}:/usr/bin:/bin"}


def agents_work(project):
    report = (REPOSITORY / "examples/bugfix/bug.md").read_text()
    source = str(project / "hours/log.py")
    fix = rig.call("Edit", file_path=source, old_string=OLD_CODE, new_string=NEW_CODE)
    return [
        rig.call("Read", file_path=source),
        fix,
        bash(f"cat >> tests/test_cli.py <<'END'\n{TEST}END"),
        rig.call("Write", file_path=str(project / "specs/bugs/entry-glued-last-row/bug.md"), content=report),
        bash("gatewright bugfix reproduce"),
        rig.call("Edit", **fix["input"]),
        bash("gatewright bugfix reproduce"),
        bash("gatewright bugfix checks"),
    ]


@pytest.mark.external
def test_the_tutorial_leads_from_a_clone_to_a_merged_pull_request(home, tmp_path, newcomer):
    (tmp_path / "programs/claude").symlink_to(rig.CLIENT)
    folder = copy_of_checkout(tmp_path / "a clone")
    talk = None
    printed = ""
    for kind, text in STEPS:
        if kind == "sh":
            output, folder = shell(text, folder, newcomer)
            printed += output
        elif not talk:
            talk = Conversation(home, folder)
            run = talk.type(text.strip(), *agents_work(folder))
            assert denied(run) == [False, True, *[False] * 6], run.tool_results
            assert "failed before the fix, and passes now" in shown(run)
        else:
            assert denied(talk.type(text.strip(), bash("git add -A && git commit -qm 'End the last row'"))) == [False]

    assert "export PATH=" in printed and "website,902025-03-04" in printed
    assert "1 of 1 failed before the fix" in (home / "pull-request.md").read_text()
    assert "is_ended" in git(home / "github.git", "show", "main:hours/log.py")
    assert "/implement task 1" in printed and git(folder, "status", "--porcelain") == ""


def test_the_examples_record_is_one_that_attest_reads():
    found = parse_record("record.json", (REPOSITORY / "examples/bugfix/record.json").read_bytes())
    assert found.record.is_finished and "hours/log.py" in found.record.files


@pytest.mark.external
@pytest.mark.slow
@pytest.mark.parametrize("source", ["clone", "wheel", "git"])
def test_the_readmes_other_way_installs_from_each_source(home, tmp_path, newcomer, source):
    clone = copy_of_checkout(tmp_path / "clone")
    commit(clone)
    uv = Path(sys.executable).with_name("uv")
    (tmp_path / "programs/uv").symlink_to(uv)
    newcomer["PATH"] += f":{home}/.local/bin"
    newcomer["SOURCE"] = {"clone": str(clone), "git": f"git+file://{clone}"}.get(source, "")
    if source == "wheel":
        shell(f"uv build --quiet --wheel --out-dir '{tmp_path}'", clone, newcomer)
        newcomer["SOURCE"] = str(next(tmp_path.glob("*.whl")))
    script = re.search(r"(?s)```sh\n(uv tool install.*?)```", (REPOSITORY / "README.md").read_text())[1]
    shell(script, tmp_path, newcomer)
    assert (home / ".claude/skills/plan/SKILL.md").is_file()
