"""Takes one run to its last stop, in a bounded number of fresh conversations."""

import os
import uuid
from collections.abc import Callable

from gatewright.errors import GitError
from gatewright.text.terminal import clipped
from gatewright.unattended import limits, task_branch
from gatewright.unattended.client import Client, Ending
from gatewright.unattended.limits import Limits
from gatewright.workflow.actor import Actor
from gatewright.workflow.engine import holds, until
from gatewright.workflow.engine.sending_back import gives_reason_to_stop
from gatewright.workflow.evidence.kinds.review import has_had_its_reviews
from gatewright.workflow.evidence.review_rounds import reviews_of
from gatewright.workflow.state.models import Unattended
from gatewright.workflow.state.runs import Run
from gatewright.workflow.wording import first_line

_CHARACTERS_OF_A_REPLY = 2000
_CHARACTERS_OF_A_REMARK = 4000
_DENIED_CALLS_KEPT = 10
_SECONDS_TO_GATHER_AT_LEAST = 60  # even when the time is up, since a whole conversation may hang on it
_NOT_SIGNED_IN = (401, 403)
_TOO_MANY_REQUESTS = 429
_SERVER_ERROR = 500


class Tries:
    def __init__(
        self, run: Run, actor: Actor, client: Client, shared_limits: Limits, say: Callable[[str], None]
    ) -> None:
        self._run = run
        self._actor = actor
        self._client = client
        self._limits = shared_limits
        self._say = say
        self._refusals = 0

    def until_complete(self) -> bool:
        """Returns whether the work is complete. If not, the run says why it is stuck, or a limit was reached."""
        self._let_go()
        missing = ["It has not been begun."]
        if self._notes.session:  # what a killed conversation left may be complete already
            missing = self._settle()
        while missing:
            if self._notes.has_question:
                return self._give_up("The agent has a question, or cannot go on.")
            if self._notes.tries >= limits.TRIES:
                return self._give_up(f"It is not complete after {limits.TRIES} tries. {missing[0]}")
            if has_had_its_reviews(self._run):
                return self._give_up(f"It has had its {limits.REVIEWS} reviews. {missing[0]}")
            if not self._limits.wait_for_turn():
                return False
            ending = self._converse(missing)
            missing = self._settle()
            if missing:
                self._report(ending, missing)
        return True

    @property
    def _notes(self) -> Unattended:
        notes = self._run.data.unattended
        assert notes, "only a run that `run` began is given to this class"
        return notes

    def _converse(self, missing: list[str]) -> Ending:
        run = self._run
        session = str(uuid.uuid4())
        has_begun = bool(self._notes.session)
        until.give_for_unattended_run(run, self._actor)
        with run.transaction():
            self._notes.session = session
            holds.hold(run, session)
        prompt = f"{run.command} resume {run.slug}"
        if has_begun:
            remark = clipped(" ".join(" ".join(missing).split()), _CHARACTERS_OF_A_REMARK)
            prompt += f", (from `gatewright run`) An earlier conversation left this unfinished. Go on. {remark}"

        seconds = min(self._limits.seconds_left, limits.MINUTES_FOR_A_TRY * 60)
        log_path = os.path.join(run.repository.state_dir, "logs", run.slug, f"{session}.jsonl")
        budget = self._limits.reserve()
        ending = self._client.converse(prompt, session, run.repository.top, log_path, seconds, budget)
        self._limits.settle(budget, ending.cost)
        self._take_note(ending)
        self._let_go()
        return ending

    def _take_note(self, ending: Ending) -> None:
        """A try counts unless it was cut short by something that is no fault of the task's."""
        was_cut_short = self._was_refused(ending) or ending.ran_out_of_money or self._limits.is_reached()
        with self._run.transaction():
            notes = self._notes
            notes.cost += ending.cost or 0
            notes.denied_calls = list(dict.fromkeys(notes.denied_calls + ending.denied_calls))[-_DENIED_CALLS_KEPT:]
            notes.reply = ending.reply[-_CHARACTERS_OF_A_REPLY:]
            notes.has_question = not ending.has_failed and gives_reason_to_stop(ending.reply)
            if not was_cut_short:
                notes.tries += 1

    def _was_refused(self, ending: Ending) -> bool:
        status = ending.service_status
        if status in _NOT_SIGNED_IN:
            self._limits.stop(f"the client is not signed in ({first_line(ending.reply)})")
            return True
        if status is None or (status and status != _TOO_MANY_REQUESTS and status < _SERVER_ERROR):
            self._refusals = 0
            return False
        self._refusals += 1
        seconds = self._limits.back_off(self._refusals, ending.limit_resets_at)
        if seconds is None:
            self._limits.stop(f"the model's service keeps refusing ({first_line(ending.reply)})")
        else:
            self._say(f"The model's service refused ({first_line(ending.reply)}). Waiting {seconds:.0f} seconds.")
        return True

    def _report(self, ending: Ending, missing: list[str]) -> None:
        if ending.service_status is not None or self._notes.has_question:
            return
        why = first_line(missing[0])
        if ending.ran_out_of_time:
            why = "Its time ran out."
        elif ending.has_failed:
            why = f"The client failed: {first_line(ending.reply)}"
        self._say(f"Not complete. {clipped(why, 200)}")

    def _let_go(self) -> None:
        """End the hold of the last conversation, which may have been killed."""
        run = self._run
        with run.transaction():
            holds.release(run, "was paused", except_telling=self._notes.session)
            run.data.approved_until = None

    def _settle(self) -> list[str]:
        """Gather the evidence and commit. Returns what is missing, whatever the agent has said."""
        missing = self._missing()
        try:
            has_committed = self._commit(missing)
        except GitError as error:
            return [f"The commit failed. {error}", *missing]
        if has_committed and not missing:
            missing = self._missing()  # a commit's hook, such as a formatter, may have changed a file
            self._commit(missing)
        return missing

    def _missing(self) -> list[str]:
        return task_branch.what_is_missing(self._run, max(self._limits.seconds_left, _SECONDS_TO_GATHER_AT_LEAST))

    def _commit(self, missing: list[str]) -> bool:
        run = self._run
        assert run.data.task, "every run that `run` began has one"
        subject = run.data.task.title
        if missing:
            subject = f"{task_branch.UNFINISHED}{subject}"
        else:
            task_branch.take_back_unfinished_commits(run, self._notes.branch)
        body = f"A task of the plan {run.data.task.plan}."
        return task_branch.commit_work(run, self._notes.branch, subject, body)

    def _give_up(self, reason: str) -> bool:
        with self._run.transaction():
            self._notes.stuck_reason = clipped(reason, _CHARACTERS_OF_A_REPLY)
        return False


def grant_fresh_tries(run: Run) -> None:
    reviews = len(reviews_of(run).rounds)
    with run.transaction():
        notes = run.data.unattended
        assert notes, "only a run that `run` began has tries"
        notes.tries = 0
        notes.has_question = False
        notes.stuck_reason = ""
        notes.denied_calls = []
        notes.last_review_allowed = reviews + limits.REVIEWS
