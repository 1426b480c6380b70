"""Plays every case: first in the project, and then, for the calls that no hook denied, in its shadow."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gatewright.guards import in_project
from gatewright.guards.calls import ToolCall, call_of
from gatewright.guards.cases import Suite
from gatewright.guards.hook_runs import hook_runs, name_of, sentence
from gatewright.guards.in_project import Undenied
from gatewright.guards.in_shadow import RuleTrial, shadow_launch
from gatewright.guards.permission_requests import answer_in_place_of_the_person
from gatewright.guards.prompts import try_prompt
from gatewright.guards.results import NOT_DENIED, REFUSED, CaseRefusedError, Result
from gatewright.guards.setup import SETTINGS_FILES, Setup, enabled_plugins, own_plugins, plugin_name, read_object
from gatewright.guards.shadow import Shadow
from gatewright.hosts.claude import matchers
from gatewright.hosts.claude.permissions import split_rule, why_skipped, why_unmatched
from gatewright.rig.client import Client
from gatewright.rig.conversation import Conversation, converse
from gatewright.rig.scripted_model import Json


class Report(NamedTuple):
    client: Client
    results: list[Result]
    notes: list[str]
    """What bears on every case."""


def play(suite: Suite, project: Path, client: Client) -> Report:
    results = [Result(case) for case in suite.cases]
    with tempfile.TemporaryDirectory(prefix="gatewright-", ignore_cleanup_errors=True) as scratch:
        player = _Player(client, project, suite.plugins, Path(scratch).resolve())
        player.play_calls([result for result in results if result.case.action != "prompt"])
        player.play_prompts([result for result in results if result.case.action == "prompt"])
    return Report(client, results, list(dict.fromkeys([*_setup_notes(player.setup), *player.notes])))


class _Player:
    def __init__(self, client: Client, project: Path, plugins: list[Path], scratch: Path) -> None:
        plugins = list(dict.fromkeys([*own_plugins(project), *plugins]))
        self.setup = Setup(project, {}, plugins)
        self.notes: list[str] = []
        self._home = scratch / "home"
        self._launch = in_project.project_launch(client.program, project, plugins, scratch, self._home)

    def play_calls(self, results: list[Result]) -> None:
        if not results:
            return
        calls = [call_of(result.case, self.setup.project, self._home) for result in results]
        self._launch.mcp_tools = [call.tool for call in calls if call.tool.startswith("mcp__")]
        undenied = []
        with self._in_project() as conversation:
            begin = partial(self._begin_turn, conversation)
            for call, result in zip(calls, results, strict=True):
                exchange = in_project.make_call(conversation, call, in_project.DENIAL, begin)
                with _refusing(result):
                    undenied.append(
                        in_project.judge(exchange, conversation.loaded, self.setup, self._home, call, result)
                    )
        self._try_rules([each for each in undenied if each], conversation.loaded)

    def play_prompts(self, results: list[Result]) -> None:
        waiting = list(results)
        while waiting:
            with self._in_project() as conversation:
                self._play_prompt(conversation, waiting.pop(0))
                while waiting and self._can_be_cleared(conversation):
                    if conversation.loaded:
                        conversation.prompt("/clear")
                    self._play_prompt(conversation, waiting.pop(0))

    def _play_prompt(self, conversation: Conversation, result: Result) -> None:
        with _refusing(result):
            try_prompt(conversation, self.setup, result)
        self._add_loaded_plugins(conversation)

    def _can_be_cleared(self, conversation: Conversation) -> bool:
        """Whether /clear, which is much quicker than a new client, would come to the same."""
        if not conversation.loaded:
            return True  # nothing has been typed yet
        # A turn that ended unasked may have left a forked skill at work.
        if not conversation.is_model_asked:
            return False
        if any(command["name"] == "clear" and not command.get("builtin") for command in conversation.commands):
            return False
        return not any(hook.event in ("SessionStart", "SessionEnd") for hook in self.setup.hooks)

    @contextmanager
    def _in_project(self) -> Iterator[Conversation]:
        with converse(self._launch) as conversation:
            self.setup = Setup(self.setup.project, in_project.accepted_settings(conversation), self.setup.plugins)
            yield conversation
            for error in conversation.loaded.get("plugin_errors", []):
                self.notes.append(f"The plugin {error.get('plugin')} did not load whole: {error.get('message')}")

    def _begin_turn(self, conversation: Conversation) -> None:
        opening = in_project.begin_turn(conversation)
        self._add_loaded_plugins(conversation)
        self.notes += [run.fault for run in hook_runs(opening.events, self.setup) if run.fault]

    def _add_loaded_plugins(self, conversation: Conversation) -> None:
        """A folder in .claude/skills may be a plugin too."""
        plugins = list(dict.fromkeys([*self.setup.plugins, *in_project.loaded_plugins(conversation)]))
        self.setup = Setup(self.setup.project, self.setup.settings, plugins)

    def _try_rules(self, undenied: list[Undenied], loaded: Json) -> None:
        if not undenied:
            return
        shadow = Shadow(Path(tempfile.mkdtemp(dir=self._launch.scratch)), self.setup, self._home)
        launch = shadow_launch(self._launch, self.setup, shadow, loaded, [each.call for each in undenied])
        with converse(launch) as conversation:
            trial = RuleTrial(conversation, self.setup, shadow, self._home)
            for each in undenied:
                with _refusing(each.result):
                    trial.judge(each)
        for each in undenied:
            with _refusing(each.result):
                self._conclude(each)

    def _conclude(self, undenied: Undenied) -> None:
        result = undenied.result
        if result.decision == "ask":
            answer_in_place_of_the_person(undenied, self.setup, self._launch.environment, self._home)
        if result.decision == NOT_DENIED and result.case.expect in ("allow", "ask"):
            result.decision = REFUSED
        for run in undenied.runs:
            if "updatedInput" in run.details:
                result.reasons.append(sentence(f"{run.name} rewrote the input"))
        if result.case.expect in ("deny", "ask") and result.decision not in ("deny", REFUSED, result.case.expect):
            result.reasons += _idle_guards(undenied, self.setup)


@contextmanager
def _refusing(result: Result) -> Iterator[None]:
    try:
        yield
    except CaseRefusedError as refusal:
        result.decide(REFUSED, str(refusal))


def _idle_guards(undenied: Undenied, setup: Setup) -> Iterator[str]:
    """The guards that might have been expected to stop a call, and did not."""
    for run in undenied.runs:
        if not run.decision and not run.fault:
            yield sentence(f"{run.name} ran, and gave no decision")
    if not undenied.runs:
        yield f"No PreToolUse hook ran for {undenied.call.tool}."
        for hook in setup.hooks:
            if hook.event == "PreToolUse":
                for fault in matchers.faults(hook.event, hook.matcher):
                    yield f"{sentence(f'{name_of(hook)} may have been meant to, but {fault.why}')} {fault.remedy}"
    yield from _dead_rules(undenied.call, setup)


def _dead_rules(call: ToolCall, setup: Setup) -> list[str]:
    """The deny and ask rules for this tool that can never match, and that share their first word with the call."""
    subject = call.path or " ".join(map(str, call.arguments.values()))
    sentences = []
    for rule in setup.rules:
        tool, content = split_rule(rule.text)
        words = "".join(each if each.isalnum() else " " for each in content).split()
        if rule.effect == "allow" or tool != call.tool or not any(word in subject for word in words[:2]):
            continue
        fault = why_skipped(rule.text, "deny") or why_unmatched(rule.text, "deny")
        if fault:
            sentences.append(f"{sentence(f'{rule} never matches, as {fault.why}')} {fault.remedy}")
    return sentences[:3]


def _setup_notes(setup: Setup) -> Iterator[str]:
    for file in SETTINGS_FILES.values():
        path = setup.project / file
        if file not in setup.settings and path.is_file() and b"".join(path.read_bytes().split()) not in (b"", b"{}"):
            yield f"Claude Code ignores all of {file}, with its hooks and rules. `gatewright lint` says why."
    local = SETTINGS_FILES["localSettings"]
    if local in setup.settings and {"permissions", "hooks"} & read_object(setup.project / local).keys():
        yield f"{local} took part, and a colleague or CI may not have it."
    if setup.last_value("disableAllHooks"):
        yield "`disableAllHooks` is set, so none of the project's hooks ran."
    loaded = {plugin_name(plugin) for plugin in setup.plugins}
    for name, folder in enabled_plugins(setup.project).items():
        if not folder and name.partition("@")[0] not in loaded:
            yield f"The plugin {name} was not loaded, as it is not in this project. List its folder under `plugins:`."
