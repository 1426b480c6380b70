"""Who is giving a command, and how a person at a terminal is told from an agent."""

import os
import sys

from gatewright.errors import RefusedError
from gatewright.workflow.events import Event
from gatewright.workflow.origin import is_client_unattended, is_in_agents_shell
from gatewright.workflow.repository import Repository

IN_A_TERMINAL = "in a terminal"

# A client gives these to its hooks as well as to its shells, and a terminal of the person's own has none of them.
_CLIENT_VARIABLES = ("CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID", "OPENCODE")


class Actor:
    """Whoever gives a verb. `name` is what the log shows, such as "ada, typed"."""

    def __init__(self, name: str, session: str = "", queued_at: float = 0) -> None:
        self.name = name
        self.session = session
        """The conversation that the command was typed in. It is empty in a terminal."""
        self.queued_at = queued_at
        """When the command was typed, if it then had to wait for the agent to finish. Otherwise 0."""
        self.is_unattended = False
        """Whether the command came through `claude -p` or an SDK, where no person need have been present."""


def user_name() -> str:
    return os.environ.get("USER") or os.environ.get("USERNAME") or "the person"


def typed_actor(event: Event) -> Actor:
    """Whoever gave the slash command that this event reports."""
    is_unattended = is_client_unattended(event.host)
    how = "unattended" if is_unattended else "typed"
    actor = Actor(f"{user_name()}, {how}", event.session)
    actor.is_unattended = is_unattended
    return actor


def require_persons_client(project: Repository) -> None:
    """Refuse a slash command that only a person may give, if an agent has started the client that reports it."""
    if is_in_agents_shell(project):
        raise RefusedError(
            "nothing was approved or changed, as this client was started in an agent's shell. "
            "Only a person can give that command, in a client or a terminal that they started themselves."
        )


def is_person() -> bool:
    """Whether a person started this process. An agent's shell has no terminal, unless the agent makes one."""
    if any(name in os.environ for name in _CLIENT_VARIABLES):
        return False
    return _has_terminal() and not is_in_agents_shell(Repository(os.getcwd()))


def require_person(slash_command: str) -> Actor:
    """The person at the terminal. Anyone else is refused, and is told which command the person can type."""
    if not is_person():
        raise RefusedError(f"Only a person can do this: in a terminal of their own, or by typing `{slash_command}`.")
    return Actor(f"{user_name()}, {IN_A_TERMINAL}")


def _has_terminal() -> bool:
    if sys.platform == "win32" and sys.stdin.isatty():
        import ctypes
        import msvcrt

        # To Windows the null device is a terminal too, and that is what an agent's shell reads from.
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()
