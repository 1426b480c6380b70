"""The issues that `tickets` made of a plan's tasks, noted so that a pull request can close one with no network call.

The note lies beside the task list, to be committed with it. This clone has a copy, for a plan that is only kept and for
a working tree that lacks the file.
"""

import json
import os
import re

from gatewright.atomic import write_atomically
from gatewright.git import git
from gatewright.text.titles import wording
from gatewright.workflow.git.branches import Branches
from gatewright.workflow.git.refs import git_line
from gatewright.workflow.model import Model
from gatewright.workflow.plans.task_lists import Plan, PlanTask, find_task
from gatewright.workflow.records.reading import read_file
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.files import make_state_dir
from gatewright.workflow.state.models import TaskReference

FORMAT_VERSION = 1
FILE_ENDING = ".issues.json"

_ISSUE = r"(?:[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+)?#[0-9]{1,10}"


class _Note(Model):
    version: int
    issues: dict[str, str]
    """By the task's title, as `#12` or `owner/name#12`."""


def note_issues(repository: Repository, plan: Plan, numbers: dict[str, int], github_repository: str) -> str:
    """`numbers` are by title. Returns the name of the file to commit, or "" if there is nothing new to commit."""
    origin = git_line(repository, "config", "remote.origin.url").lower().rstrip("/").removesuffix(".git")
    is_origin = origin.endswith((f"/{github_repository.lower()}", f":{github_repository.lower()}"))
    owner = "" if is_origin else github_repository
    issues = _read(repository, plan) | {title: f"{owner}#{number}" for title, number in numbers.items()}
    if repository.has_git:
        make_state_dir(repository)
        write_atomically(_own_copy(repository, plan), _as_file(issues))
    return _write_beside(repository, plan, issues)


def save_beside(repository: Repository, plan: Plan) -> str:
    """For a plan that has just been saved. Returns the name of the file, or "" if the plan has no issues."""
    return _write_beside(repository, plan, _read(repository, plan))


def issue_of(repository: Repository, plan: Plan, task: PlanTask) -> str:
    issues = _read(repository, plan)
    by_wording = {wording(title): issue for title, issue in issues.items()}
    return issues.get(task.title) or by_wording.get(wording(task.title), "")


def issue_of_run(repository: Repository, reference: TaskReference) -> str:
    """The issues may have been made after the run began. The record's word serves a clone that lacks the plan."""
    found = find_task(repository, reference)
    issue = issue_of(repository, *found) if found else ""
    if not issue and re.fullmatch(_ISSUE, reference.issue):
        return reference.issue
    return issue


def forget_issues(repository: Repository, plan: Plan) -> None:
    if os.path.exists(_own_copy(repository, plan)):
        os.unlink(_own_copy(repository, plan))


def _read(repository: Repository, plan: Plan) -> dict[str, str]:
    contents = [read_file(_own_copy(repository, plan))]
    if plan.path and repository.contains(plan.path):
        name = repository.relative(_beside(plan))
        for tip in Branches(repository).defaults:
            contents.append(git(repository.top, "cat-file", "blob", f"{tip.tree}:{name}"))
    if plan.path:
        contents.append(read_file(_beside(plan)))
    issues: dict[str, str] = {}
    for content in filter(None, contents):
        issues |= _parsed(content)
    return issues


def _parsed(content: bytes) -> dict[str, str]:
    """A note that cannot be read closes no issue, and `tickets --create` writes it again."""
    try:
        note = _Note.from_json(json.loads(content))
    except (ValueError, RecursionError):
        return {}
    return {title: issue for title, issue in note.issues.items() if re.fullmatch(_ISSUE, issue)}


def _write_beside(repository: Repository, plan: Plan, issues: dict[str, str]) -> str:
    if not plan.path or not issues or _parsed(read_file(_beside(plan)) or b"") == issues:
        return ""
    write_atomically(_beside(plan), _as_file(issues))
    return repository.relative(_beside(plan))


def _as_file(issues: dict[str, str]) -> bytes:
    note = _Note(version=FORMAT_VERSION, issues=issues)
    return f"{json.dumps(note.to_json(), indent=2, ensure_ascii=False)}\n".encode(errors="replace")


def _beside(plan: Plan) -> str:
    return os.path.splitext(plan.path)[0] + FILE_ENDING


def _own_copy(repository: Repository, plan: Plan) -> str:
    return os.path.join(repository.state_dir, "issues", f"{plan.name}.json")
