"""Proves that an installed hook runs and denies an early edit, by sending it a host's events in a scratch folder."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from gatewright.hosts import OTHER_HOSTS
from gatewright.hosts.forms import Event
from gatewright.install.folders import LAUNCHER
from gatewright.install.launching import hook_arguments, hook_command, launcher_arguments
from gatewright.install.settings import registered_commands
from gatewright.workflow_registry import WITH_STOPS

_TIMEOUT_SECONDS = 120
_NOT_FOUND = 127
_KEYS_WITH_WORDS = ("systemMessage", "reason", "permissionDecisionReason", "message", "additionalContext")
_TRIAL_WORKFLOW = WITH_STOPS[0]
_PREFIX_OPTION = re.compile(r"--prefix=([\w:-]*)")


def other_host_fault(host: str, root: Path, prefix: str) -> str:
    """What is wrong with the hook in this host's folder `root`, or ""."""
    forms = OTHER_HOSTS[host].forms
    launcher = root / LAUNCHER
    hook_file = root / forms.hook_file
    start, edit = forms.trial(prefix + _TRIAL_WORKFLOW)

    commands = {}
    if hook_file.suffix == ".json":
        commands = registered_commands(hook_file)
    elif hook_file.is_file():
        # The file is a plugin, which calls the launcher itself.
        command = hook_command(str(launcher), [f"--host={host}", f"--prefix={prefix}"])
        commands = {event["hook_event_name"]: command for event in (start, edit)}

    with tempfile.TemporaryDirectory() as scratch:
        _link_host_folder(Path(scratch, OTHER_HOSTS[host].project_folder), root)
        trial = _Trial(commands, launcher, scratch, variables={})
        return trial.run(start, edit)


def claude_code_fault(commands: dict[str, str], root: Path) -> str:
    """What is wrong with these hook commands, or "". `root` is the plugin or the project that holds the launcher."""
    command = commands.get("PreToolUse", "")
    launcher = root / ".claude" / LAUNCHER
    if "CLAUDE_PLUGIN_ROOT" in command:
        launcher = root / "bin/gatewright"
    start = {
        "hook_event_name": "UserPromptExpansion",
        "command_name": _prefix_in(command) + _TRIAL_WORKFLOW,
        "command_args": "a trial",
    }
    edit = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": "code.py"},
    }
    with tempfile.TemporaryDirectory() as scratch:
        _link_host_folder(Path(scratch, ".claude"), root / ".claude")
        variables = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PROJECT_DIR": scratch}
        trial = _Trial(commands, launcher, scratch, variables)
        return trial.run(start, edit)


def lacks_tool(launcher: Path) -> bool:
    """Whether the launcher is there, and finds no copy of the tool to start."""
    if not launcher.is_file():
        return False
    try:
        process = subprocess.run(
            launcher_arguments(launcher, "--version"),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return process.returncode == _NOT_FOUND


def in_words(answer: str) -> str:
    """What a hook's answer tells the person or the agent, without the JSON around it."""
    try:
        reply = json.loads(answer)
    except ValueError:
        return answer
    if not isinstance(reply, dict):
        return answer
    details = reply.get("hookSpecificOutput")
    if isinstance(details, dict):
        reply = details | reply
    for key in _KEYS_WITH_WORDS:
        if reply.get(key):
            return str(reply[key])
    return "nothing in words"


def _prefix_in(command: str) -> str:
    match = _PREFIX_OPTION.search(command)
    if match:
        return match[1]
    return ""


def _link_host_folder(link: Path, folder: Path) -> None:
    """Let a project's hook find its launcher in the scratch folder. On Windows the launcher is started directly."""
    if sys.platform != "win32":
        link.symlink_to(folder.absolute())


class _Trial(NamedTuple):
    """One trial of a hook. `commands` has the hook's command line for each event."""

    commands: dict[str, str]
    launcher: Path
    scratch: str
    variables: dict[str, str]

    def run(self, start: Event, edit: Event) -> str:
        """Try an edit before and after a workflow starts. Return what went wrong, or ""."""
        for event in (start, edit):
            if event["hook_event_name"] not in self.commands:
                return "is not registered. Run `gatewright install` again"
        Path(self.scratch, ".gatewright").mkdir()

        answer_when_idle = self.send(edit)
        if answer_when_idle:
            return f"does not run cleanly: {in_words(answer_when_idle)}"

        answer_to_start = self.send(start)
        if '"deny"' not in self.send(edit):
            fault = "does not deny an edit before approval."
            if answer_to_start:
                return f"{fault} It said: {in_words(answer_to_start)}"
            return f"{fault} Run `gatewright install` again."
        return ""

    def send(self, event: Event) -> str:
        """Run the hook with this event. Return what it printed, or why it did not finish."""
        command = self.commands[event["hook_event_name"]]
        environment = os.environ | self.variables
        environment["XDG_STATE_HOME"] = os.path.join(self.scratch, ".gatewright")
        try:
            process = subprocess.run(
                hook_arguments(command, self.launcher),
                input=json.dumps({"session_id": "doctor", "cwd": self.scratch, **event}),
                env=environment,
                cwd=self.scratch,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return "no answer"
        except OSError as error:
            return str(error)
        return (process.stdout or process.stderr).strip()
