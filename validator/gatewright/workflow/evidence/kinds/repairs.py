"""The repair of a Medium finding may be confirmed by the reviewer's own failing test, in place of another review.

The repaired lines are then not reviewed, and the stop and the record say so. This is allowed once after a review, and
only for the files that the reviewer saw, so that it is no way round a review of new work.
"""

from gatewright.errors import GatewrightError
from gatewright.workflow.evidence.approved_commands import is_approved_test_command
from gatewright.workflow.evidence.base import (
    EvidenceKind,
    Obstacle,
    Printer,
    note_files_covered,
    print_nothing,
    read_part,
    seconds_until,
)
from gatewright.workflow.evidence.bug_test import NotShownError
from gatewright.workflow.evidence.kinds import checks
from gatewright.workflow.evidence.observation import Observation, TreeWatcher
from gatewright.workflow.evidence.repair_trials import read_tests, test_file_name, try_tests
from gatewright.workflow.evidence.review_rounds import ReviewersTests, Round, standing_failures, valid_rounds
from gatewright.workflow.model import Json, field
from gatewright.workflow.state.originals import keep_uncommitted_files
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import load_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed

NAME = "repairs"


class Confirmation(Observation):
    round_number: int = field(key="round")
    """Of the review whose findings it is about, from 1."""
    problem: str = ""
    """Why the repairs are not confirmed, or ""."""
    tests: list[str] = field(factory=list)
    repaired_files: list[str] = field(factory=list, key="repaired")


class RecordedRepairs(RecordedEvidence):
    tests: list[str]
    not_reviewed_again: list[str] = field(key="not-reviewed-again")

    def summary_rows(self) -> list[SummaryRow]:
        return [SummaryRow("Repairs", _account(self.tests, self.not_reviewed_again))]


class Repairs(EvidenceKind):
    def instructions(self, run: Run) -> str:
        if not round_to_confirm(run):
            return ""
        return (
            f"Make all the repairs, then run `gatewright {run.workflow} checks`. It tries the reviewer's own tests, "
            "and if they pass no new review is needed."
        )

    def gather(self, work: Work, deadline: float) -> None:
        if _awaits_confirmation(work):
            _confirm(work, print_nothing, deadline)

    def follow_checks(self, work: Work, say: Printer, deadline: float) -> None:
        if not _awaits_confirmation(work):
            return
        _confirm(work, say, deadline)
        for line in [*self.summary(work), *(obstacle.text for obstacle in self.obstacles(work))]:
            say(line)

    def obstacles(self, work: Work) -> list[Obstacle]:
        if not _awaits_confirmation(work):
            return []
        run = work.run
        again = f"`gatewright {run.workflow} checks`"
        seen = _last_seen(run)
        if not seen or not seen.is_about(work):
            text = f"The reviewer's tests have not been tried on the repairs: {again}."
            return [Obstacle(text, runs_on_approval=True)]
        text = f"The repairs are not confirmed. {seen.problem} Mend that and run {again}, or have them reviewed."
        return [Obstacle(text, reruns_on_approval=True, awaits_review=True)]

    def summary(self, work: Work) -> list[str]:
        confirmed = _confirmed(work.run)
        if confirmed and not work.changed_since(confirmed.work_snapshot):
            return [f"Repairs: {_account(confirmed.tests, confirmed.repaired_files)}."]
        if _awaits_confirmation(work) and not _last_seen(work.run):
            return ["Approving tries the reviewer's tests on the repairs, which have not been reviewed."]
        return []

    def to_record(self, work: Work) -> RecordedRepairs | None:
        confirmed = _confirmed(work.run)
        if not confirmed:
            return None
        recorded = RecordedRepairs(tests=confirmed.tests, not_reviewed_again=confirmed.repaired_files)
        note_files_covered(recorded, work, NAME, confirmed.work_snapshot)
        return recorded

    def from_record(self, data: object) -> RecordedRepairs:
        return RecordedRepairs.from_json(data)

    def restore(self, run: Run, recorded: RecordedEvidence, work_snapshot: str) -> Json:
        """Like the review that it stands for, it counts for as long as the work is the same."""
        assert isinstance(recorded, RecordedRepairs)
        confirmed = Confirmation(work_snapshot=work_snapshot, round_number=len(valid_rounds(run)))
        confirmed.tests = recorded.tests
        confirmed.repaired_files = recorded.not_reviewed_again
        return confirmed.to_json()


def keep_what_confirms_them(reply: str, work: Work, snapshot_name: str) -> ReviewersTests | None:
    """A reviewer has replied. Returns its tests if they may be used, and then keeps the files as it saw them."""
    run = work.run
    if not run.stops_needing(NAME):
        return None
    tests = read_tests(reply, run)
    if not tests or not test_file_name(run, tests) or not is_approved_test_command(run, tests.command):
        return None
    keep_uncommitted_files(work.snapshot, snapshot_name)
    return tests


def round_to_confirm(run: Run) -> Round | None:
    """The last review, if its tests may still confirm the repair of all that stands against the work."""
    rounds = valid_rounds(run)
    if not rounds or not rounds[-1].tests or _confirmed(run):
        return None
    last = rounds[-1]
    on_same_work = [each for each in rounds if each.work_snapshot == last.work_snapshot]
    if standing_failures(on_same_work) != [last]:
        return None
    return last


def replace_a_review(work: Work) -> bool:
    """Whether the work has changed since its review by nothing but repairs, so that this kind decides."""
    if NAME not in work.run.current_stop.needs:
        return False
    snapshot = confirmed_snapshot(work.run)
    if snapshot:
        return not work.changed_since(snapshot)
    return _awaits_confirmation(work)


def confirmed_snapshot(run: Run) -> str:
    """The work with the confirmed repairs of the last review, or ""."""
    confirmed = _confirmed(run)
    if not confirmed:
        return ""
    return confirmed.work_snapshot


def _awaits_confirmation(work: Work) -> bool:
    run = work.run
    review = round_to_confirm(run)
    if not review:
        return False
    reviewed = load_snapshot(run.repository, review.work_snapshot)
    changed = work.changed_since(review.work_snapshot)
    if not changed or reviewed.base != work.snapshot.base:
        return False
    return all(name in reviewed.files or run.is_test_file(name) for name in changed)


def _confirm(work: Work, say: Printer, deadline: float) -> None:
    """Only once the checks pass, since mending them would be a further change and need a review."""
    run = work.run
    review = round_to_confirm(run)
    assert review and review.tests, "it is only called for repairs that await it"
    seen = Confirmation(round_number=len(valid_rounds(run)))
    with TreeWatcher(run) as watcher:
        try:
            if not checks.settled_results(work):
                raise NotShownError("The checks do not pass.")
            try_tests(watcher.work, review.tests, review.work_snapshot, say, seconds_until(deadline))
            seen.tests = review.tests.names
            seen.repaired_files = watcher.work.changed_since(review.work_snapshot)
        except (NotShownError, GatewrightError) as error:
            seen.problem = str(error)
    watcher.stamp(seen)
    seen.problem = seen.void_reason or seen.problem
    with run.transaction():
        run.data.evidence[NAME] = seen.to_json()


def _last_seen(run: Run) -> Confirmation | None:
    """The last try, if it was about the last review."""
    seen = read_part(Confirmation, run.data.evidence.get(NAME))
    if seen and seen.round_number == len(valid_rounds(run)):
        return seen
    return None


def _confirmed(run: Run) -> Confirmation | None:
    seen = _last_seen(run)
    if seen and not seen.problem:
        return seen
    return None


def _account(tests: list[str], files: list[str]) -> str:
    confirmed = f"each Medium finding is repaired, as the reviewer's own tests show ({listed(tests)})"
    return f"{confirmed}. Not reviewed again: {listed(files)}"


KIND = Repairs()
