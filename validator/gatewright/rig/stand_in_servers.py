"""MCP servers that have the tools they are asked to have, and do nothing. The client reaches them over its pipes."""

import json

from gatewright.rig.scripted_model import Json, say


def names(tools: list[str]) -> list[str]:
    """The servers of tools with names such as mcp__github__merge."""
    return sorted({tool.split("__")[1] for tool in tools})


def configuration(servers: list[str]) -> str:
    return json.dumps({"mcpServers": {name: {"type": "sdk", "name": name} for name in servers}})


def answer(request: Json, tools: list[str]) -> Json:
    """The answer to one of the client's `mcp_message` requests."""
    message = request["message"]
    result: Json = {}
    if message.get("method") == "initialize":
        result = {
            "protocolVersion": message["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": request["server_name"], "version": "1"},
        }
    elif message.get("method") == "tools/list":
        prefix = f"mcp__{request['server_name']}__"
        own = sorted({tool.removeprefix(prefix) for tool in tools if tool.startswith(prefix)})
        result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in own]}
    elif message.get("method") == "tools/call":
        result = {"content": [say("done")]}
    return {"mcp_response": {"jsonrpc": "2.0", "id": message.get("id", 0), "result": result}}
