"""Who is giving a command, and how a person at a terminal is told from an agent."""

import os
import sys

from gatewright.errors import RefusedError
from gatewright.hosts import HOSTS

IN_A_TERMINAL = "in a terminal"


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


def is_person() -> bool:
    """Whether a person started this process. An agent's shell has no terminal, and its host marks its environment."""
    # OpenCode's own variable is listed because its mark comes from our plugin, which may not have loaded.
    agent_variables = ["CLAUDE_CODE_CHILD_SESSION", "OPENCODE", *(host.shell_mark for host in HOSTS.values())]
    if any(name in os.environ for name in agent_variables):
        return False
    return _has_terminal()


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
