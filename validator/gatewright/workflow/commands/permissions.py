"""Which tool calls skip the host's permission prompt. The person's deny and ask rules still win."""

import os
import re

from gatewright.text.shell import Command, literal_commands
from gatewright.workflow.commands import verbs
from gatewright.workflow.events import EDIT_TOOLS, Event
from gatewright.workflow.state.runs import AnyRun, Run
from gatewright.workflow.tool_command import STANDARD_INPUT, ToolCommand
from gatewright.workflow_registry import HELD

_CHECK_OPTIONS = {"--kind", "--format", "--strict"}
# The program also takes any abbreviation of an option, so these say what may be given and not what may not.
_OPTIONS_THAT_ONLY_READ = {
    "attest": {"--format", "--base", "--strict"},
    "check": _CHECK_OPTIONS,
    "explain": set(),
    "help": set(),
    "status": {"--all", "--plan", "--task", "--format"},
    "tickets": set(),
}
_READS_DOCUMENTS = ("check", "tickets")
_INSTRUCTS_A_HOST = r"(?:^|/)(?:\.(?!agents/local/)[^/]+/|(?:claude|agents|gemini|skill)(?:\.local)?\.md$)"


def needs_no_prompt(event: Event, runs: list[AnyRun]) -> bool:
    """Whether the call only reads with Gatewright, writes a run's own documents, or runs what the person has approved.

    `runs` are those that hold the conversation, and there may be none.
    """
    writers = [run for run in runs if isinstance(run, Run) and event.permission_mode != "plan"]
    if event.tool in EDIT_TOOLS:
        paths = event.edited_paths
        return len(paths) == 1 and any(_is_own_document(run, paths[0]) for run in writers)
    if event.tool == "Bash" and any(run.is_unattended and _runs_approved_tests(event, run) for run in writers):
        return True
    if event.tool != "Bash" or not event.shell_command.lstrip().startswith(("gatewright", "cat", "mkdir")):
        return False
    commands = literal_commands(event.shell_command)
    if not commands or any(command.assignments or not command.words for command in commands):
        return False
    if all(_is_harmless_call_of_ours(event, runs, command) for command in commands):
        return True
    return any(all(_only_writes_own_document(event, run, command) for command in commands) for run in writers)


def _runs_approved_tests(event: Event, run: Run) -> bool:
    """With nobody to answer a prompt, an agent and its reviewer could otherwise not even run the checks."""
    from gatewright.workflow.evidence.approved_commands import is_approved_test_command  # few calls come this far

    return os.path.realpath(event.cwd) == run.root and is_approved_test_command(run, event.shell_command.strip())


def _is_own_document(run: Run, path: str) -> bool:
    if not run.repository.contains(path) or not run.documents.owning_stop(path):
        return False
    # A project's definition or profile could name any file, so one that instructs a host is never waved through.
    return not re.search(_INSTRUCTS_A_HOST, run.repository.relative(path).lower())


def _only_writes_own_document(event: Event, run: Run, command: Command) -> bool:
    """In the shell that is `cat > FILE` with a quoted here-document, or `mkdir -p` for that file's folder."""
    if command.words == ["cat"] and len(command.writes) == 1 and command.stdin:
        return _is_own_document(run, _real_path(event, command.writes[0]))
    if len(command.words) != 3 or command.words[:2] != ["mkdir", "-p"] or command.writes:
        return False
    folder = os.path.join(_real_path(event, command.words[2]), "")
    documents = [run.documents.path(stop) for stop in run.stops]
    return any(path.startswith(folder) and _is_own_document(run, path) for path in documents)


def _is_harmless_call_of_ours(event: Event, runs: list[AnyRun], command: Command) -> bool:
    if command.words[0] != "gatewright" or len(command.words) < 2 or command.writes:
        return False
    arguments = command.words[1:]
    if arguments in (["--version"], ["--help"], [arguments[0], "--help"]):
        return True
    call = ToolCommand(arguments, event.cwd)
    if _only_reads(event, runs, call):
        return True
    return not command.stdin and any(_is_work_of(event, run, call) for run in runs)


def _only_reads(event: Event, runs: list[AnyRun], call: ToolCommand) -> bool:
    if call.name in _READS_DOCUMENTS and not _names_only_the_projects_documents(event, call):
        return False
    if call.name == "status" and not all(map(event.repository.contains, call.paths)):
        return False  # it would print a task list from anywhere
    if call.name in _OPTIONS_THAT_ONLY_READ:
        return call.options <= _OPTIONS_THAT_ONLY_READ[call.name]
    verb = call.operands[0] if call.operands else ""
    if call.name == "artifact":
        return verb in ("inspect", "list") and not call.options
    is_workflow = call.name in HELD or any(run.workflow == call.name for run in runs)
    return is_workflow and verbs.only_reads(verb)


def _names_only_the_projects_documents(event: Event, call: ToolCommand) -> bool:
    """A finding quotes its document, so this must be no way to read any other file."""
    paths = [path for operand, path in zip(call.operands, call.paths, strict=True) if operand != STANDARD_INPUT]
    return all(event.repository.contains(path) and path.lower().endswith(".md") for path in paths)


def _is_work_of(event: Event, run: AnyRun, call: ToolCommand) -> bool:
    if isinstance(run, Run):
        return _changes_only_own_documents(run, call) or _gathers_evidence(run, call)
    # `artifact install` has an approval of its own, and no verb of `artifact` runs what it handles.
    return call.name == "artifact" and all(map(event.repository.contains, call.paths))


def _changes_only_own_documents(run: Run, call: ToolCommand) -> bool:
    if call.name == "check" and call.options <= {*_CHECK_OPTIONS, "--fix"}:
        return all(run.repository.contains(path) and run.documents.owning_stop(path) for path in call.paths)
    return call.name == run.workflow and call.operands == ["renumber"] and "--name" not in call.options


def _gathers_evidence(run: Run, call: ToolCommand) -> bool:
    # These are slow to import, and few calls come this far.
    from gatewright.workflow.engine.new_commands import unapproved
    from gatewright.workflow.evidence.registry import KINDS

    for kind in KINDS.values():
        if kind.runs_only_what_is_approved(run, call):
            return not unapproved(run, kind.commands(run))
    return False


def _real_path(event: Event, path: str) -> str:
    return os.path.realpath(os.path.join(event.cwd, path))
