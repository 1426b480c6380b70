"""/implement --quick, with events given straight to the hook, and once in the interactive client."""

import json
import os
from pathlib import Path

import jsonschema
import pytest

from gatewright.text.validation import schema
from gatewright.workflow import actor
from gatewright.workflow.commands.flags import split_off_variant
from gatewright.workflow.wording import without_machine_paths
from support import client_rig as rig
from support import sample_bug as bug
from support.conversation import WITH_THE_TOOL, Conversation, bash, shown
from support.documents import change
from support.files import commit, git, write
from support.routes import set_up
from support.terminal import Terminal
from support.upstream import Clones

START = "/implement --quick load an empty file"
RECORD = "records/implement/load-empty-file/record.json"
CHECK = "python3 -m unittest discover -s tests"
OWN_QUICK = 'workflows:\n  quick:\n    stops: [{name: edit, may-write: ["**"]}]\n'


def make_the_change():
    change("notes/store.py", 'encoding="utf-8"))', 'encoding="utf-8") or "{}")')
    write(Path.cwd(), {"tests/test_empty.py": bug.TEST})


def finish(hook, start=START, approve="/implement approve"):
    hook.type(start)
    make_the_change()
    assert "is finished" in (said := hook.type(approve)), said


def branch_off(notes, settings=""):
    change("gatewright.yaml", "project:", f"{settings}project:")
    commit(write(notes, {".gitignore": "__pycache__/\n"}))
    git(notes, "switch", "-c", "work")


def test_a_small_change_takes_few_turns_few_lines_and_no_permission_for_our_commands(home, notes, cli):
    set_up("user", home, notes)
    branch_off(notes)
    store = str(notes / "notes/store.py")
    work = [
        rig.call("Read", file_path=store),
        rig.call("Edit", file_path=store, old_string='"utf-8"))', new_string='"utf-8") or "{}")'),
        rig.call("Write", file_path=str(notes / "tests/test_empty.py"), content=bug.TEST),
        bash("gatewright implement checks"),
    ]
    with Terminal(home, notes) as terminal:
        terminal.type(START, *work)
        terminal.wait_until(lambda: "Failed on the code from before" in terminal.text.rpartition("End of turn")[2])
        terminal.type("/implement approve", bash("git add -A && git commit -qm 'Load an empty file'"))
        turns = [request for request in terminal.api.requests if request.get("tools")]
    assert len(turns) <= 8 and "This run is quick, so load no skill" in json.dumps(turns[0])
    asked = [prompt.partition("?")[0] for prompt in terminal.prompts]
    assert asked == ["make this edit to store.py", "create test_empty.py", "proceed"]
    added = {line.split()[2]: int(line.split()[0]) for line in git(notes, "diff", "--numstat", "main").splitlines()}
    assert added.keys() == {"notes/store.py", "tests/test_empty.py", RECORD} and added[RECORD] <= 30
    assert cli("attest").status == 0 and git(notes, "status", "--short") == ""


def test_five_files_three_checks_and_weakened_tests_fit_in_thirty_lines(hook, notes, cli):
    checks = [
        f"python3 -c 'import notes.{name}; print(\"the module {name} can be loaded\")'" for name in ("cli", "store")
    ]
    write(notes, {"gatewright.yaml": json.dumps({"project": {"checks": [CHECK, *checks]}})})
    commit(notes)
    hook.type(f"{START}, {'and say so in every place where it matters, ' * 9}please")
    make_the_change()
    for name in ("notes/cli.py", "DESIGN.md"):
        Path(name).write_text(f"# First\n{Path(name).read_text()}# Last\n")
    change("tests/test_store.py", 'self.assertEqual(store.load(path), {"Milk": "two litres"})', "self.skipTest('')")
    said = hook.stop()
    assert "Tests skipped in: tests/test_store.py" in said and "tests/test_store.py (1 assertion)" in said
    assert "is finished" in hook.type("/implement approve")
    [path] = notes.rglob("record.json")
    record = json.loads(path.read_text())
    jsonschema.validate(record, schema("record"))
    assert (len(record["files"]), len(record["evidence"]["checks"]["results"]), len(record["notes"])) == (5, 3, 2)
    assert "new-tests" in record["evidence"] and len(path.read_text().splitlines()) <= 30


@pytest.mark.parametrize(
    ("text", "variant", "rest"),
    [
        ("--quick add a flag", "quick", "add a flag"),
        ("add a flag --quick", "quick", "add a flag"),
        ("add a flag,\n--Quick.", "quick", "add a flag"),
        ("\u2014quick: add a flag", "quick", "add a flag"),
        ("new --quick add a flag", "quick", "new add a flag"),
        ("--quick rename --fast to --quick", "quick", "rename --fast to --quick"),
        ("--quiet should print nothing --quick", "quick", "--quiet should print nothing"),
        *[
            (text, "", text)
            for text in ("add a --quick flag", "add `--quick`", "--quiet is ignored", "--quick-sort it", "quick fix")
        ],
    ],
)
def test_the_flag_stands_first_or_last(text, variant, rest):
    assert split_off_variant(text, "implement", "/implement") == (variant, rest)
    assert split_off_variant(text, "bugfix", "/bugfix") == ("", text)


@pytest.mark.parametrize(
    ("text", "said"),
    [("--quick", "`/implement --quick REQUEST`"), ("--quik add a flag", "Did you mean"), ("--quick yes", "a reply")],
)
def test_what_is_no_request_starts_nothing(hook, cli, text, said):
    assert said in hook.type(f"/implement {text}") and "No workflow" in cli("status").out


@pytest.mark.parametrize(("profile", "advice"), [(None, "`gatewright init`"), ("project: {}", "`project.checks`")])
def test_with_no_checks_it_does_not_start(hook, notes, cli, profile, advice):
    Path("gatewright.yaml").unlink()
    if profile:
        write(notes, {"gatewright.yaml": profile})
    assert advice in hook.type(START) and "No workflow" in cli("status").out


def test_the_stop_needs_a_change_and_the_checks(hook, notes):
    write(notes, {"mine.txt": "from before"})
    hook.type(START)
    assert "Nothing has changed yet" in hook.type("/implement approve")
    write(notes, {"tests/test_empty.py": bug.TEST, "gatewright.yaml": "project: {checks: ['true']}"})
    assert f"`{CHECK}` failed" in hook.type("/implement approve") and not Path(RECORD).exists()


def test_a_check_that_has_always_failed_does_not_hide_what_the_new_test_shows(hook, notes, cli):
    write(notes, {"gatewright.yaml": f"project:\n  checks: ['false', {CHECK}]\n"})
    branch_off(notes)
    finish(hook, approve="/implement approve anyway")
    assert "Failed on the code from before, and passed now: test_empty.EmptyTest" in cli("attest").out


def test_every_verb_goes_through_implement(hook, notes, cli, monkeypatch):
    hook.type("/implement --quick new line at the end")
    assert "(running): new line at the end" in hook.type("/implement --quick status")
    assert "`/implement new --quick DESCRIPTION`" in hook.type(START)
    assert "is paused" in hook.type("/implement new --quick load an empty file")
    assert "is aborted" in hook.type("/implement abort new-line-at-end")
    assert "is paused" in hook.type("/implement pause") and "Quick change" in hook.type("/implement")
    assert "Say what should change" in hook.type("/implement back")
    make_the_change()
    monkeypatch.setattr(actor, "_has_terminal", lambda: True)
    assert "is finished" in cli("implement", "approve").out and "approved change" in hook.type("/implement log")


def test_the_request_is_kept_as_short_plain_text_without_the_machines_paths(hook, notes, home, cli):
    branch_off(notes)
    finish(hook, f"/implement --quick {notes}/notes/store.py fails, see {home}/log:\n\u202e| [a](b) @all {'x' * 3000}")
    [path] = notes.rglob("record.json")
    request = json.loads(path.read_text())["request"]
    assert request.startswith("notes/store.py fails, see ~/log: \\u202e| [a]") and len(request) == 1000
    assert path.parent.name == "notes-store-py-fails"
    assert r"\| \[a\](b) @<!-- -->all" in cli("attest", "--format", "markdown").out


@pytest.mark.skipif(os.name == "nt", reason="these are POSIX paths")
def test_only_a_whole_path_is_shortened():
    text = "/application src/app /app.py /api/app/x, but `/app/a.py` in /app."
    assert without_machine_paths(text, "/app") == "/application src/app /app.py /api/app/x, but `a.py` in .."


def test_require_tells_a_quick_run_from_a_whole_one(hook, notes, cli):
    branch_off(notes)
    finish(hook)
    profile = Path("gatewright.yaml").read_text()
    for key, status in {"implement": 1, "quick": 0, "implement or quick": 0, "implement --quick": 0}.items():
        write(notes, {"notes/gatewright.yaml": f"require: {{{key}: [store.py]}}\n{profile}"})
        outcome = cli("attest")
        assert outcome.status == status and "/implement --quick load-empty-file: finished" in outcome.out, outcome


@pytest.mark.parametrize(("command", "status"), [("/quick", 0), ("/implement --quick", 1)])
def test_a_teams_own_quick_keeps_its_verbs_and_its_meaning(hook, notes, cli, command, status):
    branch_off(notes, f'{OWN_QUICK}require: {{quick: ["notes/**"]}}\n')
    finish(hook, f"{command} load an empty file", f"{command.split()[0]} approve")
    assert cli("attest").status == status and (cli("quick", "log").status == 0) == (command == "/quick")


def test_a_teams_quick_may_be_declared_in_another_folder(hook, notes, cli):
    write(notes, {"web/gatewright.yaml": OWN_QUICK})
    branch_off(notes, 'require: {quick: ["notes/**"]}\n')
    finish(hook)
    assert "needs a finished /quick," in cli("attest").out


def test_a_change_cannot_give_quick_a_meaning_of_its_own(hook, notes, cli):
    branch_off(notes, 'require: {quick: ["notes/**"]}\n')
    change("gatewright.yaml", "project:", f"{OWN_QUICK}project:")
    finish(hook, "/quick load an empty file", "/quick approve")
    assert "needs a finished /implement --quick," in cli("attest").out


def test_a_late_change_in_another_clone_stays_quick_and_keeps_the_request(hook, notes, cli):
    clones = Clones(notes)
    finish(hook)
    other = clones.hand_to(clones.second)
    change("notes/store.py", "import json", "import json  # late")
    assert "type `/implement approve`" in cli("attest").out
    assert "is finished" in other.type("/implement approve") and cli("attest").status == 0
    record = json.loads(Path(RECORD).read_text())
    assert (record["variant"], record["request"]) == ("quick", "load an empty file")
    assert "late change" in other.type("/implement resume") and "load no skill" in str(other.reply)
    other.type("/implement back change")
    assert "is finished" in other.type("/implement approve")

    change(RECORD, '"quick"', '"quicker"')
    assert "has no `/implement --quicker`" in other.type("/implement resume")


def test_as_a_plugin(home, notes):
    prefix = set_up("plugin", home, notes)
    talk = Conversation(home, notes, path=WITH_THE_TOOL)
    run = talk.type(f"/{prefix}implement load an empty file --quick", bash(bug.FIX))
    assert "`/gatewright:implement approve` to go on" in shown(run)
    assert "is finished" in shown(talk.type(f"/{prefix}implement approve")) and Path(RECORD).exists()
