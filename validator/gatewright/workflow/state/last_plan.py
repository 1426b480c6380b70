"""The last /plan that passed its check. A plan is given in the chat, so without this "task 2" is lost at /clear."""

import json
import os
import re
from typing import NamedTuple

from gatewright.atomic import write_atomically
from gatewright.documents.run import open_document
from gatewright.documents.task_list import Dependencies, tasks
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.files import make_state_dir, read_versioned
from gatewright.workflow.state.slugs import slug_of
from gatewright.workflow.wording import timestamp

FORMAT_VERSION = 1

_TASK_MENTION = r"(?i)\btask #?(\d{1,3})\b"


class PlannedTask(NamedTuple):
    number: int
    title: str
    status: str
    """"ready", or "blocked" if it depends on another task."""


class Plan(NamedTuple):
    name: str
    tasks: list[PlannedTask]


def save(repository: Repository, text: str) -> None:
    make_state_dir(repository)
    data = {"version": FORMAT_VERSION, "at": timestamp(), "text": text}
    write_atomically(_path(repository), json.dumps(data).encode())


def load(repository: Repository) -> str:
    """The plan's text, or "" if none is kept."""
    data = read_versioned(_path(repository), FORMAT_VERSION) or {}
    return str(data.get("text", ""))


def outline(repository: Repository) -> Plan | None:
    """The plan's name and tasks. It is named after its title, or with none after its first task."""
    text = load(repository)
    if not text:
        return None
    document = open_document("plan", text=text)
    found = tasks(document)
    if not found:
        return None
    opening = document.sections[0]
    is_title = opening.heading.level == 1 and not document.titles[opening].startswith("milestone")
    title = opening.heading.title if is_title and opening != found[0].section else found[0].title

    dependencies = Dependencies(found)
    planned = []
    for number, task in enumerate(found, 1):
        needed, unknown = dependencies.of(task)
        planned.append(PlannedTask(number, task.title, "blocked" if needed or unknown else "ready"))
    return Plan(slug_of(title) or "plan", planned)


def task_text(repository: Repository, number: int) -> str:
    """One task, after what the plan says above its tasks. It is empty if there is no such task."""
    text = load(repository)
    if not text:
        return ""
    document = open_document("plan", text=text)
    sections = [task.section for task in tasks(document)]
    if not 1 <= number <= len(sections):
        return ""
    section = sections[number - 1]
    preamble = document.text[: sections[0].heading.start].strip()
    task = document.text[section.heading.start : section.end].strip()
    return f"{preamble}\n\n{task}".lstrip()


def note_on_mentioned_task(repository: Repository, request: str) -> str:
    """For the agent: the text of the task that a request such as "task 2" mentions, or ""."""
    mention = re.search(_TASK_MENTION, request)
    if not mention:
        return ""
    text = task_text(repository, int(mention[1]))
    if not text:
        return ""
    return f"Gatewright: unless another plan is meant, {mention[0]} is this, from the last /plan.\n\n{text}"


def _path(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "last-plan.json")
