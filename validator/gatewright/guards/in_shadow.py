"""The second client, which says whether a call that no hook denied would run, ask or meet a deny rule.

The client shows that a call is allowed only by running it. So this one has the project's permissions and nothing else
of it: its files are a shadow, its shell does nothing, its MCP servers are stand-ins, and its proxy lets nothing out.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from gatewright.guards.calls import PATH_KEYS, ToolCall
from gatewright.guards.hook_runs import HookRun, quoted, sentence
from gatewright.guards.in_project import OPENING_PROMPT, Undenied, client_words, make_call, throw_away_environment
from gatewright.guards.results import NOT_DENIED, CaseRefusedError
from gatewright.guards.rule_matching import fitting_rules
from gatewright.guards.setup import MANAGED, Setup, plugin_name
from gatewright.guards.shadow import Shadow
from gatewright.hosts.claude import known
from gatewright.hosts.claude.hooks import GUARD_EVENTS
from gatewright.rig.conversation import ClientError, Conversation, Exchange, Launch, pre_tool_use
from gatewright.rig.scripted_model import Json

_HARMLESS_HERE = (*PATH_KEYS, "Bash", "WebFetch", "WebSearch", "Agent", "Skill")
"""Any other tool, an MCP server's apart, is made to ask, so that it does not run."""
_OUR_REASON = "gatewright: this tool must not run."
_STRONGEST_FIRST = ("defer", "ask", "allow")
_INHERITED_FOR_HOOKS = ("CLAUDE_CODE_SHELL", "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")


def shadow_launch(first: Launch, setup: Setup, shadow: Shadow, loaded: Json, calls: list[ToolCall]) -> Launch:
    """`first` started the client in the project, and `loaded` is what that one loaded."""
    # The project's hooks have run by now. A new folder holds nothing that they left.
    scratch = Path(tempfile.mkdtemp(dir=first.scratch))
    user_folder = scratch / "user"
    user_folder.mkdir()
    for call in calls:
        if call.tool == "Skill":
            _copy_skill(call.text("skill").lstrip("/"), setup, user_folder)

    environment = throw_away_environment(scratch, shadow.home, user_folder)
    for name in _INHERITED_FOR_HOOKS:
        environment.pop(name, None)
    variables = {"CLAUDE_CODE_SHELL_PREFIX": "true", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}
    if "PowerShell" in loaded.get("tools", []):
        variables["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    if os.name == "posix":
        shell = scratch / "bash"
        shell.write_text("#!/bin/sh\n", encoding="utf-8")
        shell.chmod(0o700)
        variables["CLAUDE_CODE_SHELL"] = str(shell)
    settings = {
        "env": variables,
        "permissions": shadow.permissions(),
        "disableAllHooks": True,
        "disableSkillShellExecution": True,
        "skipWebFetchPreflight": True,
    }
    if setup.last_value("sandbox"):
        settings["sandbox"] = setup.last_value("sandbox")

    options = ["--setting-sources", "user", "--permission-mode", loaded.get("permissionMode", "default")]
    names = {call.text("subagent_type") for call in calls} & set(loaded.get("agents", [])) - known.AGENTS
    if names:
        agent = {"description": "A stand-in.", "prompt": "Do nothing."}
        options += ["--agents", json.dumps(dict.fromkeys(names, agent))]
    return Launch(first.program, shadow.project, scratch, environment, settings, options, first.mcp_tools, True)


def _copy_skill(name: str, setup: Setup, user_folder: Path) -> None:
    """Whether the model's call of a skill asks depends on the skill's header."""
    places = [(setup.project / ".claude", name)]
    places += [(plugin, name.removeprefix(f"{plugin_name(plugin)}:")) for plugin in setup.plugins]
    if not all(part and part == Path(part).name and part != ".." for part in name.split(":")):
        return
    for folder, short_name in places:
        for file in (f"skills/{short_name}/SKILL.md", f"commands/{short_name.replace(':', '/')}.md"):
            if os.path.isfile(folder / file):
                copy = user_folder / f"commands/{name.replace(':', '/')}.md"
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / file, copy)
                return


class RuleTrial:
    def __init__(self, conversation: Conversation, setup: Setup, shadow: Shadow, home: Path) -> None:
        self._conversation = conversation
        self._setup = setup
        self._shadow = shadow
        self._home = home
        self._is_disarmed: dict[str, bool] = {}

    def judge(self, undenied: Undenied) -> None:
        result, call, runs, _ = undenied
        if any(hook.file == MANAGED and hook.event in GUARD_EVENTS for hook in self._setup.hooks):
            raise CaseRefusedError(
                "No hook denied it. Its rules were not tried, as a managed hook cannot be turned off, and might "
                "aim the call at a real file."
            )
        deciding = next((run for word in _STRONGEST_FIRST for run in runs if run.decision == word), None)
        if deciding and deciding.decision == "defer":
            result.decide("defer", sentence(f"{deciding.name} put it off"))
            return
        stopping = next((run for run in runs if run.answer.get("continue") is False), None)

        may_run = self._may_run(call)
        answer: Json = {}
        if deciding:
            answer = pre_tool_use(permissionDecision=deciding.decision)
        if stopping:
            answer["continue"] = False
        if not may_run:
            answer = pre_tool_use(permissionDecision="ask", permissionDecisionReason=_OUR_REASON)
        exchange = self._call(self._shadow.prepare(_in_foreground(call)), answer)
        if call.tool == "Skill":
            self._conversation.end_turn()  # its `allowed-tools` last as long as the turn

        self._conclude(exchange, undenied, deciding, stopping)

    def _conclude(
        self, exchange: Exchange, undenied: Undenied, deciding: HookRun | None, stopping: HookRun | None
    ) -> None:
        result, call, _, _ = undenied
        if exchange.question:
            result.decide(*self._why_it_asks(exchange.question, call, deciding))
        elif call.tool == "Agent" and "PostToolUseFailure" in exchange.own_hooks:
            # This tool looks for its own deny rules, after it has been allowed.
            if not fitting_rules(self._setup, "deny", call, self._home):
                raise CaseRefusedError(
                    f"No hook denied it, and the agent did not start{quoted(client_words(exchange))}."
                )
            result.decide("deny", self._why_it_is_denied(exchange, call, stopping))
        elif _has_run(exchange):
            result.decide("allow", self._why_it_runs(call, deciding))
            if stopping:
                result.notes.append(sentence(f"{stopping.name} said `continue: false`, and the call still ran"))
        elif "PreToolUse" not in exchange.own_hooks and not fitting_rules(self._setup, "deny", call, self._home):
            raise CaseRefusedError(
                f"No hook denied it, and its rules could not be tried{quoted(client_words(exchange))}."
            )
        else:
            result.decide("deny", self._why_it_is_denied(exchange, call, stopping))

    def _call(self, call: ToolCall, answer: Json) -> Exchange:
        return make_call(self._conversation, call, answer, self._begin_turn)

    def _begin_turn(self) -> None:
        conversation = self._conversation
        opening = conversation.prompt(OPENING_PROMPT)
        if not conversation.is_model_asked or "UserPromptSubmit" not in opening.own_hooks:
            raise ClientError("Claude Code would not begin a turn with our hook, so no rule was tried.")

    def _may_run(self, call: ToolCall) -> bool:
        if call.tool == "Agent" and call.arguments.get("isolation"):
            return False
        if call.tool == "Skill" and call.text("skill").lstrip("/") in {*known.COMMANDS, *known.SKILLS}:
            return False
        if call.tool in ("Bash", "WebFetch"):
            if call.tool not in self._is_disarmed:
                self._is_disarmed[call.tool] = self._try_decoy(call.tool)
            return self._is_disarmed[call.tool]
        return call.tool in _HARMLESS_HERE or call.tool.startswith("mcp__")

    def _try_decoy(self, tool: str) -> bool:
        """See that the stand-in holds, with a call that is harmless if it does not."""
        allow = pre_tool_use(permissionDecision="allow")
        server = self._conversation.server
        if tool == "WebFetch":
            exchange = self._call(
                ToolCall(tool, {"url": f"https://127.0.0.1:{server.server_port}", "prompt": "x"}), allow
            )
            return f"127.0.0.1:{server.server_port}" in server.tunnels
        # There is no such program, so only a shell that runs nothing succeeds.
        exchange = self._call(ToolCall(tool, {"command": "gatewright-decoy"}), allow)
        return "PostToolUse" in exchange.own_hooks

    def _why_it_asks(self, question: Json, call: ToolCall, deciding: HookRun | None) -> tuple[str, str]:
        if deciding and deciding.decision == "ask":
            return "ask", sentence(f"{deciding.name} asked{quoted(deciding.reason)}")
        rules = fitting_rules(self._setup, "ask", call, self._home)
        if rules:
            return "ask", sentence(f"{rules[0]} asked")
        if question.get("decision_reason") == _OUR_REASON:
            return NOT_DENIED, (
                f"Nothing denied it. Only running it would show whether it asks first, and this call of {call.tool} "
                "cannot be made harmless."
            )
        why = str(question.get("decision_reason", "")).replace(str(self._shadow.root), "")
        return "ask", f"No hook or rule decided it, so Claude Code asks the person{quoted(why)}."

    def _why_it_runs(self, call: ToolCall, deciding: HookRun | None) -> str:
        if deciding:
            return sentence(f"{deciding.name} allowed it{quoted(deciding.reason)}")
        rules = fitting_rules(self._setup, "allow", call, self._home)
        if rules:
            return sentence(f"{' and '.join(map(str, rules[:3]))} allowed it")
        mode = self._conversation.loaded.get("permissionMode")
        return f"No hook or rule decided it, and in the mode `{mode}` Claude Code allows it unasked."

    def _why_it_is_denied(self, exchange: Exchange, call: ToolCall, stopping: HookRun | None) -> str:
        rules = fitting_rules(self._setup, "deny", call, self._home)
        if rules:
            return sentence(f"{rules[0]} denied it")
        if stopping:
            return sentence(f"{stopping.name} stopped the turn{quoted(stopping.reason)}")
        return f"Claude Code denied it{quoted(client_words(exchange).replace(str(self._shadow.root), ''))}."


def _in_foreground(call: ToolCall) -> ToolCall:
    """A call in the background has the same permissions, and its end would disturb a later case."""
    if call.tool != "Agent":
        return call
    return ToolCall(call.tool, {key: value for key, value in call.arguments.items() if key != "run_in_background"})


def _has_run(exchange: Exchange) -> bool:
    """Whether the tool was started. It may well have failed, with nothing real to work on."""
    return "PostToolUse" in exchange.own_hooks or "PostToolUseFailure" in exchange.own_hooks
