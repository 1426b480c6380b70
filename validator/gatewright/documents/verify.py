"""Runs a blueprint's VALIDATE commands. This is the only place where anything from a document is run."""

import re
from collections.abc import Callable
from pathlib import Path

from gatewright.atomic import write_atomically
from gatewright.documents.blueprint import Step, steps, ticking
from gatewright.documents.document import Document
from gatewright.documents.run import open_document
from gatewright.errors import UsageError
from gatewright.running import Outcome, run_command

Say = Callable[[str], None]

_NOT_FOUND = 127


def verify(plan: str, root: Path | None, say: Say, *, before: bool, task: int | None, seconds: float) -> bool:
    if not seconds > 0:
        raise UsageError("--timeout must be more than 0.")
    document = open_document(plan, root)
    chosen = [step for step in steps(document) if task in (None, step.number)]
    if not chosen:
        raise UsageError(f"{plan} has no task {task}." if task is not None else f"{plan} has no Step-by-Step Tasks.")
    faulty = []
    for step in chosen:
        say(f"Task {step.number}: {step.action} {step.target}")
        if before and (step.is_done or step.action == "REFACTOR"):
            say(f"  skipped: {'it is done' if step.is_done else 'a refactoring passes before and after'}")
        elif not _judge(_run(document, step, say, seconds), say, before, seconds):
            faulty.append(str(step.number))
    if faulty:
        say(f"{'These tasks prove nothing' if before else 'These tasks failed'}: {', '.join(faulty)}.")
    else:
        say(
            "Every command fails. Make sure that each fails for want of the work."
            if before
            else "Every command passed."
        )
    if task is not None and not before and not faulty and document.path:
        current = open_document(plan, root)  # a command may have run for minutes, or changed the plan
        if edits := [ticking(current, step) for step in steps(current) if step.number == task and not step.is_done]:
            write_atomically(document.path, current.source.edited(edits))
            say(f"Ticked task {task}.")
    return not faulty


def _run(document: Document, step: Step, say: Say, seconds: float) -> Outcome | None:
    """The first outcome that is not a pass, or else the last."""
    outcome = None
    for command in step.commands:
        say(f"  $ {command.text}")
        if (outcome := run_command(command.text, document.repository.root, seconds)).status != 0:
            break
    return outcome


def _judge(outcome: Outcome | None, say: Say, before: bool, seconds: float) -> bool:
    if outcome is None:
        say("  has no VALIDATE command")
        return False
    if outcome.status == 0:
        say("  passes already, so it proves nothing" if before else "  passed")
        return not before
    lines = outcome.output.rstrip().splitlines()
    # Before the work, the error alone is enough to see whether it fails for the right reason.
    errors = [line for line in lines if re.search(r"(?i)error\b", line)]
    for line in (errors or lines)[-2:] if before else lines[-20:]:
        say(f"  | {line}")
    if outcome.status is None:
        say(f"  timed out after {seconds:g} seconds")
        return False
    doubt = ": a program was not found, so make sure that the task provides it" if outcome.status == _NOT_FOUND else ""
    say(f"  fails, as it should{doubt}" if before else f"  failed with status {outcome.status}")
    return before
