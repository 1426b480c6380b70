"""`gatewright feature VERB`, and the command of that name for every other held workflow."""

import argparse
import os

from gatewright.cli import console
from gatewright.errors import UsageError
from gatewright.unattended import morning
from gatewright.workflow.actor import Actor, require_person
from gatewright.workflow.commands import reports
from gatewright.workflow.commands.phrases import split_off_remark
from gatewright.workflow.commands.slash_command import takes_argument
from gatewright.workflow.commands.verbs import VERBS, Request, Verb, carry_out, verbs_of
from gatewright.workflow.engine.finished_elsewhere import end_runs_finished_elsewhere
from gatewright.workflow.engine.starting import Installation
from gatewright.workflow.engine.taking_up import RecordedRuns
from gatewright.workflow.events import Reply
from gatewright.workflow.git.refs import current_branch
from gatewright.workflow.plans.progress import is_runners_branch
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.runs import AnyRun, Run, all_runs
from gatewright.workflow_registry import ORCHESTRATE

_WHICH_RUN = ("NAME", "which run, if there are several")
_ARGUMENTS = {
    "approval": (
        "WORD",
        "`anyway` overrules what is missing, `until PHASE` approves ahead, and a request's id grants that request. "
        "A remark may follow a comma",
    ),
    "stop": ("PHASE", "its name (default: the one before)"),
    "run": _WHICH_RUN,
    "none": _WHICH_RUN,
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(words=[], name=None, timeout=0)
    subparsers = parser.add_subparsers(title="verbs", dest="verb", metavar="VERB", required=True)
    for verb in verbs_of(parser.get_default("workflow")):
        summary = verb.summary if verb.open_to_agent else f"{verb.summary} (a person only)"
        command = subparsers.add_parser(verb.name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if verb.can_be_typed:
            metavar, about = _ARGUMENTS[verb.argument]
            command.add_argument("words", nargs="*", metavar=metavar, help=about)
        if verb.takes_timeout:
            command.add_argument("--timeout", type=float, default=3600, metavar="SECONDS", help="default: an hour")
        if verb.requires != "no run":
            command.add_argument("--name", metavar="NAME", help="which run, if there are several")


def run(args: argparse.Namespace) -> int:
    verb = VERBS[args.verb]
    repository = Repository(os.getcwd())
    reply = Reply()
    if verb.requires == "no run":
        request = Request(repository, None, _actor(verb, f"/{args.workflow}"), reply)
        request.say = console.say
        carry_out(verb, request)
        return int(request.has_failed)

    argument, remark = split_off_remark(" ".join(args.words))
    argument = argument.lower()
    moves_the_run = verb.argument in ("approval", "stop")
    name = args.name if moves_the_run else args.name or argument
    for sentence in end_runs_finished_elsewhere(repository):
        console.say(sentence)
    chosen = _run_from_record(repository, args.workflow, name, verb)
    chosen = chosen or _choose_run(repository, args.workflow, name, verb)
    if verb.argument == "approval" and argument and not takes_argument(verb, chosen.data.definition, argument):
        raise UsageError(f"`{argument}` is not known. A remark follows a comma.")

    actor = _actor(verb, chosen.command)
    is_approval = verb.name == "approve"
    if isinstance(chosen, Run) and verb.name != "abort":
        morning.find_its_tree(chosen)
    if isinstance(chosen, Run) and is_approval:
        morning.before_approval(chosen, console.say)

    request = Request(repository, chosen, actor, reply)
    request.argument = argument
    request.remark = remark
    request.timeout = args.timeout
    request.say = console.say
    with console.progress("Looking at the work"):
        carry_out(verb, request)
    if moves_the_run and chosen.is_running:
        reply.for_person += reports.overview(chosen)
    for line in [*chosen.announcements, *reply.for_person]:
        console.say(line.removeprefix("Gatewright: "))
    if isinstance(chosen, Run) and is_approval:
        morning.after_approval(chosen, console.say)
    return int(request.has_failed)


def _actor(verb: Verb, slash_command: str) -> Actor:
    if verb.open_to_agent:
        return Actor("the command line")
    return require_person(f"{slash_command} {verb.name}")


def _run_from_record(repository: Repository, workflow: str, name: str | None, verb: Verb) -> AnyRun | None:
    if workflow == ORCHESTRATE or verb.name not in ("resume", "approve"):
        return None
    stored = all_runs(repository, store.read(repository), workflow)
    installation = Installation(f"/{workflow}", "", can_witness=True)
    if stored:  # the next typed command corrects it, if the person has changed hosts since
        installation = Installation.last_used_by(stored[-1])
    _actor(verb, installation.command)  # nothing is taken up for an agent
    recorded_runs = RecordedRuns(repository, workflow, installation)
    if verb.name == "resume":
        return recorded_runs.run_to_resume(name or "")
    if any(each.is_running and each.data.sessions for each in stored):
        return None
    late_change = recorded_runs.run_with_late_change(console.say, name or "")
    if late_change or not is_runners_branch(current_branch(repository)):
        return late_change
    # No conversation has shown a task that `gatewright run` carried out elsewhere, so there is none to resume first.
    return recorded_runs.run_to_resume(name or morning.run_name_on_this_branch(repository))


def _choose_run(repository: Repository, workflow: str, name: str | None, verb: Verb) -> AnyRun:
    """The run that is named, or else this conversation's, this working tree's or the only one."""
    stored = all_runs(repository, store.read(repository), workflow)
    if name:
        for each in stored:
            if each.slug == name:
                return each
        raise UsageError(f"There is no {workflow} {name}. `gatewright status --all` lists the runs.")

    running = [each for each in stored if each.is_running]
    if not running and verb.only_reads:
        running = stored[-1:]
    if not running:
        raise UsageError(f"No {workflow} is running here. To start one, type /{workflow} in your coding agent.")
    session = os.environ.get("CLAUDE_CODE_SESSION_ID")
    of_this_conversation = [each for each in running if session in each.data.sessions]
    of_this_tree = [each for each in running if each.repository.top == repository.top]
    candidates = of_this_conversation or of_this_tree or running
    if len(candidates) > 1:
        raise UsageError(f"Say which with --name: {', '.join(each.slug for each in candidates)}.")
    return candidates[0]
