"""The real interactive client in a pseudo-terminal, with its screen as a person would see it."""

import fcntl
import json
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from functools import cached_property

import pyte

from support import client_rig as rig

COLUMNS, ROWS = 140, 400
PERMISSION_PROMPT = "Do you want to "
_PATIENCE = 90


class Terminal:
    """In the default permission mode, unless the flags say otherwise."""

    def __init__(self, home, project, *flags, path=rig.SYSTEM_PATH):
        self.home, self.project, self.flags, self.path = home, project, flags, path
        self.model, self.prompts = rig.script(), []

    def __enter__(self):
        self.api = rig.ScriptedApi(lambda request: self.model(request))
        environment = self.api.environment(self.home, self.path) | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
        first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [environment["ANTHROPIC_API_KEY"][-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(first_run))
        self.keyboard, device = pty.openpty()
        fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self.process = subprocess.Popen(
            [rig.CLIENT, "--permission-mode", "default", *self.flags],
            cwd=self.project,
            env=environment,
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=True,
        )
        os.close(device)
        self.wait_for("for shortcuts", "shift+tab")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)
        self.api.shutdown()
        self.api.server_close()

    @cached_property
    def screen(self):
        """Kept until the client writes again, since drawing it takes longer than a poll."""
        return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in self._screen.display).strip())

    @property
    def text(self):
        """The screen without its line breaks, which depend on the width."""
        return " ".join(self.screen.split())

    def press(self, keys):
        os.write(self.keyboard, keys.encode())
        self.read(0.15)

    def read(self, seconds):
        deadline = time.monotonic() + seconds
        while select.select([self.keyboard], [], [], max(deadline - time.monotonic(), 0))[0]:
            self._stream.feed(os.read(self.keyboard, 65536))
            vars(self).pop("screen", None)
            if time.monotonic() > deadline:
                break

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.screen
            self.read(0.1)

    def wait_for(self, *texts):
        self.wait_until(lambda: any(text in self.text for text in texts))

    def enter(self, line):
        self.press(line)
        self.wait_until(lambda: line.split()[-1] in self.screen.rpartition("\u276f")[2])
        self.press("\r")

    def wait_until_idle(self):
        self.wait_until(lambda: "esc to interrupt" not in self.text)
        self.read(0.2)

    def type(self, line, *blocks, model=None):
        """One whole turn. Each permission prompt is granted once, and kept in `prompts`."""
        end = f"End of turn {os.urandom(3).hex()}."
        self.model = model(end) if model else rig.script(*blocks, rig.say(end))
        self.enter(line)
        self.wait_for(end, PERMISSION_PROMPT)
        while PERMISSION_PROMPT in self.text:
            self.read(0.5)  # the client ignores a key that comes too soon
            asked = self.text
            self.prompts.append(asked.partition(PERMISSION_PROMPT)[2])
            self.press("\r")
            self.wait_until(lambda asked=asked: self.text[-400:] != asked[-400:])
            self.wait_for(end, PERMISSION_PROMPT)
        self.wait_until_idle()
        return self.text
