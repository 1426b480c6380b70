"""The plans that were given in a chat, and would be lost at /clear. Each has a file in the state's folder."""

import calendar
import json
import os
import time
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.errors import DamagedError
from gatewright.workflow.model import Model
from gatewright.workflow.plans.names import free_name
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.files import make_state_dir, read_versioned, reporting_damage

FORMAT_VERSION = 2

_VERSION_1_FILE = "last-plan.json"


class KeptPlan(Model):
    version: int
    name: str
    """It is empty for the one plan that version 1 kept."""
    kept_at: float
    text: str
    conversation: str = ""
    """The one whose /plan made it, and may still revise it."""


def read_kept(repository: Repository, problems: list[str]) -> list[KeptPlan]:
    """The newest is last. A file that cannot be read is added to `problems`, and hides no other plan."""
    paths = [_path(repository, name) for name in stored_names(repository)]
    found: list[KeptPlan] = []
    for path in [*paths, os.path.join(repository.state_dir, _VERSION_1_FILE)]:
        try:
            plan = _read(path)
        except DamagedError as error:
            problems.append(str(error))
            continue
        # A hook that is still installed may write version 1's file again, with a plan that `check` has kept.
        if plan and (plan.name or all(plan.text != other.text for other in found)):
            found.append(plan)
    return sorted(found, key=lambda plan: plan.kept_at)


def stored_names(repository: Repository) -> list[str]:
    try:
        names = os.listdir(_folder(repository))
    except OSError:
        return []
    return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))


def write_kept(repository: Repository, plan: KeptPlan) -> None:
    make_state_dir(repository)
    write_atomically(_path(repository, plan.name), json.dumps(plan.to_json()).encode())


def remove_kept(repository: Repository, plan: KeptPlan) -> None:
    os.unlink(_path(repository, plan.name) if plan.name else os.path.join(repository.state_dir, _VERSION_1_FILE))


def migrate_version_1(repository: Repository, plan: KeptPlan, name: str) -> None:
    plan.name = free_name(name, stored_names(repository))
    write_kept(repository, plan)
    with suppress(FileNotFoundError):  # a second installation's hook has just done the same
        os.unlink(os.path.join(repository.state_dir, _VERSION_1_FILE))


def close_revisions(repository: Repository, conversation: str) -> None:
    """Another /plan has begun in the conversation, and what that makes is a plan of its own."""
    for plan in read_kept(repository, []):
        if plan.conversation and plan.conversation == conversation:
            plan.conversation = ""
            write_kept(repository, plan)


def _read(path: str) -> KeptPlan | None:
    data = read_versioned(path, FORMAT_VERSION)
    if data is None:
        return None
    with reporting_damage(path):
        if data["version"] == 1:
            kept_at = calendar.timegm(time.strptime(data["at"], "%Y-%m-%dT%H:%M:%SZ"))
            data = {"version": FORMAT_VERSION, "name": "", "kept_at": kept_at, "text": data["text"]}
        return KeptPlan.from_json(data)


def _folder(repository: Repository) -> str:
    return os.path.join(repository.state_dir, "plans")


def _path(repository: Repository, name: str) -> str:
    return os.path.join(_folder(repository), f"{name}.json")
