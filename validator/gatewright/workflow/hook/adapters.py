"""Holds the workflows on every host but Claude Code, through that host's translation of its events."""

import os
import re

from gatewright.atomic import write_atomically
from gatewright.hosts import OTHER_HOSTS, Host
from gatewright.hosts.events import Answer, Translation
from gatewright.text.terminal import printable
from gatewright.workflow.events import BEFORE_TOOL, TYPED_COMMAND, Event, Reply
from gatewright.workflow.hook.dispatch import respond
from gatewright.workflow.model import Json
from gatewright.workflow.repository import safe_file_name
from gatewright.workflow.shell.paths import real_path
from gatewright.workflow.state.event_files import events_dir
from gatewright.workflow_registry import WITH_STOPS

_NO_RELAY = "Gatewright: only the person can send that to this conversation. Ask them to type it, and end your turn."


def answer(host_name: str, data: Json, prefix: str) -> str:
    host = OTHER_HOSTS[host_name]
    # /orchestrate rests on Claude Code's reports from subagents, so only the workflows with stops are held here.
    translation = Translation(data, "|".join(re.escape(prefix + name) for name in WITH_STOPS))
    host.events.read(translation)
    event = _TranslatedEvent(translation, prefix, host)
    if translation.parent:
        event.session = _top_conversation(event, translation.parent)
    if translation.is_ignored:
        return ""

    if translation.relays_command or (translation.prompts_itself and event.has_session_marker("held")):
        reply = Reply()
        reply.refusal = _NO_RELAY
    else:
        reply = respond(event)
        _reduce_to_what_hosts_share(event, reply)
    parts = Answer(
        refusal=printable(reply.refusal),
        for_agent=printable("\n".join(reply.for_agent)),
        for_person=printable("\n".join(reply.for_person)),
        for_claude_code=reply.to_claude_code(translation.original_name),
    )
    return host.events.write(parts, translation)


class _TranslatedEvent(Event):
    can_witness = False

    def __init__(self, translation: Translation, prefix: str, host: Host) -> None:
        data = dict(translation.data)
        data["hook_event_name"] = translation.name
        data["tool_name"] = translation.tool
        data["tool_input"] = translation.input
        if translation.typed:
            data["hook_event_name"] = TYPED_COMMAND
            data["command_name"] = translation.typed.command
            data["command_args"] = translation.typed.arguments
            data["prompt_id"] = translation.typed.identity
        super().__init__(data, prefix)  # CLAUDE_PROJECT_DIR, if it is set at all, is not about this conversation
        self.host = host
        self.cwd = real_path("", translation.cwd)
        self._patched_files = translation.patched

    @property
    def edited_paths(self) -> list[str]:
        return super().edited_paths + [real_path(self.cwd, path) for path in self._patched_files]


def _top_conversation(event: Event, parent: str) -> str:
    """A subagent is held by the conversation that it came from, through any number of other subagents."""
    folder = events_dir(event.repository)
    try:
        with open(os.path.join(folder, f"{safe_file_name(parent)}.from"), "rb") as file:
            conversation = os.fsdecode(file.read())
    except OSError:
        conversation = parent
    if os.path.isdir(folder):
        write_atomically(os.path.join(folder, f"{safe_file_name(event.session)}.from"), os.fsencode(conversation))
    return conversation


def _reduce_to_what_hosts_share(event: Event, reply: Reply) -> None:
    """Here the hook cannot raise or skip a permission prompt, skip the model's turn, or add context before a call."""
    if reply.question and not reply.refusal:
        reply.refusal = (
            f"{reply.question} On {event.host.title} the hook cannot ask them, so this is denied. "
            "Give them the command, to run in a terminal of their own."
        )
    if reply.skips_model_turn:
        reply.for_agent += [*reply.for_person, "The person asked only for this. Report it, and do nothing more."]
    if event.name == BEFORE_TOOL:
        if reply.refusal:
            reply.refusal = "\n".join([reply.refusal, *reply.for_agent])
        reply.for_agent = []
    reply.skips_permission_prompt = False
    reply.skips_model_turn = False
