"""What each hook did, from the client's events."""

import json
import re
from typing import NamedTuple

from gatewright.guards.setup import DeclaredHook, Setup, as_object
from gatewright.rig.scripted_model import Json
from gatewright.text.terminal import clipped

SHELL_PREFIX = """#!/bin/sh
# Only a hook has this variable. Any other command is the agent's or a skill's, and is not run.
[ -n "$CLAUDE_PROJECT_DIR" ] || exit 0
printf '<gatewright-hook>%s</gatewright-hook>' "$1" >&2
exec /bin/sh -c "$1"
"""
"""The client's events do not say which hook they are about. It starts each through this, which does."""

_LABEL = re.compile(r"<gatewright-hook>(.*?)</gatewright-hook>", re.DOTALL)
_BLOCKS = 2
_HTTP_STATUSES = range(300, 600)
_REJECTIONS = ("Hook JSON output validation failed", "Failed to run: Hook returned incorrect event name")
# Python and the shells also exit with 2 when they cannot start a script, and the client takes that for a denial.
_FAILURE_TO_START = re.compile(r"can't open file|cannot open |[Ss]yntax error|Illegal option|Failed to spawn")
_OLD_DECISIONS = {"block": "deny", "approve": "allow"}
_KEYS_READ = (
    *("continue", "suppressOutput", "stopReason", "decision", "reason", "systemMessage", "terminalSequence"),
    *("hookSpecificOutput", "async", "asyncTimeout", "metrics"),
)
_KEYS_READ_BEFORE_A_CALL = (
    *("hookEventName", "permissionDecision", "permissionDecisionReason"),
    *("updatedInput", "additionalContext"),
)
_EVENTS_THAT_TAKE_TEXT = ("SessionStart", "UserPromptSubmit", "UserPromptExpansion")
_QUOTE_WIDTH = 240


class HookRun(NamedTuple):
    """`outcome` is "success", "error", "cancelled" if it timed out, or "rejected" if its JSON was."""

    event: str
    name: str
    outcome: str
    status: int | None
    stdout: str
    stderr: str

    @property
    def answer(self) -> Json:
        """The JSON that it printed, if the client accepted it. The client reads it whatever the exit status."""
        if self.outcome in ("cancelled", "rejected"):
            return {}
        return _parsed(self.stdout)

    @property
    def details(self) -> Json:
        return as_object(self.answer.get("hookSpecificOutput"))

    @property
    def decision(self) -> str:
        """One of "deny", "defer", "ask" and "allow", or ""."""
        if self.status == _BLOCKS:
            return "deny"
        if self.event == "PermissionRequest":
            return str(as_object(self.details.get("decision")).get("behavior", ""))
        return str(self.details.get("permissionDecision") or _OLD_DECISIONS.get(str(self.answer.get("decision")), ""))

    @property
    def reason(self) -> str:
        """What it gave as the reason for its decision."""
        given = (
            self.details.get("permissionDecisionReason")
            or as_object(self.details.get("decision")).get("message")
            or self.answer.get("reason")
            or self.answer.get("stopReason")
        )
        return str(given or self.stderr)

    @property
    def fault(self) -> str:
        """A sentence if it crashed, timed out or printed something that the client drops, and otherwise ""."""
        what = self._what_went_wrong()
        if not what:
            return ""
        return sentence(f"{self.name} {what}")

    def _what_went_wrong(self) -> str:
        if self.outcome == "cancelled":
            return "timed out"
        if self.status == _BLOCKS:
            if _FAILURE_TO_START.search(self.stderr):
                return f"seems to have crashed with status 2, which blocks whatever it is asked{quoted(self.stderr)}"
            if self.stdout.strip() and not self.stderr.strip() and not _parsed(self.stdout):
                return f"gave its reason on standard output, which Claude Code drops{quoted(self.stdout)}"
            return ""
        if self.outcome == "rejected":
            why = self.stderr.strip().partition("\n")[0].removeprefix(f"{_REJECTIONS[0]} — ")
            return f"gave an answer that Claude Code rejects{quoted(why)}"
        if self.outcome != "success" and not self.decision:
            if self.status is None or self.status in _HTTP_STATUSES:
                return f"failed{quoted(self.stderr or self.stdout)}"
            if self.event == "SessionStart":
                return f"exited with {self.status}{quoted(self.stderr or self.stdout)}"
            return f"exited with {self.status}, and only 2 blocks{quoted(self.stderr or self.stdout)}"
        return self._what_was_dropped()

    def _what_was_dropped(self) -> str:
        unread = [key for key in self.answer if key not in _KEYS_READ]
        if self.event == "PreToolUse":
            unread += [f"hookSpecificOutput.{key}" for key in self.details if key not in _KEYS_READ_BEFORE_A_CALL]
        if unread:
            return f"printed {', '.join(f'`{clipped(key)}`' for key in unread)}, which Claude Code does not read there"
        if self.answer:
            return ""
        text = self.stdout.strip()
        if text not in ("", "{}") and self.event not in _EVENTS_THAT_TAKE_TEXT:
            return f"exited with 0 and printed text that is not one JSON object, which Claude Code drops{quoted(text)}"
        if self.stderr.strip() and not text:
            return f"exited with 0, so Claude Code drops what it wrote to standard error{quoted(self.stderr)}"
        return ""


def hook_runs(events: list[Json], setup: Setup, tool: str = "") -> list[HookRun]:
    """The hooks that both started and ended among these events. A hook in the background may end much later."""
    started = {event.get("hook_id") for event in events if event.get("subtype") == "hook_started"}
    runs = []
    for event in events:
        if event.get("subtype") != "hook_response" or event.get("hook_id") not in started:
            continue
        run = HookRun(
            event=event["hook_event"],
            name=_name_in(event, setup, tool),
            outcome=_outcome(event),
            status=event.get("exit_code"),
            stdout=event.get("stdout", ""),
            stderr=without_labels(event.get("stderr", "")),
        )
        runs.append(run)
    # They run side by side, and a report must not depend on which ended first.
    return sorted(runs, key=lambda run: run.name)


def name_of(hook: DeclaredHook) -> str:
    return f"the {hook.event} hook `{_shortened(hook.text)}` in {hook.file}"


def without_labels(text: str) -> str:
    return _LABEL.sub("", text)


def quoted(text: str) -> str:
    """What a program said, to follow a clause. Of a traceback, that is the last line."""
    lines = text.strip().splitlines()
    if not lines:
        return ""
    if lines[0].startswith("Traceback"):
        lines = lines[-1:]
    return f": “{clipped(' '.join(' '.join(lines).split()), _QUOTE_WIDTH)}”"


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _outcome(event: Json) -> str:
    if event.get("outcome") == "error" and event.get("exit_code") == 0:
        return "rejected"
    # For some rejections the client makes up a status, and only its words tell them from a hook's own failure.
    if without_labels(event.get("stderr", "")).startswith(_REJECTIONS):
        return "rejected"
    return str(event.get("outcome", ""))


def _name_in(event: Json, setup: Setup, tool: str) -> str:
    kind = event["hook_event"]
    declared = [hook for hook in setup.hooks if hook.event == kind]
    if kind == "PreToolUse":
        declared = setup.hooks_for(kind, tool)
    label = _LABEL.search(f"{event.get('output')}{event.get('stderr')}")
    if label:
        for hook in declared:
            if label[1] in (hook.text, hook.text.replace("${CLAUDE_PLUGIN_ROOT}", str(hook.plugin))):
                return name_of(hook)
        return f"the {kind} hook `{_shortened(label[1])}`"
    # Only a hook that is given to a POSIX shell has a label.
    unlabelled = [name_of(hook) for hook in declared if not _has_label(hook)]
    return " or ".join(unlabelled) or f"a {kind} hook"


def _has_label(hook: DeclaredHook) -> bool:
    return hook.fields["type"] == "command" and "args" not in hook.fields and hook.fields.get("shell") != "powershell"


def _shortened(command: str) -> str:
    return clipped(" ".join(command.split()), 120)


def _parsed(text: str) -> Json:
    try:
        return as_object(json.loads(text))
    except (ValueError, RecursionError):
        return {}
