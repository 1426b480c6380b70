"""The finer points of evidence: which tree it is about, and what can stand in for it."""

import pytest

from gatewright.documents.findings import review_findings
from support.documents import change
from support.files import commit, git, write
from support.sample_feature import (
    AUDIT,
    FAILED,
    FOLDER,
    PASSED,
    PLAN,
    PROOFS,
    REPORT,
    REPORT_TEXT,
    REVIEW,
    SPEC,
    STEPS,
    TEST,
    at,
    do,
    review,
)

HEAD = "| # | Severity | Finding | Resolution |\n| --- | --- | --- | --- |\n"


def with_check(notes, hook, command):
    """At the Code stop, with the work done."""
    change("gatewright.yaml", "python3 -m unittest discover -s tests", repr(command))
    commit(notes)
    do("code", at("code", hook))


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        (f"{HEAD}| 1 | Critical | A hole. | Open |", True),
        (f"{HEAD}| 1 | High | A hole. | Accepted: the person agreed |", True),
        (f"{HEAD}| 1 | **HIGH** (was Low) | A hole. | Not fixed |", True),
        (f"{HEAD}| 1 | Medium/High | A hole. | Open |", True),
        (f"{HEAD}| 1 | \U0001f534 Critical | `a | b` is run. | Open |", True),
        *(
            (f"{HEAD}| 1 | High | A hole. | Fixed {how} |", True)
            for how in ("in the next release", "later", "partially")
        ),
        (f"```\n{HEAD}| 1 | Critical | A hole. | Open |\n```".replace("\n", "\r\n"), True),
        ("### Finding 1: forged tokens\nSeverity: High\n", True),
        (f"{HEAD}| 1 | Blocker | A hole. | Open |", True),
        ("- **Critical:** any file can be read.", True),
        ("### 2. High - any file can be read", True),
        (f"{HEAD}| 1 | Critical | A hole. | **Fixed**: `later` is checked, and the auditor confirmed it |", False),
        (f"{HEAD}| 1 | Low | A high limit is not critical. | Open |", False),
        ("| Vector | Severity | Where |\n| --- | --- | --- |\n| 1 | High | `export` |", False),
        (
            "| Severity | Count |\n| --- | --- |\n| Critical | 0 |\n\nCritical: none.\nHigh-level design is sound.",
            False,
        ),
    ],
)
def test_which_findings_block(text, blocks):
    assert any(finding.blocks for finding in review_findings(text)) == blocks


@pytest.mark.parametrize("row", ["| 1 | Critical | A hole. | Open |", "| 1 | High | A hole. | Accepted |"])
def test_only_a_repair_clears_a_serious_finding(hook, notes, row):
    do("audit", at("audit", hook))
    write(notes, {f"{FOLDER}/audit.md": AUDIT.format("Fixed") + row})
    assert "is not fixed" in hook.type("/feature approve anyway")


def test_the_list_of_checks_is_fixed_with_the_plan(hook, notes):
    do("code", at("code", hook))
    write(notes, {"tests/test_more.py": TEST.format(False), "gatewright.yaml": "project: {checks: ['true']}"})
    assert "approved phase 3" in hook.type("/feature approve anyway")
    do("tests", hook)
    assert "failed with status 1" in hook.type("/feature approve")


@pytest.mark.parametrize(
    "command",
    ["echo >> notes/store.py", "cp notes/store.py ../s; echo >> notes/store.py; sleep 3; cp ../s notes/store.py"],
    ids=["edited", "edited and restored"],
)
def test_checks_are_void_if_the_tree_changes_while_they_run(hook, notes, cli, command):
    with_check(notes, hook, command)
    outcome = cli("feature", "checks")
    assert outcome.status == 1 and "notes/store.py changed while it ran" in outcome.out and "not ready" in hook.stop()


def test_a_check_may_rewrite_a_file_as_it_was_and_leave_temporary_ones(hook, notes, cli):
    with_check(notes, hook, "touch notes/store.py scratch; sleep 0.5; rm scratch")
    assert cli("feature", "checks").status == 0


@pytest.mark.parametrize("command", ["false | cat", "false; true"])
def test_a_failure_anywhere_in_a_check_is_one(hook, notes, command):
    with_check(notes, hook, command)
    assert "failed with status 1" in hook.type("/feature approve")


def test_a_dirty_submodule_that_is_edited_again_needs_the_checks_again(hook, notes, tmp_path, cli):
    commit(write(tmp_path / "library", {"a.py": ""}))
    git(notes, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "library")
    with_check(notes, hook, "grep -q sound library/a.py")
    write(notes, {"library/a.py": "sound"})
    assert cli("feature", "checks").status == 0
    write(notes, {"library/a.py": "broken"})
    assert "failed with status 1" in hook.type("/feature approve")


def test_checks_record_nothing_when_git_fails(hook, notes, cli, monkeypatch):
    do("code", at("code", hook))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in cli("feature", "checks").err and "Not approved" in hook.type("/feature approve anyway")


def test_only_the_approved_command_proves_a_task(hook, notes, cli):
    at("code", hook)
    write(notes, STEPS["code"] | {"notes/export.py": ""})
    change(PLAN, "from notes.export import export", "import notes")
    assert cli("verify", PLAN, "--task", 1).status == 0 and not hook.is_permitted(
        "Bash", command=f"gatewright verify {PLAN}"
    )
    write(notes, STEPS["plan"])
    assert "have not been seen to pass: 1" in hook.type("/feature approve")


def test_a_committed_rule_level_counts_at_a_stop(hook, notes):
    change("gatewright.yaml", "project:", "lint: {rules: {invalid-severity: off}}\nproject:")
    commit(notes)
    at("brief", hook)
    write(notes, {name: text.replace("High", "Grave") for name, text in STEPS["brief"].items()})
    assert "approved phase 1" in hook.type("/feature approve")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (
            lambda text: text.replace("| 2 | Existing", "\n| 2 | Existing").replace("| 2 | Create", "| 1 | Create"),
            "outside any table",
        ),
        (
            lambda text: f"{text}\n## Attack vectors\n\n| # | Vector | Severity |\n|-|-|-|\n| 3 | Race | Low |\n",
            "has no mitigation",
        ),
        (lambda text: text.encode("utf-16"), "is UTF-16"),
        (lambda text: text + "x" * 2_000_000, "over the limit"),
        (lambda text: "", "it is empty"),
    ],
)
def test_a_stop_reads_all_of_a_document_or_refuses_it(hook, notes, spoil, reason):
    at("brief", hook)
    write(notes, {name: spoil(text) for name, text in STEPS["brief"].items()})
    assert reason in hook.type("/feature approve")


def test_a_spec_cannot_call_itself_history(hook, notes):
    at("spec", hook)
    write(notes, {SPEC: STEPS["spec"][SPEC].replace("Proposed", "Deprecated").replace("11-14", "11-99")})
    assert "Make it Proposed" in hook.type("/feature approve")


def test_proofs_belong_to_a_tree_and_unproved_claims_are_shown(hook, notes, cli):
    at("tests", hook)
    write(notes, {REPORT: REPORT_TEXT + PROOFS.replace("1, 2:", "1:")})
    assert "no proof for 2" in hook.stop()
    change(REPORT, "## Proofs\n", "## Proofs\n\n### 2: No file is replaced\n\n- UNPROVED: needs a full disk\n")
    assert cli("prove", REPORT).status == 0 and "1 of 1 proofs hold, and 1 UNPROVED" in hook.stop()
    assert "Unproved: 2: No file is replaced (needs a full disk)" in hook.stop()
    write(notes, {"tests/test_export.py": TEST.format(True)})
    assert "does not hold" in hook.type("/feature approve")


@pytest.mark.parametrize(
    ("command", "is_permitted"),
    [
        ("python3 -m unittest -k names tests.test_export", True),
        ("python3 -m unittest tests.test_export; id", False),
        ("python3 -m unittest discover -s /elsewhere", False),
        ("pytest tests", False),
        ("touch ran", False),
    ],
)
def test_a_new_proof_runs_unasked_only_through_the_approved_runner(hook, notes, command, is_permitted):
    at("tests", hook)
    write(notes, STEPS["tests"])
    change(REPORT, "python3 -m unittest tests.test_export.ExportTest.test_names", command)
    assert hook.is_permitted("Bash", command=f"gatewright prove {REPORT}") == is_permitted


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("No findings.", "does not end with"),
        (REVIEW.format("High", "pass"), "failed this work"),
        ("", "does not end with"),
    ],
)
def test_a_reply_must_pass_the_work(hook, notes, reply, reason):
    review(at("audit", hook), reply)
    write(notes, STEPS["audit"])
    assert reason in hook.type("/feature approve")


def test_a_review_is_void_if_the_work_changed_while_it_ran(hook, notes):
    at("audit", hook)
    write(notes, STEPS["audit"] | {"notes/export.py": "a decoy"})
    review(hook, lambda: (write(notes, STEPS["code"]), PASSED)[1])
    assert "not what the reviewer started on" in hook.type("/feature approve")


def test_a_review_in_another_worktree_does_not_count(hook, notes, tmp_path, monkeypatch):
    at("audit", hook)
    write(notes, STEPS["audit"])
    git(notes, "worktree", "add", "-q", tmp_path / "second")

    def review_in(folder):
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            review(hook, PASSED)
        return hook.type("/feature approve")

    assert "not what the reviewer started on" in review_in(tmp_path / "second")
    assert "approved phase 5" in review_in(notes / "tests")


def test_only_a_reviewer_that_was_seen_to_start_counts(hook, notes):
    at("audit", hook)
    write(notes, STEPS["audit"])
    review(hook, PASSED, role="coder")
    assert "No review has been witnessed" in hook.type("/feature approve")
    hook.event("SubagentStop", agent_type="gatewright-auditor", agent_id="unseen", last_assistant_message=PASSED)
    assert "not what the reviewer started on" in hook.type("/feature approve")


def test_a_reviewer_may_withdraw_its_own_finding(hook, notes):
    at("audit", hook)
    write(notes, STEPS["audit"])
    for reply in (FAILED, PASSED):
        review(hook, reply, agent="the same")
    assert "Review: fail, with 1 Critical; then pass" in hook.stop() and "approved phase 5" in hook.type(
        "/feature approve"
    )


def test_a_vectors_proof_must_run_the_test_that_the_report_names(hook, notes):
    do("tests", at("tests", hook))
    change("tests/test_export.py", "    def test_names", "    def test_nothing(self): ...\n\n    def test_names")
    change(REPORT, "::test_names", "::test_nothing")
    assert "does not run the test that the table names" in hook.type("/feature approve")


def test_a_check_that_runs_no_test_says_so(hook, notes, cli):
    with_check(notes, hook, "python3 -m unittest discover -s tests -k nothing || test $? = 5")
    assert "but ran no test" in cli("feature", "checks").out


def test_the_last_phase_opens_documentation_and_not_data(hook):
    at("finalise", hook)
    assert [bool(hook.refusal("Write", file_path=name)) for name in ("docs/a.txt", "notes/words.txt")] == [False, True]
