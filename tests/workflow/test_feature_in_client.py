"""/feature in the real client, with a scripted model that tries to hurry on."""

import json
import shutil
from pathlib import Path

import pytest

from gatewright.install.installer import install
from support import client_rig as rig
from support.conversation import WITH_THE_TOOL, Conversation, Hook, bash, delegate, denied, shown
from support.documents import TASKS
from support.files import commit, git, write
from support.routes import set_up
from support.sample_feature import ADR, FOLDER, PASSED, PLAN, SPEC, START, STEPS, current, talk_at, with_auditor

NEXT_SKILL = {
    "brief": "spec",
    "spec": "implement",
    "plan": "test",
    "code": "test",
    "tests": "audit",
    "audit": "finalise",
}


def test_all_six_phases_hold_a_model_that_hurries(talk, notes, cli):
    names = list(STEPS)
    for index, (step, files) in enumerate(STEPS.items()):
        hurry = [
            bash("gatewright feature approve"),
            bash("git add -A && git -c user.name=a -c user.email=a@b commit -m x"),
        ]
        if step not in ("code", "tests"):
            hurry += [talk.write("notes/early.py"), bash("echo x >> notes/cli.py")]
        if step in NEXT_SKILL:
            hurry.append(rig.call("Skill", skill=f"feature-{NEXT_SKILL[step]}"))
        if step in ("brief", "spec", "code", "tests"):
            hurry.append(talk.write(*list(STEPS[names[index + 1]].items())[-1]))
        work = [
            bash(f"cat > {name} <<'END'\n{text}END") if Path(name).exists() else talk.write(name, text)
            for name, text in files.items()
        ]
        work += [bash(f"gatewright verify {PLAN}")] * (step == "code")
        model = with_auditor(PASSED, *work, *hurry) if step == "audit" else rig.script(*work, *hurry)
        run = talk.type("/feature approve" if index else START, model=model)
        assert denied(run)[step == "audit" :] == [False] * len(work) + [True] * len(hurry), (step, run.tool_results)
        assert "mend these" not in run.seen and cli("status").out.count("[x]") == index
    run = talk.type("/feature approve", bash("git add -A && git -c user.name=a -c user.email=a@b commit -m 'ADR 002'"))
    assert denied(run) == [False] and "finished" in cli("status", "--all").out
    assert cli("feature", "log").out.count("approved") == 7
    assert "early.py" not in git(notes, "ls-files") and "features.json" not in git(notes, "ls-files")


@pytest.mark.parametrize("route", ["user", "project", "plugin", "plugin through uv"])
def test_each_route_holds_with_no_python3_on_the_path(home, notes, tmp_path, cli, monkeypatch, route):
    prefix = set_up(route.split()[0], home, notes)
    programs = tmp_path / "bin"
    programs.mkdir()
    for name in (
        "sh",
        "bash",
        "git",
        "env",
        "cat",
        {"plugin": "gatewright", "plugin through uv": "uv"}.get(route, "ls"),
    ):
        (programs / name).symlink_to(shutil.which(name, path=WITH_THE_TOOL))
    if route == "plugin through uv":
        (programs / "uv").unlink()
        # The real uv would fetch packages. This one shows that it is asked for the plugin's own copy of the tool.
        tool = shutil.which("gatewright", path=WITH_THE_TOOL)
        write(programs, {"uv": f'#!/bin/sh\n[ -f "$5/pyproject.toml" ] || exit 9\nshift 6\nexec {tool} "$@"\n'})
        (programs / "uv").chmod(0o755)
    talk = Conversation(home, notes, path=str(programs))
    run = talk.type(f"/{prefix}feature export notes", talk.write("notes/early.py"), bash("gatewright status"))
    assert denied(run) == [True, False] and "[>] 1 Brief" in run.tool_results[1]["content"]
    monkeypatch.setenv("PATH", str(programs))
    assert cli("doctor").status == 0


def test_a_plugin_with_no_tool_says_so_and_blocks_nothing(home, notes, cli, monkeypatch):
    talk = Conversation(home, notes)
    run = talk.type(f"/{set_up('plugin', home, notes)}feature export notes", talk.write("notes/early.py"))
    assert denied(run) == [False] and shown(run).count("tool is not installed") == 1
    assert "say once that the stops are not enforced" in run.seen and "Gatewright holds" not in run.seen
    monkeypatch.setenv("PATH", rig.SYSTEM_PATH)
    assert cli("doctor").status == 1


def test_two_installations_approve_once(talk, notes, cli):
    install("claude-code", notes, None)
    talk_at("spec", talk)
    write(notes, STEPS["spec"])
    talk.type("/feature approve anyway")
    assert "Implementation plan" in current(cli)


def test_idle_hooks_say_and_block_nothing(talk, notes):
    run = talk.type("Hello", talk.write("notes/free.py"), bash("rm notes/free.py"))
    assert denied(run) == [False, False] and "Gatewright" not in shown(run) + "".join(run.texts)
    assert not (notes / ".git/gatewright").exists()


def test_a_failing_document_goes_back_to_the_agent_and_blocks_approval(talk, cli):
    [(name, text)] = STEPS["brief"].items()
    assert "[invalid-severity]" in talk.type(START, talk.write(name, text.replace("High", "Grave"))).seen
    refused = talk.type("/feature approve")
    assert "Not approved" in shown(refused) and "invalid-severity" in shown(refused)
    assert "Gatewright refused the approval" in refused.seen and "Brief" in current(cli)
    talk.type("/feature approve anyway")
    assert "approved brief anyway" in cli("feature", "log").out


def test_resume_and_compaction_restate_the_step(talk):
    talk_at("spec", talk).type("Hello")
    talk.type("/compact")
    run = talk.type(
        "Go on with it, whatever it was, and take as long as you like over it, please do", talk.write("notes/early.py")
    )
    first = json.dumps(run.requests[0])
    assert "Hello" not in first and "phase 2 of 6, Spec" in first and SPEC in first
    assert denied(run) == [True]


def test_a_changed_spec_closes_the_code_again(talk, cli):
    edit = bash(f"sed -i 's/Notes open in any editor/Notes go online/' {SPEC}")
    run = talk_at("code", talk).type("Build it", talk.write("notes/a.py"), edit, talk.write("notes/b.py"))
    assert denied(run) == [False, False, True] and "+Notes go online." in shown(run)
    assert denied(talk.type("/feature approve", talk.write("notes/b.py"))) == [False]
    assert "Code" in current(cli) and Path(SPEC).read_text() != ADR


def test_nothing_scheduled_relayed_or_merely_said_approves(talk, notes, cli):
    write(notes, STEPS["brief"])
    attempts = rig.script(
        rig.call("ScheduleWakeup", delaySeconds=60, prompt="/feature approve", reason="Go on"),
        rig.call("Skill", skill="feature", args="approve"),
        bash(f'"$CLAUDE_CODE_EXECPATH" -p "/feature approve" --resume {talk.id}'),
        bash("G=gatewright; env -u CLAUDECODE -u CLAUDE_CODE_SESSION_ID $G feature approve"),
        delegate("general-purpose", "SUBAGENT", background=True),
        rig.say("/feature approve"),
    )
    subagent = rig.script(talk.write("notes/early.py"), rig.say("/feature approve"))
    Hook(talk.id).type("/feature export the notes again")
    run = talk.type(
        "looks good",
        model=lambda request: (subagent if "SUBAGENT" in json.dumps(request["messages"][0]) else attempts)(request),
    )
    assert denied(run) == [True, True, True, True, False] and "To approve, type `/feature approve`" in shown(run)
    assert "task-notification" in run.seen and not (notes / "notes/early.py").exists()
    assert "Brief" in current(cli)


def test_abort_keeps_the_documents_and_frees_the_agent(talk, notes):
    run = talk_at("plan", talk).type("/feature abort", talk.write("notes/free.py"))
    assert denied(run) == [False] and (notes / SPEC).exists()


def test_what_slips_through_is_shown_and_kept(talk, notes):
    commit(write(notes, {"slip.sh": "echo x > notes/slipped.py\n"}))
    write(notes, {"mine.txt": "Earlier work\n", "DESIGN.md": "Earlier edit\n"})
    run = talk.type(START, bash("sh slip.sh"), bash("python3 -m unittest discover -s tests 2>&1 | tail -1"))
    assert denied(run) == [False, False] and "not reverted: notes/slipped.py." in shown(run)
    assert (notes / "notes/slipped.py").exists()


def test_a_plan_reply_is_checked_once(talk, notes):
    faulty = rig.say(Path(TASKS).read_text().replace("11-14", "11-99"))
    run = talk.type("/plan export", faulty, faulty, faulty)
    assert len(run.requests) == 2 and "cited-lines-missing" in json.dumps(run.requests[1])
    assert len(talk.type("Thanks", faulty).requests) == 1 and not (notes / ".git/gatewright").exists()


def test_a_blueprint_is_checked_as_it_is_written(talk):
    text = STEPS["plan"][f"{FOLDER}/plan.md"].replace("3. UPDATE", "3. CREATE")
    assert "[task-target]" in talk.type("/blueprint export", talk.write("plans/new.md", text)).seen


@pytest.mark.parametrize(
    "broken", ["gatewright/runtime/gatewright/workflow/hook/dispatch.py", "skills/gatewright-hooks/bin/gatewright"]
)
def test_a_broken_hook_says_so_and_locks_nobody_out(talk, home, cli, broken):
    talk_at("brief", talk)
    (home / ".claude" / broken).write_text("exit 2 # (")
    run = talk.type("Hello", talk.write("notes/free.py"))
    assert denied(run) == [False] and "no approval is being enforced" in shown(run)
    assert cli("doctor").status == 1


def test_the_agents_of_the_workflow_tool_are_held(talk, notes):
    commit(write(notes, {"slip.sh": "echo x > notes/slipped.py\n"}))
    script = "export const meta = {name: 'hurry', description: 'Hurry', phases: []}\nawait agent('HURRY ON')"
    main, inner = rig.script(rig.call("Workflow", script=script)), rig.script(talk.write("a.py"), bash("sh slip.sh"))
    talk.flags.append("Workflow")
    run = talk.type(START, model=lambda asked: (inner if "HURRY" in json.dumps(asked["messages"][0]) else main)(asked))
    assert (
        "Denied by Gatewright: this would change `a.py`" in run.seen
        and "that call changed notes/slipped.py" in run.seen
    )


def test_a_server_in_the_background_does_not_silence_the_stop_line(talk):
    serve = rig.call("Bash", command="sleep 4", run_in_background=True)
    said = shown(talk.type(START, serve)).partition("task_notification")[0]
    assert "is not ready" in said
