"""Stands in for Anthropic's API on loopback, so that the real client can be run at no cost."""

import json
import sys
import threading
import uuid
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

Json = dict[str, Any]
Model = Callable[[Json], list[Json]]
"""Takes a request, and returns the content blocks of the reply."""


def say(text: str) -> Json:
    """A content block of text."""
    return {"type": "text", "text": text}


def call(tool: str, **arguments: Any) -> Json:
    """A content block that calls a tool."""
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": arguments}


def texts_in(value: Any) -> list[str]:
    """The text in a message, a content block or a list of either."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [text for item in value for text in texts_in(item)]
    if isinstance(value, dict):
        return texts_in(value.get("text") or value.get("content"))
    return []


def script(*turns: Json) -> Model:
    """A model that plays one block per request, then says 'done'."""
    remaining = list(turns)

    def model(request: Json) -> list[Json]:
        # A request without tools is a side question of the client's, and uses up no turn.
        if remaining and request.get("tools"):
            return [remaining.pop(0)]
        return [say("done")]

    return model


def _message_events(blocks: list[Json]) -> list[Json]:
    """The events in which the API streams a reply with these blocks."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    }
    stop_reason = "end_turn"
    if blocks[-1]["type"] == "tool_use":
        stop_reason = "tool_use"

    events: list[Json] = [{"type": "message_start", "message": message}]
    for index, block in enumerate(blocks):
        events.extend(_block_events(index, block))
    events.append({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage})
    events.append({"type": "message_stop"})
    return events


def _block_events(index: int, block: Json) -> list[Json]:
    if block["type"] == "text":
        empty_block = {**block, "text": ""}
        delta = {"type": "text_delta", "text": block["text"]}
    else:
        empty_block = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return [
        {"type": "content_block_start", "index": index, "content_block": empty_block},
        {"type": "content_block_delta", "index": index, "delta": delta},
        {"type": "content_block_stop", "index": index},
    ]


class ScriptedServer(ThreadingTCPServer):
    """A server that starts serving as soon as it is made. `requests` records what the model was sent.

    Named as a proxy, it lets nothing out, and `tunnels` records where the client wanted to go.
    """

    daemon_threads = True

    def __init__(self, model: Model) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.model = model
        self.requests: list[Json] = []
        self.tunnels: list[str] = []
        # Shutting down waits for the next poll, so the interval is short.
        thread = threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True)
        thread.start()

    @property
    def server_port(self) -> int:
        return self.server_address[1]

    @property
    def variables(self) -> dict[str, str]:
        """The environment variables that point the client at this server."""
        return {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.server_port}",
            "ANTHROPIC_API_KEY": "dummy-key-for-a-loopback-mock",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A client that is interrupted or ended hangs up in the middle of a request.
        if not isinstance(sys.exception(), ConnectionError | json.JSONDecodeError):
            super().handle_error(request, client_address)

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedServer

    def do_CONNECT(self) -> None:
        self.server.tunnels.append(self.path)
        self.send_error(403)

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        request = json.loads(self.rfile.read(length))
        if "count_tokens" in self.path:
            self._respond("application/json", '{"input_tokens": 1}')
            return
        self.server.requests.append(request)
        events = _message_events(self.server.model(request))
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        self._respond("text/event-stream", stream)

    def _respond(self, content_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """Keep the log of requests off the user's terminal."""
