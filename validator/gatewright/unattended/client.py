"""Starts the person's own Claude Code with `-p`, and reads how it ended from the events that it printed."""

import json
import os
import shlex
import shutil
from typing import Any, NamedTuple

from gatewright.atomic import write_atomically
from gatewright.errors import UsageError
from gatewright.running import run_command
from gatewright.text.terminal import clipped
from gatewright.workflow.engine.starting import Installation

WORKFLOW = "implement"

_SECONDS_TO_ANSWER = 60
_CHARACTERS_OF_A_CALL = 120
# With any of these the client would print something else, work somewhere else, or run no hook.
_REFUSED_FLAGS = (
    *("--output-format", "--input-format", "--session-id", "--resume", "-r", "--continue", "-c"),
    *("--worktree", "-w", "--bare", "--safe-mode", "--disable-slash-commands", "--bg", "--background"),
)
# Even in its sandbox the client asks about a command that it cannot read, such as a reviewer's script. The rule that
# allows those is in the same settings as the sandbox, so that it is never in force alone.
_SANDBOX_SETTINGS = {
    "sandbox": {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False},
    "permissions": {"allow": ["Bash"]},
}
_LIST_COMMANDS = {"type": "control_request", "request_id": "commands", "request": {"subtype": "initialize"}}

_Event = dict[str, Any]


class Ending(NamedTuple):
    """How one conversation ended. Nothing here says whether its task is complete."""

    reply: str
    """The agent's last words, or else the client's."""
    cost: float | None
    """In US dollars. None if the client was ended before it said."""
    denied_calls: list[str]
    ran_out_of_time: bool
    ran_out_of_money: bool
    has_failed: bool
    """The client did not finish its turn."""
    service_status: int | None
    """If the model's service refused, its HTTP status, or 0 if it could not be reached."""
    limit_resets_at: float
    """When a usage limit ends, in seconds since 1970, if the client was told. Otherwise 0."""


class Client:
    def __init__(self, flags: list[str], *, in_sandbox: bool) -> None:
        """`flags` are the person's own, which are passed on."""
        for flag in flags:
            if in_sandbox and flag.partition("=")[0] == "--settings":
                raise UsageError(
                    "--sandbox gives the client its --settings. Put yours in a settings file, or leave --sandbox out "
                    f"and add this to them: {json.dumps(_SANDBOX_SETTINGS)}"
                )
            if flag.partition("=")[0] in _REFUSED_FLAGS:
                raise UsageError(f"{flag} cannot be passed to the client, as `run` could then not follow its work.")
        program = shutil.which("claude")
        if not program:
            raise UsageError("There is no `claude` on the PATH. `run` needs Claude Code, installed and signed in.")
        self.program = os.path.abspath(program)
        self.flags = flags
        self._in_sandbox = in_sandbox
        if in_sandbox:
            self.flags = ["--settings", json.dumps(_SANDBOX_SETTINGS), *flags]

    def find_pack(self, folder: str, log_path: str) -> Installation:
        """How /implement is typed in this folder. With the pack in order, finding that out calls no model."""
        events, _ = self._run(json.dumps(_LIST_COMMANDS), ["--input-format", "stream-json"], folder, log_path)
        answer = _control_response(events)
        if self._in_sandbox and answer.get("sandbox_enabled") is not True:
            raise UsageError(
                "Claude Code did not turn its sandbox on, so nothing was started. On Linux it needs bubblewrap and "
                f"socat, and a policy may forbid it. Its answer is in {log_path}"
            )
        names = {command["name"] for command in answer.get("commands", [])}
        if not names:  # each try will then say what is wrong with the client
            return Installation(f"/{WORKFLOW}", "", can_witness=True)
        prefixes = [name.removesuffix(WORKFLOW) for name in names if name.endswith(WORKFLOW)]
        ours = [prefix for prefix in prefixes if f"{prefix}blueprint" in names and f"{prefix}bugfix" in names]
        if not ours:
            raise UsageError(
                f"Claude Code does not find Gatewright's /{WORKFLOW} in a new worktree. Run `gatewright install`, "
                "which installs it for every folder."
            )
        prefix = min(ours, key=len)
        installation = Installation(f"/{prefix}{WORKFLOW}", prefix, can_witness=True)

        # The hook answers `status` by itself, so a model that is asked shows that no hook ran.
        flags = ["--max-turns", "1", "--no-session-persistence"]
        events, _ = self._run(f"{installation.command} status", flags, folder, log_path)
        if any(event.get("num_turns") for event in events if event.get("type") == "result"):
            raise UsageError("Gatewright's hook does not run in Claude Code. `gatewright doctor` says why.")
        return installation

    def converse(
        self, prompt: str, session: str, folder: str, log_path: str, seconds: float, budget: float | None
    ) -> Ending:
        """One fresh conversation, which may edit files and is otherwise bound by the person's permission rules."""
        flags = ["--session-id", session, "--permission-mode", "acceptEdits"]
        if budget is not None:
            flags += ["--max-budget-usd", f"{budget:.6f}"]
        events, status = self._run(prompt, flags, folder, log_path, seconds)
        return _ending(events, status, log_path)

    def _run(
        self, prompt: str, flags: list[str], folder: str, log_path: str, seconds: float = _SECONDS_TO_ANSWER
    ) -> tuple[list[_Event], int | None]:
        """The prompt goes in on standard input, where no flag can swallow it and no shell take it for a path."""
        prompt_path = f"{log_path}.prompt"
        write_atomically(prompt_path, f"{prompt}\n".encode(errors="replace"), 0o600)
        write_atomically(log_path, b"", 0o600)
        arguments = [self.program, "-p", "--output-format", "stream-json", "--verbose", *flags, *self.flags]
        command = f"{shlex.join(arguments)} <{shlex.quote(prompt_path)} >>{shlex.quote(log_path)} 2>&1"
        outcome = run_command(command, folder, seconds)
        os.unlink(prompt_path)
        return _read_events(log_path), outcome.status


def _read_events(log_path: str) -> list[_Event]:
    """A line that is no JSON, such as an error from the client's start, becomes an event of the type `text`."""
    events = []
    with open(log_path, encoding="utf-8", errors="replace") as log:
        for line in log:
            try:
                event = json.loads(line)
            except ValueError:
                event = None
            if not isinstance(event, dict):
                event = {"type": "text", "text": line.strip()}
            events.append(event)
    return events


def _control_response(events: list[_Event]) -> _Event:
    for event in events:
        if event.get("type") == "control_response":
            return event["response"].get("response") or {}
    return {}


def _ending(events: list[_Event], status: int | None, log_path: str) -> Ending:
    # Work in the background gives several results, and each has the cost of all so far.
    results = [event for event in events if event.get("type") == "result"]
    last = results[-1] if results else {}
    printed = " ".join(event["text"] for event in events if event.get("type") == "text").strip()
    errors = " ".join(map(str, last.get("errors") or []))
    denials = [denial for result in results for denial in result.get("permission_denials") or []]

    service_status = None
    if last.get("is_error") and (last.get("terminal_reason") == "api_error" or last.get("api_error_status")):
        service_status = last.get("api_error_status") or 0
    limits = [event.get("rate_limit_info") or {} for event in events if event.get("type") == "rate_limit_event"]
    resets = [limit.get("resetsAt") or 0 for limit in limits if limit.get("status") == "rejected"]
    return Ending(
        reply=last.get("result") or errors or printed or f"The client said nothing. Its log is {log_path}",
        cost=max((result.get("total_cost_usd") or 0 for result in results), default=None),
        denied_calls=list(dict.fromkeys(map(_call_as_text, denials))),
        ran_out_of_time=status is None,
        ran_out_of_money=last.get("subtype") == "error_max_budget_usd",
        has_failed=not last or bool(last.get("is_error")),
        service_status=service_status,
        limit_resets_at=max(resets, default=0),
    )


def _call_as_text(denial: _Event) -> str:
    tool_input = denial.get("tool_input") or {}
    subject = tool_input.get("command") or tool_input.get("file_path") or tool_input.get("url") or ""
    return clipped(f"{denial.get('tool_name')}({' '.join(str(subject).split())})", _CHARACTERS_OF_A_CALL)
