"""Draws each plan as a board: as text, as Markdown with a diagram, or as JSON."""

import re
from typing import NamedTuple

from gatewright.text.terminal import clipped, escaped_for_markdown, one_line
from gatewright.workflow.engine import unattended
from gatewright.workflow.git.refs import current_branch
from gatewright.workflow.model import Json
from gatewright.workflow.plans.next_steps import NextSteps
from gatewright.workflow.plans.progress import Progress, TaskProgress
from gatewright.workflow.plans.task_lists import KnownPlans, Plan, find_plan, plan_argument
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import all_runs

_TASKS_OF_A_SHORT_PLAN = 12
_TASKS_SHOWN_OF_A_LONG_PLAN = 5
_TITLE_WIDTH = 74
_MOST_URGENT_FIRST = ("review", "running", "ready", "blocked", "done")
_COLOURS = {"done": "#b7e4c7", "review": "#ffe8a3", "running": "#bde0fe", "ready": "#ffffff", "blocked": "#dddddd"}


class Row(NamedTuple):
    progress: TaskProgress
    notes: list[str]
    next_step: str


class Board(NamedTuple):
    plan: Plan
    rows: list[Row]
    place: str
    """Where the plan is, for its heading."""
    argument: str
    """What names the plan in a command."""

    @property
    def tasks_done(self) -> int:
        return sum(1 for row in self.rows if row.progress.status == "done")


class Boards:
    """Those of all the plans, with the latest first, or that of the one plan that is named."""

    def __init__(self, repository: Repository, name: str = "") -> None:
        self._repository = repository
        known = KnownPlans(repository)
        self.problems = known.problems
        self.boards: list[Board] = []
        latest = known.latest()
        shown = sorted(known.plans, key=lambda plan: plan != latest)
        if name:
            shown = [find_plan(repository, name)]
        if not shown:
            return
        progress = Progress(repository, shown + [plan for plan in known.plans if plan not in shown])
        runs = all_runs(repository, store.read(repository))
        prefix = runs[-1].data.prefix if runs else ""
        branch = current_branch(repository)
        for plan in shown:
            next_steps = NextSteps(repository, plan, prefix, branch)
            rows = [self._row(plan, each, next_steps) for each in progress.of(plan)]
            place = repository.relative(plan.path) or "not saved"
            if plan == latest and len(known.plans) > 1:
                place += ", the latest"
            self.boards.append(Board(plan, rows, place, plan_argument(repository, plan)))

    def _row(self, plan: Plan, progress: TaskProgress, next_steps: NextSteps) -> Row:
        """All that any form of the board says of a task, beyond its status, is decided here."""
        row = Row(progress, notes=list(progress.problems), next_step=next_steps.of(progress))
        if not progress.run or progress.status == "done":
            return row
        is_complete = progress.status == "review"
        rerun = f"gatewright run {plan_argument(self._repository, plan)} --task {progress.task.number}"
        notes = unattended.account(progress.run, is_complete=is_complete)
        steps = unattended.next_steps(progress.run, rerun, is_complete=is_complete)
        return Row(progress, row.notes + notes, steps or row.next_step)

    def as_lines(self, *, everything: bool) -> list[str]:
        lines = []
        for board in self._shown(everything=everything):
            lines += _text_lines(board, everything=everything)
        short_boards = [board for board in self.boards if len(board.rows) <= _TASKS_OF_A_SHORT_PLAN]
        if any(row.progress.status == "ready" for board in short_boards for row in board.rows):
            lines.append("Type a /command in your agent, on a new branch. `gatewright status --task N` prints a task.")
        return [one_line(line) for line in lines + self.problems]

    def as_markdown(self, *, everything: bool) -> str:
        paragraphs = []
        for board in self._shown(everything=everything):
            heading = f"## Plan {escaped_for_markdown(board.plan.name)}: {board.tasks_done} of {len(board.rows)} done"
            paragraphs += [heading, _table(board), _diagram(board)]
        paragraphs += map(escaped_for_markdown, self.problems)
        return "\n\n".join(paragraphs) or "No plan has unfinished tasks."

    def as_json(self) -> list[Json]:
        return [{"name": board.plan.name, "tasks": list(map(_row_as_json, board.rows))} for board in self.boards]

    def _shown(self, *, everything: bool) -> list[Board]:
        return [board for board in self.boards if everything or board.tasks_done < len(board.rows)]


def _text_lines(board: Board, *, everything: bool) -> list[str]:
    rows = board.rows
    if not everything and len(rows) > _TASKS_OF_A_SHORT_PLAN:
        by_urgency = sorted(rows, key=lambda row: _MOST_URGENT_FIRST.index(row.progress.status))
        rows = sorted(by_urgency[:_TASKS_SHOWN_OF_A_LONG_PLAN], key=lambda row: row.progress.task.number)
    first_ready = next((row for row in rows if row.progress.status == "ready"), None)
    width = len(str(len(board.rows)))

    lines = [f"Plan {board.plan.name} ({board.place}): {board.tasks_done} of {len(board.rows)} done"]
    for row in rows:
        progress = row.progress
        lead = f"  {progress.status:<8} {progress.task.number:>{width}}. "
        title = progress.task.title if everything else clipped(progress.task.title, _TITLE_WIDTH)
        lines.append(f"{lead}{title}{_whereabouts(progress)}")
        details = list(row.notes)
        # The command for one ready task shows that for the others.
        if row.next_step and (progress.status != "ready" or row is first_ready or row.notes):
            details.append(f"Next: {row.next_step}")
        lines += [" " * len(lead) + detail for detail in details]
    if len(rows) < len(board.rows):
        lines.append(f"  and {len(board.rows) - len(rows)} more, which `gatewright status {board.argument}` shows")
    return lines


def _whereabouts(progress: TaskProgress) -> str:
    if progress.waits_for:
        return f" (waits for {_numbers(progress.waits_for)})"
    if _work_branch(progress):
        return f" (on {progress.branch})"
    return ""


def _work_branch(progress: TaskProgress) -> str:
    return "" if progress.status == "done" else progress.branch


def _numbers(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))


def _table(board: Board) -> str:
    lines = ["| Task | Title | Status | Branch | Waits for | Next |", "| --- | --- | --- | --- | --- | --- |"]
    for row in board.rows:
        progress = row.progress
        cells = [
            str(progress.task.number),
            escaped_for_markdown(progress.task.title),
            progress.status,
            escaped_for_markdown(_work_branch(progress)),
            _numbers(progress.waits_for),
            " ".join([*map(escaped_for_markdown, row.notes), _with_code_spans(row.next_step)]).strip(),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _with_code_spans(text: str) -> str:
    """A command stays code, unless it holds what could end a cell or open a tag."""
    pieces = re.split(r"(`[\w /.-]+`)", text)
    return "".join(piece if index % 2 else escaped_for_markdown(piece) for index, piece in enumerate(pieces))


def _diagram(board: Board) -> str:
    lines = ["```mermaid", "flowchart TD"]
    for row in board.rows:
        task, status = row.progress.task, row.progress.status
        lines.append(f'  t{task.number}["Task {task.number}, {status}: {_mermaid_text(task.title)}"]:::{status}')
    for task in board.plan.tasks:
        lines += [f"  t{number} --> t{task.number}" for number in task.depends_on]
    lines += [f"  classDef {status} fill:{colour},color:#000" for status, colour in _COLOURS.items()]
    return "\n".join([*lines, "```"])


def _mermaid_text(text: str) -> str:
    """Each sign is given by its number, so that none can end the label or be taken for markup."""
    return re.sub(r"[!-+/:-@\[-`{-~]", lambda sign: f"#{ord(sign[0])};", one_line(text))


def _row_as_json(row: Row) -> Json:
    progress = row.progress
    return {
        "number": progress.task.number,
        "title": progress.task.title,
        "status": progress.status,
        "branch": progress.branch or None,
        "depends_on": progress.task.depends_on,
        "waits_for": progress.waits_for,
    }
