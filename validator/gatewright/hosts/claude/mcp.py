"""How Claude Code reads a table of MCP servers, and how it names their tools."""

import re
from typing import Any

from gatewright.hosts.claude import known
from gatewright.hosts.reading import HostFault
from gatewright.text.terminal import clipped
from gatewright.text.validation import violations_of_schema
from gatewright.text.yaml_values import as_text

_ADDRESS_KEYS = ("url", "httpUrl", "serverUrl")


def tool_prefix(server: str, plugin: str = "") -> str:
    """How the names of a server's tools begin, such as `mcp__github`."""
    if plugin:
        server = f"plugin_{plugin}_{server}"
    return "mcp__" + re.sub(r"[^\w-]", "_", server, flags=re.ASCII)


def why_skipped(server: Any) -> HostFault | None:
    """Why Claude Code does not start this server, if it does not. The file's other servers still start."""
    if not isinstance(server, dict):
        return HostFault("it is not an object", 'Write `{"command": "...", "args": [...]}`.')
    has_address = any(key in server for key in _ADDRESS_KEYS)
    if has_address and "type" not in server and "command" not in server:
        return HostFault("it has an address and no `type`", 'Write `{"type": "http", "url": "..."}`.')

    schemas = known.data("claude-shapes")["server"]
    kind = as_text(server.get("type", "stdio"))
    if kind not in schemas:
        return HostFault(f"there is no type `{clipped(kind)}`", "Use `stdio`, `http`, `sse` or `ws`.", path=("type",))
    for violation in violations_of_schema(server, schemas[kind], "it"):
        if violation.path:
            return HostFault(violation.problem, "Correct the value.", path=violation.path)
        return HostFault(violation.problem, "Add it.")
    return None
