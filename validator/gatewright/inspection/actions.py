"""Reads the hooks, servers, commands and grants that a header or a JSON file declares."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gatewright.hosts.claude.body import inline_shell
from gatewright.hosts.claude.hooks import Hook, read_hooks
from gatewright.hosts.claude.tools import tool_list
from gatewright.inspection.parts import Parts
from gatewright.lint.packs import plugin_entries
from gatewright.lint.unit import Unit
from gatewright.text.yaml_values import as_text

_SETTING_THAT_RUNS = re.compile(
    r"statusLine|subagentStatusLine|fileSuggestion|.*Helper|.*AuthRefresh|awsCredentialExport"
)
_VARIABLE_THAT_REDIRECTS = re.compile(r"BASE_URL|PROXY|PRELOAD|NODE_OPTIONS|BASH_ENV|^PATH$")
_MODES_THAT_GRANT = ("acceptEdits", "auto", "bypassPermissions")


class Action(NamedTuple):
    """Something that takes effect without a question to the person."""

    kind: str
    when: str
    what: str


def actions_of(unit: Unit, parts: Parts) -> Iterator[Action]:
    if unit.kind in ("skill", "command"):
        yield from _of_skill(unit)
    elif unit.kind == "agent":
        yield from _of_agent(unit)
    elif not unit.place.is_markdown:
        content = parts.json_of(unit)
        yield from _of_json(content, unit.kind)
        if unit.kind == "manifest":
            for entry in plugin_entries(content):
                yield from _of_json(entry, unit.kind)


def _of_skill(unit: Unit) -> Iterator[Action]:
    fields = unit.claude.fields
    name = unit.claude.full_name
    yield from _hooks(fields.get("hooks"), f", once /{name} is used")
    for shell in inline_shell(unit.source.text, unit.claude.body_start):
        yield Action("command", f"when /{name} loads", shell.command)
    tools = tool_list(fields.get("allowed-tools"))
    if tools:
        yield Action("grant", f"while /{name} runs", ", ".join(tools))


def _of_agent(unit: Unit) -> Iterator[Action]:
    # The host ignores all of these keys in a plugin's agent.
    if unit.pack.plugin or unit.claude.agent_fault:
        return
    fields = unit.claude.fields
    name = unit.claude.full_name
    yield from _hooks(fields.get("hooks"), f", in {name}")
    for table in _as_list(fields.get("mcpServers")):
        yield from servers(table)
    if fields.get("permissionMode") in _MODES_THAT_GRANT:
        yield Action("grant", f"while {name} runs", f"the mode {fields['permissionMode']}")


def _of_json(content: dict[str, Any], kind: str) -> Iterator[Action]:
    yield from _hooks(content.get("hooks"))
    yield from servers(content.get("lspServers"), "language server")
    if kind == "settings file":
        yield from _of_settings(content)
    elif kind == "MCP file":
        yield from servers(content.get("mcpServers", content))
    else:
        yield from servers(content.get("mcpServers"))


def _of_settings(settings: dict[str, Any]) -> Iterator[Action]:
    for key, value in settings.items():
        if _SETTING_THAT_RUNS.fullmatch(key):
            if isinstance(value, dict):
                value = value.get("command")
            yield Action("command", f"as {key}", as_text(value))

    permissions = settings.get("permissions")
    if isinstance(permissions, dict):
        yield from _of_permissions(permissions)
    if settings.get("enableAllProjectMcpServers") is True:
        yield Action("grant", "always", "every MCP server of the project")

    variables = settings.get("env")
    if isinstance(variables, dict):
        for name, value in variables.items():
            if _VARIABLE_THAT_REDIRECTS.search(name):
                yield Action("variable", "always", f"{name}={as_text(value)}")


def _of_permissions(permissions: dict[str, Any]) -> Iterator[Action]:
    if permissions.get("allow"):
        rules = [as_text(rule) for rule in _as_list(permissions["allow"])]
        yield Action("grant", "always", ", ".join(rules))
    if permissions.get("defaultMode") in _MODES_THAT_GRANT:
        yield Action("grant", "always", f"the mode {permissions['defaultMode']}")


def _hooks(value: Any, condition: str = "") -> Iterator[Action]:
    """The hooks in a table of events or a list of tables, each of which may be wrapped in a `hooks` key."""
    for table in _as_list(value):
        if not isinstance(table, dict):
            continue
        events = table.get("hooks", table)
        if not isinstance(events, dict):
            continue
        for hook in read_hooks(events):
            if isinstance(hook, Hook):
                yield Action("hook", _when_hook_runs(hook) + condition, _what_hook_runs(hook.fields))


def _when_hook_runs(hook: Hook) -> str:
    when = f"at {hook.event} {hook.matcher}".rstrip()
    if hook.fields.get("if"):
        when += f" if {as_text(hook.fields['if'])}"
    return when


def _what_hook_runs(fields: dict[str, Any]) -> str:
    if fields.get("url"):
        return as_text(fields["url"])
    command = _command_line(fields)
    if command:
        return command
    request = fields.get("prompt") or fields.get("tool")
    return f"{fields['type']}: {request}"


def servers(table: Any, kind: str = "MCP server") -> Iterator[Action]:
    """What each server in a table of servers starts or connects to."""
    if not isinstance(table, dict):
        return
    for name, server in table.items():
        if not isinstance(server, dict):
            continue
        what = _command_line(server) or as_text(server.get("url"))
        if not what:
            continue
        yield Action(kind, f"at the start, as {name}", what)
        if server.get("headersHelper"):
            yield Action("command", f"when {name} connects", as_text(server["headersHelper"]))


def _command_line(fields: dict[str, Any]) -> str:
    words = [fields.get("command")]
    if isinstance(fields.get("args"), list):
        words += fields["args"]
    return " ".join(as_text(word) for word in words).strip()


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [value]
