"""A feature's documents say each thing once, and stay right when the feature's own code moves what they cite."""

import pytest

from gatewright import api
from support.files import commit, git, write
from support.sample_feature import ADR, FOLDER, PLAN, PROOFS, REPORT, SPEC, STEPS, at, carry_on, do

BRIEF = f"{FOLDER}/brief.md"
CITING = STEPS["brief"][BRIEF].replace("into file names.", "through `load` (`notes/store.py:11-14`).")
SHORT_PLAN = """# Plan: Export

## Step-by-Step Tasks

### 1. CREATE `notes/export.py`, `tests/test_export.py`

- Covers: {}
- VALIDATE: `python3 -m unittest tests.test_export`
"""
SHORT_REPORT = f"# Test report: Export\n## Results\n2 passed.\n## Coverage\nAll.\n{PROOFS}"


def rules(*names):
    return [finding.rule for finding in api.check(*names).findings]


def move_lines(notes):
    store = notes / "notes/store.py"
    store.write_text("# A new line.\n" * 12 + store.read_text())


@pytest.mark.parametrize(
    ("covers", "found"),
    [("V1, V2", 0), ("U1, vectors 1 and 2", 0), ("v1-v2", 0), ("1, 2", 0), ("V1, U2", 1), ("V1-V3", 1)],
)
def test_a_features_plan_covers_the_vectors_in_place_of_criteria(notes, covers, found):
    write(notes, {SPEC: ADR, PLAN: SHORT_PLAN.format(covers)})
    assert rules(PLAN) == ["criterion-not-covered"] * found and api.check(PLAN).kinds == {"blueprint": 1}


def test_it_needs_its_checks_if_the_profile_has_none(notes):
    write(notes, {SPEC: ADR, PLAN: SHORT_PLAN.format("V1, V2"), "gatewright.yaml": "project: {}\n"})
    assert rules(PLAN) == ["missing-section"]


def test_a_plan_with_no_spec_still_needs_every_section(notes, cli):
    write(notes, {"specs/features/other/plan.md": SHORT_PLAN.format("V1")})
    assert "Acceptance Criteria" in cli("check", "--kind", "blueprint", "specs/features/other/plan.md").out


def test_a_reports_proofs_stand_for_its_table(notes):
    write(notes, STEPS["spec"] | STEPS["code"] | {REPORT: SHORT_REPORT})
    assert rules(REPORT) == [] and api.check(REPORT).kinds == {"test report": 1}
    write(notes, {REPORT: SHORT_REPORT.replace("### 1, 2", "### 1")})
    assert rules(REPORT) == ["vector-not-tested"]
    write(notes, {REPORT: SHORT_REPORT.replace(PROOFS, "")})
    assert rules(REPORT) == ["missing-section"]


def test_a_list_of_ordinary_uses_may_be_absent_but_not_empty(notes):
    write(notes, {BRIEF: STEPS["brief"][BRIEF].replace("## Touches", "## Ordinary uses\n\n## Touches")})
    assert rules(BRIEF) == ["missing-section"]


def test_short_documents_pass_their_stops_and_stay_right_to_the_end(hook, notes, monkeypatch):
    monkeypatch.setitem(STEPS, "brief", {BRIEF: CITING})
    plan = f"Base commit: {git(notes, 'rev-parse', 'HEAD')}\n\nAs `load` (`notes/store.py:11-14`).\n\n## Step"
    monkeypatch.setitem(STEPS, "plan", {PLAN: SHORT_PLAN.format("V1, V2").replace("## Step", plan)})
    monkeypatch.setitem(STEPS, "tests", {REPORT: SHORT_REPORT})
    at("code", hook)
    move_lines(notes)
    do("code", hook)
    assert rules(BRIEF, SPEC, PLAN) == []
    carry_on(hook, "code", "finalise")
    do("finalise", hook)
    assert rules(BRIEF, SPEC, PLAN) == []
    assert "is finished" in hook.type("/feature approve")
    commit(notes)
    assert rules(BRIEF, SPEC, PLAN, REPORT) == []


@pytest.mark.parametrize("change", ["move", "rename the function", "rename the file"])
def test_after_going_back_only_a_citation_that_never_was_right_is_reported(hook, notes, monkeypatch, change):
    claim = "\nReuse the existing `load` in `notes/store.py`.\n"
    monkeypatch.setitem(STEPS, "brief", {BRIEF: CITING + claim})
    at("code", hook)
    store = notes / "notes/store.py"
    if change == "move":
        move_lines(notes)
    elif change == "rename the function":
        store.write_text(store.read_text().replace("load", "read"))
    else:
        git(notes, "mv", "notes/store.py", "notes/storage.py")
    assert rules(BRIEF, SPEC, PLAN) == []
    hook.type("/feature back brief")
    write(notes, {BRIEF: CITING.replace(":11-14", ":1-2") + claim})
    assert rules(BRIEF) == ["cited-symbol-elsewhere"]
    write(notes, {BRIEF: CITING + claim})
    assert "approved phase 1" in hook.type("/feature approve")


def test_a_wrong_citation_that_was_overruled_is_still_reported(hook, notes):
    at("brief", hook)
    write(notes, {BRIEF: CITING.replace(":11-14", ":1-2")})
    assert "approved" in hook.type("/feature approve anyway")
    move_lines(notes)
    assert rules(BRIEF) == ["cited-symbol-elsewhere"]


def test_lines_that_the_person_had_not_committed_may_move_too(hook, notes, monkeypatch):
    move_lines(notes)
    monkeypatch.setitem(STEPS, "brief", {BRIEF: CITING.replace(":11-14", ":23-26")})
    at("spec", hook)
    move_lines(notes)
    assert rules(BRIEF) == []


def test_what_someone_else_moves_afterwards_is_still_a_warning(hook, notes, monkeypatch):
    monkeypatch.setitem(STEPS, "brief", {BRIEF: CITING})
    at("the end", hook)
    commit(notes)
    move_lines(notes)
    assert [finding.severity for finding in api.check(BRIEF).findings] == ["warning"]


@pytest.mark.parametrize("record", ["{", "[]", '{"base": "--all", "stops": [1], "files": 2, "edits": {"a": 3}}'])
def test_a_damaged_record_excuses_nothing(notes, record):
    write(notes, {BRIEF: CITING, f"{FOLDER}/record.json": record})
    move_lines(notes)
    assert rules(BRIEF) == ["cited-symbol-elsewhere"]
