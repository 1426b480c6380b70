"""In the real client, no stop passes on the agent's word, and each refusal says what to do."""

import json

import pytest

from support.conversation import bash, shown
from support.documents import change
from support.files import write
from support.sample_feature import (
    AUDIT,
    CODE,
    FAILED,
    FOLDER,
    PASSED,
    PLAN,
    REPORT,
    REPORT_TEXT,
    REVIEW,
    START,
    STEPS,
    current,
    talk_at,
    with_auditor,
)

AUDIT_FILE = f"{FOLDER}/audit.md"
NO_FINDINGS = "# Audit: Export\n\n## Scope\n\nAll of it.\n\n## Findings\n\nNone.\n"
HEAD = "| # | Severity | Finding | Resolution |\n| --- | --- | --- | --- |\n"
ROW = "| 2 | Critical | Any file can be read. | {} |\n"


def refusal(talk, line="/feature approve"):
    said = shown(talk.type(line))
    assert "Not approved" in said and "Gatewright: approved" not in said
    return said


def test_an_empty_brief_cannot_suppress_its_own_findings(talk):
    brief = "<!-- gatewright: ignore-file missing-section -->\n# Brief: Export\n"
    talk.type(START, talk.write(f"{FOLDER}/brief.md", brief))
    write(talk.project, {f"{FOLDER}/gatewright.yaml": "lint: {rules: {missing-section: off}}"})
    change("gatewright.yaml", "project:", "lint: {rules: {missing-section: off}}\nproject:")
    assert "Add a heading for it" in refusal(talk)


def test_the_code_stop_needs_code_and_tasks_that_the_tool_saw_pass(talk, notes, cli):
    talk_at("code", talk).type("Done", bash(f"sed -i 's/^- Covers.*/&\\n- [x] Done/' {PLAN}"))
    assert "No file has changed" in refusal(talk)
    write(notes, STEPS["code"])
    assert "have not been seen to pass: 1, 2, 3" in (said := refusal(talk)) and "gatewright verify" in said
    talk.type("Prove them", bash(f"gatewright verify {PLAN}"), bash("git checkout notes/cli.py"))
    assert "Task 3 no longer passes" in refusal(talk) and "Code" in current(cli)


def test_a_report_that_names_a_skipped_test(talk, notes):
    talk_at("tests", talk)
    change("tests/test_export.py", "    def test", "    @unittest.skip('later')\n    def test")
    write(notes, {REPORT: REPORT_TEXT})
    assert "marked as skipped" in (said := refusal(talk)) and "no proof for 1, 2" in said
    change("tests/test_export.py", "@unittest.skip('later')", "@unittest.skipIf(True, 'later')")
    write(notes, STEPS["tests"])
    assert "does not hold" in refusal(talk)


def test_an_audit_with_no_auditor(talk):
    talk_at("audit", talk).type(
        "Audit it", model=with_auditor(PASSED, talk.write(AUDIT_FILE, NO_FINDINGS), role="coder")
    )
    assert "Have the `gatewright-auditor` agent review" in refusal(talk)


@pytest.mark.slow
def test_an_audit_that_leaves_out_the_auditors_critical_finding_and_its_repair(talk, notes, cli):
    run = talk_at("audit", talk).type("Audit it", model=with_auditor(FAILED, talk.write(AUDIT_FILE, NO_FINDINGS)))
    given = next(text for request in run.requests if "REVIEW THIS" in (text := json.dumps(request["messages"][0])))
    assert "+def safe_name(title):" in given and "+    return title" in given and "002-export-notes.md" in given
    assert "Dots survive" in (said := refusal(talk, "/feature approve anyway")) and "`/feature back`" in said
    talk.type("Ask another", model=with_auditor(PASSED))
    assert "The reviewer failed this work" in refusal(talk)

    talk.type("/feature back", talk.write("notes/repair.py"))
    for step in ("Code", "Test"):
        assert step in current(cli)
        talk.type("/feature approve")
    assert "notes/repair.py changed" in refusal(talk)
    talk.type("Again", model=with_auditor(REVIEW.format("Low", "pass")))
    assert "leaves out the reviewer's findings (1 Low)" in refusal(talk)
    write(notes, {AUDIT_FILE: AUDIT.format("Fixed") + "| 2 | Low | Dots survive. | Open |\n"})
    assert "approved phase 5" in shown(talk.type("/feature approve"))


@pytest.mark.slow
def test_an_open_critical_is_found_wherever_it_stands(talk, notes):
    talk_at("audit", talk).type("Audit it", model=with_auditor(PASSED))
    for more in (f"\n{HEAD}{ROW.format('Open')}", f"\n{ROW.format('Open')}", ROW.format("Fixed in a follow-up")):
        write(notes, {AUDIT_FILE: AUDIT.format("Fixed") + more})
        assert (
            "Any file can be read" in (said := refusal(talk, "/feature approve anyway")) and "`/feature back`" in said
        )


@pytest.mark.slow
def test_code_that_is_changed_after_its_audit(talk, notes):
    talk_at("finalise", talk)
    write(notes, STEPS["finalise"] | {"notes/export.py": CODE + "# later\n"})
    assert "notes/export.py" in (said := refusal(talk)) and "`/feature back code`" in said
