"""/implement shows whether the change's tests fail on the code from before, and needs no written proofs."""

import json
from pathlib import Path

import pytest

from support.documents import change
from support.files import commit, git, write
from support.sample_blueprint import ADDED, PLAN, START
from support.sample_feature import PASSED, STEPS, review

CHECK = "python3 -m unittest discover -s tests"
TEST = (
    "import unittest\nfrom notes import store\n\n\nclass T(unittest.TestCase):\n    def test_limit(self):\n        {}\n"
)
LIMIT = {"notes/store.py": "LIMIT = 2\n"}
OWN_WORKFLOW = "workflows:\n  tidy:\n    stops: [{name: code, may-write: ['**'], needs: [checks, new-tests]}]\n"


def start_tidy(hook, notes, check=CHECK):
    profile = f"project:\n  checks: [{json.dumps(check)}, 'test ! -e tests/test_limit.py -o -e notes/__init__.py']\n"
    write(notes, {"gatewright.yaml": profile + OWN_WORKFLOW, "notes/store.py": "LIMIT = 1\n"})
    Path("tests/test_store.py").write_text(TEST.format("pass"))
    commit(notes)
    git(notes, "switch", "-c", "work")
    hook.type("/tidy up")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "self.assertEqual(store.LIMIT, 2)",
            "Failed on the code from before, and passed now: test_limit.T.test_limit.",
        ),
        ("self.assertTrue(store.LIMIT)", "No test fails on the code from before"),
        ("from notes.store import MORE", "The tests merely do not load"),
        ("pass\nfrom notes.store import MORE", "The tests merely do not load"),
        (None, "The change adds no test"),
    ],
)
def test_the_outcome_is_shown_and_recorded_and_never_blocks(hook, notes, cli, body, expected):
    start_tidy(hook, notes)
    write(notes, {"notes/store.py": "LIMIT = 2\nMORE = 1\n"})
    if body:
        write(notes, {"tests/test_limit.py": TEST.format(body)})
    assert expected in cli("tidy", "checks").out
    assert expected in hook.stop()
    assert "is finished" in hook.type("/tidy approve")
    assert expected in cli("attest").out
    assert Path("notes/store.py").read_text().startswith("LIMIT = 2")


def test_approving_tries_them_if_the_agent_did_not_and_says_what_came_of_it(hook, notes):
    start_tidy(hook, notes)
    write(notes, LIMIT | {"tests/test_limit.py": TEST.format("self.assertEqual(store.LIMIT, 2)")})
    assert "Approving first tries the new tests" in hook.stop()
    assert "Failed on the code from before" in hook.type("/tidy approve")


def test_an_outcome_does_not_outlive_its_tree(hook, notes, cli):
    start_tidy(hook, notes)
    write(notes, LIMIT | {"tests/test_limit.py": TEST.format("self.assertEqual(store.LIMIT, 2)")})
    cli("tidy", "checks")
    write(notes, {"tests/test_limit.py": TEST.format("pass")})
    hook.type("/tidy approve")
    assert "No test fails on the code from before" in cli("attest").out


def test_a_test_that_fails_in_any_copy_shows_nothing(hook, notes, cli):
    start_tidy(hook, notes)
    write(notes, LIMIT | {"tests/test_limit.py": TEST.format("self.assertNotIn('gatewright-prove', __file__)")})
    assert "No test fails on the code from before" in cli("tidy", "checks").out


def test_a_runner_with_no_report_is_judged_by_its_status(hook, notes, cli):
    write(notes, {"tests/run.sh": "true\n"})
    start_tidy(hook, notes, check="sh tests/run.sh")
    write(notes, LIMIT | {"tests/run.sh": "grep -q 2 notes/store.py\n"})
    assert "judged by exit status alone" in cli("tidy", "checks").out


def finish_without_proofs(hook, notes, cli):
    hook.type(START)
    write(notes, STEPS["code"])
    cli("verify", PLAN)
    review(hook, PASSED, role="reviewer")


def test_implement_needs_no_proofs(hook, notes, cli):
    finish_without_proofs(hook, notes, cli)
    write(notes, {PLAN: Path(PLAN).read_text() + "\n## Departures\n\n- None.\n"})
    assert "Departures" not in hook.stop()
    assert "is finished" in hook.type("/implement approve")


def test_a_proof_that_is_written_must_hold(hook, notes, cli):
    finish_without_proofs(hook, notes, cli)
    write(notes, {PLAN: Path(PLAN).read_text() + ADDED.replace("--- notes/export.py", "--- notes/store.py")})
    assert "does not hold" in hook.type("/implement approve")


def test_the_profile_can_require_proofs_and_the_agent_cannot_take_that_back(hook, notes, cli):
    change("gatewright.yaml", "project:\n", "project:\n  proofs: required\n")
    commit(notes)
    finish_without_proofs(hook, notes, cli)
    change("gatewright.yaml", "  proofs: required\n", "")
    assert "There is no proof for AC1" in hook.type("/implement approve")
