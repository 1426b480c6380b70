"""Which held tool calls skip the host's permission prompt. The person's deny and ask rules still win."""

import os
import re

from gatewright.text.shell import Command, literal_commands
from gatewright.workflow.commands import verbs
from gatewright.workflow.events import EDIT_TOOLS, Event
from gatewright.workflow.state.runs import AnyRun, Run
from gatewright.workflow.tool_command import ToolCommand

_CHECK_OPTIONS = {"--kind", "--format", "--strict"}
_INSTRUCTS_A_HOST = r"(?:^|/)(?:\.(?!agents/local/)[^/]+/|(?:claude|agents|gemini|skill)(?:\.local)?\.md$)"


def needs_no_prompt(event: Event, run: AnyRun) -> bool:
    """Whether the call only writes the run's own documents, or runs Gatewright on what the person has approved."""
    may_write_documents = isinstance(run, Run) and event.permission_mode != "plan"
    if event.tool in EDIT_TOOLS:
        paths = event.edited_paths
        return may_write_documents and len(paths) == 1 and _is_own_document(run, paths[0])
    if event.tool != "Bash" or not event.shell_command.lstrip().startswith(("gatewright", "cat", "mkdir")):
        return False
    commands = literal_commands(event.shell_command)
    if not commands or any(command.assignments or not command.words for command in commands):
        return False
    if all(_is_harmless_call_of_ours(event, run, command) for command in commands):
        return True
    return may_write_documents and all(_only_writes_own_document(event, run, command) for command in commands)


def _is_own_document(run: AnyRun, path: str) -> bool:
    if not isinstance(run, Run) or not run.repository.contains(path) or not run.documents.owning_stop(path):
        return False
    # A project's definition or profile could name any file, so one that instructs a host is never waved through.
    return not re.search(_INSTRUCTS_A_HOST, run.repository.relative(path).lower())


def _only_writes_own_document(event: Event, run: AnyRun, command: Command) -> bool:
    """In the shell that is `cat > FILE` with a quoted here-document, or `mkdir -p` for that file's folder."""
    if command.words == ["cat"] and len(command.writes) == 1 and command.stdin:
        return _is_own_document(run, _real_path(event, command.writes[0]))
    if len(command.words) != 3 or command.words[:2] != ["mkdir", "-p"] or command.writes or not isinstance(run, Run):
        return False
    folder = os.path.join(_real_path(event, command.words[2]), "")
    documents = [run.documents.path(stop) for stop in run.stops]
    return any(path.startswith(folder) and _is_own_document(run, path) for path in documents)


def _is_harmless_call_of_ours(event: Event, run: AnyRun, command: Command) -> bool:
    if command.words[0] != "gatewright" or len(command.words) < 2 or command.writes or command.stdin:
        return False
    arguments = command.words[1:]
    if arguments in (["--version"], ["--help"], [arguments[0], "--help"]):
        return True
    call = ToolCommand(arguments, event.cwd)
    if _only_reads(run, call):
        return True
    if isinstance(run, Run):
        return _changes_only_own_documents(run, call) or _gathers_evidence(run, call)
    # `artifact install` has an approval of its own, and no verb of `artifact` runs what it handles.
    return call.name == "artifact" and all(map(event.repository.contains, call.paths))


def _only_reads(run: AnyRun, call: ToolCommand) -> bool:
    if call.name in ("status", "explain"):
        return True
    if call.name == "attest":
        return call.options <= {"--format", "--base"}
    if call.name == "check":
        return call.options <= _CHECK_OPTIONS and all(map(run.repository.contains, call.paths))
    return call.name == run.workflow and bool(call.operands) and verbs.only_reads(call.operands[0])


def _changes_only_own_documents(run: Run, call: ToolCommand) -> bool:
    if call.name == "check" and call.options <= {*_CHECK_OPTIONS, "--fix"}:
        return all(run.repository.contains(path) and run.documents.owning_stop(path) for path in call.paths)
    return call.name == run.workflow and call.operands == ["renumber"] and "--name" not in call.options


def _gathers_evidence(run: Run, call: ToolCommand) -> bool:
    from gatewright.workflow.evidence.registry import KINDS  # slow to import, and few calls come this far

    return any(kind.runs_only_what_is_approved(run, call) for kind in KINDS.values())


def _real_path(event: Event, path: str) -> str:
    return os.path.realpath(os.path.join(event.cwd, path))
