"""The released commit's own code, which makes the inputs of the migration tests."""

import json
import os
import subprocess
import sys
import uuid

from support.files import REPOSITORY

VERSION_1 = "0f37901"
VERSION_2 = "0a2fa67"
WITH_LONG_RECORDS = "bf41a33"


class Released:
    def __init__(self, folder, session="one", commit=VERSION_1):
        self.folder, self.session = folder, session
        command = ["git", "-c", "safe.directory=*", "archive", commit, ":!tests", ":!docs"]
        archive = subprocess.run(command, cwd=REPOSITORY, capture_output=True, check=False)
        assert archive.returncode == 0, "These tests need the history: git fetch --unshallow"
        folder.mkdir()
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)

    def run(self, *arguments, stdin=""):
        variables = {"PYTHONPATH": str(self.folder / "validator"), "CLAUDE_PROJECT_DIR": os.getcwd()}
        variables["PYTHONDONTWRITEBYTECODE"] = ""  # or each event would compile the whole tool
        command = [sys.executable, "-m", "gatewright", *map(str, arguments)]
        return subprocess.run(command, input=stdin, env=os.environ | variables, capture_output=True, text=True).stdout

    def event(self, name, **fields):
        event = {"session_id": self.session, "cwd": os.getcwd(), "hook_event_name": name, **fields}
        return self.run("hook", stdin=json.dumps(event))

    def type(self, line):
        command, _, arguments = line.removeprefix("/").partition(" ")
        # With no id, the present hook would take the same words, typed later, for this very event.
        prompt_id = uuid.uuid4().hex
        return self.event("UserPromptExpansion", command_name=command, command_args=arguments, prompt_id=prompt_id)
