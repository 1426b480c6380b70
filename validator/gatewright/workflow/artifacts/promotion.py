"""Builds, approves, installs and rolls back artifacts. Nothing is installed on anybody's word."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from gatewright.atomic import write_atomically
from gatewright.errors import RefusedError, UsageError
from gatewright.workflow.actor import IN_A_TERMINAL, Actor, is_person
from gatewright.workflow.artifacts import provenance, verdicts
from gatewright.workflow.artifacts.content import Artifact, freeze, load_frozen, read_files
from gatewright.workflow.artifacts.destination import Destination
from gatewright.workflow.git.snapshot import has_hash, text_hash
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


def request_problems(data: ArtifactData, request_id: str, destination: Destination) -> list[str]:
    """Why approving would be in vain. The content is frozen, but the verdicts and the project are not."""
    problems = _verdict_problems(data) + destination.problems()
    if not problems and not _fits(data.requests[request_id], destination):
        return ["The installed version has changed since it was requested. The builder must ask again."]
    return problems


def approve(repository: Repository, state: State, request_id: str, actor: Actor, git_identity: str) -> tuple[str, str]:
    """Within a transaction. With no id, it is the one request that waits. Returns its id and its artifact's."""
    request_id, artifact_id = verdicts.choose_request(state, request_id)
    data = state.artifacts[artifact_id]
    request = data.requests[request_id]
    destination = Destination(load_frozen(repository, artifact_id), Path(request.target), state)
    problems = request_problems(data, request_id, destination)
    if problems:
        raise RefusedError("\n".join([f"{request_id} is not approved.", *problems]))
    request.status = "approved"
    request.at = timestamp()
    request.by = actor.name
    request.git_identity = git_identity
    if actor.is_unattended:
        request.how = "unattended"
    else:
        request.how = "typed" if actor.session else IN_A_TERMINAL
    return request_id, artifact_id


def install(repository: Repository, artifact_id: str, request_id: str | None, target: Path) -> list[Path]:
    """`target` is a `.claude` folder. If only the person's approval is lacking, this files the request for it."""
    with store.transaction(repository) as state:
        data = stored_data(state, artifact_id)
        artifact = load_frozen(repository, artifact_id)
        destination = Destination(artifact, target, state)
        problems = _caller_problems(data) + _verdict_problems(data) + content_problems(artifact)
        problems += destination.problems()
        if request_id and not _is_open_request(data, request_id):
            problems.append(f"{request_id} is not an open request for this artifact.")
        if problems:
            raise RefusedError("\n".join([f"{artifact_id} is not installed.", *problems]))

        data.permit_expires = 0
        approved = _approved_request(data, request_id, destination)
        if approved:
            # This is stored before the files are written, so that an install that is cut short can be rolled back.
            _keep_earlier_version(repository, destination)
            approved.status = "used"
            data.status = "installed"
            data.target = str(target)
            data.replaces = destination.earlier_id
            data.was_started = False
            data.installed_files = {name: text_hash(content) for name, content in destination.new_files.items()}
        else:
            request_id = _file_request(state, data, destination)
    if not approved:
        raise RefusedError(
            f"{artifact_id} is not installed: it needs the person's approval. They are shown the request when the "
            f"turn ends, or by `gatewright status`, and can type `/orchestrate approve {request_id}`."
        )
    provenance.write(str(target), _provenance_of(artifact, data, approved))
    for name in destination.earlier_files:
        (target / name).unlink()
        _remove_empty_folders(target, name)
    for name, content in destination.new_files.items():
        write_atomically(target / name, content, 0o755 if content.startswith(b"#!") else None)
    return [target / name for name in [*destination.new_files, destination.provenance_file]]


def roll_back(repository: Repository, artifact_id: str) -> tuple[str, list[Path]]:
    """Returns the id of the version that is restored, if any, and the files that are kept as someone changed them."""
    with store.transaction(repository) as state:
        data = stored_data(state, artifact_id)
        earlier_folder = _earlier_folder(repository, artifact_id)
        problems = _caller_problems(data) + _rollback_problems(artifact_id, data, earlier_folder)
        if problems:
            raise RefusedError("\n".join([f"{artifact_id} is not rolled back.", *problems]))
        kept = _remove_installed_files(data)
        restored = data.replaces
        if restored:
            kept += _restore(earlier_folder, Path(data.target))
        data.status = "rolled back"
        data.installed_files = {}
        data.replaces = ""
        data.permit_expires = 0
    shutil.rmtree(earlier_folder, ignore_errors=True)
    return restored, list(dict.fromkeys(kept))


def _provenance_of(artifact: Artifact, data: ArtifactData, request: InstallRequest) -> provenance.Provenance:
    return provenance.Provenance(
        version=provenance.FORMAT_VERSION,
        id=artifact.id,
        kind=artifact.kind,
        name=artifact.name,
        capabilities=artifact.declared,
        files=data.installed_files,
        verdicts=provenance.shared_verdicts(data.verdicts),
        approval=provenance.Approval(by=request.git_identity, at=request.at, how=request.how),
        replaces=data.replaces,
    )


def _earlier_folder(repository: Repository, artifact_id: str) -> Path:
    """Where the files are kept that this artifact replaced. They may have come from another clone."""
    return Path(repository.state_dir, "replaced", artifact_id)


def _keep_earlier_version(repository: Repository, destination: Destination) -> None:
    folder = _earlier_folder(repository, destination.artifact.id)
    shutil.rmtree(folder, ignore_errors=True)
    if not destination.earlier_id:
        return
    for name in [*destination.earlier_files, destination.provenance_file]:
        if (destination.target / name).is_file():
            _copy(destination.target / name, folder / name)


def _rollback_problems(artifact_id: str, data: ArtifactData, earlier_folder: Path) -> list[str]:
    if not data.installed_files:
        return ["It is not installed."]
    found = provenance.read(data.target, data.kind, data.name)
    if found and found.id not in (artifact_id, data.replaces):
        return [f"{found.id} has taken its place."]
    if data.replaces and not earlier_folder.is_dir():
        return [f"The copy of {data.replaces} has gone from {earlier_folder}. Restore that version with git."]
    return []


def _remove_installed_files(data: ArtifactData) -> list[Path]:
    """Returns those that are kept."""
    target = Path(data.target)
    kept = []
    for name, installed_hash in data.installed_files.items():
        path = target / name
        if path.is_file() and has_hash(path.read_bytes(), installed_hash):
            path.unlink()
            _remove_empty_folders(target, name)
        elif path.exists():
            kept.append(path)
    provenance_file = provenance.file_name(data.kind, data.name)
    (target / provenance_file).unlink(missing_ok=True)
    _remove_empty_folders(target, provenance_file)
    return kept


def _restore(earlier_folder: Path, target: Path) -> list[Path]:
    """Returns the paths that something else has taken, which stays."""
    taken = []
    for source in sorted(path for path in earlier_folder.rglob("*") if path.is_file()):
        path = target / source.relative_to(earlier_folder)
        if os.path.lexists(path):
            taken.append(path)
        else:
            _copy(source, path)
    return taken


def _copy(source: Path, path: Path) -> None:
    write_atomically(path, source.read_bytes(), source.stat().st_mode & 0o777)


def _remove_empty_folders(target: Path, name: str) -> None:
    with suppress(OSError):
        for folder in Path(name).parents:
            (target / folder).rmdir()


def _is_open_request(data: ArtifactData, request_id: str) -> bool:
    return request_id in data.requests and data.requests[request_id].status != "used"


def _fits(request: InstallRequest, destination: Destination) -> bool:
    """Whether installing would do what the request showed."""
    return request.target == str(destination.target) and request.replaces == destination.earlier_id


def _approved_request(data: ArtifactData, request_id: str | None, destination: Destination) -> InstallRequest | None:
    for key, request in data.requests.items():
        if request_id in (None, key) and request.status == "approved" and _fits(request, destination):
            return request
    return None


def _file_request(state: State, data: ArtifactData, destination: Destination) -> str:
    """Only one version can be installed, so a new request withdraws any that waits for the same name."""
    pending = verdicts.pending_request(data)
    if pending and _fits(data.requests[pending], destination):
        return pending
    for request_id, artifact_id in verdicts.pending_requests(state).items():
        other = state.artifacts[artifact_id]
        if (other.kind, other.name) == (data.kind, data.name):
            del other.requests[request_id]
    request_id = f"req-{os.urandom(4).hex()}"
    data.requests[request_id] = InstallRequest(
        status="pending", target=str(destination.target), at=timestamp(), replaces=destination.earlier_id
    )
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
