"""A review counts when the host saw the reviewing agent start on the work as it is, finish, and pass it."""

from collections import Counter

from gatewright.documents.findings import SERIOUS, review_findings
from gatewright.documents.verdict_lines import UNCLEAR, review_verdict
from gatewright.workflow.events import BEFORE_TOOL, SUBAGENT_END, SUBAGENT_START, Event, Reply
from gatewright.workflow.evidence import review_rounds
from gatewright.workflow.evidence.base import EvidenceKind, Obstacle, note_files_covered
from gatewright.workflow.evidence.kinds import repairs
from gatewright.workflow.evidence.kinds.proofs import written_proofs
from gatewright.workflow.evidence.review_context import review_context
from gatewright.workflow.evidence.review_rounds import Reviews, Round, reviews_of, standing_failures, valid_rounds
from gatewright.workflow.model import Json, Model
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.record import RecordedEvidence, SummaryRow
from gatewright.workflow.state.runs import Run
from gatewright.workflow.state.snapshots import save_snapshot
from gatewright.workflow.state.work import Work
from gatewright.workflow.wording import listed, timestamp

NAME = review_rounds.NAME

_NOT_WITNESSED = "The review was not witnessed: this coding agent does not report a subagent's reply."
_AGENT_NOT_YET_KNOWN = ""
_AGENT_IN_A_RECORD = "recorded"
_LESSER_FINDINGS_KEPT = 10
_MODEL_FAMILIES = ("sonnet", "opus", "haiku", "fable")


class RecordedRound(Model):
    passed: bool
    findings: dict[str, int] | None = None
    unchanged: bool = False

    def __str__(self) -> str:
        text = "passed" if self.passed else "failed"
        if self.unchanged:
            text += " on the same work"
        counts = [f"{count} {severity}" for severity, count in (self.findings or {}).items()]
        return f"{text}, with {', '.join(counts) or 'no finding'}"


class RecordedReview(RecordedEvidence):
    witnessed: bool | None = None
    results: list[RecordedRound]

    def summary_rows(self) -> list[SummaryRow]:
        return [SummaryRow("Review", "; then ".join(map(str, self.results)) or "not witnessed")]


class Review(EvidenceKind):
    covered_as = "reviewed"

    def instructions(self, run: Run) -> str:
        if not run.data.can_witness:
            return f"{_NOT_WITNESSED} Give the reviewer the diff yourself."
        agent = _reviewer_name(run)
        return f"Start the `{agent}` agent afresh for the finished work. Gatewright adds the diff to your prompt."

    def gather(self, work: Work, deadline: float) -> None:
        """Only the agent can start a reviewer."""

    def obstacles(self, work: Work) -> list[Obstacle]:
        run = work.run
        if not run.data.can_witness:
            return []
        request = f"Have the `{_reviewer_name(run)}` agent review the work"
        rounds = reviews_of(run).rounds
        if not rounds:
            return [Obstacle(f"No review has been witnessed. {request}, and wait for its reply.", awaits_review=True)]
        if repairs.replace_a_review(work):
            return []
        current = [each for each in rounds if not each.is_void and not _changed_since(work, each)]
        if not current:
            changed = listed(_changed_since(work, rounds[-1])) or "the tree"
            text = f"The work is not what the reviewer started on: {changed} changed. {request} again."
            return [Obstacle(text, awaits_review=True)]
        failures = standing_failures(current)
        if failures:
            return [_failed_review(run, failures)]
        if current[-1].unclear_verdict:
            return [_unclear_review(current[-1], request)]
        if not current[-1].passed:
            return [Obstacle(f"The reviewer's reply does not end with `verdict: pass`. {request} again.")]
        return _findings_missing_from_audit(run, current[-1])

    def summary(self, work: Work) -> list[str]:
        if not work.run.data.can_witness:
            return [_NOT_WITNESSED]
        rounds = reviews_of(work.run).rounds
        if not rounds:
            return []
        outcomes = [f"{each.outcome}, with {_counted(each.severity_counts)}" for each in rounds]
        findings = [f"  {finding}" for finding in rounds[-1].lesser_findings]
        return [f"Review: {'; then '.join(outcomes)}.", *findings]

    def to_record(self, work: Work) -> RecordedReview:
        rounds = valid_rounds(work.run)
        if not rounds:
            return RecordedReview(witnessed=False, results=[])
        recorded = RecordedReview(witnessed=True, at=rounds[-1].at, results=[])
        previous_work = None
        for each in rounds:
            unchanged = each.work_snapshot == previous_work
            if each.was_on_same_work is not None:
                unchanged = each.was_on_same_work
            recorded.results.append(
                RecordedRound(passed=each.passed, findings=each.severity_counts, unchanged=unchanged)
            )
            previous_work = each.work_snapshot
        note_files_covered(recorded, work, NAME, repairs.confirmed_snapshot(work.run) or rounds[-1].work_snapshot)
        return recorded

    def from_record(self, data: object) -> RecordedReview:
        return RecordedReview.from_json(data)

    def restore(self, run: Run, recorded: RecordedEvidence, work_snapshot: str) -> Json:
        assert isinstance(recorded, RecordedReview)
        reviews = Reviews(started={}, rounds=[])
        for each in recorded.results:
            restored = Round(
                at=recorded.at,
                agent=_AGENT_IN_A_RECORD,
                work_snapshot=work_snapshot,
                verdict="pass" if each.passed else "fail",
                is_void=False,
                severity_counts=each.findings or {},
                lesser_findings=[],
                serious_findings=[],
                is_answered=True,  # its findings are not in the record, so only a new review can say what they were
                was_on_same_work=each.unchanged,
            )
            reviews.rounds.append(restored)
        return reviews.to_json()


def witness(event: Event, run: Run, reply: Reply) -> None:
    """Take note of the call that starts a subagent, of its start or of its end, if it is the run's reviewer."""
    agent_type = event.subagent_type if event.name == BEFORE_TOOL else event.agent_type
    if not _is_reviewer(run, agent_type):
        return
    if event.name == BEFORE_TOOL and run.is_unattended and has_had_its_reviews(run):
        reply.refusal = "Gatewright: this task has had all the reviews that it gets unattended. Say what is still open."
        return
    work = Work(run)
    if event.name == BEFORE_TOOL:
        context = review_context(work, written_proofs(run), _changed_since_recorded_pass(work))
        reply.new_tool_input = event.tool_input | {"prompt": f"{event.subagent_prompt}\n\n{context}"}
        _choose_model(run, reply.new_tool_input, reply)
    snapshot = save_snapshot(work.snapshot)
    tests = None
    if event.name == SUBAGENT_END:
        tests = repairs.keep_what_confirms_them(event.last_message, work, snapshot)
    with run.transaction():
        reviews = reviews_of(run)
        if event.name == BEFORE_TOOL:
            reviews.started[_AGENT_NOT_YET_KNOWN] = snapshot
        elif event.name == SUBAGENT_START:
            reviews.started[event.agent_id] = snapshot
        elif event.name == SUBAGENT_END:
            at_delegation = reviews.started.pop(_AGENT_NOT_YET_KNOWN, "")
            started_on = reviews.started.pop(event.agent_id, at_delegation)
            finished = _round(event, work, started_on, snapshot)
            finished.tests = tests
            reviews.rounds.append(finished)
        run.data.evidence[NAME] = reviews.to_json()


def has_had_its_reviews(run: Run) -> bool:
    """With no person to stop them, reviews and repairs could use up a whole night's quota."""
    notes = run.data.unattended
    return notes is not None and len(reviews_of(run).rounds) >= notes.last_review_allowed


def mark_failures_answered(run: Run) -> None:
    """Within a transaction. The person has gone back, so a new review of even the same work may now pass it."""
    reviews = reviews_of(run)
    if not reviews.rounds:
        return
    for each in reviews.rounds:
        each.is_answered = True
    run.data.evidence[NAME] = reviews.to_json()


def _choose_model(run: Run, tool_input: Json, reply: Reply) -> None:
    """The host takes only a family's name here, and fails the call on any other."""
    wanted = run.data.definition.reviewer_model
    if wanted in ("", "inherit"):
        return
    for family in _MODEL_FAMILIES:
        if family in wanted.lower():
            tool_input["model"] = family
            return
    reply.for_person.append(
        f"Gatewright: `reviewer-model: {wanted}` is not one of {', '.join(_MODEL_FAMILIES)}, so it is not used."
    )


def _round(event: Event, work: Work, started_on: str, ended_on: str) -> Round:
    own_tree = work.run.repository
    reviewers_tree = Repository(event.cwd)
    was_elsewhere = reviewers_tree.is_same_repository(own_tree) and reviewers_tree.top != own_tree.top
    findings = [finding for finding in review_findings(event.last_message) if not finding.is_fixed]
    verdict = review_verdict(event.last_message)
    return Round(
        at=timestamp(),
        agent=event.agent_id,
        work_snapshot=started_on or ended_on,
        verdict="" if verdict.result == UNCLEAR else verdict.result,
        unclear_verdict=verdict.words,
        is_void=not started_on or was_elsewhere or bool(work.changed_since(started_on)),
        severity_counts=dict(Counter(finding.severity for finding in findings)),
        lesser_findings=[str(finding) for finding in findings if not finding.blocks][:_LESSER_FINDINGS_KEPT],
        serious_findings=[str(finding) for finding in findings if finding.blocks],
    )


def _changed_since(work: Work, review: Round) -> list[str]:
    """What a stop after the review's may write needs no review, even in a late change."""
    run = work.run
    later_stops = run.stops[run.stops_needing(NAME)[-1].index + 1 : run.current_stop.index + 1]
    return [name for name in work.changed_since(review.work_snapshot) if not run.any_stop_allows(later_stops, name)]


def _changed_since_recorded_pass(work: Work) -> list[str]:
    """In a late change to work that had passed its review, the files that are to be reviewed. Otherwise none."""
    recorded = [each for each in reviews_of(work.run).rounds if each.agent == _AGENT_IN_A_RECORD]
    if not work.run.data.late_change or not recorded or not recorded[-1].passed:
        return []
    return _changed_since(work, recorded[-1])


def _reviewer_name(run: Run) -> str:
    return run.data.prefix + run.stops_needing(NAME)[0].reviewers[0]


def _is_reviewer(run: Run, agent_type: str) -> bool:
    """With the pack installed twice, either installation's agent will do."""
    for stop in run.stops_needing(NAME):
        for name in stop.reviewers:
            if agent_type in (name, run.data.prefix + name) or agent_type.endswith(f":{name}"):
                return True
    return False


def _failed_review(run: Run, failures: list[Round]) -> Obstacle:
    code_is_open = run.current_stop.allows_every_file
    repair = "Repair it" if code_is_open else f"`{run.command} back` reopens the code; repair it"
    lead = f"The reviewer failed this work. {repair} and have it reviewed again, or have that reviewer withdraw it."
    if repairs.round_to_confirm(run):
        lead = f"The reviewer failed this work. {repairs.KIND.instructions(run)}"
    serious = [finding for each in failures for finding in each.serious_findings]
    return Obstacle("\n".join([lead, *serious]), can_be_overruled=not serious, agent_can_mend=code_is_open)


def _unclear_review(review: Round, request: str) -> Obstacle:
    return Obstacle(
        f"The reviewer gave no plain pass: \u201c{review.unclear_verdict}\u201d. Meet any condition in that. "
        f"{request} again, and end its reply with `verdict: pass` or `verdict: fail` alone."
    )


def _findings_missing_from_audit(run: Run, review: Round) -> list[Obstacle]:
    stop = run.current_stop
    if stop.document_kind != "audit":
        return []
    written = Counter(finding.severity for finding in review_findings(run.documents.read(stop) or ""))
    missing = Counter(review.severity_counts) - written
    if not missing:
        return []
    text = f"The audit leaves out the reviewer's findings ({_counted(missing)}). Record each at its own severity."
    return [Obstacle(text)]


def _counted(counts: dict[str, int]) -> str:
    serious_first = sorted(counts, key=lambda severity: severity not in SERIOUS)
    return ", ".join(f"{counts[severity]} {severity}" for severity in serious_first) or "no finding"


KIND = Review()
