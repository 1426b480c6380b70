"""Asks the runners that can load a hook, and reads the JSON files that the hooks write."""

import json
from typing import get_args

from gatewright.runners.asking import Request
from gatewright.runners.results import Report, TestOutcome


def ask_python(request: Request) -> None:
    folder = request.copy_hooks("python", "sitecustomize.py", "gatewright_python.py")
    request.prepend("PYTHONPATH", str(folder))


def ask_node(request: Request) -> None:
    hook = request.copy_hooks("node", "gatewright_node.cjs") / "gatewright_node.cjs"
    request.prepend("NODE_OPTIONS", f'--require "{hook.as_posix()}"', " ")


def read(request: Request) -> list[Report]:
    """A file's name begins with the time at which its runner started."""
    return [_report(path.read_bytes()) for path in sorted(request.reports.glob("*.json"))]


def _report(data: bytes) -> Report:
    report = Report()
    try:
        content = json.loads(data)
        for test in content["tests"]:
            if test["outcome"] in get_args(TestOutcome):
                report.add(str(test["name"]), test["outcome"], str(test["message"]))
        report.lacks_a_test = bool(content.get("lacks_a_test"))
        for message in content["load_failures"]:
            report.add_load_failure(str(message))
    except (ValueError, LookupError, TypeError):
        return Report()  # the runner was killed as it wrote, so no test is known to have run
    return report
