from pathlib import Path

import pytest

from gatewright.documents.verify import verify
from support.documents import BLUEPRINT, change, found
from support.files import write


def test_before_demands_that_every_command_fails(notes, cli):
    outcome = cli("verify", BLUEPRINT, "--before")
    assert outcome.status == 0 and "$ python3 -m unittest tests.test_export" in outcome.out
    change(BLUEPRINT, "unittest tests.test_export", "unittest tests.test_store")
    outcome = cli("verify", BLUEPRINT, "--before")
    assert outcome.status == 1 and "These tasks prove nothing: 2." in outcome.out
    change(BLUEPRINT, "2. CREATE", "2. REFACTOR")
    assert cli("verify", BLUEPRINT, "--before").status == 0


def test_a_task_is_ticked_only_on_success_and_only_once(notes, cli):
    write(notes, {BLUEPRINT: Path(BLUEPRINT).read_text().replace("\n", "\r\n")})
    original = Path(BLUEPRINT).read_bytes()
    assert cli("verify", BLUEPRINT, "--task", 1).status == 1 and Path(BLUEPRINT).read_bytes() == original
    write(notes, {"notes/export.py": "def export(): ...\n"})
    assert [cli("verify", BLUEPRINT, "--task", 1).status for _ in range(2)] == [0, 0]
    assert Path(BLUEPRINT).read_bytes() == original.replace(
        b'import export"`\r\n', b'import export"`\r\n- [x] Done\r\n'
    )
    assert found(BLUEPRINT) == []
    assert "These tasks failed: 2, 3." in cli("verify", BLUEPRINT).out


def test_the_time_limit_is_no_proof(notes, cli):
    change(BLUEPRINT, "python3 -m unittest tests.test_export", "sleep 600 & sleep 600")
    outcome = cli("verify", BLUEPRINT, "--before", "--task", 2, "--timeout", 0.2)
    assert outcome.status == 1 and "timed out" in outcome.out


def test_an_unknown_task_is_wrong_usage(notes, cli):
    assert cli("verify", BLUEPRINT, "--task", 9).status == 2
    assert cli("verify", "AGENTS.md").status == 2


@pytest.mark.parametrize(
    ("written", "commands"),
    [
        (" `pwd` and `false`", ["pwd", "false"]),
        ("\n  - `pwd`\n  - `false`", ["pwd", "false"]),
        (" `pwd` prints `nothing`", ["pwd"]),
        (" `notes/cli.py` imports: `pwd`", ["pwd"]),
        ("\n\n  ```sh\n  pwd\n  ```", ["pwd"]),
    ],
)
def test_every_command_is_run_and_nothing_else(notes, cli, written, commands):
    change(BLUEPRINT, " `python3 -m unittest tests.test_export`", written)
    shown = cli("verify", BLUEPRINT, "--task", 2).out.splitlines()
    assert [line.removeprefix("  $ ") for line in shown if line.startswith("  $ ")] == commands


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("`touch ran || true`", "cannot fail"),
        ("by eye", "has no VALIDATE command"),
        ("`false | cat`", "failed with status 1"),
        ("`python3 -m unittest tests.test_store -k absent | cat`", "ran no test"),
    ],
)
def test_what_proves_nothing_is_not_ticked(notes, cli, command, reason):
    change(BLUEPRINT, "`python3 -m unittest tests.test_export`", command)
    outcome = cli("verify", BLUEPRINT, "--task", 2)
    assert outcome.status == 1 and reason in outcome.out
    assert "[x]" not in Path(BLUEPRINT).read_text() and not Path("ran").exists()


def test_before_the_work_no_test_is_no_fault_but_shows_nothing(notes, cli):
    change(BLUEPRINT, "unittest tests.test_export", "unittest tests.test_store -k export")
    outcome = cli("verify", BLUEPRINT, "--before", "--task", 2)
    assert outcome.status == 0 and "these tasks have no test yet: 2" in outcome.out


def test_a_task_that_changed_while_it_ran_is_not_ticked(notes, cli):
    write(notes, {"edit.sh": f"sed -i.old 's/sh edit.sh/false/' {BLUEPRINT}"})
    change(BLUEPRINT, "python3 -m unittest tests.test_export", "sh edit.sh")
    assert "is not ticked" in cli("verify", BLUEPRINT, "--task", 2).out and "[x]" not in Path(BLUEPRINT).read_text()


def test_a_dry_run_runs_and_ticks_nothing(notes, cli):
    change(BLUEPRINT, "python3 -m unittest tests.test_export", "touch ran")
    outcome = cli("verify", BLUEPRINT, "--task", 2, "--dry-run")
    assert outcome.status == 0 and "$ touch ran" in outcome.out
    assert "[x]" not in Path(BLUEPRINT).read_text() and not Path("ran").exists()


def test_the_runner_decides_except_before_the_work(notes):
    options = {"task": 2, "seconds": 60}
    assert not verify(BLUEPRINT, None, print, before=False, runner=lambda *_: "no", **options)
    assert verify(BLUEPRINT, None, print, before=True, runner=lambda *_: pytest.fail("It was used."), **options)
    assert "[x]" not in Path(BLUEPRINT).read_text()
    assert verify(BLUEPRINT, None, print, before=False, runner=lambda *_: "", **options)
    assert "[x] Done" in Path(BLUEPRINT).read_text()
