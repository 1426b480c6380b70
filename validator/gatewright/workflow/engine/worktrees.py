"""A run follows its conversation into another worktree, unless that would leave its work behind."""

import os

from gatewright.atomic import write_atomically
from gatewright.workflow.engine import record_file
from gatewright.workflow.events import Event
from gatewright.workflow.git import history
from gatewright.workflow.git.snapshot import Snapshot, content_hash
from gatewright.workflow.git.status import Status
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.definition import Stop
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import save_snapshot
from gatewright.workflow.state.work import Work


def follow(event: Event, run: Run) -> None:
    here = event.repository
    with run.transaction():
        run.data.session_worktrees[event.session] = here.top
    if not here.is_same_repository(run.repository):
        message = (
            f"{run.slug} is still under way in this conversation. Its files are in {run.repository.top}, not here."
        )
        run.announcements.append(message)
    elif run.repository.worktree != run.data.worktree:
        _move(run, here, [])
        message = f"the worktree of {run.slug} has gone. It is now in {here.top}, with its approved documents."
        run.announcements.append(message)
    elif here.top != run.repository.top:
        move_if_work_is_there(run, here)


def move_if_work_is_there(run: Run, destination: Repository) -> None:
    source = run.repository
    work = {}
    if run.has_reached_the_code:
        work = Work(run).snapshot.files
    if any(content_hash(destination, name) != content for name, content in work.items()):
        run.announcements.append(
            f"{run.slug} stays in {source.top}, where its work is, and approvals apply there. To move it "
            f"here, bring that work to {destination.top} and type `{run.command} resume`."
        )
        return
    _move(run, destination, list(work))
    message = f"{run.slug} has moved to {destination.top}."
    if run.data.documents_left_behind:
        message += f" Its documents were copied from {source.top}."
    run.announcements.append(message)


def _move(run: Run, destination: Repository, work_paths: list[str]) -> None:
    status = Status(destination)
    left_behind = _copy_documents(run, destination, status)

    # The run's own commits are looked for afresh under the new HEAD.
    position = history.starting_position(destination, status)
    position.own_commits = run.data.history.own_commits
    position.base = ""
    position = history.advance(destination, position, status, is_own=lambda commit: False)

    tree = Snapshot.take(destination, status, position.base)
    persons_edits = {name: content for name, content in tree.files.items() if name not in work_paths}
    with run.transaction():
        data = run.data
        data.worktree = destination.worktree
        data.top = destination.top
        data.history = position
        data.start_snapshot = save_snapshot(Snapshot(destination, position.base, persons_edits))
        data.turn_snapshot = save_snapshot(tree)
        data.forbidden_edits = []
        data.undoable_edits = []
        data.documents_left_behind.update(left_behind)
        if not work_paths:
            data.last_stop_snapshot = save_snapshot(Snapshot(destination, position.base, {}))
        run.log("moved", "the conversation")
    record_file.refresh(run)


def _copy_documents(run: Run, destination: Repository, status: Status) -> dict[str, str]:
    """Returns the hash of each document that stays behind, by its path.

    A file at the destination is replaced only if git has it, or if it is a copy that this run left there.
    """
    source = run.repository
    is_source_gone = source.top == destination.top
    left_behind = {}
    for path, stop in _documents_to_copy(run, with_companions=not is_source_gone).items():
        name = source.relative(path)
        target = os.path.join(destination.top, name)
        hash_when_left = run.data.documents_left_behind.get(target)
        is_someone_elses = name in status.dirty and content_hash(destination, name) != hash_when_left
        if is_someone_elses or not source.contains(path):
            continue
        approval = run.data.approvals.get(stop.name)
        if not is_source_gone and os.path.isfile(path):
            with open(path, "rb") as file:
                write_atomically(target, file.read())
            left_behind[os.path.join(source.top, name)] = content_hash(source, name)
        elif approval and approval.text and (hash_when_left or not os.path.exists(target)):
            write_atomically(target, approval.text.encode())
    return left_behind


def _documents_to_copy(run: Run, *, with_companions: bool) -> dict[str, Stop]:
    documents = {run.documents.path(stop): stop for stop in run.stops if run.documents.path(stop)}
    if with_companions:
        for name in Status(run.repository).untracked:
            path = run.repository.absolute(name)
            owner = run.documents.owning_stop(path)
            if owner:
                documents[path] = owner
    return documents
