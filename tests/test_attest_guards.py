"""What `attest` must not take on trust, tried through the command line alone."""

import json
import re
import subprocess
import sys

import pytest

from support.documents import change
from support.files import commit, git, write
from support.sample_feature import FOLDER, REPORT, at

ATTEST_RULES = ["document-changed", "work-changed", "run-unfinished", "run-required", "record-unreadable"]
ATTEST_RULES += ["rerun-failed", "unproved", "overruled"]


@pytest.fixture
def finished(hook, notes):
    """A whole feature on a branch, in a project where every file needs one."""
    change("gatewright.yaml", "project:", 'require: {feature: ["**"]}\nproject:')
    commit(notes)
    git(notes, "switch", "-c", "export")
    at("the end", hook)
    commit(notes)


def errors(outcome):
    findings = json.loads(outcome.out)["findings"]
    return outcome.status, [(each["path"], each["rule"]) for each in findings if each["severity"] == "error"]


def test_a_rerun_fails_on_a_proof_that_no_longer_holds(finished, notes, cli):
    assert errors(cli("attest", "--rerun", "--format", "json")) == (0, [])

    # The test still passes, so the checks do too. It no longer notices the break.
    change("tests/test_export.py", 'export(["../x"], "out") == ["out/-x"]', "True")
    commit(notes)
    rerun_failed = (REPORT, "rerun-failed")
    assert rerun_failed not in errors(cli("attest", "--format", "json"))[1]
    assert rerun_failed in errors(cli("attest", "--rerun", "--format", "json"))[1]


def test_code_beside_a_record_is_not_covered_by_it(finished, notes, cli):
    commit(write(notes, {f"{FOLDER}/backlog.md": "# Later\n"}))
    assert errors(cli("attest", "--format", "json")) == (0, [])

    commit(write(notes, {f"{FOLDER}/conftest.py": "x = 1\n"}))
    assert errors(cli("attest", "--format", "json")) == (1, [(f"{FOLDER}/conftest.py", "run-required")])


def test_each_kind_of_a_features_evidence_is_read_from_its_record(finished, cli):
    summary = cli("attest").out
    for row in ("Tasks.*3 of 3 passed", "Checks.*unittest", "Proofs.*1 of 1 held", "Review.*passed, with no finding"):
        assert re.search(row, summary), summary


def test_explain_knows_the_rules_of_attest(project):
    # In this process another test may have loaded the rules already, which would hide that `explain` does not.
    def explain(*rule):
        command = [sys.executable, "-m", "gatewright", "explain", *rule]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert set(ATTEST_RULES) <= {line.split()[0] for line in explain().splitlines()}
    assert "--rerun" in explain("rerun-failed")
