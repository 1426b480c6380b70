"""Spec numbers that no other branch or worktree has taken."""

import os
import re
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.documents.specs import spec_number
from gatewright.errors import RefusedError
from gatewright.git import git_paths
from gatewright.workflow.git.refs import git_line
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.definition import NUMBER
from gatewright.workflow.state.models import State
from gatewright.workflow.state.runs import Run, all_runs

_MIN_DIGITS = 3


def next_spec_number(repository: Repository, state: State, folder: str) -> str:
    """`folder` starts from the top of the tree. The number has as many digits as the project's others."""
    names = _names_in_worktrees(repository, folder) + _names_on_branches(repository, folder)
    # A running run's number is taken even before its spec is written.
    for run in all_runs(repository, state):
        if isinstance(run, Run) and run.is_running and _specs_folder(run) == folder:
            names.append(f"{run.documents.spec_number}-")

    highest = 0
    digits = _MIN_DIGITS
    for name in names:
        number = spec_number(name)
        if number is not None:
            highest = max(highest, number)
            digits = max(digits, len(name) - len(name.lstrip("0123456789")))
    return str(highest + 1).zfill(digits)


def assign_spec_number(run: Run) -> None:
    """Within a transaction: give the run a number when it first needs one, and remember one that it was renamed to."""
    numbers = run.data.spec_numbers
    if not numbers and NUMBER in run.current_stop.document:
        numbers.append(next_spec_number(run.repository, run.state, _specs_folder(run)))
    elif numbers and run.documents.spec_number not in numbers:
        numbers.append(run.documents.spec_number)
    run.clear_cache()


def renumber_spec(run: Run) -> str:
    """Give the spec the next free number, in its name, its title and the run's links to it. Returns what to say."""
    stop = run.documents.numbered_stop
    if not stop or not os.path.isfile(run.documents.path(stop)):
        raise RefusedError(f"{run.slug} has no numbered document yet.")
    old_path = run.documents.path(stop)
    with run.transaction():
        assign_spec_number(run)
        old_number = run.documents.spec_number
        new_number = next_spec_number(run.repository, run.state, _specs_folder(run))
        new_name = os.path.basename(stop.document).replace(NUMBER, new_number)
        new_path = os.path.join(os.path.dirname(old_path), new_name)
        os.rename(old_path, new_path)
        run.data.spec_numbers.append(new_number)

    for path in {run.documents.path(each) for each in run.stops}:
        if not os.path.isfile(path):
            continue
        with open(path, "rb") as file:
            before = file.read()
        text = before.replace(os.fsencode(os.path.basename(old_path)), os.fsencode(new_name))
        if path == new_path:
            number_in_title = rb"(?im)^(\W*# +(?:ADR\W*)?)0*%d\b" % int(old_number)
            text = re.sub(number_in_title, rb"\g<1>" + new_number.encode(), text, count=1)
        if text != before:
            write_atomically(path, text)
    return f"{run.repository.relative(old_path)} is now {run.repository.relative(new_path)}. Its approval stands."


def _specs_folder(run: Run) -> str:
    stop = run.documents.numbered_stop
    if not stop:
        return ""
    return os.path.relpath(os.path.join(run.root, os.path.dirname(stop.document)), run.repository.top)


def _names_in_worktrees(repository: Repository, folder: str) -> list[str]:
    tops = {repository.top}
    for line in git_line(repository, "worktree", "list", "--porcelain").splitlines():
        if line.startswith("worktree "):
            tops.add(line.removeprefix("worktree "))
    names = []
    for top in tops:
        with suppress(OSError):
            names += os.listdir(os.path.join(top, folder))
    return names


def _names_on_branches(repository: Repository, folder: str) -> list[str]:
    tips = git_line(repository, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes/*/HEAD")
    names = []
    for commit in set(tips.split()):
        paths = git_paths(repository.top, "ls-tree", "-z", "--name-only", commit, "--", f"{folder}/") or []
        names += [os.path.basename(path) for path in paths]
    return names
