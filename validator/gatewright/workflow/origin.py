"""How this process came to be run: whether in an agent's shell, and whether by a client that has no person at it."""

import os
from collections.abc import Mapping

from gatewright.hosts import DEFAULT_HOST, HOSTS, Host
from gatewright.workflow.processes import Process, ancestors
from gatewright.workflow.repository import Repository

_SHELL_MARKS = [host.shell_mark for host in HOSTS.values()]
_CHILD_MARK = "CLAUDE_CODE_CHILD_SESSION"  # which Claude Code gives to its shells and to its hooks
_HOOK_MARK = "CLAUDE_PROJECT_DIR"  # which it gives only to its hooks
_INTERACTIVE_ENTRY_POINT = "cli"


def is_in_agents_shell(project: Repository) -> bool:
    """Whether an agent's shell started this process, directly or through a script, a terminal or another client.

    A mark in this process's own environment settles it. If the marks were removed on the way, the shell is still
    among the ancestors. There it counts only if its agent has this home or works in this project, so that an agent
    may run a test suite whose clients have homes and projects of their own.
    """
    if _is_marked(os.environ):
        return True
    processes = ancestors(["HOME", _CHILD_MARK, _HOOK_MARK, *_SHELL_MARKS])
    for process, parent in zip(processes, [*processes[1:], None], strict=False):
        # What the shell runs inherits the marks, and may have any home and folder. The shell is the first to have them.
        if not _is_marked(process.variables) or (parent and _is_marked(parent.variables)):
            continue
        if _has_this_home(process) or (parent and _works_in(parent, project)):
            return True
    return False


def is_client_unattended(host: Host) -> bool:
    """Whether the client that runs this hook takes its prompts from a program, as `claude -p` and the SDKs do."""
    if host.name == DEFAULT_HOST:
        if _claude_code_says_unattended():
            return True
        if os.environ.get("CLAUDE_CODE_ENTRYPOINT") == _INTERACTIVE_ENTRY_POINT:
            return False
    # The other hosts do not say, and a `claude -p` that has inherited an IDE's entry point says that it is attended.
    for process in ancestors(["HOME"]):
        if _is_client(process, host) and _has_this_home(process):
            return any(word.partition("=")[0] in host.unattended_words for word in process.arguments)
    return False


def _claude_code_says_unattended() -> bool:
    attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED")
    if attended:
        return attended == "0"
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")  # older versions have only this


def _is_marked(variables: Mapping[str, str]) -> bool:
    if any(name in variables for name in _SHELL_MARKS):
        return True
    return _CHILD_MARK in variables and _HOOK_MARK not in variables


def _has_this_home(process: Process) -> bool:
    home = process.variables.get("HOME")
    if not home:
        return False
    return os.path.realpath(home) == os.path.realpath(os.path.expanduser("~"))


def _works_in(client: Process, project: Repository) -> bool:
    return bool(client.folder) and Repository(client.folder).is_same_repository(project)


def _is_client(process: Process, host: Host) -> bool:
    """The program comes first, or second if an interpreter runs it."""
    words = [word for word in process.arguments if not word.startswith("-")]
    return any(os.path.basename(word).partition(".")[0] == host.program for word in words[:2])
