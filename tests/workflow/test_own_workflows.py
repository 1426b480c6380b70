"""Workflows that a project declares in gatewright.yaml."""

import json
import shutil

import pytest

from gatewright.cli import _NOT_RESERVED
from gatewright.cli.commands import COMMANDS
from gatewright.documents.kinds import KINDS
from gatewright.text.validation import schema
from gatewright.workflow_registry import HELD
from support import client_rig as rig
from support.conversation import Conversation, bash, denied, shown
from support.files import REPOSITORY, commit, git, snapshot, write
from support.routes import set_up

PLAN = "# Plan\n\n## Change\n\nA table.\n\n## Rollback\n\nDrop it.\n"
FOLDER = "migrations/add-a-table"
STOPS = "workflows:\n  ship:\n    stops:\n      - name: plan\n"


def test_the_example_is_held_and_attested(home, project, cli):
    shutil.copytree(REPOSITORY / "examples/migration", project, dirs_exist_ok=True)
    shutil.copytree(project / "commands", project / ".claude/commands")
    commit(project)
    git(project, "switch", "-c", "work")
    set_up("user", home, project)
    talk = Conversation(home, project)
    up = talk.write(f"{FOLDER}/up.sql", "create table a (b);")
    run = talk.type("/migration add a table", up, talk.write(f"{FOLDER}/plan.md", "# Plan\n\n## Change\n\nA table.\n"))
    assert denied(run) == [True, False] and "Rollback" in shown(talk.type("/migration approve"))
    write(project, {f"{FOLDER}/plan.md": PLAN, "gatewright.yaml": "project: {checks: [python3 check_migrations.py]}"})
    work = [rig.call("Write", **up["input"]), talk.write(f"{FOLDER}/down.sql", ""), talk.write("app.py")]
    assert denied(talk.type("/migration approve", *work)) == [False, False, True]
    assert "does not roll back" in shown(talk.type("/migration approve"))
    write(project, {f"{FOLDER}/down.sql": "drop table a;"})
    git(project, "restore", "gatewright.yaml")
    assert cli("migration", "checks").status == 0
    assert denied(talk.type("/migration approve", bash("git add -A && git commit -m Table"))) == [False]
    assert cli("attest").status == 0 and (project / FOLDER / "record.json").exists() and cli("doctor").status == 0


@pytest.mark.parametrize("name", ["acme:ship", "ship"])
def test_stops_are_held_on_a_third_partys_command(talk, home, notes, tmp_path, cli, name):
    marketplace = {"name": "acme", "owner": {"name": "Acme"}, "plugins": [{"name": "acme", "source": "./"}]}
    files = {
        ".claude-plugin/plugin.json": '{"name": "acme"}',
        ".claude-plugin/marketplace.json": json.dumps(marketplace),
    }
    plugin = write(tmp_path / "acme", files | {"commands/ship.md": "---\ndescription: Ships.\n---\nShip $ARGUMENTS.\n"})
    before = snapshot(plugin)
    stops = STOPS.replace("ship", f'"{name}"') + "      - {name: code, may-write: ['**']}\n"
    commit(write(notes, {"gatewright.yaml": stops}))
    assert f"no command /{name}" in cli("doctor").out
    for arguments in (["marketplace", "add", str(plugin)], ["install", "acme@acme"]):
        assert rig.manage(home, notes, "plugin", *arguments).returncode == 0
    assert cli("doctor").status == 0
    assert "only the person starts it" in talk.type("Ship it", rig.call("Skill", skill="acme:ship")).seen
    run = talk.type("/acme:ship the export", talk.write("a.py"))
    assert denied(run) == [True] and "Ship the export." in run.seen and "`/acme:ship approve`" in shown(run)
    assert denied(talk.type("/acme:ship approve", talk.write("a.py"))) == [False] and snapshot(plugin) == before


def test_a_stop_may_pass_on_its_evidence(hook, notes, cli):
    stops = "        document: docs/{slug}.md\n        sections: [Change]\n        passed-by: evidence\n"
    stops += "      - {name: code, may-write: [src/**], needs: [checks], passed-by: evidence}\n"
    commit(write(notes, {"gatewright.yaml": "project: {checks: [test -f src/a]}\n" + STOPS + stops}))
    assert "phase 1" in hook.type("/ship") and hook.refusal("Write", file_path="src/a")
    assert "has passed" in hook.run(f"mkdir docs; printf '{PLAN}' > docs/ship.md")
    assert hook.run("gatewright ship checks") == "" and "finished" in hook.run(
        "mkdir src; touch src/a; gatewright ship checks"
    )
    assert [stop["by"] for stop in json.loads((notes / "docs/ship/record.json").read_text())["stops"]] == [
        "evidence"
    ] * 2


def test_two_lists_of_stops_do_not_hold_one_conversation(hook):
    hook.type("/feature export notes")
    assert "`/bugfix new DESCRIPTION`" in hook.type("/bugfix it crashes")
    assert "export-notes is paused" in hook.type("/bugfix new it crashes")


@pytest.mark.parametrize(
    ("more", "line", "problem"),
    [
        ("        may_write: [a]\n", 5, "Did you mean `may-write`?"),
        ("        needs:\n          - check\n", 6, "Did you mean `checks`?"),
        ("        needs: [tasks]\n", 5, "kind: blueprint"),
        ("        sections: [Change]\n", 5, "this stop has none"),
        ("        document: ../plan.md\n", 5, "inside the project"),
        ("        document: a/{name}.md\n", 5, "`{name}` is not known"),
        ("        passed-by: evidence\n", 5, "would pass at once"),
        ("      - name: Plan\n", 5, "An earlier stop"),
        ("  feature:\n    stops: [{name: a}]\n", 5, "Gatewright's own names"),
        ("require:\n  shipp: [a]\n", 6, "Did you mean `ship`?"),
        ("  other:\n    stops: []\n", 6, "at least one stop"),
    ],
)
def test_a_faulty_definition_starts_nothing_and_names_its_line(hook, notes, cli, more, line, problem):
    write(notes, {"gatewright.yaml": "\ufeff" + (STOPS + more).replace("\n", "\r\n")})
    for said in (hook.type("/ship it now"), cli("doctor").out):
        assert f"gatewright.yaml:{line}:" in said and problem in said
    assert hook.type("/unrelated") == ""


def test_the_schema_keeps_step_with_the_code():
    stop = schema("config")["$defs"]["stop"]["properties"]
    assert set(stop["kind"]["enum"]) == set(KINDS)
    assert set(schema("config")["properties"]["workflows"]["x-reserved"]) >= {*COMMANDS, *HELD, "hook"} - {
        *_NOT_RESERVED
    }


def test_a_misspelt_key_does_not_remove_the_stops_in_silence(hook, notes):
    write(notes, {"gatewright.yaml": STOPS.replace("workflows", "worklfow")})
    assert "was not started" in hook.type("/ship it now")


@pytest.mark.parametrize(("checks", "reason"), [("['true']", "Nothing has changed yet"), ("[]", "listed none")])
def test_a_stop_does_not_pass_by_itself_on_nothing(hook, notes, checks, reason):
    stop = "        may-write: [src/**]\n        needs: [checks]\n        passed-by: evidence\n"
    commit(write(notes, {"gatewright.yaml": f"project: {{checks: {checks}}}\n{STOPS}{stop}"}))
    hook.type("/ship")
    assert hook.run("gatewright ship checks") == "" and reason in hook.stop()
