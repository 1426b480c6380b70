"""What the three adapters share."""

import os
import re

from gatewright.workflow.events import Event, Json
from gatewright.workflow.place import Place

SHELL_MARKS = {"codex": "CODEX_THREAD_ID", "gemini": "GEMINI_CLI", "opencode": "GATEWRIGHT_AGENT_SHELL"}
"""A variable that the agent's shell has and the host's hooks lack, unless that shell started the host."""

_PATCHED = re.compile(r"^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.*\S)", re.MULTILINE)


class AdaptedEvent(Event):
    def __init__(self, data: Json, prefix: str) -> None:
        super().__init__(data, prefix)
        # CLAUDE_PROJECT_DIR, if it is set at all, is not about this conversation.
        self.place = Place(self.cwd)
        self._patched: list[str] = []

    @property
    def edited(self) -> list[str]:
        return super().edited + [os.path.realpath(os.path.join(self.cwd, path)) for path in self._patched]

    def take_as_typed(self, host: str, arguments: str, identity: str) -> None:
        """`identity` is the same for every installation that is told of this prompt."""
        if SHELL_MARKS[host] not in os.environ:
            self.name = "UserPromptExpansion"
            self.data |= {"command_name": f"{self.prefix}feature", "command_args": arguments, "prompt_id": identity}

    def take_as_patch(self, patch: object) -> None:
        self.tool, self._patched = "Edit", _PATCHED.findall(str(patch))

    def take_as_edit(self, path: object) -> None:
        self.tool, self.input = "Edit", {"file_path": path}

    def take_as_shell(self, folder: object) -> None:
        self.tool, self.cwd = "Bash", os.path.join(self.cwd, str(folder or "."))

    def take_as_skill(self, name: object) -> None:
        """Only a phase: the lighter workflows are not watched on these hosts."""
        if str(name).startswith(f"{self.prefix}feature-"):
            self.tool, self.input = "Skill", {"skill": name}
