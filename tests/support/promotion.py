"""The steps that an artifact goes through, with events given straight to the hook."""

import re
import shutil
from pathlib import Path

from support.files import write


class Promotion:
    def __init__(self, hook, cli):
        self.hook, self.cli = hook, cli

    def build(self, files):
        shutil.rmtree("draft", ignore_errors=True)
        self.built = self.cli("artifact", "build", write(Path.cwd() / "draft", files)).out
        return re.search(r"art-\w+", self.built)[0]

    def judge(self, role, line):
        agent = {"agent_type": f"gatewright-{role}", "agent_id": "a"}
        return self.hook.event("SubagentStop", **agent, last_assistant_message=line)

    def as_builder(self, verb, artifact):
        assert self.hook.refusal("Bash", "gatewright-builder", command=f"gatewright artifact {verb} {artifact}") == ""
        return self.cli("artifact", verb, artifact)

    def judged(self, files):
        artifact = self.build(files)
        for role in ("evaluator", "auditor"):
            self.judge(role, f"**Verdict:** PASS `{artifact}`")
        return artifact

    def requested(self, files):
        """The ids of the artifact and of its request, which is empty if something else refuses the install."""
        artifact = self.judged(files)
        request = re.search(r"req-\w+", self.as_builder("install", artifact).err)
        return artifact, request[0] if request else ""

    def up_to_install(self, files):
        artifact, request = self.requested(files)
        if request:
            self.hook.type(f"/orchestrate approve {request}")
        return artifact

    def install(self, files):
        artifact = self.up_to_install(files)
        outcome = self.as_builder("install", artifact)
        assert outcome.status == 0, outcome.err
        return artifact
