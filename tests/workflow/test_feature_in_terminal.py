"""/feature in the real interactive client, in a pseudo-terminal and the default permission mode."""

import json
import threading

import pytest

from support import client_rig as rig
from support.conversation import bash
from support.files import git
from support.routes import set_up
from support.sample_feature import FOLDER, PASSED, PLAN, REPORT, START, STEPS, current, with_auditor
from support.terminal import PERMISSION_PROMPT, Terminal

[(BRIEF, BRIEF_TEXT)] = STEPS["brief"].items()
SKILLS = dict(zip(STEPS, ("brief", "spec", "implement", "implement", "test", "audit", "finalise"), strict=True))


@pytest.fixture
def terminal(home, notes):
    set_up("user", home, notes)
    with Terminal(home, notes) as terminal:
        yield terminal


def save(notes, name, text):
    reading = [rig.call("Read", file_path=str(notes / name))] * (notes / name).exists()
    return [*reading, rig.call("Write", file_path=str(notes / name), content=text)]


def play(step, *blocks):
    return with_auditor(PASSED, *blocks) if step == "audit" else rig.script(*blocks)


def test_a_whole_feature_asks_permission_only_for_its_code_and_its_commit(terminal, notes, cli):
    for index, (step, files) in enumerate(STEPS.items()):
        blocks = [rig.call("Skill", skill=f"feature-{name}") for name in ["guide"] * (not index) + [SKILLS[step]]]
        for name, text in files.items():
            blocks += save(notes, name, text) + [bash(f"gatewright check {name}")] * name.endswith(".md")
        blocks += [bash("gatewright feature checks")] * (step in ("code", "tests")) + [bash("gatewright status")]
        blocks += [bash(f"gatewright verify {PLAN} --task {number}") for number in (1, 2, 3) if step == "code"]
        blocks += [bash(f"gatewright prove {REPORT}")] * (step == "tests")
        line = "/feature approve" if index else START
        terminal.type(line, model=lambda end, step=step, blocks=blocks: play(step, *blocks, rig.say(end)))
        terminal.wait_until(lambda: "`/feature approve` to go on" in terminal.text.rpartition("End of turn")[2])
    terminal.type("/feature approve", bash("git add -A && git commit -qm 'ADR 002'"))
    assert [prompt.partition("?")[0] for prompt in terminal.prompts] == [
        "create export.py",
        "create test_export.py",
        "overwrite cli.py",
        "proceed",
    ]
    assert "finished" in cli("status", "--all").out and git(notes, "status", "--short") == ""


def test_replies_and_reports_cost_no_turn(terminal, cli):
    terminal.type(START)
    turns = len([request for request in terminal.api.requests if request.get("tools")])
    for line, answer in (("/feature status", "[>] 1 Brief"), ("/feature yes", "Did you mean `/feature approve`?")):
        terminal.enter(line)
        terminal.wait_for(answer)
    assert len([request for request in terminal.api.requests if request.get("tools")]) == turns
    assert cli("status", "--all").out.count("Feature") == 1


def test_a_command_chained_to_ours_and_the_persons_own_rule_still_ask(home, notes):
    set_up("user", home, notes)
    (home / ".claude/settings.json").write_text(json.dumps({"permissions": {"ask": ["Bash(gatewright explain)"]}}))
    with Terminal(home, notes) as terminal:
        terminal.type(START, bash("gatewright status && python3 -V"), bash("gatewright explain"))
    assert len(terminal.prompts) == 2 and PERMISSION_PROMPT not in terminal.text


def test_an_approval_typed_while_the_agent_writes_approves_nothing(terminal, notes, cli):
    is_typed, rest = threading.Event(), rig.script(*save(notes, BRIEF, BRIEF_TEXT))
    terminal.model = lambda request: (request.get("tools") and is_typed.wait(60), rest(request))[1]
    terminal.enter(START)
    terminal.wait_for("is at phase 1")
    terminal.enter("/feature approve")
    is_typed.set()
    terminal.wait_for("You typed this while the agent was working")
    terminal.wait_until_idle()
    assert "Brief" in current(cli)
    assert "approved phase 1" in terminal.type("/feature approve")


def test_after_a_rewind_the_agent_is_told_where_the_feature_stands(terminal, notes):
    terminal.type(START, *save(notes, BRIEF, BRIEF_TEXT))
    terminal.type("/feature approve")
    terminal.enter("/rewind")
    terminal.wait_for("Rewind")
    for keys in ("\x1b[A", "\r"):
        terminal.press(keys)
    terminal.wait_for("Restore conversation")
    terminal.press("\r")
    terminal.wait_until(lambda: "approved phase 1" not in terminal.text and "Restore conv" not in terminal.text)
    terminal.press("\x15")
    screen = terminal.type("Carry this on", *save(notes, "early.py", "x"))
    sent = json.dumps([request for request in terminal.api.requests if request.get("tools")][-1])
    assert "approved phase 1" not in sent and "is at phase 2 of 6, Spec" in sent
    assert "is at phase 2 of 6, Spec" in screen and not (notes / "early.py").exists()


def test_a_branch_of_the_conversation_is_held(terminal, notes):
    terminal.type(START)
    terminal.enter("/branch")
    terminal.wait_for("Branched")
    assert "goes on in this fork too" in terminal.type("Carry this on", *save(notes, "early.py", "x"))
    assert not (notes / "early.py").exists() and not (notes / FOLDER).exists() and not terminal.prompts
