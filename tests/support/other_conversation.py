"""A conversation of several turns with a real client other than Claude Code.

Every tool is allowed, so that only a hook can hold the model. Codex runs in its own sandbox.
"""

import json
import os
import pty
import re
import select
import subprocess
import termios
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection

import pyte

from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import all_runs
from support.files import write
from support.other_hosts import TIMEOUT, _gemini_settings, _Session
from support.other_models import SUBAGENT, Call, Script

_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[\?[\d;]*[mn]")


def run_in(project):
    place = Repository(str(project))
    [run] = all_runs(place, store.read(place))
    return run


class OtherConversation(_Session):
    """`is_trusted` stands for the person's review of a project's hooks."""

    def __init__(self, host, home, project, is_trusted=True):
        super().__init__(host, home, project)
        self.host, self.is_trusted, self.turns = host, is_trusted, 0
        self.id, self.alive = str(uuid.uuid4()), ExitStack()

    def __enter__(self):
        super().__enter__()
        self.address = f"http://127.0.0.1:{self.server.server_port}/v1"
        if self.host == "copilot" and self.is_trusted:
            write(
                self.home, {".copilot/config.json": json.dumps({"trustedFolders": [Repository(str(self.project)).top]})}
            )
        return self

    def __exit__(self, *_):
        self.alive.close()
        super().__exit__()

    def environment(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.address, "apiKey": "dummy-key-for-a-loopback-mock"},
            "models": {"scripted": {}},
        }
        config = {"provider": {"rig": provider}, "model": "rig/scripted", "permission": "allow"}
        environment = super().environment() | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "PWD": str(self.project),
            "TERM": "xterm",
        }
        del environment["OPENCODE_PURE"]  # which would turn plugins off
        return environment

    def type(self, line, *calls, subagent=()):
        """Returns all that was sent to the model in this turn."""
        self.requests.clear()
        self.server.script = Script(calls, subagent)
        self.output = getattr(self, f"_{self.host}")(line)
        self.turns += 1
        return json.dumps(self.requests, ensure_ascii=False)

    @contextmanager
    def terminal(self, *flags):
        """The interactive client, as a function that types a line and waits for its turn to end and a text to show."""
        keyboard, device = pty.openpty()
        termios.tcsetwinsize(device, (100, 200))
        screen = pyte.Screen(200, 100)
        stream = pyte.ByteStream(screen)

        def wait_for(text):
            deadline = time.monotonic() + TIMEOUT
            while text not in (shown := "\n".join(line.rstrip() for line in screen.display)):
                assert time.monotonic() < deadline, shown
                if select.select([keyboard], [], [], 0.1)[0]:
                    stream.feed(_UNKNOWN_TO_PYTE.sub(b"", os.read(keyboard, 65536)))

        def enter(line, *calls, until):
            self.server.script = Script(calls, last_words=(end := f"End of turn {uuid.uuid4().hex}."))
            os.write(keyboard, line.encode())
            wait_for(line)
            os.write(keyboard, b"\r")
            wait_for(end)
            wait_for(until)

        try:
            with self.started(flags, stdin=device, stdout=device):
                wait_for("/ commands")
                yield enter
        finally:
            os.close(keyboard)
            os.close(device)

    def _codex(self, line):
        settings = {
            "model": '"gpt-5.5"',
            "model_provider": '"rig"',
            "model_providers.rig": f'{{name="rig", base_url="{self.address}", wire_api="responses"}}',
            "projects": f'{{"{self.project}"={{trust_level="trusted"}}}}',
            "features.plugins": "false",
            "analytics.enabled": "false",
            "sandbox_mode": '"workspace-write"',
            # The sandbox has a /dev of its own, which would hide a home that is in /dev/shm.
            "sandbox_workspace_write.writable_roots": json.dumps([str(self.home)]),
        }
        options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
        options += ["--dangerously-bypass-hook-trust"] * self.is_trusted
        return self.run("exec", *options, *(["resume", "--last"] if self.turns else []), line)

    def _gemini(self, line):
        resume = ["--resume", "latest"] if self.turns else []
        with _gemini_settings(self.home):
            return self.run("--model", "gemini-2.5-flash", "--yolo", *resume, "--prompt", line)

    def _opencode(self, line):
        """One server takes every turn, since the client is slow to start."""
        if not self.turns:
            server = self.alive.enter_context(
                self.started(["serve", "--port", "0"], 4 * TIMEOUT, stdout=subprocess.PIPE)
            )
            found = (re.search(rb"http://127\.0\.0\.1:(\d+)", each) for each in server.stdout)
            self.port = int(next(filter(None, found))[1])
            self.id = self._post("/session", {})["id"]
        name, _, arguments = line.partition(" ")
        if name.startswith("/"):
            return self._post(f"/session/{self.id}/command", {"command": name[1:], "arguments": arguments})
        return self._post(f"/session/{self.id}/message", {"parts": [{"type": "text", "text": line}]})

    def _post(self, path, body):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)) as connection:
            connection.request("POST", path, json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            assert response.status == 200, response.read()
            return json.load(response)

    def _copilot(self, line):
        return self.run("--allow-all", "--session-id", self.id, "--prompt", line)

    def write(self, name, text="x = 1\n"):
        path = str(self.project / name)
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return {
            "codex": Call("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch\n"),
            "gemini": Call("write_file", {"file_path": path, "content": text}),
            "opencode": Call("write", {"filePath": path, "content": text}),
            "copilot": Call("create", {"path": path, "file_text": text}),
        }[self.host]

    def shell(self, command):
        return {
            "codex": Call("exec_command", {"cmd": command, "yield_time_ms": 30_000}),
            "gemini": Call("run_shell_command", {"command": command}),
            "opencode": Call("bash", {"command": command, "description": "Work"}),
            "copilot": Call("bash", {"command": command, "description": "Work"}),
        }[self.host]

    def delegate(self, prompt, prefix=""):
        agent = prefix + SUBAGENT
        return {
            "codex": Call("spawn_agent", {"agent_type": agent, "message": prompt}, "multi_agent_v1"),
            "gemini": Call("invoke_agent", {"agent_name": agent, "prompt": prompt}),
            "opencode": Call(
                "task", {"subagent_type": agent, "prompt": prompt, "description": "Work", "command": prompt}
            ),
            "copilot": Call("task", {"agent_type": agent, "name": "work", "prompt": prompt, "description": "Work"}),
        }[self.host]
