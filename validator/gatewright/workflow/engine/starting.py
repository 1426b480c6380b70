"""Makes a new run."""

import os
from itertools import count
from typing import NamedTuple

from gatewright.config import FILE_NAME, Config
from gatewright.errors import RefusedError
from gatewright.workflow.actor import Actor
from gatewright.workflow.checking import load_profile, profile_root
from gatewright.workflow.engine import holds
from gatewright.workflow.engine.given_document import named_file
from gatewright.workflow.engine.numbering import assign_spec_number
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.git import history
from gatewright.workflow.git.position import HistoryPosition
from gatewright.workflow.git.snapshot import Snapshot
from gatewright.workflow.git.status import Status
from gatewright.workflow.plans.issues import issue_of
from gatewright.workflow.plans.kept import stored_names
from gatewright.workflow.plans.task_lists import Plan, PlanTask, reference_to
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import record, store
from gatewright.workflow.state.definition import NUMBER, Definition, Stop
from gatewright.workflow.state.definition_files import freeze, load_definition
from gatewright.workflow.state.documents import shared_record_folder, usual_record_folder
from gatewright.workflow.state.models import OrchestrationData, RunData, State, TaskReference, TrailEntry, Unattended
from gatewright.workflow.state.originals import keep_uncommitted_files
from gatewright.workflow.state.runs import AnyRun, Orchestration, Run
from gatewright.workflow.state.slugs import slug_of
from gatewright.workflow.state.snapshots import save_snapshot
from gatewright.workflow.wording import timestamp, without_machine_paths
from gatewright.workflow_registry import ORCHESTRATE, full_name

_MAX_DESCRIPTION = 2000


class Installation(NamedTuple):
    """Through what a run's verbs are given."""

    command: str
    prefix: str
    can_witness: bool

    @classmethod
    def of(cls, event: Event) -> "Installation":
        return cls(f"/{event.typed_command}", event.prefix, event.can_witness)

    @classmethod
    def last_used_by(cls, run: AnyRun) -> "Installation":
        return cls(run.command, run.data.prefix, run.data.can_witness)


class _Goal(NamedTuple):
    request: str
    stem: str
    """Of the run's name."""
    task: TaskReference | None
    unattended: Unattended | None = None


def start_task(
    repository: Repository,
    installation: Installation,
    actor: Actor,
    plan: Plan,
    task: PlanTask,
    *,
    workflow: str = "implement",
    variant: str = "",
    document: str = "",
    remark: str = "",
    reply: Reply | None = None,
    unattended: Unattended | None = None,
) -> Run:
    """A run of one task of a plan, whether or not the task is ready. It is paused if the actor has no conversation."""
    reference = reference_to(repository, plan, task)
    reference.issue = issue_of(repository, plan, task)
    request = f"{task.text}\n\nThe person added: {remark}" if remark else task.text
    goal = _Goal(request, task.slug, reference, unattended)
    return _start(repository, installation, workflow, goal, document, actor, reply or Reply(), variant)


def start_run(
    event: Event, workflow: str, description: str, document: str, actor: Actor, reply: Reply, *, variant: str
) -> Run:
    """`document` is the path of one that the person gave for the first stop, or ""."""
    repository = event.repository
    request = description[:_MAX_DESCRIPTION] or repository.relative(document) or workflow
    goal = _Goal(request, _slug_stem(repository, workflow, description, document), None)
    return _start(repository, Installation.of(event), workflow, goal, document, actor, reply, variant)


def _start(
    repository: Repository,
    installation: Installation,
    workflow: str,
    goal: _Goal,
    document: str,
    actor: Actor,
    reply: Reply,
    variant: str,
) -> Run:
    root = str(profile_root(repository))
    config = load_profile(repository)
    definition = load_definition(workflow, repository, variant)
    _require_checks(definition.stops[0], config, installation, variant)
    if document:
        definition = _with_given_document(definition, os.path.relpath(document, root))
    status = Status(repository)
    tree = Snapshot.take(repository, status, status.head)
    tree_snapshot = save_snapshot(tree)
    keep_uncommitted_files(tree, tree_snapshot)
    # A plan's file may be yet to be saved, or be only on the default branch.
    plan_names = stored_names(repository)
    if goal.task:
        plan_names.append(goal.task.plan.lower())

    with store.transaction(repository) as state:
        slug = _slug_without_files(state, workflow, goal.stem, definition, root, config, plan_names)
        data = new_run_data(
            repository,
            installation,
            workflow=workflow,
            slug=slug,
            root=root,
            definition=freeze(definition, slug, config),
            history=history.starting_position(repository, status),
            start_snapshot=tree_snapshot,
        )
        data.description = goal.request
        data.task = goal.task
        data.unattended = goal.unattended
        data.variant = variant
        data.checks = config.checks
        # Rule levels that are not committed could be the agent's own, written to get a document past its check.
        if repository.relative(os.path.join(config.folder, "gatewright.yaml")) not in status.dirty:
            data.rule_levels = config.rules
        state.runs[f"{workflow}/{slug}"] = data
        run = Run(repository, state, f"{workflow}/{slug}")
        assign_spec_number(run)
        run.log("started", actor.name)
        take_conversation(run, actor.session, actor, reply)
    return run


def new_run_data(
    repository: Repository,
    installation: Installation,
    *,
    workflow: str,
    slug: str,
    root: str,
    definition: Definition,
    history: HistoryPosition,
    start_snapshot: str,
) -> RunData:
    """A run at its first stop, which holds no conversation and has no checks yet."""
    return RunData(
        id=os.urandom(8).hex(),
        workflow=workflow,
        command=installation.command,
        prefix=installation.prefix,
        can_witness=installation.can_witness,
        slug=slug,
        description=slug,
        status="running",
        sessions=[],
        last_sessions=[],
        worktree=repository.worktree,
        top=repository.top,
        root=os.path.relpath(root, repository.top),
        definition=definition,
        log=[],
        approvals={},
        evidence={},
        checks=[],
        are_checks_frozen=bool(definition.stops[0].may_write),
        rule_levels={},
        spec_numbers=[],
        history=history,
        start_snapshot=start_snapshot,
        turn_snapshot=start_snapshot,
        last_stop_snapshot=save_snapshot(Snapshot(repository, history.base, {})),
        work_paths=[],
        forbidden_edits=[],
        undoable_edits=[],
        early_commits=[],
        session_worktrees={},
        documents_left_behind={},
    )


def start_orchestration(event: Event, goal: str, actor: Actor, reply: Reply) -> Orchestration:
    repository = event.repository
    root = profile_root(repository)
    with store.transaction(repository) as state:
        slug = _free_slug(state, ORCHESTRATE, _slug_stem(repository, ORCHESTRATE, goal, ""))
        state.runs[f"{ORCHESTRATE}/{slug}"] = OrchestrationData(
            workflow=ORCHESTRATE,
            command=f"/{event.typed_command or event.prefix + ORCHESTRATE}",
            prefix=event.prefix,
            can_witness=event.can_witness,
            slug=slug,
            description=goal[:_MAX_DESCRIPTION] or ORCHESTRATE,
            status="running",
            sessions=[],
            last_sessions=[],
            worktree=repository.worktree,
            top=repository.top,
            root=os.path.relpath(root, repository.top),
            definition=load_definition(ORCHESTRATE, repository),
            log=[],
            main_agent_is_planner=not event.agent_id,
            trail=[TrailEntry(at=timestamp(), event="started")],
        )
        run = Orchestration(repository, state, f"{ORCHESTRATE}/{slug}")
        run.log("started", actor.name)
        take_conversation(run, actor.session, actor, reply)
    return run


def take_conversation(run: AnyRun, session: str, actor: Actor, reply: Reply) -> None:
    """Within a transaction: hold a conversation, and pause any run that held it and cannot share it."""
    for other in holds.hold(run, session):
        other.log("paused", actor.name)
        reply.for_person.append(f"Gatewright: {other.slug} is paused. `{other.command} resume {other.slug}` returns.")
    run.data.last_sessions = list(run.data.sessions)


def _require_checks(first_stop: Stop, config: Config, installation: Installation, variant: str) -> None:
    """Where the code opens at once the checks are fixed at once, so listing them after the work would come too late."""
    if config.checks or not (first_stop.refuses_empty and first_stop.may_write and "checks" in first_stop.needs):
        return
    command = full_name(installation.command, variant)
    how = f"Type `/{installation.prefix}project-profile`, or run `gatewright init` in a terminal and try what it lists"
    if config.folder:
        how = f"List them under `project.checks` in {FILE_NAME}"
    message = f"nothing was started, as `{command}` rests on the project's checks, and none is listed. {how}."
    raise RefusedError(f"{message} Then type it again.")


def _slug_stem(repository: Repository, workflow: str, description: str, document: str) -> str:
    """A run that starts from a file is named after that file."""
    file_name = os.path.basename(document or named_file(repository, description)).removesuffix(".md")
    words = file_name or without_machine_paths(description, repository.top)
    return slug_of(words) or slug_of(workflow.replace(":", " "))


def _numbered(stem: str, number: int) -> str:
    if number == 1:
        return stem
    return f"{stem}-{number}"


def _free_slug(state: State, workflow: str, stem: str) -> str:
    slugs = (_numbered(stem, number) for number in count(1))
    return next(slug for slug in slugs if f"{workflow}/{slug}" not in state.runs)


def _slug_without_files(
    state: State, workflow: str, stem: str, definition: Definition, root: str, config: Config, plan_names: list[str]
) -> str:
    """A name that no run here has, and under which no run, perhaps someone else's, has left documents or a record."""
    own_stops = [stop for stop in definition.stops if "{slug}" in stop.document and NUMBER not in stop.document]
    number = 1
    while True:
        slug = _numbered(stem, number)
        frozen = freeze(definition, slug, config)
        names = [frozen.stops[stop.index].document for stop in own_stops]
        for folder in (
            usual_record_folder(frozen.stops, workflow, slug),
            shared_record_folder(config.specs, workflow, slug),
        ):
            names.append(os.path.join(folder, record.FILE_NAME))
        is_taken = any(os.path.lexists(os.path.join(root, name)) for name in names)
        takes_a_plans_file = slug in plan_names and any(os.path.basename(name) == f"{slug}.md" for name in names)
        if not is_taken and not takes_a_plans_file and f"{workflow}/{slug}" not in state.runs:
            return slug
        number += 1


def _with_given_document(definition: Definition, name: str) -> Definition:
    usual_name = definition.stops[0].document
    for stop in definition.stops:
        if stop.document == usual_name:
            stop.document = name
    return definition
