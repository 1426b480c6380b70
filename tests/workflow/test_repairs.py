"""A reviewer's own failing tests confirm the repair of its Medium findings, in place of another review."""

import json
from pathlib import Path

import pytest

from support import client_rig as rig
from support.conversation import Hook
from support.documents import change
from support.files import commit, git, write
from support.sample_blueprint import PLAN, START
from support.sample_feature import PASSED, STEPS, review, with_auditor

REPLY = """| # | Severity | Finding | Shown by |
| --- | --- | --- | --- |
| 1 | Medium | There is no limit | `test_limit` |
| 2 | Low | A message is terse | `notes export` |

## Failing tests

- FILE: `tests/test_review.py`
- TEST: `python3 -m unittest tests.test_review`

```python
import unittest
from notes import export


class Review(unittest.TestCase):
    def test_limit(self):
        self.assertEqual(export.LIMIT, 2)
```

verdict: fail
"""


@pytest.fixture
def built(hook, notes, cli):
    git(notes, "switch", "-c", "export")
    hook.type(START)
    write(notes, STEPS["code"])
    write(notes, {"notes/export.py": Path("notes/export.py").read_text() + "LIMIT = 1\n"})
    assert cli("verify", PLAN).status == 0


def repair(limit=2):
    change("notes/export.py", "LIMIT = 1", f"LIMIT = {limit}")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_confirmed_repair_needs_no_new_review_and_is_recorded_as_not_reviewed(built, hook, cli, line_end):
    review(hook, REPLY.replace("\n", line_end), role="reviewer")
    assert "no new review is needed" in hook.type("/implement approve")
    repair()
    assert "Not reviewed again: notes/export.py" in cli("implement", "checks").out
    assert "is finished" in hook.type("/implement approve")
    assert not Path("tests/test_review.py").exists()
    outcome = cli("attest")
    assert outcome.status == 0 and "Not reviewed again: notes/export.py" in outcome.out
    assert "failed, with 1 Medium" in outcome.out


def test_a_repair_that_does_not_work_is_refused_and_may_be_tried_again(built, hook):
    review(hook, REPLY, role="reviewer")
    repair(3)
    assert "tests still fail" in hook.type("/implement approve")
    change("notes/export.py", "LIMIT = 3", "LIMIT = 2")
    assert "is finished" in hook.type("/implement approve")


def test_the_authors_file_of_the_same_name_does_not_replace_the_reviewers(built, hook, notes):
    review(hook, REPLY, role="reviewer")
    lenient = "import unittest\n\n\nclass Review(unittest.TestCase):\n    def test_limit(self):\n        pass\n"
    write(notes, {"tests/test_review.py": lenient})
    assert "tests still fail" in hook.type("/implement approve")


@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("| Medium |", "| High |", "review the work again"),
        ("| Low |", "| Medium |", "No test called notes export"),
        ("assertEqual(export.LIMIT, 2)", "assertTrue(export.LIMIT)", "No test called test_limit fails"),
        ("python3 -m unittest tests.test_review", "python3 tests/test_review.py", "review the work again"),
        ("tests.test_review`", "tests.test_review; touch ran`", "review the work again"),
        ("`tests/test_review.py`", "`notes/export.py`", "review the work again"),
        ("`tests/test_review.py`", "`../tests/test_review.py`", "review the work again"),
    ],
)
def test_what_the_tests_cannot_settle_needs_a_review(built, hook, old, new, refusal):
    review(hook, REPLY.replace(old, new), role="reviewer")
    repair()
    said = hook.type("/implement approve")
    assert "Not approved" in said and refusal in said


def test_a_file_that_the_reviewer_never_saw_needs_a_review(built, hook, notes):
    review(hook, REPLY, role="reviewer")
    repair()
    write(notes, {"notes/more.py": "x = 1\n"})
    assert "review the work again" in hook.type("/implement approve")


def test_a_change_after_the_confirmation_needs_a_review(built, hook, cli):
    review(hook, REPLY, role="reviewer")
    repair()
    cli("implement", "checks")
    change("notes/export.py", "LIMIT = 2", "LIMIT = 2\nOTHER = 1")
    assert "review the work again" in hook.type("/implement approve")
    review(hook, PASSED, role="reviewer")
    assert "is finished" in hook.type("/implement approve")
    assert "Not reviewed again" not in cli("attest").out


def test_a_second_clone_takes_the_confirmation_from_the_record(built, hook, notes, cli, tmp_path, monkeypatch):
    review(hook, REPLY, role="reviewer")
    repair()
    cli("implement", "checks")
    commit(notes)
    git(notes, "switch", "-")
    git(tmp_path, "clone", "-q", "--branch", "export", str(notes), "second")
    monkeypatch.chdir(tmp_path / "second")
    second = Hook("two", tmp_path / "second")
    second.type("/implement resume")
    assert "Not reviewed again" in second.type("/implement status")
    assert "review the work" not in second.type("/implement status")


def test_the_profile_chooses_the_reviewers_model(talk, notes):
    change("gatewright.yaml", "project:\n", "project:\n  reviewer-model: claude-haiku-4-5\n")
    commit(notes)
    talk.type(START, rig.say("Blocked: not yet."))
    run = talk.type("Review it?", model=with_auditor([rig.say(PASSED)], role="reviewer"))
    reviews = [request for request in run.requests if "REVIEW THIS" in json.dumps(request["messages"][0])]
    assert reviews and all("haiku" in request["model"] for request in reviews)
    assert "haiku" not in run.requests[0]["model"]
