"""Which task a blueprint was written for.

A line in the blueprint says so in any clone. In case the agent leaves that out, this clone also notes what it saw.
"""

import json
import os
import re
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.workflow.model import Model
from gatewright.workflow.plans.names import free_name
from gatewright.workflow.plans.task_lists import Plan, PlanTask, all_plans, find_task, plans_folder, task_among
from gatewright.workflow.records.reading import parse_if_sound, read_file
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import record
from gatewright.workflow.state.documents import read_text
from gatewright.workflow.state.files import make_state_dir, read_versioned, reporting_damage
from gatewright.workflow.state.models import TaskReference

FORMAT_VERSION = 1

_TASK_LINE = r"(?im)^[-*_ ]*task[*_]*:[*_ ]*(?P<title>.+) \(plan `?(?P<plan>[^\s`]+)`?\)[. ]*$"


class _Note(Model):
    heading: str
    """The blueprint's first, which tells it from a later one at the same path."""
    task: TaskReference


class _Notes(Model):
    version: int
    blueprints: dict[str, _Note]
    """By name from the top of the tree."""


def task_line(plan: Plan, task: PlanTask) -> str:
    return f"Task: {task.title} (plan {plan.name})"


def place_for(repository: Repository, plan: Plan, task: PlanTask) -> str:
    """The path of the task's blueprint, or for a new one a path that no plan or other document has."""
    written = blueprint_of(repository, plan, task)
    if written:
        return written
    taken = [os.path.basename(path).removesuffix(".md") for path in _documents(repository)]
    taken += [other.name for other in all_plans(repository)]
    return os.path.join(plans_folder(repository), f"{free_name(task.slug, taken)}.md")


def note_blueprint(repository: Repository, path: str, task: TaskReference) -> None:
    notes = _read_notes(repository)
    notes.blueprints[repository.relative(path)] = _Note(heading=_heading(read_text(path) or ""), task=task)
    make_state_dir(repository)
    write_atomically(_notes_path(repository), json.dumps(notes.to_json()).encode())


def task_of_blueprint(repository: Repository, path: str) -> tuple[Plan, PlanTask] | None:
    for reference in _references(repository, path, _read_notes(repository)):
        found = find_task(repository, reference)
        if found:
            return found
    return None


def blueprint_of(repository: Repository, plan: Plan, task: PlanTask) -> str:
    """The path of the newest that was written for the task, or ""."""
    notes = _read_notes(repository)
    plans = [plan, *all_plans(repository)]
    written = []
    for path in {*_documents(repository), *map(repository.absolute, notes.blueprints)}:
        if any(task_among(plans, reference) == (plan, task) for reference in _references(repository, path, notes)):
            written.append(path)
    return max(written, key=os.path.getmtime, default="")


def _references(repository: Repository, path: str, notes: _Notes) -> list[TaskReference]:
    text = read_text(path)
    if text is None:
        return []
    references = []
    line = re.search(_TASK_LINE, text)
    if line:
        references.append(TaskReference(plan=line["plan"], title=line["title"]))
    note = notes.blueprints.get(repository.relative(path))
    if note and note.heading == _heading(text):
        references.append(note.task)
    beside = parse_if_sound("", read_file(os.path.join(path.removesuffix(".md"), record.FILE_NAME)))
    if beside and beside.record.task:  # its run wrote it
        references.append(beside.record.task)
    return references


def _documents(repository: Repository) -> list[str]:
    folder = plans_folder(repository)
    with suppress(OSError):
        return [os.path.join(folder, name) for name in os.listdir(folder) if name.endswith(".md")]
    return []


def _heading(text: str) -> str:
    return next((line.strip() for line in text.split("\n") if line.startswith("#")), "")


def _read_notes(repository: Repository) -> _Notes:
    path = _notes_path(repository)
    data = read_versioned(path, FORMAT_VERSION)
    if data is None:
        return _Notes(version=FORMAT_VERSION, blueprints={})
    with reporting_damage(path):
        return _Notes.from_json(data)


def _notes_path(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "blueprints.json")
