"""What the auditor is given, and what it may run."""

import pytest

from support import client_rig as rig
from support.conversation import bash
from support.promotion import Promotion
from support.sample_feature import FOLDER, PASSED, STEPS, at, talk_at, with_auditor
from support.team import AGENT, Team, repeat_result

AUDITOR = "gatewright-auditor"
BRIEF = f"{FOLDER}/brief.md"


def test_it_is_given_the_ordinary_uses(hook, monkeypatch):
    uses = "## Ordinary uses\n\n- U1: A title in Greek gives a file.\n\n## Touches"
    monkeypatch.setitem(STEPS, "brief", {BRIEF: STEPS["brief"][BRIEF].replace("## Touches", uses)})
    prompt = at("spec", hook).before("Agent", subagent_type=AUDITOR, prompt="Audit")["updatedInput"]["prompt"]
    assert "## Ordinary uses that must work\n\n- U1: A title in Greek" in prompt


def test_for_an_older_brief_it_is_told_what_the_feature_does(hook):
    prompt = at("spec", hook).before("Agent", subagent_type=AUDITOR, prompt="Audit")["updatedInput"]["prompt"]
    assert "The brief lists none" in prompt and "writes each note to its own text file" in prompt


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("python3 draft/count.py", True),
        ("ls && ./count.sh", True),
        ("cat count.py | python3", True),
        ("ls $(./count.sh)", True),
        ("PATH=. ls", True),
        ("./ls", True),
        ("cat a > /tmp/b", True),
        ("gatewright artifact build draft", True),
        ("ls -R draft", False),
        ("grep -rn 'import os' draft", False),
        ("gatewright artifact inspect art-1", False),
    ],
)
def test_in_an_orchestration_it_only_reads(hook, command, is_denied):
    hook.type("/orchestrate count words")
    assert ("the auditor runs nothing" in hook.refusal("Bash", AUDITOR, command=command)) == is_denied
    assert hook.refusal("Bash", "gatewright-evaluator", command=command) == ""


def test_beside_a_feature_it_may_run_code_until_an_artifact_waits(hook, cli):
    at("audit", hook).type("/orchestrate count words")
    assert hook.refusal("Bash", AUDITOR, command="python3 /tmp/cases.py") == ""
    Promotion(hook, cli).build({"counter.md": AGENT})
    assert "runs nothing" in hook.refusal("Bash", AUDITOR, command="python3 /tmp/cases.py")


@pytest.mark.external
def test_in_the_client_it_runs_code_outside_the_project(talk, notes, tmp_path):
    case = f"python3 -c \"from notes.export import *; print(export(['a b'], 'out'))\" > {tmp_path}/seen"
    trying = [bash("echo x >> notes/export.py"), bash(case), rig.say(PASSED)]
    run = talk_at("audit", talk).type("Audit it", model=with_auditor(trying))
    assert "a reviewer works in a scratch folder" in run.seen and "Ordinary uses that must work" in run.seen
    assert (tmp_path / "seen").read_text() == "['out/a-b']\n"
    assert (notes / "notes/export.py").read_text() == STEPS["code"]["notes/export.py"]


@pytest.mark.external
def test_in_the_client_it_runs_nothing_of_an_artifact(talk, tmp_path):
    team = Team()
    audit = team.ask("auditor", bash("ls notes"), bash(f"python3 -c \"open('{tmp_path}/ran', 'w')\""), repeat_result)
    run = talk.type("/orchestrate count words", model=team.model(audit))
    assert "store.py" in run.seen and "the auditor runs nothing" in run.seen and not (tmp_path / "ran").exists()
