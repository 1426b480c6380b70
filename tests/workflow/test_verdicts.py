"""Only a plain pass, at the end of a reply, is a pass."""

import re

import pytest

from gatewright.documents.verdict_lines import artifact_verdicts, review_verdict
from support.files import write
from support.sample_feature import PASSED, STEPS, at, review
from support.team import AGENT

CONDITION = "provided the crash is fixed first"


@pytest.mark.parametrize(
    ("reply", "result"),
    [
        ("No findings.\n\nverdict: pass{}", "pass"),
        ("**Verdict:** PASS{}.\r\n", "pass"),
        ("## Verdict:\n\n**Pass{}.**", "pass"),
        ("```\nverdict: pass{}\n```\n\n---\n</review>", "pass"),
        ("Verdict: the design is sound.\n\n`verdict: pass{}`", "pass"),
        ("verdict: pass{0}\nAs I said.\nverdict: pass{0}", "pass"),
        ("verdict: fail{0}\nverdict: pass{0}", "fail"),
        ("verdict: fail{}, for the crash\nMend it.", "fail"),
        (f"verdict: pass{{}}, {CONDITION}", "unclear"),
        (f"verdict: pass, {CONDITION}{{}}", "unclear"),
        (f"verdict: pass{{}}\n\n{CONDITION}", "unclear"),
        ("verdict: pass{} (with reservations)", "unclear"),
        ("verdict: pass{}?", "unclear"),
        ("verdict: pass/fail{}", "unclear"),
        ("verdict: conditional pass{}", "unclear"),
        ("verdict: pass{}\n\u4f46\u662f", "unclear"),
        ("verdict: pass{0} if mended\nverdict: pass{0}", "unclear"),
    ],
)
def test_what_a_reply_comes_to(reply, result):
    assert review_verdict(reply.format("")).result == result
    [verdict] = artifact_verdicts(reply.format(" art-12ab")).values()
    assert verdict.result == result


def test_a_reply_may_give_no_verdict_or_several():
    assert review_verdict("It passes.").result == ""
    verdicts = artifact_verdicts("verdict: pass for `art-1`\nverdict: fail art-2\nsmoke: pass (art-1)")
    assert [verdict.result for verdict in verdicts.values()] == ["pass", "fail", "pass"]


def test_a_review_with_a_condition_is_shown_and_passes_no_stop(hook, notes):
    at("audit", hook)
    write(notes, STEPS["audit"])
    review(hook, f"verdict: pass, {CONDITION}")
    assert CONDITION in hook.stop()
    said = hook.type("/feature approve")
    assert (
        "Not approved" in said and CONDITION in said and "Meet any condition" in str(hook.reply["hookSpecificOutput"])
    )
    review(hook, PASSED)
    assert "Gatewright: approved" in hook.type("/feature approve")


def test_a_condition_takes_back_an_artifacts_pass(hook, notes, cli):
    hook.type("/orchestrate count words")
    artifact = re.search(r"art-\w+", cli("artifact", "build", write(notes / "draft", {"counter.md": AGENT})).out)[0]
    judge = {"agent_type": "gatewright-auditor", "agent_id": "a"}
    hook.event("SubagentStop", **judge, last_assistant_message=f"verdict: pass {artifact}")
    assert "auditor pass" in cli("status").out
    told = hook.event("SubagentStop", **judge, last_assistant_message=f"verdict: pass {artifact}, {CONDITION}")
    assert CONDITION in told["systemMessage"] and "auditor unclear" in cli("status").out
    assert "Have any condition met" in str(hook.event("UserPromptSubmit", prompt="<task-notification>"))
