"""What lies where an artifact would be installed, and whether it may be replaced."""

import os
from collections.abc import Mapping
from pathlib import Path

from gatewright.errors import DamagedError
from gatewright.lint.index import Workspace
from gatewright.workflow.artifacts import provenance
from gatewright.workflow.artifacts.content import Artifact
from gatewright.workflow.git.snapshot import has_hash, text_hash
from gatewright.workflow.state.models import State


class Destination:
    """`target` is a `.claude` folder, and the names of files start from it."""

    def __init__(self, artifact: Artifact, target: Path, state: State) -> None:
        self.artifact = artifact
        self.target = target
        self.new_files = artifact.installed_files()
        self.provenance_file = provenance.file_name(artifact.kind, artifact.name)
        self.earlier_id = ""
        """The version that is installed, if any of its files is still there."""
        self.earlier_files: dict[str, bytes] = {}
        """Those files, as they are now."""
        self._edited: list[str] = []
        self._damage = ""
        try:
            self._find_earlier(state)
        except DamagedError as error:
            self._damage = str(error)

    def problems(self) -> list[str]:
        if self.earlier_id == self.artifact.id:
            return ["It is installed already."]
        if self._damage:
            return [self._damage]
        return self._misplaced() or self._would_be_lost() or self._would_be_hidden()

    def _find_earlier(self, state: State) -> None:
        found = provenance.read(str(self.target), self.artifact.kind, self.artifact.name)
        if found:
            self._compare_with(found.id, found.files)
            return
        # An earlier release wrote no provenance, so only this clone's state knows what it installed.
        place = (self.artifact.kind, self.artifact.name, str(self.target))
        for artifact_id, data in state.artifacts.items():
            if data.installed_files and (data.kind, data.name, data.target) == place:
                self._compare_with(artifact_id, data.installed_files)
                if self.earlier_files and not self._edited:
                    return

    def _compare_with(self, artifact_id: str, hashes: Mapping[str, str]) -> None:
        present = [name for name in hashes if (self.target / name).is_file()]
        self.earlier_id = artifact_id if present else ""
        self.earlier_files = {name: (self.target / name).read_bytes() for name in present}
        self._edited = [name for name in present if not has_hash(self.earlier_files[name], hashes[name])]

    def _misplaced(self) -> list[str]:
        real_target = Path(os.path.realpath(self.target.parent), self.target.name)
        problems = []
        for name in [*self.new_files, *self.earlier_files, self.provenance_file]:
            path = self.target / name
            if not Path(os.path.realpath(path)).is_relative_to(real_target):
                problems.append(f"{path} would lie outside {self.target}.")
            elif path.is_symlink():
                problems.append(f"{path} is a link, and would be replaced.")
            for folder in Path(name).parents:
                parent = self.target / folder
                if os.path.lexists(parent) and not parent.is_dir() and folder.as_posix() not in self.earlier_files:
                    problems.append(f"{parent} is in the way, as it is no folder.")
        return list(dict.fromkeys(problems))

    def _would_be_lost(self) -> list[str]:
        problems = []
        for name in self._edited:
            new = self.new_files.get(name)
            is_edit_kept = new is not None and has_hash(self.earlier_files[name], text_hash(new))
            if not is_edit_kept:
                problems.append(
                    f"{self.target / name} has been changed since it was installed, and the change would be lost. "
                    "The person can restore it, or move it away."
                )
        for name in self.new_files:
            if name not in self.earlier_files and os.path.lexists(self.target / name):
                problems.append(
                    f"{self.target / name} exists, and would be replaced. It was not installed as an artifact: "
                    "choose another name, or the person can move it away."
                )
        if (self.target / self.provenance_file).is_dir():
            problems.append(f"{self.target / self.provenance_file} is in the way, as it is a folder.")
        return problems

    def _would_be_hidden(self) -> list[str]:
        workspace = Workspace()
        index = workspace.index(workspace.layout.pack_folder(str(self.target)).pack)
        existing = index.agents if self.artifact.kind == "agent" else index.callable
        namesake = existing.get(self.artifact.name)
        if namesake and Path(namesake.place.path) not in [self.target / name for name in self.earlier_files]:
            return [f"{namesake.place.path} has the same name, and would be hidden."]
        return []
