"""Answers a held workflow's slash command: it starts a run, gives a run a verb, or explains why it did neither."""

import re

from gatewright.errors import RefusedError
from gatewright.workflow.actor import require_persons_client, typed_actor
from gatewright.workflow.assent import sounds_like_assent
from gatewright.workflow.commands import progress, reports
from gatewright.workflow.commands.flags import split_off_variant
from gatewright.workflow.commands.phrases import (
    Description,
    Phrase,
    ShortReply,
    VerbPhrase,
    parse_phrase,
    stop_after_until,
)
from gatewright.workflow.commands.stops import ANYWAY
from gatewright.workflow.commands.verbs import NEW, VERBS, Request, Verb, carry_out, typed_words
from gatewright.workflow.engine import approval, holds, messages
from gatewright.workflow.engine.branch_report import Notice, report_on_branch
from gatewright.workflow.engine.driver import follow_conversation
from gatewright.workflow.engine.finished_elsewhere import end_runs_finished_elsewhere
from gatewright.workflow.engine.given_document import given_document, named_file
from gatewright.workflow.engine.starting import (
    Installation,
    start_orchestration,
    start_run,
    start_task,
    take_conversation,
)
from gatewright.workflow.engine.taking_up import RecordedRuns
from gatewright.workflow.events import Event, Reply
from gatewright.workflow.plans.blueprints import blueprint_of, task_of_blueprint
from gatewright.workflow.plans.choosing import Chooser, TaskRequest, task_request
from gatewright.workflow.plans.task_lists import latest_plan
from gatewright.workflow.records.branch import record_paths
from gatewright.workflow.repository import Repository
from gatewright.workflow.state import store
from gatewright.workflow.state.definition import Definition
from gatewright.workflow.state.definition_files import load_definition
from gatewright.workflow.state.runs import AnyRun, Run, all_runs, runs_holding
from gatewright.workflow.transcript import queued_at
from gatewright.workflow_registry import HELD, ORCHESTRATE

_TAKE_TASKS = ("implement", "feature")


def takes_argument(verb: Verb, definition: Definition, argument: str) -> bool:
    """Whether the text is an argument of `approve` or `back`, and not the start of some other sentence."""
    if verb.argument == "stop":
        return definition.stop_named(argument) is not None
    if verb.argument != "approval":
        return False
    if stop_after_until(argument) is not None:
        return True
    if definition.stops:
        return argument == ANYWAY
    return " " not in argument  # a request's id


class SlashCommand:
    """`repository` is the one whose state holds the conversation, or else the one that the conversation is in."""

    def __init__(self, event: Event, workflow: str, repository: Repository, reply: Reply) -> None:
        self.event = event
        self.workflow = workflow
        self.repository = repository
        self.reply = reply
        self.command = f"/{event.typed_command}"
        self.verbs = typed_words(workflow)

        for sentence in end_runs_finished_elsewhere(repository, event.session):
            reply.tell_both(f"Gatewright: {sentence}")
        state = store.read(repository)
        self.stored = all_runs(repository, state, workflow)
        self.running = [run for run in self.stored if run.is_running]
        self.all_holding = runs_holding(repository, state, event.session)
        """The runs of any workflow that hold this conversation."""
        self.holding: AnyRun | None = None
        """The run of this workflow that does."""
        for run in self.all_holding:
            if run.workflow == workflow:
                self.holding = run

        self.actor = typed_actor(event)
        if self.holding:
            self.actor.queued_at = queued_at(event)
            self.definition = self.holding.data.definition
        elif self.running:
            self.definition = self.running[-1].data.definition
        else:
            self.definition = load_definition(workflow, event.repository)

    def answer(self) -> AnyRun | None:
        """Returns the run that the command concerned."""
        variant, text = split_off_variant(self.event.typed_arguments.strip(), self.workflow, self.command)
        phrase = self._phrase_after_flag(text, variant) if variant else self._phrase(text)
        is_marked_new = isinstance(phrase, Description) and phrase.is_marked_new
        request = self._task_request(phrase.text if isinstance(phrase, Description) else text, is_marked_new)
        if request:
            self._refuse_to_displace(Description(text, is_marked_new), variant)
            return self._start_task(request, variant)
        if isinstance(phrase, Description) and (variant or phrase.is_marked_new or not self.holding):
            return self._start(phrase, variant)
        if not isinstance(phrase, VerbPhrase):
            return self._pass_on_as_remark(phrase)
        is_about_one_run = phrase.argument != progress.ALL and (phrase.argument or self.holding)
        if phrase.verb.name == "status" and not is_about_one_run:
            self._list_runs(everything=phrase.argument == progress.ALL)
            return None
        return self._give_verb(phrase)

    def _phrase(self, text: str) -> Phrase:
        if not text:
            return self._meaning_of_bare_command()
        phrase = self._parsed(text)
        if not isinstance(phrase, Description) or phrase.is_marked_new or not self.running:
            return phrase

        # While a run is unfinished, text that could be meant for it starts nothing.
        named_run = self._run_of_given_document(text)
        if named_run:
            return VerbPhrase(VERBS["resume"], named_run.slug)
        opening_verb = self.verbs.get(text.lower().split()[0])
        if opening_verb:
            return ShortReply(opening_verb.name, remark=text)
        if sounds_like_assent(text[:60]):
            return ShortReply(remark=text)
        return phrase

    def _phrase_after_flag(self, text: str, variant: str) -> Phrase:
        """With a flag, text that is no verb is a request, whatever else is under way."""
        if text.lower() in ("", NEW):
            raise RefusedError(f"nothing was started. Say what to change: `{self.command} --{variant} REQUEST`.")
        phrase = self._parsed(text)
        is_marked_new = isinstance(phrase, Description) and phrase.is_marked_new
        if is_marked_new and not self.event.typed_arguments.lstrip().lower().startswith(NEW):
            return Description(text)  # as in `--quick new line at the end`
        return phrase

    def _parsed(self, text: str) -> Phrase:
        stop_words = re.findall(r"\w+", " ".join(stop.name.lower() for stop in self.definition.stops))
        return parse_phrase(text, self.verbs, self._takes, stop_words)

    def _meaning_of_bare_command(self) -> Phrase:
        needs_a_description = bool(self.definition.usage)
        if self.holding or needs_a_description:
            return VerbPhrase(VERBS["status"])
        if self.running or any(not notice.run.record.is_finished for notice in self._notices()):
            return VerbPhrase(VERBS["resume"])
        return Description("")

    def _takes(self, verb: Verb, argument: str) -> bool:
        if verb.argument != "run":
            return takes_argument(verb, self.definition, argument)
        if self._run_named(argument) or (verb.name == "status" and argument == progress.ALL):
            return True
        if verb.name == "resume" and record_paths(self.event.repository, argument.replace(" ", "-")):
            return True
        if verb.only_reads:
            return False
        # One unknown word is likelier a slip for the name of an unfinished run than a new piece of work.
        if self.running and " " not in argument:
            return True
        return bool(re.fullmatch(r"\w+(?:-\w+)+", argument))

    def _run_named(self, name: str) -> AnyRun | None:
        for run in self.stored:
            if run.slug == name.replace(" ", "-"):
                return run
        return None

    def _run_of_given_document(self, text: str) -> Run | None:
        """Naming the document of an unfinished run takes that run up again."""
        for run in self.running:
            if not isinstance(run, Run) or not run.stops[0].may_be_given:
                continue
            if run.slug == text or run.documents.path(run.stops[0]) == named_file(self.event.repository, text):
                return run
        return None

    def _start(self, description: Description, variant: str) -> AnyRun:
        self._refuse_to_displace(description, variant)
        if self.workflow == ORCHESTRATE:
            orchestration = start_orchestration(self.event, description.text, self.actor, self.reply)
            self.reply.for_agent.append(reports.briefing(orchestration))
            return orchestration

        repository = self.event.repository
        first_stop = load_definition(self.workflow, repository, variant).stops[0]
        document = given_document(repository, first_stop, description.text, self.command)
        if document:  # naming it approves it
            require_persons_client(repository)
        recorded_name = self._recorded_runs().name_of_run_with(document) if document else ""
        if recorded_name:
            return self._give_verb(VerbPhrase(VERBS["resume"], recorded_name))
        planned = task_of_blueprint(repository, document) if document and self.workflow in _TAKE_TASKS else None
        if planned:
            plan, task = planned
            return self._start_task(TaskRequest(task.number, plan.path or plan.name), variant, document)
        run = start_run(self.event, self.workflow, description.text, document, self.actor, self.reply, variant=variant)
        return self._open(run, document)

    def _task_request(self, text: str, is_marked_new: bool) -> TaskRequest | None:
        if self.workflow not in _TAKE_TASKS:
            return None
        request = task_request(self.event.repository, text)
        if not request or is_marked_new:
            return request
        # To a run under way, `next` may mean its next stop, and `task 2, skip that` a task of its blueprint.
        is_bare_next = request == TaskRequest(number=None)
        if self.holding and (is_bare_next or request.remark):
            return None
        if self.running and is_bare_next and not latest_plan(self.event.repository):
            return None
        return request

    def _start_task(self, request: TaskRequest, variant: str, given_blueprint: str = "") -> AnyRun:
        repository = self.event.repository
        chooser = Chooser(repository, request, self.command, self.event.prefix)
        choice = chooser.choose()
        begun = choice.progress.record or choice.progress.run
        is_ours = begun is not None and begun.workflow == self.workflow
        if is_ours and chooser.is_running_here(choice) and not request.is_insisted_on:
            return self._give_verb(VerbPhrase(VERBS["resume"], choice.progress.run_name))
        chooser.require_startable(choice)

        # A blueprint that the person has not named is taken as the run's document, and still needs their approval.
        document = given_blueprint
        if not document and not begun and load_definition(self.workflow, repository, variant).stops[0].may_be_given:
            document = blueprint_of(repository, choice.plan, choice.task)
        self.reply.for_person += [f"Gatewright: this is {choice}.", *choice.progress.problems]
        run = start_task(
            repository,
            Installation.of(self.event),
            self.actor,
            choice.plan,
            choice.task,
            workflow=self.workflow,
            variant=variant,
            document=document,
            remark=choice.remark,
            reply=self.reply,
        )
        if document and not given_blueprint:
            name = repository.relative(document)
            self.reply.tell_both(f"Gatewright: its blueprint is written already, as {name}, and waits for approval.")
        return self._open(run, given_blueprint)

    def _open(self, run: Run, document: str) -> Run:
        first_stop = run.stops[0]
        if document:
            approval.approve_given_document(run, self.actor, self.reply)
        if run.data.are_checks_frozen and run.data.checks:
            self.reply.for_person.append(f"Gatewright: {messages.commands_without_prompt(run.data.checks, first_stop)}")
        approval.tell_what_comes_next(run, self.reply)
        return run

    def _refuse_to_displace(self, description: Description, variant: str) -> None:
        flag = f" --{variant}" if variant else ""
        for other in self.all_holding:
            if not holds.exclude_each_other(other.workflow, self.workflow):
                continue
            if not description.is_marked_new:
                raise RefusedError(
                    f"nothing was started, as this conversation is busy with `{other.command}` {other.slug}. "
                    f"`{self.command} new{flag} DESCRIPTION` pauses that and starts this."
                )
            require_persons_client(self.repository)  # as for `pause`
        if self.all_holding and not self.repository.is_same_repository(self.event.repository):
            raise RefusedError(
                f"nothing was started, as this conversation has a run under way in {self.repository.top}. Pause that."
            )

    def _pass_on_as_remark(self, phrase: Description | ShortReply) -> AnyRun:
        run = self.holding
        if not run:
            raise RefusedError(
                f"nothing was started, as that reads like a reply. {self._not_held_here()} "
                f"`{self.command} new DESCRIPTION` starts one."
            )
        hint = f"`{self.command} new DESCRIPTION` starts another."
        if isinstance(phrase, ShortReply):
            if not phrase.remark:
                raise RefusedError(f"nothing was done. {self._which_verb(phrase)}")
            if phrase.probable_verb:
                hint = f"To {phrase.probable_verb}, type `{self.command} {phrase.probable_verb}`."
        self.reply.for_person.append(
            f"Gatewright: that goes to the agent as a remark on {run.slug}, and does nothing else. {hint}"
        )
        self.reply.for_agent.append("What the person typed is a remark on this run. It approves and starts nothing.")
        self.reply.for_agent.append(reports.briefing(run))
        return run

    def _which_verb(self, reply: ShortReply) -> str:
        if reply.probable_verb:
            return f"Did you mean `{self.command} {reply.probable_verb}`?"
        names = dict.fromkeys(verb.name for verb in self.verbs.values())
        return f"The verbs are {', '.join(names)}."

    def _list_runs(self, *, everything: bool) -> None:
        self.reply.for_person += progress.of_workflow(
            self.repository, self.workflow, self.command, everything=everything
        )
        self.reply.for_person += [notice.sentence for notice in self._notices()]
        if not self.running:
            self.reply.for_person.append(f"{self.definition.usage or 'To start one'}: `{self.command} DESCRIPTION`.")
        elif not self.holding:
            self.reply.for_person.append(self._not_held_here())
        self.reply.skips_model_turn = True

    def _give_verb(self, phrase: VerbPhrase) -> AnyRun:
        if not phrase.verb.open_to_agent:
            require_persons_client(self.repository)
        run = self._run_from_record(phrase) or self._run_meant(phrase)
        if not phrase.verb.only_reads:
            self._note_installation(run)
        if self.holding and run.key == self.holding.key and isinstance(run, Run):
            follow_conversation(self.event, run)
        if self.workflow not in HELD:  # the project's own command knows nothing of verbs
            self.reply.for_agent.append(f"`{phrase.verb.name}` was meant for Gatewright. It is no new request.")
        request = Request(self.repository, run, self.actor, self.reply)
        request.argument = phrase.argument
        request.remark = phrase.remark
        carry_out(phrase.verb, request)
        return run

    def _run_from_record(self, phrase: VerbPhrase) -> Run | None:
        if self.workflow == ORCHESTRATE:
            return None
        if phrase.verb.name == "resume":
            name = phrase.argument.replace(" ", "-")
            if not name and self.holding:
                name = self.holding.slug
            return self._recorded_runs().run_to_resume(name)
        if phrase.verb.name != "approve" or self.holding:
            return None
        run = self._recorded_runs().run_with_late_change(lambda text: self.reply.tell_both(f"Gatewright: {text}"))
        if run:
            with run.transaction():
                run.log("resumed", self.actor.name)
                take_conversation(run, self.actor.session, self.actor, self.reply)
        return run

    def _recorded_runs(self) -> RecordedRuns:
        return RecordedRuns(self.event.repository, self.workflow, Installation.of(self.event))

    def _notices(self) -> list[Notice]:
        """Of this workflow's records on the branch."""
        notices = report_on_branch(self.event.repository, self.event.prefix).notices
        return [notice for notice in notices if notice.run.record.workflow == self.workflow]

    def _run_meant(self, phrase: VerbPhrase) -> AnyRun:
        verb = phrase.verb
        if verb.argument == "run" and phrase.argument:
            return self._require_run_named(verb, phrase.argument)
        if self.holding:
            return self.holding

        # A stop is approved in the conversation that showed it. A request's id says what it is about anywhere.
        is_about_a_stop = verb.argument in ("approval", "stop") and self.workflow != ORCHESTRATE
        candidates = self.running
        if not candidates and verb.only_reads:
            candidates = self.stored[-1:]
        if verb.name == "pause" or is_about_a_stop or not candidates:
            message = " ".join([self._not_held_here(), *(notice.sentence for notice in self._notices())])
            if phrase.remark:
                message += f" `{self.command} new DESCRIPTION` starts one."
            raise RefusedError(message)
        if len(candidates) > 1 and (self.workflow != ORCHESTRATE or verb.name == "abort"):
            raise RefusedError(self._ask_which(verb))
        return candidates[-1]

    def _require_run_named(self, verb: Verb, name: str) -> AnyRun:
        run = self._run_named(name)
        if run:
            return run
        if self.running:
            raise RefusedError(f"none here is called {name}. {self._ask_which(verb)}")
        raise RefusedError(f"none here is called {name}. To take up someone else's run, check out its branch.")

    def _note_installation(self, run: AnyRun) -> None:
        """A run may be taken up on another host, or through an installation with another prefix."""
        if Installation.last_used_by(run) == Installation.of(self.event):
            return
        with run.transaction():
            run.data.command = self.command
            run.data.prefix = self.event.prefix
            run.data.can_witness = self.event.can_witness

    def _not_held_here(self) -> str:
        text = f"No {self.workflow} is under way in this conversation."
        if self.running:
            text += f" `{self.command} resume {self.running[-1].slug}` takes it up here."
        return text

    def _ask_which(self, verb: Verb) -> str:
        choices = ", ".join(f"`{self.command} {verb.name} {run.slug}`" for run in self.running)
        return f"Say which: {choices}."
