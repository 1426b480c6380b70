"""Whether a change's tests fail on the code from before, with a compiled and an interpreted runner beside Python's."""

import json
import re

import pytest

from support.conversation import Hook
from support.files import commit, write
from support.runner_projects import PROJECTS

WORKFLOW = "workflows: {tidy: {stops: [{name: code, may-write: ['**'], needs: [checks, new-tests]}]}}\n"


@pytest.mark.external
@pytest.mark.parametrize("name", ["node", "go"])
def test_a_failure_is_told_from_a_test_that_does_not_load(project, cli, name):
    runner = PROJECTS[name]
    runner.write(project, fixed=False, tests=["passing"])
    write(project, {"gatewright.yaml": f"project: {{checks: [{json.dumps(runner.runner)}]}}\n{WORKFLOW}"})
    commit(project)
    Hook(project=project).type("/tidy cap")
    write(project, runner.source(runner.fix) | runner.test_file("passing", "sound"))
    assert f"passed now: {runner.name_of('sound')}." in cli("tidy", "checks").out

    files = runner.source(runner.fix) | runner.test_file("passing", "sound")
    renamed = {path: re.sub(r"\b([Cc]ap)\b", r"\1ped", text) for path, text in files.items()}
    write(project, renamed)
    assert "The tests merely do not load" in cli("tidy", "checks").out
