"""A run from a record may name commands that a stranger wrote. None is run before the person has seen it."""

from gatewright.workflow.evidence.approved_commands import is_covered_by
from gatewright.workflow.evidence.kinds.checks import checks_frozen_by_approving
from gatewright.workflow.evidence.registry import KINDS
from gatewright.workflow.state.runs import Run


def commands_of(run: Run) -> list[str]:
    """All that approving the current stop would run, or would let the agent run with no prompt."""
    commands = list(checks_frozen_by_approving(run) or [])
    for name, kind in KINDS.items():
        if run.stops_needing(name):
            commands += kind.commands(run)
    return list(dict.fromkeys(commands))


def unapproved(run: Run, commands: list[str]) -> list[str]:
    """Those that neither the default branch's profile nor an approval in this clone covers."""
    taken_up = run.data.taken_up
    if not taken_up:
        return []
    trusted = taken_up.default_checks + [check for check in run.data.checks if check in run.data.approved_commands]
    new = [command for command in commands if command not in run.data.approved_commands]
    return [command for command in new if not is_covered_by(trusted, command)]


def show_once(run: Run) -> list[str]:
    """The unapproved commands, if the person has yet to see any of them. Otherwise they are approved from now on."""
    if not run.data.taken_up:  # then its documents need not be read for their commands
        return []
    commands = unapproved(run, commands_of(run))
    if not commands:
        return []
    with run.transaction():
        taken_up = run.data.taken_up
        assert taken_up, "only a run that was taken up has unapproved commands"
        if set(commands) <= set(taken_up.shown_commands):
            run.data.approved_commands += commands
            return []
        taken_up.shown_commands = commands
    return commands
