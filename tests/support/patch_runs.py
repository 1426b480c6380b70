"""A workflow of one stop and no evidence, for tests that need many finished runs and only ask `attest` about them."""

import json

from support.files import commit, git, write

CONFIG = """\
require: {patch: ["src/**"]}
workflows:
  patch:
    stops: [{name: work, task: make the change, may-write: ["**"]}]
"""


def make_project(folder, files):
    """A repository with the files on main, which is on the branch `work`."""
    commit(write(folder, {"gatewright.yaml": CONFIG, **files}))
    git(folder, "switch", "-qc", "work")
    return folder


def run_patch(hook, folder, name, edit):
    """`edit` is the files to write, or a function that changes the tree."""
    hook.type(f"/patch {name}")
    if callable(edit):
        edit()
    else:
        write(folder, edit)
    said = hook.type("/patch approve")
    assert "is finished" in said, said
    commit(folder)


def errors(outcome):
    """The path and rule of each error in the outcome of `attest --format json`."""
    findings = json.loads(outcome.out)["findings"]
    found = {(finding["path"], finding["rule"]) for finding in findings if finding["severity"] == "error"}
    assert outcome.status == int(bool(found))
    return found
