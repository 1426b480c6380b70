"""What `status` shows, in a terminal, typed, and as JSON."""

import json
from pathlib import Path

import jsonschema

from gatewright.text.validation import schema
from gatewright.workflow.plans.keeping import keep
from gatewright.workflow.repository import Repository
from support.conversation import Hook
from support.files import write
from support.promotion import Promotion
from support.sample_feature import SPEC, at, do
from support.team import AGENT, brief

SCREEN = 24


def as_json(cli, *options):
    report = json.loads(cli("status", "--format", "json", *options).out)
    jsonschema.validate(report, schema("status"))
    return report


def test_ended_runs_are_shown_only_when_asked_for(hook, cli):
    for line in ("/bugfix old crash", "/bugfix abort"):
        hook.type(line)
    for screen in (cli("status").out, hook.type("/bugfix status")):
        assert "old-crash" not in screen and "status --all` shows 1 ended run" in screen
    assert as_json(cli)["runs"] == [] and "old-crash (aborted)" in hook.type("/bugfix status old-crash")

    hook.type("/bugfix fresh crash")
    for screen in (cli("status").out, hook.type("/bugfix status")):
        assert "old-crash" not in screen and "fresh-crash (running)" in screen
    for screen in (cli("status", "--all").out, hook.type("/bugfix status --all")):
        assert "old-crash (aborted)" in screen and "fresh-crash (running)" in screen
    assert [run["status"] for run in as_json(cli, "--all")["runs"]] == ["aborted", "running"]


def test_many_runs_and_a_long_plan_fit_one_screen(hook, notes, cli):
    Hook("two").type("/feature export notes")
    for number in range(9):
        hook.type(f"/feature new topic {number}")
    hook.type("/feature pause")
    keep(Repository(str(notes)), "".join(f"## Task {n}\n\n### Done when\n\n- Yes.\n\n" for n in range(30)))
    for screen in (cli("status").out, hook.type("/feature status")):
        assert screen.startswith("Feature export-notes (running)") and len(screen.splitlines()) <= SCREEN
        assert "topic-8 (paused) [>] 1 Brief" in screen and "and 4 more" in screen
    everything = cli("status", "--all").out
    assert everything.count("[>] 1 Brief") == 10 and "30. Task 29" in everything and "Task 29" not in cli("status").out


def test_only_the_first_faults_of_a_document_are_listed(hook, notes, cli):
    at("spec", hook)
    write(notes, {SPEC: "# Spec\n"})
    for screen in (cli("status").out, hook.type("/feature status")):
        assert screen.count("Not ready:") == 4 and "More is missing" in screen
    assert cli("status", "--all").out.count("Not ready:") == len(as_json(cli)["runs"][0]["missing"]) > 10


def test_a_long_trail_keeps_what_is_unfinished_in_view(hook, cli):
    hook.type("/orchestrate count words")
    for number in range(12):
        hook.before("Agent", subagent_type="gatewright-coder", prompt=brief("coder", f"part {number}."))
        hook.event("PostToolUse", **hook.call, tool_response={"agentId": f"a{number}"})
        if number:
            hook.event(
                "SubagentStop", agent_type="gatewright-coder", agent_id=f"a{number}", last_assistant_message="Ok"
            )
    for screen in (cli("status").out, hook.type("/orchestrate status")):
        assert "[running] part 0." in screen and "part 11." in screen and "part 1." not in screen
        assert "6 earlier delegations" in screen
    assert "part 1." in cli("status", "--all").out and "part 1." in hook.type("/orchestrate status --all")

    Promotion(hook, cli).requested({"counter.md": AGENT + "Count well.\n" * 50})
    screen = cli("status").out
    assert "[running] part 0." in screen and "Destination:" in screen and len(screen.splitlines()) <= SCREEN


def test_json_says_what_a_stop_lacks(hook, cli):
    assert as_json(cli) == {"version": 1, "runs": [], "plans": []} and not Path(".git/gatewright").exists()
    at("brief", hook)
    [run] = as_json(cli)["runs"]
    [missing] = run.pop("missing")
    assert run == {"workflow": "feature", "name": "export-notes", "status": "running", "stop": "brief", "ready": False}
    assert missing in hook.type("/feature approve")
    do("brief", hook)
    assert as_json(cli)["runs"] == [run | {"ready": True, "missing": []}]


def test_in_json_an_orchestration_is_ready_when_a_request_waits(hook, cli):
    hook.type("/orchestrate count words")
    [run] = as_json(cli)["runs"]
    assert (run["workflow"], run["stop"], run["ready"]) == ("orchestrate", None, False)
    Promotion(hook, cli).requested({"counter.md": AGENT})
    assert as_json(cli)["runs"] == [run | {"ready": True}]


def test_json_lists_the_tasks_of_the_kept_plan(notes, cli):
    keep(Repository(str(notes)), Path("drafts/tasks.md").read_text())
    [plan] = as_json(cli)["plans"]
    assert [(task["number"], task["status"]) for task in plan["tasks"]] == [(1, "ready"), (2, "blocked")]
    assert plan["tasks"][1]["title"] in cli("status", "--task", 2).out
    assert cli("status", "--plan", "--format", "json").status == 2
