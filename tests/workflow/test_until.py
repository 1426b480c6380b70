"""`approve until STOP`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from gatewright.text.validation import schema
from gatewright.workflow.actor import Actor
from gatewright.workflow.engine import until
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import all_runs
from support import client_rig as rig
from support.conversation import Hook, bash, denied, shown
from support.files import commit, git, write
from support.sample_feature import FOLDER, PASSED, PLAN, REPORT, SPEC, START, STEPS, at, current, do, review

BRIEF = f"{FOLDER}/brief.md"
VERIFY, CHECKS = f"gatewright verify {PLAN}", "gatewright feature checks"


def writes(hook, files, agent=None):
    """The agent writes these files. Returns what it is told after the last."""
    for name, text in files.items():
        assert hook.refusal("Write", agent, file_path=str(Path(name).absolute()), content=text) == ""
        write(Path.cwd(), {name: text})
        told = hook.after()
    return told


def ahead(hook, step, stop):
    at(step, hook)
    do(step, hook)
    return hook.type(f"/feature approve until {stop}")


def end_turn(hook, message="Done."):
    reply = hook.event("Stop", last_assistant_message=message)
    return reply.get("reason", ""), reply.get("systemMessage", "")


def test_the_stops_pass_as_each_becomes_ready_and_the_named_one_waits(hook, notes, cli):
    git(notes, "switch", "-c", "export")
    said = ahead(hook, "brief", "the audit, keep it small")
    assert "brief, spec, plan, code, tests. You are next asked at audit" in said and "Spec" in current(cli)
    assert "keep it small" in json.dumps(hook.reply["hookSpecificOutput"])
    jsonschema.validate(json.loads((notes / ".git/gatewright/state.json").read_text()), schema("state"))
    assert hook.refusal("Write", file_path=str(notes / "notes/export.py"))
    assert "do not stop at it" in writes(hook, STEPS["spec"])
    assert "phase 3 of 6, Code" in writes(hook, STEPS["plan"])
    writes(hook, STEPS["code"])
    assert CHECKS in hook.run(VERIFY) and "Code" in current(cli)
    assert "phase 4 of 6, Test" in hook.run(CHECKS)
    writes(hook, STEPS["tests"])
    assert "only the person's `/feature approve` moves on" in hook.run(f"gatewright prove {REPORT}")
    review(hook, PASSED)
    writes(hook, STEPS["audit"])
    sent_back, said = end_turn(hook)
    assert not sent_back and "Audit. Type `/feature approve` to go on" in said

    assert "approved phase 5" in hook.type("/feature approve")
    do("finalise", hook)
    assert "is finished" in hook.type("/feature approve")
    log = cli("feature", "log").out
    assert log.count("the evidence, on the word of") == 5 and "typed (approve until audit) “keep it small”" in log
    jsonschema.validate(json.loads((notes / FOLDER / "record.json").read_text()), schema("record"))
    commit(notes)
    outcome = cli("attest")
    assert outcome.status == 0
    assert "tests by evidence, on the word of Test <test@example.com> (approve until audit); audit," in outcome.out


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("until audti", "there is no phase “audti”"),
        ("until brief", "brief does not lie ahead"),
        ("until spec", "name one of: plan, code, tests, audit, finalise"),
        ("until", "no phase was named"),
        ("until audit anyway", "never overrules"),
        ("anyway until audit", "never overrules"),
    ],
)
def test_a_stop_that_is_not_ahead_approves_nothing(hook, cli, words, answer):
    do("spec", at("spec", hook))
    assert answer in hook.type(f"/feature approve {words}") and "Spec" in current(cli)


def test_an_orchestration_has_no_stops(hook):
    hook.type("/orchestrate count words")
    assert "has no phases" in hook.type("/orchestrate approve until audit")


def test_in_a_terminal_it_reaches_the_agent_with_the_next_prompt(hook):
    do("brief", at("brief", hook))
    command = [sys.executable, "-m", "gatewright", "feature", "approve", "until", "Audit"]
    done = subprocess.run(command, stdin=os.openpty()[1], capture_output=True, text=True, check=False)
    assert "in a terminal (approve until audit)" in done.stdout and "[>] 2 Spec" in done.stdout, done
    assert "do not stop at it" in json.dumps(hook.event("UserPromptSubmit", prompt="Go on"))


@pytest.mark.external
def test_in_the_client_one_turn_goes_from_the_brief_to_the_audit(talk, cli):
    do("brief", at("brief", Hook(talk.id)))

    def files(step):
        return [bash(f"cat > {name} <<'END'\n{text}END") for name, text in STEPS[step].items()]

    work = [*files("spec"), *files("plan"), *files("code"), rig.say("Built."), bash(VERIFY), bash(CHECKS)]
    run = talk.type("/feature approve until audit", *work, *files("tests"), bash(f"gatewright prove {REPORT}"))
    assert not any(denied(run)) and "passes by itself once this is mended" in run.seen
    assert "phase 4 of 6, Test has passed on its evidence" in shown(run) and "Audit" in current(cli)


def test_only_a_person_gives_it(hook, cli):
    do("brief", at("brief", hook))
    assert "only the person" in hook.refusal("Bash", command="gatewright feature approve until audit")
    assert "Only a person" in cli("feature", "approve", "until", "audit").err and "Brief" in current(cli)


@pytest.mark.parametrize("verbs", [["back"], ["pause", "resume"], ["abort", "resume export-notes"]])
def test_other_verbs_end_it_aloud(hook, cli, verbs):
    ahead(hook, "brief", "audit")
    said = [hook.type(f"/feature {verb}") for verb in verbs]
    assert "`approve until audit` has ended" in said[0]
    before = current(cli)
    writes(hook, STEPS["brief" if verbs == ["back"] else "spec"])
    assert not end_turn(hook)[0] and current(cli) == before


def test_it_does_not_follow_the_run_to_another_conversation(hook, notes):
    ahead(hook, "brief", "audit")
    assert "has ended" in Hook("two", notes).type("/feature resume")


@pytest.mark.parametrize("message", ["Should names keep their case?", "Blocked: there is no compiler."])
def test_a_question_ends_it_before_anything_passes(hook, notes, cli, message):
    ahead(hook, "brief", "audit")
    write(notes, STEPS["spec"])
    sent_back, said = end_turn(hook, message)
    assert not sent_back and "has ended, as the agent has a question" in said and "Spec" in current(cli)


def test_so_does_the_hosts_tool_for_questions(hook, cli):
    ahead(hook, "brief", "audit")
    assert "has ended" in hook.before("AskUserQuestion")["additionalContext"]
    writes(hook, STEPS["spec"])
    assert "Spec" in current(cli)


def test_a_stop_that_is_ready_at_the_end_of_a_turn_sends_the_agent_on(hook, cli):
    ahead(hook, "brief", "plan")
    assert writes(hook, STEPS["spec"], agent="general-purpose") == "" and "Spec" in current(cli)
    assert "feature-implement" in end_turn(hook)[0] and "Implementation plan" in current(cli)
    writes(hook, STEPS["plan"])
    sent_back, said = end_turn(hook)
    assert (
        not sent_back and "No person has approved" not in said and "approved phase 3" in hook.type("/feature approve")
    )
    assert hook.is_permitted("Bash", command=VERIFY)


def test_an_agent_that_does_not_mend_a_stop_is_sent_back_twice(hook, cli):
    ahead(hook, "brief", "audit")
    writes(hook, {SPEC: STEPS["spec"][SPEC].replace("High", "Severe")})
    assert all("not a severity" in end_turn(hook)[0] for _ in range(2))
    sent_back, said = end_turn(hook)
    assert not sent_back and "has ended, as the phase spec cannot pass" in said and "Spec" in current(cli)


def test_a_failed_audit_ends_it(hook, notes, cli):
    ahead(hook, "tests", "finalise")
    review(hook, "| # | Severity | Finding |\n| --- | --- | --- |\n| 1 | High | Dots. |\n\nverdict: fail")
    writes(hook, {name: text.replace("Fixed", "Open") for name, text in STEPS["audit"].items()})
    sent_back, said = end_turn(hook)
    assert not sent_back and "has ended" in said and "High finding is not fixed" in said and "Audit" in current(cli)
    assert "has ended" in hook.type("/feature approve until finalise") and "Audit" in current(cli)


def test_code_that_was_written_too_early_waits_for_the_person(hook, notes, cli):
    ahead(hook, "brief", "audit")
    write(notes, {"notes/early.py": "x = 1\n"})
    writes(hook, STEPS["spec"])
    assert "notes/early.py" in end_turn(hook)[1] and "Spec" in current(cli)


def test_only_a_document_that_nobody_has_read_may_be_revised(hook, cli):
    ahead(hook, "brief", "audit")
    writes(hook, STEPS["spec"])
    assert "Spec has passed" in writes(hook, {SPEC: STEPS["spec"][SPEC].replace("any editor", "editors")})
    writes(hook, {BRIEF: STEPS["brief"][BRIEF].replace("High", "Low")})
    assert "has changed since its phase passed" in end_turn(hook)[1] and "Brief" in current(cli)


def test_open_questions_that_nobody_has_read_end_it(hook, cli):
    hook.type(START)
    hook.type("/feature approve until audit")
    writes(hook, {BRIEF: STEPS["brief"][BRIEF].replace("None.", "1. Keep the case? Recommended: yes.")})
    assert "has open questions" in end_turn(hook)[1] and "Brief" in current(cli)
    assert "Brief has passed" in hook.type("/feature approve until audit")


def test_a_plans_own_commands_ask_and_are_shown_before_an_approval_runs_them(hook, notes):
    ahead(hook, "spec", "code")
    writes(hook, STEPS["plan"])
    assert hook.is_permitted("Bash", command=CHECKS) and not hook.is_permitted("Bash", command=VERIFY)
    do("code", hook)
    said = hook.type("/feature approve")
    assert "Nothing was run" in said and '$ python3 -c "from notes.export' in said and "tests.test_export" not in said
    assert "approved phase 3" in hook.type("/feature approve") and hook.is_permitted("Bash", command=VERIFY)


def test_shown_with_the_stop_they_cost_no_second_approval(hook):
    ahead(hook, "plan", "code")
    do("code", hook)
    assert "No person has approved these commands" in hook.stop() and not hook.is_permitted("Bash", command=VERIFY)
    assert "approved phase 3" in hook.type("/feature approve")


def only_selecting_tests():
    lines = STEPS["plan"][PLAN].splitlines()
    selecting = "- VALIDATE: `python3 -m unittest tests.test_export`"
    return {PLAN: "\n".join(selecting if line.startswith("- VALIDATE") else line for line in lines)}


def test_commands_that_only_select_tests_need_no_prompt(hook):
    ahead(hook, "spec", "audit")
    writes(hook, only_selecting_tests())
    assert hook.is_permitted("Bash", command=VERIFY)


def test_with_no_profile_the_plans_checks_vouch_for_nothing(hook, notes, cli):
    (notes / "gatewright.yaml").unlink()
    commit(notes)
    at("brief", hook)
    do("brief", hook)
    hook.type("/feature approve until audit")
    writes(hook, STEPS["spec"] | only_selecting_tests())
    assert "Code" in current(cli)
    assert not hook.is_permitted("Bash", command=VERIFY) and not hook.is_permitted("Bash", command=CHECKS)


def test_another_clone_keeps_whose_word_it_was(hook, notes, cli, tmp_path, monkeypatch):
    git(notes, "switch", "-c", "export")
    ahead(hook, "brief", "spec")
    commit(notes)
    git(tmp_path, "clone", "-q", str(notes), "clone")
    monkeypatch.chdir(tmp_path / "clone")
    Hook("two", tmp_path / "clone").type("/feature resume export-notes")
    assert "on the word of Test <test@example.com> (approve until spec)" in cli("feature", "log").out


def test_code_can_give_it_to_a_run_that_has_just_started(hook, notes, cli):
    hook.type("/implement share notes")
    repository = Repository(str(notes))
    [run] = all_runs(repository, store.read(repository))
    until.give(run, Actor("a runner"), "work")
    assert "Blueprint has passed" in writes(hook, {"plans/share-notes.md": STEPS["plan"][PLAN]})
    assert "on the word of a runner" in cli("implement", "log").out
