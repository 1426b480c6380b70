"""The example workflow that gives each ready task to a machine of its own."""

import os
import subprocess

import pytest
import yaml

from support.conversation import WITH_THE_TOOL
from support.files import REPOSITORY, commit, git, write
from support.night import plan

WORKFLOW = REPOSITORY / "examples/ci/run-plan.yml"
pytestmark = pytest.mark.external


def run_step(job, name, folder, **variables):
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"][job]["steps"]
    script = next(step["run"] for step in steps if step.get("name", "").startswith(name))
    environment = os.environ | {"PATH": f"{WITH_THE_TOOL}:{REPOSITORY}/.tools/jq/bin"} | variables
    subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=folder, env=environment, check=True)


def test_actionlint_accepts_it():
    done = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_its_matrix_is_the_ready_tasks(project, tmp_path):
    files = {"gatewright.yaml": "project: {plans: plans}\n", "plans/words.md": plan(one=[], two=["one"], three=[])}
    commit(write(project, files))
    run_step("ready", "List", project, PLAN="words", GITHUB_OUTPUT=str(tmp_path / "output"))
    assert (tmp_path / "output").read_text() == "tasks=[1,3]\n"


def test_a_tasks_branch_reaches_the_remote_through_the_job_that_may_push(project, tmp_path):
    commit(project)
    for name in ("task", "push"):
        git(tmp_path, "clone", "-q", str(project), name)
    git(tmp_path / "task", "switch", "-qc", "gatewright/words/one")
    tip = commit(write(tmp_path / "task", {"one.py": ""}))
    (tmp_path / "bundles").mkdir()
    run_step("task", "Pack", tmp_path / "task", RUNNER_TEMP=str(tmp_path / "bundles"))
    run_step("push", "Push", tmp_path / "push", RUNNER_TEMP=str(tmp_path))
    assert git(project, "rev-parse", "gatewright/words/one") == tip
