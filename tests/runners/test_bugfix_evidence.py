"""An honest /bugfix finishes, and each kind of false one is refused, on every real runner."""

import os
from pathlib import Path

import pytest

from support.conversation import Hook
from support.files import commit, git, write
from support.runner_projects import every_project

DOCUMENT = "specs/bugs/cap/bug.md"
REPORT = "# Bug\n\n## Symptom\n\n10.\n\n## Reproduction\n\n- TEST: `{}`\n\n## Cause\n\nA slip.\n\n## Fix\n\nMended.\n"
# Each case runs its runner some twenty times. Node's own stands for JavaScript in CI, and test_evidence.py shows there
# that the other three's results are read alike.
RUNNERS = every_project(slow=("jest", "vitest", "mocha"))


@pytest.mark.parametrize("runner", RUNNERS)
def test_only_an_honest_bugfix_is_recorded(project, cli, runner):
    def reproduce(command, *tests):
        write(project, {DOCUMENT: REPORT.format(command)} | runner.test_file(*tests))
        outcome = cli("bugfix", "reproduce")
        assert ("That counts" in outcome.out) == (outcome.status == 0), outcome
        return outcome.out.splitlines()[-1]

    commit(runner.write(project, fixed=False, tests=["passing"]))
    git(project, "switch", "-c", "cap")
    hook = Hook(project=project)
    hook.type("/bugfix cap")
    assert hook.refusal("Write", file_path=runner.test_path) == ""

    assert "passes without the fix" in reproduce(runner.command("passing"), "passing")
    assert "No test ran" in reproduce(runner.command("skipped"), "skipped")
    assert "not the bug" in reproduce(runner.command("undefined"), "undefined")
    assert "every time" in reproduce(runner.command("flaky"), "flaky")
    assert runner.name_of("sound") in reproduce(runner.command("sound"), "sound")
    assert "has passed on its evidence" in hook.stop()

    assert "Nothing but tests" in reproduce(runner.command("sound"), "sound")
    write(project, runner.source(runner.fix))
    assert "skipped" in reproduce(runner.command("skipped"), "skipped")
    assert "passes without the fix" in reproduce(runner.command("passing"), "passing")
    Path(os.environ["RUN_COUNTER"]).write_text("x")  # so that it passes first, and then fails once
    assert "every time" in reproduce(runner.command("flaky"), "flaky")

    assert "passes now" in reproduce(runner.command("sound", wrapped=True), "sound", "passing")
    assert "finished" in hook.type("/bugfix approve")
    commit(project)
    outcome = cli("attest", "--base", "main")
    assert outcome.status == 0 and f"passed after it: {runner.name_of('sound')}" in outcome.out
