from pathlib import Path

import pytest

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
        (" `true` and `false`", ["true", "false"]),
        ("\n  - `true`\n  - `false`", ["true", "false"]),
        (" `true` prints `nothing`", ["true"]),
        (" `notes/cli.py` imports: `true`", ["true"]),
        ("\n\n  ```sh\n  true\n  ```", ["true"]),
    ],
)
def test_every_command_is_run_and_nothing_else(notes, cli, written, commands):
    change(BLUEPRINT, " `python3 -m unittest tests.test_export`", written)
    shown = cli("verify", BLUEPRINT, "--task", 2).out.splitlines()
    assert [line.removeprefix("  $ ") for line in shown if line.startswith("  $ ")] == commands
