"""Builds, installs and rolls back artifacts. Nothing is installed on anybody's word."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError, UsageError
from gatewright.lint.index import Workspace
from gatewright.workflow.actor import is_person
from gatewright.workflow.artifacts import verdicts
from gatewright.workflow.artifacts.content import Artifact, freeze, load_frozen, read_files
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.models import ArtifactData, InstallRequest, State
from gatewright.workflow.wording import timestamp


def build(repository: Repository, source: Path) -> Artifact:
    artifact = Artifact(read_files(source))
    new_data = ArtifactData(
        name=artifact.name, kind=artifact.kind, status="built", verdicts=[], requests={}, installed_files={}
    )
    with store.transaction(repository) as state:
        freeze(repository, artifact)
        # The same content keeps its verdicts, and moves to the end as the newest.
        state.artifacts[artifact.id] = state.artifacts.pop(artifact.id, new_data)
    return artifact


def stored_data(state: State, artifact_id: str) -> ArtifactData:
    if artifact_id not in state.artifacts:
        raise UsageError(
            f"There is no artifact {artifact_id}. Loose files are not installed: `gatewright artifact build` makes one."
        )
    return state.artifacts[artifact_id]


def content_problems(artifact: Artifact) -> list[str]:
    problems = [f"It does not declare `{use.capability}`: {use.where}" for use in artifact.undeclared]
    return problems + [f"Lint: {error}" for error in artifact.lint_errors()]


def install(repository: Repository, artifact_id: str, request_id: str | None, target: Path) -> list[Path]:
    """`target` is a `.claude` folder. If only the person's approval is lacking, this files the request for it."""
    with store.transaction(repository) as state:
        data = stored_data(state, artifact_id)
        artifact = load_frozen(repository, artifact_id)
        problems = _caller_problems(data) + _verdict_problems(data) + content_problems(artifact)
        problems += _target_problems(artifact, data, target)
        if request_id and not _is_open_request(data, request_id):
            problems.append(f"{request_id} is not an open request for this artifact.")
        if problems:
            raise RefusedError("\n".join([f"{artifact_id} is not installed.", *problems]))

        data.permit_expires = 0
        files = artifact.installed_files()
        approved = _approved_request(data, request_id, target)
        if approved:
            # This is stored before the files are written, so that an install that is cut short can be rolled back.
            approved.status = "used"
            data.status = "installed"
            data.target = str(target)
            data.was_started = False
            data.installed_files = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        else:
            request_id = verdicts.pending_request(data) or _file_request(data, target)
    if not approved:
        raise RefusedError(
            f"{artifact_id} is not installed: it needs the person's approval. "
            f"They can type `/orchestrate approve {request_id}`."
        )
    for name, content in files.items():
        write_atomically(target / name, content, 0o755 if content.startswith(b"#!") else None)
    return [target / name for name in files]


def roll_back(repository: Repository, artifact_id: str) -> list[Path]:
    """Remove what was installed. Returns the files that are kept because someone has changed them."""
    kept = []
    with store.transaction(repository) as state:
        data = stored_data(state, artifact_id)
        problems = _caller_problems(data)
        if not data.installed_files:
            problems.append("It is not installed.")
        if problems:
            raise RefusedError("\n".join([f"{artifact_id} is not rolled back.", *problems]))
        target = Path(data.target)
        for name, installed_hash in data.installed_files.items():
            path = target / name
            if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == installed_hash:
                path.unlink()
                _remove_empty_folders(target, name)
            elif path.exists():
                kept.append(path)
        data.status = "rolled back"
        data.installed_files = {}
        data.permit_expires = 0
    return kept


def _remove_empty_folders(target: Path, name: str) -> None:
    with suppress(OSError):
        for folder in Path(name).parents:
            (target / folder).rmdir()


def _is_open_request(data: ArtifactData, request_id: str) -> bool:
    return request_id in data.requests and data.requests[request_id].status != "used"


def _approved_request(data: ArtifactData, request_id: str | None, target: Path) -> InstallRequest | None:
    for key, request in data.requests.items():
        if request_id in (None, key) and request.status == "approved" and request.target == str(target):
            return request
    return None


def _file_request(data: ArtifactData, target: Path) -> str:
    request_id = f"req-{os.urandom(4).hex()}"
    data.requests[request_id] = InstallRequest(status="pending", target=str(target), at=timestamp())
    return request_id


def _caller_problems(data: ArtifactData) -> list[str]:
    if is_person() or verdicts.has_permit(data):
        return []
    return ["The caller is neither the builder nor a person at a terminal."]


def _verdict_problems(data: ArtifactData) -> list[str]:
    problems = []
    for judge in verdicts.JUDGES:
        verdict = verdicts.latest_verdict(data, judge)
        if verdict == "none":
            problems.append(f"The {judge} has given no verdict on this content.")
        elif verdict != "pass":
            problems.append(f"The {judge} has failed this content.")
    return problems


def _target_problems(artifact: Artifact, data: ArtifactData, target: Path) -> list[str]:
    if data.installed_files:
        return ["It is installed already."]
    paths = [target / name for name in artifact.installed_files()]
    real_target = target.parent.resolve() / target.name
    problems = [
        f"{path} would lie outside {target}." for path in paths if not path.resolve().is_relative_to(real_target)
    ]
    problems += [f"{path} exists, and would be replaced." for path in paths if os.path.lexists(path)]
    if problems:
        return problems

    workspace = Workspace()
    index = workspace.index(workspace.layout.pack_folder(str(target)).pack)
    existing = index.agents if artifact.kind == "agent" else index.callable
    if artifact.name in existing:
        return [f"{existing[artifact.name].place.path} has the same name, and would be hidden."]
    return []
