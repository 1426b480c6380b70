"""The run's blueprint, whose tasks and commands several kinds of evidence refer to."""

import os
import re

from gatewright.documents.blueprint import Step, steps
from gatewright.documents.document import Document
from gatewright.workflow.evidence.documents import open_stop_document
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.runs import Run

_SHELL_LANGUAGES = ("", "sh", "bash", "shell")
_LINES_DEPEND_ON_EACH_OTHER = r"(?m)\\$|<<|^\s|^(?:cd|export|source|\.|set|if|for|while) |^\w+=\S+$|(?:&&|\|)$"


def blueprint_stop(run: Run) -> Stop | None:
    for stop in run.stops_up_to(run.current_stop):
        if stop.document_kind == "blueprint":
            return stop
    return None


def approved_blueprint(run: Run) -> Document | None:
    """As the person approved it, whatever the file says now. While it awaits an approval, it is the file."""
    stop = blueprint_stop(run)
    if stop and run.has_approval(stop) and not run.data.late_change:
        return open_stop_document(run, stop, run.data.approvals[stop.name].text or None)
    return open_stop_document(run, stop)


def approved_tasks(run: Run) -> list[Step]:
    document = approved_blueprint(run)
    if not document:
        return []
    return steps(document)


def planned_paths(run: Run) -> list[str]:
    """The files and folders that the tasks name, from the top of the tree."""
    names = set()
    for task in approved_tasks(run):
        for target in filter(None, [task.target, *task.companions]):
            names.add(run.repository.relative(os.path.normpath(os.path.join(run.root, target))))
    return sorted(names)


def validation_commands(run: Run) -> list[str]:
    """The commands under Validation Commands, which serve as the checks where the profile lists none."""
    document = open_stop_document(run, blueprint_stop(run))
    if not document:
        return []
    section = document.section("Validation Commands")
    if not section:
        return []
    commands = []
    for fence in document.markdown.fences_between(section.start, section.end):
        if fence.language not in _SHELL_LANGUAGES:
            continue
        block = fence.content.strip()
        if re.search(_LINES_DEPEND_ON_EACH_OTHER, block):
            commands.append(block)
        else:
            commands += block.splitlines()
    return [command for command in commands if command.strip() and not re.fullmatch("#.*", command)]
