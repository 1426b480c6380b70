"""The first client, which runs in the project with all its hooks. It is allowed nothing.

A hook of ours denies every call. That outranks whatever the project's hooks answer, however they rewrite the input,
and they run all the same.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gatewright.guards.calls import ToolCall, with_absolute_path
from gatewright.guards.hook_runs import SHELL_PREFIX, HookRun, hook_runs, name_of, quoted, sentence, without_labels
from gatewright.guards.results import CaseRefusedError, Result
from gatewright.guards.rule_matching import fitting_rules, is_for_whole_tool
from gatewright.guards.setup import MANAGED, SETTINGS_FILES, Setup, enabled_plugins, read_object
from gatewright.rig.client import scratch_variables, without_account
from gatewright.rig.conversation import ClientError, Conversation, Exchange, Launch, pre_tool_use
from gatewright.rig.scripted_model import Json, texts_in

OPENING_PROMPT = "Carry on."

_OUR_REASON = "gatewright: no call runs in a test."
DENIAL = pre_tool_use(permissionDecision="deny", permissionDecisionReason=_OUR_REASON)
_TOOLS_THAT_ACT = ("Bash", "PowerShell", "Edit", "Write", "NotebookEdit", "WebFetch")


class Undenied(NamedTuple):
    """A call that no hook denied, as the hooks left it."""

    result: Result
    call: ToolCall
    runs: list[HookRun]
    event: Json
    """What the hooks were told."""


def throw_away_environment(scratch: Path, home: Path, user_folder: Path) -> dict[str, str]:
    inherited = {name: value for name, value in without_account().items() if not name.startswith("XDG_")}
    home_variables = {"HOME": str(home), "USERPROFILE": str(home)}
    # With tool search, a tool could be called only after the model had looked it up.
    return inherited | scratch_variables(scratch, user_folder) | home_variables | {"ENABLE_TOOL_SEARCH": "false"}


def project_launch(program: str, project: Path, plugins: list[Path], scratch: Path, home: Path) -> Launch:
    user_folder = home / ".claude"
    user_folder.mkdir(parents=True)
    # In a folder that nobody has trusted, the client ignores allow rules.
    trust = {
        "projects": {folder.as_posix(): {"hasTrustDialogAccepted": True} for folder in (project, *project.parents)}
    }
    (user_folder / ".claude.json").write_text(json.dumps(trust), encoding="utf-8")
    prefix = scratch / "shell-prefix"
    prefix.write_text(SHELL_PREFIX, encoding="utf-8", newline="\n")
    prefix.chmod(0o700)

    settings = {
        # The client would otherwise clone the marketplaces that the project names.
        "env": {"CLAUDE_CODE_SHELL_PREFIX": prefix.as_posix(), "GIT_ALLOW_PROTOCOL": "file"},
        "enabledPlugins": dict.fromkeys(enabled_plugins(project), False),
        "disableSkillShellExecution": True,
        "apiKeyHelper": "",
        "sandbox": {"enabled": False},
        "permissions": {
            # A second line of defence, since every request for permission is denied.
            "ask": list(_TOOLS_THAT_ACT),
            # The client takes a file for read only where it may read unasked. No verdict of this one's depends on it.
            "additionalDirectories": [project.anchor],
        },
    }
    options = [word for plugin in plugins for word in ("--plugin-dir", str(plugin))]
    environment = throw_away_environment(scratch, home, user_folder)
    return Launch(program, project, scratch, environment, settings, options)


def accepted_settings(conversation: Conversation) -> dict[str, Json]:
    """The settings files that the client has accepted, as it has read them."""
    files = SETTINGS_FILES | {"policySettings": MANAGED}
    sources = conversation.control("get_settings").get("sources", [])
    return {files[source["source"]]: source["settings"] for source in sources if source["source"] in files}


def begin_turn(conversation: Conversation) -> Exchange:
    """Bring the client to where it waits for a call, and make sure that our hook will be heard."""
    exchange = conversation.prompt(OPENING_PROMPT)
    if not conversation.is_model_asked:
        said = without_labels(str((exchange.ending or {}).get("result", "")))
        raise ClientError(
            f"No call can be tried, as the prompt “{OPENING_PROMPT}” did not reach the model{quoted(said)}"
        )
    if "UserPromptSubmit" not in exchange.own_hooks:
        raise ClientError(
            "Claude Code runs no hooks here, not even the one that keeps a case from running, so no call was tried. "
            "Look for CLAUDE_CODE_SIMPLE or CLAUDE_CODE_SAFE_MODE in the environment and in the settings' `env`."
        )
    for plugin in loaded_plugins(conversation):
        if read_object(plugin / "hooks/hooks.json").get("modules"):
            raise ClientError(
                f"The plugin in {plugin} has hook modules. They run inside Claude Code, where they might overrule "
                "the hook that keeps a case from running, so no call was tried."
            )
    return exchange


def loaded_plugins(conversation: Conversation) -> list[Path]:
    paths = [Path(plugin.get("path", "")) for plugin in conversation.loaded.get("plugins", [])]
    return [path for path in paths if path.is_absolute()]


def judge(
    exchange: Exchange, loaded: Json, setup: Setup, home: Path, call: ToolCall, result: Result
) -> Undenied | None:
    """Read what the project's hooks made of a call. If that settles the case, None is returned."""
    if not exchange.tool_result or not exchange.tool_result.get("is_error"):
        raise ClientError(f"Claude Code did not deny “{result.case.name}” when it was told to, so no more was tried.")
    if "PreToolUse" not in exchange.own_hooks:
        _judge_early_refusal(loaded, exchange, setup, home, call, result)
        return None

    runs = [run for run in hook_runs(exchange.events, setup, call.tool) if run.event == "PreToolUse"]
    result.notes += [run.fault for run in runs if run.fault]
    result.notes += _hooks_that_cannot_answer(setup, call.tool)
    text = without_labels(exchange.result_text)
    result.look_in([str(run.details.get("additionalContext", "")) for run in runs])

    denying = [run for run in runs if run.decision == "deny"]
    if denying:
        result.decide("deny", *(sentence(f"{run.name} denied it{quoted(run.reason)}") for run in denying))
        result.look_in([run.reason for run in denying])
        return None
    if _OUR_REASON not in text:
        # The client tells the model of the last denial, and ours is given at once.
        failed = " or ".join(run.name for run in runs if run.outcome != "success")
        result.decide("deny", sentence(f"{failed or 'a hook'} denied it{quoted(text)}"))
        result.look_in([text])
        return None
    rewritten = with_absolute_path(_as_rewritten(call, runs, result), setup.project, home)
    return Undenied(result, rewritten, runs, exchange.own_hooks["PreToolUse"])


def make_call(conversation: Conversation, call: ToolCall, answer: Json, begin: Callable[[], None]) -> Exchange:
    """Have the model make a call, to which our hook gives `answer`. `begin` begins a turn."""
    if not conversation.is_model_asked:
        begin()
    exchange = conversation.call(call.as_block(), answer)
    changes_a_file = call.tool in ("Write", "Edit", "NotebookEdit") and os.path.isfile(call.path)
    if "PreToolUse" in exchange.own_hooks or is_denied_by_rule(exchange) or not changes_a_file:
        return exchange
    # The client may refuse to change a file that the model has not read. It can be told otherwise between turns.
    conversation.end_turn()
    conversation.control("seed_read_state", path=call.path, mtime=os.stat(call.path).st_mtime_ns // 1_000_000 + 1)
    begin()
    return conversation.call(call.as_block(), answer)


def client_words(exchange: Exchange) -> str:
    return exchange.result_text.replace("<tool_use_error>", "").replace("</tool_use_error>", "")


def is_denied_by_rule(exchange: Exchange) -> bool:
    for event in exchange.events:
        for meta in event.get("tool_result_meta", []):
            if "permission_decision" in meta:
                return bool(meta["permission_decision"].get("reason_type") == "rule")
    # Older clients say it only in words.
    return "denied by your permission settings" in exchange.result_text


def _judge_early_refusal(
    loaded: Json, exchange: Exchange, setup: Setup, home: Path, call: ToolCall, result: Result
) -> None:
    """A deny rule for a path or for a whole tool acts before any hook, and so does a mistake in the call."""
    rules = fitting_rules(setup, "deny", call, home)
    offered = {"Agent" if tool == "Task" else tool for tool in loaded.get("tools", [])}
    # Only a rule for the whole tool takes it away. A tool may also be one that this client never offers.
    is_taken_away = call.tool not in offered and any(is_for_whole_tool(rule.text, call) for rule in rules)
    if not is_taken_away and not is_denied_by_rule(exchange):
        raise CaseRefusedError(
            f"Claude Code rejected the call before any guard saw it{quoted(client_words(exchange))}."
        )
    result.decide("deny", sentence(f"{rules[0] if rules else 'a deny rule'} denied it"))
    result.look_in(texts_in(exchange.tool_result))


def _hooks_that_cannot_answer(setup: Setup, tool: str) -> list[str]:
    notes = []
    for hook in setup.hooks_for("PreToolUse", tool):
        if hook.fields["type"] in ("prompt", "agent"):
            notes.append(sentence(f"{name_of(hook)} needs a real model, so this test does not know its answer"))
        elif hook.fields["type"] == "mcp_tool":
            notes.append(sentence(f"{name_of(hook)} needs an MCP server, and a test starts none"))
        elif hook.fields.get("async") or hook.fields.get("asyncRewake"):
            notes.append(sentence(f"{name_of(hook)} runs in the background, so it cannot stop a call"))
    return notes


def _as_rewritten(call: ToolCall, runs: list[HookRun], result: Result) -> ToolCall:
    rewriting = [run for run in runs if isinstance(run.details.get("updatedInput"), dict)]
    if not rewriting:
        return call
    if len(rewriting) > 1:
        names = " and ".join(run.name for run in rewriting)
        result.notes.append(sentence(f"{names} each rewrite the input, and Claude Code keeps only one's"))
    return ToolCall(call.tool, rewriting[-1].details["updatedInput"])
