"""Rules for a blueprint: each task can be done and validated, and each criterion is covered."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from gatewright.documents import specs
from gatewright.documents.blueprint import ACTIONS, CRITERIA_NAMED, Step, criteria, steps
from gatewright.documents.document import Document
from gatewright.documents.feature_work import feature_work
from gatewright.documents.proofs import claims_in
from gatewright.documents.rules.examples import specimen
from gatewright.documents.rules.paths import OUTSIDE
from gatewright.documents.threats import vectors
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.markdown import starting_between
from gatewright.text.patterns import lazy_pattern
from gatewright.text.shell import Command, split_commands
from gatewright.text.similar import did_you_mean
from gatewright.text.terminal import clipped

MAX_LINES = 500
_THREE_PHASES = ("1. The writer.", "1. The writer.\n2. The command.\n3. The manual.")
_VALIDATE = '`python -c "import export"`'

BAD_TASK = Rule(
    "task-heading",
    "error",
    f"A task's heading lacks a number of its own, a known action or a target. The actions are {', '.join(ACTIONS)}.",
    bad=specimen("blueprint", "CREATE", "MAKE"),
    good=specimen("blueprint", "1. CREATE", "Task 1: Create"),
    command="check",
)
NO_VALIDATION = Rule(
    "task-not-validated",
    "error",
    "A task has no VALIDATE command, or one that cannot fail. `gatewright verify --before` finds those that "
    "merely do not.",
    bad=specimen("blueprint", _VALIDATE, "`pytest || true`"),
    good=specimen("blueprint", _VALIDATE, "`echo Checking && pytest`"),
    command="check",
)
WRONG_TARGET = Rule(
    "task-target",
    "error",
    "A task creates a file that exists, or changes one that neither exists nor is created earlier. A ticked task has "
    "done its work, and is judged by that.",
    bad=specimen("blueprint", "export.py", "store.py"),
    good=specimen("blueprint", "export.py`", "store.py`\n- [x] Done"),
    command="check",
)
UNCOVERED = Rule(
    "criterion-not-covered",
    "error",
    "No task covers an acceptance criterion, or a task covers one that does not exist. A feature's plan with no "
    "criteria covers the vectors of its spec instead.",
    bad=specimen("blueprint", "- AC1: Two", "- AC2: Names are safe.\n- AC1: Two"),
    good=specimen("blueprint", "- AC1: Two", "- AC2: Names are safe.\n- AC1: Two", "Covers: AC1", "Covers: AC1-AC2"),
    command="check",
)
NO_BACKLOG = Rule(
    "backlog-missing",
    "error",
    "A plan of three or more phases has no backlog, a checklist with an item for each phase in "
    "`backlogs/NAME-backlog.md` beside it.",
    bad=specimen("blueprint", *_THREE_PHASES),
    good=specimen("blueprint", *_THREE_PHASES)
    | {"backlogs/blueprint-backlog.md": "- [ ] Writer\n- [ ] Command\n- [ ] Manual\n"},
    command="check",
)
TOO_LONG = Rule(
    "plan-too-long",
    "warning",
    f"A blueprint is over {MAX_LINES} lines. It probably holds the implementation, or more than one change.",
    bad=specimen("blueprint", "Unit tests.\n", "Unit tests.\n" * MAX_LINES),
    good=specimen("blueprint", "Unit tests.\n", "Unit tests.\n" * 300),
    command="check",
)

_CHECKLIST_ITEM = lazy_pattern(r"(?m)^\W*\d*\W*\[[ xX]\]")
_VECTOR_WORD = lazy_pattern(r"(?i)\b(?:vectors?|v)[ #-]*\d")


def check(document: Document) -> Iterator[Finding]:
    source = document.source
    tasks = steps(document)
    section = document.section("Step-by-Step Tasks")
    if section and document.is_filled(section) and not tasks:
        message = "No task has a heading of its own."
        yield BAD_TASK.at(source, section.heading.start, message, "Write ### 1. CREATE `path`.")
    yield from _check_tasks(document, tasks)
    yield from _check_coverage(document, tasks)
    yield from _check_coverage_of_spec(document, tasks)
    yield from _check_backlog(document)
    if len(source.lines) > MAX_LINES:
        help = "Record decisions and interfaces, not bodies, or split it with /plan."
        yield TOO_LONG.at(source, 0, f"At {len(source.lines)} lines, this plan will not be read with care.", help)


def _check_tasks(document: Document, tasks: list[Step]) -> Iterator[Finding]:
    by_target = defaultdict(list)
    for step in tasks:
        by_target[os.path.normpath(step.target)].append(step)

    earlier_numbers: set[int] = set()
    earlier_companions: set[str] = set()
    for step in tasks:
        yield from _check_heading(document, step, earlier_numbers)
        yield from validation(document, step)
        if step.action in ACTIONS and step.target:
            same_target = by_target[os.path.normpath(step.target)]
            yield from _check_target(document, step, same_target, earlier_companions)
        earlier_numbers.add(step.number)
        earlier_companions.update(step.companions)


def _check_heading(document: Document, step: Step, earlier_numbers: set[int]) -> Iterator[Finding]:
    source = document.source
    offset = step.section.heading.start
    if step.action not in ACTIONS:
        help = did_you_mean(step.action, ACTIONS) or f"Use one of {', '.join(ACTIONS)}."
        yield BAD_TASK.at(source, offset, f"Task {step.number} has no known action.", help)
    elif not step.target:
        yield BAD_TASK.at(source, offset, f"Task {step.number} names no file.", "Put its path after the action.")
    if step.number in earlier_numbers:
        message = f"An earlier task is number {step.number} too."
        yield BAD_TASK.at(source, offset, message, "Give it the next free number.")


def validation(document: Document, step: Step) -> Iterator[Finding]:
    """Check that a task has a VALIDATE command, and that each of its commands can fail."""
    help = "Add - VALIDATE: `command`, with one that fails until the task is done."
    if not step.commands:
        message = f"Task {step.number} has no VALIDATE command in backticks, so nothing shows that it is done."
        yield NO_VALIDATION.at(document.source, step.section.heading.start, message, help)
    for line in step.commands:
        if _cannot_fail(line.text):
            message = "This command cannot fail, so it proves nothing."
            yield NO_VALIDATION.at(document.source, line.offset, message, help)


def _cannot_fail(script: str) -> bool:
    """Whether a command line always exits with 0, as `echo done` and `pytest || true` do."""
    commands = [command for command in split_commands(script) if command.depth == 0]
    if not commands or not _always_succeeds(commands[-1]):
        return False
    if all(_always_succeeds(command) for command in commands):
        return True
    return commands[-2].then in ("||", ";")


def _always_succeeds(command: Command) -> bool:
    return command.program in ("true", ":", "echo", "printf") or command.words == ["exit", "0"]


def _check_target(
    document: Document, step: Step, same_target: list[Step], earlier_companions: set[str]
) -> Iterator[Finding]:
    """Check a task's action against the state of its file. `same_target` has every task on that file."""
    repository = document.project
    source = document.source
    offset = step.section.heading.start
    target = step.target
    if target.startswith("~") or not repository.contains(repository.root / target):
        yield OUTSIDE.at(source, offset, f"`{target}` is outside the repository.", "Give a path within it.")
        return

    path = repository.find(target)
    if not step.is_done and _is_under_way(document, target):
        return
    earlier = starting_between(same_target, 0, offset, lambda other: other.section.heading.start)
    if step.is_done:
        if not path and not _is_removed_by_any(same_target):
            message = f"Task {step.number} is ticked, but `{target}` does not exist."
            yield WRONG_TARGET.at(source, offset, message, "Untick it, or correct the path.")
    elif step.action == "CREATE":
        yield from _check_creation(document, step, path, earlier)
    elif step.action != "MIRROR":
        if path or _is_created_by_any(earlier) or target in earlier_companions:
            return
        message = f"`{target}` does not exist, and no earlier task creates it."
        help = did_you_mean(target, repository.files) or "Correct the path, or CREATE it first."
        yield WRONG_TARGET.at(source, offset, message, help, doubtful=step.action == "ADD")


def _is_under_way(document: Document, target: str) -> bool:
    """Whether the feature's own work has made or removed the file since the plan passed its check."""
    work = feature_work(document, "blueprint")
    return work is not None and work.is_as_checked and work.has_changed(document.project.root / target)


def _check_creation(document: Document, step: Step, path: Path | None, earlier: list[Step]) -> Iterator[Finding]:
    if earlier and earlier[-1].action == "REMOVE":
        return
    offset = step.section.heading.start
    if path and not path.is_dir():
        message = f"`{step.target}` exists, so CREATE would replace it."
        help = "Use UPDATE, or tick the task if it is done."
        is_under_way = _is_new_since_base(document, path)
        yield WRONG_TARGET.at(document.source, offset, message, help, doubtful=is_under_way)
    elif _is_created_by_any(earlier):
        message = f"Task {earlier[0].number} creates `{step.target}` already."
        yield WRONG_TARGET.at(document.source, offset, message, "Use UPDATE.")


def _is_created_by_any(tasks: list[Step]) -> bool:
    return any(step.action in ("CREATE", "MIRROR", "ADD") for step in tasks)


def _is_removed_by_any(tasks: list[Step]) -> bool:
    return any(step.is_done and step.action in ("REMOVE", "REFACTOR") for step in tasks)


def _is_new_since_base(document: Document, path: Path) -> bool:
    if not document.base_commit:
        return False
    files_at_base = document.project.files_at(document.base_commit[1])
    if files_at_base is None:
        return False
    name = Path(os.path.relpath(path, document.project.root)).as_posix()
    return name not in files_at_base


def _check_coverage(document: Document, tasks: list[Step]) -> Iterator[Finding]:
    offsets_by_number = criteria(document)
    if not tasks or not offsets_by_number:
        return
    covered: set[int] = set()
    for step in tasks:
        for line in document.labelled("covers", step.section):
            numbers = _criteria_named_in(line.text)
            covered |= numbers
            for number in sorted(numbers - offsets_by_number.keys()):
                message = f"There is no criterion AC{number}."
                yield UNCOVERED.at(document.source, line.offset, message, "Correct the number.")
    for number, offset in offsets_by_number.items():
        if number not in covered:
            message = f"No task covers AC{number}, so the plan can be finished without meeting it."
            yield UNCOVERED.at(document.source, offset, message, f"Add `Covers: AC{number}` to the task that does.")


def _check_coverage_of_spec(document: Document, tasks: list[Step]) -> Iterator[Finding]:
    """A feature's plan that has no criteria of its own covers the vectors of its spec."""
    spec = specs.spec_of(document)
    if not spec or not tasks or criteria(document):
        return
    known = {vector.number: vector for vector in vectors(spec)}
    covered: set[int] = set()
    for step in tasks:
        for line in document.labelled("covers", step.section):
            numbers = _vectors_named_in(line.text)
            covered |= numbers
            for number in sorted(numbers - known.keys()):
                yield UNCOVERED.at(document.source, line.offset, f"The spec has no vector {number}.", "Correct it.")
    for number, vector in known.items():
        if number not in covered:
            message = f"No task covers vector {number}, “{clipped(vector.name)}”, so its mitigation may not be built."
            help = f"Add `Covers: V{number}` to the task that builds it."
            yield UNCOVERED.at(document.source, tasks[0].section.heading.start, message, help)


def _vectors_named_in(text: str) -> set[int]:
    """The numbers in a text such as "V1, V3-V5" or "U2 and vectors 1, 2"."""
    lists = [text, *(text[word.start() :] for word in _VECTOR_WORD.finditer(text))]
    return {int(claim) for each in lists for claim in claims_in(each) if claim.isdigit()}


def _criteria_named_in(text: str) -> set[int]:
    """The numbers in a text such as "AC1, AC3-AC5"."""
    numbers: set[int] = set()
    for first, last in CRITERIA_NAMED.findall(text):
        numbers.update(range(int(first), int(last or first) + 1))
    return numbers


def _check_backlog(document: Document) -> Iterator[Finding]:
    section = document.section("Implementation Phases")
    if not section or not document.path:
        return
    phases = len(document.children(section) or document.items(section))
    if phases < 3:
        return

    repository = document.project
    name = f"backlogs/{document.path.stem}-backlog.md"
    backlog = repository.source(document.path.parent / name)
    if not backlog:
        backlog = repository.source(repository.root / document.config.plans / name)
    if backlog:
        items = len(_CHECKLIST_ITEM.findall(backlog.text))
        if items >= phases:
            return
        message = f"This plan has {phases} phases, and its backlog has {items} checklist items."
    else:
        message = f"This plan has {phases} phases, and no backlog."
    help = f"Write `{name}` beside the plan, with a `- [ ]` item for each phase."
    yield NO_BACKLOG.at(document.source, section.heading.start, message, help)
