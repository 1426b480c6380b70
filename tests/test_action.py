"""What action.yml gives the tool, and the environment in which its Python starts."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from support.files import REPOSITORY, write

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
PYTHON_STEPS = [step for step in ACTION["runs"]["steps"] if "run" in step]
QUEUED = {"github.event.merge_group.base_sha": "0123abc"}

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in tool is a shell script")


def environment_of(step, context):
    """The step's variables. An expression has the value that the context gives it, and is otherwise empty."""
    context = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()} | context
    return {
        name: re.sub(r"\$\{\{ (.*?) \}\}", lambda found: context.get(found[1], ""), value)
        for name, value in step["env"].items()
    }


@pytest.mark.parametrize(
    ("context", "base_ref", "expected"),
    [
        ({}, "", []),
        ({}, "release", ["--base=origin/release"]),
        (QUEUED, "", ["--base=0123abc"]),
        (QUEUED | {"inputs.base": "v1"}, "", ["--base=v1"]),
        ({"inputs.strict": "true", "inputs.rerun": "true"}, "", ["--strict", "--rerun"]),
        ({"inputs.strict": "true", "inputs.mode": "lint"} | QUEUED, "", ["--strict", "--", "."]),
        ({"inputs.mode": "lint", "inputs.base": "origin/main"}, "", ["--base=origin/main", "--", "."]),
    ],
)
def test_what_the_tool_is_given(project, tmp_path, context, base_ref, expected):
    tool = "gatewright/bin/gatewright"
    (write(tmp_path, {tool: '#!/bin/sh\nprintf "%s\\n" "$@"\nexit 3\n'}) / tool).chmod(0o755)
    context = {"inputs.mode": "attest"} | context
    step = PYTHON_STEPS[-1]
    variables = os.environ | environment_of(step, context) | {"RUNNER_TEMP": str(tmp_path), "GITHUB_BASE_REF": base_ref}
    done = subprocess.run([sys.executable, "-c", step["run"]], env=variables, capture_output=True, text=True)
    assert done.returncode == 3 and done.stdout.splitlines() == [context["inputs.mode"], "--format=github", *expected]


@pytest.mark.parametrize(
    ("inputs", "status", "expected"),
    [
        ({"client": ""}, 3, ["test", "--project=."]),
        ({"client": "", "path": "a b.yaml", "strict": "true"}, 3, ["test", "--strict", "--", "a b.yaml"]),
        (
            {"client": "2.1.157"},
            3,
            [
                *("install", "--no-audit", "--no-fund", "--prefix", "TEMP/gatewright-client"),
                "@anthropic-ai/claude-code@2.1.157",
                *("test", "--client=TEMP/gatewright-client/node_modules/.bin/claude", "--project=."),
            ],
        ),
        ({"client": "npm:other"}, 2, ["::error::client must be a release, such as 2.1.157 or latest, and needs npm."]),
    ],
)
def test_the_mode_test_installs_the_release_that_is_asked_for(project, tmp_path, inputs, status, expected):
    echo = '#!/bin/sh\nprintf "%s\\n" "$@"\n'
    for name, text in {"gatewright/bin/gatewright": f"{echo}exit 3\n", "bin/npm": echo}.items():
        (write(tmp_path, {name: text}) / name).chmod(0o755)
    step = PYTHON_STEPS[-1]
    context = {f"inputs.{name}": value for name, value in (inputs | {"mode": "test"}).items()}
    variables = os.environ | environment_of(step, context) | {"RUNNER_TEMP": str(tmp_path), "PATH": f"{tmp_path}/bin"}
    done = subprocess.run([sys.executable, "-c", step["run"]], env=variables, capture_output=True, text=True)
    assert (done.returncode, done.stdout.replace(str(tmp_path), "TEMP").splitlines()) == (status, expected)


@pytest.mark.parametrize("step", PYTHON_STEPS, ids=["install", "run"])
def test_a_python_that_is_not_where_it_was_built_finds_its_library(tmp_path, step):
    """As setup-python's is in a container job. It is started through a link, as a virtual environment's is."""
    built_for = sysconfig.get_config_var("LIBDIR")
    program = Path(sys.executable).resolve().read_bytes()
    if sys.platform != "linux" or not sysconfig.get_config_var("Py_ENABLE_SHARED") or built_for.encode() not in program:
        pytest.skip("needs a Python that names the folder of its shared library")
    write(tmp_path, {"moved/bin/python": program.replace(built_for.encode(), b"/" + b"x" * (len(built_for) - 1))})
    (tmp_path / "moved/bin/python").chmod(0o755)
    (tmp_path / "moved/lib").symlink_to(built_for)
    (tmp_path / "python").symlink_to(tmp_path / "moved/bin/python")

    def finds_its_library(variables):
        script = "print(open('/proc/self/maps').read())"
        done = subprocess.run([tmp_path / "python", "-I", "-c", script], env=variables, capture_output=True, text=True)
        return f"{os.path.realpath(built_for)}/libpython" in done.stdout

    assert not finds_its_library({}) and finds_its_library(environment_of(step, {}))
