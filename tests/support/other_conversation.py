"""A conversation of several turns with the real Codex, Gemini CLI or OpenCode.

Every tool is allowed, so that only a hook can hold the model.
"""

import json

from support.other_hosts import _gemini_settings, _Session
from support.other_models import SUBAGENT, Call, Script, ScriptedModel


class OtherConversation(_Session):
    """`is_trusted` stands for the person's review of Codex's hooks, which its own flag for automation skips."""

    def __init__(self, host, home, project, is_trusted=True):
        super().__init__(host, home, project)
        self.host, self.is_trusted, self.turns = host, is_trusted, 0

    def __enter__(self):
        super().__enter__()
        self.server.RequestHandlerClass = ScriptedModel
        self.address = f"http://127.0.0.1:{self.server.server_port}/v1"
        return self

    def environment(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.address, "apiKey": "dummy-key-for-a-loopback-mock"},
            "models": {"scripted": {}},
        }
        config = {"provider": {"rig": provider}, "model": "rig/scripted", "permission": "allow"}
        environment = super().environment() | {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "PWD": str(self.project)}
        del environment["OPENCODE_PURE"]  # which would turn plugins off
        return environment

    def type(self, line, *calls, subagent=()):
        """Returns all that was sent to the model in this turn."""
        self.requests.clear()
        self.server.script = Script(calls, subagent)
        self.output = getattr(self, f"_{self.host}")(line)
        self.turns += 1
        return json.dumps(self.requests, ensure_ascii=False)

    def _codex(self, line):
        settings = {
            "model": '"gpt-5.5"',
            "model_provider": '"rig"',
            "model_providers.rig": f'{{name="rig", base_url="{self.address}", wire_api="responses"}}',
            "projects": f'{{"{self.project}"={{trust_level="trusted"}}}}',
            "features.plugins": "false",
            "analytics.enabled": "false",
            "sandbox_mode": '"danger-full-access"',
        }
        options = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
        options += ["--dangerously-bypass-hook-trust"] * self.is_trusted
        return self.run("exec", *options, *(["resume", "--last"] if self.turns else []), line)

    def _gemini(self, line):
        resume = ["--resume", "latest"] if self.turns else []
        with _gemini_settings(self.home):
            return self.run("--model", "gemini-2.5-flash", "--yolo", *resume, "--prompt", line)

    def _opencode(self, line):
        name, _, arguments = line.partition(" ")
        words = ["--command", name[1:], *arguments.split()] if name.startswith("/") else line.split()
        return self.run("run", *(["--continue"] if self.turns else []), *words)

    def write(self, name, text="x = 1\n"):
        path = str(self.project / name)
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return {
            "codex": Call("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n{added}*** End Patch\n"),
            "gemini": Call("write_file", {"file_path": path, "content": text}),
            "opencode": Call("write", {"filePath": path, "content": text}),
        }[self.host]

    def shell(self, command):
        return {
            "codex": Call("exec_command", {"cmd": command}),
            "gemini": Call("run_shell_command", {"command": command}),
            "opencode": Call("bash", {"command": command, "description": "Work"}),
        }[self.host]

    def delegate(self, prompt, prefix=""):
        agent = prefix + SUBAGENT
        return {
            "codex": Call("spawn_agent", {"agent_type": agent, "message": prompt}, "multi_agent_v1"),
            "gemini": Call("invoke_agent", {"agent_name": agent, "prompt": prompt}),
            "opencode": Call(
                "task", {"subagent_type": agent, "prompt": prompt, "description": "Work", "command": prompt}
            ),
        }[self.host]
