"""The keys that Gemini CLI accepts in an agent."""

import re
from typing import Any

from gatewright.hosts.fields import (
    BOOLEAN,
    COUNT,
    LIST_OF_TEXT,
    MAPPING,
    NUMBER,
    TEXT,
    Field,
    invalid_field,
    is_list_of_text,
    is_mapping_of,
    is_text,
    matching,
)
from gatewright.hosts.reading import Reading, dropped
from gatewright.hosts.refusals import line_of, missing_key
from gatewright.text.patterns import lazy_pattern
from gatewright.text.terminal import clipped
from gatewright.text.yaml_values import Parsed

_TOOL_NAME = lazy_pattern(
    r"""
      \*
    | glob | grep_search | search_file_content | list_directory | read_file | read_many_files | write_file | replace
    | run_shell_command | google_web_search | web_fetch | write_todos | get_internal_docs | activate_skill | ask_user
    | enter_plan_mode | exit_plan_mode | update_topic | complete_task | invoke_agent
    | read_mcp_resource | list_mcp_resources
    | tracker_(?:create_task|update_task|get_task|list_tasks|add_dependency|visualize)
    | discovered_tool_.*
    | mcp_\*
    | mcp_[A-Za-z0-9.:-]+_(?:\*|_*[A-Za-z0-9.:-][\w.:-]*)  # mcp_SERVER_* or mcp_SERVER_TOOL
    """,
    re.ASCII | re.VERBOSE,
)
_SLUG = matching(r"[a-z0-9_-]+", "made of a-z, 0-9, - and _")
_MAPPING_OF_TEXT = Field(lambda value: is_mapping_of(value, is_text), "a mapping of text")
_CARD_KEYS = {"agent_card_url", "agent_card_json"}

_MCP_SERVER_SCHEMA = {
    "command": TEXT,
    "cwd": TEXT,
    "url": TEXT,
    "http_url": TEXT,
    "tcp": TEXT,
    "description": TEXT,
    "args": LIST_OF_TEXT,
    "include_tools": LIST_OF_TEXT,
    "exclude_tools": LIST_OF_TEXT,
    "env": _MAPPING_OF_TEXT,
    "headers": _MAPPING_OF_TEXT,
    "type": matching("sse|http", "sse or http"),
    "timeout": NUMBER,
    "trust": BOOLEAN,
    "auth": MAPPING,
}


def _is_mcp_server(server: Any) -> bool:
    if not isinstance(server, dict):
        return False
    return all(field.accepts(server[key]) for key, field in _MCP_SERVER_SCHEMA.items() if key in server)


_LOCAL_SCHEMA = {
    "kind": matching("local", "local or remote"),
    "name": _SLUG,
    "description": matching(".+", "text that is not empty"),
    "display_name": TEXT,
    "tools": Field(is_list_of_text, "a list of Gemini CLI's tools, such as [read_file, grep_search]"),
    "mcp_servers": Field(lambda value: is_mapping_of(value, _is_mcp_server), "a mapping of names to MCP servers"),
    "model": TEXT,
    "temperature": NUMBER,
    "max_turns": COUNT,
    "timeout_mins": COUNT,
}
_REMOTE_SCHEMA = {
    "kind": matching("remote", "remote, as the agent has a card"),
    "name": _SLUG,
    "description": TEXT,
    "display_name": TEXT,
    "auth": MAPPING,
    "agent_card_url": matching(r"[A-Za-z][A-Za-z0-9+.-]*:.+", "a URL"),
    "agent_card_json": TEXT,
}


def check_agent(parsed: Parsed) -> Reading:
    """A header describes one local or remote agent, or is a list of remote agents."""
    if isinstance(parsed.value, list) and parsed.value:
        return _check_list(parsed)
    fields = _as_mapping(parsed.value)
    if fields.get("kind") == "remote" or fields.keys() & _CARD_KEYS:
        return _check_remote(fields, parsed)
    return _check_local(fields, parsed)


def _as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _check_list(parsed: Parsed) -> Reading:
    """Every agent in the list must be valid. The file is then known by the first."""
    readings = [_check_remote(_as_mapping(entry), parsed) for entry in parsed.value]
    for reading in readings:
        if not reading.loaded:
            return reading
    return readings[0]


def _check_remote(fields: dict[str, Any], parsed: Parsed) -> Reading:
    if fields.get("name") is None:
        return missing_key("name", parsed)
    if len(fields.keys() & _CARD_KEYS) != 1:
        return dropped("a remote agent needs exactly one card", "Give `agent_card_url` or `agent_card_json`.")
    refusal = _schema_violation(fields, _REMOTE_SCHEMA, parsed)
    if refusal:
        return refusal
    return Reading(loaded=True, name=fields["name"], description=fields.get("description", ""))


def _check_local(fields: dict[str, Any], parsed: Parsed) -> Reading:
    for key in ("name", "description"):
        if fields.get(key) is None:
            return missing_key(key, parsed)
    refusal = _schema_violation(fields, _LOCAL_SCHEMA, parsed)
    if refusal:
        return refusal
    for tool in fields.get("tools", []):
        if not _TOOL_NAME.fullmatch(tool):
            remedy = "Use its own names, such as read_file, grep_search, glob, replace or run_shell_command."
            return dropped(f"it has no tool called {clipped(tool)}", remedy, line_of(parsed, "tools"))
    return Reading(loaded=True, name=fields["name"], description=fields["description"])


def _schema_violation(fields: dict[str, Any], schema: dict[str, Field], parsed: Parsed) -> Reading | None:
    refusal = invalid_field(fields, schema, parsed)
    if refusal:
        return refusal
    for key in fields:
        if key not in schema:
            remedy = f"Remove it. The keys are {', '.join(schema)}."
            return dropped(f"`{clipped(key)}` is not a key it knows", remedy, line_of(parsed, key))
    return None
