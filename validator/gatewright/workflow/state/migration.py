"""Takes version 1 of the state into the present one. It had a file for each workflow in each worktree."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress

from gatewright.atomic import write_atomically
from gatewright.config import Config
from gatewright.errors import DamagedError
from gatewright.workflow.git import history
from gatewright.workflow.git.snapshot import ABSENT, Snapshot, content_hash, sha256
from gatewright.workflow.git.status import Status
from gatewright.workflow.model import Json, Model, field
from gatewright.workflow.repository import Repository, safe_file_name
from gatewright.workflow.state.approved_text import cited_files
from gatewright.workflow.state.definition import Definition
from gatewright.workflow.state.definition_files import freeze, load_definition
from gatewright.workflow.state.documents import RunDocuments
from gatewright.workflow.state.files import MOVED_NOTICE, is_moved_notice, read_versioned, reporting_damage
from gatewright.workflow.state.models import (
    Approval,
    ArtifactData,
    BaseRunData,
    LogEntry,
    OrchestrationData,
    RunData,
    RunStatus,
    State,
    TrailEntry,
)
from gatewright.workflow.state.slugs import slug_of
from gatewright.workflow.state.snapshots import keep_in_memory, save_snapshot
from gatewright.workflow_registry import ORCHESTRATE

_RENAMED_LOG_KEYS = {"step": "stop", "strays": "out_of_turn"}

_Save = Callable[[Snapshot], str]


class _OldFeature(Model):
    description: str
    status: RunStatus
    session: str
    root: str
    folder: str
    spec: str
    tree: str
    approvals: dict[str, Approval]
    checks: list[str]
    log: list[Json]


class _OldFeatures(Model):
    features: dict[str, _OldFeature]


class _OldOrchestration(Model):
    goal: str
    status: RunStatus
    session: str
    root: str = "."
    leads: bool = True
    trail: list[Json]


class _OldOrchestrations(Model):
    runs: dict[str, _OldOrchestration]
    artifacts: dict[str, ArtifactData] = field(factory=dict)


def add_version_1(repository: Repository, paths: list[str], state: State, *, on_disk: bool) -> None:
    """Unless it is `on_disk`, nothing is written."""
    save = save_snapshot if on_disk else keep_in_memory
    for path in paths:
        if is_moved_notice(path):
            continue
        folder = os.path.dirname(path)
        worktree = repository
        if repository.worktree and folder == repository.state_dir:  # these are the main worktree's runs
            worktree = Repository(os.path.dirname(repository.common_dir))
        data = read_versioned(path, 1)
        with reporting_damage(path):
            if path.endswith("features.json"):
                _add_features(worktree, _OldFeatures.from_json(data), folder, state, save)
            else:
                _add_orchestrations(worktree, _OldOrchestrations.from_json(data), state)
                if on_disk:
                    _copy_artifacts(folder, repository.state_dir)


def set_aside(paths: list[str], unseen_sessions: set[str]) -> None:
    """Keep the old files under another name, once the new state is saved.

    `unseen_sessions` are held, and may still have only the old hook. That would take a missing file for no run at all.
    """
    unseen_names = {safe_file_name(session) for session in unseen_sessions}
    for path in paths:
        if not is_moved_notice(path):
            shutil.copyfile(path, path.removesuffix(".json") + ".v1.json")
        sessions = os.path.join(os.path.dirname(path), "sessions")
        suffix = "." + os.path.basename(path).removesuffix(".json")
        markers = []
        with suppress(OSError):
            markers = [name for name in os.listdir(sessions) if name.endswith(suffix)]
        kept = [name for name in markers if name.removesuffix(suffix) in unseen_names]
        if kept:
            write_atomically(path, MOVED_NOTICE)
        else:
            os.unlink(path)
        for name in set(markers) - set(kept):
            os.unlink(os.path.join(sessions, name))

    # A linked worktree's own folder has served its purpose once no old file is left in it.
    for folder in {os.path.dirname(path) for path in paths}:
        is_in_use = any(os.path.exists(path) for path in paths if os.path.dirname(path) == folder)
        if not is_in_use and not os.path.exists(os.path.join(folder, "state.json")):
            shutil.rmtree(os.path.join(folder, "sessions"), ignore_errors=True)


def _origin_id(worktree: Repository, slug: str, first_entries: list[Json]) -> str:
    """Identifies an old run, so that a migration that was cut short does not add it twice."""
    return sha256(ascii([worktree.worktree, slug, first_entries]).encode())[:16]


def _is_migrated(state: State, origin: str) -> bool:
    return any(run.migrated_from == origin for run in state.runs.values())


def _add(state: State, run: BaseRunData) -> None:
    while f"{run.workflow}/{run.slug}" in state.runs:
        run.slug += "-2"
    state.runs[f"{run.workflow}/{run.slug}"] = run


def _held_sessions(old: _OldFeature | _OldOrchestration) -> list[str]:
    if old.session and old.status == "running":
        return [old.session]
    return []


def _add_features(worktree: Repository, old_state: _OldFeatures, folder: str, state: State, save: _Save) -> None:
    for slug, old in old_state.features.items():
        origin = _origin_id(worktree, slug, old.log[:1])
        if _is_migrated(state, origin):
            continue
        run = _feature_without_snapshots(worktree, slug, old)
        run.migrated_from = origin
        _add(state, run)
        _FeatureSnapshots(worktree, folder, old, run, save).convert()


def _feature_without_snapshots(worktree: Repository, slug: str, old: _OldFeature) -> RunData:
    spec_numbers = []
    if old.spec:
        spec_numbers.append(os.path.basename(old.spec).partition("-")[0])
    log = [_log_entry(entry) for entry in old.log]
    return RunData(
        workflow="feature",
        command="/feature",
        prefix="",
        lacks_prefix=True,
        can_witness=False,
        slug=slug,
        description=old.description,
        status=old.status,
        sessions=_held_sessions(old),
        last_sessions=_held_sessions(old),
        worktree=worktree.worktree,
        top=worktree.top,
        root=old.root,
        definition=_feature_definition(worktree, old),
        log=log,
        approvals={},
        evidence={},
        checks=old.checks,
        are_checks_frozen=any(entry.event == "approved" and entry.stop == "plan" for entry in log),
        rule_levels={},
        spec_numbers=spec_numbers,
        history=history.starting_position(worktree, Status(worktree)),
        start_snapshot="",
        turn_snapshot="",
        last_stop_snapshot="",
        work_paths=[],
        forbidden_edits=[],
        undoable_edits=[],
        early_commits=[],
        session_worktrees={},
        documents_left_behind={},
    )


def _log_entry(old: Json) -> LogEntry:
    return LogEntry.from_json({_RENAMED_LOG_KEYS.get(key, key): value for key, value in old.items() if value})


def _feature_definition(worktree: Repository, old: _OldFeature) -> Definition:
    specs, _, slug = old.folder.rpartition("/features/")
    config = Config(project={"specs": os.path.relpath(specs, old.root)})
    definition = freeze(load_definition("feature", worktree), slug, config)
    for stop in definition.stops:  # the run finishes on the terms that it began on
        stop.needs = [need for need in stop.needs if need == "checks"]
    return definition


class _FeatureSnapshots:
    """Version 1 saved the whole tree at each approval. The present one saves the start, and then only the work."""

    def __init__(self, worktree: Repository, folder: str, old: _OldFeature, run: RunData, save: _Save) -> None:
        self.save = save
        self.worktree = worktree
        self.folder = folder
        self.old = old
        self.run = run
        self.documents = RunDocuments(worktree, run)
        first_tree = old.approvals["brief"].work_snapshot if "brief" in old.approvals else old.tree
        self.start = self._load(first_tree)

    def convert(self) -> None:
        run = self.run
        run.start_snapshot = self.save(self.start)
        run.turn_snapshot = self.save(self._load(self.old.tree))
        run.last_stop_snapshot = self._save_work_in(self.old.tree)
        if run.are_checks_frozen and run.status != "finished":  # it has come to the code, and may have made commits
            run.history.base = self.start.base
            run.history.head = self.start.base
            run.history.mark = None  # so every unpublished commit since the base counts as the run's own
        for name, approval in self.old.approvals.items():
            folders = [self.documents.root, self.worktree.top]
            approval.cited_files = cited_files(self.worktree, folders, approval.text or "")
            approval.work_snapshot = self._save_work_in(approval.work_snapshot)
            run.approvals[name] = approval

    def _save_work_in(self, tree_name: str) -> str:
        tree = self._load(tree_name)
        files = {}
        for name, content in tree.files.items():
            is_document = self.documents.owning_stop(self.worktree.absolute(name)) is not None
            if content != self.start.files.get(name) and not is_document:
                files[name] = content
        # What was done to a file can be worked out only while the file is still as it was.
        intact = {name: content for name, content in files.items() if content == content_hash(self.worktree, name)}
        patches = Snapshot(self.worktree, tree.base, intact).patches
        return self.save(Snapshot(self.worktree, tree.base, files, patches))

    def _load(self, tree_name: str) -> Snapshot:
        if self.old.status == "finished":
            return Snapshot(self.worktree, "", {})
        path = os.path.join(self.folder, "trees", f"{tree_name}.json")
        try:
            with open(path, "rb") as file:
                stored = json.load(file)
            files = {name: self._present_hash(name, old_hash) for name, old_hash in stored["files"].items()}
            return Snapshot(self.worktree, stored["head"], files)
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            raise DamagedError(f"{path} is missing or damaged. Move features.json away to start afresh.") from None

    def _present_hash(self, name: str, old_hash: str) -> str:
        """The present kind of hash for a file that is as version 1 saw it. Any other keeps the old, and so differs."""
        if old_hash in _version_1_hashes(os.path.join(self.worktree.top, name)):
            return content_hash(self.worktree, name)
        return old_hash


def _version_1_hashes(path: str) -> list[str]:
    """Each way in which version 1 could have described this file."""
    if not os.path.lexists(path):
        return [ABSENT]
    if os.path.isdir(path):
        return ["folder"]
    status = os.lstat(path)
    hashes = [f"{status.st_size} bytes at {status.st_mtime_ns}"]
    with suppress(OSError), open(path, "rb") as file:
        hashes.append(sha256(file.read())[:20])
    return hashes


def _add_orchestrations(worktree: Repository, old_state: _OldOrchestrations, state: State) -> None:
    for number, old in old_state.runs.items():
        slug = slug_of(old.goal) or ORCHESTRATE
        origin = _origin_id(worktree, slug, [{"number": number}, *old.trail[:1]])
        if _is_migrated(state, origin):
            continue
        trail = [TrailEntry.from_json(entry) for entry in old.trail]
        run = OrchestrationData(
            workflow=ORCHESTRATE,
            command=f"/{ORCHESTRATE}",
            prefix="",
            lacks_prefix=True,
            can_witness=False,
            slug=slug,
            description=old.goal,
            status=old.status,
            sessions=_held_sessions(old),
            last_sessions=_held_sessions(old),
            worktree=worktree.worktree,
            top=worktree.top,
            root=old.root,
            definition=Definition(stops=[]),
            log=[LogEntry(at=entry.at, event="started", by="the person") for entry in trail[:1]],
            migrated_from=origin,
            main_agent_is_planner=old.leads,
            trail=trail,
        )
        _add(state, run)
    state.artifacts = old_state.artifacts | state.artifacts


def _copy_artifacts(old_folder: str, state_dir: str) -> None:
    artifacts = os.path.join(old_folder, "artifacts")
    if old_folder == state_dir or not os.path.isdir(artifacts):
        return
    for name in os.listdir(artifacts):
        with suppress(FileExistsError):
            shutil.copytree(os.path.join(artifacts, name), os.path.join(state_dir, "artifacts", name))
