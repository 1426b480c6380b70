"""Commands that no person has seen. None is run by an approval, or with no prompt, before it has been shown.

A stranger may have written those of a run from a record, and the agent those of a stop that passed under
`approve until`.
"""

from gatewright.text.terminal import one_line
from gatewright.workflow.evidence.approved_commands import is_covered_by
from gatewright.workflow.evidence.kinds.checks import checks_frozen_by_approving
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.runs import Run


def commands_of(run: Run) -> list[str]:
    """All that approving the current stop would run, or would let the agent run with no prompt."""
    commands = list(checks_frozen_by_approving(run) or [])
    for name, kind in KINDS.items():
        if run.stops_needing(name):
            commands += kind.commands(run)
    return list(dict.fromkeys(commands))


def may_have_unseen_commands(run: Run) -> bool:
    if run.data.taken_up:
        return True
    for stop in run.stops:
        entry = run.last_passing(stop)
        if entry and entry.until and (stop.document_kind == "blueprint" or _fixes_the_checks(run, stop)):
            return True
    return False


def unapproved(run: Run, commands: list[str]) -> list[str]:
    """Those that no approval in this clone covers. For a run from a record, the default branch's profile does too."""
    if not may_have_unseen_commands(run):
        return []
    trusted = [check for check in run.data.checks if check in run.data.approved_commands]
    if run.data.taken_up:
        trusted += run.data.taken_up.default_checks
    new = [command for command in commands if command not in run.data.approved_commands]
    return [command for command in new if not is_covered_by(trusted, command)]


def show_once(run: Run) -> list[str]:
    """Lines that list the unapproved commands, if the person has yet to see any of them."""
    commands = _waiting(run)
    if set(commands) <= set(run.data.shown_commands):
        return []
    with run.transaction():
        run.data.shown_commands = commands
    lead = "No person has approved these commands, as their phase passed on its evidence:"
    if run.data.taken_up:
        lead = "This branch names commands that the default branch's profile does not cover:"
    return [lead, *(f"  $ {one_line(command)}" for command in commands)]


def approve_shown(run: Run) -> None:
    """A person is approving, so the commands that they were shown are approved from now on."""
    commands = [command for command in _waiting(run) if command in run.data.shown_commands]
    if commands:
        with run.transaction():
            run.data.approved_commands += commands


def _fixes_the_checks(run: Run, stop: Stop) -> bool:
    """Whether it is the last stop before the first that opens files or needs evidence."""
    working = [each for each in run.stops if each.may_write or each.needs]
    return bool(working) and working[0].index == stop.index + 1


def _waiting(run: Run) -> list[str]:
    if not may_have_unseen_commands(run):  # then its documents need not be read for their commands
        return []
    return unapproved(run, commands_of(run))
