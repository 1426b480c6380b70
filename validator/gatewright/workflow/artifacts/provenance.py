"""The file that is committed with an installed artifact: its files, its verdicts and who approved it.

It is how every clone knows which version is installed. schema/provenance.schema.json describes it for other programs.
"""

import json
import os
import re
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.errors import DamagedError
from gatewright.workflow.model import Model
from gatewright.workflow.state.files import read_versioned, reporting_damage
from gatewright.workflow.state.models import ArtifactData, ArtifactVerdict

FORMAT_VERSION = 1
FOLDER = "provenance"
"""Within `.claude`, where no host loads anything."""

_FILE_NAME = r"(agent|skill)-([a-z0-9-]+)\.json"


class Verdict(Model):
    by: str
    result: str
    at: str


class Approval(Model):
    by: str
    """A git identity."""
    at: str
    how: str


class Provenance(Model):
    version: int
    id: str
    kind: str
    name: str
    capabilities: list[str]
    files: dict[str, str]
    """The SHA-256 of each file with LF for its line ends, by its path within `.claude`."""
    verdicts: list[Verdict]
    approval: Approval
    replaces: str = ""


def file_name(kind: str, name: str) -> str:
    """Its path within `.claude`."""
    return f"{FOLDER}/{kind}-{name}.json"


def names_in(target: str) -> list[tuple[str, str]]:
    """The kind and the name of each artifact that has such a file. `target` is a `.claude` folder."""
    try:
        files = sorted(os.listdir(os.path.join(target, FOLDER)))
    except OSError:
        return []
    matches = [re.fullmatch(_FILE_NAME, file) for file in files]
    return [(match[1], match[2]) for match in matches if match]


def read(target: str, kind: str, name: str) -> Provenance | None:
    path = os.path.join(target, file_name(kind, name))
    try:
        data = read_versioned(path, FORMAT_VERSION) if os.path.isfile(path) else None
    except OSError as error:
        raise DamagedError(f"{path} cannot be read: {error.strerror}.") from None
    if data is None:
        return None
    with reporting_damage(path):
        found = Provenance.from_json(data)
        # Anyone may have written the file, and an update removes the files that it lists.
        if (found.kind, found.name) != (kind, name) or not all(_is_own_file(kind, name, each) for each in found.files):
            raise ValueError("it names what is not its artifact's")
    return found


def write(target: str, provenance: Provenance) -> None:
    path = os.path.join(target, file_name(provenance.kind, provenance.name))
    write_atomically(path, json.dumps(provenance.to_json(), indent=2).encode() + b"\n")


def shared_verdicts(verdicts: list[ArtifactVerdict]) -> list[Verdict]:
    """Without the host's ids for its agents, which mean nothing in another clone."""
    return [Verdict(by=verdict.by, result=verdict.result, at=verdict.at) for verdict in verdicts]


def update_verdicts(artifact_id: str, data: ArtifactData) -> None:
    """For a verdict that comes after the installation, as a smoke test's does."""
    found = read(data.target, data.kind, data.name) if data.installed_files else None
    if found and found.id == artifact_id:
        found.verdicts = shared_verdicts(data.verdicts)
        write(data.target, found)


def successor(artifact_id: str, data: ArtifactData) -> str:
    """The id of the version that has taken this one's place, whether it was installed here or was pulled, or ""."""
    with suppress(DamagedError):  # `status` and `install` report that, and it must not end a hold
        found = read(data.target, data.kind, data.name) if data.installed_files else None
        if found and found.id != artifact_id:
            return found.id
    return ""


def is_in_place(artifact_id: str, data: ArtifactData) -> bool:
    return bool(data.installed_files) and not successor(artifact_id, data)


def summary(provenance: Provenance) -> str:
    latest = {verdict.by: verdict.result for verdict in provenance.verdicts}
    verdicts = ", ".join(f"{by} {result}" for by, result in latest.items())
    approval = provenance.approval
    return (
        f"{provenance.kind.capitalize()} {provenance.name} {provenance.id}: installed; {verdicts}; "
        f"approved {approval.at} by {approval.by}, {approval.how}."
    )


def summary_of(target: str, kind: str, name: str) -> str:
    """Or else what is wrong with the file."""
    try:
        found = read(target, kind, name)
    except DamagedError as error:
        return str(error)
    return summary(found) if found else ""


def _is_own_file(kind: str, name: str, path: str) -> bool:
    if re.search(r"[\\\0]", path) or {"", ".", ".."} & set(path.split("/")):
        return False
    if kind == "skill":
        return path.startswith(f"skills/{name}/")
    return path == f"agents/{name}.md" or path.startswith(f"agent-files/{name}/")
