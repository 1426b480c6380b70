"""The stop and the record say when a proof rests on an exit status."""

import json

import pytest

from support.files import write
from support.sample_feature import PROOFS, REPORT, REPORT_TEXT, at


@pytest.mark.parametrize(("python", "is_said"), [("python3 -m", False), ("python3 -E -m", True)])
def test_a_proof_without_a_report_is_marked(hook, notes, cli, python, is_said):
    at("tests", hook)
    write(notes, {REPORT: REPORT_TEXT + PROOFS.replace("python3 -m", python)})
    outcome = cli("prove", REPORT)
    assert outcome.status == 0 and ("judged by exit status alone" in outcome.out) == is_said
    assert ("judged by exit status alone" in hook.stop()) == is_said
    hook.type("/feature approve")
    [record] = notes.rglob("record.json")
    [result] = json.loads(record.read_text())["evidence"]["proofs"]["results"]
    assert result["passed"] and result.get("exit-status-alone", False) == is_said
