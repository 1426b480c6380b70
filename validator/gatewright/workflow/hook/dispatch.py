"""Passes an event to the runs that it concerns.

Every held tool call comes through here, so what only some events need is imported when such an event arrives.
"""

import os
import time

from gatewright.errors import DamagedError, GatewrightError
from gatewright.workflow.commands import verbs
from gatewright.workflow.commands.declared import workflow_of
from gatewright.workflow.commands.permissions import needs_no_prompt
from gatewright.workflow.engine import driver
from gatewright.workflow.events import BEFORE_TOOL, END_OF_TURN, PROMPT, SESSION_START, Event, Reply
from gatewright.workflow.hook import conversations, missed_commands, tampering
from gatewright.workflow.hook.deduplication import is_first_to_see
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.event_files import remove_event_files
from gatewright.workflow.state.models import State, TaskReference
from gatewright.workflow.state.runs import AnyRun, Orchestration, Run, runs_holding
from gatewright.workflow_registry import ORCHESTRATE, PLANNER_AGENT, WATCHED

_SECONDS_TO_KEEP_UNUSED_FILES = 24 * 3600


def respond(event: Event) -> Reply:
    reply = Reply()
    try:
        _dispatch(event, reply)
    except DamagedError as error:
        reply.tell_both(f"Gatewright: {error} No approval is being enforced.")
    except ImportError as error:
        # The guard needs only the standard library, so what was held still is.
        problem = f"Gatewright cannot load its libraries with this Python ({error}), so it starts and approves nothing."
        reply.for_person.append(f"{problem} Run `gatewright install` again.")
        reply.skips_model_turn = bool(event.typed_command)
    except GatewrightError as error:
        if event.typed_command or event.name == BEFORE_TOOL:
            reply.refusal = f"Gatewright: {error}"
        else:
            reply.for_person.append(f"Gatewright cannot tell where the work stands, and approves nothing: {error}")
    return reply


def _dispatch(event: Event, reply: Reply) -> None:
    workflow = ""
    if event.invoked_command:
        workflow = workflow_of(event, event.invoked_command, store.read(conversations.holding_repository(event)))
    conversations.hold_fork(event, reply, must_decide=event.name == BEFORE_TOOL or bool(workflow))
    repository = conversations.holding_repository(event)
    was_held = event.has_session_marker("held")
    if event.may_concern_named_agent:
        from gatewright.workflow.hook import teammates

        teammates.identify(event, repository)
    if event.name == PROMPT:
        missed_commands.expect(event)

    runs = []
    if not event.typed_command:
        runs = _answer_other_event(event, repository, reply)
        if workflow and not any(run.workflow == workflow for run in runs):
            command = event.invoked_command
            reason = f"/{command} needs approvals in this project, so only the person starts it, by typing it."
            reply.refusal = f"Denied by Gatewright: {reason}"
    elif workflow:
        runs = _answer_typed_command(event, workflow, repository, reply)

    own_name = event.without_prefix(event.invoked_command)
    task = None
    if workflow or own_name == "blueprint":
        task = _give_named_task(event, runs, reply)
    _add_closing_lines(event, runs, reply)
    if not any(run.is_running for run in runs) and not reply.refusal:
        _follow_branch(event, reply, has_just_ended=was_held or bool(runs))
    if own_name in WATCHED or event.has_session_marker("watch"):
        from gatewright.workflow.hook import watch

        watch.handle(event, reply, task, is_held=any(isinstance(run, Run) and run.is_running for run in runs))


def _follow_branch(event: Event, reply: Reply, *, has_just_ended: bool) -> None:
    """With no run to hold it, a conversation may still be on a branch that has a record."""
    from gatewright.workflow.hook import branch_records

    is_arrival = event.name == SESSION_START or branch_records.may_have_switched_branch(event)
    if is_arrival or has_just_ended or branch_records.has_anything_been_touched(event):
        branch_records.look(event, reply)


def _answer_typed_command(event: Event, workflow: str, repository: Repository, reply: Reply) -> list[AnyRun]:
    from gatewright.workflow.commands.slash_command import SlashCommand

    if not _must_leave_no_trace(event, repository) and not is_first_to_see(event, repository):
        return []
    conversations.deliver_notice(event, repository, store.read(repository), reply)
    try:
        run = SlashCommand(event, workflow, repository, reply).answer()
    except Exception:  # not `finally`: a hook that is interrupted has missed the command
        missed_commands.mark_answered(event)
        raise
    missed_commands.mark_answered(event)
    if not run:
        return []
    return [run]


def _must_leave_no_trace(event: Event, repository: Repository) -> bool:
    """Merely asking for the status must not make a state folder, least of all in a folder that has no git."""
    if os.path.isdir(repository.state_dir):
        return False
    arguments = event.typed_arguments.strip()
    return verbs.only_reads(arguments) or (not arguments and not repository.has_git)


def _answer_other_event(event: Event, repository: Repository, reply: Reply) -> list[AnyRun]:
    state = store.read(repository)
    runs = runs_holding(repository, state, event.session)
    if _must_be_answered_once(event, state) and not is_first_to_see(event, repository):
        return runs
    conversations.deliver_notice(event, repository, state, reply)
    missed_commands.report(event, reply)
    if event.name == BEFORE_TOOL and not reply.refusal:
        reply.refusal = tampering.denial_reason(event, repository, state)
    if _starts_the_planner(event) and not any(isinstance(run, Orchestration) for run in runs):
        runs.append(_start_orchestration(event, reply))
    if not runs and event.source in ("startup", "clear", "resume"):
        conversations.mention_unfinished_runs(event, reply)

    for run in runs:
        if reply.refusal:
            break
        _pass_to_driver(event, run, reply)
    if event.name == BEFORE_TOOL and not reply.refusal and needs_no_prompt(event, runs):
        reply.skips_permission_prompt = True
    if runs and event.name == END_OF_TURN:
        _remove_unused_files(repository, runs[0].state)
    return runs


def _must_be_answered_once(event: Event, state: State) -> bool:
    """With the pack installed twice, only one hook may speak or record. Both may deny a tool call."""
    if event.name == BEFORE_TOOL:
        return False
    if event.name == SESSION_START and state.runs:
        return True
    return state.holds(event.session) or event.session in state.notices


def _pass_to_driver(event: Event, run: AnyRun, reply: Reply) -> None:
    if run.data.lacks_prefix:
        with run.transaction():
            run.data.command = f"/{event.prefix}{run.workflow}"
            run.data.prefix = event.prefix
            run.data.can_witness = event.can_witness
            run.data.lacks_prefix = False
    if isinstance(run, Run):
        driver.handle(event, run, reply)
    else:
        from gatewright.workflow.orchestrate import driver as orchestration_driver

        orchestration_driver.handle(event, run, reply)


def _starts_the_planner(event: Event) -> bool:
    return event.name in (PROMPT, BEFORE_TOOL) and event.without_prefix(event.agent_type) == PLANNER_AGENT


def _start_orchestration(event: Event, reply: Reply) -> Orchestration:
    from gatewright.workflow.actor import Actor
    from gatewright.workflow.engine.starting import start_orchestration
    from gatewright.workflow.orchestrate.messages import briefing

    goal = event.prompt or "The planner's goal"
    run = start_orchestration(event, goal, Actor(event.agent_type, event.session), reply)
    if not event.is_persons_prompt or event.prompt.startswith(f"/{event.prefix}{ORCHESTRATE}"):
        reply.for_agent.append(briefing(run))  # for any other prompt, the driver gives it
    reply.for_agent.append(conversations.signature(event.session))
    return run


def _give_named_task(event: Event, runs: list[AnyRun], reply: Reply) -> TaskReference | None:
    """Returns the task that /blueprint is to plan. A run that was started for a task has its text already."""
    request = event.typed_arguments or str(event.tool_input.get("args", ""))
    may_name_a_task = "task" in request.lower() or "next" in request.lower()
    has_a_task = any(isinstance(run, Run) and run.data.task for run in runs)
    if reply.refusal or reply.skips_model_turn or has_a_task or not may_name_a_task:
        return None
    from gatewright.workflow.hook import task_requests

    task = None
    if not runs and event.without_prefix(event.invoked_command) == "blueprint":
        task = task_requests.choose_for_blueprint(event, request, reply)
    if not task:
        task_requests.add_mentioned_task(event, request, reply)
    return task


def _add_closing_lines(event: Event, runs: list[AnyRun], reply: Reply) -> None:
    for run in runs:
        for announcement in run.announcements:
            reply.tell_both(f"Gatewright: {announcement}")
    gives_briefing = reply.for_agent and (event.typed_command or event.name == SESSION_START)
    if gives_briefing and any(event.session in run.data.sessions for run in runs):
        reply.for_agent.append(conversations.signature(event.session))


def _remove_unused_files(repository: Repository, state: State) -> None:
    from gatewright.workflow.state.originals import remove_unused_originals
    from gatewright.workflow.state.snapshots import remove_unused_snapshots

    older_than = time.time() - _SECONDS_TO_KEEP_UNUSED_FILES
    remove_unused_snapshots(repository, state, older_than)
    remove_unused_originals(repository, state, older_than)
    remove_event_files(repository, older_than)
