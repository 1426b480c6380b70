"""Asks the real Claude Code: with the user's own settings, is an early edit denied?

The client runs on mirrors of the user's folder and project, so that whatever it writes is thrown away.
"""

import json
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from gatewright.git import git
from gatewright.install.folders import OWN_FOLDER
from gatewright.install.trials import in_words
from gatewright.rig.client import Client, is_account_variable, run_client, scratch_variables
from gatewright.rig.scripted_model import Json, ScriptedServer, call, script
from gatewright.workflow.repository import STATE_FOLDER_WITHOUT_GIT, Repository

_LINKED_FOLDERS = ("skills", "commands", "agents", "hooks", OWN_FOLDER)
_COPIED_FILES = (
    "settings.json",
    "settings.local.json",
    "plugins/installed_plugins.json",
    "plugins/known_marketplaces.json",
)
_CLIENT_OPTIONS = (
    "--output-format",
    "stream-json",
    "--verbose",
    "--include-hook-events",
    "--strict-mcp-config",
    "--permission-mode",
    "acceptEdits",
)
_OUR_DENIAL = "Denied by Gatewright: |Held: "  # the hook may be an earlier release's
_MAX_QUOTED_CHARACTERS = 400
_NO_HOOK_RAN = (
    "ran none of Gatewright's hooks, and let an edit through before approval. Mend any fault above. "
    "If there is none, look at "
    "/status in Claude Code for a policy that forbids hooks, which only an administrator can lift."
)


def client_fault(client: Client, user_folder: Path, project: Path, start: Path, prefix: str) -> str:
    """Type /feature in `start`, a folder within `project`, and try an edit. Return what went wrong, or ""."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        working_folder = _mirror_project(project, start, scratch / "project")
        _mirror_host_folder(user_folder, scratch / "user")

        edited_file = working_folder / "early.py"
        model = script(call("Write", file_path=str(edited_file), content="x = 1\n"))
        with ScriptedServer(model) as server:
            variables = server.variables | scratch_variables(scratch, scratch / "user")
            arguments = [client.program, "-p", f"/{prefix}feature a trial", *_CLIENT_OPTIONS]
            output = run_client(arguments, working_folder, variables)
        return _fault_in_output(output, was_written=edited_file.exists())


def _mirror_project(project: Path, start: Path, mirror: Path) -> Path:
    """Make an empty project with the same .claude folders. Return the folder in it that stands for `start`."""
    repository = Repository(str(project))
    top = Path(repository.start)
    if repository.has_git:
        top = Path(repository.top)
    working_folder = mirror / start.resolve().relative_to(top)
    working_folder.mkdir(parents=True)
    if not repository.has_git or git(mirror, "init", "--quiet", "--template=") is None:
        (mirror / STATE_FOLDER_WITHOUT_GIT).mkdir()
    for folder in {top, project.resolve(), start.resolve()}:
        _mirror_host_folder(folder / ".claude", mirror / folder.relative_to(top) / ".claude")
    return working_folder


def _mirror_host_folder(original: Path, mirror: Path) -> None:
    """Link to the skills, commands, agents and hooks, and copy the settings without the user's account."""
    mirror.mkdir(parents=True, exist_ok=True)
    for name in _LINKED_FOLDERS:
        if (original / name).is_dir():
            _link_or_copy(original / name, mirror / name)
    for name in _COPIED_FILES:
        # The client, too, ignores a file that it cannot read.
        with suppress(OSError, ValueError, RecursionError):
            settings = json.loads((original / name).read_bytes())
            _remove_account(settings)
            os.makedirs((mirror / name).parent, exist_ok=True)
            (mirror / name).write_text(json.dumps(settings), encoding="utf-8")


def _link_or_copy(folder: Path, destination: Path) -> None:
    try:
        destination.symlink_to(folder, target_is_directory=True)
    except OSError:  # Windows lets few users make links.
        shutil.copytree(folder, destination, copy_function=shutil.copy)


def _remove_account(settings: Any) -> None:
    """Remove the settings that choose an account or a provider.

    Values of the wrong type stay, so that a file which the client would ignore is still ignored.
    """
    if not isinstance(settings, dict):
        return
    if isinstance(settings.get("apiKeyHelper"), str):
        del settings["apiKeyHelper"]
    variables = settings.get("env")
    if not isinstance(variables, dict):
        return
    for name, value in list(variables.items()):
        if is_account_variable(name) and not isinstance(value, dict | list):
            del variables[name]


def _fault_in_output(output: str, *, was_written: bool) -> str:
    """What went wrong in the trial, or "" if it was Gatewright that denied the edit."""
    events = _parse_events(output)
    hook_answers = [str(event.get("output")) for event in events if event.get("subtype") == "hook_response"]

    if was_written:
        our_answers = [answer for answer in hook_answers if "gatewright" in answer.lower()]
        if not our_answers:
            return _NO_HOOK_RAN
        last_answer = in_words(our_answers[-1])[:_MAX_QUOTED_CHARACTERS]
        return f"let an edit through before approval. Run `gatewright install` again. The hook said: {last_answer}"

    if any('"deny"' in answer and re.search(_OUR_DENIAL, answer) for answer in hook_answers):
        return ""

    reason = " ".join(_why_it_stopped(events, output).split())
    if not reason:
        reason = "Something else stopped it."
    return (
        f"did not get as far as Gatewright's denial, so nothing is proved. {reason[:_MAX_QUOTED_CHARACTERS]} "
        "Try it yourself: type /feature, and ask for code at once."
    )


def _parse_events(output: str) -> list[Json]:
    """The JSON objects that the client printed, one to a line."""
    events = []
    for line in output.splitlines():
        if line.startswith("{"):
            with suppress(ValueError):
                events.append(json.loads(line))
    return events


def _why_it_stopped(events: list[Json], output: str) -> str:
    """The client's own explanation, or else the errors of the hooks that blocked it."""
    if not events:
        return output
    for event in events:
        result = event.get("result")
        # The scripted model says "done" when it has nothing left to do.
        if result and result != "done":
            return str(result)
    blocking_hooks = [event for event in events if event.get("exit_code") == 2]
    return "".join(event["stderr"] for event in blocking_hooks if event.get("stderr"))
