"""What the person and the pull request's reviewer should know of the work, though it blocks no stop."""

import re

from gatewright.documents.document import BULLET, says_nothing
from gatewright.text.terminal import clipped
from gatewright.workflow.evidence.blueprint import approved_blueprint, approved_tasks, planned_paths
from gatewright.workflow.evidence.documents import open_stop_document
from gatewright.workflow.evidence.kinds import tasks
from gatewright.workflow.evidence.weakened_tests import weakened_tests
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed

_SECTION_CHARACTERS_SHOWN = 600


def work_notes(work: Work) -> list[str]:
    run = work.run
    lines = _shown_sections(run)
    if not run.has_reached_the_code or work.status.operation:
        return lines
    if any(tasks.NAME in stop.needs for stop in run.stops_up_to(run.current_stop)):
        lines += _differences_from_plan(work)
    return lines + weakened_tests(work)


def _shown_sections(run: Run) -> list[str]:
    """The sections that a stop's `shows` names, such as a blueprint's Departures."""
    lines = []
    for stop in run.stops:
        if not stop.shows or not run.has_ever_reached(stop):
            continue
        document = open_stop_document(run, stop)
        if not document:
            continue
        for title in stop.shows:
            without_bullets = re.sub(rf"(?m)^{BULLET}\s", "", document.body(document.section(title)))
            text = " ".join(without_bullets.split())
            if not says_nothing(text):
                lines.append(f"{title}: {clipped(text, _SECTION_CHARACTERS_SHOWN)}")
    return lines


def _differences_from_plan(work: Work) -> list[str]:
    planned = planned_paths(work.run)
    if not planned:
        return []
    lines = []
    unplanned = [name for name in work.paths if not any(_is_within(name, target) for target in planned)]
    unplanned = [name for name in unplanned if not _is_expected(work.run, name)]
    if unplanned:
        lines.append(f"Changed outside the plan: {listed(unplanned)}.")
    untouched = [target for target in planned if not any(_is_within(name, target) for name in work.paths)]
    if untouched and not tasks.unproved_tasks(work.run):
        lines.append(f"In the plan, and not changed: {listed(untouched)}.")
    return lines


def _is_expected(run: Run, name: str) -> bool:
    """A task's text may name a file that its heading does not, and a later stop may ask for such as the docs."""
    document = approved_blueprint(run)
    from_root = run.documents.from_root(run.repository.absolute(name))
    if document and any(f"`{from_root}`" in document.body(task.section) for task in approved_tasks(run)):
        return True
    narrow_stops = [stop for stop in run.stops[1:] if not stop.allows_every_file and run.has_ever_reached(stop)]
    return run.any_stop_allows(narrow_stops, name)


def _is_within(name: str, file_or_folder: str) -> bool:
    return name == file_or_folder or name.startswith(f"{file_or_folder}/")
