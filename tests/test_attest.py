"""`attest`, in a fresh clone of a branch that a real run made."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

from gatewright.text.validation import schema
from support.documents import change
from support.files import REPOSITORY, commit, git, write
from support.sample_feature import FOLDER, SPEC, TEST, at, carry_on, do
from support.upstream import push, with_remote

RECORD = f"{FOLDER}/record.json"


@pytest.fixture
def colleague(notes):
    change("gatewright.yaml", "project:", 'require: {feature: ["notes/**"]}\nproject:')
    commit(notes)
    colleague = with_remote(notes)
    git(notes, "switch", "-c", "export")
    return colleague


@pytest.fixture
def finished(hook, notes, colleague):
    at("audit", hook).run("git add -A && git commit -m Checkpoint")
    carry_on(hook, "audit", "finalise")
    write(notes, {"README.md": "Notes can be exported.\n"})
    carry_on(hook, "finalise", "the end")
    commit(notes)


@pytest.fixture
def attest(notes, cli, tmp_path, monkeypatch):
    def in_a_fresh_clone(*arguments):
        git(notes, "push", "-qf", "origin", "export")
        shutil.rmtree(clone := tmp_path / "fresh", ignore_errors=True)
        git(tmp_path, "clone", "-q", "-c", "core.autocrlf=true", "-b", "export", "remote.git", clone)
        with monkeypatch.context() as patch:
            patch.chdir(clone)
            return cli("attest", *arguments)

    return in_a_fresh_clone


def rules(outcome):
    assert outcome.status == 1
    return {
        (finding["path"], finding["rule"])
        for finding in json.loads(outcome.out)["findings"]
        if finding["severity"] == "error"
    }


def test_an_honest_feature_passes_as_it_is_rebased_and_squashed(finished, notes, colleague, attest):
    outcome = attest()
    assert outcome.status == 0 and "by Test <test@example.com>" in outcome.out, outcome
    push(colleague, {"notes/theirs.py": ""})
    git(notes, "pull", "--rebase", "origin", "main")
    assert attest().status == 0
    git(notes, "reset", "--soft", "origin/main")
    commit(notes)
    assert attest("--rerun").status == 0


def test_the_record_holds_no_path_output_or_conversation(hook, notes, colleague, tmp_path):
    do("code", at("code", hook))
    write(notes, {"tests/test_more.py": TEST.format(False)})
    hook.type("/feature approve anyway, a private remark")
    text = Path(RECORD).read_text()
    jsonschema.validate(json.loads(text), schema("record"))
    assert "failed with status 1" in text and hook.refusal("Write", file_path=RECORD)
    assert [word for word in (str(tmp_path), "FAILED", "private", "export notes") if word in text] == []


def test_later_edits_and_a_required_path_with_no_run_fail(finished, notes, attest):
    change(SPEC, "any editor", "a browser")
    Path(f"{FOLDER}/audit.md").unlink()
    commit(write(notes, {"notes/export.py": "x = 1\n", "notes/new.py": "", "README.md": "Other\n", "free.py": ""}))
    assert rules(attest("--format", "json")) == {
        *[(SPEC, "document-changed"), (f"{FOLDER}/audit.md", "document-changed")],
        *[("notes/export.py", "work-changed"), ("README.md", "work-changed"), ("notes/new.py", "run-required")],
    }


def test_a_change_cannot_exempt_itself(notes, colleague, attest):
    commit(write(notes, {"free.py": ""}))
    assert attest().status == 0
    Path("notes/store.py").unlink()
    commit(write(notes, {"gatewright.yaml": "", "notes/gatewright.yaml": "require: {}"}))
    assert ("notes/store.py", "run-required") in rules(attest("--format", "json"))


@pytest.mark.parametrize("line", ["pause", "abort"])
def test_an_unfinished_run_covers_nothing(hook, notes, colleague, attest, line):
    at("tests", hook).type(f"/feature {line}")
    commit(notes)
    assert rules(attest("--format", "json")) >= {(RECORD, "run-unfinished"), ("notes/export.py", "run-required")}


def test_code_that_was_waved_past_its_review_fails(hook, notes, colleague, attest):
    do("finalise", at("finalise", hook))
    change("notes/export.py", "import re", "import re  # later")
    hook.type("/feature approve anyway")
    commit(notes)
    assert "Overruled" in attest().out and rules(attest("--format", "json")) == {("notes/export.py", "work-changed")}


def test_upstream_may_change_a_file_of_the_work_and_the_run_may_be_approved_again(
    finished, hook, notes, colleague, attest
):
    push(colleague, {"notes/cli.py": "# Theirs\n" + (colleague / "notes/cli.py").read_text()})
    git(notes, "pull", "--rebase", "origin", "main")
    outcome = attest()
    assert outcome.status == 0 and "and changed notes/cli.py too" in outcome.out, outcome
    assert "late change" in hook.type("/feature resume export-notes") and "finished" in hook.type("/feature approve")
    commit(notes)
    outcome = attest()
    assert outcome.status == 0 and "Base:" not in outcome.out, outcome


@pytest.mark.parametrize(
    ("old", "new"), [('"stops"', '"steps"'), ('record": 3', 'record": 4'), ("{", ""), ('"README.md"', '"../secret"')]
)
def test_a_record_that_cannot_be_read_fails(finished, notes, attest, old, new):
    Path(RECORD).write_text(Path(RECORD).read_text().replace(old, new))
    commit(write(notes, {"data/record.json": "{}"}))
    assert {path for path, rule in rules(attest("--format", "json")) if rule == "record-unreadable"} == {RECORD}


def test_nothing_is_run_unless_asked_and_a_rerun_does_not_rest_on_the_record(finished, notes, attest, tmp_path):
    change(RECORD, "python3 -m unittest discover -s tests", f"touch {tmp_path}/ran; [a](b) <i> | @all")
    commit(write(notes, {"tests/test_more.py": TEST.format(False)}))
    outcome = attest("--format", "markdown")
    assert outcome.status == 0 and not (tmp_path / "ran").exists() and len(outcome.out.splitlines()) < 20
    assert r"\[a\](b) \<i\> \| @<!-- -->all" in outcome.out
    assert "`python3 -m unittest discover -s tests` fails" in attest("--rerun").out


def test_a_base_that_cannot_be_found_is_wrong_usage(notes, cli):
    assert cli("attest", "--base", "nowhere").status == 2 and cli("attest").status == 0


def test_the_action_annotates_and_writes_the_jobs_page(finished, notes, tmp_path):
    write(notes, {"notes/new.py": ""})
    (tmp_path / "gatewright").symlink_to(Path(sys.executable).parent.parent)
    script = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    variables = {"MODE": "attest", "GITHUB_BASE_REF": "main", "GITHUB_STEP_SUMMARY": str(tmp_path / "page")}
    environment = os.environ | variables | {"RUNNER_TEMP": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "::error file=notes/new.py" in done.stdout
    assert "| Review | passed, with no finding |" in (tmp_path / "page").read_text()
