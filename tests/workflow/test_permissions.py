"""Which of our commands the agent may run unasked, whether or not a run holds the conversation."""

import re

import pytest

from support.conversation import Conversation, Hook, bash, shown
from support.files import DATA, REPOSITORY
from support.routes import set_up

PLAN = (DATA / "notes/drafts/tasks.md").read_text()
ATTEST = "gatewright attest --format markdown"
CHECK_PLAN = f"gatewright check - <<'EOF'\n{PLAN}EOF"


def would_have_asked(run):
    """Under -p, a call that would prompt is denied at once and listed."""
    results = [event for event in run.events if event.get("type") == "result"]
    return [denial["tool_input"]["command"] for result in results for denial in result["permission_denials"]]


def test_the_client_asks_for_nothing_that_only_reads(home, notes):
    set_up("user", home, notes)
    talk = Conversation(home, notes)
    talk.flags = ["--permission-mode", "default"]
    asking = ["gatewright attest --rer", f"{ATTEST} && python3 -V"]

    run = talk.type("/plan export", bash(CHECK_PLAN))
    assert would_have_asked(run) == [] and "0 errors" in str(run.tool_results)

    held = Hook(talk.id)
    held.type("/bugfix empty")
    held.type("/bugfix approve anyway")
    run = talk.type("/bugfix approve anyway", bash(ATTEST))
    assert "is finished" in shown(run) and would_have_asked(run) == []
    assert would_have_asked(talk.type("And now?", *map(bash, [ATTEST, *asking]))) == asking


READING = [
    *["gatewright attest", "gatewright attest --base=main --strict --format json 2>&1", "gatewright explain"],
    *["gatewright status --task 2", "gatewright status --all --format json", "gatewright feature number"],
    *["gatewright artifact inspect art-1", "gatewright artifact list", "gatewright check plans/export-notes.md"],
    *[CHECK_PLAN, CHECK_PLAN.replace("'EOF'", '"EOF"'), CHECK_PLAN.replace("check", "tickets", 1)],
    "gatewright check - <<'E'\nRun `id` and $(id); git push\nE",
]
ASKING = [
    *(f"gatewright attest {option}" for option in ("--rerun", "--rer", "--r", "--base --rerun", "'--rerun'")),
    *["gatewright attest; id", "gatewright attest | sh", "gatewright attest --base $(id)", "A=1 gatewright attest"],
    *["gatewright attest > /tmp/a", "gatewright attest `echo --rerun`", "gatewright attest $RERUN"],
    *["gatewright check - <<E\n$(id)\nE", "gatewright check - <<'E'\nE\nid\nE", "gatewright check - < .env"],
    *["gatewright check .env", "gatewright check ../a.md", "gatewright check - --root /", "gatewright tickets ../a.md"],
    *["gatewright check --fix AGENTS.md", "gatewright tickets - --create", "gatewright tickets - --c"],
    *["gatewright verify - <<'E'\nx\nE", "gatewright verify plans/export-notes.md --before", "gatewright doctor"],
    *["gatewright artifact build .", "gatewright install status", "gatewright init"],
]


@pytest.mark.parametrize("typed", [None, "/plan export", "/feature export"])
def test_only_what_reads_is_free(hook, typed):
    if typed:
        hook.type(typed)
    assert [command for command in READING + ASKING if hook.is_permitted("Bash", command=command)] == READING


def test_a_free_command_leaves_no_state(hook, notes):
    assert hook.is_permitted("Bash", command=ATTEST) and not (notes / ".git/gatewright").exists()


def test_the_prose_names_no_other_command_that_asks(hook):
    """A command that the pack's prose gains must be free, or be listed here as one that runs or changes something."""
    not_reading = r"doctor|init|verify|prove|artifact (?:build|install|rollback)|\w+ (?:checks|reproduce|renumber)"
    not_reading += r"|save-plan|run\b"
    pages = [page for folder in ("skills", "commands", "agents") for page in REPOSITORY.glob(f"{folder}/**/*.md")]
    named = {found for page in pages for found in re.findall(r"`gatewright ([^`<]+)", page.read_text())}
    named = {command.replace("PLAN", "plan.md") for command in named}
    reading = [f"gatewright {command}" for command in named if not re.match(not_reading, command)]
    assert len(reading) > 5 and [each for each in reading if not hook.is_permitted("Bash", command=each)] == []
