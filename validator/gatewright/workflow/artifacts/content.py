"""An artifact's frozen files, and the id that is made from them."""

import hashlib
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError, UsageError
from gatewright.hosts.claude.loader import Loaded
from gatewright.hosts.reading import Kind, Placement
from gatewright.inspection import capabilities
from gatewright.lint.run import lint_paths
from gatewright.text.source import Source
from gatewright.workflow.repository import Repository

MAX_FILES = 200
MAX_BYTES = 5_000_000

_LEFT_OUT = {".git", "__pycache__", ".DS_Store", ".pytest_cache"}
_AGENT_FILE = r"(?!README)[^/]+\.md"
_VALID_NAME = r"[a-z0-9][a-z0-9-]{0,63}"


class Artifact:
    """A new skill or agent: its files by their paths, of which `main_file` has the header."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = dict(sorted(files.items()))
        self.kind: Kind = "skill" if "SKILL.md" in files else "agent"
        self.main_file, header = self._find_main_file()
        self.name = header.declared_name
        self.fields = header.fields
        if not re.fullmatch(_VALID_NAME, self.name) or "gatewright" in self.name:
            raise UsageError(
                "An artifact's name is lower-case letters, digits and hyphens, and is not one of Gatewright's."
            )
        self.declared = capabilities.declared(header.fields)
        self.used = capabilities.used(self.files, self.main_file, self.kind, header.fields)

    def _find_main_file(self) -> tuple[str, Loaded]:
        if self.kind == "skill":
            candidates = ["SKILL.md"]
        else:
            candidates = [name for name in self.files if re.fullmatch(_AGENT_FILE, name)]
        named = []
        for name in candidates:
            header = Loaded(Source(name, self.files[name]), self.kind, Placement((name,)))
            if header.declared_name:
                named.append((name, header))
        if len(named) != 1:
            raise UsageError(
                "An artifact is a folder with a SKILL.md, or with one agent's .md file, whose header has a name."
            )
        return named[0]

    @property
    def id(self) -> str:
        listing = "".join(f"{hashlib.sha256(data).hexdigest()} {name!r}\n" for name, data in self.files.items())
        return "art-" + hashlib.sha256(f"v1\n{listing}".encode()).hexdigest()[:20]

    @property
    def undeclared(self) -> list[capabilities.Use]:
        return [use for use in self.used if use.capability not in self.declared]

    @property
    def installed_main_file(self) -> str:
        return self._installed_path(self.main_file)

    def installed_files(self) -> dict[str, bytes]:
        """The files by their paths within `.claude`, with the main one of an agent first."""
        names = list(self.files)
        if self.kind == "agent":
            names.sort(key=lambda name: name != self.main_file)
        return {self._installed_path(name): self.files[name] for name in names}

    def lint_errors(self) -> list[str]:
        """What lint finds in it as it would lie once installed, with no suppression that the coder could have added."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, ".claude")
            for name, data in self.installed_files().items():
                write_atomically(folder / name, data)
            report, _ = lint_paths([str(folder / self.installed_main_file)], isolated=True)
        errors = [finding for finding in report.findings if finding.severity == "error"]
        return [f"{Path(error.path).name}:{error.line}: [{error.rule}] {error.message}" for error in errors]

    def _installed_path(self, name: str) -> str:
        if self.kind == "skill":
            return f"skills/{self.name}/{name}"
        if name == self.main_file:
            return f"agents/{self.name}.md"
        return f"agent-files/{self.name}/{name}"  # any Markdown under agents/ would load as an agent


def read_files(source: Path) -> dict[str, bytes]:
    """The files of a folder, or one file, checked for what an artifact may not hold."""
    if source.is_file():
        folder = source.parent
        paths = [source]
    elif source.is_dir():
        folder = source
        paths = _files_and_links_below(source)
    else:
        raise UsageError(f"{source} does not exist.")
    for path in paths:
        if path.is_symlink() or not path.is_file():
            raise RefusedError(f"{path} is a link or a special file. An artifact contains only its own plain files.")
        if path.name == "gatewright.yaml" or ".claude-plugin" in path.relative_to(folder).parts:
            raise RefusedError(f"{path} would change how the artifact is checked or loaded. Remove it.")
    if len(paths) > MAX_FILES or sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise RefusedError(f"An artifact may have at most {MAX_FILES} files and {MAX_BYTES:,} bytes.")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def frozen_folder(repository: Repository, artifact_id: str) -> Path:
    return Path(repository.state_dir, "artifacts", artifact_id)


def freeze(repository: Repository, artifact: Artifact) -> None:
    for name, data in artifact.files.items():
        mode = 0o555 if data.startswith(b"#!") else 0o444
        write_atomically(frozen_folder(repository, artifact.id) / name, data, mode)


def load_frozen(repository: Repository, artifact_id: str) -> Artifact:
    artifact = Artifact(read_files(frozen_folder(repository, artifact_id)))
    if artifact.id != artifact_id:
        raise RefusedError(
            f"The frozen files of {artifact_id} have been changed, so its verdicts say nothing about them."
        )
    return artifact


def _files_and_links_below(folder: Path) -> list[Path]:
    paths = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name not in _LEFT_OUT]
        paths += [Path(parent, name) for name in subfolders if Path(parent, name).is_symlink()]
        paths += [Path(parent, name) for name in names if name not in _LEFT_OUT]
        if len(paths) > MAX_FILES:
            break
    return paths
