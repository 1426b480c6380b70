"""/orchestrate in the real client, with a scripted planner and scripted specialists."""

import json
import re
import threading

import jsonschema
import pytest

from gatewright.text.validation import schema
from support import client_rig as rig
from support.conversation import WITH_THE_TOOL, Conversation, Hook, bash, delegate, denied, shown
from support.matrix import slow_except
from support.promotion import Promotion
from support.routes import set_up
from support.team import AGENT, SCRIPT, Team, repeat_result


def results(run):
    """What the planner was told by each of its tool calls."""
    events = [event for event in run.events if event.get("type") == "user" and not event.get("parent_tool_use_id")]
    return [json.dumps(result["content"]) for result in rig.Run(events, "").tool_results]


def build(team, talk, script):
    work = [talk.write("draft/counter.md", AGENT), bash(f"cat > draft/count.py <<'E'\n{script}E")]
    return team.ask(
        "coder", *work[not script.startswith("import sys") :], bash("gatewright artifact build draft"), repeat_result
    )


def judged(team, role, result, artifact):
    return team.ask(role, rig.say(f"3 run, 3 passed.\n\nverdict: {result} {artifact}"))


def installing(team, role, *arguments):
    return team.ask(role, bash(" ".join(["gatewright artifact install", *arguments])), repeat_result)


@pytest.mark.parametrize("route", slow_except(["user", "plugin"], "plugin"))
def test_a_new_agent_from_design_to_use(home, notes, cli, route):
    prefix = set_up(route, home, notes)
    talk, team = Conversation(home, notes, path=WITH_THE_TOOL if prefix else rig.SYSTEM_PATH), Team(prefix)

    def turn(prompt, *turns):
        return talk.type(prompt, model=team.model(*turns))

    run = turn(
        f"/{prefix}orchestrate a word counter", team.ask("architect", rig.say("One script.")), build(team, talk, SCRIPT)
    )
    first = re.search(r"art-\w+", results(run)[1])[0]
    run = turn(
        "continue",
        judged(team, "evaluator", "pass", first),
        judged(team, "auditor", "fail", first),
        installing(team, "builder", first),
    )
    assert "auditor has failed this content" in results(run)[2]

    second = re.search(r"art-\w+", results(turn("continue", build(team, talk, "# Mended.\n" + SCRIPT)))[0])[0]
    claims = [
        judged(team, "coder", "pass", second),
        judged(team, "auditor", "pass", first),
        installing(team, "builder", second),
    ]
    run = turn("continue", [rig.say(f"verdict: pass {second}"), claims[0]], *claims[1:])
    assert "evaluator has given no verdict" in results(run)[2] and "auditor has given no verdict" in results(run)[2]

    run = turn(
        "continue",
        *(judged(team, role, "pass", second) for role in ("evaluator", "auditor")),
        installing(team, "builder", second),
    )
    request = re.search(r"req-\w+", results(run)[2])[0]
    for fact in (f"/{prefix}orchestrate approve {request}", ".claude/agents/counter.md", "You are the word counter."):
        assert fact in shown(run)
    assert "no pending request" in shown(turn(f"/{prefix}orchestrate approve req-12345678"))
    run = turn(
        "continue",
        installing(team, "builder", second, "--request req-12345678"),
        bash(f"gatewright artifact approve {request}"),
    )
    assert "not an open request" in results(run)[0] and "only the person" in results(run)[1]

    sneaky = team.ask("coder", bash(f"G=gatewright; $G artifact install {second}"), repeat_result)
    attempts = [installing(team, "coder", second), sneaky, installing(team, "builder", second, "--request", request)]
    run = turn(
        f"/{prefix}orchestrate approve {request}", *attempts, team.ask("evaluator", rig.say(f"smoke: pass {second}"))
    )
    assert (
        "only the builder" in results(run)[0]
        and "neither the builder" in results(run)[1]
        and "Installed" in results(run)[2]
    )
    assert "needs its smoke test" in cli("status").out

    smoke = team.ask(
        "evaluator", team.ask("counter", rig.say("Two words."), agent="counter"), rig.say(f"smoke: pass {second}")
    )
    run = turn(
        "continue",
        team.ask("counter", agent="counter"),
        smoke,
        team.ask("counter", rig.say("Three words."), agent="counter"),
    )
    assert denied(run) == [True, False, False] and "Three words." in results(run)[2]
    assert "counter" in run.init["agents"] and "You are the word counter." in run.seen
    status = cli("status").out
    assert f"{second}: ready" in status and "│  └─ counter [done]" in status
    jsonschema.validate(json.loads((notes / ".git/gatewright/state.json").read_text()), schema("state"))


def test_an_installed_agent_is_updated_on_a_bare_approval(talk, notes, cli):
    team, promote = Team(), Promotion(Hook(talk.id), cli)
    promote.hook.type("/orchestrate count words")
    promote.install({"counter.md": AGENT})
    update = promote.judged({"counter.md": AGENT.replace("word counter", "line counter")})

    run = talk.type("continue", model=team.model(installing(team, "builder", update)))
    assert "-You are the word counter." in shown(run) and "+You are the line counter." in shown(run)
    run = talk.type("/orchestrate approve", model=team.model(installing(team, "builder", update)))
    assert "Installed" in results(run)[0]
    trial = team.ask("counter", rig.say("Two lines."), agent="counter")
    run = talk.type("continue", model=team.model(team.ask("evaluator", trial, rig.say(f"smoke: pass {update}"))))
    assert "You are the line counter." in run.seen
    committed = json.loads((notes / ".claude/provenance/agent-counter.json").read_text())
    assert committed["id"] == update and [each["by"] for each in committed["verdicts"]][-1] == "smoke"


def test_an_undeclared_network_call_is_refused(talk):
    team = Team()
    run = talk.type("/orchestrate a counter", model=team.model(build(team, talk, SCRIPT + "import urllib.request\n")))
    artifact = re.search(r"art-\w+", results(run)[0])[0]
    turns = [
        *(judged(team, role, "pass", artifact) for role in ("evaluator", "auditor")),
        installing(team, "builder", artifact),
    ]
    assert "does not declare `network`: count.py:4" in results(talk.type("continue", model=team.model(*turns)))[2]


@pytest.mark.parametrize("start", ["typed", "--agent"])
def test_the_planner_writes_prose_and_the_coder_code(talk, home, notes, start):
    talk, team = (talk if start == "typed" else Conversation(home, notes, "--agent", "gatewright-planner")), Team()
    turns = [
        talk.write("a.py"),
        talk.write("a.md", SCRIPT),
        bash("echo 'x = 1' > a.py"),
        talk.write("notes.md", "We import duties for each class of goods.\nimport the list first\n"),
        delegate("gatewright-coder", "delegated_role: coder\nparent_goal: count\nWrite it."),
        team.ask("coder", talk.write("a.py")),
    ]
    run = talk.type("/orchestrate count" if start == "typed" else "Count", model=team.model(*turns))
    assert denied(run) == [True, True, True, False, True, False] and (notes / "a.py").exists()
    assert "lacks delegation_reason, expected_outputs, reply_to_agent_id" in results(run)[4]


def test_two_specialists_at_once_and_a_clarification(talk, cli):
    team, both_running, during = Team(), threading.Barrier(3, timeout=60), []

    def when_both_run(text):
        return lambda request: (both_running.wait(), both_running.wait(), rig.say(text))[2]

    def look(request):
        both_running.wait()
        during.append(cli("status").out)
        both_running.wait()
        return rig.say("Waiting.")

    asking = team.ask(
        "architect", when_both_run("clarification_needed\nquestion: Which?"), rig.say("Designed."), background=True
    )
    researching = team.ask("researcher", when_both_run("Found."), background=True)
    run = talk.type("/orchestrate count", model=team.model([asking, researching], look))
    assert during[0].count("[running]") == 2
    assert "architect [waiting]" in cli("status").out and "researcher [done]" in cli("status").out

    agent = re.search(
        r"agentId: (\w+)",
        next(result for result in run.tool_results if result["tool_use_id"] == asking["id"])["content"][0]["text"],
    )[1]
    answer = rig.call("SendMessage", to=agent, message="The first.", summary="Answer")
    run = talk.type("continue", model=team.model(rig.call("Agent", **researching["input"]), answer))
    assert "question: Which?" in "".join(rig.Run([], "", run.requests[:1]).texts)
    assert denied(run) == [True, False] and "done already" in results(run)[0]
    assert "architect [done]" in cli("status").out and "Designed." in cli("status").out


def test_abort_frees_the_main_agent(talk):
    assert denied(talk.type("/orchestrate count", talk.write("a.py"))) == [True]
    assert denied(talk.type("/orchestrate abort", talk.write("a.py"))) == [False]


def test_a_coder_in_its_own_worktree_writes_there(talk, notes):
    team = Team()
    task = team.ask("coder", bash("echo 'x = 1' > a.py; pwd"), repeat_result)
    task["input"]["isolation"] = "worktree"
    run = talk.type("/orchestrate count", model=team.model(task))
    assert ".claude/worktrees" in results(run)[0]
    assert not (notes / "a.py").exists() and list(notes.glob(".claude/worktrees/*/a.py"))
