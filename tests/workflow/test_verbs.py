"""The verbs that every held workflow shares, typed and in a terminal."""

import json
import os
import subprocess
import sys

import pytest

from gatewright.text.validation import violations
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.definition_files import load_definition
from gatewright.workflow.state.slugs import slug_of
from gatewright.workflow_registry import HELD, VARIANTS
from gatewright.workflow_validation import workflow_problems
from support.conversation import Hook
from support.files import REPOSITORY, write
from support.sample_feature import STEPS, at, current

REPLIES = [
    *["yes", "Yes!", "ok", "looks good", "LGTM, thanks", "go ahead", "approved", "approve it", "approve the spec"],
    *[
        "aprove",
        "stauts",
        "no",
        "cancel",
        "next phase",
        "yes, but use SQLite",
        "approve. looks good",
        "back to the top",
    ],
]


def in_a_terminal(*arguments):
    command = [sys.executable, "-m", "gatewright", *arguments]
    return subprocess.run(command, stdin=os.openpty()[1], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("workflow", HELD)
def test_each_registered_workflow_has_its_command_and_definition(workflow):
    assert "disable-model-invocation: true" in (REPOSITORY / f"commands/{workflow}.md").read_text()
    definition = load_definition(workflow, Repository(".")).to_json()
    assert list(violations({"workflows": {"ours": definition}}, "config")) == []
    assert not definition["stops"] or list(workflow_problems("ours", definition["stops"])) == []


@pytest.mark.parametrize(("variant", "workflow"), VARIANTS.items())
def test_a_variant_is_written_as_a_project_could_write_it(variant, workflow):
    definition = load_definition(workflow, Repository("."), variant).to_json()
    assert list(violations({"workflows": {"ours": definition}}, "config")) == []
    assert list(workflow_problems("ours", definition["stops"])) == []


def test_every_definition_is_registered():
    assert {path.stem for path in REPOSITORY.glob("validator/gatewright/workflow/definitions/*")} == {*HELD, *VARIANTS}


@pytest.mark.parametrize("workflow", HELD)
def test_a_reply_starts_and_ends_nothing(hook, cli, workflow):
    for line in [*REPLIES, "approve, looks good", "back to the spec"]:
        hook.type(f"/{workflow} {line}")
        assert "No workflow" in cli("status").out, line
    hook.type(f"/{workflow} export notes")
    before = cli("status").out
    for line in [*REPLIES, "use SQLite instead", "approve invoices in bulk", "resume uploads", "abort long uploads"]:
        assert hook.type(f"/{workflow} {line}") and cli("status").out == before, line
    assert f"`/{workflow} status`" in hook.type(f"/{workflow} stauts")


@pytest.mark.parametrize(
    "description",
    ["approve invoices in bulk", "resume uploads", "status page", "log, rotate and zip files", "go modules"],
)
def test_a_description_may_begin_with_a_verb(hook, description):
    assert "is at phase 1" in hook.type(f"/feature {description}")


@pytest.mark.parametrize(
    ("description", "slug"),
    [("Add a column", "add-a-column"), ("mark options as secret so that it hides", "mark-options-secret")],
)
def test_a_runs_name(description, slug):
    assert slug_of(description) == slug


def test_new_starts_another_and_pauses_the_first(hook, cli):
    assert "export-notes is paused" in at("spec", hook).type("/feature new import notes")
    assert "export-notes (paused)" in cli("status").out and "import-notes (running)" in cli("status").out
    assert "phase 2" in hook.type("/feature resume export-notes")
    assert "import-notes is aborted" in hook.type("/feature abort import-notes") and hook.refusal("Write", path="a.py")


@pytest.mark.parametrize("line", ["approve, keep it small", "Approve: keep it small", "approve anyway, keep it small"])
def test_a_remark_is_logged_and_reaches_the_agent(hook, notes, line):
    at("brief", hook)
    write(notes, STEPS["brief"])
    assert "approved phase 1" in hook.type(f"/feature {line}")
    assert "keep it small" in hook.reply["hookSpecificOutput"]["additionalContext"]
    assert "keep it small" in hook.type("/feature log") and hook.reply["decision"] == "block"


@pytest.mark.parametrize(
    ("line", "stop"),
    [("back", "Code"), ("back spec", "Spec"), ("back to the spec", "Spec"), ("go back to phase 1", "Brief")],
)
def test_back(hook, cli, line, stop):
    at("tests", hook).type(f"/feature {line}")
    assert stop in current(cli)
    assert "not past audit" in hook.type("/feature back audit") and "The phases are" in hook.type("/feature back to x")


@pytest.mark.parametrize("workflow", ["feature", "orchestrate"])
def test_pause_frees_the_conversation_until_resume(hook, workflow):
    hook.type(f"/{workflow} export notes")
    assert "paused" in hook.type(f"/{workflow} pause") and hook.refusal("Write", file_path="a.py") == ""
    hook.type(f"/{workflow} resume")
    assert hook.refusal("Write", file_path="a.py")


def test_only_the_conversation_that_is_held_approves(hook, notes, cli):
    at("brief", hook)
    write(notes, STEPS["brief"])
    assert "`/feature resume export-notes`" in Hook("other").type("/feature approve") and "Brief" in current(cli)
    hook.event("UserPromptSubmit", prompt="/feature approve")
    assert "Brief" in current(cli)


def test_every_verb_works_in_a_terminal_and_the_conversation_is_told(hook, notes, cli):
    at("brief", hook)
    write(notes, STEPS["brief"])
    assert "[>] 2 Spec" in in_a_terminal("feature", "approve,", "fine").stdout
    assert "[>] 1 Brief" in in_a_terminal("feature", "back", "brief").stdout
    assert "“fine”" in cli("feature", "log").out and "[>] 1 Brief" in cli("feature", "status").out
    for verb, notice in (("pause", "paused in a terminal"), ("abort", "was aborted")):
        assert cli("feature", verb).status == 1 and hook.refusal("Write", file_path="a.py")
        assert in_a_terminal("feature", verb).returncode == 0
        assert notice in hook.event("UserPromptSubmit", prompt="Hello")["systemMessage"]
        assert hook.event("Stop") == {} and in_a_terminal("feature", "resume", "export-notes").returncode == 0


def test_nothing_of_a_run_is_left_in_the_home(hook, home):
    at("brief", hook).type("/feature abort")
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_two_installations_approve_once_with_no_id_for_the_prompt(hook, notes, cli):
    at("brief", hook)
    event = {"session_id": "one", "hook_event_name": "UserPromptExpansion", "command_name": "feature"}
    for expected in ("Spec", "Implementation plan"):
        for root in ("one", "two"):
            subprocess.run(
                [sys.executable, "-m", "gatewright", "hook"],
                input=json.dumps(event | {"command_args": "approve anyway"}).encode(),
                env=os.environ | {"CLAUDE_PROJECT_DIR": str(notes), "CLAUDE_PLUGIN_ROOT": root},
                check=True,
            )
        assert expected in current(cli)


def test_a_sentence_that_opens_with_a_verb_starts_nothing_while_a_run_is_unfinished(hook, cli):
    assert "type `/feature pause`" in at("brief", hook).type("/feature pause for a hotfix")
    assert "`/feature resume export-notes`" in Hook("other").type("/feature continue where we left off")
    assert cli("status").out.count("Feature") == 1 and "paused" in hook.type("/feature pause, for a hotfix")


def test_a_run_that_is_stored_in_another_clone_starts_nothing(hook, cli):
    assert "check out its branch" in hook.type("/feature resume export-notes") and "No workflow" in cli("status").out
