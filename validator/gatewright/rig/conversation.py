"""A running client, of which the caller is at once the person, the model and one of the hooks."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue

from gatewright.errors import GatewrightError
from gatewright.rig import stand_in_servers
from gatewright.rig.scripted_model import Json, ScriptedServer, say, texts_in

# Longer than the ten minutes that the client gives a hook, so that it is the client that times a hook out.
_SECONDS_OF_SILENCE = 660
_MAX_QUOTED_CHARACTERS = 400
_OPTIONS = (
    *("-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
    *("--permission-prompt-tool", "stdio", "--include-hook-events", "--strict-mcp-config"),
)
_OWN_HOOKS = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")
_MODEL_IS_ASKED = "model_is_asked"
_ENDED = "ended"

NOBODY_APPROVES = "gatewright: nobody approves this call."


class ClientError(GatewrightError):
    """The client ended, fell silent or would not do what was asked."""


@dataclass
class Launch:
    """How to start a client. `settings` outrank the project's."""

    program: str
    folder: Path
    scratch: Path
    environment: dict[str, str]
    settings: Json
    options: list[str] = field(default_factory=list)
    mcp_tools: list[str] = field(default_factory=list)
    """The full names of MCP tools that are to exist, and to do nothing."""
    is_offline: bool = False
    """Whether the web is to be reached through a proxy that lets nothing out."""


@dataclass
class Exchange:
    """What the client did after a prompt or a tool call, until it asked the model again or ended its turn."""

    events: list[Json] = field(default_factory=list)
    requests: list[Json] = field(default_factory=list)
    own_hooks: dict[str, Json] = field(default_factory=dict)
    """What the caller's hook was told, by the event's name."""
    question: Json | None = None
    """The request for permission, if the client made one."""
    tool_result: Json | None = None
    ending: Json | None = None

    @property
    def result_text(self) -> str:
        return "\n".join(texts_in(self.tool_result))


class Conversation:
    """Every request for permission is denied."""

    def __init__(self, server: ScriptedServer) -> None:
        self.server = server
        self.commands: list[Json] = []
        self.loaded: Json = {}
        """The client's `init` event, once a turn has begun."""
        self.is_model_asked = False
        self._marker = f"gatewright-{uuid.uuid4().hex}"
        self._inbox: SimpleQueue[Json] = SimpleQueue()
        self._reply: SimpleQueue[Json] = SimpleQueue()
        self._exchange = Exchange()
        self._hook_answer: Json = {}
        self._responses: dict[str, Json] = {}
        self._mcp_tools: list[str] = []
        server.model = self._model

    def prompt(self, text: str) -> Exchange:
        """Type a prompt. What happened since the client started is part of the first exchange."""
        self.end_turn()
        self._send({"type": "user", "message": {"role": "user", "content": text}})
        self._wait_until(self._is_at_rest)
        return self._take_exchange()

    def call(self, tool_call: Json, hook_answer: Json) -> Exchange:
        """Have the model, which the client is waiting for, call a tool. Our PreToolUse hook gives this answer."""
        assert self.is_model_asked
        self._hook_answer = hook_answer
        self.is_model_asked = False
        self._reply.put(tool_call)
        self._wait_until(lambda: bool(self._exchange.tool_result or self._exchange.ending))
        self._wait_until(self._is_at_rest)
        return self._take_exchange()

    def end_turn(self) -> None:
        """Interrupt the turn. If the model ended it, Stop hooks would run, and they may test or commit."""
        if not self.is_model_asked:
            return
        self.control("interrupt")
        self._wait_until(lambda: bool(self._exchange.ending))
        self._release_model()
        self._take_exchange()

    def control(self, subtype: str, **fields: object) -> Json:
        """Send one of the client's control requests, and return its answer."""
        name = uuid.uuid4().hex
        self._send({"type": "control_request", "request_id": name, "request": {"subtype": subtype, **fields}})
        self._wait_until(lambda: name in self._responses)
        response = self._responses.pop(name)
        if response.get("subtype") != "success":
            raise ClientError(f"Claude Code refused the request `{subtype}`: {response.get('error')}")
        return response.get("response") or {}

    @contextmanager
    def _running(self, launch: Launch) -> Iterator[None]:
        self._mcp_tools = launch.mcp_tools
        variables = self.server.variables | _proxy_variables(self.server, launch.is_offline)
        settings = {**launch.settings, "env": launch.settings.get("env", {}) | variables}
        settings_file = launch.scratch / f"{self._marker}.json"
        settings_file.write_text(json.dumps(settings), encoding="utf-8")
        arguments = [launch.program, *_OPTIONS, "--settings", str(settings_file), *launch.options]
        # Only the main agent gets this, so it tells that agent's requests from a subagent's or a hook's.
        arguments += ["--append-system-prompt", self._marker]
        servers = stand_in_servers.names(launch.mcp_tools)
        if servers:
            arguments += ["--mcp-config", stand_in_servers.configuration(servers)]

        with tempfile.TemporaryFile() as self._errors:
            self._process = _start(
                arguments, launch.folder, launch.environment | settings["env"], self._errors.fileno()
            )
            threading.Thread(target=self._read_events, daemon=True).start()
            try:
                hooks = {event: [{"hookCallbackIds": [event]}] for event in _OWN_HOOKS}
                self.commands = self.control("initialize", hooks=hooks, sdkMcpServers=servers).get("commands", [])
                yield
            finally:
                _kill(self._process)
                self._release_model()

    def _model(self, request: Json) -> list[Json]:
        """Runs in the server's thread."""
        is_main = bool(request.get("tools")) and self._marker in "".join(texts_in(request.get("system")))
        if not is_main:
            self._inbox.put({"type": _MODEL_IS_ASKED, "request": request})
            return [say("done")]
        reply: SimpleQueue[Json] = SimpleQueue()
        self._inbox.put({"type": _MODEL_IS_ASKED, "request": request, "reply": reply})
        return [reply.get()]

    def _release_model(self) -> None:
        self.is_model_asked = False
        self._reply.put(say("done"))

    def _read_events(self) -> None:
        """Runs in a thread of its own."""
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.startswith(b"{"):
                    with suppress(ValueError):
                        self._inbox.put(json.loads(line))
        self._inbox.put({"type": _ENDED})

    def _is_at_rest(self) -> bool:
        # The request to the model comes by another channel, and may overtake the turn's first event.
        return bool(self._exchange.ending or (self.is_model_asked and self.loaded))

    def _take_exchange(self) -> Exchange:
        exchange = self._exchange
        self._exchange = Exchange()
        # Each request repeats the whole conversation, so keeping them all would fill the memory.
        self.server.requests.clear()
        return exchange

    def _wait_until(self, is_done: Callable[[], bool]) -> None:
        while not is_done():
            try:
                event = self._inbox.get(timeout=_SECONDS_OF_SILENCE)
            except Empty:
                raise ClientError(f"Claude Code gave no answer in {_SECONDS_OF_SILENCE} seconds.") from None
            self._handle(event)

    def _handle(self, event: Json) -> None:
        kind = event.get("type")
        if kind == _ENDED:
            self._errors.seek(0)
            said = " ".join(self._errors.read().decode("utf-8", "replace").split())
            raise ClientError(f"Claude Code ended early. {said[-_MAX_QUOTED_CHARACTERS:]}".rstrip())
        if kind == _MODEL_IS_ASKED:
            self._exchange.requests.append(event["request"])
            if "reply" in event:
                self._reply = event["reply"]
                self.is_model_asked = True
        elif kind == "control_request":
            response = {"subtype": "success", "request_id": event["request_id"]}
            self._send(
                {"type": "control_response", "response": response | {"response": self._answer(event["request"])}}
            )
        elif kind == "control_response":
            self._responses[event["response"]["request_id"]] = event["response"]
        elif kind == "result":
            self._exchange.ending = event
        elif event.get("subtype") == "init":
            self.loaded = event
        elif not event.get("parent_tool_use_id"):
            self._exchange.events.append(event)
            self._exchange.tool_result = _tool_result(event) or self._exchange.tool_result

    def _answer(self, request: Json) -> Json:
        if request["subtype"] == "mcp_message":
            return stand_in_servers.answer(request, self._mcp_tools)
        if request["subtype"] == "hook_callback":
            self._exchange.own_hooks[request["callback_id"]] = request["input"]
            if request["callback_id"] == "PreToolUse":
                return self._hook_answer
            return {}
        if request["subtype"] == "can_use_tool":
            self._exchange.question = request
        return {"behavior": "deny", "message": NOBODY_APPROVES}

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        # If the client has gone, the wait that follows says why.
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()


@contextmanager
def converse(launch: Launch) -> Iterator[Conversation]:
    """Start a client, and end it when the block ends."""
    with ScriptedServer(lambda request: [say("done")]) as server:
        conversation = Conversation(server)
        with conversation._running(launch):
            yield conversation


def pre_tool_use(**fields: object) -> Json:
    """A PreToolUse hook's answer."""
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def _proxy_variables(server: ScriptedServer, is_offline: bool) -> dict[str, str]:
    # A proxy that the project names must not come between the client and the model.
    variables = {"NO_PROXY": "127.0.0.1"}
    if is_offline:
        proxy = server.variables["ANTHROPIC_BASE_URL"]
        variables = {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": ""}
    return variables | {name.lower(): value for name, value in variables.items()}


def _tool_result(event: Json) -> Json | None:
    if event.get("type") != "user":
        return None
    for block in event["message"]["content"]:
        if isinstance(block, dict) and block.get("type") == "tool_result":
            return block
    return None


def _start(
    arguments: list[str], folder: Path, environment: Mapping[str, str], errors: int
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            arguments,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
    except OSError as error:
        raise ClientError(f"{arguments[0]} could not be started: {error.strerror}.") from None


def _kill(process: "subprocess.Popen[bytes]") -> None:
    """A client that was asked to end would first run its SessionEnd hooks."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()
