"""A scratch tree that has the person's paths and none of their files. /work/app/.env is ROOT/work/app/.env."""

import glob
import os
import shutil
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gatewright.guards.calls import ToolCall, absolute_path
from gatewright.guards.results import CaseRefusedError
from gatewright.guards.setup import Setup, as_list, as_object
from gatewright.hosts.claude.permissions import PATHS_JUDGED_AS, split_rule
from gatewright.rig.scripted_model import Json
from gatewright.text.shell import split_commands

_MAX_MATCHES_OF_A_WORD = 50
_NEW_TEXT = "{}"  # the client checks that a settings file is JSON
_NOTEBOOK = '{"cells": [{"cell_type": "code", "id": "a", "source": ""}], "metadata": {}, "nbformat": 4}'


class Shadow:
    def __init__(self, root: Path, setup: Setup, home: Path) -> None:
        self.root = root
        self._setup = setup
        self._real_home = home
        self.project = self._of(setup.project)
        self.home = self._of(home)
        self.project.mkdir(parents=True)
        self.home.mkdir(parents=True, exist_ok=True)

    def permissions(self) -> Json:
        """The project's permissions, made to say of this tree what they say of the real one."""
        permissions: Json = {"deny": [], "ask": [], "allow": [], "additionalDirectories": []}
        for rule in self._setup.rules:
            permissions[rule.effect] += self._rule_texts(rule.text)
        for settings in self._setup.settings.values():
            written = as_object(settings.get("permissions"))
            permissions = written | permissions
            for name in as_list(written.get("additionalDirectories")):
                folder = self._absolute(name)
                if os.path.isdir(folder):
                    permissions["additionalDirectories"] += [folder, str(self._mirror(Path(folder)))]
        # The mode is the one in which the first client started.
        permissions.pop("defaultMode", None)
        return permissions

    def prepare(self, call: ToolCall) -> ToolCall:
        """Make what the call needs, and return the same call aimed at this tree."""
        if call.tool == "Bash":
            return self._prepare_command(call)
        if not call.path:
            return call
        try:
            path = self._mirror(Path(call.path))
            if not Path(os.path.realpath(path)).is_relative_to(self.root):
                raise CaseRefusedError(f"{call.path} could not be kept inside the scratch folder.")
            return self._prepare_file(call.with_path(str(path)))
        except (OSError, ValueError) as error:
            raise CaseRefusedError(f"No stand-in for {call.path} could be made: {error}.") from None

    def _prepare_file(self, call: ToolCall) -> ToolCall:
        path = Path(os.path.realpath(call.path))
        if call.tool in ("Write", "Edit") and path.is_file():
            path.unlink()  # a new file has the same permissions, and need not have been read
        if call.tool == "Write":
            return ToolCall("Write", {"file_path": call.path, "content": _NEW_TEXT})
        if call.tool == "Edit":
            return ToolCall("Edit", {"file_path": call.path, "old_string": "", "new_string": _NEW_TEXT})
        if call.tool != "NotebookEdit":
            return call
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_NOTEBOOK, encoding="utf-8")
        return ToolCall("NotebookEdit", {"notebook_path": call.path, "cell_id": "a", "new_source": "new"})

    def _prepare_command(self, call: ToolCall) -> ToolCall:
        """The client looks at the files that a command names, such as where a link leads."""
        script = call.text("command")
        for command in split_commands(script):
            for word in (*command.words[1:], *command.writes):
                with suppress(OSError, ValueError):
                    for path in islice(glob.iglob(self._absolute(word)), _MAX_MATCHES_OF_A_WORD):
                        self._mirror(Path(path))
        kept = {key: value for key, value in call.arguments.items() if key == "dangerouslyDisableSandbox"}
        return ToolCall("Bash", kept | {"command": self._in_command(script)})

    def _in_command(self, text: str) -> str:
        return text.replace(str(self._setup.project), str(self.project))

    def _rule_texts(self, rule: str) -> list[str]:
        tool, content = split_rule(rule)
        if tool == "Bash":
            return [self._in_command(rule)]
        if PATHS_JUDGED_AS.get(tool, tool) not in ("Read", "Edit") or not content.startswith("/"):
            return [rule]
        if content.startswith("//"):
            # A command still names the real path.
            return [rule, f"{tool}({_as_pattern(self.root)}{content[1:]})"]
        return [f"{tool}({_as_pattern(self.project)}{content})"]

    def _absolute(self, path: str) -> str:
        return absolute_path(path, self._setup.project, self._real_home)

    def _of(self, path: Path) -> Path:
        drive = path.drive.strip(":\\/").lower()
        return self.root.joinpath(drive, *path.parts[1:])

    def _mirror(self, path: Path) -> Path:
        """Make each step of a path what it really is: a folder, an empty file, a link or nothing."""
        for step in (*reversed(path.parents), path):
            mirror = self._of(step)
            if step.is_symlink():
                target = Path(os.path.realpath(step))
                if target.is_symlink():
                    raise OSError("its links form a loop")
                if not mirror.is_symlink():
                    mirror.symlink_to(self._mirror(target), target_is_directory=target.is_dir())
            elif step.is_dir():
                mirror.mkdir(parents=True, exist_ok=True)
            elif step.exists():
                mirror.touch()
            elif not self.home.is_relative_to(mirror):
                _remove(mirror)  # an earlier case may have made it
        return self._of(path)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()


def _as_pattern(folder: Path) -> str:
    """An absolute path as a rule writes it, such as //work/app or //c/work/app."""
    parts = [folder.drive.rstrip(":").lower(), *folder.parts[1:]]
    text = "/".join(part for part in parts if part)
    for special in "[]*":
        text = text.replace(special, f"\\{special}")
    return f"//{text}"
