"""`gatewright hook`, which the host runs for each event of a conversation.

It runs before every tool call, so with no workflow running it returns before it has even imported `json`. It always
exits with 0 and answers in JSON, because to the host an exit status of 2 from a broken hook would mean "block".
"""

import os
import sys

from gatewright.workflow.repository import Repository, session_pointer, user_state_dir
from gatewright.workflow_registry import HELD, PLANNER_AGENT

BRANCH_SWITCHING_COMMANDS = ("git checkout", "git switch", "git pull", "pr checkout")

_MAY_START_A_HOLD = (
    b'"UserPromptExpansion"',
    b'"SessionStart"',
    b'"Skill"',
    b'"parent_agent_id"',
    PLANNER_AGENT.encode(),
)
# How a typed command opens on each host. A host's trial in `doctor` fails if its opening is missing here.
_TYPED_COMMAND_OPENINGS = (b"/", b"$", b"[$", b"<typed ", b"The user explicitly invoked ")
_MAY_TAMPER = (b"gatewright", b"approve", *(f"/{name} ".encode() for name in HELD))
_TOOLS_WITH_UNKNOWN_EFFECTS = (b"Bash", b"PowerShell", b"mcp__")


def main(options: list[str]) -> int:
    raw_event = sys.stdin.buffer.read()
    try:
        repository = _project_repository(options)
        if not repository or not _is_idle(repository, raw_event):
            _answer(raw_event, options, repository)
    except Exception as error:
        _report_crash(error)
    return 0


def _project_repository(options: list[str]) -> Repository | None:
    if options and options[0].startswith("--host="):
        return Repository(os.getcwd())
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    if project:
        return Repository(project)
    return None


def _is_idle(repository: Repository, raw_event: bytes) -> bool:
    """Whether the event certainly needs no answer. This looks at the bytes, and errs towards no."""
    if any(sign in raw_event for sign in _MAY_START_A_HOLD):
        return False
    if _start_of_value(raw_event, b'"prompt"').startswith(_TYPED_COMMAND_OPENINGS):
        return False
    if _is_about_to_run_our_tool(raw_event):  # which may need no permission prompt
        return False
    session = _session(raw_event)
    if os.path.exists(session_pointer(session)) or repository.has_session_marker(session):
        return False
    if repository.has_git and _may_have_switched_branch(raw_event):
        return False
    # A conversation that is not held is free, except to tamper with one that is.
    if not os.path.isdir(repository.state_dir):
        return True
    tool_input = raw_event.partition(b'"tool_input"')[2]
    return not any(sign in tool_input for sign in _MAY_TAMPER)


def _may_have_switched_branch(raw_event: bytes) -> bool:
    """The new branch may have a record."""
    if not _start_of_value(raw_event, b'"hook_event_name"').startswith(b"PostToolUse"):
        return False
    tool_input = raw_event.partition(b'"tool_input"')[2].partition(b'"tool_response"')[0]
    return any(command.encode() in tool_input for command in BRANCH_SWITCHING_COMMANDS)


def _answer(raw_event: bytes, options: list[str], repository: Repository | None) -> None:
    if repository and repository.has_git and _will_need_git_status(raw_event):
        from gatewright.workflow.git import prefetch

        prefetch.start_status(repository.top)
        try:
            _answer_from_host(raw_event, options)
        finally:
            prefetch.cancel()
    else:
        _answer_from_host(raw_event, options)


def _answer_from_host(raw_event: bytes, options: list[str]) -> None:
    from gatewright.workflow.hook.host_events import answer
    from gatewright.workflow.state import store

    with store.as_hook_of(_session(raw_event)):
        sys.stdout.write(answer(raw_event, options))


def _session(raw_event: bytes) -> str:
    return _start_of_value(raw_event, b'"session_id"').partition(b'"')[0].decode("ascii", "replace")


def _is_about_to_run_our_tool(raw_event: bytes) -> bool:
    if not _start_of_value(raw_event, b'"command"').lstrip().startswith(b"gatewright "):
        return False
    return _start_of_value(raw_event, b'"hook_event_name"').startswith(b"PreToolUse")


def _will_need_git_status(raw_event: bytes) -> bool:
    if not _start_of_value(raw_event, b'"hook_event_name"').startswith(b"PostToolUse"):
        return False
    return _start_of_value(raw_event, b'"tool_name"').startswith(_TOOLS_WITH_UNKNOWN_EFFECTS)


def _start_of_value(raw_event: bytes, key: bytes) -> bytes:
    """The first bytes of the string that follows a key in the JSON."""
    return raw_event.partition(key)[2].partition(b'"')[2][:100]


def _report_crash(error: Exception) -> None:
    """Tell the person in one line, and keep the traceback in a log. The rest of the package may be what is broken."""
    import json
    import traceback

    from gatewright import __version__

    log_path = os.path.join(user_state_dir(), "logs", "hook-crash.log")
    try:
        os.makedirs(os.path.dirname(log_path), exist_ok=True)
        with open(log_path, "w", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"gatewright {__version__}, Python {sys.version}, {sys.platform}\n\n")
            traceback.print_exception(error, file=log)
        where = f"The traceback is in {log_path}."
    except OSError as problem:
        where = f"The traceback could not be written to {log_path}: {problem.strerror}."
    cause = ascii(error)[:300]
    message = f"Gatewright's hook failed, so no approval is being enforced: {cause}. {where} Run `gatewright doctor`."
    print(json.dumps({"systemMessage": message}))
