"""The worked examples stay true to their project and to the tool."""

import re
import shutil
import subprocess
import sys

import pytest

from gatewright import api
from support.conversation import WITH_THE_TOOL
from support.files import REPOSITORY

EXAMPLES = REPOSITORY / "examples"
FEATURE = "specs/features/import-entries"
DOCUMENTS = {
    "plans/correct-entries-approach.md": "approach",
    "plans/correct-entries-tasks.md": "task list",
    "plans/list-entries.md": "blueprint",
    "specs/001-import-entries.md": "ADR",
    f"{FEATURE}/brief.md": "brief",
    f"{FEATURE}/plan.md": "blueprint",
    f"{FEATURE}/tests.md": "test report",
    f"{FEATURE}/audit.md": "audit",
}


@pytest.fixture
def hours(project, monkeypatch):
    """A copy of the example project, as the working directory."""
    monkeypatch.setenv("PATH", WITH_THE_TOOL)
    return shutil.copytree(EXAMPLES / "hours", project, dirs_exist_ok=True)


@pytest.mark.parametrize(("name", "kind"), DOCUMENTS.items())
def test_each_document_is_recognised_and_has_no_finding(name, kind):
    report = api.check(EXAMPLES / "hours" / name)
    assert (report.findings, report.kinds) == ([], {kind: 1})


def test_together_they_are_the_seven_kinds():
    report = api.check(*EXAMPLES.glob("hours/*/**/*.md"))
    assert (report.findings, report.files, len(report.kinds)) == ([], len(DOCUMENTS), 7)


def test_the_projects_tests_pass_as_its_report_says(hours):
    done = subprocess.run([sys.executable, "-m", "unittest", "discover", "-s", "tests"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    count = re.search(r"Ran (\d+) tests", done.stderr)[1]
    assert f"{count} run, {count} passed" in (hours / FEATURE / "tests.md").read_text()


def test_the_open_blueprints_commands_all_fail_before_the_work(hours, cli):
    assert "\n- [x] Done" not in (hours / "plans/list-entries.md").read_text()
    outcome = cli("verify", "plans/list-entries.md", "--before")
    assert outcome.status == 0, outcome


def test_the_finished_plans_commands_all_pass(hours, cli):
    outcome = cli("verify", f"{FEATURE}/plan.md")
    assert outcome.status == 0, outcome


def test_the_reports_proofs_hold(hours, cli):
    outcome = cli("prove", f"{FEATURE}/tests.md")
    assert outcome.status == 0 and outcome.out.endswith("3 of 3 proofs held.\n"), outcome


def test_the_index_links_to_every_example_and_nothing_missing():
    links = {EXAMPLES / link for link in re.findall(r"\]\(([^#)]+)", (EXAMPLES / "README.md").read_text())}
    assert links >= {*(EXAMPLES / "hours" / name for name in DOCUMENTS), *EXAMPLES.glob("**/gatewright.yaml")}
    assert [link for link in links if not link.exists()] == []
