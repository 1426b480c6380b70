"""Runs the project's PermissionRequest hooks for a call that would ask.

The client cannot be left to run these: if one approved, the call would really run.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from gatewright.guards.hook_runs import HookRun, name_of, quoted, sentence
from gatewright.guards.in_project import Undenied
from gatewright.guards.results import CaseRefusedError
from gatewright.guards.rule_matching import fits_rule
from gatewright.guards.setup import DeclaredHook, Setup, as_object
from gatewright.rig.scripted_model import Json

_EVENT = "PermissionRequest"
_DEFAULT_SECONDS = 600


def answer_in_place_of_the_person(undenied: Undenied, setup: Setup, environment: dict[str, str], home: Path) -> None:
    result, call, _, event = undenied
    if setup.last_value("disableAllHooks"):
        return
    event = event | {"hook_event_name": _EVENT, "tool_input": call.arguments}
    runs = []
    for hook in setup.hooks_for(_EVENT, call.tool):
        if hook.fields.get("async") or not fits_rule(hook.fields.get("if", "*"), call, setup.project, home):
            continue
        if hook.fields["type"] != "command" or hook.fields.get("shell") == "powershell":
            raise CaseRefusedError(
                sentence(f"it would ask, and {name_of(hook)} cannot be run without risking the call")
            )
        runs.append(_run(hook, event, setup, environment))

    result.notes += [run.fault for run in runs if run.fault]
    for decision, verb in (("deny", "denied"), ("allow", "allowed")):
        for run in runs:
            if run.decision == decision:
                result.decide(decision, sentence(f"it would ask, and {run.name} {verb} it{quoted(run.reason)}"))
                return


def _run(hook: DeclaredHook, event: Json, setup: Setup, environment: dict[str, str]) -> HookRun:
    variables = {"CLAUDE_PROJECT_DIR": str(setup.project)}
    if hook.plugin:
        variables["CLAUDE_PLUGIN_ROOT"] = str(hook.plugin)
    arguments = [shutil.which("sh") or "/bin/sh", "-c", hook.fields["command"]]
    if "args" in hook.fields:
        arguments = [hook.fields["command"], *hook.fields["args"]]
        for name, value in variables.items():
            arguments = [word.replace(f"${{{name}}}", value) for word in arguments]
    for settings in setup.settings.values():
        environment = environment | {name: str(value) for name, value in as_object(settings.get("env")).items()}

    # The output goes to files, since a program that the hook leaves running would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            status = subprocess.run(
                arguments,
                cwd=setup.project,
                env=environment | variables,
                input=json.dumps(event).encode(),
                stdout=stdout,
                stderr=stderr,
                timeout=hook.fields.get("timeout", _DEFAULT_SECONDS),
                check=False,
            ).returncode
        except subprocess.TimeoutExpired:
            return HookRun(_EVENT, name_of(hook), "cancelled", None, "", "")
        except OSError as error:
            return HookRun(_EVENT, name_of(hook), "error", 127, "", str(error))
        stdout.seek(0)
        stderr.seek(0)
        printed = [file.read().decode("utf-8", "replace") for file in (stdout, stderr)]
    run = HookRun(_EVENT, name_of(hook), "error" if status else "success", status, *printed)
    if run.details and (run.details.get("hookEventName") != _EVENT or run.decision not in ("allow", "deny")):
        return run._replace(outcome="rejected", stderr="It needs `hookEventName` and `decision.behavior`.")
    return run
