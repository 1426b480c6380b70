"""The mistakes that mypy must catch, with this repository's own settings."""

import re
import subprocess
import sys

from support.files import REPOSITORY

SAMPLE = """\
from gatewright.workflow.state.runs import Run


def sample(run: Run, is_shown: bool) -> None:
    print(run.data.approvals)
    print(run.data.aprovals)  # attr-defined
    run.data.status = "finished"
    run.data.status = "finsihed"  # assignment
    print(["line"] * 2)
    print(["line"] * is_shown)  # boolean-arithmetic
    print("s" * (len(run.stops) > 1))  # boolean-arithmetic
"""


def test_a_misspelt_field_and_a_multiplied_boolean_fail(tmp_path):
    sample = tmp_path / "sample.py"
    sample.write_text(SAMPLE)
    # It runs in the repository so as to share the cache that `mypy` has left there, which makes it quick.
    command = [sys.executable, "-m", "mypy", sample]
    printed = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=False).stdout
    found = re.findall(r"(?m)sample\.py:(\d+): error: .*\[([\w-]+)\]$", printed)
    lines = enumerate(SAMPLE.splitlines(), 1)
    assert found == [(str(number), line.partition("# ")[2]) for number, line in lines if "# " in line], printed
